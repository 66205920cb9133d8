//! Markdown to other formats. A model wrote the Markdown, so nothing in it may run or load anything.

#[cfg(feature = "ooxml")]
mod docx;
#[cfg(feature = "ooxml")]
mod docx_parts;

mod figures;

use std::collections::HashMap;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

#[cfg(feature = "ooxml")]
pub use docx::docx;

use figures::Marks;
pub use figures::{Figure, SourcePicture};

#[cfg(not(feature = "ooxml"))]
pub fn docx(_markdown: &str) -> Result<Vec<u8>, crate::Error> {
    Err(crate::Error::no_ooxml())
}

/// A whole page that needs no other file. A heading's id is its `{#id}`, or else its words joined by hyphens.
pub fn html(markdown: &str, title: &str, figures: &[Figure]) -> String {
    let body = html_fragment(markdown, figures);
    format!(
        "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n<main>\n{body}</main>\n</body>\n</html>\n",
        escape(title),
        include_str!("page.css"),
    )
}

/// The text and the list of its sources, for a page of the caller's own.
pub fn html_fragment(markdown: &str, figures: &[Figure]) -> String {
    let mut body = String::new();
    let marks = Marks::new(figures);
    pulldown_cmark::html::push_html(&mut body, events(markdown, &marks).into_iter());
    body + &marks.list()
}

/// The document with raw HTML as text, pictures as links, unsafe links as their words, and an id on each heading.
fn events<'a>(markdown: &'a str, marks: &Marks) -> Vec<Event<'a>> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES;
    let mut events = Vec::new();
    let mut open_links = Vec::new();
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        let event = match event {
            // The only way to break a line in a table's cell.
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => Some(Event::HardBreak),
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let dest_url =
                    if link_type == LinkType::Email { format!("mailto:{dest_url}").into() } else { dest_url };
                let is_kept = is_safe(&dest_url) && !open_links.contains(&true);
                open_links.push(is_kept);
                is_kept.then_some(Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, title, id }))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                (open_links.pop() == Some(true)).then_some(Event::End(TagEnd::Link))
            }
            other => Some(other),
        };
        if let Some(event) = event {
            marks.push(event, markdown, range, open_links.contains(&true), &mut events);
        }
    }
    name_headings(&mut events);
    events
}

fn is_safe(address: &str) -> bool {
    match address.split(['/', '?', '#']).next().and_then(|start| start.split_once(':')) {
        Some((scheme, _)) => ["http", "https", "mailto"].iter().any(|safe| scheme.eq_ignore_ascii_case(safe)),
        // Two slashes lead to another machine's files when the page is opened from disk.
        None => !address.trim_start().replace('\\', "/").starts_with("//"),
    }
}

fn name_headings(events: &mut [Event]) {
    let mut uses = HashMap::<String, usize>::new();
    let mut words = String::new();
    let mut start = None;
    for at in 0..events.len() {
        match &events[at] {
            Event::Start(Tag::Heading { .. }) => (start, words) = (Some(at), String::new()),
            Event::Text(text) | Event::Code(text) if start.is_some() => words += text,
            Event::End(TagEnd::Heading(_)) => {
                let Some(Event::Start(Tag::Heading { id, classes, attrs, .. })) =
                    start.take().map(|at| &mut events[at])
                else {
                    continue;
                };
                let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
                let slug: String = words.trim().to_lowercase().replace(' ', "-").chars().filter(is_kept).collect();
                let earlier = *uses.entry(slug.clone()).and_modify(|uses| *uses += 1).or_default();
                id.get_or_insert(if earlier == 0 { slug } else { format!("{slug}-{earlier}") }.into());
                classes.clear();
                attrs.clear();
            }
            _ => {}
        }
    }
}

/// For HTML and XML, which has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_barred = |letter| matches!(letter, '\0'..='\x08' | '\x0B'..='\x1F' | '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_barred, "").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
