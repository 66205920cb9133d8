//! Amounts in hundredths of a currency, against sources in whole units or in hundredths.

use super::{assert_drafts, assert_pairs};
use crate::Source;

#[test]
fn a_cell_in_whole_units_bears_out_pence_and_cents() {
    assert_drafts(
        &[Source::text("press,pages,cost_per_page\nAlder,5200,0.074\nBirch,6100,0.128")],
        &[
            "Alder cost 7.4p per page, and Birch 12.8p.",
            "Alder cost 7.4 pence for every page.",
            "Birch cost 12.8¢ per page, or about 13 cents.",
            "Alder cost ⟦12.8p⟧ per page.",
            "Alder cost ⟦74p⟧ per page.",
        ],
    );
}

#[test]
fn a_source_may_give_the_hundredths_themselves() {
    assert_pairs(&[
        ("press,cost_per_page\nAlder,7.4\nBirch,12.8", "Alder cost 7.4p per page."),
        ("A stamp costs 85p.", "A stamp costs £0.85."),
        ("A stamp costs £0.85.", "A stamp costs 85p."),
        ("A stamp costs £85.", "A stamp costs ⟦85p⟧."),
    ]);
}

#[test]
fn fen_are_money_only_beside_a_price() {
    assert_pairs(&[
        ("产品,单件成本\n纸杯,0.074\n纸碗,0.128", "纸杯单件成本7.4分，纸碗为12.8分钱。"),
        ("产品,单件成本\n纸杯,0.074\n纸碗,0.128", "纸杯单件成本⟦12.8⟧分。"),
        ("班级,及格率\n甲班,0.86\n乙班,0.91", "甲班平均⟦86⟧分。"),
    ]);
}

#[test]
fn not_each_p_is_a_penny() {
    assert_pairs(&[("We close at 17:00.", "We close at 5p.m. today."), ("Height: 720 lines", "The video is 720p.")]);
}
