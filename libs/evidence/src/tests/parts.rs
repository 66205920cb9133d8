//! A part and its whole: `7 of 90 calls`, and the gaps of some rows beside the gap of all.

use super::assert_drafts;
use crate::Source;

#[test]
fn the_noun_after_a_whole_does_not_name_the_column_of_its_part() {
    assert_drafts(
        &[Source::text("desk,calls,missed,escalated\nNorth,412,37,52\nSouth,365,44,29\nTotal,777,81,81")],
        &[
            "In all, 81 of 777 calls were missed.",
            "At North, 37 of 412 calls were missed.",
            "At North, 37 of 412 calls went unanswered.",
            "At North, ⟦52⟧ of 412 calls were missed.",
            "At North, ⟦44⟧ of 412 calls were missed.",
            "At North, 37 of ⟦365⟧ calls were missed.",
        ],
    );
}

#[test]
fn the_gap_to_the_whole_budget_is_that_of_all_rows() {
    let table = "site,cost,budget,vs_budget
Quay,31420,28000,3420\nMoor,22615,21000,1615\nVale,17890,19500,-1610\nTotal,71925,68500,3425";
    assert_drafts(
        &[Source::text(table)],
        &[
            "Costs were 71,925, which is 3,425 (5.0%) over the budget of 68,500.",
            "The sites that overspent were 5,035 over budget, against a total budget of 68,500.",
            "Costs were 71,925, which is ⟦5,035⟧ (5.0%) over the budget of 68,500.",
        ],
    );
}

#[test]
fn the_whole_is_that_of_the_period_of_the_report() {
    let table = "desk,month,calls,missed
North,2026-04,412,37\nNorth,2026-05,398,31\nSouth,2026-04,365,44\nSouth,2026-05,351,42
Total,2026-04,777,81\nTotal,2026-05,749,73";
    assert_drafts(
        &[Source::text("Report on May 2026."), Source::tool("read_file", "{}", table)],
        &["In all, 73 of 749 calls were missed.", "In all, 73 of ⟦777⟧ calls were missed."],
    );
}
