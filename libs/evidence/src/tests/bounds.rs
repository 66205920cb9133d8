//! A figure after `over` or `under`.

use super::assert_drafts;
use crate::Source;

const SHOPS: &str = "shop,sales,target,orders\nHarbour,61240,58000,1950\nElm,38470,42000,1312\nMill,47915,47000,1577";

#[test]
fn a_bound_must_be_true_of_the_named_row() {
    assert_drafts(
        &[Source::text(SHOPS)],
        &[
            "Harbour sold more than $61,000.",
            "Harbour销售额超过6.1万元。",
            "Elm sold less than $39,000.",
            "Elm sold more than ⟦$61,000⟧.",
            "Elm销售额超过⟦6.1万元⟧。",
            "Harbour's sales were under ⟦$39,000⟧.",
            "Elm had over ⟦1,500⟧ orders.",
            "Elm's sales were over ⟦$42,000⟧.",
        ],
    );
}

#[test]
fn a_threshold_may_come_from_another_row() {
    assert_drafts(
        &[Source::text(SHOPS)],
        &[
            "Harbour sold more than $47,000.",
            "Elm stayed below $48,000.",
            "Elm never sold more than $61,000.",
            "Elm is far from selling more than $61,000.",
            "Elm trailed, and the best shop sold more than $61,000.",
            "Elm should sell more than $61,000.",
            "Elm销售额未超过6.1万元。",
            "Only one shop sold more than $61,000.",
            "Elm and Mill sold more than $61,000.",
        ],
    );
}
