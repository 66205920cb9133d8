//! What holds for any number and any text.

use crate::{Cell, Source, check};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn grouped(number: u64, mark: &str) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{}{mark}{:03}", grouped(number / 1000, mark), number % 1000),
    }
}

/// An amount as people write it in full.
fn in_full(whole: u64, cents: u64) -> [String; 6] {
    [
        format!("{whole}.{cents:02}"),
        format!("${}.{cents:02}", grouped(whole, ",")),
        format!("{},{cents:02} USD", grouped(whole, ".")),
        format!("{},{cents:02}", grouped(whole, "\u{202f}")),
        format!("USD {}.{cents:02}", grouped(whole, "'")),
        format!("{whole}.{cents:02}美元"),
    ]
}

const SCALES: [(&str, f64); 6] =
    [("k", 1e3), ("万", 1e4), (" million", 1e6), (" Mio. USD", 1e6), ("亿", 1e8), ("bn", 1e9)];

/// Whether the draft's one figure is traced.
fn is_traced(source: &str, written: &str) -> bool {
    let report = check(&format!("Revenue was {written} in all."), &[Source::text(&format!("Revenue: {source}"))]);
    assert_eq!(report.figures.len(), 1, "{written}: {report:?}");
    report.unverified().is_empty()
}

fn any_text() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let pieces = vec![
        "0", "1", "12", "345", "2026", "99999999999999999999", "1e99", "３", "٣", "½", ".", ",", ":", "-", "–", "/", " ",
        " ", "\u{a0}", "\n", "\r\n", "|", "| ", "\"", "“", "”", "'", "`", "```", "**", "\\", "\\u00e9", "\\n", "&nbsp;", "(", ")",
        "[", "]", "$", "€", "%", "°", "é", "İ", "😀", "万", "亿", "十", "三", "点", "折", "年", "月", "百分之", "。", "k", " million",
        "two", "a", "half", " to ", " and ", "pm", "March", "Monday", "until ", "1 2 3 ", "\t", ";", "daily", "17:0-21:0", "total", "about ", "step ",
        "https://", "a.com", "SELECT ", " FROM ", " AS ", "iif(", "555-123-4567", "=", "*", "+", "- ", "# ", "we sold many more of them",
        "Elm", "朝阳店", "sales", "target", " rose ", " by ", " from ", "respectively", "分别", "Q1", "week ", "last year", "'s", "{", "}", "|---|",
    ];
    let piece = prop_oneof![20 => prop::sample::select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

/// A table whose cells are any text, as Markdown, as CSV and as records.
fn any_table() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let usual = vec![
        "Elm", "朝阳店", "Total", "sales", "target", "change", "2025", "2026", "2026-03", "week", "shop_id", "last_year",
        "0", "12", "345", "(5)", "-1%", "", "NULL",
    ];
    let cell = prop_oneof![8 => prop::sample::select(usual).prop_map(String::from), 1 => any_text()];
    (prop::collection::vec(prop::collection::vec(cell, 2..5), 1..6), 0..3).prop_map(|(rows, format)| {
        let record = |row: &Vec<String>| serde_json::Value::from_iter(rows[0].iter().cloned().zip(row.iter().cloned()));
        match format {
            0 => rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect(),
            1 => rows.iter().map(|row| row.join(",") + "\n").collect(),
            _ => serde_json::Value::from_iter(rows.iter().map(record)).to_string(),
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn a_reformatted_figure_is_traced(whole in 1..10_000_000_000u64, shift in 0..10u32, cents in 0..100u64, from in 0..6usize) {
        let forms = in_full(whole / 10u64.pow(shift), cents);
        for written in &forms {
            prop_assert!(is_traced(&forms[from], written), "{written} from {}", forms[from]);
        }
    }

    #[test]
    fn a_rounded_figure_is_traced_but_not_at_another_scale(size in 1.0..999.0f64, scale in 0..6usize, places in 0..3usize) {
        let (name, factor) = SCALES[scale];
        let source = format!("{:.2}", size * factor);
        for (other, other_factor) in SCALES {
            let written = format!("${size:.places$}{other}");
            prop_assert_eq!(is_traced(&source, &written), other_factor == factor, "{} for {}{}", written, size, name);
        }
    }

    #[test]
    fn a_share_is_traced_as_its_rounded_percentage(share in 0.02..0.97f64, places in 0..3usize) {
        let percent = |share: f64| format!("{:.places$}%", share * 100.0);
        prop_assert!(is_traced(&share.to_string(), &percent(share)));
        prop_assert!(!is_traced(&share.to_string(), &percent(share + 0.02)));
    }

    #[test]
    fn a_changed_digit_is_flagged(whole in 1_000..1_000_000_000u64, cents in 1..100u64, place in 0..4u32, by in 1..10u64, form in 0..6usize) {
        let unit = 10u64.pow(place);
        let digit = whole / unit % 10;
        let changed = whole - digit * unit + (digit + by) % 10 * unit;
        prop_assert!(!is_traced(&in_full(whole, cents)[0], &in_full(changed, cents)[form]));
    }

    #[test]
    fn any_table_gets_a_report_in_which_no_traced_figure_is_contradicted(
        tables in prop::collection::vec(any_table(), 1..3), own in any_table(), words in any_text(),
    ) {
        let sources: Vec<_> = tables.iter().map(|table| Source::text(table)).collect();
        let draft = format!("{words}\nElm rose 12% from 345 in 2025, {words}\n{own}\n\n{}", tables[0]);
        for figure in check(&draft, &sources).figures {
            prop_assert!(figure.contradiction.is_none_or(|found| figure.trace.is_none() && found.source < sources.len()));
        }
    }

    #[test]
    fn a_cell_is_traced_in_its_own_place_and_contradicted_in_any_other(
        values in prop::collection::hash_set(1_000..50_000u64, 6), named in 0..6usize, given in 0..6usize, form in 0..3usize,
    ) {
        // Odd tens keep a value from being a year or a rounding of another.
        let values: Vec<_> = values.into_iter().map(|value| value * 20 + 7).collect();
        let shops = ["Elm Park", "Harbour", "朝阳店"];
        let years = ["2025", "2026"];
        let row = |at: usize| format!("| {} | {} | {} |\n", shops[at], values[2 * at], values[2 * at + 1]);
        let table = format!("| shop | 2025 | 2026 |\n|---|---|---|\n{}{}{}", row(0), row(1), row(2));
        let (shop, year, amount) = (shops[named / 2], years[named % 2], grouped(values[given], ","));
        let draft = match form {
            0 => format!("In {year}, {shop} came to ${amount}."),
            1 => format!("{shop}{year}年为{amount}美元。"),
            _ => format!("| Year | {shop} |\n|---|---|\n| {year} | ${amount} |"),
        };
        let figure = check(&draft, &[Source::text(&table)]).figures.pop().unwrap();
        prop_assert_eq!(figure.trace.is_some(), named == given, "{}", draft);
        let cell = figure.trace.and_then(|trace| trace.cell).or(figure.contradiction.and_then(|found| found.cell));
        prop_assert_eq!(cell, Some(Cell { row: shop.into(), column: year.into() }), "{}", draft);
    }

    #[test]
    fn any_text_gets_a_report_with_valid_ranges(draft in any_text(), text in any_text(), argument in any_text()) {
        let arguments = serde_json::json!({"sql": argument, "expression": argument, "path": argument}).to_string();
        let tools = ["calculate", "sql_query", "run_command", "web_search", "write_file", "grep", "read_file"];
        let mut sources = tools.map(|tool| Source::tool(tool, &arguments, &draft).changes_something(true)).to_vec();
        sources.extend([Source::reply(&argument, &text), Source::text(&text), Source::tool("other", &argument, &text)]);
        for sources in [&sources[..], &sources[tools.len()..]] {
            let mut end = 0;
            for figure in check(&draft, sources).figures {
                prop_assert!(end <= figure.range.start && !figure.range.is_empty());
                let written = draft.get(figure.range.clone());
                let has_markup = |written: &str| !written.is_ascii() || written.contains(['\\', '*', '&']);
                prop_assert!(written.is_some_and(|written| written == figure.text || has_markup(written)));
                prop_assert!(figure.trace.is_none_or(|trace| trace.source < sources.len()));
                end = figure.range.end;
            }
        }
    }
}
