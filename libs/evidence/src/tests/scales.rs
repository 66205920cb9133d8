//! A column keeps its scale through a query, and a contradiction says what the scale is.

use serde_json::json;

use super::{assert_drafts, contradiction};
use crate::Source;

const RESULT: &str = "| depot | taken |\n| --- | --- |\n| Leeds | 5231040 |\n| Derby | 3364015 |";
const IN_CENTS: [&str; 2] = ["Derby took $33,640.15.", "Derby took ⟦$3,364,015⟧."];
const IN_DOLLARS: [&str; 2] = ["Derby took ⟦$33,640.15⟧.", "Derby took $3,364,015."];

#[track_caller]
fn assert_query(earlier: &[Source], sql: &str, drafts: &[&str]) {
    println!("{sql}");
    let arguments = json!({"sql": sql}).to_string();
    assert_drafts(&[earlier, &[Source::tool("sql_query", &arguments, RESULT)]].concat(), drafts);
}

#[test]
fn an_alias_keeps_the_scale_of_its_columns() {
    for sql in [
        "select depot, sum(fee_cents) taken from parcels group by 1",
        "select depot, p.fee_cents as taken from parcels p",
        "select depot, round(avg(fee_cents - coalesce(refund_cents, 0)), 0) as taken from parcels group by 1",
        "select depot, sum(case when paid = 1 then fee_cents else 0 end) taken from parcels group by 1",
        "with t as (select depot, max(fee_cents) top from parcels group by 1) select depot, top as taken from t",
        "with t as (select depot, min(fee_fen) taken from parcels group by 1) select * from t",
    ] {
        assert_query(&[], sql, &IN_CENTS);
    }
    assert_query(&[], "select depot, sum(fees_k) taken from parcels", &["Derby took $3.36 billion."]);
    assert_query(&[], "select depot, \"运费(万元)\" taken from parcels", &["Derby 收入336.4亿元。"]);
}

#[test]
fn a_kept_result_passes_its_scale_on() {
    let arguments = r#"{"sql": "select depot, fee_cents as fee from parcels"}"#;
    let kept = Source::tool("sql_query", arguments, "| depot | fee |\n| --- | --- |\n| Hull | 995 |").kept_as("fees");
    assert_query(&[kept], "select depot, sum(fee) taken from results.fees group by 1", &IN_CENTS);
    assert_query(&[kept], "select depot, sum(fee) / 100.0 taken from results.fees group by 1", &IN_DOLLARS);
}

#[test]
fn dividing_counting_or_choosing_rows_passes_no_scale_on() {
    for sql in [
        "select depot, round(sum(fee_cents) / 100.0, 2) taken from parcels group by 1",
        "select depot, count(fee_cents) taken from parcels group by 1",
        "select depot, sum(case when fee_cents > 0 then price end) taken from parcels group by 1",
    ] {
        assert_query(&[], sql, &IN_DOLLARS);
    }
}

#[test]
fn a_contradiction_gives_the_value_with_its_scale() {
    for (file, draft, value) in [
        ("仓库,运费（万元）\n城东仓,6.4\n城西仓,5.1", "城东仓运费为6.4元。", "6.4万"),
        ("Item,2031 $'000\nRent,7250\nFuel,1980", "Rent was $7,250 in 2031.", "7,250 thousand"),
        ("depot,fee_cents\nLeeds,431075\nHull,88000", "Leeds took $431,075.", "4,310.75"),
    ] {
        assert_eq!(contradiction(&[Source::text(file)], draft).as_deref(), Some(value), "{draft}");
    }
}

#[test]
fn a_figure_from_a_void_column_is_not_contradicted() {
    let arguments = r#"{"sql": "select depot, budget, revenue * 1.0462 as outlook from depots"}"#;
    let result = "| depot | budget | outlook |\n| --- | --- | --- |\n| Hull | 17500 | 20909.04 |";
    let sources = [Source::tool("sql_query", arguments, result)];
    assert_drafts(&sources, &["Hull's forecast is ⟦20,909.04⟧."]);
    assert_eq!(contradiction(&sources, "Hull's forecast is 20,909.04."), None);
    assert_eq!(contradiction(&sources, "Hull's budget is 18,200.").as_deref(), Some("17500"));
}
