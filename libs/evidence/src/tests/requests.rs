//! What a draft may say of the team's own requests: fetches that failed, questions and searches.

use super::assert_drafts;
use crate::Source;

const ADDRESS: &str = r#"{"url": "https://example.com/error-page"}"#;

#[test]
fn a_failed_fetch_bears_out_its_status_and_address_where_the_draft_says_that_it_failed() {
    let error = "HTTP 404 Not Found from https://example.com/moved after 37 tries";
    let drafts = [
        "The page at https://example.com/error-page returned 404.",
        "We could not fetch https://example.com/error-page (HTTP 404).",
        "- [Prices](https://example.com/error-page): 404 Not Found",
        "The price list gave a 404 error.",
        "页面 https://example.com/error-page 无法访问，返回 404。",
        "Prices rose, see ⟦https://example.com/error-page⟧.",
        "Sales failed to grow (⟦https://example.com/error-page⟧).",
        "They have ⟦404⟧ shops, says ⟦https://example.com/error-page⟧.",
        "It costs ⟦$404⟧. The total is ⟦404⟧.",
        "The page returned ⟦503⟧.",
        "We could not fetch ⟦https://example.com/moved⟧ in ⟦37⟧ tries.",
    ];
    assert_drafts(&[Source::failed("fetch_url", ADDRESS, error)], &drafts);
    let silent = Source::failed("fetch_url", ADDRESS, "no answer in 45 seconds");
    assert_drafts(&[silent], &["https://example.com/error-page timed out after ⟦45⟧ seconds."]);
}

#[test]
fn no_other_error_is_a_source() {
    let failed =
        Source::failed("sql_query", r#"{"sql": "SELECT x FROM t WHERE d = '2026-03'"}"#, "HTTP 404: 8153 rows");
    assert_drafts(&[failed], &["It returned ⟦404⟧ for ⟦8,153⟧ rows up to ⟦31 March 2026⟧."]);
}

#[test]
fn a_question_asserts_nothing_but_its_figures_are_checked() {
    let drafts = [
        "The open point is “why did the northern shops fall behind?”",
        "我们要问：“为什么北方的门店落后了这么多？”",
        "We ask \"can we keep sales above $8,153 next time?\"",
        "We ask \"can we keep sales above ⟦$9,400⟧ next time?\"",
        "Ada said “⟦We have lost our best customer. Who is next?⟧”",
    ];
    assert_drafts(&[Source::text("Sales were $8,153.")], &drafts);
}

#[test]
fn words_that_were_really_searched_for_or_asked_may_be_quoted_as_such() {
    let search = Source::tool("web_search", r#"{"query": "acme plans to close its northern shops"}"#, "No results.");
    let question = r#"{"question": "Please name the region that you mean."}"#;
    let drafts = [
        "A search for “acme plans to close its northern shops” found nothing.",
        "A search for “⟦acme plans to open more southern shops⟧” found nothing.",
        "The paper reports that “⟦acme plans to close its northern shops⟧”.",
        "Our search found a page that says “⟦acme plans to close its northern shops⟧”.",
        "We asked: “Please name the region that you mean.”",
    ];
    assert_drafts(&[search, Source::tool("ask_human", question, "North.")], &drafts);
}
