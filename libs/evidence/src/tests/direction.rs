//! Signs and words of direction must agree with the data.

use super::{assert_drafts, assert_pairs};
use crate::{Source, check};

#[test]
fn a_signed_cell_gives_the_direction() {
    assert_drafts(
        &[Source::text("region,change_pct,shortfall\nNorth,6.4,0\nSouth,-3.8,1270")],
        &[
            "North rose 6.4% while South fell 3.8%, and is $1,270 short.",
            "North (+6.4%) did better than South (-3.8%).",
            "North fell ⟦6.4%⟧, and South saw a ⟦3.8%⟧ increase.",
            "South was ⟦$1,270⟧ ahead.",
            "North's growth slowed to 6.4%.",
            "North上升6.4%，South增长⟦3.8%⟧。",
            "| Region | Change |\n|---|---|\n| North | (⟦6.4%⟧) |\n| South | (3.8%) |",
        ],
    );
}

#[test]
fn the_levels_of_a_sentence_give_the_direction() {
    assert_drafts(
        &[Source::text("Sales in 2024 and 2025: 1,480 then 1,850.")],
        &[
            "Sales rose from 1,480 in 2024 to 1,850 in 2025, an increase of 25%.",
            "Sales fell from 1,480 to ⟦1,850⟧.",
            "Sales went from 1,480 to 1,850, down ⟦25%⟧.",
            "Sales were 1,850, down from ⟦1,480⟧.",
            "Sales were 1,850 against 1,480, up ⟦20%⟧.",
            "Sales did not fall from 1,480 to 1,850.",
        ],
    );
}

#[test]
fn an_outcome_is_held_against_its_plan() {
    assert_drafts(
        &[Source::text("project,budget,spent,variance\nAtlas,120000,134500,-14500\nBoreas,80000,61200,18800")],
        &[
            "Atlas is $14,500 over budget, and Boreas $18,800 under budget.",
            "Atlas is ⟦$14,500⟧ under budget.",
            "Atlas spent over $130,000, and Boreas under $62,000.",
            "Boreas beat its budget by $18,800, and Atlas missed by $14,500.",
            "Boreas has $18,800 left.",
            "Boreas spent ⟦$61,200⟧, above budget.",
            "Boreas exceeded its ⟦$80,000⟧ budget.",
            "Boreas must not go over its $80,000 budget.",
            "Boreas could exceed or run above its budget of $80,000.",
            "Atlas超支14,500美元，Boreas结余18,800美元。",
            "| Project | Variance |\n|---|---|\n| Atlas | +$14,500 |\n| Boreas | -$18,800 |",
            "| Project | Variance |\n|---|---|\n| Atlas | -$14,500 |\n| Boreas | +$18,800 |",
        ],
    );
}

#[test]
fn losses_and_costs_may_be_shown_as_negative() {
    assert_drafts(
        &[Source::text(
            "| $m | 2026 | 2025 |\n|---|---|---|\n| Net profit | (5.2) | 3.1 |\n| Interest cost | (7.5) | (6.0) |",
        )],
        &[
            "Net profit turned into a loss of $5.2m, from $3.1m.",
            "Net profit fell from $3.1m to -$5.2m.",
            "Interest costs rose 25% to $7.5m.",
            "We made a net profit of ⟦$5.2m⟧ in 2026.",
            "We made a loss of ⟦$3.1m⟧ in 2025.",
        ],
    );
}

#[test]
fn prose_gives_the_direction() {
    assert_pairs(&[
        ("Exports fell 4.5% in May.", "Exports rose ⟦4.5%⟧."),
        ("Exports fell 4.5% in May.", "May saw a 4.5% drop in exports."),
        ("Exports fell 4.5%, and imports rose 4.5%.", "Imports were up 4.5%."),
        ("Rail is $40 higher than road.", "Road is $40 lower than rail."),
        ("出口下降4.5%。", "出口增长⟦4.5%⟧。"),
    ]);
}

#[test]
fn the_true_direction_is_told() {
    let sources = [Source::text("shop,2025,2026\nElm,4120,3980\nOak,2750,3010")];
    let report = check("Elm rose 3.4% in 2026.", &sources);
    assert_eq!(report.figures[0].contradiction.as_ref().unwrap().value, "a fall from 4120 to 3980 (-3.4%)");
}

#[test]
fn rarer_verbs_have_a_direction_too() {
    let sources = [Source::text("shop,sales,last_year\nHarbour,61240,55110\nElm,38470,41980")];
    let rises = ["leapt", "rebounded by", "expanded", "expanded by", "improved", "improved by", "走高"];
    let falls = ["sank", "tumbled", "slumped by", "contracted", "contracted by", "weakened", "萎缩"];
    for (rise, fall) in rises.into_iter().zip(falls) {
        let right = format!("Harbour's sales {rise} 11.1%. Elm's sales {fall} 8.4%.");
        let wrong = format!("Harbour's sales {fall} ⟦11.1%⟧. Elm's sales {rise} ⟦8.4%⟧.");
        assert_drafts(&sources, &[&right, &wrong]);
    }
}

#[test]
fn a_verb_with_another_sense_has_no_direction() {
    assert_pairs(&[
        ("shop,costs,last_year\nElm,38470,41980", "Elm's costs improved by 8.4%."),
        ("shop,defects,last_year\nElm,38470,41980", "Elm's defects improved 8.4%. Elm improved by 8.4%."),
        ("shop,drivers,last_year\nElm,47,31", "Elm contracted 47 drivers."),
    ]);
}

#[test]
fn a_move_runs_from_the_earlier_period_to_the_later() {
    super::assert_pairs(&[
        ("quarter,renewal_pct\nQ2,64.7\nQ3,61.3", "Renewals fell from 64.7% to 61.3%."),
        ("quarter,renewal_pct\nQ2,64.7\nQ3,61.3", "Renewals rose from 61.3% to ⟦64.7%⟧."),
        ("quarter,renewal_pct\nQ2,64.7\nQ3,61.3", "Renewals ranged from 61.3% to 64.7%."),
        ("quarter,renewal_pct\nQ2,64.7\nQ3,61.3", "Renewals should rise from 61.3% to 64.7%."),
        ("quarter,renewal_pct\nQ1,64.7\nQ4,61.3", "Renewals rose from 61.3% to 64.7%."),
        ("quarter,renewal_pct\nQ1,64.7\nQ2,61.3\nQ3,64.7", "Renewals rose from 61.3% to 64.7%."),
        ("门店,月份,销售额\n滨江店,2026-04,7341\n滨江店,2026-05,6126", "滨江店销售额由6,126元升至⟦7,341元⟧。"),
    ]);
}
