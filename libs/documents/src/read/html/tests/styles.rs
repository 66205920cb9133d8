use proptest::prelude::*;

use super::{check, read};
use crate::tests::seeded;

#[test]
fn the_text_of_boxes_does_not_run_together() {
    check(&[
        ("<div style='display:flex'><span>Qty</span><span>12</span><b>500</b></div>", "Qty 12 | **500**"),
        ("<style>.row{display:grid}</style><p class=row>12<a>500</a> <a>7</a>", "12 | 500 | 7"),
        ("<i style='display:inline-block'>30</i><span style='display:inline-block'>40</span>", "*30* | 40"),
        ("<style>b{display:block}</style><b>10</b><b>20</b>", "**10**\n\n**20**"),
        ("<span style='margin-right:2em'>10</span>20", "10 | 20"),
    ]);
}

#[test]
fn digits_do_not_join_where_styles_are_unknown() {
    let numbers = "<p class=row><span>12</span><span>500</span>";
    for styles in [
        "<link rel=stylesheet href=a.css>",
        "<script src=a.js></script>",
        "<style>@import 'a.css';</style>",
        "<style>.row > * {float:left}</style>",
        "<style>@media (width > 9em) {.row {display:flex}}</style>",
    ] {
        assert_eq!(read(&format!("{numbers}{styles}")), "12 | 500", "{styles}");
    }
    check(&[
        (numbers, "12500"),
        ("<link rel=stylesheet><u>1</u>2<span>.5</span><sup>3</sup> <span>k</span>g", "12.5^3 kg"),
        ("<link rel=stylesheet><pre><span>1</span><span>2</span></pre>", "```\n12\n```"),
    ]);
}

#[test]
fn simple_rules_strike_raise_and_hide() {
    let css = "<!-- /* } */ .old{text-decoration:line-through} SPAN.c , #x {vertical-align:super} .h{display:none} -->";
    let page = "<a class='a old'>$199</a> $149<span class=c>99</span> <a class=c>a</a><a id=x>b</a><p class=h>5";
    assert_eq!(read(&format!("<style>{css}</style>{page}")), "~~$199~~ $149^99 a^b");
    assert_eq!(read(&format!("{page}<STYLE media=screen>{css}</STYLE>")), "~~$199~~ $149^99 a^b");
}

#[test]
fn the_strongest_rule_wins_and_none_hides_on_doubt() {
    for (css, is_shown) in [
        (".a{visibility:hidden}", false),
        (".a.b{display:none} .a{display:block}", false),
        (".a{display:none!important} #c{display:block}", false),
        (".a{display:none} div p{display:block} .a::before{display:block} div .z{display:block}", false),
        (".a{display:none} .b{display:block}", true),
        (".a.z, .a .b, .a:hover, .a[x], .a::after, div > .a, .a > {display:none}", true),
        ("@media print {.a{display:none}}", true),
        (".z{.a{display:none}}", true),
        (".a{display:none} @media (min-width:9em) {.a{display:block}}", true),
        (".a{display:none} :checked ~ .a{display:block}", true),
        (".a{display:none; &.b{display:block}}", true),
        ("html, body{display:none}", true),
    ] {
        assert_eq!(read(&format!("<style>{css}</style><p class='a b' id=c>5")) == "5", is_shown, "{css}");
    }
    check(&[
        ("<!-- <style>p{display:none}</style> --><noscript><style>p{display:none}</style></noscript><p>5", "5"),
        ("<style>p{display:none}</style><p style='display:block'>5", "5"),
        ("<style media=print>p{display:none}</style><template><style>p{display:none}</style></template><p>5", "5"),
        ("<style>.tab{display:none}</style><script>a()</script><div class=tab><h3>b</h3></div><p class=tab>c", "### b"),
    ]);
}

#[test]
fn a_stylesheet_past_the_limits_counts_as_unknown() {
    let rules: String = (0..600).map(|number| format!(".z{number}.a{{display:block}}")).collect();
    assert_eq!(read(&format!("<style>.a{{display:none}}{rules}</style>1<span class=a>2</span>")), "1 | 2");
    assert_eq!(read(&format!("<style>{}</style>5", "a{".repeat(100_000))), "5");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_stylesheet_that_hides_nothing_loses_no_text(css in r#"([{}();:,.#>'"\[\]\\ é]|/\*|@a|p|display:flex){0,30}"#) {
        prop_assert_eq!(read(&format!("<style>{css}</style><p>5")), "5");
    }
}
