//! How far the name of a row reaches: back over a pair of figures, and on from the opening of an item.

use super::assert_drafts;
use crate::Source;

#[test]
fn a_row_after_a_pair_of_figures_owns_both() {
    let table = "shop,month,basket\nQuay,2026-04,31.45\nQuay,2026-05,28.12\nMoor,2026-04,52.68\nMoor,2026-05,47.93";
    assert_drafts(
        &[Source::text(table)],
        &[
            "The basket fell from $31.45 to $28.12 at Quay and from $52.68 to $47.93 at Moor.",
            "The basket fell to $28.12 from $31.45 at Quay and to $47.93 from $52.68 at Moor.",
            "The basket fell 10.6% to $28.12 at Quay and by $4.75 to $47.93 at Moor.",
            "The basket ranged from $28.12 to $47.93 at Moor.",
            "The basket fell from ⟦$52.68⟧ to $28.12 at Quay.",
        ],
    );
}

#[test]
fn the_row_of_an_item_holds_until_a_clause_turns_away() {
    assert_drafts(
        &[Source::text("shop,orders,margin_pct,peak\nQuay,412,31.4,58\nMoor,365,27.9,73")],
        &[
            "- **Quay needs watching.** The margin was 31.4%; the best day had a peak of 58.",
            "- **Quay needs watching.** The margin was 31.4%; the lowest margin was 27.9%.",
            "- **Quay needs watching.** The margin was ⟦27.9%⟧; the best day had a peak of 58.",
        ],
    );
}

#[test]
fn a_limit_in_brackets_is_that_of_the_row_before_them() {
    assert_drafts(
        &[Source::text("产线,废品率,废品率上限\n甲线,1.32,1.8\n乙线,2.87,3.5\n丙线,3.46,3")],
        &[
            "甲线（1.32%，上限1.8%）和乙线（2.87%，上限3.5%）未超限。",
            "甲线（1.32%，上限⟦3.5%⟧）和乙线（2.87%，上限3.5%）未超限。",
        ],
    );
}
