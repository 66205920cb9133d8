//! A Word document as Markdown, with tracked changes accepted and hidden text left out.

mod blocks;
mod drawing;
mod fields;
mod inline;
mod numbering;
mod styles;
mod table;
#[cfg(all(test, feature = "pdf"))]
mod tests;

use std::collections::HashSet;

use self::numbering::Numbering;
use self::styles::{RunProperties, Styles};
use super::ooxml::Part;
use super::xml::Element;
use crate::Error;

pub fn markdown(main: &Part) -> Result<String, Error> {
    let styles = Styles::new(&main.related_root("styles")?);
    let numbering = Numbering::new(&main.related_root("numbering")?, &styles);
    let mut document = Document { styles, numbering, note_marks: HashSet::new() };
    let mut text = document.reader(main).blocks(&main.root)?;
    for kind in ["footnote", "endnote", "comment"] {
        document.write_notes(main, kind, &mut text)?;
    }
    for kind in ["header", "footer"] {
        document.write_margins(main, kind, &mut text)?;
    }
    text.extend(document.numbering.doubt());
    main.package.check(text.len())?;
    text.truncate(text.trim_end().len());
    Ok(text)
}

/// What all parts of a document share.
struct Document {
    styles: Styles,
    numbering: Numbering,
    /// The marks of the notes that the text has referred to so far.
    note_marks: HashSet<String>,
}

/// Reads one part: the body, the footnotes, a header and so on. Each has its own links and drawings.
struct Reader<'a> {
    document: &'a mut Document,
    part: &'a Part<'a>,
    /// While a table's cells are read, what its style sets for their text.
    table_style: Option<RunProperties>,
}

impl Document {
    fn reader<'a>(&'a mut self, part: &'a Part<'a>) -> Reader<'a> {
        Reader { document: self, part, table_style: None }
    }

    fn write_notes(&mut self, main: &Part, kind: &str, text: &mut String) -> Result<(), Error> {
        let Some(part) = main.related(&format!("{kind}s"))? else { return Ok(()) };
        for note in part.root.all(kind) {
            let mark = note_mark(kind, note);
            // A footnote goes with its mark when that is deleted or hidden. A reply to a comment may have no mark.
            if kind == "comment" || self.note_marks.contains(&mark) {
                *text += &format!("{mark}: {}\n\n", self.reader(&part).blocks(note)?.trim());
            }
        }
        Ok(())
    }

    /// Writes each different header or footer once. Word keeps those that are turned off, often with stale text.
    fn write_margins(&mut self, main: &Part, kind: &str, text: &mut String) -> Result<(), Error> {
        let shown = shown_margins(main, kind)?;
        let mut margins: Vec<_> =
            main.relationships(kind).map(|margin| (shown.contains(&*margin.id), margin)).collect();
        margins.sort_by_key(|(is_shown, margin)| (!is_shown, margin.target.len(), &margin.target));
        let mut seen = HashSet::new();
        for (is_shown, margin) in margins {
            let Some(part) = main.package.part(&margin.target)? else { continue };
            let content = self.reader(&part).blocks(&part.root)?;
            let is_page_number = !content.contains(char::is_alphabetic) && fields::has_page_number(&part.root);
            if content.contains(char::is_alphanumeric) && !is_page_number && seen.insert(content.clone()) {
                let remark = if is_shown { "" } else { " that no page shows" };
                *text += &format!("[Page {kind}{remark}: {}]\n\n", content.trim());
            }
        }
        Ok(())
    }
}

/// The ids of the headers or footers that some section shows. A section takes over those that it does not set.
fn shown_margins<'a>(main: &'a Part, kind: &str) -> Result<HashSet<&'a str>, Error> {
    let has_even_pages = main.related_root("settings")?.switch(&["evenAndOddHeaders"]) == Some(true);
    let reference = format!("{kind}Reference");
    let mut shown = HashSet::new();
    let mut first_page = None;
    for section in main.root.descendants().filter(|element| element.name == "sectPr") {
        for margin in section.children.iter().filter(|child| child.name == reference) {
            match margin.attribute("type") {
                Some("first") => first_page = margin.attribute("id"),
                Some("even") if !has_even_pages => {}
                _ => shown.extend(margin.attribute("id")),
            }
        }
        shown.extend(first_page.filter(|_| section.switch(&["titlePg"]) == Some(true)));
    }
    Ok(shown)
}

fn note_mark(kind: &str, element: &Element) -> String {
    format!("[^{kind}-{}]", element.attribute("id").unwrap_or_default())
}
