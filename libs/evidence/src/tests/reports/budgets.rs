//! Budget reports.

use super::{assert_report, query};
use crate::Source;

#[test]
fn a_budget_report_over_amounts_in_cents() {
    let spend = "| department | month | spent_cents |
| --- | --- | --- |
| Marketing | 2026-01 | 4120050 |
| Marketing | 2026-02 | 4485525 |
| Marketing | 2026-03 | 5231000 |
| Engineering | 2026-01 | 9870000 |
| Engineering | 2026-02 | 9512040 |
| Engineering | 2026-03 | 9143075 |
| Customer Support | 2026-01 | 2210000 |
| Customer Support | 2026-02 | 2265080 |
| Customer Support | 2026-03 | NULL |";
    let budgets = r#"[{"department": "Marketing", "monthly_budget": 48000, "headcount": 14},
        {"department": "Engineering", "monthly_budget": 96500, "headcount": 37},
        {"department": "Customer Support", "monthly_budget": 23500, "headcount": 11}]"#;
    assert_report(
        &[query(r#"{"sql": "SELECT * FROM spend"}"#, spend), Source::tool("list_budgets", "{}", budgets)],
        "# Budget review, Q1 2026

In March, Marketing spent {$52,310¦$44,855}, which is $4,310 (9.0%) {over¦under} its budget of {$48,000¦$96,500}.
Its spending {rose¦fell} 16.6% from February, and has grown from {$41,200.50¦$44,855.25} in January.
Engineering spent {$91,430.75¦$9,143,075} in Mar 2026, {$5,069¦$6,069} under budget, after {$98,700¦$95,120} in January and $95,120 in February.
Support has no figure for March yet; in February it used {96.4%¦94.0%} of its {$23,500¦$22,651} budget.
Over the quarter Marketing spent $138,366 in total, and Engineering $285,251.
Engineering has a headcount of {37¦14}, against 14 in Marketing.

| Department | Jan | Feb | Mar | Budget |
|---|---|---|---|---|
| Marketing | $41,201 | {$44,855¦$41,201} | $52,310 | $48,000 |
| Engineering | $98,700 | $95,120 | {$91,431¦$96,500} | $96,500 |
| Support | {$22,100¦$41,201} | $22,651 | n/a | $23,500 |

3月，Marketing支出{52,310¦44,855}美元，预算为{48,000¦23,500}美元。",
    );
}

#[test]
fn a_budget_report_in_chinese_over_english_headings() {
    let spend = "| dept | month | actual_fen | budget_fen |
| --- | --- | --- | --- |
| 市场部 | 2026-02 | 41865000 | 45000000 |
| 市场部 | 2026-03 | 52340000 | 48000000 |
| 研发中心 | 2026-02 | 126450000 | 125000000 |
| 研发中心 | 2026-03 | 118720000 | 130000000 |
| 人力资源部 | 2026-02 | 15230000 | 16000000 |
| 人力资源部 | 2026-03 | 17085000 | 16500000 |";
    assert_report(
        &[query(r#"{"sql": "SELECT * FROM spend"}"#, spend)],
        "## 2026年3月预算执行报告

### 一、总体情况
3月三个部门实际支出合计188.15万元，预算194.5万元，执行率96.7%，较2月的183.55万元{增加¦减少}4.6万元。

### 二、各部门情况
1. **市场部**：实际支出{52.34万元¦48万元}，预算{48万元¦45万元}，超支4.34万元（9.0%），环比{上升¦下降}25.0%。
2. **研发中心**：支出{118.72万元¦126.45万元}，比预算{少¦多}11.28万元，执行率为{91.3%¦101.2%}。与2月的126.45万元相比，{下降¦增长}了6.1%。
3. **人力资源部**：支出170,850元，略{高于¦低于}165,000元的预算；2月为{152,300元¦418,650元}。

研发支出占比最高，达63.1%，其次是市场部（{27.8%¦9.1%}）。
市场部的支出由2月的41.87万元{增至¦降至}52.34万元，而研发中心则由126.45万元降至{118.72万元¦130万元}。
2月，市场部、研发中心和人力资源部分别支出{41.87万元、126.45万元¦126.45万元、41.87万元}和15.23万元。
两个月累计，市场部支出94.21万元，超出预算1.21万元。

| 部门 | 2月实际 | 3月实际 | 3月预算 | 差额 |
|---|---|---|---|---|
| 市场部 | 418,650 | {523,400¦418,650} | 480,000 | 43,400 |
| 研发中心 | 1,264,500 | 1,187,200 | {1,300,000¦1,250,000} | -112,800 |
| 人力资源部 | {152,300¦160,000} | 170,850 | 165,000 | 5,850 |",
    );
}
