//! Reading order and tables.

use proptest::prelude::*;

use super::*;
use crate::tests::office::{INVOICE, pdf};
use crate::tests::{assert_has, seeded};

const LEFT: [&str; 6] = [
    "The harvest began late in the year",
    "because the spring had been so wet",
    "that no one could work the fields",
    "until the middle of the month of May",
    "and even then the seed lay rotting",
    "in the cold and heavy ground there.",
];
const RIGHT: [&str; 6] = [
    "Prices rose all through the autumn",
    "as the mills competed for the grain",
    "and the stores of the year before ran",
    "lower than anyone had seen them",
    "since the drought, which the older",
    "farmers could still remember well.",
];

#[test]
fn pages_keep_their_numbers_lines_and_cells() {
    let expected = "[PDF page 1]\nInvoice 17\nTea\t4.50\n\n[PDF page 2]\n[No text: this page is empty.]";
    assert_eq!(crate::text("a.pdf", &pdf(&[INVOICE, ""], "")).unwrap(), expected);
}

#[test]
fn values_that_are_drawn_after_all_labels_stand_beside_them() {
    let page = lines(72, 700, &["Net:", "Tax:", "Due:"]) + &lines(200, 698, &["100", "20", "120"]);
    assert_eq!(read(&page), "Net:\t100\nTax:\t20\nDue:\t120");
    let amounts = ["1", "2", "3", "4", "5", "6"];
    let page = lines(72, 700, &LEFT) + &lines(300, 700, &amounts);
    assert_has(read(&page), "so wet\t2\nthat no one could work the fields\t3\n");
}

#[test]
fn columns_of_prose_are_read_one_after_the_other() {
    let expected = format!("Title\n\n{}\n\n{}", LEFT.join("\n"), RIGHT.join("\n"));
    let title = at(240, 760, "Title");
    assert_eq!(read(&(lines(255, 700, &RIGHT) + &lines(72, 700, &LEFT) + &title)), expected);
    let across = (0..6)
        .map(|line| at(72, 700 - 12 * line, LEFT[line as usize]) + &at(255, 700 - 12 * line, RIGHT[line as usize]));
    assert_eq!(read(&(title + &across.collect::<String>())), expected);
}

#[test]
fn a_table_beneath_two_columns_is_not_cut_at_their_gutter() {
    let by_rows = [at(72, 620, "Wheat"), at(300, 620, "12"), at(72, 608, "Rye"), at(300, 608, "7")].concat();
    let by_columns = lines(72, 620, &["Wheat", "Rye"]) + &lines(300, 620, &["12", "7"]);
    for table in [by_rows, by_columns] {
        let text = read(&(lines(72, 700, &LEFT) + &lines(255, 700, &RIGHT) + &table));
        assert_eq!(text, format!("{}\n\n{}\n\nWheat\t12\nRye\t7", LEFT.join("\n"), RIGHT.join("\n")));
    }
}

#[test]
fn the_wide_spaces_of_justified_lines_are_no_cells() {
    // Each line is 22 letters of Courier wide.
    let page = "BT /M 10 Tf 12 TL 72 700 Td 18 Tw (costs rose again) Tj 0 Tw (and so did all the pay) ' ET";
    assert_eq!(read(page), "costs rose again\nand so did all the pay");
}

#[test]
fn a_header_flush_left_heads_its_figures_flush_right() {
    let header = at(72, 700, "Item") + &at(200, 700, "Out") + &at(300, 700, "In");
    let body = at(72, 688, "Rent") + &at(270, 688, "400") + &at(72, 676, "Sale") + &at(370, 676, "150");
    assert_eq!(read(&(header + &body)), "Item\tOut\tIn\nRent\t400\t\nSale\t\t150");
}

#[test]
fn a_currency_joins_its_amount_and_a_lone_total_keeps_its_column() {
    let first =
        at(72, 700, "Sales") + &at(200, 700, "$") + &at(240, 700, "120") + &at(280, 700, "$") + &at(320, 700, "110");
    let second = at(72, 688, "Fees") + &at(240, 688, "100") + &at(320, 688, "200");
    assert_eq!(read(&(first + &second + &at(320, 670, "310"))), "Sales\t$ 120\t$ 110\nFees\t100\t200\n\t\t310");
}

#[test]
fn leaders_are_a_gap_but_a_decimal_point_stays() {
    assert_eq!(read(&lines(72, 700, &["Oats ..........12", "Rye ........... .5"])), "Oats\t12\nRye\t.5");
}

#[test]
fn a_ruled_cell_of_several_lines_is_one_cell() {
    let header = at(74, 700, "Item") + &lines(202, 700, &["Unit", "Price"]);
    let body = lines(74, 672, &["Repair of the", "North Gate"])
        + &at(202, 672, "90")
        + &at(74, 644, "Tea")
        + &at(202, 644, "4");
    let page = header + &body + &grid(&[72, 200, 260], &[712, 684, 656, 640]);
    assert_eq!(read(&page), "Item\tUnit Price\nRepair of the North Gate\t90\nTea\t4");
}

#[test]
fn several_rows_between_two_rules_stay_rows() {
    let page = lines(74, 700, &["Name", "Ann", "Bob"]) + &lines(202, 700, &["Role", "Clerk", "Cook"]);
    assert_eq!(read(&(page + &grid(&[72, 200, 260], &[712, 697, 670]))), "Name\tRole\nAnn\tClerk\nBob\tCook");
}

#[test]
fn a_rule_parts_cells_that_nearly_touch_and_a_merged_header_has_its_first_column() {
    let header = at(127, 712, "Sales");
    let body = at(80, 700, "111") + &at(102, 700, "2222") + &at(126, 700, "333") + &at(162, 700, "44");
    let rules = grid(&[72, 100, 180], &[722, 710, 696]) + &rule(125, 710, 125, 696) + &rule(155, 710, 155, 696);
    assert_eq!(read(&(header + &at(80, 712, "No") + &body + &rules)), "No\tSales\t\t\n111\t2222\t333\t44");
}

#[test]
fn a_label_that_is_merged_over_rows_stands_in_each() {
    let names = at(132, 700, "Ann") + &at(132, 680, "Bob") + &at(132, 660, "Cy") + &at(132, 640, "Di");
    let rules = grid(&[72, 130, 200], &[714, 694, 634]) + &rule(130, 674, 200, 674) + &rule(130, 654, 200, 654);
    let page = at(74, 700, "Ops") + &at(74, 660, "Dev") + &names + &rules;
    assert_eq!(read(&page), "Ops\tAnn\nDev\tBob\nDev\tCy\nDev\tDi");
}

#[test]
fn a_row_with_no_values_does_not_join_the_row_above() {
    let labels = lines(72, 700, &["Item", "Cash", "Loan", "Pending", "Total"]);
    let values = lines(200, 700, &["Sum", "10", "20", "", "30"]);
    let rules = [697, 685, 661].map(|y| rule(70, y, 260, y)).concat();
    assert_has(read(&(labels + &values + &rules)), "Loan\t20\nPending\nTotal\t30");
}

#[test]
fn an_unruled_wrapped_label_joins_its_values() {
    let first = lines(72, 700, &["Net income that is due to the", "owners"]) + &at(300, 688, "75");
    let page = at(72, 712, "Sales") + &at(300, 712, "90") + &first;
    assert_eq!(read(&page), "Sales\t90\nNet income that is due to the owners\t75");
}

#[test]
fn two_tables_have_columns_of_their_own() {
    let first = lines(72, 700, &["No", "Due"]) + &lines(150, 700, &["17", "30"]);
    let second = lines(72, 660, &["Item", "Tea"]) + &lines(250, 660, &["Qty", "2"]) + &lines(350, 660, &["Sum", "9"]);
    assert_eq!(read(&(first + &second)), "No\t17\nDue\t30\n\nItem\tQty\tSum\nTea\t2\t9");
}

#[test]
fn a_figure_between_two_columns_is_said_to_be_in_doubt() {
    let full = at(72, 700, "A") + &at(200, 700, "1,000") + &at(240, 700, "2,000");
    assert_has(read(&(full + &at(72, 688, "B") + &at(215, 688, "300,000"))), "their columns are in doubt");
}

#[test]
fn a_page_reads_the_same_however_it_is_turned() {
    let table = lines(72, 300, &["Tea", "Milk"]) + &lines(200, 300, &["4", "5"]);
    for turn in ["", "0 1 -1 0 500 0 cm", "-1 0 0 -1 500 500 cm", "1 0.02 -0.02 1 0 0 cm"] {
        for page in ["", "/Rotate 90", "/Rotate 270"] {
            let commands = &format!("{turn} {table}");
            assert_eq!(Sheet { commands, page, ..Sheet::default() }.text(), "Tea\t4\nMilk\t5", "{turn} {page}");
        }
    }
}

#[test]
fn turned_headers_head_their_columns_and_a_watermark_comes_last() {
    let turned = |x: i32, text: &str| format!("BT /F 10 Tf 0 1 -1 0 {x} 700 Tm ({text}) Tj ET\n");
    let body = lines(72, 686, &["Northern", "Southern"]) + &at(200, 686, "1") + &at(230, 674, "2");
    let watermark = "BT /F 40 Tf 0.7 0.7 -0.7 0.7 100 640 Tm (COPY) Tj ET";
    let text = read(&(turned(206, "Figs") + &turned(236, "Pears") + &body + watermark));
    assert_eq!(text, "\tFigs\tPears\nNorthern\t1\t\nSouthern\t\t2\n\nCOPY");
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_table_keeps_its_cells_in_any_order_of_drawing(
        rows in prop::collection::vec(prop::collection::vec(prop::option::of(0..1_000_000_u32), 4), 1..8),
        // The share of the spare width that is left of a figure: flush left, centred or flush right.
        alignment in prop::sample::select(vec![0.0, 0.5, 1.0]),
        order in Just((0..45).collect::<Vec<usize>>()).prop_shuffle(),
    ) {
        let mut table = vec![["Item", "Aa", "Bb", "Cc", "Dd"].map(String::from).to_vec()];
        for row in rows.iter().filter(|row| row.iter().any(Option::is_some)) {
            let figures = row.iter().map(|cell| cell.map_or(String::new(), |figure| figure.to_string()));
            table.push(std::iter::once("Label".into()).chain(figures).collect());
        }
        let cell = |place: usize| {
            let text: &String = table.get(place / 5)?.get(place % 5)?;
            let x = 72.0 + 70.0 * (place % 5) as f64 + alignment * (50.0 - 5.56 * text.len() as f64);
            Some(at(x, 700.0 - 14.0 * (place / 5) as f64, text))
        };
        let expected: Vec<String> = table.iter().map(|row| row.join("\t")).collect();
        prop_assert_eq!(read(&order.into_iter().filter_map(cell).collect::<String>()), expected.join("\n"));
    }

    #[test]
    fn scattered_words_all_come_out(
        places in prop::collection::btree_set((0..12, 0..60), 1..80),
        rules in prop::collection::vec((0..600, 300..800, 0..300, any::<bool>()), 0..12),
    ) {
        let word = |(column, row): &(i32, i32)| format!("w{column}x{row}z");
        let words = places.iter().map(|place| at(20 + 45 * place.0 + place.1 % 4, 780 - 7 * place.1, &word(place)));
        let may_have_merged_cells = rules.iter().any(|&(.., is_level)| !is_level);
        let rules = rules.iter().map(|&(x, y, length, is_level)| {
            if is_level { rule(x, y, x + length, y) } else { rule(x, y, x, y - length) }
        });
        let text = read(&words.chain(rules).collect::<String>()).replace("~~", "");
        for place in &places {
            let count = text.matches(&word(place)).count();
            prop_assert!(count == 1 || (count > 1 && may_have_merged_cells), "{} in {}", word(place), text);
        }
    }
}
