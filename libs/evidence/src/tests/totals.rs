//! Which rows are totals, and which figures are given as totals or as means.

use super::{assert_drafts, assert_pairs};
use crate::Source;

fn shops(first: &str) -> String {
    format!("name,sales\n{first},61240\nElm,38470\nMill,47915\n")
}

#[test]
fn a_word_for_all_within_a_name_makes_no_total() {
    for name in ["All-Purpose Flour", "All Saints", "Better Together", "All other", "总部", "总务", "华润公司"]
    {
        assert_drafts(
            &[Source::text(&shops(name))],
            &["Total sales were $147,625.", "Mill made up 32.5% of sales.", "Mill made up ⟦78.2%⟧ of sales."],
        );
    }
    assert_drafts(
        &[Source::text("客户,销售额\n北京分公司,61240\n上海分公司,38470\n广州分公司,47915")],
        &["销售额合计147,625元。", "北京分公司占41.5%。", "北京占41.5%。", "上海分公司销售额为⟦47,915元⟧。"],
    );
}

#[test]
fn a_total_is_known_by_its_words_or_by_its_values() {
    for name in ["Total", "All", "All shops", "All names", "All depots", "Total retail", "全公司", "全部渠道"] {
        assert_drafts(
            &[Source::text(&format!("{}{name},147625", shops("Harbour")))],
            &["Mill made up 32.5% of sales.", "Mill made up ⟦16.2%⟧ of sales.", "Sales came to ⟦$295,250⟧."],
        );
    }
}

#[test]
fn one_row_is_not_the_total() {
    assert_drafts(
        &[Source::text(&shops("Harbour"))],
        &[
            "Total sales were ⟦$61,240⟧.",
            "Harbour's total sales were $61,240.",
            "## Harbour\nTotal sales were $61,240.",
        ],
    );
    assert_pairs(&[
        (&format!("{}Nationwide,147625", shops("Harbour")), "Total sales were $147,625."),
        (&shops("Harbour").replace("sales", "total_sales"), "Total sales were $61,240."),
        (&shops("Harbour"), "Total sales were $61,240, the highest of any shop."),
        ("item,2026\nTurnover,61240\nRent,8130", "Total sales were $61,240."),
    ]);
}

#[test]
fn a_sum_is_not_the_mean() {
    assert_drafts(
        &[Source::text(&shops("Harbour"))],
        &[
            "Average sales per shop were $49,208.",
            "Average sales per shop were ⟦$147,625⟧.",
            "平均销售额为⟦147,625元⟧。",
            "The average rose, and sales were $147,625.",
            "It was a month of above-average sales of $147,625.",
        ],
    );
    assert_pairs(&[(&shops("Harbour").replace("sales", "daily_sales"), "Average daily sales were $147,625.")]);
}
