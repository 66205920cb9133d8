//! Many ways to word a figure over one table, right and wrong.

use super::assert_drafts;
use crate::Source;

#[track_caller]
fn assert_sentences(result: &str, drafts: &[&str]) {
    assert_drafts(&[Source::tool("sql_query", r#"{"sql": "SELECT * FROM sales"}"#, result)], drafts);
}

#[test]
fn a_wide_result_with_a_previous_period_and_a_target() {
    assert_sentences(
        "| store | net_sales | prior_week_sales | sales_target | transactions | avg_basket |
| --- | --- | --- | --- | --- | --- |
| Downtown | 48210.5 | 45100 | 47000 | 1204 | 40.04 |
| Airport | 39875.25 | 42330.8 | 44000 | 1533 | 26.01 |
| Mall of the North | 27440 | 27105.5 | 26000 | 702 | 39.09 |
| Online | 61022.1 | 52870 | 55000 | 1876 | 32.53 |",
        &[
            "Last week Downtown sold $48,211, and Airport $39,875.",
            "Last week Downtown sold ⟦$39,875⟧.",
            "Online sales last week were $61,022, up from $52,870 the week before.",
            "Online sales last week were $61,022, up 15.4% on the prior week.",
            "Online sales last week were $61,022, down ⟦15.4%⟧ on the prior week.",
            "# Last week's sales\n\nDowntown sold $48,211, up 6.9%.",
            "| Store | Last week | Prior week |\n|---|---|---|\n| Downtown | $48,211 | $45,100 |",
            "| Store | This week | Last week |\n|---|---|---|\n| Downtown | ⟦$45,100⟧ | ⟦$48,211⟧ |",
            "Downtown's net sales of $48,211 exceeded its $47,000 target by 2.6%.",
            "Downtown's net sales of $48,211 fell short of its ⟦$47,000⟧ target.",
            "Airport fell short of its $44,000 target by $4,125, or 9.4%.",
            "Airport fell $4,125 short of target.",
            "Airport came in 9.4% under target, at $39,875.",
            "Airport came in ⟦9.4%⟧ over target, at $39,875.",
            "Airport exceeded its target by ⟦9.4%⟧.",
            "Airport was over target by ⟦$4,125⟧.",
            "Airport was under target by $4,125.",
            "Airport's sales decreased by over 5% to just under $40,000.",
            "Airport saw a 5.8% week-on-week decline.",
            "Airport saw a ⟦5.8%⟧ week-on-week increase.",
            "Airport's 5.8% drop was offset by Online's 15.4% gain.",
            "Airport's ⟦15.4%⟧ drop was offset by Online's ⟦5.8%⟧ gain.",
            "Online (up 15.4%) and Downtown (up 6.9%) grew, while Airport (down 5.8%) shrank.",
            "Growth was strongest Online (15.4%), followed by Downtown (6.9%).",
            "Airport was the only store to decline (5.8%).",
            "Airport had the most in-store transactions (1,533) but the smallest average basket ($26.01).",
            "Airport had ⟦1,204⟧ transactions, with an average basket of ⟦$40.04⟧.",
            "The average basket ranged from $26.01 at the Airport to $40.04 Downtown.",
            "Mall of the North grew 1.2% to $27,440, 105.5% of its target.",
            "The Mall grew 1.2% to ⟦$39,875⟧.",
            "Downtown is up $3,111 on the week and $1,211 ahead of plan.",
            "Downtown is down ⟦$3,111⟧ on the week and $1,211 ahead of plan.",
            "Downtown is up ⟦2.6%⟧ on the prior week.",
            "Total net sales were $176,548, up 5.5% from $167,406 and 2.6% above the $172,000 target.",
            "Total net sales were ⟦$172,000⟧.",
            "Total net sales were ⟦$167,406⟧.",
            "Total net sales fell ⟦5.5%⟧ to $176,548.",
            "Sales fell ⟦5.5%⟧ overall.",
            "Excluding Online, sales were $115,526.",
            "Online made up 34.6% of sales, and Downtown 27.3%.",
            "Online made up ⟦27.3%⟧ of sales.",
            "Online accounted for about a third of sales, or 35%.",
            "Online's sales were 2.2 times those of the Mall.",
            "Downtown: $48,211 actual, $47,000 target.",
            "Downtown: ⟦$47,000⟧ actual, ⟦$48,211⟧ target.",
            "Downtown — sales $48,211 | target $47,000 | +2.6%",
            "Against a target of $47,000, Downtown delivered $48,211.",
            "Against a target of $47,000, Downtown delivered $48,211, and Airport $39,875 against $44,000.",
            "With $61,022 in sales, Online was the largest channel.",
            "With ⟦$48,211⟧ in sales, Online was the largest channel.",
            "Online overtook Downtown, with $61,022 to Downtown's $48,211.",
            "Online sold $61,022 and $48,211 came from Downtown.",
            "Online, at $61,022, beat Downtown, at $48,211.",
            "Downtown trailed Online by $12,812.",
            "Downtown was ⟦$12,812⟧ ahead of Online.",
            "Downtown ($48,211) was ahead of Airport ($39,875).",
            "Airport ($39,875) was ahead of Downtown (⟦$48,211⟧).",
            "Airport's sales, which had been $42,331, are now $39,875.",
            "Airport slipped from $42,331 to $39,875 as its target rose to $44,000.",
            "Airport fell below its target of $44,000 to $39,875.",
            "Airport narrowed its gap to target to $4,125.",
            "Airport's shortfall grew to $4,125.",
            "Airport is not on target: sales are $4,125 lower than planned.",
            "The target for Airport ($44,000) is higher than Mall of the North's ($26,000).",
            "Downtown的净销售额为48,211美元，上周为45,100美元，目标47,000美元。",
            "Downtown的净销售额为⟦45,100美元⟧，目标47,000美元。",
            "Airport环比减少2,456美元，同时落后目标9.4%。",
            "Online增长最快（+15.4%），Airport是唯一下滑的门店（-5.8%）。",
            "Online以61,022美元位居第一，Downtown以48,211美元次之。",
            "Online以⟦48,211美元⟧位居第一，Downtown以⟦61,022美元⟧次之。",
            "Airport未能达到44,000美元的目标。",
            "Airport超额完成目标⟦9.4%⟧。",
            "Airport目标完成率仅90.6%，缺口4,125美元。",
            "Downtown销售额48,211美元，高于Airport的39,875美元。",
            "Online made $61,022, and Airport fell from $42,331.",
            "Margins fell as Online went from $52,870 to $61,022.",
        ],
    );
}

#[test]
fn a_long_result_with_three_columns_of_labels() {
    assert_sentences(
        "| region | product | quarter | units | revenue | margin_pct |
| --- | --- | --- | --- | --- | --- |
| East | Widget A | 2025-Q4 | 1210 | 60500 | 31.2 |
| East | Widget A | 2026-Q1 | 1385 | 69250 | 33.0 |
| East | Widget B | 2025-Q4 | 640 | 51840 | 24.5 |
| East | Widget B | 2026-Q1 | 590 | 47790 | 22.1 |
| North East | Widget A | 2025-Q4 | 870 | 43935 | 29.9 |
| North East | Widget A | 2026-Q1 | 915 | 46207 | 30.4 |
| North East | Widget B | 2025-Q4 | 410 | 33415 | 26.0 |
| North East | Widget B | 2026-Q1 | 505 | 41158 | 27.3 |",
        &[
            "In Q1, East sold 1,385 units of Widget A and 590 of Widget B.",
            "In Q1, East sold ⟦915⟧ units of Widget A and ⟦1,385⟧ of Widget B.",
            "In Q1, North East sold 915 units of Widget A.",
            "Widget B's margin in the East slipped 2.4 points to 22.1%.",
            "Widget B's margin in the East improved by 2.4 percentage points.",
            "Widget B's margin in the East rose ⟦2.4 percentage points⟧.",
            "Widget A revenue was $69,250 in the East and $46,207 in the North East in Q1.",
            "Widget A revenue was ⟦$46,207⟧ in the East and ⟦$69,250⟧ in the North East.",
            "East revenue was $117,040 in Q1, up 4.2% from $112,340 in Q4.",
            "East revenue was ⟦$112,340⟧ in Q1.",
            "East's Widget A revenue grew 14.5% quarter on quarter, while Widget B fell 7.8%.",
            "East's Widget A revenue grew 14.5%, while Widget B grew ⟦7.8%⟧.",
            "Widget A brought in $115,457 in Q1 2026, 56.5% of revenue.",
            "East had the best Widget A margin (33.0%), and North East the best for Widget B (27.3%).",
            "## East\n- Widget A: $69,250\n- Widget B: ⟦$41,158⟧\n\n## North East\n- Widget A: $46,207",
            "| Region | Product | Q4 | Q1 |\n|---|---|---|---|\n| East | Widget A | 60,500 | 69,250 |\n| | Widget B | 51,840 | 47,790 |\n| North East | Widget A | 43,935 | ⟦69,250⟧ |",
            "| Region | Widget A | Widget B | Total |\n|---|---|---|---|\n| East | 69,250 | 47,790 | 117,040 |\n| North East | ⟦41,158⟧ | ⟦46,207⟧ | 87,365 |",
            "Revenue for Widget A rose in both regions, by 14.5% and 5.2%.",
            "第一季度East的Widget A销量为1,385件，第四季度为⟦1,385⟧件。",
        ],
    );
}

#[test]
fn a_long_result_in_chinese() {
    assert_sentences(
        "| 区域 | 周 | 销售额 | 目标 | 完成率 |
| --- | --- | --- | --- | --- |
| 华北区 | 第11周 | 1283400 | 1250000 | 1.0267 |
| 华北区 | 第12周 | 1197650 | 1300000 | 0.9213 |
| 华东区 | 第11周 | 2104800 | 2050000 | 1.0267 |
| 华东区 | 第12周 | 2315900 | 2150000 | 1.0772 |
| 西南区 | 第11周 | 684300 | 720000 | 0.9504 |
| 西南区 | 第12周 | 701250 | 730000 | 0.9606 |",
        &[
            "第12周，华东区销售额231.59万元，完成率107.7%，环比增长10.0%；华北区119.77万元，环比下降6.7%。",
            "第12周，华东销售额⟦119.77万元⟧，华北⟦231.59万元⟧。",
            "第12周华北区销售额为⟦128.34万元⟧。",
            "# 第12周周报\n\n华北区本周销售额119.77万元，上周128.34万元。",
            "# 第12周周报\n\n华北区本周销售额⟦128.34万元⟧。",
            "# 第12周周报\n\n华北区的目标是⟦215万元⟧，完成率⟦96.1%⟧。",
            "# 第12周周报\n\n西南地区销售额70.13万元，较目标低2.88万元（-3.9%），但较上周小幅增长2.5%。",
            "# 第12周周报\n\n华北区完成率由102.7%降至92.1%，下降10.5个百分点。",
            "# 第12周周报\n\n全公司销售额421.48万元，完成目标的100.8%，华东贡献了54.9%。",
            "# 第12周周报\n\n华北与目标的差距为10.24万元，华东则超出目标16.59万元。",
            "# 第12周周报\n\n华北区同比增长⟦6.7%⟧。",
            "# 第12周周报\n\n华东区（231.59万元）高于华北区（119.77万元）和西南区（70.13万元）。",
            "# 第12周周报\n\n销售额最高的是华东区的231.59万元，最低的是西南区的70.13万元。",
            "# 第12周周报\n\n与华东区不同，华北区销售额下滑至119.77万元。",
            "# 第12周周报\n\n华北区销售额119.77万元，仅为华东区的51.7%。",
            "# 第12周周报\n\n华北区销售额比华东区少111.83万元，为119.77万元。",
        ],
    );
}

#[test]
fn names_that_no_table_has() {
    assert_sentences(
        "| Country | Population (millions) | GDP growth (%) | Unemployment |
| --- | --- | --- | --- |
| United States | 335.9 | 2.8 | 4.1 |
| United Kingdom | 68.3 | 1.1 | 4.4 |
| Germany | 84.5 | -0.2 | 6.0 |",
        &[
            "The US has 335.9 million people, while Germany has 84.5 million.",
            "Germany has 84.5 million people and the UK 68.3 million.",
            "Germany shrank by 0.2%, but the UK grew 1.1%.",
            "Unemployment is 6.0% in Germany, against 4.4% in Britain and 4.1% in America.",
            "Germany contracted, but Britain grew 1.1%.",
            "Germany is struggling, and the US grew 2.8%.",
            "Germany's economy grew ⟦0.2%⟧.",
            "Germany's unemployment is ⟦4.4%⟧.",
            "German unemployment is 6.0%, and the United Kingdom's 4.4%.",
            "The United States outpaced the German economy's -0.2%.",
        ],
    );
}

#[test]
fn people_by_either_of_their_names() {
    assert_sentences(
        "| agent | tickets_closed | avg_resolution_hours | csat |
| --- | --- | --- | --- |
| Maria Gonzalez | 142 | 5.4 | 4.7 |
| Will Young | 98 | 8.1 | 4.2 |
| May Chen | 121 | 6.3 | 4.5 |",
        &[
            "Maria closed 142 tickets in an average of 5.4 hours, with a CSAT of 4.7.",
            "Young closed ⟦121⟧ tickets.",
            "May Chen closed 121 tickets, and Will 98.",
            "Will Young closed ⟦142⟧ tickets.",
            "Gonzalez resolved tickets 2.7 hours faster than Young.",
            "Gonzalez closed 44 more tickets than Young, whose average was 8.1 hours.",
            "Gonzalez mentors Chen, who closed 121 tickets; she herself closed 142.",
            "Chen's resolution time was ⟦8.1⟧ hours.",
        ],
    );
}

#[test]
fn a_result_and_a_spreadsheet_at_another_scale() {
    let sources = [
        Source::text(
            "| branch | week_start | gross_sales | refunds | net_sales | customers |
| --- | --- | --- | --- | --- | --- |
| Leeds | 2026-03-09 | 28410.5 | 912.3 | 27498.2 | 611 |
| Leeds | 2026-03-16 | 30125.0 | 1204.75 | 28920.25 | 655 |
| York | 2026-03-09 | 19870.4 | 455.0 | 19415.4 | 470 |
| York | 2026-03-16 | 18230.9 | 610.2 | 17620.7 | 431 |
| Hull | 2026-03-09 | 12044.0 | 388.8 | 11655.2 | 302 |
| Hull | 2026-03-16 | 13590.6 | 240.1 | 13350.5 | 339 |",
        ),
        Source::text(
            "Branch,Weekly target (£000),Manager
Leeds,28,A. Shah
York,20,B. Cole
Hull,12.5,C. Diaz",
        ),
    ];
    assert_drafts(
        &sources,
        &[
            "In the week of 16 March, Leeds took £28,920 net (£30,125 gross), 3.3% ahead of its £28,000 target.",
            "In the week of 16 March, Leeds took ⟦£27,498⟧ net.",
            "Leeds's net sales were ⟦£30,125⟧ in the week of 16 March.",
            "Leeds's gross sales were £30,125, less refunds of £1,205, leaving £28,920.",
            "York slipped 9.2% to £17,621 and is now £2,379 adrift of target.",
            "York slipped 9.2% to £17,621 and is now ⟦£2,379⟧ clear of target.",
            "York's customer count dropped by 39 to 431.",
            "York's customer count went up by ⟦39⟧ to 431.",
            "York served 39 fewer customers.",
            "York served ⟦39⟧ more customers than the week before.",
            "Hull was the fastest grower at +14.5%, comfortably clearing its £12,500 goal.",
            "Hull's goal was ⟦£20,000⟧.",
            "Refunds rose 32% at Leeds and 34% at York but fell 38% at Hull.",
            "Refunds rose 32% at Leeds and ⟦38%⟧ at Hull.",
            "Across all three branches net sales reached £59,891, £1,323 (2.3%) more than the previous week's £58,569, but £609 below the £60,500 target.",
            "Shah's branch beat target by £920.",
            "Cole's branch had net sales of £17,621.",
            "Spend per customer was £44.15 in Leeds, £40.88 in York and £39.38 in Hull.",
            "Leeds generated nearly half (48.3%) of net sales.",
            "Leeds's refund rate was 4.0%, against 1.8% at Hull.",
            "Week commencing 16 March: Leeds ⟦£17,621⟧, York ⟦£28,920⟧, Hull £13,351.",
            "| Branch | w/c 9 Mar | w/c 16 Mar | Δ | Δ % | Target | Var. |\n|---|---|---|---|---|---|---|\n| Leeds | £27,498 | £28,920 | £1,422 | 5.2% | £28,000 | £920 |\n| York | £19,415 | £17,621 | (£1,795) | (9.2%) | £20,000 | (£2,379) |",
            "| Branch | w/c 9 Mar | w/c 16 Mar |\n|---|---|---|\n| Leeds | ⟦£28,920⟧ | ⟦£27,498⟧ |",
            "| Branch | Net sales (£k) | Target (£k) | Status |\n|---|---|---|---|\n| Leeds | 28.9 | 28.0 | ⟦3.3%⟧ under |\n| York | 17.6 | 20.0 | 11.9% under |\n| Hull | 13.4 | 12.5 | 6.8% over |",
            "**York** – net sales £17,621 (prev. £19,415; target £20,000).",
            "**York** – net sales this week ⟦£19,415⟧, target £20,000.",
            "York is £2,379 under.",
            "Leeds（目标2.8万英镑）实现净销售额2.89万英镑，York仅1.76万英镑，同比下滑9.2%。",
        ],
    );
}

#[test]
fn results_by_year_in_chinese() {
    let sources = [Source::text(
        "| 城市 | 年份 | 营业收入(万元) | 净利润(万元) | 门店数 |
| --- | --- | --- | --- | --- |
| 上海市 | 2024 | 8452.3 | 612.5 | 42 |
| 上海市 | 2025 | 9310.8 | 705.1 | 47 |
| 成都市 | 2024 | 3120.6 | 88.4 | 19 |
| 成都市 | 2025 | 2876.2 | -45.7 | 17 |",
    )];
    assert_drafts(
        &sources,
        &[
            "2025年上海实现营业收入9,310.8万元，同比增长10.2%，净利润705.1万元，净利率7.6%。",
            "2025年上海实现营业收入⟦8,452.3万元⟧。",
            "成都2025年收入2,876.2万元，同比增长⟦7.8%⟧。",
            "成都由盈转亏，2025年亏损45.7万元，而2024年盈利88.4万元。",
            "成都2025年实现净利润⟦45.7万元⟧。",
            "上海门店由42家增至47家，净增5家；成都减少2家，至17家。",
            "上海2025年有⟦17⟧家门店。",
            "两地2025年合计收入1.22亿元，同比增长5.3%。",
            "上海收入约0.93亿元，是成都的3.2倍。",
            "Shanghai's revenue rose 10.2% to ¥93.1 million in 2025.",
        ],
    );
}
