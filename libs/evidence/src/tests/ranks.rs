//! Gaps in sentences that rank rows.

use super::assert_drafts;
use crate::Source;

#[test]
fn a_gap_may_be_to_a_row_that_has_only_a_rank() {
    assert_drafts(
        &[Source::text("门店,销售额\n滨江店,73410\n湖畔店,41260\n山前店,55935")],
        &[
            "滨江店比最低的湖畔店高32,150元。",
            "第一名比湖畔店高32,150元。",
            "湖畔店比第二名低14,675元。",
            "湖畔店比最高的滨江店高⟦32,150元⟧。",
            "第一名比湖畔店低⟦32,150元⟧。",
            "第一名比山前店高⟦32,150元⟧。",
        ],
    );
    assert_drafts(
        &[Source::text("shop,sales\nQuay,73410\nMoor,41260\nVale,55935")],
        &[
            "Moor was $32,150 behind the leader.",
            "The best shop sold $32,150 more than Moor.",
            "Vale was ⟦$32,150⟧ behind the leader.",
        ],
    );
}

#[test]
fn the_row_furthest_from_its_target_is_given_its_gap_to_the_target() {
    let table = "shop,q2_sales,q1_sales,target,vs_target_pct,vs_q1_pct
Quay,56400,45300,50000,12.8,24.5\nMoor,41260,43100,40000,3.2,-4.3";
    assert_drafts(
        &[Source::text(table)],
        &[
            "Quay finished furthest ahead of target, at 12.8%.",
            "Quay finished furthest ahead of target, at 112.8%.",
            "Quay finished furthest ahead of target and grew fastest, at 24.5%.",
            "Quay finished furthest ahead of target, at ⟦24.5%⟧.",
        ],
    );
}
