//! Figures on a page: each links to its source, and one that has none stands out.

use std::fmt::Write;
use std::ops::Range;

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
}

impl Figure {
    pub fn traced(text: &str, at: Range<usize>, how: &str, source: String, excerpt: &str) -> Self {
        Self { text: text.into(), at, source: Some([how.into(), source, excerpt.into()]), note: None }
    }

    pub fn untraced(text: &str, at: Range<usize>) -> Self {
        Self { text: text.into(), at, source: None, note: None }
    }

    pub fn with_note(self, note: Option<String>) -> Self {
        Self { note, ..self }
    }

    fn link(&self, number: usize, inside: &str) -> Event<'static> {
        let doubt = self.note.as_deref().unwrap_or("No source was found");
        let (class, title) = self.source.as_ref().map_or(("untraced", doubt), |[.., excerpt]| ("traced", excerpt));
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
        for (figure, number) in self.0.iter().zip(1..) {
            let _ = write!(items, "<li id=\"figure-{number}\"><b>{}</b> ", escape(&figure.text));
            let _ = match figure.source.as_ref().map(|parts| parts.each_ref().map(|part| escape(part))) {
                Some([how, source, excerpt]) => {
                    writeln!(items, "({how}) from {source}<blockquote>{excerpt}</blockquote></li>")
                }
                None => {
                    let note = figure.note.as_ref().map(|note| format!(": {}", escape(note))).unwrap_or_default();
                    writeln!(items, "<span class=\"untraced\">has no source</span>{note}</li>")
                }
            };
        }
        if items.is_empty() { items } else { format!("<footer>\n<h2>Sources</h2>\n<ol>\n{items}</ol>\n</footer>\n") }
    }
}
