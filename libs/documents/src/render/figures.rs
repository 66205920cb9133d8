//! Figures on a page: each links to its source, and one that has none stands out.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Event, TagEnd};

use super::escape;

pub struct Figure {
    text: String,
    /// Its bytes in the Markdown.
    at: Range<usize>,
    /// How it was matched, the source's name, and an excerpt.
    source: Option<[String; 3]>,
    /// What is known of a figure that has no source.
    note: Option<String>,
    /// The pictures from one of which a model has read it.
    pictures: Vec<SourcePicture>,
}

#[derive(Clone, PartialEq)]
pub struct SourcePicture {
    pub name: String,
    /// Where the page gets it from. With none, it is only named.
    pub address: Option<Arc<str>>,
}

impl Figure {
    pub fn traced(text: &str, at: Range<usize>, how: &str, source: String, excerpt: &str) -> Self {
        Self {
            text: text.into(),
            at,
            source: Some([how.into(), source, excerpt.into()]),
            note: None,
            pictures: Vec::new(),
        }
    }

    pub fn untraced(text: &str, at: Range<usize>) -> Self {
        Self { text: text.into(), at, source: None, note: None, pictures: Vec::new() }
    }

    pub fn with_note(self, note: Option<String>) -> Self {
        Self { note, ..self }
    }

    pub fn read_from(self, pictures: Vec<SourcePicture>) -> Self {
        Self { pictures, ..self }
    }

    fn link(&self, number: usize, inside: &str) -> Event<'static> {
        let doubt = self.note.as_deref().unwrap_or("No source was found");
        let flag = if self.pictures.is_empty() { "untraced" } else { "pictured" };
        let (class, title) = self.source.as_ref().map_or((flag, doubt), |[.., excerpt]| ("traced", excerpt));
        Event::InlineHtml(
            format!("<a class=\"{class}\" href=\"#figure-{number}\" title=\"{}\">{inside}</a>", escape(title)).into(),
        )
    }
}

/// The figures, numbered from 1 in the order of the text.
pub struct Marks<'a>(Vec<&'a Figure>);

impl<'a> Marks<'a> {
    pub fn new(figures: &'a [Figure]) -> Self {
        let mut figures: Vec<_> = figures.iter().collect();
        figures.sort_by_key(|figure| figure.at.start);
        Self(figures)
    }

    /// Adds `event`, which `range` of the Markdown gave, with links for the figures in it.
    pub fn push<'e>(
        &self,
        event: Event<'e>,
        markdown: &str,
        range: Range<usize>,
        is_in_link: bool,
        events: &mut Vec<Event<'e>>,
    ) {
        let first = self.0.partition_point(|figure| figure.at.end <= range.start);
        let within = self.0[first..].iter().zip(first + 1..).map_while(|(figure, number)| {
            let at = Some(&figure.at).filter(|at| at.start < range.end)?;
            Some((figure, number, at.start.max(range.start) - range.start..at.end.min(range.end) - range.start))
        });
        match event {
            Event::Text(text) if !is_in_link && markdown.get(range.clone()) == Some(&*text) => {
                let mut done = 0;
                for (figure, number, at) in within {
                    if let Some((before, inside)) = text.get(done..at.start).zip(text.get(at.clone())) {
                        events.extend([Event::Text(before.to_owned().into()), figure.link(number, &escape(inside))]);
                        done = at.end;
                    }
                }
                events.push(Event::Text(text[done..].to_owned().into()));
            }
            // A link cannot hold another.
            Event::Code(_) | Event::End(TagEnd::Link) if !is_in_link => {
                events.push(event);
                events.extend(within.map(|(figure, number, _)| figure.link(number, &format!("<sup>{number}</sup>"))));
            }
            other => events.push(other),
        }
    }

    pub fn list(&self) -> String {
        let mut items = String::new();
        let mut pictures = Vec::new();
        for (figure, number) in self.0.iter().zip(1..) {
            let _ = write!(items, "<li id=\"figure-{number}\"><b>{}</b> ", escape(&figure.text));
            let _ = match figure.source.as_ref().map(|parts| parts.each_ref().map(|part| escape(part))) {
                Some([how, source, excerpt]) => {
                    writeln!(items, "({how}) from {source}<blockquote>{excerpt}</blockquote></li>")
                }
                None if !figure.pictures.is_empty() => {
                    let links: Vec<String> = figure.pictures.iter().map(|it| link_to(it, &mut pictures)).collect();
                    let note = escape(figure.note.as_deref().unwrap_or_default());
                    writeln!(
                        items,
                        "<span class=\"pictured\">is not traced</span>: {note}. See {}.</li>",
                        links.join("; ")
                    )
                }
                None => {
                    let note = figure.note.as_ref().map(|note| format!(": {}", escape(note))).unwrap_or_default();
                    writeln!(items, "<span class=\"untraced\">has no source</span>{note}</li>")
                }
            };
        }
        if items.is_empty() {
            return items;
        }
        let shown: String = pictures.iter().zip(1..).map(|(picture, number)| shown(picture, number)).collect();
        format!("<footer>\n<h2>Sources</h2>\n<ol>\n{items}</ol>\n{shown}</footer>\n")
    }
}

/// Adds the picture to those that the page shows, unless it is among them.
fn link_to<'a>(picture: &'a SourcePicture, shown: &mut Vec<&'a SourcePicture>) -> String {
    let name = escape(&picture.name);
    if picture.address.is_none() {
        return name;
    }
    let place = shown.iter().position(|known| *known == picture).unwrap_or(shown.len());
    if place == shown.len() {
        shown.push(picture);
    }
    format!("<a href=\"#picture-{}\">{name}</a>", place + 1)
}

fn shown(picture: &SourcePicture, number: usize) -> String {
    let name = escape(&picture.name);
    let address = escape(picture.address.as_deref().unwrap_or_default());
    format!(
        "<figure id=\"picture-{number}\"><figcaption>{name}</figcaption><img src=\"{address}\" alt=\"{name}\"></figure>\n"
    )
}
