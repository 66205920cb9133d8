//! The deliverable as a file.

use std::collections::HashMap;
use std::path::Path;

use guildhall_documents::Figure;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, TracedFigure};

use super::task::Task;

/// A kind of file that a deliverable can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        let output = self.output()?;
        match format {
            Format::Text => Ok(format!("{}\n", output.trim_end()).into()),
            Format::Html => {
                Ok(guildhall_documents::html(output, &excerpt(&self.goal, 80), &self.figures(output)).into())
            }
            Format::Docx => guildhall_documents::docx(output)
                .map_err(|fault| Error::invalid(format!("cannot make a DOCX file: {fault}"), "choose another format")),
        }
    }

    /// The latest draft as a part of a page, with its sources behind it.
    #[doc(hidden)]
    pub fn draft_as_html(&self, draft: &str) -> String {
        guildhall_documents::html_fragment(draft, &self.figures(draft))
    }

    fn figures(&self, draft: &str) -> Vec<Figure> {
        let traced = |traced: &TracedFigure| {
            let record =
                traced.seq.map(|seq| format!(" (task {}, record {seq})", traced.task.unwrap_or(self.id).short()));
            let cell = traced.cell().map(|cell| format!(", {cell}")).unwrap_or_default();
            let source = format!("{}{cell}{}", traced.source, record.unwrap_or_default());
            Figure::traced(&traced.figure, traced.at.clone(), &traced.how, source, &traced.excerpt)
        };
        let notes: HashMap<usize, String> =
            self.unverified_notes.iter().map(|note| (note.at.start, note.in_words())).collect();
        let placed = self.unverified_at.iter().filter_map(|at| {
            Some(Figure::untraced(draft.get(at.clone())?, at.clone()).with_note(notes.get(&at.start).cloned()))
        });
        self.sources.iter().map(traced).chain(placed).collect()
    }
}
