//! Figures stay in their columns.

use super::*;
use crate::tests::office::pdf;
use crate::tests::{assert_has, assert_lacks};

/// Draws rows 14 points apart, cell by cell. Bars part the cells.
fn table(xs: &[i32], rows: &[&str]) -> String {
    let row = |(row, number): (&&str, i32)| -> String {
        row.split('|').zip(xs).map(|(cell, x)| at(*x, 700 - 14 * number, cell)).collect()
    };
    rows.iter().zip(0..).map(row).collect()
}

fn pages(pages: &[&str]) -> String {
    crate::text("a.pdf", &pdf(pages, "")).unwrap()
}

const XS: [i32; 4] = [72, 200, 280, 360];
const FIRST: [&str; 3] = ["Text|Debit|Credit|Balance", "Shop|10.00||90.00", "Pay||20.00|110.00"];
const CREDITS: [&str; 2] = ["Pay||15.00|125.00", "Pay||25.00|150.00"];

#[test]
fn a_table_keeps_its_columns_on_the_pages_that_follow() {
    let first = table(&XS, &FIRST) + &at(72, 40, "Bank") + &at(500, 40, "Page 1");
    let text = pages(&[&first, &table(&XS, &CREDITS), &table(&XS.map(|x| x + 36), &CREDITS)]);
    for page in [2, 3] {
        assert_has(&text, &format!("[PDF page {page}]\nPay\t\t15.00\t125.00\nPay\t\t25.00\t150.00"));
    }
    assert_lacks(&text, "doubt");
}

#[test]
fn a_table_with_its_own_header_has_its_own_columns() {
    let text = pages(&[&table(&XS, &FIRST), &table(&XS, &["Fee||Net|Gross", "Card||10.00|12.00"])]);
    assert_has(text, "Fee\tNet\tGross\nCard\t10.00\t12.00");
}

#[test]
fn fewer_columns_that_do_not_line_up_with_the_page_before_are_in_doubt() {
    assert_has(pages(&[&table(&XS, &FIRST), &table(&[72, 0, 150, 245], &CREDITS)]), "its columns are in doubt");
}

#[test]
fn an_empty_ruled_column_stays() {
    let page = table(&XS, &CREDITS) + &grid(&[70, 198, 278, 358, 440], &[711, 697, 683]);
    assert_eq!(read(&page), "Pay\t\t15.00\t125.00\nPay\t\t25.00\t150.00");
}

#[test]
fn a_merged_amount_stands_once_and_its_other_rows_point_to_it() {
    let rules = grid(&[70, 198, 278], &[711, 697, 655]) + &rule(70, 683, 198, 683) + &rule(70, 669, 198, 669);
    let text = read(&(table(&XS, &["Name|Budget", "Ann", "Bob|5,000", "Cy"]) + &rules));
    assert_eq!(text, "Name\tBudget\nAnn\t5,000\nBob\t[merged with the cell above]\nCy\t[merged with the cell above]");
}

#[test]
fn a_centred_header_heads_the_first_column_but_that_of_an_empty_column_does_not() {
    let body = table(&XS, &["", "Tea||4", "Milk||5"]);
    assert_eq!(read(&(at(150, 700, "Item") + &at(280, 700, "Sum") + &body)), "Item\tSum\nTea\t4\nMilk\t5");
    assert_eq!(read(&(at(200, 700, "Out") + &at(280, 700, "In") + &body)), "\tOut\tIn\nTea\t\t4\nMilk\t\t5");
}

#[test]
fn amounts_on_two_lines_of_a_ruled_cell_stay_in_one_row() {
    let tall = table(&XS, &["Item|Qty|Price|Sum", "Pen||12", "blue||500", "Ink|5|7|35"]);
    for y in [686, 679, 672] {
        let page =
            at(200, y, "2") + &at(360, y, "24") + &tall + &grid(&[70, 198, 278, 358, 440], &[711, 697, 669, 655]);
        assert_eq!(read(&page), "Item\tQty\tPrice\tSum\nPen<br>blue\t2\t12<br>500\t24\nInk\t5\t7\t35");
    }
}

#[test]
fn rows_of_amounts_between_two_rules_stay_rows() {
    for rows in [["1 May|Rent|500|900", "|Fuel|60|840"], ["1 May|Rent|500|", "|Fuel|60|840"]] {
        let rows = ["Date|Text|Out|Left", rows[0], rows[1], "2 May|Tea|4|836"];
        let page = table(&XS, &rows) + &grid(&[70, 198, 278, 358, 440], &[711, 697, 669, 655]);
        assert_eq!(read(&page), rows.join("\n").replace('|', "\t"));
    }
}

#[test]
fn an_amount_that_is_merged_over_columns_stands_in_the_first() {
    let parted = |x: i32| rule(x, 711, x, 697) + &rule(x, 683, x, 669);
    let page = table(&XS, &["Client|Jan|Feb|Mar", "Acme", "Bee|10|20|35"])
        + &grid(&[70, 198, 440], &[711, 697, 683, 669])
        + &parted(278);
    let merged = "\t[merged with the cell to the left]";
    let expected = |row: String| format!("Client\tJan\tFeb\tMar\nAcme\t900{row}\nBee\t10\t20\t35");
    for x in [200, 310, 420] {
        assert_eq!(read(&(at(x, 686, "900") + &page + &parted(358))), expected(merged.repeat(2)));
    }
    assert_eq!(read(&(at(270, 686, "900") + &page + &rule(358, 711, 358, 669))), expected(format!("{merged}\t")));
}

#[test]
fn a_header_that_reaches_over_a_border_merges_no_amounts() {
    let page = table(&[72, 205], &["Year|Cargo by road and rail"]) + &table(&[72, 200, 340], &["", "Old|10|20"]);
    let rules = grid(&[70, 198, 358], &[711, 697, 683]) + &rule(278, 697, 278, 683);
    assert_has(read(&(page + &rules)), "Old\t10\t20");
}

#[test]
fn headers_with_numbers_flush_left_head_their_figures_flush_right() {
    let page =
        |headers: [&str; 2]| read(&(table(&XS, &headers) + &table(&[72, 250, 330], &["", "", "Acme|100|", "Bee||75"])));
    let body = "Acme\t100\t\nBee\t\t75";
    assert_eq!(page(["|0-30|Over", "Client|days|30"]), format!("\t0-30\tOver\nClient\tdays\t30\n{body}"));
    assert_eq!(page(["", "Client|0-30|31+"]), format!("Client\t0-30\t31+\n{body}"));
    assert_has(page(["", "Client|30|60"]), "their columns are in doubt");
}

#[test]
fn a_level_watermark_is_no_cell() {
    let page = table(&XS, &["Sales|10|20", "Fees||30"]) + "/Half gs " + &sized(40, 150, 686, "DRAFT");
    assert_eq!(read(&page), "Sales\t10\t20\nFees\t\t30\n\nDRAFT");
}

#[test]
fn turned_headers_may_have_more_letters_than_their_table() {
    let turned = |x: i32, text: &str| format!("BT /F 10 Tf 0 1 -1 0 {x} 714 Tm ({text}) Tj ET\n");
    let page = turned(126, "Mathematics") + &turned(156, "Geography") + &table(&[72, 120, 150], &["Al|1|", "Bo||2"]);
    assert_eq!(read(&page), "\tMathematics\tGeography\nAl\t1\t\nBo\t\t2");
}

#[test]
fn a_spread_chinese_label_is_one_cell() {
    let map = "begincmap 1 begincodespacerange <00> <FF> endcodespacerange \
               2 beginbfchar <41> <5408> <42> <8BA1> endbfchar endcmap";
    let fonts = "/C << /Type /Font /Subtype /Type1 /BaseFont /Courier /ToUnicode 5 0 R >>";
    let commands = &(table(&XS, &["Cash|10", "|10"]) + "BT /C 10 Tf 72 686 Td (A) Tj 19 0 Td (B) Tj ET");
    let sheet = Sheet { commands, fonts, objects: &[stream("", map)], ..Sheet::default() };
    assert_eq!(sheet.text(), "Cash\t10\n合 计\t10");
}
