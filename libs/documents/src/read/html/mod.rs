use encoding_rs::Encoding;
use htmd::element_handler::{Context, HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, Options};
use htmd::{Element, HtmlToMarkdown};
use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, NodeData, RcDom};
use url::Url;

use super::{Budget, table};
use crate::Error;

const MAX_BYTES: usize = 32 << 20;
const MAX_DEPTH: usize = 2_000;
const MAX_SPAN: usize = 50;
/// How far into a page its charset may be declared, by the HTML standard.
const CHARSET_BYTES: usize = 1024;
const CHUNK_BYTES: usize = 8192;
/// A noncharacter, which tells the page's backslashes from those that the converter adds.
const OWN_BACKSLASH: &str = "\u{FDD0}";
const UNSEEN: [&str; 7] = ["script", "style", "noscript", "template", "svg", "iframe", "canvas"];

/// The charset that a `<meta>` tag declares.
pub fn charset(page: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&page[..page.len().min(CHARSET_BYTES)]).to_lowercase();
    start.split("<meta").skip(1).find_map(|tag| {
        let (_, rest) = tag.split('>').next()?.split_once("charset")?;
        let label = rest.split(['=', '"', '\'', ' ', ';', '/']).find(|word| !word.is_empty())?;
        Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
    })
}

pub fn markdown(html: &str, address: Option<Url>, budget: Budget) -> Result<String, Error> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder().options(options).skip_tags(UNSEEN.to_vec());
    let converter = converter.add_handler(vec!["table"], data_table).add_handler(vec!["img"], image);
    let converter = converter.add_handler(vec!["sup", "sub", "del", "s", "strike"], set_apart).build();
    let root = parse(&html.replace('\\', OWN_BACKSLASH), budget)?;
    prepare(&root, address);
    // The text is searched and quoted, not rendered, so R&D must not become R\&D. Only a table's bars stay escaped.
    let escaped = converter.convert(&root)?.replace("\\|", &format!("{OWN_BACKSLASH}|"));
    Ok(escaped.replace('\\', "").replace(OWN_BACKSLASH, "\\"))
}

/// Drops the elements that the page hides, and makes its links absolute.
fn prepare(root: &Handle, mut base: Option<Url>) {
    let mut waiting = vec![root.clone()];
    while let Some(node) = waiting.pop() {
        node.children.borrow_mut().retain(|child| !is_hidden(child));
        waiting.extend(node.children.borrow().iter().rev().cloned());
        let NodeData::Element { name, attrs, .. } = &node.data else { continue };
        for link in attrs.borrow_mut().iter_mut().filter(|attribute| &*attribute.name.local == "href") {
            let Some(target) = base.as_ref().and_then(|base| base.join(&link.value).ok()) else { continue };
            if &*name.local == "base" {
                base = Some(target);
            } else if !link.value.starts_with('#') {
                link.value = target.as_str().into();
            }
        }
    }
}

fn is_hidden(node: &Handle) -> bool {
    let NodeData::Element { name, attrs, .. } = &node.data else { return false };
    let hides = |attribute: &html5ever::Attribute| match &*attribute.name.local {
        "hidden" => &*attribute.value != "until-found",
        "style" => attribute.value.to_lowercase().replace(' ', "").contains("display:none"),
        _ => false,
    };
    // A page that hides all of itself does so only until its scripts have run.
    !matches!(&*name.local, "html" | "body") && attrs.borrow().iter().any(hides)
}

/// Parses bit by bit, because the parser's time grows with the square of the depth.
fn parse(mut html: &str, budget: Budget) -> Result<Handle, Error> {
    if html.len() > MAX_BYTES {
        return Err(Error::too_large(format!("it has more than {} MB of HTML", MAX_BYTES >> 20)));
    }
    let too_deep = || Error::damaged(format!("its elements are nested more than {MAX_DEPTH} deep"));
    let dom = RcDom::default();
    let root = dom.document.clone();
    let mut parser = html5ever::parse_document(dom, Default::default());
    while !html.is_empty() {
        let (chunk, rest) = html.split_at(html.ceil_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        html = rest;
        budget.check(0)?;
        let mut open = std::iter::successors(Some(root.clone()), |node| node.children.borrow().last().cloned());
        if open.nth(MAX_DEPTH).is_some() {
            return Err(too_deep());
        }
    }
    parser.finish();
    let below = |level: &Vec<Handle>| {
        let children: Vec<Handle> = level.iter().flat_map(|node| node.children.borrow().clone()).collect();
        (!children.is_empty()).then_some(children)
    };
    match std::iter::successors(Some(vec![root.clone()]), below).nth(MAX_DEPTH) {
        Some(_) => Err(too_deep()),
        None => Ok(root),
    }
}

/// Unmarked, 10² would read as 102, and an old price would run into the new.
fn set_apart(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let text = handlers.walk_children_content(element.node, element.context);
    Some(match element.node.tag_name() {
        _ if text.trim().is_empty() => text.into(),
        Some("sup") => format!("^{text}").into(),
        Some("sub") => format!("_{text}").into(),
        _ => format!("~~{text}~~").into(),
    })
}

/// A picture is its description. Its address, which may be the whole picture, would only fill the prompt.
fn image(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    element.node.attr("alt").filter(|alt| !alt.trim().is_empty()).map(|alt| format!("[Image: {}]", alt.trim()).into())
}

/// Keeps rows together even where there is no `<th>`, and keeps cells in their columns where others span.
fn data_table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let is_layout = |node: &Node<'_>| matches!(node.tag_name(), Some("table" | "h1" | "h2" | "pre"));
    if element.node.children().iter().any(|child| child.find(is_layout).is_some()) {
        return Some(format!("\n\n{}\n\n", handlers.walk_children_content(element.node, element.context)).into());
    }
    let mut caption = String::new();
    let mut grid = Grid::default();
    for part in element.node.children().iter() {
        match part.tag_name() {
            Some("caption") => caption = handlers.walk_children_content(&part, Context::INLINE),
            _ => part.children().iter().for_each(|row| grid.add(&row, handlers)),
        }
    }
    Some(format!("\n\n{}\n\n{}\n", caption.trim(), table(&grid.rows)).into())
}

#[derive(Default)]
struct Grid {
    rows: Vec<Vec<String>>,
    /// For each column, the first row that no cell from above reaches into.
    free_from: Vec<usize>,
}

impl Grid {
    fn add(&mut self, row: &Node<'_>, handlers: &dyn Handlers) {
        let mut cells = Vec::new();
        for cell in row.children().iter().filter(|cell| matches!(cell.tag_name(), Some("td" | "th"))) {
            while self.free_from.get(cells.len()).is_some_and(|free| *free > self.rows.len()) {
                cells.push(String::new());
            }
            let span = |name| cell.attr(name).and_then(|span| span.parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN);
            let start = cells.len();
            let end = cells.len() + span("colspan");
            cells.push(handlers.walk_children_content(&cell, Context::BLOCK));
            cells.resize(end, String::new());
            self.free_from.resize(self.free_from.len().max(end), 0);
            self.free_from[start..end].fill(self.rows.len() + span("rowspan"));
        }
        if !cells.is_empty() {
            self.rows.push(cells);
        }
    }
}
