//! A number that a model passes into a tool and gets back is no source. Results are as the built-in tools give them.

use crate::Source;
use serde_json::{Value, json};

use super::assert_drafts;

const GOAL: &str = "The budget is $120,000, we spent $134,500, and tax is 19%.";

/// The goal, then each call as its tool, arguments and result.
#[track_caller]
fn assert_after(calls: &[(&str, Value, &str)], draft: &str) {
    let arguments: Vec<_> = calls.iter().map(|(_, arguments, _)| arguments.to_string()).collect();
    let results = calls.iter().zip(&arguments).map(|((tool, _, result), arguments)| {
        Source::tool(tool, arguments, result)
            .changes_something(["write_file", "edit_file", "run_command"].contains(tool))
    });
    assert_drafts(&[Source::text(GOAL)].into_iter().chain(results).collect::<Vec<_>>(), &[draft]);
}

#[test]
fn a_calculation_counts_if_its_operands_do() {
    for (expression, value, draft) in [
        ("134500 - 120000", "14500", "We are $14,500 over."),
        ("round((134,500 − 120,000) / 120,000 × 100, 1)", "12.1", "We are 12.1% over."),
        ("$134500 * (1 + 19%)", "160055", "With tax it is $160,055."),
        ("134500 * 1.19", "160055", "With tax it is $160,055."),
        ("€134500 · 12", "1614000", "A year costs $1.6 million."),
        ("sum([120000, 134500]) / 2", "127250", "The mean is $127,250."),
        ("134500 / 120000", "1.12083333333", "That is 112% of the plan."),
        ("round(134500 / 120000, 3)", "1.121", "It costs ⟦$1,121⟧."),
        ("134500 * 3", "403500", "A quarter costs $403,500."),
        ("6 * 134500", "807000", "Half a year costs $807,000."),
        ("134500 * 37", "4976500", "It costs ⟦$4,976,500⟧."),
        ("6 * 8", "48", "It costs ⟦$48⟧."),
        ("4200", "4200", "It costs ⟦$4,200⟧."),
        ("6 * 700", "4200", "It costs ⟦$4,200⟧, or ⟦$700⟧ each."),
        ("134500 * 1.07", "143915", "Next year it is ⟦$143,915⟧."),
        ("134500 / 12", "11208.3333333", "It pays ⟦12⟧ people."),
    ] {
        assert_after(&[("calculate", json!({"expression": expression}), &format!("{expression} = {value}"))], draft);
    }
}

#[test]
fn a_chain_of_calculations_is_as_good_as_its_start() {
    let step = |expression: &str, result| ("calculate", json!({"expression": expression}), result);
    let double = step("14500 * 12", "14500 * 12 = 174000");
    assert_after(&[step("134500 - 120000", "134500 - 120000 = 14500"), double.clone()], "It is $174,000.");
    assert_after(&[step("14000 + 500", "14000 + 500 = 14500"), double], "It is ⟦$174,000⟧.");
}

#[test]
fn a_query_counts_for_what_it_takes_from_tables() {
    for (sql, row, draft) in [
        ("SELECT count(*), sum(x) FROM sales WHERE x > 500 LIMIT 10", "42 | 8150", "42 sales made $8,150."),
        ("```sql\nSELECT count(*), sum(x) FROM sales\n```", "42 | 8150", "42 sales made $8,150."),
        ("DESCRIBE sales", "42 | 8150", "Sale 42 made $8,150."),
        ("SELECT round(100.0 * sum(a) / sum(b), 1), sum(x) * 1.19 FROM t", "37.5 | 8150", "37.5% made $8,150."),
        ("SELECT sum(CASE WHEN x > 30 THEN 1 ELSE 0 END), max(x) FROM t", "42 | 8150", "42 made $8,150."),
        ("SELECT substr(day, 1, 7), sum(x) FROM t GROUP BY 1", "2025-03 | 8150", "March 2025 made $8,150."),
        ("SELECT year, sum(x) FROM t WHERE year = 2025", "2025 | 8150", "2025 made $8,150."),
        ("WITH m AS (SELECT sum(x) s FROM t GROUP BY 2) SELECT 'all', avg(s) FROM m", "all | 8150", "It is $8,150."),
        (
            "SELECT printf('%.2f', sum(x)), count(*) FILTER (WHERE x IN (5, 6)) FROM t",
            "8150.00 | 42",
            "42 made $8,150.",
        ),
        ("SELECT 'over', 134500 - 120000", "over | 14500", "We are $14,500 over."),
        ("SELECT count(*), sum(iif(n BETWEEN 1000 AND 3000, x, 0)) FROM t", "42 | 8150", "42 made $8,150."),
        ("SELECT sum(n BETWEEN 1500 AND 3000), sum(iif(y = '2031', x, 0)) FROM t", "42 | 8150", "42 made $8,150."),
        ("SELECT count(*), sum(iif(n > 5, 815, 0)) FROM t", "42 | 8150", "42 made ⟦$8,150⟧."),
        ("WITH t AS (SELECT n, x, x * 0.23 vat FROM s) SELECT n, x FROM t", "42 | 8150", "42 made $8,150."),
        ("WITH t AS (SELECT n, x * 0.23 AS vat FROM s) SELECT n, sum(vat) FROM t", "42 | 8150", "42 made ⟦$8,150⟧."),
        ("SELECT n, w FROM (SELECT n, v + x w FROM (SELECT *, x * 0.23 v FROM s))", "42 | 8150", "42 made ⟦$8,150⟧."),
        ("WITH t AS (SELECT a, x * 0.23 AS b FROM s) SELECT * FROM t", "42 | 8150", "42 made ⟦$8,150⟧."),
        ("WITH t(n, v) AS (SELECT n, x * 0.23 AS w FROM s) SELECT n, v FROM t", "42 | 8150", "It is ⟦$8,150⟧."),
        ("SELECT n, x FROM (SELECT n, x FROM s UNION SELECT n, x * 0.23 y FROM s)", "42 | 8150", "It is ⟦$8,150⟧."),
        ("SELECT n, (SELECT max(x) * 0.23 AS v FROM s) FROM s", "42 | 8150", "42 made ⟦$8,150⟧."),
        ("SELECT n, 1000 * 100 AS target FROM sales LIMIT 1", "42 | 100000", "42 must make ⟦$100,000⟧."),
        ("SELECT n, count(*) * 1000 * 100 FROM sales", "42 | 100000", "42 make $100,000."),
        ("SELECT [Buyer's count], sum(x) * 1.07 FROM t", "42 | 8150", "42 sales made ⟦$8,150⟧."),
        ("SELECT [Q3, net] n, `it's` x FROM [Sales 2024]", "42 | 8150", "42 sales made $8,150."),
        (r"SELECT length(E'it\'s' || a), sum(x) * 1.07 FROM t", "42 | 8150", "42 sales made ⟦$8,150⟧."),
        ("SELECT n /* /* */ it's */, sum(x)::numeric * 1.07 FROM t", "42 | 8150", "42 sales made ⟦$8,150⟧."),
        ("SELECT $$about 42 sales$$, sum(x) FROM t", "about 42 sales | 8150", "⟦42⟧ sales made $8,150."),
        ("SELECT 42, 8000 + 150", "42 | 8150", "⟦42⟧ sales made ⟦$8,150⟧."),
        ("SELECT 42, sum(x) FROM sales", "42 | 8150", "⟦42⟧ sales made $8,150."),
        ("SELECT count(*), sum(x) * 1.07 FROM sales", "42 | 8150", "42 sales made ⟦$8,150⟧."),
        ("SELECT 'about 42 sales', sum(x) FROM sales", "about 42 sales | 8150", "⟦42⟧ sales made $8,150."),
        ("WITH t(a, b) AS (VALUES (42, 8150)) SELECT * FROM t", "42 | 8150", "⟦42⟧ sales made ⟦$8,150⟧."),
    ] {
        assert_after(&[("sql_query", json!({"sql": sql}), &format!("| a | b |\n| --- | --- |\n| {row} |"))], draft);
    }
}

#[test]
fn what_a_tool_says_about_its_own_work_is_no_source() {
    let cut = "| id |\n| --- |\n| 7001 |\n| 7002 |\n| 7003 |\n\n[Cut after 3 rows. Aggregate, or read on with LIMIT and OFFSET.]";
    assert_after(&[("sql_query", json!({"sql": "SELECT id FROM t"}), cut)], "There are ⟦3⟧ rows, from 7001 on.");
    let page = "Rent is $950.\n[Page 1 of 340. To read on, call read_file again with page 2.]";
    assert_after(&[("read_file", json!({"path": "a.md"}), page)], "Rent is $950, and ⟦340⟧ pay it.");
    let lines = "a.md:218: Rent is $950.\nb.csv:31: 120,345,north\n";
    assert_after(&[("grep", json!({"pattern": "950|north"}), lines)], "Rent is $950 or $345, and ⟦218⟧ pay it.");
    let context = "a.md:217- It is $950: due monthly.\n";
    assert_after(&[("grep", json!({"pattern": "due"}), context)], "Rent is $950, and ⟦217⟧ pay it.");
    let write = ("write_file", json!({"path": "a.md", "content": "Hello"}), "Wrote 512 bytes to `a.md`.");
    assert_after(&[write], "We have ⟦512⟧.");
}

#[test]
fn a_file_that_a_model_wrote_is_no_source() {
    let content = "item,cost\nrent,4200\nplan,120000\n";
    let write = ("write_file", json!({"path": "out/My Costs.csv", "content": content}), "Wrote 32 bytes.");
    let after = |call, draft| assert_after(&[write.clone(), call], draft);
    after(("read_file", json!({"path": "./out/My Costs.csv"}), content), "Rent is ⟦$4,200⟧ of $120,000.");
    after(("grep", json!({"pattern": "rent"}), "out/My Costs.csv:2: rent,4200\n"), "Rent is ⟦$4,200⟧.");
    after(("run_command", json!({"argv": ["cat", "out/My Costs.csv"]}), content), "Rent is ⟦$4,200⟧.");
    for table in ["my_costs", "\"My Costs\"", "out_my_costs_csv", "'out/My Costs.csv'", "other, my_costs"] {
        let sql = json!({"sql": format!("SELECT sum(cost) FROM {table}")});
        after(("sql_query", sql, "| sum(cost) |\n| --- |\n| 124200 |"), "The total is ⟦$124,200⟧.");
    }
    after(("read_file", json!({"path": "lease.md"}), "Rent: $4,200"), "Rent is $4,200.");
    after(("sql_query", json!({"sql": "SELECT cost FROM costs"}), "| cost |\n| --- |\n| 4200 |"), "Rent is $4,200.");

    let said = "Ada said we will never raise our prices";
    let edit = ("edit_file", json!({"path": "a.md", "old": "x", "new": said}), "Edited `a.md`.");
    assert_after(&[edit, ("read_file", json!({"path": "a.md"}), said)], "“⟦we will never raise our prices⟧”");
}

#[test]
fn an_echo_is_no_source_but_a_page_that_confirms_a_guess_is() {
    let search = |result| [("web_search", json!({"query": "acme revenue 48 million"}), result)];
    assert_after(&search("1. Results for acme revenue 48 million\nhttps://example.com/s"), "It made ⟦48 million⟧.");
    assert_after(&search("1. Acme\nhttps://example.com/a\nSales reached $48 million."), "It made $48 million.");
    assert_after(&[("crm_lookup", json!({"seats": 75}), r#"{"seats": 75, "price": 930}"#)], "⟦75⟧ cost $930.");
    assert_after(&[("run_command", json!({"argv": ["echo", "4200"]}), "4200")], "It is ⟦4,200⟧.");
    assert_after(&[("run_command", json!({"argv": ["python3", "-c", "print(6*700)"]}), "4200")], "It is ⟦4,200⟧.");
    assert_after(&[("ask_human", json!({"question": "Is it $75?"}), "Yes, $75.")], "It is $75.");
    assert_after(&[("fetch_url", json!({"url": "https://example.com/a"}), "Hello")], "See https://example.com/a.");
}

#[test]
fn a_date_or_a_pattern_in_a_command_is_no_sum() {
    for script in [r#"NR>1 && $4>"2025-02-01"{s+=$2}END{print s}"#, "$2 ~ /^[0-9]+$/ {s+=$2} END {print s}"] {
        let argv = json!({"argv": ["awk", "-F,", script, "sales.csv"]});
        assert_after(&[("run_command", argv, "308500")], "It is $308,500.");
    }
}

#[test]
fn a_year_may_be_subtracted_but_not_multiplied() {
    let facts = Source::text("Today is 2026-12-25 (Friday). The firm was founded in 1989.");
    let calculate = |arguments, result| [facts, Source::tool("calculate", arguments, result)];
    assert_drafts(&calculate(r#"{"expression": "2026 - 1989"}"#, "2026 - 1989 = 37"), &["It is 37 years old."]);
    assert_drafts(&calculate(r#"{"expression": "2026*1000"}"#, "2026*1000 = 2026000"), &["Revenue is ⟦$2.03M⟧."]);
}

#[test]
fn a_person_who_quotes_a_figure_does_not_vouch_for_it() {
    let facts = Source::text("In 2026 we spent $134,500. The trip took 30 minutes.");
    let said = "We spent $134,500, for a profit of **$55,123** by March 5, 2026. The fare is $30. \
        Ada said “we will never raise our prices”. See https://example.com/plan.";
    for (text, draft) in [
        ("Profit of $55,123 is wrong, remove it", "We spent $134,500, for a profit of ⟦$55,123⟧."),
        ("Where does 55123 come from?", "Profit was ⟦$55,123⟧, or ⟦$55k⟧."),
        ("Not $55,123 but $48,900, and keep the $134,500.", "Of $134,500, $48,900 is profit, not ⟦$55,123⟧."),
        ("Why $30?", "The fare is ⟦$30⟧."),
        ("Not March 5, but March 9.", "It is due on March 9, 2026, not ⟦March 5, 2026⟧."),
        ("Who said we will never raise our prices?", "Ada said “⟦we will never raise our prices⟧”."),
        ("https://example.com/plan is dead", "See ⟦https://example.com/plan⟧."),
    ] {
        assert_drafts(&[facts, Source::reply(said, text)], &[draft]);
    }
    let (asked, confirmed) = (Source::reply(said, "Why $55,123?"), Source::text("Profit: 55123"));
    assert_drafts(&[facts, asked, asked], &["Profit was ⟦$55,123⟧."]);
    assert_drafts(&[facts, asked, confirmed], &["Profit was $55,123."]);
}
