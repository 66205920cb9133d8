//! A figure beside a link must be on that page.

use super::assert_drafts;
use crate::Source;

#[test]
fn a_figure_beside_a_link_is_on_its_page() {
    let results = "1. Ferry news\nhttps://c.example/ferry\nThe ferry carried 7,340 cars.\n\n\
        2. Port news\nhttps://d.example/port\nThe port handled 2,915 ships.";
    let sources = [
        Source::tool(
            "fetch_url",
            r#"{"url": "https://a.example/rail"}"#,
            "Rail fares average $48. See https://e.example",
        ),
        Source::tool("fetch_url", r#"{"url": "https://b.example/bus"}"#, "Bus fares average $23."),
        Source::tool("web_search", r#"{"query": "transport"}"#, results),
        Source::text("route,fare\nOurs,31\nTheirs,37"),
    ];
    assert_drafts(
        &sources,
        &[
            "Rail costs $48 ([source](https://a.example/rail)) and the bus $23 ([source](https://b.example/bus)).",
            "Rail costs ⟦$48⟧ ([source](https://b.example/bus)) and the bus ⟦$23⟧ ([source](https://a.example/rail)).",
            "[One page](https://a.example/rail) says $48, and [another](https://b.example/bus) $23.",
            "Fares are $48 and $23 (https://a.example/rail, https://b.example/bus).",
            "Rail costs ⟦$48⟧. [Source](https://b.example/bus)",
            "Rail at $48 is $25 dearer than the bus at $23 [1](https://a.example/rail) [2](https://b.example/bus).",
            "The ferry carried 7,340 cars (https://c.example/ferry).",
            "The ferry carried ⟦7,340⟧ cars (https://d.example/port).",
            "Our $31 is below [the $48 of rail](https://a.example/rail).",
            "The bus costs $23 (https://e.example).",
        ],
    );
}
