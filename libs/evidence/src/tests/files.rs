//! A file of separated values gives the same result however it was saved.

use super::{assert_drafts, assert_pairs};
use crate::Source;

const HEADER: &str = "Depot,Revenue,Last month,Budget,Parcels\n";
const ROWS: &str =
    "Leeds,52310.40,49875.00,51000,812\nDerby,33640.15,35220.60,36500,547\nHull,19985.70,18410.30,17500,326\n";
const DRAFTS: [&str; 8] = [
    "Leeds had revenue of $52,310.40, up 4.9% on last month.",
    "Derby was $2,859.85 under its budget of $36,500.",
    "Hull handled 326 parcels.",
    "Total revenue was $105,936.25.",
    "Derby had revenue of ⟦$52,310.40⟧.",
    "Hull's budget was ⟦$36,500⟧.",
    "Leeds handled ⟦547⟧ parcels.",
    "Derby rose ⟦4.5%⟧ on last month.",
];

#[test]
fn titles_gaps_spaces_and_notes_change_nothing() {
    let clean = format!("{HEADER}{ROWS}");
    for file in [
        clean.clone(),
        format!("Depot figures\n{clean}"),
        format!("Depot figures, unaudited\n\n{clean}"),
        format!("Depot figures,,,,\n,,,,\n{clean}"),
        format!("Prepared by,Finance,,,\n{clean}"),
        format!("Saved:,2031-04-02\n\n{clean}"),
        format!("sep=;\n{}", clean.replace(',', ";")),
        format!("Depot figures\n{}", clean.replace(',', "\t")),
        format!("Depot figures\n{clean}").replace('\n', "\r\n"),
        clean.replace(',', ", "),
        clean.replace('\n', "\n,,,,\n\n"),
        format!(",Revenue,Revenue,,\nDepot,This month,Last month,Budget,Parcels\n{ROWS}")
            .replace(",,\n", ",Plan,Count\n"),
        format!("Depot,Revenue,Last,Budget,Parcels\n,,month,,\n{ROWS}"),
        format!("{clean}\nFigures exclude VAT, returns and tips.\n"),
        format!("{clean},,,,\n* Hull opened late,,,,\n"),
        format!("Depot figures\n{clean}[A query can read this file, as depots.]"),
    ] {
        // A failing test shows what was printed, and so which file it failed on.
        println!("{file}");
        assert_drafts(&[Source::text(&file)], &DRAFTS);
        assert_drafts(&[Source::tool("read_file", r#"{"path": "depots.csv"}"#, &file)], &DRAFTS);
    }
}

#[test]
fn a_comma_in_a_title_or_a_footnote_groups_thousands() {
    let file = format!("Fleet of 2,450 vans\n{HEADER}{ROWS}Note: before a rebate of $7,125\n");
    assert_pairs(&[(&file, "The fleet has 2,450 vans. The rebate was $7,125.")]);
}

#[test]
fn prose_with_commas_is_no_table() {
    assert_pairs(&[
        ("Dear Ana, hello\nIn Leeds, we sold 4,120\nIn Hull, we sold 3,980", "Leeds sold 4,120 and Hull 3,980."),
        ("Update\nAs promised, the totals\nLeeds sold 4,120\nHull sold 3,980", "Leeds sold 4,120 and Hull 3,980."),
        ("Hello\ndepot,vans\nLeeds,14\nHull,9\nThe rent was $4,120", "The rent was $4,120."),
        ("Hello\ndepot,vans,staff\nLeeds,14,31\nWe sent 3,980 parcels.\nFuel 2,115", "We sent 3,980 parcels."),
        ("Leeds, Hull, Derby\nRent was $4,120,500\nFuel was $3,980,250", "Rent was $4,120,500."),
    ]);
}

#[test]
fn a_quotation_opens_only_at_the_start_of_a_cell() {
    let (others, header) = ("Lamp,55,120\nDesk,185,730\n", "item,price,stock\n");
    for name in [r#"Monitor 27""#, r#""Monitor 27""""#, r#""Monitor, 27"" wide""#, r#"Monitor "Pro" 27""#] {
        let row = format!("{name},310,410\n");
        for file in [format!("{header}{row}{others}"), format!("{header}{others}{row}")] {
            assert_drafts(
                &[Source::text(&file)],
                &["The Monitor costs $310, with 410 in stock.", "The Desk costs $185.", "The Desk costs ⟦$310⟧."],
            );
        }
    }
}
