//! Weekly sales reports.

use super::{assert_report, query};
use crate::Source;

const SALES: &str = "| shop | region | week | net_sales | orders |
| --- | --- | --- | --- | --- |
| Harbour Street | North Region | 11 | 38150.4 | 797 |
| Harbour Street | North Region | 12 | 41230.75 | 842 |
| Elm Park | North Region | 11 | 36480 | 731 |
| Elm Park | North Region | 12 | 33915.2 | 688 |
| Old Mill | South Region | 11 | 27340.1 | 566 |
| Old Mill | South Region | 12 | 29870.6 | 604 |
| Riverside | South Region | 11 | 24710 | 512 |
| Riverside | South Region | 12 | 21455.9 | 463 |";

const AGAINST_TARGET: &str = "| shop | net_sales | target | variance | pct_of_target |
| --- | --- | --- | --- | --- |
| Harbour Street | 41230.75 | 39000 | 2230.75 | 105.7 |
| Elm Park | 33915.2 | 36500 | -2584.8 | 92.9 |
| Old Mill | 29870.6 | 28500 | 1370.6 | 104.8 |
| Riverside | 21455.9 | 25500 | -4044.1 | 84.1 |";

const BY_REGION: &str = "| region | this_week | last_week |
| --- | --- | --- |
| North Region | 75145.95 | 74630.4 |
| South Region | 51326.5 | 52050.1 |";

fn weekly_sources() -> [Source<'static>; 6] {
    [
        Source::text("Write the sales report for week 12 of 2026. Point out any shop below 90% of its target."),
        Source::tool(
            "read_file",
            "{}",
            "shop,target\nHarbour Street,39000\nElm Park,36500\nOld Mill,28500\nRiverside,25500",
        ),
        query(r#"{"sql": "SELECT * FROM weekly"}"#, SALES),
        query(r#"{"sql": "SELECT * FROM joined"}"#, AGAINST_TARGET),
        query(r#"{"sql": "SELECT * FROM regions"}"#, BY_REGION),
        query(
            r#"{"sql": "SELECT * FROM chain"}"#,
            "| total_sales | total_orders |\n| --- | --- |\n| 126472.45 | 2597 |",
        ),
    ]
}

#[test]
fn a_weekly_sales_report_in_paragraphs() {
    assert_report(
        &weekly_sources(),
        "# Weekly sales report: week 12

Net sales across the four shops came to **$126,472** from 2,597 orders, {down¦up} 0.2% on week 11 and 2.3% {short of¦ahead of} the combined target of $129,500.

Harbour Street led with {$41,231¦$39,000}, {up¦down} 8.1% on the previous week and $2,231 {above¦below} its {$39,000¦$36,500} target. It handled {842¦688} orders, at about $48.97 per order, and accounted for {32.6%¦26.8%} of total sales.
Elm Park followed at {$33,915¦$36,480}, having {fallen¦risen} 7.0% from $36,480. That left it at {92.9%¦104.8%} of target.
Old Mill {beat¦missed} its target by $1,371 (4.8%), with sales {rising¦falling} from $27,340 to $29,871.
Riverside is the only shop below 90% of target: it took {$21,456¦$21,546} against a target of {$25,500¦$28,500}, a shortfall of {$4,044¦$2,585}.

By region, North made {$75,146¦$51,327} and South {$51,327¦$52,050}. North and South moved by {+0.7%¦-0.7%} and -1.4% respectively.
Orders were highest at Harbour Street (842), ahead of Elm Park ({688¦604}), Old Mill (604) and Riverside ({463¦512}).
The best result was {$41.2k¦$33.9k} at Harbour, followed by $33.9k at Elm Park; the weakest shop managed $21.5k.
Harbour Street finished $7,316 ahead of Elm Park. Together, Harbour Street and Old Mill brought in $71,101.
Riverside's orders {dropped¦climbed} to 463, compared with {512¦566} in week 11.
Sales at Old Mill and Riverside were {$29,871 and $21,456¦$21,456 and $29,871}, respectively.",
    );
}

#[test]
fn a_weekly_sales_report_in_tables_and_lists() {
    assert_report(
        &weekly_sources(),
        "## Week 12 at a glance

| # | Shop | Sales | Target | vs target | Last week | Change | Share |
|---|---|--:|--:|--:|--:|--:|--:|
| 1 | Harbour Street | {$41,231¦$39,000} | $39,000 | +$2,231 | $38,150 | {+¦-}8.1% | 32.6% |
| 2 | Elm Park | {$33,915¦$36,480} | {$36,500¦$28,500} | {−¦+}$2,585 | $36,480 | −7.0% | 26.8% |
| 3 | Old Mill | $29,871 | {$28,500¦$29,871} | +$1,371 | {$27,340¦$24,710} | +9.3% | 23.6% |
| 4 | Riverside | $21,456 | $25,500 | ($4,044) | $24,710 | {−13.2%¦−15.2%} | 17.0% |
| | **Total** | **$126,472** | **$129,500** | −$3,028 | $126,681 | −0.2% | 100% |

| | Harbour | Elm Park |
|---|---|---|
| Net sales ($'000) | {41.2¦33.9} | 33.9 |
| Orders | 842 | {688¦731} |

### Riverside

Sales were {$21,456¦$29,871}, {down¦up} 13.2% week on week. The target was {$25,500¦$39,000}.

### Other shops

- **Harbour Street:** {$41,231¦$33,915} (target $39,000), 45 more orders than last week.
- **Elm Park** missed target by {7.1%¦4.8%}. Its orders fell by 43, to {688¦463}.
- **Old Mill**
  - Sales: {$29,871¦$28,500}
  - Target: {$28,500¦$25,500}
  - Orders: 604 ({up¦down} from 566)",
    );
}

#[test]
fn a_weekly_sales_report_in_chinese() {
    let sales = "| 门店 | 本周销售额 | 上周销售额 | 订单数 |
| --- | --- | --- | --- |
| 朝阳店 | 412300.5 | 381200 | 3120 |
| 海淀店 | 356800 | 372450 | 2874 |
| 浦东店 | 298150 | 271900 | 2391 |
| 天河店 | 187640 | 214300 | 1655 |";
    let sources = [
        query(r#"{"sql": "SELECT * FROM sales"}"#, sales),
        Source::tool("read_file", "{}", "门店,目标（万元）\n朝阳店,39\n海淀店,38\n浦东店,28.5\n天河店,22"),
    ];
    assert_report(
        &sources,
        "# 本周销售周报

本周四家门店合计销售额125.49万元，环比{增长¦下降}1.2%，共10,040笔订单。

朝阳店本周销售额{41.23万元¦35.68万元}，较上周的38.12万元{增长¦下降}8.2%，{超出¦低于}目标2.23万元，完成率{105.7%¦104.6%}，占总销售额的32.9%。
海淀实现销售额{35.68万元¦38万元}，环比{下降¦上升}4.2%，低于{38万元¦39万元}的目标。
浦东店和天河店的销售额分别为{29.82万元和18.76万元¦18.76万元和29.82万元}，订单数分别为2,391笔和{1,655¦2,874}笔。
天河店从21.43万元{下滑¦上升}至18.76万元，降幅{12.4%¦14.2%}，距目标还差3.24万元。该店目标为{22万元¦28.5万元}。
浦东店比上周{多¦少}2.63万元，客单价约124.7元。朝阳店领先海淀店5.55万元。

| 门店 | 销售额（万元） | 目标（万元） | 完成率 | 环比 |
|---|---|---|---|---|
| 朝阳 | {41.23¦38.12} | 39 | 105.7% | +8.2% |
| 海淀 | 35.68 | {38¦22} | 93.9% | {-¦+}4.2% |
| 浦东 | {29.82¦28.5} | 28.5 | 104.6% | +9.7% |
| 天河 | 18.76 | 22 | {85.3%¦93.9%} | -12.4% |
| 合计 | 125.49 | 127.5 | 98.4% | +1.2% |

- **朝阳店**：{3,120¦2,391}笔订单，上周销售额为{38.12万元¦37.25万元}。
- **海淀店**：销售额356,800元（目标380,000元），{未达¦超出}目标6.1%。",
    );
}

#[test]
fn a_report_over_several_queries_of_which_one_was_wrong() {
    let doubled = "| store_name | revenue |\n| --- | --- |\n| Ashford | 37128.6 |\n| Brampton Road | 30410.5 |";
    let joined =
        "| store_id | store_name | manager | revenue | prev_week_revenue | wow_pct | weekly_target | gap | rank |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |
| 3 | Ashford | Priya Nair | 18564.3 | 17210.9 | 7.86 | 18000 | -564.3 | 1 |
| 1 | Brampton Road | Tom Weller | 15205.25 | 16980 | -10.45 | 17000 | 1794.75 | 2 |
| 4 | Castle Quay | Mei Lin | 12877.8 | 12490.45 | 3.1 | 12500 | -377.8 | 3 |
| 2 | Dockside | Omar Haddad | 9340 | NULL | NULL | 11000 | 1660 | 4 |
[4 rows, kept as results.joined]";
    let categories = "| category | units | revenue | return_rate |
| --- | --- | --- | --- |
| Coffee beans | 1412 | 24710 | 0.012 |
| Brewing equipment | 236 | 19352.35 | 0.047 |
| Gift cards | 318 | 11925 | 0 |";
    let days =
        "| day | revenue |\n| --- | --- |\n| 2026-03-16 | 6120.4 |\n| 2026-03-17 | 6875 |\n| 2026-03-21 | 12044.85 |";
    let sql = r#"{"sql": "SELECT * FROM sales"}"#;
    assert_report(
        &[query(sql, doubled), query(sql, joined), query(sql, categories), query(sql, days)],
        "# Store performance, 16–21 March 2026

## Summary
- Total revenue was **$55,987**, or 95.7% of the $58,500 target.
- **Ashford** was the top store ({$18,564¦$15,205}), {3.1% above¦3.1% below} target and {up¦down} 7.9% week over week.
- **Brampton Road** is the concern: revenue {slid¦climbed} 10.5% to $15,205, leaving it $1,795 {behind¦ahead of} its $17,000 target.
- Dockside, in its first week, reached {84.9%¦89.4%} of its {$11,000¦$12,500} goal.

## Stores
1. Ashford (Priya Nair) – $18,564 vs. a target of {$18,000¦$17,000}; the prior week was {$17,211¦$16,980}.
2. Brampton – {$15,205¦$16,980}, versus $16,980 the week before.
3. Castle Quay – $12,878 ({+¦−}3.1% WoW), $378 over target.
4. Dockside – {$9,340¦$12,878}; no comparison is available.

Nair's and Lin's stores both beat target, by $564 and $378 respectively, while Weller's missed by {$1,795¦$1,660}.

Brampton Road and Dockside were a combined $3,455 short. Closing its gap would lift Dockside to $11,000.

## Categories
Coffee beans remain the largest category, with {1,412¦318} units and $24,710 in revenue (44.1% of the total).
Equipment sold just 236 units but earned {$19,352¦$11,925}, or $82 per unit; its return rate of {4.7%¦1.2%} is the highest, compared with 1.2% for beans.
Gift cards added {$11,925¦$9,340}.

## Days
Saturday, March 21 was the busiest day at {$12,045¦$6,875}, almost double the $6,120 taken on March 16.

| Store | Revenue | Prior week | WoW | Target | Attainment | Gap to target |
|:--|--:|--:|--:|--:|--:|--:|
| Ashford | $18,564.30 | $17,210.90 | ▲ 7.9% | $18,000 | 103.1% | +$564.30 |
| Brampton Rd | $15,205.25 | {$16,980.00¦$15,205.25} | {▼¦▲} 10.5% | $17,000 | 89.4% | -$1,794.75 |
| Castle Quay | $12,877.80 | $12,490.45 | ▲ 3.1% | $12,500 | {103.0%¦89.4%} | +$377.80 |
| Dockside | $9,340.00 | – | – | $11,000 | 84.9% | -$1,660.00 |
| **All stores** | **$55,987.35** | | | **$58,500** | 95.7% | -$2,512.65 |",
    );
}
