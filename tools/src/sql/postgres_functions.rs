//! A read-only transaction does not keep a function from ending a session, reading a file of the server or sending a
//! message. So a query that names such a function, itself or through a view or another function, is refused.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use guildhall_text::sql::{Dialect, Kind, Token, code_tokens};
use regex::Regex;
use tokio_postgres::{Client, Error};

/// For each function or view with one of the names: that name, its definition if that is SQL, and whether it may act.
/// PostgreSQL marks whatever has a side effect as volatile.
const DEFINITIONS: &str = "
    SELECT p.proname::text,
           CASE WHEN l.lanname IN ('sql', 'plpgsql') AND p.prokind = 'f' THEN pg_get_functiondef(p.oid) END,
           p.provolatile = 'v' AND l.lanname NOT IN ('sql', 'plpgsql')
    FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
    WHERE (p.proname = ANY ($1::text[]::name[]) OR (p.proname = ANY ($2::text[]::name[]) AND p.pronargs > 0))
      AND p.prorettype <> 'trigger'::regtype AND NOT 'internal'::regtype = ANY (p.proargtypes::oid[])
    UNION ALL
    SELECT relname::text, pg_get_viewdef(oid), false FROM pg_class WHERE relkind = 'v' AND relname = ANY ($3::text[]::name[])";

/// Volatile, but only because their answer changes.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    let names = "random(_normal)?|array_(sample|shuffle)|clock_timestamp|timeofday|gen_random_(uuid|bytes)|uuidv[47]\
        |uuid_generate_v\\w+|pg_sleep(_for|_until)?|pg_\\w+_size|pg_partition_(tree|ancestors)|pg_sequence_last_value\
        |pg_lock_status|pg_blocking_pids|pg_is_in_recovery|pg_(current|last)_(wal|xact)_\\w+|pg_stat_get_\\w+\
        |pg_stat_statements(_info)?|current_query";
    Regex::new(&format!("^({names})$")).expect("a constant")
});

/// Not volatile, but they run a query or read a view that is given as a text.
static RUNS_TEXT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\w+_to_xml\w*|crosstab\d?|connectby|xpath_table)$").expect("a constant"));

/// Why the query may not run, if it may not.
pub async fn refusal(client: &Client, sql: &str) -> Result<Option<String>, Error> {
    let has_escapes = |token: Token| token.kind == Kind::QuotedName && !token.text.starts_with('"');
    if code_tokens(sql, Dialect::Postgres).any(has_escapes) {
        return Ok(Some("a name is written with Unicode escapes; write its letters out".into()));
    }
    let mut seen = BTreeSet::new();
    let mut texts = vec![sql.to_owned()];
    while !texts.is_empty() {
        let new: Vec<_> =
            texts.drain(..).flat_map(|text| names_in(&text)).filter(|name| seen.insert(name.clone())).collect();
        let used_as =
            |usage: Usage| new.iter().filter(|(_, own)| *own == usage).map(|(name, _)| name).collect::<Vec<_>>();
        let [called, selected, all] = [Usage::Call, Usage::Field, Usage::Any].map(used_as);
        for row in client.query(DEFINITIONS, &[&called, &selected, &all]).await? {
            let name: String = row.try_get(0)?;
            let definition: Option<String> = row.try_get(1)?;
            let is_volatile: bool = row.try_get(2)?;
            let runs_text = RUNS_TEXT.is_match(&name) || definition.as_deref().is_some_and(executes_text);
            if runs_text || (is_volatile && !HARMLESS.is_match(&name)) {
                return Ok(Some(format!(
                    "it would call `{name}`, which can act on the server or read its files; sql_query only reads tables"
                )));
            }
            match definition {
                Some(function) if function.starts_with("CREATE") => texts.extend(with_inner_code(&function, |_| true)),
                view => texts.extend(view),
            }
        }
    }
    Ok(None)
}

/// A definition, and the content of each string in it that `is_code` accepts, at any depth. A function's body is a
/// string, and so is that of a `DO` within it.
fn with_inner_code(definition: &str, is_code: impl Fn(&Token) -> bool) -> Vec<String> {
    let mut texts = Vec::new();
    let mut unread = vec![definition.to_owned()];
    while let Some(text) = unread.pop() {
        let strings = code_tokens(&text, Dialect::Postgres).filter(|token| token.kind == Kind::String);
        unread.extend(strings.filter(&is_code).map(|token| token.unquoted()));
        texts.push(text);
    }
    texts
}

/// Whether a definition is PL/pgSQL that runs a query which it has put together.
fn executes_text(definition: &str) -> bool {
    let is_dollar_quoted = |token: &Token| token.text.starts_with('$');
    let has_execute = |code: &String| code_tokens(code, Dialect::Postgres).any(|token| token.is("execute"));
    definition.contains("LANGUAGE plpgsql") && with_inner_code(definition, is_dollar_quoted).iter().any(has_execute)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    /// A bracket follows the name.
    Call,
    /// The name follows a dot, and `(1).f` calls `f(1)`.
    Field,
    Any,
}

/// Every name in `sql`, as the server looks it up, with each way in which it may be used.
fn names_in(sql: &str) -> BTreeSet<(String, Usage)> {
    let tokens: Vec<Token> = code_tokens(sql, Dialect::Postgres).collect();
    let mut names = BTreeSet::new();
    for (index, token) in tokens.iter().enumerate() {
        let name = match token.kind {
            Kind::Word => token.text.to_ascii_lowercase(),
            Kind::QuotedName => token.unquoted(),
            _ => continue,
        };
        if tokens.get(index + 1).is_some_and(|next| next.is("(")) {
            names.insert((name.clone(), Usage::Call));
        }
        if tokens[..index].last().is_some_and(|previous| previous.is(".")) {
            names.insert((name.clone(), Usage::Field));
        }
        names.insert((name, Usage::Any));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::{Usage, executes_text, names_in, with_inner_code};

    fn may_call(sql: &str, function: &str) -> bool {
        names_in(sql).iter().any(|(name, usage)| name == function && *usage != Usage::Any)
    }

    #[test]
    fn no_way_of_quoting_or_commenting_hides_a_name() {
        for sql in [
            "SELECT PG_Notify(1)",
            "SELECT pg_catalog.\"pg_notify\" /* x */ (1)",
            "SELECT (1).pg_notify",
            "SELECT (1). -- x\n pg_notify",
            "SELECT 'it''s', pg_notify(1), 'b'",
            "SELECT 1 AS \"it's\", pg_notify(1), 'b'",
            r"SELECT E'\'', pg_notify(1), 'b'",
            "SELECT $$'$$, pg_notify(1), 'b'",
            "SELECT /* ' */ pg_notify(1) -- '",
            "SELECT /* /* */ ' */ pg_notify(1) -- '",
            "SELECT 1 -- x\r, pg_notify(1)",
            "SELECT E'a'\n'\\'', pg_notify(1), 'b'",
            "SELECT a[1 :pg_notify(1)]",
        ] {
            assert!(may_call(sql, "pg_notify"), "{sql}");
        }
        assert!(may_call("SELECT \"My Function\"()", "My Function"));
        assert!(!may_call("SELECT pg_notify, \"pg_notify\" FROM log WHERE line = 'pg_notify(1)'", "pg_notify"));
    }

    #[test]
    fn the_body_of_a_definition_is_code() {
        let function = |body: &str| format!("CREATE FUNCTION f() LANGUAGE plpgsql AS $function${body}$function$");
        let nested = with_inner_code(&function("BEGIN DO 'BEGIN PERFORM pg_notify(''a''); END'; END"), |_| true);

        assert!(nested.iter().any(|code| may_call(code, "pg_notify")));
        assert!(executes_text(&function(r"BEGIN RAISE E'it\'s'; EXECUTE 'a'; END")));
        assert!(!executes_text(&function("BEGIN RAISE 'cannot execute'; END -- execute")));
    }
}
