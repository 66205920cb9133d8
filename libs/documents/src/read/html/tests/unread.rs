//! What the text cannot hold is named.

use super::{check, read};
use crate::tests::{assert_has, assert_lacks};

#[test]
fn a_drawing_gives_its_labels() {
    let chart = "<svg><desc>x</desc><defs><text>x</text></defs><g>x<text>1<tspan>25</tspan></text>
                 <text>2020<tspan x=0>85</tspan></text></g><text display=none>x</text></svg>a";
    assert_eq!(read(chart), "[Drawing, of which only the labels are read: 125 | 2020 | 85] a");
}

#[test]
fn a_picture_is_named_unless_it_adorns_the_page() {
    check(&[
        ("<img src='a/fig.png?v=1'><img src='data:image/png,a'>", "[Image, not read: fig.png][Image, not read]"),
        ("<iframe src=x.html>a</iframe>", "[Embedded content, not read: x.html]"),
        ("<canvas><p>a</canvas>", "[Canvas, not read]"),
        ("<svg width=500><title>Sales</title></svg>", "[Image: Sales]"),
        ("a<img alt=''><img width=16><iframe height=0></iframe><svg viewBox='0 0 24 24'></svg><i class=fa-x></i>", "a"),
    ]);
    let gallery = read(&"<img src=a.jpg>".repeat(40));
    assert_eq!(gallery.matches("a.jpg").count(), 5);
    assert_has(gallery, "[Further pictures that are not read: 35.]");
}

#[test]
fn an_icon_is_named_where_a_cell_has_nothing_else() {
    let page = "<table><td><svg width=16><path/></svg><td><i class='fa fa-check'></i><td><img src=no.gif width=9>
                <td><svg width=16 aria-label=Yes></svg><td><svg width=16></svg>5<td><img src=spacer.gif></table>";
    let row = "| [Icon, not read] | [Icon, not read: fa fa-check] | [Icon, not read: no.gif] | [Image: Yes] | 5 |  |";
    assert_has(read(page), row);
}

#[test]
fn a_page_that_a_script_draws_says_so() {
    assert_has(read("<title>Shop</title><div></div><script>a()</script>"), "Shop\n\n[The page has no text.");
    assert_has(read("<p>Menu<div id=root>Loading…</div><script src=a.js></script>"), "[A script may draw more");
    check(&[("<p>a<script>b()</script>", "a"), ("<p></p>", "")]);
}

#[test]
fn a_page_that_ends_within_a_table_says_so() {
    let table = "<table><tr><td>a<td>1200<tr><td>b<td>34";
    for end in ["", "</td></tr>", "</t"] {
        assert_has(read(&format!("{table}{end}")), "[The file breaks off within a table");
    }
    for end in ["</table>", "</BODY></HTML>\n"] {
        assert_lacks(read(&format!("{table}{end}")), "breaks off");
    }
}
