//! Business reports made from tables, with the sums that a writer adds.

use crate::{How, Source, check};

use super::{assert_drafts, assert_pairs};

const SALES: &str = "region,orders,revenue_2024,revenue_2025\n\
    North,412,120000.00,134500.50\nSouth,388,98000.00,91140.00\nWest,157,45250.00,61300.25\n";

#[test]
fn a_figure_may_follow_in_one_step_from_its_sentence() {
    assert_pairs(&[
        ("budget 120000, spent 134500", "We spent $134,500 of $120,000: $14,500, or 12.1%, too much."),
        ("budget 120000, spent 134500", "We spent $134,500 of $120,000: ⟦$15,400⟧, or ⟦14%⟧, too much."),
        ("budget 120000, spent 134500", "We spent $134,500. The budget was $120,000. That is ⟦$14,500⟧ more."),
        ("spent 134500", "We spent $134,500 of ⟦$120,000⟧, so ⟦$14,500⟧ too much."),
        ("seats 25, price $49", "25 seats at $49 cost $1,225."),
        ("price $80, discount 15%", "At 15% off, $80 becomes $68."),
        ("tickets 240, late 36", "36 of 240 tickets (15%) were late."),
        ("a 410, b 220, c 135", "With 410, 220 and 135, the total is 765, not ⟦756⟧."),
        ("before 31%, after 38%", "It rose from 31% to 38%, by 7 percentage points."),
    ]);
    let report = check("$134,500 is $14,500 over $120,000.", &[Source::text("120000 134500")]);
    assert_eq!(report.figures[1].trace.as_ref().unwrap().how, How::Derived("$134,500 minus $120,000".into()));
}

#[test]
fn a_table_may_add_changes_shares_and_totals() {
    let table = "| Region | 2024 | 2025 | Change | Share |\n|---|---|---|---|---|\n\
        | North | $120,000 | $134,501 | +12.1% | 46.9% |\n\
        | South | $98,000 | $91,140 | -7.0% | 31.8% |\n\
        | West | $45,250 | $61,300 | +35.5% | 21.4% |\n\
        | **Total** | **$263,250** | **$286,941** | +9.0% | 100% |\n\nRevenue grew 9.0% to $286,941 in 3 regions.";
    let wrong_change = table.replace("+35.5%", "+⟦33.5%⟧");
    let wrong_row = "| Region | Orders |\n|---|---|\n| North | ⟦388⟧ |\n| West | 157 |";
    let wrong_total = "- North: 412 orders\n- South: 388 orders\n- West: 157 orders\n\nTotal: ⟦967⟧ orders";
    let total = wrong_total.replace("⟦967⟧", "957");
    assert_drafts(&[Source::text(SALES)], &[table, &wrong_change, wrong_row, wrong_total, &total]);
}

#[test]
fn a_row_may_be_compared_with_the_one_above() {
    let result =
        "| month | revenue |\n| --- | --- |\n| 2025-01 | 48210.5 |\n| 2025-02 | 52975.25 |\n| 2025-03 | 47102 |";
    let table = "| Month | Revenue | Change |\n|---|--:|--:|\n\
        | Jan 2025 | $48,211 | |\n| Feb 2025 | $52,975 | +9.9% |\n| Mar 2025 | $47,102 | −11.1% |";
    assert_drafts(
        &[Source::text(result)],
        &[
            table,
            &table.replace("11.1%", "⟦12.5%⟧"),
            "Of the three months, the top 2 months made over $48k. We have no data for ⟦six⟧ months.",
            "In drei Monaten war der Februar mit 53 T€ am stärksten.",
            "| 月份 | 收入（万元） |\n|---|---|\n| 1月 | 4.82 |\n| 2月 | 5.30 |\n| 合计 | 10.12 |\n\n1-3月共三个月。",
        ],
    );
}

#[test]
fn a_report_may_be_in_another_language_than_its_data() {
    assert_drafts(
        &[Source::text(SALES)],
        &[
            "North led in 2025 with $134.5K from 412 orders, up 12% on $120K. West grew 1.35x, from $45,250 to $61,300.",
            "Der Norden stieg von 120.000 € auf 134.500,50 € (+12,1 %), bei 412 Aufträgen. Der Süden kam auf rund 91 Tsd. €.",
            "Im 1. Halbjahr und im 3. Quartal lag der Westen auf Platz 3, mit 61,3 Tsd. Euro.",
            "Der Norden erzielte ⟦143.500,50 €⟧ bei ⟦421⟧ Aufträgen, der Westen ⟦61,3 Mio⟧. Euro.",
            "| Region | Umsatz |\n|---|---|\n| Nord | 134.500,50 € |\n| Süd | 91.140 € |\n| Summe | 225.640,50 € |",
            "一、概况\n2025年北区收入13.45万元，较2024年的12万元增长12.1%，共412笔订单。三个区域中，西区约6.1万元。",
            "北区收入⟦134.5万元⟧，共⟦421⟧笔订单，增长⟦15%⟧。",
        ],
    );
    assert_pairs(&[
        (
            "Monat;Umsatz;Menge\n01.2025;1.234,50;17\n02.2025;980,00;9",
            "February 2025 made €980, after €1,234.50 from 17 sales.",
        ),
        ("单位：万元\n门店,收入\n上海,356.8\n北京,1204", "Shanghai made ¥3.568 million, Beijing ¥12.04 million."),
        ("id,qty,price\n7,120,345\n8,15,200", "We sold 120 at $345, not ⟦120,345⟧."),
        ("shop,sales\nElm,910\nOak,870", "| # | Shop | Sales |\n|---|---|---|\n| 1 | Elm | 910 |\n| 2 | Oak | 870 |"),
        ("s1,2025-01-04,120,345\ns2,2025-01-05,15,200\n[Page 2 of 2.]", "We sold 120 at $345."),
        ("name,amount\nAcme,\"1,204.50\"", "Acme owes $1,204.50."),
        ("month,churn\n2025-01,0.034\n2025-02,0.041", "Churn rose from 3.4% in January 2025 to 4.1%, by 0.7 points."),
    ]);
}

#[test]
fn a_writer_may_count_rows_and_the_things_that_it_names() {
    assert_drafts(
        &[Source::text(SALES)],
        &["We sell in 3 regions.", "We sell in ⟦5⟧ regions.", "There are four risks: cost, time, staff and law."],
    );
}

#[test]
fn a_change_is_reckoned_from_where_it_starts() {
    assert_drafts(
        &[Source::text("Sales: 100 then 125.")],
        &[
            "Sales rose from 100 to 125, up 25%.",
            "Sales fell to 100 from 125, down 20%.",
            "Sales rose from 100 to 125, up ⟦20%⟧.",
            "Sales rose from 100 to 125, up ⟦80%⟧.",
            "Sales rose from 100 to 125, up ⟦125%⟧.",
            "Sales were 125 against 100, an ⟦80%⟧ increase.",
            "Sales fell from 125 to 100, or to 80% of the peak.",
        ],
    );
    assert_pairs(&[
        ("before $400, rise $60", "Sales rose by $60 from $400, up 15%."),
        ("shops 120, closed 18", "We had to close 18 of our 120 shops, a 15% drop."),
    ]);
}

#[test]
fn an_item_may_follow_from_those_above_it() {
    assert_drafts(
        &[Source::text("project,budget,spent\nApollo,120000,138500\nBorealis,80000,60000")],
        &[
            "- Budget: $120,000\n- Spent: $138,500\n- Overrun: $18,500",
            "- **Apollo**\n  - **Budget:** $120,000\n  - **Spent:** $138,500\n  - **Overrun:** $18,500 (15.4%)",
            "- Budget: $80,000\n- Spent: $60,000\n- Remaining: $20,000 (25%)",
            "- Budget: $120,000\n- Spent: $138,500\n- Overrun: ⟦$19,500⟧",
            "- Budget: $80,000\n- Spent: $60,000\n- Rent: ⟦$20,000⟧",
        ],
    );
}

#[test]
fn a_column_that_groups_the_rows_is_counted_by_its_values() {
    let csv = "region,payment\nNorth,120\nNorth,120\nSouth,120\nSouth,340\nWest,340\nWest,340\n";
    let markdown: String = csv.lines().map(|row| format!("| {} |\n", row.replace(',', " | "))).collect();
    for table in [csv, &markdown] {
        assert_drafts(
            &[Source::text(table)],
            &[
                "The data covers 3 regions in 6 rows, with 6 payments.",
                "There are ⟦6⟧ regions.",
                "We have ⟦six⟧ regions.",
            ],
        );
    }
}
