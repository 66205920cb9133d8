//! A read-only transaction does not keep a function from ending a session, reading a file of the server or sending a
//! message. So a query that names such a function, itself or through a view or another function, is refused.

use std::collections::BTreeSet;
use std::sync::LazyLock;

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
    if sql.to_lowercase().contains("u&\"") {
        return Ok(Some("a name is written with Unicode escapes; write its letters out".into()));
    }
    let (mut seen, mut texts) = (BTreeSet::new(), vec![sql.to_owned()]);
    while !texts.is_empty() {
        let new: Vec<_> =
            texts.drain(..).flat_map(|text| names_in(&text)).filter(|name| seen.insert(name.clone())).collect();
        let used_as =
            |usage: Usage| new.iter().filter(|(_, own)| *own == usage).map(|(name, _)| name).collect::<Vec<_>>();
        let [called, selected, all] = [Usage::Call, Usage::Field, Usage::Any].map(used_as);
        for row in client.query(DEFINITIONS, &[&called, &selected, &all]).await? {
            let (name, definition, is_volatile): (String, Option<String>, bool) =
                (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
            let runs_text = RUNS_TEXT.is_match(&name) || definition.as_deref().is_some_and(executes_text);
            if runs_text || (is_volatile && !HARMLESS.is_match(&name)) {
                return Ok(Some(format!(
                    "it would call `{name}`, which can act on the server or read its files; sql_query only reads tables"
                )));
            }
            texts.extend(definition);
        }
    }
    Ok(None)
}

/// Whether a definition is PL/pgSQL that runs a query which it has put together.
fn executes_text(definition: &str) -> bool {
    static STATEMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?is)--[^\n]*|/\*.*?\*/|'[^']*'|(?<found>\bexecute\b)").expect("a constant"));
    definition.contains("LANGUAGE plpgsql")
        && STATEMENT.captures_iter(definition).any(|token| token.name("found").is_some())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    /// It may be followed by a bracket.
    Call,
    /// It may follow a dot, and `(1).f` calls `f(1)`.
    Field,
    Any,
}

/// Every name that the server could find in `sql`, and perhaps more. Texts are left out only where it is plain where
/// they end, so no trick of quoting hides a name.
fn names_in(sql: &str) -> BTreeSet<(String, Usage)> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"'[^']*'|(?<name>"[^"]*")"#).expect("a constant"));
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[A-Za-z_[^\x00-\x7f]][A-Za-z0-9_$[^\x00-\x7f]]*").expect("a constant"));
    let is_plain = !["\\", "$", "--", "/*"].iter().any(|mark| sql.contains(mark));
    let code = if is_plain { QUOTED.replace_all(sql, " $name ") } else { sql.into() };
    let opens_a_comment = |text: &str| ["--", "/*"].iter().any(|mark| text.trim_start().starts_with(mark));
    let has_a_hidden_dot = code.split('.').skip(1).any(opens_a_comment);
    let mut names = BTreeSet::new();
    for word in WORD.find_iter(&code) {
        let before = code[..word.start()].trim_end_matches('"').trim_end();
        let after = code[word.end()..].trim_start_matches('"').trim_start();
        let usages = [
            (Usage::Call, after.starts_with('(') || opens_a_comment(after)),
            (Usage::Field, before.ends_with('.') || has_a_hidden_dot),
            (Usage::Any, true),
        ];
        names.extend(
            usages.iter().filter(|(_, fits)| *fits).map(|(usage, _)| (word.as_str().to_ascii_lowercase(), *usage)),
        );
    }
    // A name that needs its quotes counts however it is used.
    let needs_quotes =
        |part: &&str| part.len() < 200 && !part.contains('\0') && !names.contains(&(part.to_string(), Usage::Any));
    let quoted: Vec<&str> = code.split('"').filter(needs_quotes).collect();
    names.extend(quoted.iter().flat_map(|name| [Usage::Call, Usage::Any].map(|usage| (name.to_string(), usage))));
    names
}

#[cfg(test)]
mod tests {
    use super::{Usage, names_in};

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
        ] {
            assert!(may_call(sql, "pg_notify"), "{sql}");
        }
        assert!(may_call("SELECT \"My Function\"()", "My Function"));
        assert!(!may_call("SELECT pg_notify, \"pg_notify\" FROM log WHERE line = 'pg_notify(1)'", "pg_notify"));
    }
}
