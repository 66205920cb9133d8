//! A figure that its source strikes out bears out only a sentence about an earlier value.

use super::{assert_drafts, assert_pairs, contradiction};
use crate::Source;

#[test]
fn a_struck_figure_is_no_live_one() {
    let sources = [Source::text("Fee ~~900~~750, due ~~March 4, 2031~~ April 9, 2031")];
    assert_drafts(
        &sources,
        &[
            "The fee is 750, due April 9, 2031.",
            "The fee is ⟦900⟧.",
            "It is due ⟦March 4, 2031⟧.",
            "The fee was 900.",
            "The fee fell by 150, from 900 to 750.",
            "The old date, March 4, 2031, is struck.",
            "Fee: ~~900~~ 750",
            "原价900，现价750。",
        ],
    );
    assert_eq!(contradiction(&sources, "The fee is 900.").as_deref(), Some("900 only as struck-out text"));
}

#[test]
fn a_table_is_read_without_its_struck_cells() {
    let sources = [Source::text("| order | price |\n| Desk | 512 |\n| ~~Lamp~~ | ~~207~~ |\n| Sofa | ~~930~~756 |")];
    assert_drafts(
        &sources,
        &[
            "The Lamp has a price of ⟦207⟧.",
            "The Lamp, at 207, is cancelled.",
            "The Desk was ⟦207⟧.",
            "The Sofa has a price of 756.",
            "The Sofa fell from 930 to 756.",
            "The Desk has a price of ⟦756⟧.",
            "The total price is 1,268.",
            "The total price is ⟦1,475⟧.",
        ],
    );
    let said = contradiction(&sources, "The Sofa has a price of 930.");
    assert_eq!(said.as_deref(), Some("756, and 930 only as struck-out text"));
}

#[test]
fn not_all_tildes_strike_out() {
    assert_pairs(&[
        ("~~~\nFee 900\n~~~", "The fee is 900."),
        ("~~~~~~ Fee 900 ~~~~~~", "The fee is 900."),
        ("~~Fee\n900~~", "The fee is 900."),
        ("Fee ~~900~~750. Deposit 900", "The deposit is 900."),
        ("[kept as text between ~~ marks: line 3 (\"~~207~~\").]", "It costs ⟦207⟧."),
        ("[text stands between ~~ and ~~: B3 (\"~~207~~\").]", "It costs ⟦207⟧."),
    ]);
}
