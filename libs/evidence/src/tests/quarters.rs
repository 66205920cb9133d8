//! Quarters and other spans over rows of months.

use super::assert_drafts;
use crate::Source;

pub const MONTHS: &str =
    "month,sales\n2026-01,40120\n2026-02,43380\n2026-03,45910\n2026-04,47250\n2026-05,52660\n2026-06,50150";

#[test]
fn a_quarter_is_the_sum_of_its_months() {
    for table in [MONTHS.to_owned(), format!("{MONTHS}\nTotal,279470")] {
        assert_drafts(
            &[Source::text(&table)],
            &[
                "Sales were $129,410 in Q1 and $150,060 in Q2.",
                "Q2 sales were $150,060, against $129,410 in Q1.",
                "第一季度销售额129,410元，第二季度销售额150,060元。",
                "Sales peaked in Q2 at $52,660.",
                "Sales were ⟦$150,060⟧ in Q1 and ⟦$129,410⟧ in Q2.",
                "Q1 sales were ⟦$279,470⟧.",
                "Sales were ⟦$279,470⟧ in the second quarter.",
                "Q1 sales were ⟦$52,660⟧.",
            ],
        );
    }
}

#[test]
fn a_total_may_run_up_to_a_period() {
    assert_drafts(
        &[Source::text(MONTHS)],
        &[
            "By June, sales were $279,470.",
            "Sales were $279,470 in the six months to June.",
            "Sales from January to June were $279,470.",
            "Sales in Q1 and Q2 were $279,470.",
            "Q2 lifted total sales to $279,470.",
            "Cumulative sales in June were $279,470.",
            "Sales in 2026 were $279,470.",
            "截至6月，销售额为279,470元。",
            "1-6月销售额为279,470元。",
        ],
    );
}

#[test]
fn a_table_may_have_quarters_of_its_own() {
    let fiscal = "quarter,month,sales\nQ1,2026-04,47250\nQ1,2026-05,52660\nQ2,2026-07,50150\nQ2,2026-08,40120";
    assert_drafts(&[Source::text(fiscal)], &["Q1 sales were $99,910.", "Q2 sales were ⟦$99,910⟧."]);
}

#[test]
fn a_quarter_has_a_change_and_a_share() {
    assert_drafts(
        &[Source::text(MONTHS)],
        &[
            "Q2 sales were $150,060, up 16.0% on Q1.",
            "Q2 sales rose 16.0% on the previous quarter.",
            "Sales rose by $20,650 from Q1 to Q2.",
            "第二季度销售额环比增长16.0%。",
            "Q1 made up 46.3% of sales.",
            "Q2 sales fell ⟦16.0%⟧ on Q1.",
            "June sales rose ⟦16.0%⟧ on Q1.",
            "Q2 made up ⟦46.3%⟧ of sales.",
        ],
    );
}

#[test]
fn a_quarter_may_be_of_one_shop_or_of_all() {
    let table = "shop,month,sales
Elm,2026-02,43380\nElm,2026-03,45910\nElm,2026-04,47250\nElm,2026-05,52660
Mill,2026-02,31245\nMill,2026-03,30870\nMill,2026-04,28116\nMill,2026-05,29502";
    assert_drafts(
        &[Source::text(table)],
        &[
            "Q1 sales were $151,405.",
            "Elm's Q1 sales were $89,290.",
            "Elm's Q2 sales rose 11.9% on Q1.",
            "Elm's Q1 sales were ⟦$189,200⟧.",
            "Mill's Q1 sales were ⟦$89,290⟧.",
        ],
    );
}

#[test]
fn a_quarter_is_not_of_the_calendar_if_the_goal_says_so() {
    let months =
        "month,sales\n2026-04,40120\n2026-05,43380\n2026-06,45910\n2026-07,47250\n2026-08,52660\n2026-09,50150";
    let sources = |goal| [Source::text(goal), Source::tool("read_file", "{}", months)];
    for goal in ["Review sales in this fiscal year.", "Review sales in Q2 (July to September)."] {
        assert_drafts(
            &sources(goal),
            &["Q2 sales peaked at $52,660.", "Q2 sales were $150,060.", "Q2 sales were ⟦$151,060⟧."],
        );
    }
    for goal in ["Review sales.", "Review sales in Q2 (April to June)."] {
        assert_drafts(&sources(goal), &["Q2 sales peaked at ⟦$52,660⟧.", "Q2 sales were ⟦$150,060⟧."]);
    }
}

#[test]
fn a_row_with_a_first_and_a_last_day_keeps_its_quarter() {
    let table = "quarter,renewal_pct,first_day,last_day\nQ1,64.7,2026-01-02,2026-03-31\nQ2,61.3,2026-04-01,2026-06-29";
    assert_drafts(
        &[Source::text(table)],
        &["Renewals fell from 64.7% to 61.3%.", "Renewals were 61.3% in Q2.", "Renewals were ⟦64.7%⟧ in Q2."],
    );
}

#[test]
fn moves_from_month_to_month_may_be_given_as_a_total() {
    assert_drafts(
        &[Source::text(MONTHS)],
        &[
            "Sales grew month on month by a total of 25.0%.",
            "From January to June, sales grew month on month by a total of 25.0%.",
            "Sales grew month on month by 25.0% in all.",
            "销售额环比累计增长25.0%。",
            "Sales grew month on month by ⟦25.0%⟧.",
            "Sales fell by a total of ⟦25.0%⟧.",
        ],
    );
}

#[test]
fn a_report_is_of_its_quarter_though_the_goal_spells_out_the_months() {
    let table = "quarter,members,renewals\nQ1,1480,912\nQ2,1535,947\nQ3,1610,1003";
    assert_drafts(
        &[Source::text("Report on the third quarter (July to September)."), Source::tool("read_file", "{}", table)],
        &[
            "The club had 1,610 members.",
            "The club had 1,610 members, up from 1,535.",
            "The club had 1,535 members in Q2.",
            "The club had led with 1,535 members.",
            "The club had ⟦1,535⟧ members.",
        ],
    );
}
