mod styles;
mod unread;

use proptest::prelude::*;
use url::Url;

use super::tree::ROOT;
use super::*;
use crate::tests::{assert_has, assert_lacks, seeded};
use crate::{text, text_from};

fn read(page: &str) -> String {
    text("a.html", page.as_bytes()).unwrap()
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (page, expected) in cases {
        assert_eq!(read(page), *expected, "{page}");
    }
}

#[test]
fn a_page_becomes_markdown_with_its_cells_in_their_columns() {
    let markdown = read(
        "<style>p {}</style><script>hidden()</script><h1>Q&amp;A</h1><img src='data:x' alt='A chart'>
        <table><tr><td>Region<td>Item<td>Sum<tr><td rowspan=2>North<td>a|b<td>1<tr><td>Tea<td>2
        <tr><td colspan=2>All<td>3</table>",
    );
    assert_has(&markdown, "# Q&A\n\n[Image: A chart]\n");
    assert_has(&markdown, "| North | a\\|b | 1 |\n| North | Tea | 2 |\n| All |  | 3 |");
    assert_lacks(markdown, "hidden");
}

#[test]
fn prose_keeps_its_blocks_and_marks() {
    check(&[
        ("<p>a <b>b </b><i>c</i><b></b><p>d<br>e<br><br>f<hr>", "a **b** *c*\n\nd\ne\n\nf\n\n* * *"),
        ("<blockquote>a<br>b</blockquote><h3>c <code>d</code></h3>", "> a\n> b\n\n### c `d`"),
        ("<pre><code class='language-py'>if a:\n\n  <b>b</b>\n</code></pre>c", "```py\nif a:\n\n  b\n```\n\nc"),
        ("<pre>```</pre>", "````\n```\n````"),
        ("<p>&nbsp;</p><p>1&nbsp;200&nbsp;<span>€</span>", "1\u{A0}200 €"),
        ("<span style='display:block'>1</span><span>2</span><div style='display:inline'>3</div>", "1\n\n23"),
        ("<math><mfrac><msup><mi>x</mi><mn>2</mn></msup> <mn>3</mn></mfrac></math>", "(x^2) /(3)"),
    ]);
}

#[test]
fn a_list_has_the_numbers_that_a_browser_shows() {
    check(&[
        (
            "<ol start=7><li>a<ul><li>b</ul><li hidden>x<li>c<li value=20>d<li>e</ol>f",
            "7. a\n   - b\n8. c\n20. d\n21. e\n\nf",
        ),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ol type=a start=26><li>a<li>b</ol><ol type=I start=14><li>c</ol>", "z. a\naa. b\n\nXIV. c"),
    ]);
}

#[test]
fn a_style_strikes_raises_or_hides_text() {
    check(&[
        ("<span style='TEXT-DECORATION: underline line-through'>$20</span>$15", "~~$20~~$15"),
        ("12<span style='vertical-align:super'>3</span>4 H<font style='vertical-align: sub'>2</font>", "12^3 4 H_2"),
        ("12<span style='position:relative;top:-3.5pt;font-size:6pt'>1</span>", "12^1"),
        ("1.5<span style='visibility:hidden'>00</span><i style='display: none !important'>9</i>", "1.5"),
        ("<del><p>1<p>2</del>", "~~1~~\n\n~~2~~"),
        ("<body style='display:none'>a<template>b</template>", "a"),
        (
            "<table><tr style='text-decoration:line-through'><td>a<td style='vertical-align:sub'>1</table>",
            "| ~~a~~ | ~~1~~ |\n| --- | --- |",
        ),
    ]);
}

#[test]
fn a_form_shows_what_is_filled_in() {
    check(&[
        ("<input type=checkbox checked>Yes<input type=RADIO>No", "☒ Yes ☐ No"),
        (
            "1<input value=250><input type=hidden value=7><input type=password value=8><textarea>a</textarea>",
            "1 | 250 a",
        ),
        ("<select><option>10<option selected>20</select><select><option>30<option>40</select>", "20 | 30"),
        ("<select multiple><option selected>a<option>b<optgroup><option selected>c</select>", "a, c"),
    ]);
}

#[test]
fn links_are_resolved_and_given_once() {
    let address = Url::parse("https://a.invalid/b/c").unwrap();
    let read = |page: &str| text_from(&address, "a.html", page.as_bytes()).unwrap();
    assert_eq!(
        read("<a href=d><p>e</p><p>f</p></a> <a href='#g'>h</a><a href=i></a>"),
        "[e](https://a.invalid/b/d)\n\nf\n\n[h](#g)[link](https://a.invalid/b/i)"
    );
    assert_eq!(read("<p><a href=#a>b</a><p><a href=#a>c</a>"), "[b](#a)\n\n[c](#a)");
    assert_eq!(read("<base href='/x/'><a href=d>e</a>"), "[e](https://a.invalid/x/d)");
}

#[test]
fn broken_markup_is_mended_as_in_a_browser() {
    check(&[
        ("<b>1<p>2</b>3", "**1**\n\n**2**3"),
        ("<table>stray<tr><td>a<td>b</table>", "stray\n\n| a | b |\n| --- | --- |"),
        ("<p hidden>a<p>b<!-- c -->d", "bd"),
    ]);
}

#[test]
fn a_declared_charset_counts() {
    assert_eq!(text("a.html", b"<meta charset=windows-1251>\xA3\xB9").unwrap(), "Ј№");
}

#[test]
fn a_merged_amount_stands_once_and_a_label_in_each_row() {
    let page =
        "<table><tr><th>Year<th>Shop<th>Rent<th>Cap<th>Note<tr><td rowspan=0>2024<td>Quay<td rowspan=2><b>1,200</b>
                <td rowspan=2>$1.5M<td><p>10<p>20<br>30<tr><td>Hill<td>x<tbody><tr><td>2025</table>";
    let expected = "| 2024 | Quay | **1,200** | $1.5M | 10<br>20<br>30 |\n\
                    | 2024 | Hill | [merged with the cell above] | [merged with the cell above] | x |\n| 2025 |";
    assert_has(read(page), expected);
}

#[test]
fn a_table_has_its_parts_in_the_order_shown() {
    check(&[
        (
            "<table><caption>In €</caption><tfoot><tr><td>All<td>3<tbody><tr><td>a<td>3<thead><tr><td colspan=2>Sales</table>",
            "In €\n\n| Sales |  |\n| --- | --- |\n| a | 3 |\n| All | 3 |",
        ),
        ("<table><tr><td>a<td><table><tr><td>1<td>2</table></table>", "| a | 1<br>2 |\n| --- | --- |"),
    ]);
    assert_has(read("<table><tr><td colspan=60>a<td>b"), &format!("| a |{} b |", "  |".repeat(59)));
}

#[test]
fn a_table_that_lays_out_the_page_is_read_as_prose_around_its_data() {
    let page = "<table><tr><td>Menu<td><h1>Sales</h1><table><tr><td>a<td>1<tr><td>b<td>2</table>
                <tr><td>c<td>3</tr>\n<tr hidden><td>x</tr><tr><td>d<td>4<tr><td>The end</table>";
    let expected =
        "Menu\n\n# Sales\n\n| a | 1 |\n| --- | --- |\n| b | 2 |\n\n| c | 3 |\n| --- | --- |\n| d | 4 |\n\nThe end";
    assert_eq!(read(page), expected);
}

#[test]
fn the_tree_of_a_dense_table_is_a_few_times_its_size() {
    let page = format!("<table>{}", "<tr><td>14</td><td>7</td></tr>\n".repeat(1_000));
    assert!(Page::open(page.clone().into()).unwrap().tree.bytes() < 5 * page.len());
}

#[test]
fn a_page_that_multiplies_itself_is_refused() {
    let refusal = |page: String| text("a.html", page.as_bytes()).unwrap_err().to_string();
    let label = "a".repeat(1 << 20);
    assert_has(
        refusal(format!("<table><tr><td rowspan=0>{label}{}", "<tr><td>1".repeat(30))),
        "the web page is too large (it gives more than",
    );
    let open: String = (0..500).map(|number| format!("<b id={number}>")).collect();
    assert_has(refusal(format!("<p>{open}{}", "<p>a".repeat(2_000))), "too many elements open");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn each_word_of_any_markup_is_read_once(
        tags in prop::collection::vec("</?(b|a href=x|p|table|tr|td|td colspan=2|caption|li|ol|pre|h1|sup|div|br|tfoot)>", 0..40),
    ) {
        let page: String = tags.iter().enumerate().map(|(place, tag)| format!("{tag}w{place}w")).collect();
        let tree = Page::open(page.clone().into()).unwrap().tree;
        for id in tree.descendants(ROOT) {
            prop_assert!(tree.children(tree.parent(id).unwrap()).any(|child| child == id));
        }
        let markdown = read(&page);
        for place in 0..tags.len() {
            prop_assert_eq!(markdown.matches(&format!("w{place}w")).count(), 1, "{}", markdown);
        }
    }
}
