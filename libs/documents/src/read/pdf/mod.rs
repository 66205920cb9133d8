//! The text of a PDF, as a person sees it on the page.
//!
//! A PDF holds no lines, columns or tables, only glyphs and shapes at positions. `page` finds out which glyphs a page
//! shows, and `layout` puts them in reading order.

mod catalog;
mod damage;
mod layout;
mod notes;
mod page;
mod picture;
mod size;
#[cfg(all(test, feature = "ooxml"))]
mod tests;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

pub use self::picture::picture;
use super::Budget;
use crate::Error;

/// What a PDF says, and which of its pages have to be looked at instead.
pub struct Content {
    /// Each page begins with the line `[PDF page N]`.
    pub text: String,
    /// The pages, counted from 1, that show something which their text does not hold: scans, text drawn as outlines,
    /// and glyphs with no Unicode mapping.
    pub scanned_pages: Vec<usize>,
    /// Whether any page has legible text.
    pub has_text: bool,
}

pub fn text(bytes: Vec<u8>, budget: Budget) -> Result<Content, Error> {
    let is_cut_off = damage::is_cut_off(&bytes);
    let pdf = open(bytes, budget)?;
    let cache = InterpreterCache::new();
    let mut text = String::new();
    let mut scanned_pages = Vec::new();
    let mut has_text = false;
    let mut has_damaged_page = false;
    let mut tables = Vec::new();
    for (source, number) in pdf.pages().iter().zip(1..) {
        let page = page::read(source, number, &cache, budget)?;
        let is_damaged = damage::is_damaged(source);
        has_damaged_page |= is_damaged;
        let survey = notes::Survey::of(&page, is_damaged);
        text += &format!("[PDF page {number}]\n");
        let mut lines = Vec::new();
        if survey.is_legible() {
            lines.push(layout::text(page.glyphs, page.rules, &page.bar_charts, &mut tables, budget)?);
        }
        lines.extend(page.comments);
        has_text |= !lines.is_empty();
        lines.extend(survey.notes().into_iter().map(String::from));
        if number == 1 {
            lines.extend(catalog::notes(&pdf));
        }
        text += &(lines.join("\n") + "\n\n");
        if survey.is_scanned() {
            scanned_pages.push(number);
        }
        budget.check(text.len())?;
    }
    if is_cut_off {
        text = format!("{}\n\n{text}", damage::CUT_OFF);
    } else if !has_damaged_page && damage::has_corrupt_part(&pdf, budget)? {
        text = format!("{}\n\n{text}", damage::CORRUPT);
    }
    if (is_cut_off || has_damaged_page) && !has_text && scanned_pages.is_empty() {
        return Err(Error::damaged("no page of this PDF can be read"));
    }
    Ok(Content { text: text.trim_end_matches('\n').into(), scanned_pages, has_text })
}

fn open(bytes: Vec<u8>, budget: Budget) -> Result<Pdf, Error> {
    size::check_bytes(&bytes, budget)?;
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Error::encrypted(),
        LoadPdfError::Invalid => Error::damaged("its pages cannot be found"),
    })?;
    size::check_objects(&pdf, budget)?;
    Ok(pdf)
}

/// The middle one of the values, or the lower of the two in the middle.
fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
