//! The deliverable as a file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use guildhall_documents::{Figure, SourcePicture};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, PictureLink, TracedFigure};

use super::task::Task;

/// Says where a page gets a picture from.
type AddressOf<'a> = &'a dyn Fn(&PictureLink) -> Option<Arc<str>>;

/// A kind of file that a deliverable can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Format {
    /// The deliverable as it was written: Markdown, or JSON for a task with a schema.
    Text,
    /// One page, on which each figure links to its source.
    Html,
    /// A Word document, which needs the feature `ooxml` or `office`.
    Docx,
}

impl Format {
    /// The format that a file's extension stands for.
    #[doc(hidden)]
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "md" | "markdown" | "txt" | "json" => Ok(Self::Text),
            "html" | "htm" => Ok(Self::Html),
            "docx" => Ok(Self::Docx),
            _ => Err(Error::invalid(
                format!("cannot tell the format of {}", path.display()),
                "end its name in .md, .html, .docx, .txt or .json",
            )),
        }
    }
}

impl Task {
    /// The deliverable, as the content of a file.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        self.render_with(format, &|_| None)
    }

    pub(super) fn render_with(&self, format: Format, address_of: AddressOf) -> Result<Vec<u8>, Error> {
        let output = self.output()?;
        match format {
            Format::Text => Ok(format!("{}\n", output.trim_end()).into()),
            Format::Html => {
                Ok(guildhall_documents::html(output, &excerpt(&self.goal, 80), &self.figures(output, address_of))
                    .into())
            }
            Format::Docx => guildhall_documents::docx(output)
                .map_err(|fault| Error::invalid(format!("cannot make a DOCX file: {fault}"), "choose another format")),
        }
    }

    /// The latest draft as a part of a page, with its sources behind it.
    #[doc(hidden)]
    pub fn draft_as_html(&self, draft: &str, address_of: AddressOf) -> String {
        guildhall_documents::html_fragment(draft, &self.figures(draft, address_of))
    }

    fn figures(&self, draft: &str, address_of: AddressOf) -> Vec<Figure> {
        let traced = |traced: &TracedFigure| {
            let record =
                traced.seq.map(|seq| format!(" (task {}, record {seq})", traced.task.unwrap_or(self.id).short()));
            let cell = traced.cell().map(|cell| format!(", {cell}")).unwrap_or_default();
            let source = format!("{}{cell}{}", traced.source, record.unwrap_or_default());
            Figure::traced(&traced.figure, traced.at.clone(), &traced.how, source, &traced.excerpt)
        };
        let notes: HashMap<_, _> = self.unverified_notes.iter().map(|note| (note.at.start, note)).collect();
        let picture = |link: &PictureLink| SourcePicture { name: link.name.clone(), address: address_of(link) };
        let placed = self.unverified_at.iter().filter_map(|at| {
            let note = notes.get(&at.start);
            let pictures = note.iter().flat_map(|note| &note.pictures).map(picture).collect();
            let figure = Figure::untraced(draft.get(at.clone())?, at.clone());
            Some(figure.with_note(note.map(|note| note.in_words())).read_from(pictures))
        });
        self.sources.iter().map(traced).chain(placed).collect()
    }
}
