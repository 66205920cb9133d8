//! What the words of a heading say that its column holds.

use super::assert_drafts;
use crate::Source;

#[test]
fn a_character_within_a_chinese_word_is_no_cue() {
    let costs = "部门,差旅费,增值税,应收账款,应付账款
华东,61240,12345,88120,54310
华南,38470,23418,71935,40277
华北,47915,17760,65402,33859";
    assert_drafts(
        &[Source::text(costs)],
        &[
            "华东应收账款为88,120元，应付账款为54,310元。",
            "华东应收账款为⟦54,310元⟧。",
            "华东差旅费占41.5%。",
            "华东增值税占23.1%。",
            "华东增值税为⟦61,240元⟧。",
            "| 部门 | 应收账款 | 差旅费 |\n|---|---|---|\n| 华东 | 88,120 | 61,240 |\n| 华南 | ⟦40,277⟧ | 38,470 |",
        ],
    );
}

#[test]
fn a_character_that_is_a_word_still_heads_a_change() {
    for heading in ["同比增", "增量", "涨跌幅", "差值"] {
        let table = format!("门店,销售额,{heading}\n朝阳店,61240,1375\n海淀店,38470,-2465");
        assert_drafts(&[Source::text(&table)], &["海淀店减少2,465元。", "海淀店增加⟦2,465元⟧。"]);
    }
}

#[test]
fn the_last_noun_tells_a_count_from_an_amount() {
    let table = |name: &str| format!("region,{name}_2025,{name}_2026\nNorth,55110,61240\nSouth,41980,38470");
    for amount in ["order_total", "customer_revenue", "customers_revenue", "unit_sales", "订单总额"] {
        assert_drafts(&[Source::text(&table(amount))], &["North rose by $6,130.", "North fell by ⟦$6,130⟧."]);
    }
    for count in ["total_orders", "orders_total", "order_count", "units_sold", "number_of_sales", "订单总数"] {
        assert_drafts(&[Source::text(&table(count))], &["North rose by 6,130.", "North rose by ⟦$6,130⟧."]);
    }
}

#[test]
fn a_column_of_percentages_holds_no_fractions() {
    assert_drafts(
        &[Source::text("shop,sales,change_pct\nHarbour,61240,0.4\nElm,38470,-6.2\nMill,47915,3.1")],
        &["Harbour rose 0.4%.", "Harbour rose ⟦40%⟧.", "Mill rose ⟦310%⟧."],
    );
    assert_drafts(
        &[Source::text("shop,change_pct\nHarbour,0.4\nMill,1.25")],
        &["Harbour rose 40%, and Mill rose 125%."],
    );
}

#[test]
fn a_rate_may_be_a_price() {
    let table = |name: &str| format!("role,{name}_2025,{name}_2026\nAnalyst,50,57\nDesigner,80,92");
    for price in ["hourly_rate", "rate_per_day", "rate_usd"] {
        assert_drafts(
            &[Source::text(&table(price))],
            &["The Analyst rate rose 14%.", "The Analyst rate rose by $7.", "The Analyst rate rose ⟦7%⟧."],
        );
    }
    assert_drafts(&[Source::text(&table("retention_rate"))], &["The Analyst rate rose 7 points to 57%."]);
}

#[test]
fn a_count_may_look_like_a_year() {
    assert_drafts(
        &[Source::text("shop,sales,orders\nHarbour,61240,1950\nElm,38470,1312"), Source::text("It is 2026.")],
        &[
            "Harbour had 1950 orders.",
            "Elm had ⟦1950⟧ orders.",
            "Elm有⟦1950⟧个订单。",
            "Elm's 2026 sales were $38,470.",
            "Elm 2026 sales were ⟦$61,240⟧.",
        ],
    );
}
