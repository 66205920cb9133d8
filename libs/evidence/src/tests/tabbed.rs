//! The tables of a PDF: tabs part their cells, and prose and page breaks stand between them.

use super::{assert_drafts, contradiction};
use crate::{Source, check};

const HEADER: &str = "Region\tRevenue\tCost\n";
const ROWS: &str = "North\t4,810\t3,120\nSouth\t7,260\t5,940\n";
const MORE_ROWS: &str = "West\t9,340\t2,210\nCentral\t6,780\t1,460\n";
const PROSE: &str = "The year went well in all regions, as the table shows, and costs held.\n";
const DRAFTS: [&str; 5] = [
    "North had revenue of 4,810.",
    "North had revenue of ⟦3,120⟧.",
    "West had revenue of 9,340.",
    "West had revenue of ⟦2,210⟧.",
    "West had revenue of ⟦6,780⟧.",
];

#[test]
fn each_table_has_its_own_header() {
    let second = "Region\tCost\tRevenue\nWest\t2,210\t9,340\nCentral\t1,460\t6,780\n";
    for between in ["\n[PDF page 2]\n", &format!("\n{PROSE}\n[PDF page 2]\n{PROSE}\n"), "\n", "Abroad\n", ""] {
        for top in ["[PDF page 1]\n", &format!("[PDF page 1]\n{}\n", PROSE.repeat(20)), ""] {
            let text = format!("{top}{HEADER}{ROWS}{between}{second}");
            println!("{text}");
            assert_drafts(&[Source::text(&text)], &DRAFTS);
            assert_eq!(contradiction(&[Source::text(&text)], "West had revenue of 2,210.").as_deref(), Some("9,340"));
        }
    }
}

#[test]
fn a_table_goes_on_over_a_page_break_or_a_section() {
    for between in
        ["\n[PDF page 2]\n", "\nPage 1 of 2\n\n[PDF page 2]\n", &format!("\n[PDF page 2]\n{HEADER}"), "Abroad\n"]
    {
        let text = format!("[PDF page 1]\n{PROSE}\n{HEADER}{ROWS}{between}{MORE_ROWS}");
        println!("{text}");
        assert_drafts(&[Source::text(&text)], &DRAFTS);
        assert_drafts(&[Source::text(&text)], &["Total revenue was 28,190."]);
    }
}

#[test]
fn empty_cells_and_headers_of_years_keep_their_columns() {
    let gaps = format!("[PDF page 1]\n{HEADER}North\t\t3,120\nSouth\t7,260\t\nEast\t1,530\t1,170");
    assert_drafts(&[Source::text(&gaps)], &["North had a cost of 3,120.", "East had a cost of ⟦3,120⟧."]);
    for header in ["Region\t2031\t2030\n", "\t2031\t2030\n\tEUR\tEUR\n"] {
        let text = format!("[PDF page 1]\n{header}{ROWS}");
        assert_drafts(&[Source::text(&text)], &["North sold 4,810 in 2031.", "North sold ⟦3,120⟧ in 2031."]);
    }
}

#[test]
fn rows_whose_header_is_in_doubt_are_bound_to_nothing() {
    let first = format!("[PDF page 1]\n{HEADER}{ROWS}");
    let misaligned = "[Some figures in a table on this page do not line up, so their columns are in doubt.]";
    for text in [
        format!("{first}\n{MORE_ROWS}"),
        format!("{first}\n{PROSE}\n[PDF page 2]\n{MORE_ROWS}"),
        format!("{first}\n[PDF page 2]\nOther regions\n\n{MORE_ROWS}"),
        format!("{first}\n[PDF page 2]\nWest\t9,340\t2,210\t17\n"),
        format!("{first}{MORE_ROWS}{misaligned}"),
        format!("[PDF page 1]\nReport\tDraft\tInternal\n{HEADER}{MORE_ROWS}"),
        format!("[PDF page 1]\nRegion\tRevenue\t\n{MORE_ROWS}"),
        format!("[PDF page 1]\nDesks\t1950\t2010\n{MORE_ROWS}"),
        "[PDF page 1]\nNet:\t100\nWest:\t2,210\n".into(),
        "[PDF page 1]\nCustomer:\tAcme\nWest:\t2,210\n".into(),
    ] {
        let figure = check("West had revenue of 2,210.", &[Source::text(&text)]).figures.remove(0);
        assert_eq!(figure.trace.map(|trace| trace.cell), Some(None), "{text}");
    }
}
