//! All that a sheet shows besides its cells' values.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::look::Look;
use super::print;
use super::rich::Run;
use crate::cell::MAX_COLUMNS;
use crate::font::Font;
use crate::read::one_line;

/// A row and a column, both from 0.
pub type Place = (u32, u32);

type StyleChanges = Vec<(u32, Rc<Style>)>;

#[derive(Clone, Default)]
pub struct Style {
    pub look: Rc<Look>,
    pub font: Font,
    /// In steps of about three spaces.
    pub indent: usize,
}

#[derive(Default)]
pub struct Details {
    /// For each column, the last row that was seen, and the rows at which its style changes.
    styles: Vec<(u32, StyleChanges)>,
    plain: Style,
    /// Whether any cell's style calls for a note beside a query.
    pub has_telling_style: bool,
    /// Text that takes the place of what `calamine` gives for a cell.
    pub texts: BTreeMap<Place, Rc<[Run]>>,
    /// The first and the last cell of each merged range.
    pub merged: BTreeMap<Place, Place>,
    pub hidden_rows: Spans,
    pub hidden_columns: Spans,
    pub comments: BTreeMap<Place, String>,
    /// With the cell at their upper left corner, where that is known.
    pub text_boxes: Vec<(Option<Place>, String)>,
    /// A note for each header and footer that is printed on the sheet's pages.
    pub printed: Vec<String>,
    pub unread: BTreeMap<Object, usize>,
    pub formulas: Formulas,
    /// What the scan could not see, each as a sentence.
    pub doubts: BTreeSet<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Object {
    Chart,
    Picture,
    Control,
    Other,
}

#[derive(Default)]
pub struct Formulas {
    pub count: u64,
    /// Those whose result is what programs put there when they calculate nothing.
    pub zeros: u64,
    without_result: u64,
}

impl Details {
    /// The doubt about conditional formats that do more than colour a cell.
    pub const CONDITIONAL: &str =
        "Its conditional formats are not applied, and may strike out cells or show numbers in another way.";

    /// Sets the style of a cell that holds something. It also holds for the cells below, until another is set.
    pub fn set_style(&mut self, (row, column): Place, style: &Rc<Style>) {
        let column = column as usize;
        if column >= MAX_COLUMNS {
            return;
        }
        if self.styles.len() <= column {
            self.styles.resize_with(column + 1, Default::default);
        }
        let (last_row, changes) = &mut self.styles[column];
        if row < std::mem::replace(last_row, row) {
            self.doubts.insert("Its rows are stored out of order, so cells may be shown in the format of another row.");
        }
        self.has_telling_style |= style.font.is_marked() || style.look.has_remarks();
        if !changes.last().is_some_and(|(_, last)| Rc::ptr_eq(last, style)) {
            changes.push((row, style.clone()));
        }
    }

    pub fn style(&self, (row, column): Place) -> &Style {
        let changes = self.styles.get(column as usize).map_or(&[][..], |(_, changes)| changes);
        changes[..changes.partition_point(|(first, _)| *first <= row)].last().map_or(&self.plain, |(_, style)| style)
    }

    /// Keeps a cell's runs if they say more than its plain text and its style do.
    pub fn set_runs(&mut self, place: Place, runs: &Rc<[Run]>, style: &Style) {
        if style.font.is_marked() || runs.iter().any(|run| run.font.is_some_and(Font::is_marked)) {
            self.texts.insert(place, runs.clone());
        }
    }

    pub fn set_formula_without_result(&mut self, place: Place, formula: &str) {
        self.formulas.without_result += 1;
        let text = if formula.is_empty() { "=…".into() } else { format!("={formula:.40}") };
        self.texts.insert(place, Rc::new([Run { text, font: None }]));
    }

    pub fn add_comment(&mut self, place: Place, text: &str) {
        if place.1 as usize >= MAX_COLUMNS {
            return self.add_text_box(Some(place), text);
        }
        let text = one_line(text);
        if !text.is_empty() {
            self.comments.entry(place).and_modify(|thread| *thread += &format!(" Reply: {text}")).or_insert(text);
        }
    }

    pub fn add_text_box(&mut self, place: Option<Place>, text: &str) {
        let text = one_line(text);
        if !text.is_empty() {
            self.text_boxes.push((place, text));
        }
    }

    /// `margin` is "header" or "footer", and `code` is its text with Excel's codes.
    pub fn add_printed(&mut self, margin: &str, code: &str) {
        /// A header and a footer each for the first page, the odd pages and the even ones.
        const MAX_PRINTED: usize = 6;
        let Some(text) = print::text(code) else { return };
        let note = format!("Print {margin}: {text}");
        if self.printed.len() < MAX_PRINTED && !self.printed.contains(&note) {
            self.printed.push(note);
        }
    }

    pub fn add_unread(&mut self, object: Object) {
        *self.unread.entry(object).or_default() += 1;
    }

    /// What is in doubt about the sheet as a whole.
    pub fn notes(&self) -> Vec<String> {
        // Programs that write workbooks leave a formula's result out, or put a zero there.
        let Formulas { count, zeros, without_result } = self.formulas;
        let fault = match without_result {
            0 if count > 0 && zeros == count => {
                Some("All formulas show 0 or nothing, so they may never have been calculated")
            }
            0 => None,
            _ => Some("Some formulas were saved without their results"),
        };
        let fault =
            fault.map(|fault| format!("{fault}. Opening the file in a spreadsheet program and saving it mends that."));
        fault.into_iter().chain(self.doubts.iter().map(|doubt| (*doubt).into())).collect()
    }
}

/// Ranges of rows or of columns.
#[derive(Default)]
pub struct Spans(BTreeMap<u32, u32>);

impl Spans {
    pub fn add(&mut self, first: u32, last: u32) {
        match self.0.range_mut(..=first).next_back() {
            Some((_, end)) if end.saturating_add(1) >= first => *end = last.max(*end),
            _ => drop(self.0.insert(first, last)),
        }
    }

    pub fn has(&self, at: u32) -> bool {
        self.0.range(..=at).next_back().is_some_and(|(_, last)| at <= *last)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Such as `B7`.
pub fn address((row, column): Place) -> String {
    let mut letters = String::new();
    let mut rest = u64::from(column) + 1;
    while rest > 0 {
        letters.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    format!("{letters}{}", u64::from(row) + 1)
}

/// The place of an address such as `B7`.
pub fn place(address: &str) -> Option<Place> {
    let (letters, digits) = address.split_at(address.bytes().take_while(u8::is_ascii_alphabetic).count());
    let column = letters.bytes().try_fold(0_u32, |column, letter| {
        column.checked_mul(26)?.checked_add(u32::from(letter.to_ascii_uppercase() - b'A') + 1)
    })?;
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}
