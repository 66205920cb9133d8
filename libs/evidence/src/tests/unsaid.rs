//! What a report leaves unsaid in a sentence: its period, the base of a change, a scale, or that all rows are meant.

use super::assert_drafts;
use crate::{Cell, Source, check};

const DEPOTS: &str = "| Depot | May parcels | June parcels | Change % | May cost | June cost | Budget | Variance % |
| --- | --- | --- | --- | --- | --- | --- | --- |
| Ashford | 4120 | 4635 | 12.5 | 20410.5 | 21980.25 | 23000 | -4.4 |
| Bexley | 6310 | 5874 | -6.9 | 31220.8 | 28765.4 | 30000 | -4.1 |
| Rural Delivery | 1890 | 2043 | 8.1 | 14105.1 | 15630.75 | 14500 | 7.8 |
| Total | 12320 | 12552 | 1.9 | 65736.4 | 66376.4 | 67500 | -1.7 |";

const WEEKS: &str = "| Depot | Week | first | last | Days | Claims | Rating |
| --- | --- | --- | --- | --- | --- | --- |
| Ashford | W22 | 2027-05-31 | 2027-06-06 | 7 | 143 | 4.21 |
| Ashford | W23 | 2027-06-07 | 2027-06-13 | 7 | 118 | 4.37 |
| Bexley | W22 | 2027-05-31 | 2027-06-06 | 7 | 205 | 3.82 |
| Bexley | W23 | 2027-06-07 | 2027-06-13 | 7 | 231 | 3.68 |";

const FACTORIES: &str = "| 工厂 | 6月产值(万元) | 环比(%) | 日均环比(%) | 6月次品率(%) | 上限(%) |
| --- | --- | --- | --- | --- | --- |
| 苏州厂 | 82.6 | -5.7 | -2.6 | 2.84 | 2.5 |
| 东莞厂 | 64.3 | 1.2 | 4.6 | 1.93 | 3 |";

fn sources<'a>(goal: &'a str, result: &'a str) -> [Source<'a>; 2] {
    [Source::text(goal), Source::tool("sql_query", r#"{"sql": "SELECT * FROM figures"}"#, result)]
}

fn cell_of_first_figure(draft: &str, result: &str) -> Option<Cell> {
    let figure = check(draft, &sources("Review delivery.", result)).figures.remove(0);
    figure.trace.and_then(|trace| trace.cell).or(figure.contradiction.and_then(|contradiction| contradiction.cell))
}

#[test]
fn a_figure_without_a_period_is_of_the_period_of_the_report() {
    assert_drafts(
        &sources("Review delivery in June.", DEPOTS),
        &[
            "Bexley was the busiest, with 5,874 parcels.",
            "Bexley was the busiest, with ⟦6,310⟧ parcels.",
            "Bexley was the busiest in both months, with 6,310 and 5,874 parcels.",
            "Bexley's parcels (6,310 → 5,874) need watching.",
            "Bexley slipped: it had handled 6,310 parcels.",
            "May was busier. Bexley had 6,310 parcels.",
            "## May\n\nBexley had 6,310 parcels.",
            "Total cost was ⟦65,736.40⟧.",
        ],
    );
    assert_drafts(
        &sources("Report on last week.", WEEKS),
        &[
            "Bexley has the lowest rating (3.68).",
            "Bexley has the lowest rating (⟦3.82⟧).",
            "Ashford had ⟦143⟧ claims.",
            "Ashford had 143 claims the week before.",
            "# Depots, 31 May to 6 June 2027 (W22)\n\nAshford had 143 claims.",
        ],
    );
}

#[test]
fn a_period_in_an_aside_does_not_govern_the_figure() {
    assert_drafts(
        &sources("Review delivery in June.", DEPOTS),
        &[
            "Bexley, over budget in May, cost 28,765.40.",
            "After overspending in May, Bexley cost 28,765.40.",
            "Unlike in May, Bexley kept its cost at 28,765.40.",
            "Bexley, which cost 31,220.80 in May, cost only 28,765.40.",
            "Bexley, the busiest depot in May, had 6,310 parcels then.",
            "Bexley overspent in May, costing ⟦28,765.40⟧.",
            "In May, Bexley cost ⟦28,765.40⟧.",
        ],
    );
}

#[test]
fn a_change_is_of_the_measure_and_the_base_that_are_named() {
    assert_drafts(
        &sources("Review delivery in June.", DEPOTS),
        &[
            "Ashford's cost rose 7.7%, and was 4.4% under budget.",
            "Ashford's cost rose ⟦12.5%⟧.",
            "Ashford's cost fell ⟦4.4%⟧.",
            "Bexley was ⟦6.9%⟧ under budget.",
            "Parcels rose 12.5% at Ashford and 8.1% at Rural Delivery.",
            "Parcels rose 12.5% at Ashford and ⟦6.9%⟧ at Bexley.",
            "Bexley cut its cost by 2,455.40.",
            "Bexley lost 436 parcels.",
        ],
    );
    assert_drafts(&sources("Report on last week.", WEEKS), &["Bexley's claims rose ⟦7.0%⟧."]);
    assert_drafts(
        &sources("写6月月报。", FACTORIES),
        &["苏州厂环比下降5.7%，日均下降2.6%。", "苏州厂环比下降⟦2.6%⟧。", "苏州厂日均环比下降2.6%。"],
    );
}

#[test]
fn limits_and_scales_must_agree() {
    assert_drafts(
        &sources("写6月月报。", FACTORIES),
        &[
            "苏州厂次品率2.84%，高于2.5%的上限。",
            "苏州厂次品率2.84%，低于⟦2.5%⟧的上限。",
            "苏州厂次品率超出上限0.34个百分点。",
            "苏州厂产值82.60万元。",
            "苏州厂产值⟦82.60元⟧。",
            "苏州厂产值⟦83.00万元⟧。",
        ],
    );
}

#[test]
fn a_figure_of_the_whole_is_not_that_of_one_row() {
    assert_drafts(
        &sources("Review delivery in June.", DEPOTS),
        &["Delivery handled 12,552 parcels.", "Total cost was 66,376.40.", "Total cost was ⟦21,980.25⟧."],
    );
}

#[test]
fn a_total_and_a_date_name_no_misleading_row() {
    let row = |draft, result| cell_of_first_figure(draft, result).map(|cell| cell.row);
    let without_total = DEPOTS.rsplit_once('\n').map_or("", |(rows, _)| rows);
    assert_eq!(row("Parcels fell 1.9%.", DEPOTS).as_deref(), Some("Total"));
    assert_eq!(row("Parcels fell 1.9%.", without_total).as_deref(), Some("all rows"));
    assert_eq!(row("Delivery cost was 66,736.40.", DEPOTS), None);
    assert_eq!(row("Bexley closed on 13 June 2027.", WEEKS), None);
}
