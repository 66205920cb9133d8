//! The runs of a paragraph.

use super::fields::{self, Field};
use super::styles::RunProperties;
use super::{Reader, note_mark};
use crate::Error;
use crate::font::{Font, Script};
use crate::read::ooxml::{Line, children, math, not_read, symbols};
use crate::read::xml::Element;

/// In half points. Smaller shifts only align text of different sizes.
const MIN_SCRIPT_SHIFT: u32 = 4;

/// The paragraph that is being read.
#[derive(Default)]
pub struct Paragraph<'x> {
    pub line: Line,
    /// Text boxes, charts and embedded files. They follow the paragraph, so that they break no sentence.
    pub anchored: Vec<String>,
    style: RunProperties,
    /// The fields that have begun and not ended, the innermost last.
    fields: Vec<Field<'x>>,
    /// How far the first text is raised. Converters from PDF shift whole lines.
    baseline: Option<i32>,
}

impl Reader<'_> {
    /// The text of the paragraphs as one, and the blocks that are anchored in them.
    pub(super) fn inline_text(&mut self, pieces: &[&Element]) -> Result<(String, Vec<String>), Error> {
        let mut paragraph = Paragraph::default();
        for piece in pieces {
            paragraph.style = self.document.styles.of_paragraph(piece).run;
            self.inline(piece, &mut paragraph)?;
        }
        Ok((paragraph.line.finish(), paragraph.anchored))
    }

    fn inline<'x>(&mut self, parent: &'x Element, paragraph: &mut Paragraph<'x>) -> Result<(), Error> {
        for child in children(parent) {
            match child.name.as_str() {
                "pPr" | "sdtPr" | "del" | "moveFrom" => {}
                "r" => self.run(child, paragraph)?,
                "oMath" => paragraph.line.push_equation(math::linear(child)),
                "oMathPara" => {
                    let line_break = if paragraph.line.is_empty() { "" } else { "\n" };
                    paragraph.line.push_plain(&format!("{line_break}{}\n", math::linear(child)));
                }
                "sdt" if fields::changes_text(child) => {
                    let content = self.apart(child, paragraph)?;
                    paragraph.line.push_plain(&fields::control(child, content));
                }
                "hyperlink" => match self.part.address(child)? {
                    Some(address) => {
                        let label = self.apart(child, paragraph)?;
                        if !label.is_empty() {
                            paragraph.line.push_plain(&format!("[{label}]({address})"));
                        }
                    }
                    None => self.inline(child, paragraph)?,
                },
                "fldSimple" if child.descendant("t").is_none() => {
                    paragraph.line.push_plain(&fields::computed(child.attribute("instr").unwrap_or_default()));
                    self.inline(child, paragraph)?;
                }
                "subDoc" => paragraph.line.push_plain(&not_read("Linked document", "")),
                _ => self.inline(child, paragraph)?,
            }
        }
        Ok(())
    }

    /// The text within `parent`, which is not yet added to the line.
    fn apart<'x>(&mut self, parent: &'x Element, paragraph: &mut Paragraph<'x>) -> Result<String, Error> {
        let outer = std::mem::take(&mut paragraph.line);
        self.inline(parent, paragraph)?;
        Ok(std::mem::replace(&mut paragraph.line, outer).finish())
    }

    fn run<'x>(&mut self, run: &'x Element, paragraph: &mut Paragraph<'x>) -> Result<(), Error> {
        let properties = self.document.styles.of_run(self.table_style, paragraph.style, run.at(&["rPr"]));
        for child in children(run) {
            self.part.package.check(0)?;
            match child.name.as_str() {
                "fldChar" => paragraph.field_sign(child, properties),
                "instrText" => {
                    if let Some(field) = paragraph.fields.last_mut() {
                        field.add_instruction(&child.text, properties.script.unwrap_or_default());
                    }
                }
                _ if properties.is_hidden() => {}
                "t" => paragraph.push(&properties.fonts().shown(&child.text), properties),
                "sym" => paragraph.push(&symbols::inserted(child), properties),
                "noBreakHyphen" => paragraph.push("-", properties),
                "tab" | "ptab" => paragraph.line.push_plain("\t"),
                "br" | "cr" => paragraph.line.push_plain("\n"),
                "footnoteReference" | "endnoteReference" | "commentReference" => {
                    let mark = note_mark(child.name.trim_end_matches("Reference"), child);
                    paragraph.line.push_plain(&mark);
                    self.document.note_marks.insert(mark);
                }
                // A phonetic guide stands above its word.
                "ruby" => {
                    for base in child.all("rubyBase") {
                        self.inline(base, paragraph)?;
                    }
                    for guide in child.all("rt") {
                        let guide = self.apart(guide, paragraph)?;
                        paragraph.line.push_plain(&format!("({guide})"));
                    }
                }
                "drawing" | "pict" | "object" => self.drawing(child, "", paragraph)?,
                "contentPart" => paragraph.line.push_plain(&not_read("Handwriting", "")),
                _ => {}
            }
        }
        Ok(())
    }
}

impl<'x> Paragraph<'x> {
    fn push(&mut self, text: &str, properties: RunProperties) {
        if self.fields.last_mut().is_some_and(|field| !field.shows(text)) {
            return;
        }
        let shift = properties.position.unwrap_or(0);
        let is_shifted = shift != *self.baseline.get_or_insert(shift) && shift.unsigned_abs() >= MIN_SCRIPT_SHIFT;
        let script = match properties.script.unwrap_or_default() {
            Script::Normal if is_shifted && shift > 0 => Script::Raised,
            Script::Normal if is_shifted => Script::Lowered,
            script => script,
        };
        self.line.push(text, Font { is_struck: properties.is_struck(), script });
    }

    fn field_sign(&mut self, sign: &'x Element, properties: RunProperties) {
        match sign.attribute("fldCharType") {
            Some("begin") => self.fields.push(Field::begin(sign, self.fields.last(), properties.is_hidden())),
            Some("separate") => {
                if let Some(field) = self.fields.last_mut() {
                    field.begin_result();
                }
            }
            _ => {
                if let Some(field) = self.fields.pop() {
                    self.push(&field.end(), properties);
                }
            }
        }
    }
}
