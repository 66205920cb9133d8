use proptest::prelude::*;

use super::*;
use crate::tests::seeded;

/// `|` parts the cells. A cell begins with `v` if it starts a merge over rows, is `^` if it continues one, and has a
/// `>` for each further column that it spans.
fn table(rows: &[&str]) -> String {
    let cell = |cell: &str| {
        let span = cell.matches('>').count() + 1;
        let (merge, text) = match cell.trim_end_matches('>') {
            "^" => ("<w:vMerge/>", ""),
            text => text.strip_prefix('v').map_or(("", text), |text| ("<w:vMerge w:val='restart'/>", text)),
        };
        format!("<w:tc><w:tcPr><w:gridSpan w:val='{span}'/>{merge}</w:tcPr>{}</w:tc>", paragraph(text))
    };
    let row = |row: &&str| format!("<w:tr>{}</w:tr>", row.split('|').map(cell).collect::<String>());
    format!("<w:tbl>{}</w:tbl>", rows.iter().map(row).collect::<String>())
}

fn read(rows: &[&str]) -> String {
    File::word(&table(rows)).text()
}

fn one_cell(content: &str) -> String {
    File::word(&format!("<w:tbl><w:tr><w:tc>{content}</w:tc></w:tr></w:tbl>")).text()
}

#[test]
fn numbers_in_one_cell_stay_apart() {
    assert_has(one_cell(&(paragraph("12") + "<w:p/>" + &paragraph("500"))), "| 12<br>500 |");
    let parted_by = |sign| format!("<w:p><w:r><w:t>12</w:t>{sign}<w:t>500</w:t></w:r></w:p>");
    assert_has(one_cell(&parted_by("<w:br/>")), "| 12<br>500 |");
    assert_has(one_cell(&parted_by("<w:tab/>")), "| 12<tab>500 |");
    assert_has(one_cell(&paragraph("12   500 a|b  1 200")), r"| 12<tab>500 a\|b 1 200 |");
}

#[test]
fn a_table_within_a_cell_keeps_its_rows_and_cells() {
    let expected = "| Parts<br><table><tr><td>12</td><td>500</td></tr><tr><td>3</td><td>4</td></tr></table> |";
    assert_has(one_cell(&(paragraph("Parts") + &table(&["12|500", "3|4"]))), expected);
}

#[test]
fn a_merged_label_stands_in_each_of_its_rows() {
    for label in ["North", "Phase 2", "2024", "1. Costs", "Q1 2024"] {
        assert_has(read(&[&format!("v{label}|Quay"), "^|Hill"]), &format!("| {label} | Hill |"));
    }
    let expected = "| Shop | Q1 | Q1 |\n| --- | --- | --- |\n| Shop | In | Out |\n| Total |  | 9 |";
    assert_eq!(read(&["vShop|Q1>", "^|In|Out", "Total>|9"]), expected);
    assert_has(read(&["Prices>", "Tea|4"]), "| Prices |  |");
}

#[test]
fn a_merged_amount_stands_once() {
    for amount in ["500", "2024", "(20)", "$1.5M", "EUR 50", "about 1,200", "30 a month", "up to 5%"] {
        let text = read(&[&format!("Quay|v{amount}"), "Hill|^"]);
        assert_has(text, "| Hill | [merged with the cell above] |");
    }
    assert_has(read(&["Shop|May|June", "Quay|500>"]), "| Quay | 500 | [merged with the cell to the left] |");
}

#[test]
fn cells_keep_their_columns_in_an_uneven_grid() {
    assert_has(read(&["Item>|Sum>>", "Tea>|4>>"]), "| Item | Sum |\n| --- | --- |\n| Tea | 4 |");
    let late =
        format!("<w:tr><w:trPr><w:gridBefore w:val='2'/></w:trPr><w:tc>{}</w:tc></w:tr></w:tbl>", paragraph("9"));
    assert_has(File::word(&table(&["a|b|c"]).replace("</w:tbl>", &late)).text(), "|  |  | 9 |");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn however_cells_are_merged_each_amount_is_read_once(
        shapes in prop::collection::vec(prop::collection::vec((0..3, 0..3_usize), 1..5), 1..6),
    ) {
        let mut amounts = 100..100;
        let mut cell = |(kind, span): &(i32, usize)| {
            amounts.end += i32::from(*kind < 2);
            let amount = amounts.end - 1;
            [format!("{amount}"), format!("v{amount}"), "^".into()][*kind as usize].clone() + &">".repeat(*span)
        };
        let rows = shapes.iter().map(|row| row.iter().map(&mut cell).collect::<Vec<_>>().join("|"));
        let rows: Vec<String> = rows.collect();
        let text = read(&rows.iter().map(String::as_str).collect::<Vec<_>>());
        for amount in amounts {
            prop_assert_eq!(text.matches(&amount.to_string()).count(), 1, "{}", text);
        }
    }
}
