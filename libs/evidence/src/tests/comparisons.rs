//! Reports that hold outcomes against both a plan and an earlier period, and so have several changes in each row.

use super::assert_drafts;
use crate::{Source, check};

const OUTPUT: &str =
    "| farm | june_crates | plan_crates | vs_plan | vs_plan_pct | may_crates | vs_may_pct | attainment_pct |
| --- | --- | --- | --- | --- | --- | --- | --- |
| Orchard A | 41260 | 44000 | -2740 | -6.2 | 45310 | -8.9 | 93.8 |
| Meadow | 28915 | 27500 | 1415 | 5.1 | 29640 | -2.4 | 105.1 |
| Total | 70175 | 71500 | -1325 | -1.9 | 74950 | -6.4 | 98.1 |";

const STOPS: &str = "| farm | june_hours | may_hours | change_hours | june_won | may_won |
| --- | --- | --- | --- | --- | --- |
| Orchard A | 614 | 482 | 132 | 23 | 37 |
| Meadow | 355 | 431 | -76 | 41 | 29 |";

const BIDS: &str = "| farm | bids |\n| --- | --- |\n| Orchard A | 190 |\n| Meadow | 164 |";

const STATIONS: &str = "| 站点 | 5月合格率(%) | 6月合格率(%) | 目标(%) | 5月电费(万元) | 6月电费(万元) | 预算(万元) |
| --- | --- | --- | --- | --- | --- | --- |
| 城东站 | 86.41 | 87.35 | 90 | 12.65 | 14.82 | 12 |
| 江北站 | 94.27 | 95.64 | 94 | 4.13 | 9.91 | 11 |";

fn sources<'a>(goal: &'a str, results: &[&'a str]) -> Vec<Source<'a>> {
    let results = results.iter().map(|result| Source::tool("sql_query", r#"{"sql": "SELECT * FROM figures"}"#, result));
    std::iter::once(Source::text(goal)).chain(results).collect()
}

fn farms() -> Vec<Source<'static>> {
    sources("Review the harvest in June.", &[OUTPUT, STOPS, BIDS])
}

#[test]
fn a_word_after_a_figure_can_make_it_a_difference() {
    assert_drafts(
        &farms(),
        &[
            "Orchard A must explain its 2,740-crate shortfall.",
            "Meadow had a 1,415-crate surplus.",
            "Orchard A saw a 132-hour increase.",
            "Orchard A saw a ⟦132⟧-hour decrease.",
            "Meadow beat its 27,500 plan by 1,415.",
            "Orchard A undershot its plan by 2,740.",
            "Meadow won 41 bids.",
        ],
    );
}

#[test]
fn a_heading_can_carry_the_percent_sign() {
    assert_drafts(&farms(), &["| Farm | June % of plan |\n|---|---|\n| Meadow | 105.1 |\n| Orchard A | ⟦105.1⟧ |"]);
}

#[test]
fn a_proposal_contradicts_nothing() {
    let report = check("| Farm | Proposed hours |\n|---|---|\n| Meadow | 390 |", &farms());
    assert!(report.figures[0].trace.is_none());
    assert!(report.figures[0].contradiction.is_none());
}

#[test]
fn what_ends_a_change_or_is_held_against_a_plan_is_an_outcome() {
    assert_drafts(
        &farms(),
        &[
            "Meadow held up best, down 2.4% to 28,915.",
            "Meadow held up best, down 2.4% to ⟦27,500⟧.",
            "Meadow slipped to ⟦27,500⟧.",
            "Orchard A closed at ⟦44,000⟧, a 2,740 shortfall.",
            "Orchard A's plan was 44,000, a 2,740 shortfall for the farm.",
        ],
    );
    assert_drafts(
        &sources("写6月月报。", &[STATIONS]),
        &[
            "城东站为87.35%，低于目标2.65个百分点。",
            "城东站为⟦90%⟧，低于目标2.65个百分点。",
            "城东站12万元的预算低于5月实际的12.65万元。",
            "城东站电费较5月多支出2.17万元。",
            "江北站电费9.91万元，是5月的2.4倍。",
        ],
    );
}

#[test]
fn a_change_has_the_base_that_its_sentence_names() {
    assert_drafts(
        &farms(),
        &[
            "Both picked less than in May, with Orchard A down the most, at 8.9%.",
            "Both picked less than in May, with Orchard A down the most, at ⟦6.2%⟧.",
            "Orchard A lost 614 hours, 132 more than in May (+27.4%).",
            "Orchard A lost 614 hours, 132 more than in May (+⟦21.5%⟧).",
            "Orchard A lost ⟦482⟧ hours.",
        ],
    );
}

#[test]
fn the_gaps_that_go_one_way_add_up() {
    let gaps = "| farm | vs_plan |\n|---|---|\n| Orchard | -274 |\n| Meadow | 141 |\n| Ridge | -389 |";
    assert_drafts(
        &sources("Review the harvest.", &[gaps]),
        &["The farms that missed fell short by 663 in all.", "The farms that missed fell short by ⟦636⟧ in all."],
    );
}

#[test]
fn a_rate_lies_some_points_from_that_of_the_total_or_of_another_row() {
    assert_drafts(
        &farms(),
        &[
            "Orchard A's attainment is 4.3 points below the overall rate.",
            "Orchard A's attainment is ⟦4.3⟧ points above the overall rate.",
            "Meadow's attainment is 11.3 points above Orchard A's.",
        ],
    );
}
