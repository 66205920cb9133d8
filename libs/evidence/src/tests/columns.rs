//! An invented literal voids the columns that rest on it, and only those.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::assert_drafts;
use crate::{Invented, Source, check, invented_in_last};

const GOAL: &str = "Compare the shops with their targets.";
const RESULT: &str = "| a | b |\n| --- | --- |\n| 4217 | 8153 |";

fn arguments(sql: &str) -> String {
    json!({"sql": sql}).to_string()
}

/// Each query gives the columns `a` and `b`, of which those in `void` must not count.
#[track_caller]
fn assert_void(facts: &str, void: &[&str], queries: &[&str]) {
    let figures: Vec<_> = void.iter().map(|&column| if column == "a" { "4,217" } else { "8,153" }).collect();
    let is_faulty = |sql: &&&str| {
        let arguments = arguments(sql);
        let sources = [Source::text(facts), Source::tool("sql_query", &arguments, RESULT)];
        check("One is 4,217. The other is 8,153.", &sources).unverified() != figures
    };
    let faulty: Vec<_> = queries.iter().filter(is_faulty).collect();
    assert!(faulty.is_empty(), "{faulty:#?}");
}

fn invented(facts: &str, sql: &str, result: &str) -> Option<Invented> {
    invented_in_last(&[Source::text(facts), Source::tool("sql_query", &arguments(sql), result)])
}

const ORDINARY: [&str; 32] = [
    "SELECT ROUND(100.0*x/y,1), sum(cents)/100.0 FROM t",
    "SELECT round(sum(金额)/10000.0, 2) AS 销售额万元, sum(x)/1e6 \"收入(百万)\" FROM 销售",
    "SELECT x*1.0/NULLIF(y,0), COALESCE(x,0) FROM t",
    "SELECT 100.0 * sum(CASE WHEN x > 4500 THEN 1 ELSE 0 END) / count(*), sum(x)/7.0 FROM t",
    "SELECT avg(CASE WHEN late THEN 100.0 ELSE 0 END), 100.0 * sum(1) FROM t",
    "SELECT (x*1.0/y - 1) * 100, -1 * x FROM t WHERE day >= date(start, '-7 days')",
    "SELECT median(x), stddev(x) FROM t GROUP BY strftime('%Y-%W', day) HAVING sum(x) > 2500",
    "SELECT printf('%,.2f', x), printf('Week %02d', w) FROM t",
    "SELECT CAST(100 AS REAL) * x / y, CAST(x AS DECIMAL(18, 4)) FROM t",
    "SELECT 100::numeric * x / y, x::numeric(18, 4) FROM t",
    "SELECT x - lag(x, 52) OVER (ORDER BY w), avg(x) OVER (ORDER BY d ROWS BETWEEN 27 PRECEDING AND CURRENT ROW) FROM t",
    "SELECT rank() OVER w, ntile(20) OVER w FROM t WINDOW w AS (ORDER BY x)",
    "SELECT percentile_cont(0.95) WITHIN GROUP (ORDER BY x), percentile(x, 95) FROM t",
    "SELECT (CAST(strftime('%m', d) AS INTEGER) + 2) / 3, (strftime('%w', d) + 6) % 7 FROM t",
    "SELECT sqrt(avg(power(x - m, 2))), extract(year FROM d + interval '45 days') FROM t",
    "SELECT x, y FROM (SELECT 1 AS sort_order, shop, x, y FROM t UNION ALL SELECT 2, 'Total', sum(x), sum(y) FROM t)",
    "WITH w AS (SELECT 'W12' wk, x, y FROM t UNION ALL SELECT 'W13', x, y FROM u) SELECT sum(x), max(y) FROM w",
    "WITH g(shop, goal) AS (VALUES ('A', 35000)) SELECT sum(s.x), count(*) FROM s JOIN g USING (shop)",
    "WITH g(shop, goal) AS (VALUES ('A', 35000)) SELECT x, sum(x > goal) FROM s JOIN g ON s.shop = g.shop",
    "WITH g(shop, x) AS (VALUES ('A', 35000)) SELECT s.x, s.y FROM s LEFT OUTER JOIN g ON s.shop = g.shop",
    "WITH g AS (SELECT 35000 AS x) SELECT s.* FROM s, g",
    "WITH unused AS (SELECT x * 0.23 AS x FROM t) SELECT x, y FROM t",
    "SELECT x, y FROM t WHERE x > (SELECT avg(x) * 1.37 FROM t) ORDER BY x * 0.37 LIMIT 25",
    "SELECT x IS DISTINCT FROM 77, y FROM t",
    "SELECT DISTINCT ON (shop) x, y FROM t;",
    "(SELECT x, y FROM t) UNION (SELECT x, y FROM u) ORDER BY 2",
    "SELECT t.x, j.value FROM t, json_each(t.tags) j",
    "SELECT doc->>'x', json_extract(doc, '$.y[15]') FROM t",
    "SELECT \"Sales\", y FROM (SELECT x AS \"Sales\", x / 35000 AS \"Sales %\", y FROM t)",
    "WITH RECURSIVE d(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM d WHERE n < 31) SELECT sum(x), count(x) FROM d JOIN t ON n = day",
    "WITH t AS (SELECT x, y FROM t) SELECT * FROM (t JOIN u ON t.x = u.x)",
    "SELECT julianday('2031-03-31') - julianday(min(day)) + 1, (p + q + r) / 3 FROM main.t",
];

#[test]
fn ordinary_analysis_voids_nothing_and_is_not_reported() {
    assert_void(GOAL, &[], &ORDINARY);
    for sql in ORDINARY {
        assert_eq!(invented(GOAL, sql, RESULT), None, "{sql}");
    }
}

#[test]
fn an_invented_literal_voids_only_the_column_that_rests_on_it() {
    let queries = [
        "WITH g(shop, goal) AS (VALUES ('A', 35000), ('B', 28000)) SELECT x, x - goal FROM s JOIN g USING (shop)",
        "WITH g(n, goal) AS (SELECT n, 35000 FROM t) SELECT * FROM g",
        "WITH g AS (VALUES ('A', 35000)) SELECT s.x, g.column2 + s.x FROM s, g",
        "WITH g AS (SELECT 'A' shop, 0 goal UNION ALL SELECT 'B', 28000) SELECT sum(x), sum(goal) FROM s JOIN g USING (shop)",
        "SELECT s.x, v.goal FROM s JOIN (VALUES ('A', 35000)) AS v(shop, goal) ON s.shop = v.shop",
        "SELECT x, x / CASE shop WHEN 'A' THEN 35000 WHEN 'B' THEN 28000 END FROM s",
        "SELECT x, y FROM s UNION ALL SELECT sum(x), 35000 FROM s",
        "SELECT * FROM s UNION ALL SELECT x, 35000 FROM s",
        "SELECT x, y FROM (SELECT * FROM s) UNION ALL SELECT * FROM (SELECT x, 35000 FROM s)",
        "SELECT x, sum(v) OVER (ORDER BY x) FROM (SELECT x, y * 0.23 v FROM s)",
        "SELECT x, lag(y, 1, 35000) OVER (ORDER BY x) FROM s",
        "SELECT *, x * 0.23 FROM s",
        "SELECT s.*, g.* FROM s, (SELECT 35000 AS goal) g",
        "SELECT * FROM s JOIN (SELECT shop, 35000 AS b FROM t) USING (shop)",
        "SELECT x, (SELECT goal FROM g WHERE g.shop = s.shop) FROM s, (SELECT 35000 goal) g",
        "SELECT x, (SELECT x + goal) FROM s, (SELECT 35000 goal) g",
        "WITH g AS (SELECT x, 35000 AS 目标 FROM s) SELECT G.X, round(100.0 * x / \"目标\", 1) AS 达成率 FROM g",
        "WITH g AS (SELECT x AS a, y * 0.23 FROM s) SELECT a, \"y * 0.23\" FROM g",
        "WITH RECURSIVE r(n, p, q) AS (SELECT x, y, 35000 FROM s UNION ALL SELECT n, q, p FROM r) SELECT n, p FROM r",
        "SELECT x, coalesce(y, 35000) FROM s",
        "SELECT x, y + '35000' FROM s",
        "SELECT x, y + 0x88b8 FROM s",
        "SELECT x, (y + 100) * 2 FROM s",
        "SELECT x, 35000 >> y FROM s",
        "SELECT x, (ARRAY[35000, y])[1] FROM s",
        "SELECT x, n FROM s, generate_series(1, 35000) n",
        "SELECT x, n FROM s, generate_series(1, 35000) AS g(n)",
        "SELECT x, strftime('35000', y) FROM s",
        "SELECT x, value FROM s, json_each('[35000]')",
        "SELECT x, (SELECT count(*) FROM (VALUES ('A'), ('B'))) FROM s",
    ];
    assert_void(GOAL, &["b"], &queries);
}

#[test]
fn a_query_that_cannot_be_followed_is_void() {
    let deep = format!("SELECT x, {}y{} FROM s", "(".repeat(100_000), ")".repeat(100_000));
    let doubling = (0..40).map(|level| format!(", t{} AS (SELECT * FROM t{level}, t{level} u)", level + 1));
    let wide = format!("WITH t0 AS (SELECT x, y FROM s){} SELECT x, y FROM t40", doubling.collect::<String>());
    let forward = "WITH p AS (SELECT * FROM q), q AS (SELECT x, 35000 FROM s) SELECT * FROM p";
    assert_void(GOAL, &["a", "b"], &[&deep, &wide, forward, "SELECT x, (y FROM s"]);
}

#[test]
fn deep_subqueries_and_long_lists_are_followed() {
    let deep = format!("{}SELECT x, y * 0.23 AS y FROM s{}", "SELECT x, y FROM (".repeat(47), ")".repeat(47));
    let nested = format!("SELECT x, {}35000{} FROM s", "(SELECT ".repeat(47), ")".repeat(47));
    let rows: Vec<_> = (0..20_000).map(|row| format!("('S{row}', {})", 35_000 + row)).collect();
    let long = format!("WITH g(shop, goal) AS (VALUES {}) SELECT x, goal FROM s JOIN g USING (shop)", rows.join(", "));
    assert_void(GOAL, &["b"], &[&deep, &nested, &long]);
}

#[test]
fn a_warning_about_a_literal_is_no_source_for_it() {
    let arguments = arguments("SELECT x, y - 35000 + 2.8e4 FROM s");
    let result = format!("{RESULT}\n\n[35000, 2.8e4 have no source, so the column `b` does not count.]");
    assert_drafts(&[Source::tool("sql_query", &arguments, &result)], &["It is 4,217. Not ⟦35,000⟧. Not ⟦28,000⟧."]);
}

#[test]
fn a_selected_number_does_not_spoil_the_same_value_in_another_column() {
    let arguments = arguments("SELECT 4217 AS a, 'over 8153' AS c, sum(x), sum(y) FROM s");
    let result = "| a | c | x | y |\n| --- | --- | --- | --- |\n| 4217 | over 8153 | 4217 | 8153 |";
    assert_drafts(&[Source::tool("sql_query", &arguments, result)], &["One is 4,217. The other is 8,153."]);
}

#[test]
fn a_known_year_may_label_rows_but_is_no_amount() {
    let facts = "Compare sales in 2025 with those in 2026.";
    let result = "| a | b |\n| --- | --- |\n| 2025 | 8153 |";
    assert_eq!(invented(facts, "SELECT 2025 AS a, sum(x) FROM t", result), None);
    let labelled = arguments("SELECT 2025 AS a, sum(x) FROM t");
    let sources = [Source::text(facts), Source::tool("sql_query", &labelled, result)];
    assert_drafts(&sources, &["In 2025 we sold 8,153.", "It costs ⟦$2,025⟧."]);
    assert_void(facts, &["b"], &["SELECT x, y * n FROM (SELECT x, y, 2025 AS n FROM t)"]);
}

#[test]
fn a_literal_may_restate_a_source_at_another_scale() {
    for (facts, right, wrong) in [
        ("一店的目标是 3.5 万元。", "35000 3500000 3.5", "350000 36000"),
        ("门店,目标(万元),人数\n一店,3.5,17\n", "35000 3500000", "3500 170000"),
        ("| 门店 | 目标万元 |\n| --- | --- |\n| 一店 | 3.5 |", "35000", "350000"),
        ("单位：万元\n一店 3.5", "35000", "3500"),
        ("shop,target_k,staff\nA,35,17\n", "35000 3500000", "350000 17000 1700"),
        ("| Shop | $'000 |\n| --- | --- |\n| A | 35 |", "35000", "35000000"),
        ("The target is $350, for 17 people.", "35000", "3500 1700"),
        ("A cake is $19.99, and a tea is $42.", "1999", "4200"),
        ("shop,target_cents\nA,3512000\n", "35120", "351200"),
        ("Tax is 7%.", "0.07 1.07 0.93", "0.7 1.7"),
        ("shop,growth_pct,staff\nA,7,17\n", "0.07 1.07", "1.17"),
    ] {
        for (literals, void) in [(right, &[][..]), (wrong, &["b"])] {
            for literal in literals.split(' ') {
                assert_void(facts, void, &[&format!("SELECT x, y - {literal} FROM s -- {}", facts.replace('\n', " "))]);
                let arguments = json!({"expression": format!("{literal} / 7")}).to_string();
                let sources = [Source::text(facts), Source::tool("calculate", &arguments, "= 8153")];
                let is_traced = check("It is 8,153.", &sources).unverified().is_empty();
                assert_eq!(is_traced, void.is_empty(), "{literal} from {facts}");
            }
        }
    }
}

#[test]
fn the_invented_literals_are_named_with_the_columns_that_they_void() {
    let sql = "WITH g(shop, goal, spare) AS (VALUES ('A', 35000, 77), ('B', 2.8e4, 78), ('C', 41000, 79)) \
        SELECT shop, x, goal AS \"Goal | net\", round(100.0 * x / goal, 1) AS 达成率 FROM s JOIN g USING (shop)";
    let result = "| shop | x | Goal \\| net | 达成率 |\n| --- | --- | --- | --- |\n\n[No rows.]";
    let found = invented("C must sell 41,000.", sql, result).unwrap();
    assert_eq!(found.literals, ["35000", "2.8e4"]);
    assert_eq!(found.columns, ["Goal | net", "达成率"]);
    assert_eq!(invented("The targets are 35,000, 28,000 and 41,000.", sql, result), None);

    let sorted = "SELECT 1 AS sort_order, x FROM s UNION ALL SELECT 2, sum(x) FROM s";
    assert_eq!(invented(GOAL, sorted, "| sort_order | x |\n| --- | --- |"), None);
    assert_eq!(invented_in_last(&[]), None);
    assert_eq!(invented_in_last(&[Source::failed("sql_query", &arguments("SELECT 4217"), "no such table")]), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn any_damaged_query_gets_a_verdict(
        first in prop::sample::select(&ORDINARY[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&[
            "", ",", ".", "*", "()", "AS", "FROM", "JOIN", "UNION", "WITH", "VALUES", "CASE END", "::", "'2026-03-0é'", "'é'",
            "<", "IN ('2026-13')", "1e999", ".5", "'.'", "0x", "results.t", "\"\"", "[", "'%'", "BETWEEN '9999-12-31'",
        ][..])), 1..4),
    ) {
        let mut words: Vec<_> = first.split(' ').collect();
        for (at, word) in edits {
            *at.get_mut(&mut words) = word;
        }
        let arguments = arguments(&words.join(" "));
        let sources = [Source::tool("sql_query", &arguments, RESULT).kept_as("t"); 2];
        prop_assert_eq!(check("It is 4,217.", &sources).figures.len(), 1);
        invented_in_last(&sources);
    }
}
