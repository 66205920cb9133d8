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
    WHERE p.proname = ANY ($1::text[]::name[]) AND p.prorettype <> 'trigger'::regtype
      AND NOT 'internal'::regtype = ANY (p.proargtypes::oid[])
    UNION ALL
    SELECT relname::text, pg_get_viewdef(oid), false FROM pg_class WHERE relkind = 'v' AND relname = ANY ($1::text[]::name[])";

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
    let mut seen = names_in(sql);
    let mut new: Vec<String> = seen.iter().cloned().collect();
    while !new.is_empty() {
        let rows = client.query(DEFINITIONS, &[&std::mem::take(&mut new)]).await?;
        for row in rows {
            let (name, definition, is_volatile): (String, Option<String>, bool) =
                (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
            let uses = names_in(definition.as_deref().unwrap_or_default());
            let runs_text = RUNS_TEXT.is_match(&name) || (uses.contains("plpgsql") && uses.contains("execute"));
            if runs_text || (is_volatile && !HARMLESS.is_match(&name)) {
                return Ok(Some(format!(
                    "it would call `{name}`, which can act on the server or read its files; sql_query only reads tables"
                )));
            }
            new.extend(uses.into_iter().filter(|used| seen.insert(used.clone())));
        }
    }
    Ok(None)
}

/// Every name that the server could find in `sql`, and perhaps more. Texts are left out only where it is plain where
/// they end, so no trick of quoting hides a name.
fn names_in(sql: &str) -> BTreeSet<String> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"'[^']*'|(?<name>"[^"]*")"#).expect("a constant"));
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[A-Za-z_[^\x00-\x7f]][A-Za-z0-9_$[^\x00-\x7f]]*").expect("a constant"));
    let is_plain = !["\\", "$", "--", "/*"].iter().any(|mark| sql.contains(mark));
    let code = if is_plain { QUOTED.replace_all(sql, " $name ") } else { sql.into() };
    let words = WORD.find_iter(&code).map(|word| word.as_str().to_ascii_lowercase());
    words
        .chain(code.split('"').filter(|part| part.len() < 200).map(Into::into))
        .filter(|name| !name.contains('\0'))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::names_in;

    #[test]
    fn no_way_of_quoting_or_commenting_hides_a_name() {
        for sql in [
            "SELECT PG_Notify(1)",
            "SELECT pg_catalog.\"pg_notify\" /* x */ (1)",
            "SELECT (1).pg_notify",
            "SELECT 'it''s', pg_notify(1), 'b'",
            "SELECT 1 AS \"it's\", pg_notify(1), 'b'",
            r"SELECT E'\'', pg_notify(1), 'b'",
            "SELECT $$'$$, pg_notify(1), 'b'",
            "SELECT /* ' */ pg_notify(1) -- '",
        ] {
            assert!(names_in(sql).contains("pg_notify"), "{sql}");
        }
        assert!(names_in("SELECT \"My Function\"()").contains("My Function"));
        assert!(!names_in("SELECT * FROM log WHERE line = 'pg_notify(1)'").contains("pg_notify"));
    }
}
