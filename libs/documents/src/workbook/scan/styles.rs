//! The styles of Excel's three formats, which all refer to fonts and number formats by number.

use std::collections::HashMap;
use std::rc::Rc;

use super::check_format_count;
use crate::Error;
use crate::font::{Font, Script};
use crate::workbook::builtin;
use crate::workbook::details::Style;
use crate::workbook::look::Look;
use crate::workbook::rich::Run;

#[derive(Default)]
pub struct Styles {
    pub fonts: Vec<Font>,
    looks: HashMap<u32, Rc<Look>>,
    of_cells: Vec<Rc<Style>>,
    plain: Rc<Style>,
}

impl Styles {
    pub fn add_format(&mut self, id: u32, code: &str) -> Result<Rc<Look>, Error> {
        check_format_count(self.looks.len() + 1)?;
        let look = Rc::new(Look::parse(code)?);
        self.looks.insert(id, look.clone());
        Ok(look)
    }

    /// Adds the next style. Its font and its number format come earlier in the file.
    pub fn add(&mut self, format: u32, font: usize, indent: usize) -> Result<(), Error> {
        let look = match self.looks.get(&format) {
            Some(look) => look.clone(),
            None => self.add_format(format, builtin::code(format))?,
        };
        self.of_cells.push(Rc::new(Style { look, font: self.font(font), indent: indent.min(250) }));
        Ok(())
    }

    pub fn of_cell(&self, id: usize) -> &Rc<Style> {
        self.of_cells.get(id).unwrap_or(&self.plain)
    }

    fn font(&self, id: usize) -> Font {
        self.fonts.get(id).copied().unwrap_or_default()
    }

    /// Adds a font from its record, which begins alike in XLS and XLSB but for where `script` stands.
    pub fn add_binary_font(&mut self, flags: u16, script: u16) {
        let script = match script {
            1 => Script::Raised,
            2 => Script::Lowered,
            _ => Script::Normal,
        };
        self.fonts.push(Font { is_struck: flags & 0x08 != 0, script });
    }

    /// Parts a text of XLS or XLSB. `changes` has four bytes for each change of font: its position, and the font.
    pub fn runs(&self, text: &[u16], changes: &[u8]) -> Rc<[Run]> {
        let mut runs = Vec::new();
        let mut start = 0;
        let mut font = None;
        for &[at_low, at_high, id_low, id_high] in changes.as_chunks().0 {
            let end = usize::from(u16::from_le_bytes([at_low, at_high])).clamp(start, text.len());
            runs.push(Run { text: String::from_utf16_lossy(&text[start..end]), font });
            start = end;
            font = Some(self.font(u16::from_le_bytes([id_low, id_high]).into()));
        }
        runs.push(Run { text: String::from_utf16_lossy(&text[start..]), font });
        runs.into()
    }
}
