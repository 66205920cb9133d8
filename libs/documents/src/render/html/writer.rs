//! The walk over a report's items that the page, the fragment and the mail share.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use pulldown_cmark::{Event, Tag, TagEnd};

use super::media::Media;
use super::phrasing::Html;
use super::{SourceLink, escape, mail};
use crate::render::items::{Item, repeats_heading};
use crate::{Figure, File, Language, Report};

/// Where the HTML will be shown.
#[derive(Clone, Copy)]
pub enum Medium<'a> {
    /// It holds its files.
    Page,
    /// With the address of each file.
    Fragment(&'a dyn Fn(&File) -> String),
    /// It has no stylesheet, and nothing in it opens or folds.
    Mail,
}

pub struct Writer<'a> {
    pub report: &'a Report,
    pub medium: Medium<'a>,
    pub language: Language,
    pub media: Media<'a>,
    /// By the place of the source.
    pub links: &'a [Vec<SourceLink>],
    /// A link cannot hold another, nor anything else that takes the focus.
    pub is_in_link: bool,
    /// Tells this report's ids from those around it. It is empty for a page, which has nothing around it.
    pub scope: String,
    /// The number of each footnote, by its label in lower case.
    footnotes: HashMap<String, usize>,
    defined_footnotes: HashSet<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(report: &'a Report, medium: Medium<'a>) -> Self {
        let mut scope = String::new();
        if !matches!(medium, Medium::Page) {
            let mut hasher = DefaultHasher::new();
            report.text.hash(&mut hasher);
            for source in &report.sources {
                source.query.hash(&mut hasher);
            }
            scope = format!("r{:08x}-", hasher.finish() as u32);
        }
        Self {
            report,
            medium,
            language: report.language(),
            media: Media::default(),
            links: &[],
            is_in_link: false,
            scope,
            footnotes: HashMap::new(),
            defined_footnotes: HashSet::new(),
        }
    }

    /// The text and its foot, as one element.
    pub fn report(&mut self) -> String {
        let text = self.write(&self.report.items());
        let foot = self.foot();
        format!("<div{} lang=\"{}\">\n{text}{foot}</div>\n", self.look("div", "report"), self.language.tag())
    }

    pub fn is_mail(&self) -> bool {
        matches!(self.medium, Medium::Mail)
    }

    /// The attribute that gives an element its look, with a space before it. `class` may be empty.
    pub fn look(&self, name: &str, class: &str) -> String {
        let (attribute, value) =
            if self.is_mail() { ("style", mail::style(name, class)) } else { ("class", class.into()) };
        if value.is_empty() { value } else { format!(" {attribute}=\"{value}\"") }
    }

    pub fn element(&self, name: &str, class: &str, html: &str) -> String {
        // Some mail programs drop the elements that HTML5 brought, and their styles with them.
        let written = match name {
            "figure" | "figcaption" | "footer" if self.is_mail() => "div",
            "mark" if self.is_mail() => "span",
            _ => name,
        };
        format!("<{written}{}>{html}</{written}>", self.look(name, class))
    }

    /// The id of something that code adds. It has a colon, which no id from the text has.
    pub fn own_id(&self, kind: &str, place: usize) -> String {
        format!("{}{kind}:{}", self.scope, place + 1)
    }

    fn heading_id(&self, id: &str) -> String {
        format!("{}{}", self.scope, escape(id))
    }

    pub fn write(&mut self, all: &[Item<'a>]) -> String {
        let mut html = Html::default();
        let mut items = all;
        while let Some((item, rest)) = items.split_first() {
            let at = all.len() - items.len();
            items = rest;
            match item {
                Item::Markdown(Event::Text(text)) => html.words(&self.with_figures(&mut items, escape(text))),
                Item::Markdown(Event::Code(code)) => {
                    html.words(&self.with_figures(&mut items, self.element("code", "", &escape(code))));
                }
                Item::Figure(figure, text) => html.words(&self.marked(&[figure], &escape(text))),
                Item::Markdown(Event::Start(Tag::Table(alignments))) => {
                    let inside = take_until(&mut items, |item| is_end(item, TagEnd::Table));
                    html.block(&self.table(alignments, inside));
                }
                Item::Markdown(Event::Start(Tag::Link { dest_url, title, .. })) => {
                    let words = self.link_words(take_until(&mut items, |item| is_end(item, TagEnd::Link)));
                    html.words(&self.link(dest_url, title, &words));
                }
                Item::Chart(chart) => html.block(&self.chart(chart, take_own(&mut items), !repeats_heading(all, at))),
                Item::Picture(file) => {
                    let caption = take_own(&mut items);
                    match self.picture(file, caption, !repeats_heading(all, at)) {
                        Some(figure) => html.block(&figure),
                        None => html.words(&self.file_link(file, caption)),
                    }
                }
                Item::FileLink(file) => html.words(&self.file_link(file, take_own(&mut items))),
                Item::Markdown(Event::Start(Tag::FootnoteDefinition(label))) => {
                    self.start_footnote(label, &mut items, &mut html);
                }
                Item::Markdown(Event::Start(tag)) => self.start(tag, &mut html),
                Item::Markdown(Event::End(tag)) => end(*tag, &mut html),
                Item::Markdown(Event::SoftBreak) => html.words("\n"),
                Item::Markdown(Event::HardBreak) => html.words("<br>"),
                Item::Markdown(Event::Rule) => html.block(&format!("<hr{}>\n", self.look("hr", ""))),
                Item::Markdown(Event::TaskListMarker(is_done)) => html.words(if *is_done { "☑ " } else { "☐ " }),
                Item::Markdown(Event::FootnoteReference(label)) => html.words(&self.footnote_mark(label)),
                Item::Markdown(_) | Item::Value(_) | Item::End => {}
            }
        }
        html.finish()
    }

    /// Marks the whole of `html` for the figures that follow it because they could not be picked out of it.
    fn with_figures(&mut self, items: &mut &[Item<'a>], html: String) -> String {
        let mut figures: Vec<&'a Figure> = Vec::new();
        while let [Item::Figure(figure, text), rest @ ..] = items
            && text.is_empty()
        {
            figures.push(figure);
            *items = rest;
        }
        if figures.is_empty() { html } else { self.marked(&figures, &html) }
    }

    fn start(&self, tag: &Tag, html: &mut Html) {
        let Some(name) = name_of(tag.to_end()) else { return };
        let start_tag = format!("<{name}{}>", self.look(&name, ""));
        match tag {
            Tag::Heading { id, .. } => html.open(&name, start_tag, id.as_deref().map(|id| self.heading_id(id))),
            Tag::Paragraph | Tag::Emphasis | Tag::Strong | Tag::Strikethrough => html.open(&name, start_tag, None),
            Tag::List(Some(first)) if *first != 1 => html.block(&format!("<ol start=\"{first}\">")),
            Tag::CodeBlock(_) => html.block(&format!("{start_tag}<code>")),
            _ => html.block(&start_tag),
        }
    }

    pub fn link_words(&mut self, items: &[Item<'a>]) -> String {
        self.is_in_link = true;
        let words = self.write(items);
        self.is_in_link = false;
        words
    }

    fn link(&self, address: &str, title: &str, words: &str) -> String {
        let href = address.strip_prefix('#').map_or_else(|| escape(address), |id| format!("#{}", self.heading_id(id)));
        let title = if title.is_empty() { String::new() } else { format!(" title=\"{}\"", escape(title)) };
        format!("<a href=\"{href}\"{title}>{}</a>", if words.is_empty() { escape(address) } else { words.into() })
    }

    fn footnote(&mut self, label: &str) -> usize {
        let next = self.footnotes.len();
        *self.footnotes.entry(label.to_lowercase()).or_insert(next)
    }

    /// The footnote's number goes inside its first paragraph, so that both stand on one line.
    fn start_footnote(&mut self, label: &str, items: &mut &[Item<'a>], html: &mut Html) {
        let place = self.footnote(label);
        let is_first = self.defined_footnotes.insert(place);
        let id = if is_first { format!(" id=\"{}\"", self.own_id("note", place)) } else { String::new() };
        html.block(&format!("<div{}{id}>", self.look("div", "r-footnote")));
        if let [Item::Markdown(Event::Start(Tag::Paragraph)), rest @ ..] = items {
            self.start(&Tag::Paragraph, html);
            *items = rest;
        }
        html.words(&format!("<sup>{}</sup> ", place + 1));
    }

    fn footnote_mark(&mut self, label: &str) -> String {
        let place = self.footnote(label);
        if self.is_in_link || self.is_mail() {
            return format!("<sup>{}</sup>", place + 1);
        }
        format!("<sup><a href=\"#{}\">{}</a></sup>", self.own_id("note", place), place + 1)
    }
}

fn end(tag: TagEnd, html: &mut Html) {
    let Some(name) = name_of(tag) else { return };
    match tag {
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => html.close(&name),
        TagEnd::Paragraph | TagEnd::Heading(_) => {
            html.close(&name);
            html.block("\n");
        }
        TagEnd::CodeBlock => html.block("</code></pre>\n"),
        _ => html.block(&format!("</{name}>\n")),
    }
}

fn name_of(tag: TagEnd) -> Option<String> {
    let name = match tag {
        TagEnd::Heading(level) => return Some(level.to_string()),
        TagEnd::Paragraph => "p",
        TagEnd::Emphasis => "em",
        TagEnd::Strong => "strong",
        TagEnd::Strikethrough => "del",
        TagEnd::BlockQuote(_) => "blockquote",
        TagEnd::CodeBlock => "pre",
        TagEnd::List(true) => "ol",
        TagEnd::List(false) => "ul",
        TagEnd::Item => "li",
        TagEnd::FootnoteDefinition => "div",
        _ => return None,
    };
    Some(name.into())
}

pub fn is_end(item: &Item, tag: TagEnd) -> bool {
    matches!(item, Item::Markdown(Event::End(end)) if *end == tag)
}

/// Takes the items before the first that `is_last`, and drops that one.
fn take_until<'i, 'a>(items: &mut &'i [Item<'a>], is_last: impl Fn(&Item) -> bool) -> &'i [Item<'a>] {
    let (inside, rest) = items.split_at(items.iter().position(is_last).unwrap_or(items.len()));
    *items = rest.get(1..).unwrap_or_default();
    inside
}

/// Takes the words of the chart, picture or file that has just begun.
fn take_own<'i, 'a>(items: &mut &'i [Item<'a>]) -> &'i [Item<'a>] {
    take_until(items, |item| matches!(item, Item::End))
}
