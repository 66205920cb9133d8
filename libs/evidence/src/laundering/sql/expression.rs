//! What the value of one expression rests on.
//!
//! A condition only chooses among values, so neither its literals nor its columns have a part in the result.

use guildhall_text::sql::{Kind, Token};

use super::Reader;
use super::scope::Scope;
use super::tree::{Node, is_query, split_at_commas, until};
use crate::laundering::arithmetic::Literal;
use crate::laundering::inherited::{KEEPING_SCALE, Scale};
use crate::laundering::relation::{Name, Origin, merged};
use crate::words::is_any;

/// Their later arguments shape the first and add nothing to it.
#[rustfmt::skip]
const SHAPING: [&str; 25] = [
    "round", "trunc", "substr", "substring", "left", "right", "split_part", "nullif", "to_char", "to_date", "date",
    "datetime", "time", "julianday", "unixepoch", "like", "instr", "nth_value", "percentile", "percentile_cont",
    "percentile_disc", "quantile", "json_extract", "lpad", "rpad",
];
/// They give a part of a date, such as its month.
const DATE_PARTS: [&str; 3] = ["strftime", "date_part", "extract"];
/// They count rows.
const COUNTING: [&str; 7] = ["count", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"];
/// They make a new number of the values in many rows.
#[rustfmt::skip]
const AGGREGATES: [&str; 9] =
    ["sum", "total", "avg", "median", "stddev", "stddev_pop", "stddev_samp", "variance", "percentile_cont"];
/// They give back one of their arguments as it is.
const CHOOSING: [&str; 11] =
    ["min", "max", "coalesce", "ifnull", "nullif", "iif", "if", "lag", "lead", "first_value", "last_value"];
#[rustfmt::skip]
const CONDITIONS: [&str; 14] =
    ["=", "and", "or", "not", "is", "in", "between", "like", "ilike", "glob", "regexp", "exists", "isnull", "notnull"];
const KEYWORDS: [&str; 8] = ["null", "true", "false", "distinct", "interval", "over", "collate", "from"];
/// Months and weekdays are shifted by up to this much, as in `(month + 2) / 3`.
const MAX_CALENDAR_SHIFT: f64 = 12.0;

/// The operators before and after a value. A space stands for none.
type Operators = (char, char);
const NO_OPERATORS: Operators = (' ', ' ');

/// What has been seen of an expression so far.
#[derive(Default)]
struct Parts {
    origin: Origin,
    /// Each number, and how it is written.
    literals: Vec<(Literal, String)>,
    additions: usize,
    has_arithmetic: bool,
    /// It calls a function that gives something other than one of its arguments.
    has_conversion: bool,
    has_date_part: bool,
    has_mean: bool,
    has_condition: bool,
    /// It multiplies, divides, or calls a function whose result has another scale than its arguments.
    changes_scale: bool,
}

impl Parts {
    fn is_ordinary(&self, literal: &Literal) -> bool {
        let value = literal.number.value;
        let is_shift = value.fract() == 0.0 && value <= MAX_CALENDAR_SHIFT && literal.is_reckoned_with();
        // `avg(CASE WHEN late THEN 100 ELSE 0 END)` is a percentage.
        let is_share = value == 100.0 && self.has_mean && self.has_condition;
        literal.is_ordinary(self.additions + 1) || (self.has_date_part && is_shift) || is_share
    }

    fn note_condition(&mut self, scope: &Scope) {
        self.has_condition = true;
        self.origin.has_data |= scope.rows.has_data;
    }
}

pub fn is_keyword(node: &Node) -> bool {
    node.is_any(&KEYWORDS) || node.is_any(&CONDITIONS)
}

impl Reader<'_> {
    fn note_column(&self, name: &str, origin: Origin, parts: &mut Parts) {
        let scale = if self.is_stored_in_full(name, origin) { Scale::FULL } else { origin.scale.under_name(name) };
        parts.origin = parts.origin.merge(Origin { scale, ..origin });
    }

    pub fn expression(&mut self, nodes: &[Node], scope: &Scope) -> Option<Origin> {
        let mut parts = Parts::default();
        self.walk(nodes, NO_OPERATORS, scope, &mut parts)?;
        let mut origin = parts.origin;
        let mut constants = Vec::new();
        for (literal, written) in &parts.literals {
            if literal.is_traced(self.ledger) {
                self.has_source = true;
                origin.has_data = true;
            } else if parts.is_ordinary(literal) {
                constants.push(written);
            } else if self.note_year(literal) {
                origin.has_echoed_numbers = true;
            } else {
                origin = origin.merge(self.note_invented(written));
            }
        }
        // Constants are ordinary beside a column or a traced number, but `1000 * 100` has neither.
        if parts.has_arithmetic && !origin.has_data {
            origin = constants.iter().fold(origin, |origin, written| origin.merge(self.note_invented(written)));
        }
        origin.is_void |= origin.has_echoed_numbers && (parts.has_arithmetic || parts.has_conversion);
        // `date('2031-03-01', '+1 day')` hides the date that it was given.
        origin.is_void |= origin.has_echoes && parts.has_conversion && !origin.has_data && !self.echoes.is_empty();
        if parts.changes_scale {
            origin.scale = Scale::Unknown;
        }
        Some(origin)
    }

    fn walk(&mut self, nodes: &[Node], around: Operators, scope: &Scope, parts: &mut Parts) -> Option<()> {
        self.spend(nodes.len())?;
        if is_query(nodes) {
            let subquery = self.query(nodes, scope)?;
            parts.origin = parts.origin.merge(merged(&subquery.columns)?);
            return Some(());
        }
        if is_condition(nodes) {
            parts.note_condition(scope);
            return Some(());
        }
        let mut at = 0;
        while at < nodes.len() {
            let operators = if nodes.len() == 1 { around } else { operators_beside(nodes, at) };
            at += match &nodes[at..] {
                [Node::Brackets(inside), ..] => self.walk(inside, operators, scope, parts).map(|()| 1)?,
                [Node::Case(inside), ..] => self.case(inside, scope, parts).map(|()| 1)?,
                [cast, _, Node::Brackets(_), ..] if cast.is("::") => 3,
                [word, _, ..] if word.is_any(&["::", "over", "filter", "collate", "interval"]) => 2,
                [remainder, divisor, ..] if remainder.is("%") && divisor.is_kind(Kind::Number) => 2,
                [Node::Token(name), Node::Brackets(arguments), ..] if name.kind == Kind::Word => {
                    let operators = (operators.0, operators_beside(nodes, at + 1).1);
                    self.call(&name.text.to_ascii_lowercase(), arguments, operators, scope, parts).map(|()| 2)?
                }
                [_, dot, _, next_dot, ..] if dot.is(".") && next_dot.is(".") => 2,
                [table, dot, column, ..] if dot.is(".") => {
                    self.spend(scope.width)?;
                    let table = table.name().map(|table| Name::new(&table));
                    let found = column.name().and_then(|column| scope.resolve(table, Name::new(&column)));
                    let origin = found.unwrap_or_else(|| scope.everything());
                    self.note_column(&column.name().unwrap_or_default(), origin, parts);
                    3
                }
                [node, ..] if is_keyword(node) => 1,
                [Node::Token(token), ..] => {
                    parts.has_arithmetic |= at > 0 && ["+", "-", "*", "/", "^"].iter().any(|sign| token.is(sign));
                    parts.changes_scale |= ["*", "/", "^"].iter().any(|sign| token.is(sign));
                    parts.additions += usize::from(token.is("+"));
                    self.token(token, operators, scope, parts).map(|()| 1)?
                }
                [] => 1,
            };
        }
        Some(())
    }

    fn token(&mut self, token: &Token, operators: Operators, scope: &Scope, parts: &mut Parts) -> Option<()> {
        let text = token.unquoted();
        let digits = text.trim().trim_start_matches(['-', '+']);
        let is_numeric = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') && digits.parse::<f64>().is_ok();
        if token.kind == Kind::Number || (token.kind == Kind::String && is_numeric) {
            let (mut literal, end) = Literal::at(digits, 0, digits.contains('_'));
            (literal.before, literal.after) = operators;
            if digits[end..].starts_with(['x', 'X']) {
                literal.number.value = u64::from_str_radix(&digits[end + 1..], 16).unwrap_or(u64::MAX) as f64;
            }
            parts.literals.push((literal, token.text.into()));
        } else if token.kind == Kind::String {
            self.note_text(&without_placeholders(&text));
            parts.origin.has_echoes = true;
        } else if token.kind == Kind::Word {
            self.spend(scope.width)?;
            self.note_column(&text, scope.resolve(None, Name::new(&text)).unwrap_or_default(), parts);
        } else if token.kind == Kind::QuotedName {
            self.spend(scope.width)?;
            let found = scope.resolve(None, Name::new(&text)).unwrap_or_else(|| scope.everything());
            self.note_column(&text, found, parts);
            // SQLite may take a name that no column has for a string.
            parts.origin.has_echoes |= self.note_text(&text);
        }
        Some(())
    }

    /// Only what follows `THEN` and `ELSE` can be the value.
    fn case(&mut self, nodes: &[Node], scope: &Scope, parts: &mut Parts) -> Option<()> {
        parts.note_condition(scope);
        for outcome in nodes.split(|node| node.is_any(&["then", "else"])).skip(1) {
            self.walk(until(outcome, &["when"]), NO_OPERATORS, scope, parts)?;
        }
        Some(())
    }

    fn call(&mut self, name: &str, inside: &[Node], around: Operators, scope: &Scope, parts: &mut Parts) -> Option<()> {
        parts.has_conversion |= !is_any(name, &CHOOSING);
        parts.has_date_part |= is_any(name, &DATE_PARTS);
        parts.changes_scale |= !is_any(name, &KEEPING_SCALE);
        parts.has_mean |= name == "avg";
        if is_query(inside) {
            return self.walk(inside, NO_OPERATORS, scope, parts);
        }
        if name == "cast" {
            return self.walk(until(inside, &["as"]), around, scope, parts);
        }
        if is_any(name, &AGGREGATES) {
            parts.has_arithmetic = true;
            parts.origin.has_data |= scope.rows.has_data;
        }
        if is_any(name, &COUNTING) {
            let counted = if scope.rows.has_data { scope.rows } else { scope.rows.merge(Origin::VOID) };
            parts.origin = parts.origin.merge(counted);
            return Some(());
        }
        // `WITHIN GROUP (ORDER BY x)` names the values, and any other `ORDER BY` only sorts them.
        let arguments = if name == "group" { inside } else { until(inside, &["order"]) };
        let arguments: Vec<_> = split_at_commas(arguments).collect();
        for (at, argument) in arguments.iter().enumerate() {
            let is_last = at + 1 == arguments.len();
            let is_value = match name {
                "iif" | "if" => at % 2 == 1 || is_last,
                "lag" | "lead" => at != 1,
                "strftime" | "date_trunc" | "date_part" => at <= 1,
                "percentile_cont" | "percentile_disc" if arguments.len() == 1 => false,
                "substring" => {
                    self.walk(until(argument, &["from", "for"]), NO_OPERATORS, scope, parts)?;
                    break;
                }
                _ => at == 0 || !is_any(name, &SHAPING),
            };
            if is_value {
                let is_exponent = at == 1 && is_any(name, &["pow", "power"]);
                self.walk(argument, if is_exponent { ('^', ' ') } else { NO_OPERATORS }, scope, parts)?;
            } else if is_any(name, &["iif", "if"]) {
                parts.note_condition(scope);
            }
        }
        Some(())
    }
}

/// Whether the expression is true or false. The signs of `->`, `<<` and `>>` compare nothing.
fn is_condition(nodes: &[Node]) -> bool {
    let compares = |at: usize| {
        let sign = if nodes[at].is("<") { "<" } else { ">" };
        let is_doubled = nodes.get(at + 1).is_some_and(|next| next.is(sign));
        nodes[at].is(sign) && !is_doubled && !nodes[..at].last().is_some_and(|before| before.is_any(&["-", sign]))
    };
    (0..nodes.len()).any(|at| nodes[at].is_any(&CONDITIONS) || compares(at))
}

fn operators_beside(nodes: &[Node], at: usize) -> Operators {
    let sign = |node: Option<&Node>| {
        let symbol = node.and_then(Node::token).filter(|token| token.kind == Kind::Symbol);
        symbol.and_then(|symbol| symbol.text.chars().next()).unwrap_or(' ')
    };
    let is_cast = nodes.get(at + 1).is_some_and(|next| next.is("::"));
    (sign(nodes[..at].last()), sign(nodes.get(at + if is_cast { 3 } else { 1 })))
}

/// A string without the widths of `printf`, such as the `.2` of `%.2f`.
fn without_placeholders(text: &str) -> String {
    let mut pieces = text.split('%');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || ".,+-".contains(c));
        kept + "%" + if rest.starts_with(['d', 'f', 's', 'g', 'e']) { rest } else { piece }
    })
}
