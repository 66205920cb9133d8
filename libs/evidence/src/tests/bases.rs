//! What a change is reckoned from.

use super::quarters::MONTHS;
use super::{assert_drafts, assert_pairs};
use crate::Source;

#[test]
fn a_number_that_is_no_year_dates_no_row() {
    assert_pairs(&[
        ("year,month,sales\n2026,1,40120\n2026,2,43380", "Sales rose 8.1%, not ⟦9.1%⟧."),
        ("year,month,sales\n65535,1,40120\n65535,2,43380", "Sales rose ⟦9.1%⟧."),
    ]);
}

#[test]
fn month_on_month_is_against_the_month_before() {
    assert_drafts(
        &[Source::text(MONTHS)],
        &[
            "June sales fell 4.8% on the previous month.",
            "June sales rose 25.0% on January, but fell 4.8% month on month.",
            "By June sales had risen 25.0%.",
            "Sales rose 25.0% over the half year despite a month-on-month dip.",
            "6月销售额环比下降4.8%。",
            "June sales rose ⟦25.0%⟧ on the previous month.",
            "June sales rose ⟦25.0%⟧ month on month.",
            "June sales rose ⟦25.0%⟧ year on year.",
            "6月销售额环比增长⟦25.0%⟧。",
        ],
    );
}

#[test]
fn year_on_year_is_against_the_year_before() {
    assert_drafts(
        &[Source::text("month,sales\n2025-06,40120\n2026-05,52660\n2026-06,50150")],
        &[
            "2026年6月销售额同比增长25.0%，环比下降4.8%。",
            "2026年6月销售额同比增长25.0%环比下降4.8%。",
            "Sales in June 2026 were up 25.0% on a year earlier and down 4.8% on the previous month.",
            "2026年6月销售额同比下降⟦4.8%⟧，环比增长⟦25.0%⟧。",
        ],
    );
}

#[test]
fn a_column_of_last_month_is_no_base_for_a_year() {
    assert_drafts(
        &[Source::text("门店,销售额,上月销售额\n朝阳店,61240,55110\n海淀店,38470,41980")],
        &["朝阳店销售额环比增长11.1%。", "朝阳店销售额较上月增长11.1%。", "朝阳店销售额同比增长⟦11.1%⟧。"],
    );
    assert_drafts(
        &[Source::text("shop,sales,last_month,last_year\nHarbour,61240,55110,49320\nElm,38470,41980,35120")],
        &[
            "Harbour rose 11.1% on last month and 24.2% on last year.",
            "Harbour rose ⟦24.2%⟧ on last month.",
            "| Shop | MoM | YoY |\n|---|---|---|\n| Harbour | +11.1% | +24.2% |\n| Elm | +⟦9.5%⟧ | -⟦8.4%⟧ |",
        ],
    );
}
