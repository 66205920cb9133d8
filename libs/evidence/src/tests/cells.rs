//! A figure must stand in the row, the column and the period that its sentence names.

use super::{assert_drafts, assert_pairs};
use crate::{Cell, Source, check};

const SHOPS: &str = "| shop | region | revenue | revenue_last_year | target | orders | refunds |
| --- | --- | --- | --- | --- | --- | --- |
| Harbour | North | 41230 | 37410 | 39000 | 842 | 1265 |
| Elm Park | North | 33915 | 35120 | 36500 | 688 | 1490 |
| Old Mill | South | 29870 | 26040 | 28500 | 604 | 735 |
| Riverside | South | 21455 | 24980 | 25500 | 463 | 2110 |";

const MONTHS: &str = "month,visitors,signups\n2025-12,9120,310\n2026-01,10450,362\n2026-02,9875,341\n2026-03,12310,455";

fn shops() -> [Source<'static>; 1] {
    [Source::tool("sql_query", r#"{"sql": "SELECT * FROM shops"}"#, SHOPS)]
}

#[test]
fn a_figure_of_another_row_column_or_period_is_flagged() {
    assert_drafts(
        &shops(),
        &[
            "Harbour made ⟦$33,915⟧ and Elm Park ⟦$41,230⟧.",
            "Revenue was ⟦$33,915⟧ at Harbour and $29,870 at Old Mill.",
            "Harbour's target was ⟦$36,500⟧.",
            "Harbour's target was ⟦$41,230⟧.",
            "Harbour's sales were ⟦$39,000⟧.",
            "Harbour's revenue this year was ⟦$37,410⟧.",
            "Riverside paid out ⟦$1,265⟧ in refunds on ⟦604⟧ orders.",
            "Riverside had ⟦2,110⟧ orders.",
            "Elm Park fell to $33,915 from ⟦$37,410⟧.",
            "Riverside came last. It sold ⟦$29,870⟧.",
            "**Old Mill**\nRevenue: ⟦$21,455⟧",
            "Ranking: Harbour $41,230, Old Mill ⟦$33,915⟧, Elm Park ⟦$29,870⟧.",
            "Harbour ($41,230) versus Riverside (⟦$29,870⟧).",
        ],
    );
    assert_drafts(
        &[Source::text(MONTHS)],
        &[
            "In March we had ⟦9,875⟧ visitors.",
            "There were ⟦362⟧ signups in Feb 2026.",
            "Visitors rose from ⟦10,450⟧ in February to 12,310 in March.",
            "3月共有⟦9,875⟧名访客。",
            "| Month | Signups |\n|---|---|\n| January | 362 |\n| February | ⟦455⟧ |",
        ],
    );
}

#[test]
fn right_figures_pass_however_the_sentence_is_turned() {
    assert_drafts(
        &shops(),
        &[
            "At $41,230, Harbour was the strongest shop; Riverside, at $21,455, was the weakest.",
            "Harbour overtook Elm Park with $41,230.",
            "Harbour, which trailed Elm Park's target of $36,500 only once, sold $41,230.",
            "Harbour sold $41,230, nearly twice Riverside's $21,455, on 842 orders.",
            "Sales ranged from $21,455 at Riverside to $41,230 at Harbour.",
            "Sales ranged from $21,455 (Riverside) to $41,230 (Harbour).",
            "Harbour led with $41,230, and no other shop passed $33,915.",
            "Harbour did well. The runner-up sold $33,915.",
            "Harbour did well, whereas the weakest shop sold $21,455.",
            "Harbour did well, but two shops took only $29,870 and $21,455.",
            "Harbour was above target at $41,230.",
            "Despite a target of $36,500, Elm Park only reached $33,915.",
            "Elm Park was aiming for $36,500 but reached $33,915.",
            "Elm Park made $33,915 of the $36,500 it needed.",
            "Elm Park needed sales of $36,500.",
            "Elm Park should have sold $36,500.",
            "Elm Park's sales target is $36,500, and Old Mill's is $28,500.",
            "The targets were $39,000 for Harbour and $36,500 for Elm Park.",
            "A year ago Harbour sold $37,410; this year it sold $41,230.",
            "Harbour sold $41,230 (last year: $37,410; target: $39,000).",
            "Last year's revenue at Old Mill was $26,040.",
            "The year before, Harbour's revenue was $37,410.",
            "Refunds at Riverside ($2,110) were far higher than those at Old Mill ($735).",
            "Unlike Elm Park, which fell to $33,915, Harbour grew to $41,230.",
            "After Harbour came Elm Park with $33,915 and Old Mill with $29,870.",
            "Harbour and Old Mill beat their targets ($39,000 and $28,500).",
            "Harbour and Old Mill sold $41,230 and $29,870.",
            "The North region sold $75,145, of which Harbour made $41,230.",
            "The South region sold $51,325, led by Old Mill ($29,870).",
            "Old Mill is the larger shop in the South, where sales were $51,325.",
            "Elm Park lost ground to Harbour, ending at $33,915.",
            "Riverside ($21,455) trails the leader ($41,230) by $19,775.",
            "Riverside's $21,455 is about half of the $41,230 that Harbour made.",
            "Riverside's refunds were 9.8% of its revenue, against 3.1% at Harbour.",
            "Total revenue was $126,470, with Harbour contributing $41,230 (32.6%).",
            "Harbour / Elm Park: $41,230 / $33,915.",
            "Compared with Harbour's $41,230, the $21,455 at Riverside is weak.",
            "Harbour contributed the most to revenue of $126,470.",
            "Harbour raised its lead over Elm Park to $7,315.",
            "The gap between Harbour and Riverside is $19,775.",
            "Two shops missed target: Elm Park (-7.1%) and Riverside (-15.9%).",
            "Two shops missed their targets: Elm Park by $2,585 and Riverside by $4,045.",
            "Riverside has to find another $4,045 to reach $25,500.",
            "Average revenue per shop was $31,618.",
            "Harbour领先，销售额41,230美元；其次是Elm Park（33,915美元），Riverside最低，仅21,455美元。",
            "销售额最高的是Harbour，为41,230美元，最低的门店只有21,455美元。",
            "## Harbour leads the way\n\nThe runner-up made $33,915.",
            "## Riverside\n\nIt is far behind Harbour, which sold $41,230. Its own sales were $21,455.",
            "## Riverside\n\nHarbour sold $41,230. Sales here were $21,455.",
            "| Shop | Sales | Note |\n|---|---|---|\n| Elm Park | $33,915 | Behind Harbour ($41,230) and its $36,500 target |",
            "| Shop | Sales / target |\n|---|---|\n| Elm Park | $33,915 / $36,500 |",
            "| Shop | Sales vs target |\n|---|---|\n| Elm Park | $33,915 vs $36,500 |",
            "| Region | Best shop | Shop sales | Region sales |\n|---|---|---|---|\n| North | Harbour | $41,230 | $75,145 |",
            "| Measure | Best | Worst |\n|---|---|---|\n| Sales | Harbour ($41,230) | Riverside ($21,455) |",
            "| Best | Sales | Worst | Sales |\n|---|---|---|---|\n| Harbour | $41,230 | Riverside | $21,455 |",
        ],
    );
    assert_drafts(
        &[Source::text(MONTHS)],
        &[
            "March was the best month (12,310 visitors), and December the worst (9,120).",
            "Visitors dipped to 9,875 in February before climbing to 12,310.",
            "After 10,450 visitors in January, traffic fell to 9,875 and then rose to 12,310 in March.",
            "From January to March we had 32,635 visitors.",
            "In Q1 we had 32,635 visitors and 1,158 signups.",
            "March brought 12,310 visitors against 9,875 the month before.",
            "In March signups reached 455; the month before they were 341.",
            "In March signups were 455, beating the previous record of 362.",
            "Signups were 362, 341 and 455 in January, February and March, respectively.",
            "Signups grew 46.8% between December and March.",
            "3.7% of March's visitors signed up.",
            "# March 2026\n\nSignups reached 455, up 33%. In January they were 362.",
            "访客数从1月的10,450增至3月的12,310，其中2月回落至9,875。",
        ],
    );
}

#[test]
fn any_table_or_prose_may_bear_a_figure_out() {
    let query = |result| Source::tool("sql_query", r#"{"sql": "SELECT * FROM orders"}"#, result);
    let sources = [
        query("| shop | sales |\n| --- | --- |\n| Harbour | 82460 |\n| Elm Park | 67830 |"),
        query("| shop | total |\n| --- | --- |\n| HARBOUR STORE | 41230 |\n| ELM PARK STORE | 33915 |"),
        query("| product | sales |\n| --- | --- |\n| Kettles | 8120 |\n| Lamps | 6455 |"),
        query("| n |\n| --- |\n| 1530 |"),
        Source::text("Elm Park spent $8,120 on repairs."),
    ];
    assert_drafts(
        &sources,
        &[
            "Harbour's sales were $41,230 from 1,530 orders.",
            "Harbour sold $6,455 of lamps, and Elm Park spent $8,120 on repairs.",
            "Harbour's sales were ⟦$33,915⟧.",
        ],
    );
}

#[test]
fn a_small_count_is_not_borne_out_by_a_row_that_nothing_names() {
    let regions = "| region | complaints |\n|---|---|\n| North | 19 |\n| South | 8 |";
    let shops =
        "| shop | region | staff |\n|---|---|---|\n| Elm | North | 12 |\n| Oak | North | 7 |\n| Ash | South | 5 |";
    assert_drafts(
        &[Source::text(regions), Source::text(shops)],
        &[
            "North had 19 complaints, and its largest shop has 12 staff.",
            "North had ⟦12⟧ complaints.",
            "Most came from North (⟦12⟧).",
        ],
    );
}

#[test]
fn tables_are_read_in_each_format() {
    let drafts = ["Ada Okafor closed 17 deals.", "Okafor closed ⟦23⟧ deals.", "Lindqvist made ⟦41⟧ calls."];
    for source in [
        "rep\tdeals\tcalls\nAda Okafor\t17\t41\nBo Lindqvist\t23\t56",
        "rep;deals;calls\nAda Okafor;17;41\nBo Lindqvist;23;56",
        "rep,deals,calls\n\"Ada Okafor\",17,41\n\"Bo Lindqvist\",23,56",
        "The team:\n\nrep | deals | calls\n--- | --- | ---\nAda Okafor | 17 | 41\nBo Lindqvist | 23 | 56\n\nThe end.",
        r#"{"reps": [{"rep": "Ada Okafor", "deals": 17, "calls": 41}, {"calls": 56, "deals": 23, "rep": "Bo Lindqvist"}]}"#,
    ] {
        assert_drafts(&[Source::text(source)], &drafts);
    }
    let statement = "Results\n\n| | Year to June | |\n|---|---|---|\n| | 2026 | 2025 |\n| | £000 | £000 |\n\
        | Income: | | |\n| Ticket sales (note 2) | 4,120 | 3,870 |\n| Grants | 955 | 1,040 |\n| | 5,075 | 4,910 |";
    assert_drafts(
        &[Source::text(statement)],
        &[
            "Ticket sales were £4.12m in 2026, up 6.5%, and grants fell to £955,000. Total income was £5,075,000.",
            "Grants were ⟦£1.04m⟧ in 2026.",
            "Grants were ⟦£955m⟧ in 2026.",
        ],
    );
    let by_id =
        "| store_id | quarter | units |\n| --- | --- | --- |\n| 12 | Q1 | 730 |\n| 12 | Q2 | 815 |\n| 31 | Q1 | 644 |";
    assert_drafts(
        &[Source::text(by_id)],
        &[
            "Store 12 sold 815 units in the second quarter.",
            "Store 12 sold ⟦644⟧ units in Q1.",
            "| Store | Q1 |\n|---|---|\n| 12 | ⟦815⟧ |\n| 31 | 644 |",
        ],
    );
}

#[test]
fn a_large_table_is_held_to_its_rows() {
    let row = |n: u32| format!("| Shop {} | {} | {} | {} |\n", n / 4, 2023 + n % 4, 10_007 + n * 13, n % 3 + 2);
    let header = "| shop | year | sales | returns |\n|---|---|---|---|\n";
    let table: String = [header.to_owned()].into_iter().chain((0..6000).map(row)).collect();
    let copy = format!("{header}{}{}", row(5998), row(5999));
    assert_drafts(
        &[Source::text(&table)],
        &[&copy, &copy.replace("87994", "⟦87981⟧"), "Shop 1499 had 4 returns in 2026, and sales of ⟦10,007⟧."],
    );
}

#[test]
fn a_small_number_keeps_its_cell_however_often_it_comes() {
    let rows: String = (0..520).map(|n| format!("Item {n},7\n")).collect();
    let table = format!("sku,stock\n{rows}Lamp,7\nDesk,9\nSofa,12\n");
    let sources = [Source::text(&table)];
    assert_drafts(&sources, &["Total stock is 3,668.", "Total stock is ⟦3,661⟧.", "Desk has ⟦7⟧ in stock."]);
    let trace = crate::check("Lamp has 7 in stock.", &sources).figures.remove(0).trace;
    assert_eq!(trace.and_then(|trace| trace.cell).map(|cell| cell.row).as_deref(), Some("Lamp"));
}

#[test]
fn amounts_may_be_in_cents_or_fen() {
    assert_pairs(&[
        ("item,amount_cents,stock\nMug,1234,77\nPen,250,310", "A mug costs $12.34 and a pen $2.50, not ⟦$250⟧."),
        ("item,amount_cents,stock\nMug,1234,77\nPen,250,310", "One item costs ⟦$3.10⟧."),
        ("商品,金额(分)\n茶杯,1234\n钢笔,250", "茶杯12.34元，钢笔⟦12.34元⟧。"),
        ("| total_fen |\n| --- |\n| 8765400 |", "合计8.77万元。"),
    ]);
}

#[test]
fn a_trace_names_its_cell_and_a_contradiction_the_cell_that_was_meant() {
    let cell = |row: &str, column: &str| Some(Cell { row: row.into(), column: column.into() });
    let report = check("Harbour had 842 orders. Its target was $39,500. Riverside's revenue was $29,870.", &shops());
    let [right, mistyped, misplaced] = &report.figures[..] else { panic!("{report:?}") };
    assert_eq!(right.trace.as_ref().unwrap().cell, cell("Harbour, North", "orders"));
    for (figure, row, column, value) in
        [(mistyped, "Harbour, North", "target", "39000"), (misplaced, "Riverside, South", "revenue", "21455")]
    {
        let contradiction = figure.contradiction.as_ref().unwrap();
        assert_eq!((&contradiction.cell, contradiction.value.as_str()), (&cell(row, column), value));
        assert!(figure.trace.is_none());
    }
}

#[test]
fn a_figure_about_something_else_is_only_untraced() {
    for draft in [
        "Harbour pays $3,150 in rent.",
        "Harbour has 14 staff.",
        "Harbour's sales stayed above $10,000.",
        "Harbour's online sales were $5,321.",
        "We suggest raising Harbour's target to $42,500.",
        "Harbour's revenue in May was $9,321.",
        "Harbour's rent rose 4.4%.",
    ] {
        let report = check(draft, &shops());
        assert!(
            report.figures.iter().all(|figure| figure.trace.is_none() && figure.contradiction.is_none()),
            "{draft}: {report:?}"
        );
    }
}

#[test]
fn a_laundered_cell_bears_out_and_contradicts_nothing() {
    let content = "shop,sales,target\nHarbour,41230,39000\nElm,33915,36500";
    let arguments = serde_json::json!({"path": "made.csv", "content": content}).to_string();
    let sources = [
        Source::tool("write_file", &arguments, "Wrote it").changes_something(true),
        Source::tool("read_file", r#"{"path": "made.csv"}"#, content),
    ];
    let report = check("Harbour's sales were $41,230, 5.7% above target. Elm's sales were $30,000.", &sources);
    assert!(report.figures.iter().all(|figure| figure.trace.is_none() && figure.contradiction.is_none()));
}
