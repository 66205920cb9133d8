//! Follows columns through `WITH`, `UNION`, `SELECT`, `VALUES` and `FROM`.
//!
//! Clauses that only choose or order rows are passed over. Each function returns nothing if it cannot follow the query.

use guildhall_text::sql::Kind;

use super::Reader;
use super::expression::is_keyword;
use super::scope::Scope;
use super::tree::{Node, is_query, mentions, skip, split_at_commas, until};
use crate::laundering::relation::{Column, Heading, Name, Origin, Relation, merged, table_name};

const SET_OPERATORS: [&str; 3] = ["union", "intersect", "except"];
const AFTER_FROM: [&str; 8] = ["where", "group", "having", "window", "order", "limit", "offset", "fetch"];
const JOIN_WORDS: [&str; 9] = ["on", "using", "left", "right", "full", "inner", "outer", "cross", "natural"];
/// They make their rows from their arguments.
const GENERATORS: [&str; 4] = ["series", "unnest", "each", "tree"];
const GENERATED_COLUMNS: [&str; 3] = ["value", "key", "atom"];
/// A recursive table is followed through this many steps.
const MAX_RECURSIONS: usize = 8;

impl Reader<'_> {
    pub fn query(&mut self, nodes: &[Node], outer: &Scope) -> Option<Relation> {
        self.spend(nodes.len())?;
        let defined_outside = self.common_tables.len();
        let body = match nodes {
            [with, rest @ ..] if with.is("with") => self.with(skip(rest, &["recursive"]), outer)?,
            _ => nodes,
        };
        let mut branches = body.split(|node| node.is_any(&SET_OPERATORS));
        let mut relation = self.branch(branches.next()?, outer)?;
        for branch in branches {
            let next = self.branch(skip(branch, &["all", "distinct"]), outer)?;
            self.spend(relation.columns.len())?;
            relation = relation.union(&next);
        }
        self.common_tables.truncate(defined_outside);
        Some(relation)
    }

    /// Defines the tables of a `WITH`, and returns the query after them.
    fn with<'n, 'a>(&mut self, nodes: &'n [Node<'a>], outer: &Scope) -> Option<&'n [Node<'a>]> {
        let mut definitions = Vec::new();
        let mut rest = nodes;
        loop {
            let (name, after_name) = rest.split_first()?;
            let headings = after_name.first()?.brackets();
            let after_headings = &after_name[usize::from(headings.is_some())..];
            let (body, after_body) = skip(after_headings, &["as", "not", "materialized"]).split_first()?;
            definitions.push((name.name()?, headings, body.brackets()?));
            rest = skip(after_body, &[","]);
            if rest.len() == after_body.len() {
                break;
            }
        }
        let first = self.common_tables.len();
        self.common_tables.extend(definitions.iter().map(|(name, ..)| (Name::new(name), None)));
        for (at, (name, headings, body)) in (first..).zip(definitions) {
            let first_branch = until(body, &SET_OPERATORS);
            let is_recursive = mentions(&body[first_branch.len()..], &name);
            let mut relation = renamed(self.query(if is_recursive { first_branch } else { body }, outer)?, headings);
            let mut steps = 0..MAX_RECURSIONS;
            while self.common_tables[at].1.as_ref() != Some(&relation) {
                steps.next()?;
                self.common_tables[at].1 = Some(relation.clone());
                if is_recursive {
                    relation = renamed(self.query(body, outer)?, headings);
                }
            }
            // SQLite lets a table use one that is defined after it.
            let is_used_early = self.used_before_definition.contains(&Name::new(&name));
            if is_used_early && merged(&relation.columns).is_some_and(|all| all.is_void || all.has_echoes) {
                self.is_uncertain = true;
            }
        }
        Some(rest)
    }

    fn branch(&mut self, nodes: &[Node], outer: &Scope) -> Option<Relation> {
        match nodes {
            [Node::Brackets(inside), ..] => self.query(inside, outer),
            [first, rest @ ..] if first.is("select") => self.select(rest, outer),
            [first, rest @ ..] if first.is("values") => self.values(until(rest, &AFTER_FROM), outer),
            _ => None,
        }
    }

    fn values(&mut self, rows: &[Node], scope: &Scope) -> Option<Relation> {
        let mut columns: Vec<Column> = Vec::new();
        for row in rows.iter().filter_map(Node::brackets) {
            for (at, cell) in split_at_commas(row).enumerate() {
                let origin = self.expression(cell, scope)?;
                match columns.get_mut(at) {
                    Some(column) => column.origin = column.origin.merge(origin),
                    None => columns.push(Column { heading: heading(&format!("column{}", at + 1)), origin }),
                }
            }
        }
        let all = merged(&columns)?;
        Some(Relation { columns, rows: Origin { has_data: all.has_data && !all.is_void, ..Origin::default() } })
    }

    fn select(&mut self, nodes: &[Node], outer: &Scope) -> Option<Relation> {
        let nodes = match skip(nodes, &["distinct", "all"]) {
            [on, Node::Brackets(_), rest @ ..] if on.is("on") => rest,
            nodes => nodes,
        };
        let mut scope = Scope::within(outer);
        // The `FROM` of `IS DISTINCT FROM` begins no clause.
        let items = match (1..nodes.len()).find(|&at| nodes[at].is("from") && !nodes[at - 1].is("distinct")) {
            Some(from) => {
                self.tables(until(&nodes[from + 1..], &AFTER_FROM), &mut scope)?;
                &nodes[..from]
            }
            None => until(nodes, &AFTER_FROM),
        };
        let mut columns = Vec::new();
        for item in split_at_commas(items) {
            self.spend(scope.width)?;
            match item {
                [star] if star.is("*") => columns.extend(scope.star(None)),
                [.., table, dot, star] if dot.is(".") && star.is("*") => {
                    columns.extend(scope.star(Some(Name::new(&table.name()?))));
                }
                _ => columns.push(self.item(item, &scope)?),
            }
        }
        Some(Relation { columns, rows: scope.rows })
    }

    /// One entry of a `SELECT`, with or without an alias.
    fn item(&mut self, item: &[Node], scope: &Scope) -> Option<Column> {
        let is_name = |node: &Node| (node.is_kind(Kind::Word) && !is_keyword(node)) || node.is_kind(Kind::QuotedName);
        let ends_value = |node: &Node| !node.is_kind(Kind::Symbol) && (!is_keyword(node) || node.is("null"));
        let (value, name) = match item {
            [value @ .., word, alias] if word.is("as") => (value, Some(alias)),
            [.., before, alias] if is_name(alias) && ends_value(before) => (&item[..item.len() - 1], Some(alias)),
            [column] if is_name(column) => (item, Some(column)),
            [_, dot, column] | [_, _, _, dot, column] if dot.is(".") && item[1].is(".") => (item, Some(column)),
            _ => (item, None),
        };
        let mut origin = self.expression(value, scope)?;
        if let Some(quoted) = name.filter(|name| !name.is_kind(Kind::Word)).and_then(Node::name) {
            origin.has_echoes |= self.note_text(&quoted);
        }
        let heading = name.and_then(Node::name).map_or(Heading::Unnamed, |name| heading(&name));
        Some(Column { heading, origin })
    }

    /// Adds the tables of a `FROM` to the scope.
    fn tables(&mut self, nodes: &[Node], scope: &mut Scope) -> Option<()> {
        scope.merges_columns |= nodes.iter().any(|node| node.is_any(&["using", "natural"]));
        for table in nodes.split(|node| node.is_any(&[",", "join"])) {
            let table = until(skip(table, &["lateral", "only"]), &JOIN_WORDS);
            let (own_name, relation, rest) = match table {
                [Node::Brackets(inside), rest @ ..] if is_query(inside) => (None, self.query(inside, scope)?, rest),
                [Node::Brackets(inside), ..] => {
                    self.tables(inside, scope)?;
                    continue;
                }
                [function, Node::Brackets(arguments), rest @ ..] => {
                    let name = function.name()?;
                    let relation = self.table_function(&name, arguments, rest, scope)?;
                    (Some(name), relation, rest)
                }
                _ => {
                    let dots = table.iter().skip(1).step_by(2).take_while(|node| node.is(".")).count();
                    let (path, rest) = table.split_at_checked(2 * dots + 1)?;
                    let path: Vec<_> = path.iter().step_by(2).map(Node::name).collect::<Option<_>>()?;
                    (path.last().cloned(), self.table(&path)?, rest)
                }
            };
            let rest = skip(rest, &["as"]);
            let alias = rest.first().and_then(Node::name).or(own_name);
            let relation = renamed(relation, rest.get(1).and_then(Node::brackets));
            self.spend(relation.columns.len())?;
            scope.add(alias.as_deref().map(Name::new), relation);
        }
        Some(())
    }

    /// The table that a function such as `generate_series` gives. `rest` is what follows its arguments.
    fn table_function(&mut self, name: &str, arguments: &[Node], rest: &[Node], scope: &Scope) -> Option<Relation> {
        let mut origin = Origin::default();
        for argument in split_at_commas(arguments) {
            origin = origin.merge(self.expression(argument, scope)?);
        }
        let name = name.to_ascii_lowercase();
        if !GENERATORS.iter().any(|end| name.ends_with(end)) {
            self.has_source = true;
            return Some(Relation::uniform(origin.merge(Origin::DATA)));
        }
        // `json_each('[4200]')` makes numbers of a string.
        origin.is_void |= origin.has_echoes && !origin.has_data && !name.ends_with("series");
        // The database decides which of these names the columns have, so their places are not known.
        let alias = skip(rest, &["as"]).first().and_then(Node::name);
        let names = GENERATED_COLUMNS.into_iter().chain([name.as_str()]).chain(alias.as_deref());
        let mut columns = vec![Column::GAP];
        columns.extend(names.map(|name| Column { heading: heading(name), origin }));
        columns.push(Column::GAP);
        Some(Relation { columns, rows: origin })
    }

    /// The table of a `WITH`, the kept result or the stored table with this name, such as `["results", "sales"]`.
    fn table(&mut self, path: &[String]) -> Option<Relation> {
        let last = path.last()?;
        self.spend(self.common_tables.len() + self.used_before_definition.len())?;
        if let [name] = path {
            let name = Name::new(name);
            match self.common_tables.iter().rfind(|(defined, _)| *defined == name) {
                Some((_, Some(relation))) => return Some(relation.clone()),
                Some((_, None)) => self.used_before_definition.push(name),
                None => {}
            }
        }
        self.has_source = true;
        let name = table_name(last);
        let means_result = match path {
            [schema, _] => schema.eq_ignore_ascii_case("results"),
            // SQLite also finds a result by its bare name, unless a stored table has that name.
            _ => !self.tables.stored.contains(&name),
        };
        if let Some(kept) = self.tables.kept.get(&name).filter(|_| means_result) {
            if self.results_read.insert(name) {
                self.echoes.extend(&kept.echoes);
                self.years.extend(&kept.years);
            }
            let mut relation = kept.relation.clone();
            if path.len() == 1 {
                relation.columns.extend(Relation::uniform(Origin::DATA).columns);
            }
            return Some(relation);
        }
        let is_planted =
            path.iter().chain([&path.join(".")]).any(|part| self.tables.planted.contains(&table_name(part)));
        self.stored_tables.push(name);
        Some(Relation::uniform(if is_planted { Origin::VOID } else { Origin::DATA }))
    }
}

fn heading(name: &str) -> Heading {
    Heading::Named(Name::new(name))
}

/// Applies a list of column names, such as the `(a, b)` of `WITH t(a, b)`.
fn renamed(relation: Relation, names: Option<&[Node]>) -> Relation {
    let Some(names) = names else { return relation };
    let names = split_at_commas(names).filter_map(|name| name.first()?.name());
    let mut headings: Vec<_> = names.map(|name| heading(&name)).collect();
    // PostgreSQL lets the later columns keep their names.
    if relation.columns.first() != Some(&Column::GAP) {
        headings.extend(relation.columns.iter().skip(headings.len()).map(|column| column.heading));
    }
    relation.with_headings(&headings)
}
