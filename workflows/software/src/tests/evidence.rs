use guildhall_protocol::text::pages;
use guildhall_protocol::{Evidence, Grade};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::Citation;
use crate::evidence::Sources;

fn call(tool: &str, arguments: Value, result: &str) -> Evidence {
    Evidence::new("qa", tool, arguments.to_string().into(), result.into(), 1)
}

fn read(path: &str, result: &str) -> Evidence {
    call("read_file", json!({"path": path}), result)
}

fn grep(result: &str) -> Evidence {
    call("grep", json!({"pattern": "MAX_EXPORT_ROWS"}), result)
}

fn query(sql: &str, result: &str) -> Evidence {
    call("sql_query", json!({"sql": sql, "database": "shop.db"}), result)
}

fn cite(evidence: &[Evidence], quote: &str) -> Option<Citation> {
    Some(Sources::new("# Export\n\nIt takes\nfive seconds at most.", evidence).find("qa", quote)?.citation)
}

/// Such as `a.py:3-4`.
fn place(evidence: &[Evidence], quote: &str) -> String {
    let Some(Citation { file, line, last_line, .. }) = cite(evidence, quote) else { return "nowhere".into() };
    let lines = line.zip(last_line).map(|(first, last)| format!(":{first}-{last}"));
    file.unwrap_or_default() + &lines.unwrap_or_default()
}

#[test]
fn a_quote_has_the_lines_of_the_requirement_or_of_its_file() {
    let guessed = "[It is not valid UTF-8, so its encoding is guessed to be GBK.]\n\nrows = fetch_all()";
    let evidence = [read("./a.py", "\nif late:\n    refund(order)\n"), read("old.py", guessed)];

    assert_eq!(place(&evidence, "It takes five seconds"), ":3-4");
    assert_eq!(place(&evidence, "if late: refund(order)"), "a.py:2-3");
    assert_eq!(place(&evidence, "b.py:99: refund(order)"), "a.py:3-3");
    assert_eq!(place(&evidence, "rows = fetch_all()"), "old.py:2-2");
    assert_eq!(place(&evidence, "its encoding is guessed"), "nowhere");
}

#[test]
fn a_passage_and_a_line_of_context_are_cited_with_their_place() {
    let passages = "[Passage of `a.py`, line 7]\nimport os\nrows = cut(rows)\n[End of passage]\n\n\
                    [Passage of `b.pdf`, PDF page 3]\nPrices are net.\n[End of passage]";
    let found = [call("search", json!({"query": "rows"}), passages), grep("c.py:4- def export(orders):\n")];

    assert_eq!(place(&found, "rows = cut(rows)"), "a.py:8-8");
    assert_eq!(place(&found, "def export(orders)"), "c.py:4-4");
    assert_eq!(cite(&found, "Prices are net").unwrap().pdf_page, Some(3));
}

#[test]
fn a_line_of_a_search_has_the_number_that_the_search_gave() {
    let found =
        [grep("a.py:7: MAX_EXPORT_ROWS = 5\nsrc/b c.py:40: if n > MAX_EXPORT_ROWS:\nsrc/b c.py:41:   cut(rows)\n")];

    assert_eq!(place(&found, "MAX_EXPORT_ROWS"), "a.py:7-7");
    assert_eq!(place(&found, "a.py:1: MAX_EXPORT_ROWS = 5"), "a.py:7-7");
    assert_eq!(place(&found, "n > MAX_EXPORT_ROWS: cut(rows)"), "src/b c.py:40-41");
    assert_eq!(place(&found, "MAX_EXPORT_ROWS = 5 if n > MAX"), "nowhere");
}

#[test]
fn a_page_that_was_read_out_of_turn_has_line_numbers_only_if_a_search_gives_one_away() {
    let page = || read("a.py", "one\nMAX_EXPORT_ROWS = 5\nrefund(order)\n\n[Page 3 of 3.]");
    let hit = "a.py:201: MAX_EXPORT_ROWS = 5\n";

    assert_eq!(place(&[page()], "refund(order)"), "a.py");
    assert_eq!(place(&[page(), grep(hit)], "refund(order)"), "a.py:202-202");
    for unsure in [format!("a.py:9: MAX_EXPORT_ROWS = 5\n{hit}"), format!("{hit}[There are more. Narrow it.]\n")] {
        assert_eq!(place(&[page(), grep(&unsure)], "refund(order)"), "a.py");
    }
}

#[test]
fn a_converted_file_has_no_line_numbers_and_a_pdf_has_its_page() {
    let source = call("read_file", json!({"path": "b.html", "source": true}), "<html>\n<p>Prices are net</p>");
    let pdf = [read("Terms.PDF", "[PDF page 1]\nHello\n[PDF page 2]\nRefunds take a week")];

    assert_eq!(place(&[read("a.html", "Prices are net")], "Prices are net"), "a.html");
    assert_eq!(place(&[grep("a.docx:3: Prices are net\n")], "Prices are net"), "a.docx");
    assert_eq!(place(&[source], "Prices are net"), "b.html:2-2");
    assert_eq!(cite(&pdf, "Refunds take a week").map(|cited| (cited.line, cited.pdf_page)), Some((None, Some(2))));
}

#[test]
fn only_an_experts_own_calls_and_the_analysts_count() {
    let grade = |step: &str| {
        let mut evidence = read("a.py", "refund(order)");
        evidence.step = step.into();
        Sources::new("", &[evidence]).find("qa", "refund(order)").map(|found| found.grade)
    };

    assert_eq!(["qa", "context", "data"].map(grade), [Some(Grade::A), Some(Grade::B), None]);
}

#[test]
fn a_quote_from_a_query_is_its_whole_row_with_the_database_and_the_query() {
    let sql = "SELECT state, count(*) AS n FROM orders GROUP BY 1";
    let evidence = [query(sql, "| state | n |\n| --- | --- |\n| paid | 9000 |\n| open | -412 |\n\n[A note.]")];

    for quote in ["| open | -412 |", "state: open, n: -412", "open -412"] {
        let cited = cite(&evidence, quote).expect(quote);
        assert_eq!(cited.text, "| state | n |\n| --- | --- |\n| open | -412 |");
        assert_eq!((cited.database.as_deref(), cited.query.as_deref()), (Some("shop.db"), Some(sql)));
    }
    for quote in ["| open | 412 |", "| open | 9000 |", "9000", "state: 9000, n: paid", "", "count(*) AS n FROM orders"]
    {
        assert_eq!(cite(&evidence, quote), None, "{quote}");
    }
}

#[test]
fn a_count_is_evidence_and_a_value_that_the_query_spells_out_is_not() {
    let is_found = |sql, quote| cite(&[query(sql, "| unpaid |\n| --- |\n| 412 |")], quote).is_some();

    for quote in ["412", "| unpaid |\n| --- |\n| 412 |"] {
        assert!(is_found("SELECT count(*) AS unpaid FROM orders", quote));
        assert!(!is_found("SELECT 412 AS unpaid FROM orders", quote));
        assert!(!is_found("SELECT 400 + 12 AS unpaid", quote));
    }
}

#[test]
fn the_first_rows_of_each_table_count_as_a_query() {
    let table = |name: &str| {
        format!(
            "### sql_query {{\"sql\":\"SELECT * FROM {name}\"}} reads {name}.csv\n| a |\n| --- |\n| one of the {name} |"
        )
    };
    let rows = format!("{}\n\n{}", table("users"), table("tasks"));

    let cited = cite(&[Evidence::new("qa", "the first rows", "".into(), rows.into(), 1)], "one of the tasks").unwrap();

    assert_eq!((cited.database.unwrap(), cited.query.unwrap()), ("tasks.csv".into(), "SELECT * FROM tasks".into()));
}

proptest! {
    #![proptest_config(crate::tests::seeded())]

    #[test]
    fn the_line_is_right_on_any_page(before in "[x长 \n]{0,400}", after in "[x\n]{0,100}", page_bytes in 20..90usize) {
        let text = format!("{before}refund(order){after}");
        let pages = pages(&text, page_bytes);
        let with_footer = |(page, number): (&&str, usize)| read("a.py", &format!("{page}\n[Page {number} of {}. More.]", pages.len()));
        let evidence: Vec<Evidence> = pages.iter().zip(1..).map(with_footer).collect();

        let line = before.matches('\n').count() + 1;
        prop_assert_eq!(place(&evidence, "refund(order)"), format!("a.py:{line}-{line}"));
    }

    #[test]
    fn no_result_of_a_query_makes_the_search_panic(result in r"(\| |\|| |\n|---|abcde|长){0,30}", cut in 0..20usize) {
        let quote: String = result.chars().skip(cut).take(25).collect();

        let cited = cite(&[query("SELECT * FROM t", &result)], &quote);

        prop_assert!(cited.is_none_or(|cited| cited.text.lines().all(|line| result.contains(line.trim_matches('…')))));
    }
}
