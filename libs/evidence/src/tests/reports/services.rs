//! Reports on garages and gyms, whose tables have capacities, standards and rates.

use super::{assert_report, query};
use crate::Source;

const SQL: &str = r#"{"sql": "SELECT * FROM figures"}"#;

const REPAIRS: &str = "| Garage | Last week | Week before | Change | Capacity |
| --- | --- | --- | --- | --- |
| Norton | 318 | 304 | 14 | 350 |
| Selby | 267 | 289 | -22 | 280 |";

const DELAYS: &str = "| Garage | Delay last week (min) | Delay week before (min) | Standard (min) | Against standard |
| --- | --- | --- | --- | --- |
| Norton | 41.7 | 46.2 | 45 | -3.3 |
| Selby | 52.6 | 50.9 | 48 | 4.6 |";

const JOBS: &str = "| id | garage | parts |
| --- | --- | --- |
| 36 | Norton | 3 |
| 37 | Selby | 5 |";

const TAKINGS: &str = "| Garage | June sales | May sales | Vs May % | Per day vs May % | Faults per 1,000 jobs |
| --- | --- | --- | --- | --- | --- |
| Norton | 61200 | 66100 | -7.4 | -4.3 | 6.2 |
| Selby | 48300 | 50900 | -5.1 | -1.9 | 8.7 |
| Total | 109500 | 117000 | -6.4 | -3.3 | 7.3 |";

const GYMS: &str = "| 场馆 | 6月收入(万元) | 指标(万元) | 完成率(%) | 广告费(元) | 新会员人数 | 退卡金额(万元) |
| --- | --- | --- | --- | --- | --- | --- |
| 城东馆 | 53.08 | 60 | 88.4 | 53000 | 71 | 3.47 |
| 城北馆 | 44.62 | 40 | 111.6 | 38000 | 64 | 2.19 |";

#[test]
fn last_week_is_the_present_beside_the_week_before() {
    let sources = [Source::text("Report on last week."), query(SQL, JOBS), query(SQL, REPAIRS), query(SQL, DELAYS)];
    let report = "# Garages

Norton was up 14 repairs to {318¦350}.

Selby fell 22 to {267¦289}, with room for 280.

Norton's delay was {41.7¦46.2} minutes.

Norton's delay was 46.2 minutes the week before, against 41.7 last week.

Norton's delay fell from 46.2 to 41.7 minutes.

Norton's delay had been 46.2 minutes.

Selby did 267 repairs last week and 289 the week before.

Norton was 3.3 {below¦above} its standard.

Norton beat its standard by 3.3 minutes, and Selby fell short of its standard by 4.6.

Selby was 4.6 minutes {over¦under} its standard.

Last week Selby did {267¦289} repairs.

Selby took 52.6 minutes against a standard of {48¦37}.

Delays at {Norton and Selby¦Selby and Norton} were 41.7 and 52.6 minutes.

Delays at Selby and Norton were between 41.7 and 52.6 minutes.

Selby has the longest delay, and the id of its job is 37.";
    assert_report(&sources, report);
}

#[test]
fn the_base_of_a_rate_or_of_a_change_is_not_what_is_reported() {
    let sources = [Source::text("Report on June."), query(SQL, TAKINGS)];
    let report = "# Garages

June is a day shorter; sales per day {fell¦rose} 3.3%.

In June, Selby's sales per day fell {1.9¦4.3}%.

Norton had {6.2¦8.7} faults per 1,000 jobs.

Selby had 8.7 faults for every 1,000 jobs.

Parts are priced per 100 pieces, and tax per $10,000.";
    assert_report(&sources, report);
}

#[test]
fn a_chinese_report_names_its_measures() {
    let sources = [Source::text("写6月场馆月报。"), query(SQL, GYMS)];
    let report = "# 场馆月报

城北馆收入{44.62¦40}万元，超出指标4.62万元。

城东馆指标为60万元，完成60万元指标的88.4%。

城东馆收入是重点，该指标为53.08万元。

城东馆收入约53万元。

建议复核城东馆{5.3¦53}万元广告费的效果。

新会员{71¦88}人，来自城东馆。

会费按每100人计算。

## 城东馆

退卡金额{3.47¦2.19}万元，为各馆最多。

最低的退卡金额为2.19万元。";
    assert_report(&sources, report);
}
