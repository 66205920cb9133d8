//! The marks and notes that a file reader puts into a cell leave its row and its column as they are.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{assert_drafts, assert_pairs, contradiction};
use crate::{Source, check};

#[rustfmt::skip]
const PIECES: [&str; 30] = [
    "\t", "\t", "\n", "\n", " | ", " ", "Hill", "é", "420", "7", "2031", "~~", "^", "(", ")", "[", "]", ": ", "\"", " Cr",
    "[hidden row]", "[hidden by its format: ", "[Comment on B2", " not read", ", column ", "\n[PDF page 2]\n",
    "\nSite\tStaff\n", "\nHill\t420\n", "\n| site | staff |\n| Hill | ", "SQL has the full values, but the sheet shows them ",
];

#[test]
fn a_marked_cell_is_still_bound_to_its_row() {
    for row in [
        "Hill | 420^1",
        "Hill | 420^a,b",
        "Hill | 420^(2)",
        "Hill | ^1 420",
        "Hill | 420[^1]",
        "Hill^1 | 420",
        "[hidden row] Hill | 420",
        "Hill | 420 [hidden column]",
        "Hill | 420 [comment 1]",
        "Hill | 420 [Comment on B3: Of these, 36 are new]",
        "Hill [Comment on A3: Closes in May] | 420",
        "[hidden row] Hill | [hidden by its format: 420] [comment 2]",
    ] {
        let text = format!("| site | staff |\n| Quay | 310 |\n| {row} |\n| Mill | 95 |");
        println!("{text}");
        assert_drafts(
            &[Source::text(&text)],
            &["Hill has 420 staff.", "Quay has ⟦420⟧ staff.", "Hill has ⟦310⟧ staff.", "There are 825 staff in total."],
        );
    }
}

#[test]
fn a_merged_amount_counts_once() {
    let merged = "[merged with the cell above]";
    let text = format!(
        "| site | staff | rent |\n| Quay | 310 | 5120 |\n| Dock | 42 | {merged} |\n| Pier | 17 | {merged} |\n\
         | Yard | 28 | {merged} |\n| Hill | 420 | 7340 |"
    );
    assert_drafts(&[Source::text(&text)], &["Quay pays rent of ⟦7,340⟧.", "Total rent is 12,460."]);
}

#[test]
fn a_power_is_no_footnote_mark() {
    assert_pairs(&[(
        "| dish | cells |\n| Red | 10^3 |\n| Blue | 417 |\n| Grey | 226 |",
        "There are ⟦653⟧ cells in total.",
    )]);
}

#[test]
fn a_debit_is_no_credit() {
    for text in ["| ledger | balance |\n| Stock | 500.00 Dr |\n| Loan | 200.00 Cr |", "The loan stands at 200.00 Cr"] {
        let sources = [Source::text(text)];
        assert_drafts(&sources, &["The Loan is 200.00 Cr.", "The Loan is 200.", "The Loan is ⟦200.00⟧ Dr."]);
        assert_eq!(contradiction(&sources, "The Loan is 200.00 Dr.").as_deref(), Some("200.00 Cr"));
    }
    let alike = "| ledger | balance |\n| Stock | 200.00 Dr |\n| Loan | 200.00 Cr |";
    assert_drafts(&[Source::text(alike)], &["Stock is 200.00 Dr.", "The Loan is ⟦200.00⟧ Dr."]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn marks_in_any_order_leave_a_plain_figure_traced(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..60)) {
        let text = format!("{}\n\nThe rent is $8,365.", pieces.concat());
        for source in [Source::text(&text), Source::tool("sql_query", r#"{"sql": "SELECT * FROM t"}"#, &text)] {
            let report = check("Hill has 420 Dr, and was 7.\n\nThe rent is $8,365.", &[source]);
            prop_assert!(!report.unverified().contains(&"$8,365"), "{text}");
        }
    }
}
