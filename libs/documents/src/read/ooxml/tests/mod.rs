//! Builders for the tests of Word and PowerPoint files, and tests of what both share.

mod archives;
mod equations;
mod generated;
mod numerals;

use crate::tests::office::archive;

/// An Office file that is put together part by part.
#[derive(Default)]
pub struct File {
    parts: Vec<(String, Vec<u8>)>,
    /// The source's name, and the relationship's XML.
    relationships: Vec<(String, String)>,
}

pub const DOCUMENT: &str = "word/document.xml";

impl File {
    pub fn word(body: &str) -> Self {
        Self::default().with(
            "",
            "officeDocument",
            DOCUMENT,
            format!("<w:document><w:body>{body}</w:body></w:document>"),
        )
    }

    /// Adds a part that `source` refers to. The relationship's id is the part's name.
    pub fn with(mut self, source: &str, kind: &str, name: &str, content: impl Into<Vec<u8>>) -> Self {
        self.parts.push((name.into(), content.into()));
        self.link(source, kind, name, &format!("/{name}"))
    }

    pub fn link(mut self, source: &str, kind: &str, id: &str, target: &str) -> Self {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        self.relationships.push((source.into(), format!("<Relationship Id='{id}' Type='{kind}' Target='{target}'/>")));
        self
    }

    /// Adds a part such as `styles` or `numbering` to a Word document.
    pub fn with_side_part(self, kind: &str, content: &str) -> Self {
        self.with(DOCUMENT, kind, &format!("word/{kind}.xml"), format!("<w:{kind}>{content}</w:{kind}>"))
    }

    pub fn bytes(mut self) -> Vec<u8> {
        self.relationships.sort_by(|one, other| one.0.cmp(&other.0));
        for list in self.relationships.chunk_by(|one, other| one.0 == other.0) {
            let source = &list[0].0;
            let (folder, file) = source.split_at(source.rfind('/').map_or(0, |slash| slash + 1));
            let list: String = list.iter().map(|(_, xml)| xml.as_str()).collect();
            self.parts
                .push((format!("{folder}_rels/{file}.rels"), format!("<Relationships>{list}</Relationships>").into()));
        }
        archive(&self.parts)
    }

    #[track_caller]
    pub fn text(self) -> String {
        crate::text("file", &self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn error(self) -> String {
        crate::text("file", &self.bytes()).unwrap_err().to_string()
    }
}

pub fn run(text: &str) -> String {
    run_with("", text)
}

pub fn run_with(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

pub fn paragraph(text: &str) -> String {
    format!("<w:p>{}</w:p>", run(text))
}

/// The text of a Word document of one paragraph.
#[track_caller]
pub fn line(content: &[&str]) -> String {
    File::word(&format!("<w:p>{}</w:p>", content.concat())).text()
}
