//! What follows the text: the unverified figures, the files and the sources.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::writer::{Medium, Writer};
use super::{LABELS, SourceLink, escape};
use crate::{File, Origin, Standing};

impl Writer<'_> {
    /// It is empty if there is nothing to say.
    pub fn foot(&mut self) -> String {
        let parts = [self.unverified_figures(), self.files(), self.sources(), self.source_pictures()].concat();
        if parts.is_empty() { parts } else { self.element("footer", "", &parts) + "\n" }
    }

    /// The query of the source in this place, if the reader may see one.
    pub fn query(&self, source: usize) -> Option<&str> {
        let source = self.report.sources.get(source).filter(|source| source.origin != Origin::Withheld)?;
        source.query.as_deref().filter(|query| !query.trim().is_empty() && !self.is_mail())
    }

    /// `entries` are `li` elements. Without any there is no section.
    fn section(&self, label: &'static str, lead: &str, entries: &str) -> String {
        if entries.is_empty() {
            return String::new();
        }
        let heading = self.element("h2", "r-label", self.language.label(label));
        format!("\n{heading}\n{lead}{}", self.element("ul", "r-list", entries))
    }

    fn unverified_figures(&mut self) -> String {
        let language = self.language;
        let unverified = self.report.unverified(language);
        let mut entries = String::new();
        for group in unverified.groups {
            let figures: Vec<String> =
                group.figures.iter().map(|text| self.element("mark", "", &escape(text))).collect();
            let figures = figures.join(language.label("semicolon"));
            entries += &format!("<li>{figures}{}{}", language.label("colon"), escape(&group.why));
            for picture in &group.doubt.pictures {
                if let Some(id) = self.source_picture_id(picture) {
                    let is_alone = group.doubt.pictures.len() == 1;
                    let words = if is_alone { LABELS.label(language, "see_picture") } else { &picture.name };
                    entries += &format!(" <a class=\"r-action\" href=\"#{id}\">{}</a>", escape(words));
                }
            }
            entries += "</li>\n";
        }
        entries.extend(unverified.rest.map(|rest| format!("<li>{rest}</li>\n")));
        self.section("unverified_figures", &self.element("p", "r-list", language.label("legend")), &entries)
    }

    fn files(&self) -> String {
        let entries = self.report.files.iter().enumerate().map(|(place, file)| {
            format!("<li id=\"{}\">{}{}</li>\n", self.own_id("file", place), escape(&file.name), self.way_to(file))
        });
        self.section("files", "", &entries.collect::<String>())
    }

    /// A link that gives the file. For a page it is the one place that holds the content, unless the text shows it.
    fn way_to(&self, file: &File) -> String {
        let address = match (self.medium, self.shown_picture_id(file)) {
            (Medium::Mail, _) => return String::new(),
            (Medium::Fragment(address_of), _) => escape(&address_of(file)),
            (Medium::Page, Some(id)) => {
                let words = LABELS.label(self.language, "see_picture");
                return format!(" <a class=\"r-action\" href=\"#{id}\">{words}</a>");
            }
            // A browser only ever saves this type, whatever the file holds.
            (Medium::Page, None) => {
                format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&file.content))
            }
        };
        let (name, words) = (escape(&file.name), LABELS.label(self.language, "download"));
        format!(" <a class=\"r-action\" download=\"{name}\" href=\"{address}\">{words}</a>")
    }

    /// Sources that differ only in their queries share a line.
    fn sources(&self) -> String {
        let mut lines: Vec<(String, Vec<usize>)> = Vec::new();
        let mut places = HashMap::new();
        for (index, source) in self.report.sources.iter().enumerate() {
            let mut name = self.language.origin(&source.origin);
            if let Some(first) = name.get_mut(..1).filter(|_| !matches!(source.origin, Origin::Named(_))) {
                first.make_ascii_uppercase();
            }
            let place = *places.entry(name.clone()).or_insert(lines.len());
            if place == lines.len() {
                lines.push((escape(&name), Vec::new()));
            }
            lines[place].1.push(index);
        }
        let entries = lines.iter().map(|(name, sources)| {
            format!("<li>{name}{}{}</li>\n", self.queries(name, sources), self.links_to(sources))
        });
        self.section("sources", "", &entries.collect::<String>())
    }

    /// The links that open these sources, each once.
    fn links_to(&self, sources: &[usize]) -> String {
        let mut seen = HashSet::new();
        let links = sources.iter().filter_map(|source| self.links.get(*source)).flatten();
        let anchor = |link: &SourceLink| {
            format!(" <a class=\"r-action\" href=\"{}\">{}</a>", escape(&link.address), escape(&link.words))
        };
        links.filter(|link| seen.insert(&link.address)).map(anchor).collect()
    }

    /// For each of these sources that has a query a button, and the popover with its query, which the tips of its figures open too.
    fn queries(&self, name: &str, sources: &[usize]) -> String {
        let (label, close) = (self.language.label("query"), LABELS.label(self.language, "close"));
        let sources: Vec<usize> = sources.iter().copied().filter(|source| self.query(*source).is_some()).collect();
        let queries = sources.iter().zip(1..).map(|(source, number)| {
            let id = self.own_id("q", *source);
            let button = format!("<button type=\"button\" class=\"r-action\" popovertarget=\"{id}\"");
            let number = if sources.len() > 1 { format!(" {number}") } else { String::new() };
            format!(
                " {button}>{label}{number}</button><div popover id=\"{id}\"><p><b>{name}</b>{} \
                 {button} popovertargetaction=\"hide\">{close}</button></p><pre>{}</pre></div>",
                self.links_to(&[*source]),
                escape(self.query(*source).unwrap_or_default().trim()),
            )
        });
        queries.collect()
    }

    /// The pictures that a model has read figures from, unless the text shows them.
    fn source_pictures(&mut self) -> String {
        for figure in &self.report.figures {
            if let Standing::Unverified(doubt) = &figure.standing {
                for picture in &doubt.pictures {
                    self.source_picture_id(picture);
                }
            }
        }
        self.pictures_not_shown()
    }
}
