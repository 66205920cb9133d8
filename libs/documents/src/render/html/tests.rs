use std::collections::HashSet;

use proptest::prelude::*;

use crate::render::samples::*;
use crate::{Doubt, Origin, Report, Source, SourcePicture, Standing};

#[track_caller]
fn check(html: &str, present: &[&str], absent: &[&str]) {
    for part in present {
        assert!(html.contains(part), "no {part} in {html}");
    }
    for part in absent {
        assert!(!html.contains(part), "{part} in {html}");
    }
}

/// The page without its head, whose stylesheet names every class.
fn body(report: &Report) -> String {
    report.html().split_once("<body>").unwrap().1.into()
}

fn fragment(report: &Report) -> String {
    report.html_fragment(&|file| format!("/files/{}", file.name), &[])
}

fn values_of<'a>(attribute: &str, html: &'a str) -> Vec<&'a str> {
    html.split(&format!(" {attribute}=\"")).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn a_figure_has_its_source_in_a_tip_and_the_query_is_held_once() {
    let page = body(&report("Net was 4,120, then 3,900.", &[("4,120", traced()), ("3,900", traced())]));
    let figure = "<span tabindex=\"0\">4,120<button type=\"button\" popovertarget=\"q:1\" \
                  data-tip=\"sales.xlsx, row Harbour, column net\" data-more=\"Query\"></button></span>";
    check(&page, &[figure, "<div popover id=\"q:1\">"], &["<mark", "Unverified"]);
    assert_eq!(page.matches("select net from sales where net &lt; 9").count(), 1);
}

#[test]
fn an_unverified_figure_is_marked_also_in_code_or_a_link_and_named_at_the_end() {
    let figures = [("11", unverified()), ("22", traced()), ("33", unverified()), ("44", unverified())];
    let page = body(&report("11 `22 33` [44](#a)", &figures));
    let present = [
        "<mark tabindex=\"0\">11<span data-tip=\"Unverified: no source was found\">",
        "<mark tabindex=\"0\"><code>22 33</code><span data-tip=\"22: sales.xlsx, row Harbour, column net\n33: Unv",
        "<a href=\"#a\"><mark>44<span data-tip",
        "<li><mark>11</mark>; <mark>33</mark>; <mark>44</mark>: no source was found</li>",
    ];
    check(&page, &present, &[]);
}

#[test]
fn the_labels_are_in_the_language_of_the_report() {
    let page = report("本月净额为 97 元。", &[("97", unverified())]).html();
    check(&page, &["<html lang=\"zh-CN\">", "<title>报告</title>", "未经核实：未找到来源", ">查询<", ">关闭<"], &[]);
}

#[test]
fn sources_of_one_name_share_a_line_and_a_withheld_one_shows_no_query() {
    let mut report = report("A", &[]);
    report.sources.push(Source { query: Some("select 2".into()), ..report.sources[0].clone() });
    report.sources.push(Source { origin: Origin::Withheld, query: Some("secret".into()) });
    let page = body(&report);
    check(&page, &[">Query 1<", ">Query 2<", "<li>A source that is not shown</li>"], &["secret"]);
    assert_eq!(page.matches("<li>").count(), 2);
}

#[test]
fn figures_from_a_picture_lead_to_it_and_the_page_holds_it_once() {
    let read_from = |address: &str| {
        let pictures = vec![SourcePicture { name: "bill.png".into(), address: Some(address.into()) }];
        Standing::Unverified(Doubt { pictures, ..Doubt::default() })
    };
    let held = || read_from("data:image/png;base64,iVBORw==");
    let figures = [("11", held()), ("22", held()), ("33", read_from("https://a.example/b.png"))];
    for text in ["11 22 33", "11 22 33 ![Bill](out/map.png)"] {
        let page = body(&Report { files: vec![file("map.png", b"\x89PNG")], ..report(text, &figures) });
        check(&page, &["22<a href=\"#picture:1\"", "<img id=\"picture:1\""], &["a.example"]);
        assert_eq!(page.matches("<img").count(), 1);
    }
}

#[test]
fn a_chart_parts_the_sentence_that_it_stands_in() {
    let page =
        body(&report("# A ![](c.svg) B\n\n**See ![Up 4%](c.svg) here**\n\n![Alone](c.svg)", &[("4%", traced())]));
    let present = [
        "</h1><figure><figcaption>Net sales</figcaption><div class=\"r-chart\"><svg",
        "<p><strong>See </strong></p><figure><figcaption>Up <span tabindex=\"0\">4%",
        "Source: sales.xlsx</p></figure>\n<p><strong> here</strong></p>",
    ];
    check(&page, &present, &["<p></p>"]);
}

#[test]
fn a_page_holds_each_file_once_and_judges_a_picture_by_its_bytes() {
    let text = "![Map](out/map.png) ![Again](out/map.png) ![Plan](out/plan) ![Fake](out/fake.png) [it](out/fake.png)";
    let svg = b"<?xml version='1.0'?>\n<svg onload='x()'/>";
    let files = vec![file("map.png", b"\x89PNG"), file("plan", svg), file("fake.png", b"<html><svg>")];
    let page = body(&Report { files, ..Report::new(text) });
    let present = [
        "src=\"data:image/png;base64,iVBORw==\" alt=\"Map\"",
        "<a href=\"#picture:1\">Again</a>",
        "src=\"data:image/svg+xml;base64,",
        "<a href=\"#file:3\">Fake</a> <a href=\"#file:3\">it</a>",
        "download=\"fake.png\" href=\"data:application/octet-stream;base64,",
    ];
    check(&page, &present, &["onload"]);
    assert_eq!(page.matches("base64,").count(), 3);
}

#[test]
fn a_fragment_gets_its_files_by_address_and_shares_no_id() {
    let text = "# A {#main}\n\n[up](#main) ![Map](out/map.PNG) ![Rows](out/a.csv)\n\n| n |\n|-:|\n| 1 |";
    let first = Report { files: vec![file("map.PNG", b""), file("a.csv", b"")], ..report(text, &[]) };
    let html = fragment(&first);
    check(
        &html,
        &["src=\"/files/map.PNG\"", "<a download=\"a.csv\" href=\"/files/a.csv\">Rows</a>"],
        &["style", "data:"],
    );
    let ids = values_of("id", &html);
    assert_eq!(values_of("href", &html)[0], format!("#{}", ids[0]));
    let second = fragment(&Report { text: format!("{text}\n\nMore"), ..first });
    assert!(values_of("id", &second).iter().all(|id| *id != "main" && !ids.contains(id)));
}

#[test]
fn a_heading_takes_no_id_that_is_in_use() {
    let page = body(&report("# A {#q:1}\n# B {#q-1}\n# C\n# C\n# D {#c}\n# ?\n[up](#q:1)", &[]));
    assert_eq!(values_of("id", &page), ["q-1", "q-1-1", "c", "c-1", "c-2", "section", "q:1"]);
    assert_eq!(values_of("href", &page), ["#q-1"]);
}

#[test]
fn a_footnote_is_numbered_and_linked_whatever_its_label() {
    let page = body(&Report::new("A[^q:1]\n\n[^Q:1]: Note"));
    check(&page, &["<sup><a href=\"#note:1\">1</a></sup>", "id=\"note:1\"><p><sup>1</sup> Note</p>"], &[]);
}

#[test]
fn numbers_stand_right_and_only_long_words_wrap() {
    let page = body(&Report::new(
        "| Shop | Net | Code |\n|-|-|:-|\n| The shop by the old harbour | -1,200 | 7 |\n| Mill | — | 8 |",
    ));
    let row = "<td class=\"r-wrap\">The shop by the old harbour</td><td class=\"r-right\">-1,200</td><td>7</td>";
    check(&page, &["<th class=\"r-right\">Net</th>", row, "<div class=\"r-scroll\">"], &[]);
    let wide = ["| a ", "|-", "| 1,234,567 "].map(|cell| cell.repeat(13) + "|\n").concat();
    check(&body(&Report::new(wide)), &["<div class=\"r-scroll r-sideways\">"], &[]);
}

#[test]
fn json_is_shown_as_code_with_its_figures() {
    let page = body(&report("{\n  \"a\": \"*b* <i>\",\n\n  \"n\": 97\n}", &[("97", unverified())]));
    check(&page, &["<pre><code>{\n  &quot;a&quot;: &quot;*b* &lt;i&gt;&quot;,\n\n", "<mark tabindex=\"0\">97"], &[]);
}

#[test]
fn a_mail_has_only_what_mail_programs_show() {
    let text =
        "11 and 22 ![Net](c.svg) ![Map](out/map.png) ![Map](out/map.png) [the rows](out/a.csv) ![Plan](out/p.svg)";
    let files = vec![file("map.png", b"\x89PNG"), file("a.csv", b"a"), file("p.svg", b"<svg>broken")];
    let report = Report { files, ..report(text, &[("11", traced()), ("22", unverified())]) };
    let mail = report.mail_body();
    let present = [
        "11 and <span style=",
        "</span>: no source was found",
        "the rows (a.csv)",
        "Plan (p.svg)",
        "<li>sales.xlsx</li>",
    ];
    check(&mail.html, &present, &["<svg", "<style", "class=", "data-tip", "select net", "data:", "<button"]);

    let is_drawn = report.charts[0].chart.png(report.language()).is_some();
    assert_eq!(mail.html.contains(">Harbour</td>"), !is_drawn);
    assert_eq!(mail.pictures.len(), 1 + usize::from(is_drawn));
    let attached: HashSet<String> = mail.pictures.iter().map(|picture| format!("cid:{}", picture.id)).collect();
    assert_eq!(values_of("src", &mail.html).into_iter().map(String::from).collect::<HashSet<_>>(), attached);
}

#[test]
fn twenty_thousand_figures_take_a_few_megabytes() {
    let text = format!("| a | b |\n|-|-|\n{}", "| 41 | 41 |\n".repeat(10_000));
    let page = report(&text, &vec![("41", traced()); 20_000]).html();
    assert_eq!(page.matches("data-tip=").count(), 20_000);
    assert!(page.len() < 4 << 20, "{}", page.len());
}

/// Checks that tags are closed in order, and that none stands where a browser would move it.
fn assert_well_formed(html: &str) {
    let mut open = Vec::new();
    for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()).filter(|tag| !tag.ends_with('/')) {
        let name = tag.split(' ').next().unwrap();
        if let Some(name) = name.strip_prefix('/') {
            assert_eq!(open.pop(), Some(name), "{html}");
            continue;
        }
        let is_block = ["p", "div", "figure", "ul", "ol", "pre", "blockquote", "hr", "h1"].contains(&name);
        let is_in = |names: &[&str]| open.iter().any(|outer| names.contains(outer));
        assert!(!(is_block && is_in(&["p", "h1", "h2", "em", "strong", "del", "a", "mark"])), "{html}");
        assert!(!(["a", "button"].contains(&name) && is_in(&["a"])), "{html}");
        if !["br", "hr", "img"].contains(&name) {
            open.push(name);
        }
    }
    assert!(open.is_empty(), "{html}");
}

#[test]
fn the_title_is_the_first_heading_or_else_the_subject() {
    let page = |text| Report { subject: "Q1 <draft>".into(), ..Report::new(text) }.html();
    check(&page("Only words."), &["<title>Q1 &lt;draft&gt;</title>"], &[]);
    check(&page("# Sales & costs\n\nWords."), &["<title>Sales &amp; costs</title>"], &["draft"]);
}

#[test]
fn a_caption_that_repeats_the_heading_above_it_is_left_out() {
    for (text, has_caption) in [
        ("## Net **Sales**:\n\n![Net sales](c.svg)", false),
        ("## Net sales\n\n![](c.svg)", false),
        ("## Map\n\n![Map](out/map.png)", false),
        ("## Net sales\n\nWords.\n\n![Net sales](c.svg)", true),
        ("## Net\n\n![Net sales](c.svg)", true),
    ] {
        let page = body(&Report { files: vec![file("map.png", b"\x89PNG")], ..report(text, &[]) });
        assert_eq!(page.contains("<figcaption"), has_caption, "{text}");
    }
    let doubted = report("## Up 4%\n\n![Up 4%](c.svg)", &[("4%", traced()), ("4%", unverified())]);
    check(&body(&doubted), &["<figcaption>Up <mark"], &[]);
}

#[cfg(feature = "pictures")]
#[test]
fn a_mail_shows_an_svg_as_pixels_at_its_own_size() {
    let files = vec![file("p.svg", br#"<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40"/>"#)];
    let mail = Report { files, ..Report::new("![Plan](out/p.svg)") }.mail_body();
    check(&mail.html, &["width=\"90\" src=\"cid:"], &[]);
    assert_eq!(mail.pictures[0].media_type, "image/png");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_markdown_gives_well_formed_html_that_loads_nothing(text in markdown()) {
        let standings = [unverified(), traced()].into_iter().cycle();
        let figures: Vec<_> = text.matches("41").zip(standings).collect();
        let report = Report { files: vec![file("map.png", b"\x89PNG")], ..report(&text, &figures) };
        let html = fragment(&report);
        assert_well_formed(&html);
        check(&html, &[], &["<script", "<b ", "src=\"http", "href=\"javascript"]);
        let ids = values_of("id", &html).into_iter().filter(|id| id.starts_with('r')).collect::<Vec<_>>();
        prop_assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
    }
}
