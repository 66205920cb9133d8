//! Which of two rows is ahead, and which of two columns `last month` means.

use super::{assert_drafts, contradiction};
use crate::Source;

const DEPOTS: &str = "Depot,Revenue,Last month,Parcels,Costs
Leeds,52310.40,49875.00,812,8120
Derby,33640.15,35220.60,547,6475";

#[test]
fn the_row_that_is_said_to_lead_must_lead() {
    let sources = [Source::text(DEPOTS)];
    assert_drafts(
        &sources,
        &[
            "Leeds outsold Derby by $18,670.25.",
            "Leeds was $18,670.25 ahead of Derby.",
            "Derby took $18,670.25 less than Leeds.",
            "Derby was behind Leeds by $18,670.25.",
            "Derby outsold Leeds by ⟦$18,670.25⟧.",
            "Derby was ahead of Leeds by ⟦$18,670.25⟧.",
            "Derby took ⟦$18,670.25⟧ more than Leeds.",
            "Leeds took ⟦$18,670.25⟧ less than Derby.",
            "Leeds was ⟦265⟧ parcels behind Derby.",
        ],
    );
    let value = contradiction(&sources, "Derby outsold Leeds by $18,670.25.");
    assert_eq!(value.as_deref(), Some("33640.15, which is below the 52310.40 of Leeds"));
}

#[test]
fn last_month_is_the_column_of_that_name_if_there_is_one() {
    assert_drafts(
        &[Source::text(DEPOTS)],
        &[
            "Leeds sold ⟦$52,310.40⟧ last month.",
            "Leeds sold $49,875 last month.",
            "Leeds sold $52,310.40, against $49,875 last month.",
            "Leeds sold $52,310.40, more than last month.",
            "Leeds sold $52,310.40, up 4.9% on last month.",
            "Leeds handled 812 parcels last month.",
        ],
    );
    assert_drafts(&[Source::text(&DEPOTS.replace("Last", "Prior"))], &["Leeds sold $52,310.40 last month."]);
}

#[test]
fn a_chinese_comparison_has_a_direction() {
    assert_drafts(
        &[Source::text("门店,销售额\n朝阳店,61240\n海淀店,38470\n西城店,47915")],
        &[
            "朝阳店销售额比海淀店高22,770元。",
            "海淀店比朝阳店少了22,770元。",
            "海淀店销售额38,470元，比朝阳店低22,770元。",
            "朝阳店领先海淀店22,770元。",
            "朝阳店是海淀店的1.59倍。",
            "海淀店是朝阳店的0.63倍。",
            "朝阳店销售额比海淀店低⟦22,770元⟧。",
            "海淀店销售额38,470元，比朝阳店高出⟦22,770元⟧。",
            "海淀店领先朝阳店⟦22,770元⟧。",
            "海淀店是朝阳店的⟦1.59⟧倍。",
            "朝阳店是海淀店的⟦0.63⟧倍。",
        ],
    );
}

#[test]
fn a_multiple_is_of_the_second_row() {
    assert_drafts(
        &[Source::text(DEPOTS)],
        &[
            "Leeds sold 1.55 times as much as Derby.",
            "Leeds's revenue was 1.55 times Derby's.",
            "Derby sold ⟦1.55⟧ times as much as Leeds.",
            "Derby's revenue was ⟦1.55⟧ times that of Leeds.",
        ],
    );
}
