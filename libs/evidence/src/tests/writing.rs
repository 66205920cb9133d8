//! The ways in which people write one figure.

use crate::{How, Kind, Source, check};

use super::{assert_drafts, assert_pairs};

#[test]
fn a_report_gives_each_figure_its_kind_place_and_source() {
    let sources = [Source::text("Today is 2026-03-01."), Source::text("Notes\nRevenue was 1234567 USD, up 18%.\nEnd")];
    let draft = "By March 1, 2026 we made **$1.2M**, 18% more, in 14 shops. Yes, 14.";
    let report = check(draft, &sources);
    let found: Vec<_> = report.figures.iter().map(|figure| (&draft[figure.range.clone()], figure.kind)).collect();
    let count = ("14", Kind::Number);
    assert_eq!(found, [("March 1, 2026", Kind::Date), ("$1.2M", Kind::Money), ("18%", Kind::Percent), count, count]);
    let trace = report.figures[1].trace.as_ref().unwrap();
    assert_eq!((trace.source, &*trace.excerpt, &trace.how), (1, "Revenue was 1234567 USD, up 18%.", &How::Rounded));
    assert_eq!(report.unverified(), ["14"]);
}

#[test]
fn separators_scales_and_words_do_not_change_a_number() {
    assert_pairs(&[
        ("1234567.5", "1,234,567.50 or 1.234.567,50 or 1 234 567,5 or 1'234'567.5 or 12,34,567.5"),
        ("1200", "1.2k, twelve hundred, one thousand two hundred, １２００, not ⟦1.3k⟧"),
        ("3400000", "3.4 million, $3.4M, 3,4 Mio. €, 340万, not ⟦3.4 billion⟧ or ⟦34 million⟧"),
        ("Sales were $1.2 billion.", "Sales were $1,200 million, not ⟦$1.2 million⟧ or ⟦$1.2⟧."),
        ("Sales were $1.2 million.", "Sales were ⟦$1.2 billion⟧, or ⟦€1.2 million⟧."),
        ("Revenue (in thousands): 4,520", "Revenue was $4.52 million, not ⟦$4.52 billion⟧."),
        ("twenty-nine shops", "29 shops, not ⟦thirty-nine⟧"),
        ("rate: 0.18", "18%, 18 percent, eighteen per cent, 百分之十八, not ⟦1.8%⟧"),
        ("It fell by 5%.", "Change: -5%, or 500 bps"),
        ("Between 3 million and 5 million came.", "3-5 million came, not ⟦7 million⟧."),
        ("from 10% to 15%", "10–15%, not ⟦12⟧ to 15%"),
        ("Es waren zwölf Filialen und drei Lager.", "Wir haben 12 Filialen und 3 Lager."),
        ("Filialen: 12", "Wir haben zwölf Filialen, nicht ⟦zwanzig⟧."),
    ]);
}

#[test]
fn chinese_numerals_and_discounts_are_read() {
    assert_pairs(&[
        ("35000", "3.5万元，三万五千元，三万五，不是⟦3.5亿元⟧"),
        ("120000000", "1.2亿，1亿2000万，不是⟦1.2万⟧"),
        ("Members get 20% off.", "会员打八折，不是⟦七折⟧。"),
        ("全场八五折", "Everything is 15% off, not ⟦25%⟧ off."),
        ("share: 0.3", "占三成，不是⟦四成⟧"),
        ("没有数字", "四川的一些客户十分满意，万一有问题，我们一起解决。第三季度继续。"),
    ]);
}

#[test]
fn a_number_may_be_rounded_to_the_precision_shown() {
    assert_drafts(
        &[Source::text("revenue,margin,visitors\n134567.89,0.18449,12431")],
        &[
            "$134,568, $134.6k, $135k, about $130,000, over $130,000, nearly $135,000",
            "⟦$134,567.98⟧, ⟦$134.5k⟧, ⟦$136k⟧, over ⟦$140,000⟧, under ⟦$130,000⟧",
            "18%, 18.4%, 18.45%, not ⟦18.5%⟧ or ⟦19%⟧",
            "about 12,000 visitors, or 12,400 visitors, but not ⟦12,000⟧ visitors",
        ],
    );
}

#[test]
fn dates_and_times_match_in_any_form() {
    assert_drafts(
        &[Source::text("due 2026-03-04 17:00")],
        &[
            "March 4, 2026; 4 March 2026; Mar 4th; 04.03.2026; 3/4/26; 4. März 2026; 2026年3月4日; March 2026; in 2026",
            "⟦March 5, 2026⟧; ⟦4 March 2025⟧; ⟦April 2026⟧; ⟦2026年4月3日⟧; in ⟦2025⟧",
            "5 pm, 5:00 PM, 5 p.m., 17 Uhr, 17.00 Uhr, 下午5点, five o'clock",
            "⟦5 am⟧, ⟦5:30 pm⟧, ⟦18:00⟧, 上午⟦5点⟧",
            "Fällig am 4.3.2026, also am 04.03. um 17:00.",
        ],
    );
}

#[test]
fn numbers_that_name_or_order_things_are_no_figures() {
    for draft in [
        "1. Plan\n2. Build\n\n## 3.1 Costs\n\n(4) Ship\n\n**5.** Rest",
        "Q3, H1, B2B, FY2025, COVID-19, 5G, v1.2.3, #12 and sales_2024.csv",
        "See Table 2, section 4, step 3, passages 1 and 2 [3], and page 12.",
        "Here is a summary in 120 words. One of the two sides won the Final Four in week 11.",
        "Run `head -n 20`:\n```sql\nSELECT 42\n```",
    ] {
        assert_eq!(check(draft, &[]).figures, [], "{draft}");
    }
}

#[test]
fn links_and_quotations_need_a_source_too() {
    let page =
        "See https://www.example.com/pricing/ now. Ada said: We will not raise our prices this year, come what may.";
    assert_drafts(
        &[Source::text(page)],
        &[
            "[Prices](https://example.com/pricing#top), and http://example.com/pricing.",
            "[Plans](⟦https://example.com/plans⟧), <⟦https://example.org/pricing⟧>",
            "She said “we will not raise our prices … come what may”, and \"We will not raise our prices.\"",
            "She said \"⟦we will raise our prices this year⟧\" of the \"premium plan\".",
            "Sie sagte: „⟦Wir werden die Preise nicht erhöhen⟧“.",
        ],
    );
}

#[test]
fn a_number_may_not_lose_the_scale_that_its_source_states() {
    assert_pairs(&[
        ("All figures in millions. Revenue 450.", "Revenue was $450 million, not ⟦$450⟧."),
        ("All figures in millions. Revenue 450.", "Revenue (in millions): $450"),
        ("All figures in millions, except per share. Earnings 4.50.", "Each share earned $4.50."),
        (r#"{"revenue_millions": 4.5, "price": 12}"#, "At $12, revenue was $4.5 million, not ⟦$4.50⟧."),
        ("region,revenue_k,price\nNorth,450,19\nSouth,310,21", "At $19, North made $450K, not ⟦$450⟧."),
        (r#"{"cost_per_million": 4.5, "price_b": 12}"#, "They cost $4.50 and $12."),
        ("region,margin\nA,0.064\nB,0.05", "A's margin is 6.4%, not ⟦0.064%⟧."),
        ("region,margin_pct,rate\nA,0.064,0.25", "A's margin is 0.064%, and its rate 0.25%."),
    ]);
}

#[test]
fn a_figure_that_is_said_to_be_exact_is_not_rounded() {
    assert_drafts(
        &[Source::text("Revenue $1,209,000")],
        &["$1,200,000, exactly $1,209,000.00", "exactly ⟦$1,200,000⟧", "⟦$1,200,000.00⟧"],
    );
}

#[test]
fn fractions_in_words_and_spans_of_hours_are_read_whole() {
    assert_pairs(&[
        ("Revenue $250,000", "Revenue was a quarter of a million dollars, or a quarter million."),
        ("Revenue $243,100", "Revenue was nearly a quarter of a million dollars."),
        ("Revenue $1,000,000", "Revenue was ⟦a quarter of a million dollars⟧."),
        ("Revenue $750,000", "Revenue was three quarters of a million."),
        ("We waited an hour and a half.", "They waited 90 minutes, or 1.5 hours."),
        ("We waited 90 minutes.", "They waited an hour and a half."),
        ("We waited 60 minutes.", "They waited ⟦an hour and a half⟧."),
        ("Add 2 cups and ½ tsp.", "Add 2 cups and a half teaspoon."),
        ("Geöffnet 9:00-18:30.", "Geöffnet von 9 bis 18:30 Uhr, also von 9 bis 18.30 Uhr."),
        ("17:0-21:0", "Dienstags von 17 bis 21 Uhr geöffnet, nicht von ⟦16⟧ bis 21 Uhr."),
        ("Open 9:0-14:30", "Open 9-2:30, from 9 to 2:30, not ⟦8⟧-2:30."),
        ("Room 12, at 14:30", "Room 12 - 2:30"),
    ]);
}

#[test]
fn a_flag_names_the_whole_figure_without_its_markup() {
    let draft = r"\$98,200, 7&nbsp;%, 2,4 Billionen Euro, 555-123-4567 or (555) 123-4568";
    assert_eq!(
        check(draft, &[]).unverified(),
        ["$98,200", "7\u{a0}%", "2,4 Billionen Euro", "555-123-4567", "(555) 123-4568"]
    );
    for source in ["Call 1-805-555-0142.", "Call 805 555 0142.", "phone: +1 (805) 555-0142", "phone: 8055550142"] {
        assert_drafts(&[Source::text(source)], &["Call (805) 555-0142 or 805.555.0142, not ⟦805-555-0143⟧."]);
    }
}

#[test]
fn a_long_repetition_hides_nothing_around_it() {
    let source = format!("Rent is $950. {} Tax is $310. {} Fees are $42.", "5% ".repeat(9000), "1-2-万".repeat(9000));
    assert_drafts(&[Source::text(&source)], &["Rent is $950, tax $310, fees $42 and growth 5%, not ⟦6%⟧."]);
}
