//! The columns of a source that is a table, and the keys of one that is a record.

use crate::ledger::Page;
use crate::notes;
use crate::read::{cells, heading_scale};
use crate::words::line_around;

/// A longer row or header is not followed.
const ROW_REACH: usize = 1000;
const KEY_REACH: usize = 40;
/// The scale of a query's column that has full values, whatever its heading says.
pub const FULL_VALUES: f64 = 1.0;

impl Page<'_> {
    /// Gives the columns of a query's result these scales, as if their headings stated them.
    pub fn inherit(&mut self, scales: Vec<Option<f64>>) {
        let is_full = |scale: &Option<f64>| *scale == Some(FULL_VALUES);
        let mut stated: Vec<_> = scales.iter().filter(|scale| !is_full(scale)).flatten().copied().collect();
        // The notes and the sheet's title then speak of how the sheet shows its numbers, and not of this result.
        if scales.iter().any(is_full) || (!scales.is_empty() && notes::full_value_columns(&self.text).next().is_some())
        {
            let headings = cells(self.header(), '|').skip(1).zip(&scales).filter(|(_, scale)| !is_full(scale));
            stated.extend(headings.filter_map(|(heading, _)| heading_scale(heading)));
            self.style.scales.clear();
            self.style.is_all_scaled = false;
        }
        for scale in stated {
            if !self.style.scales.contains(&scale) {
                self.style.scales.push(scale);
            }
        }
        self.inherited_scales = scales;
    }

    /// Whether the value at `at` is in a column of a query's result that no scale applies to.
    pub fn has_full_value(&self, at: usize) -> bool {
        self.inherited_scales.contains(&Some(FULL_VALUES)) && self.inherited_scale(at) == Some(FULL_VALUES)
    }

    /// What parts the cells, if the text is a table.
    pub fn separator(&self) -> Option<char> {
        if self.style.csv().is_some() { Some(',') } else { self.text.starts_with('|').then_some('|') }
    }

    /// The text without the titles above a table of separated values, and without the notes below it.
    pub fn table(&self) -> &str {
        self.style.layout.as_ref().map_or(&self.text, |layout| &self.text[layout.table.clone()])
    }

    pub fn header(&self) -> &str {
        &self.table()[line_around(self.table(), 0..0, ROW_REACH)]
    }

    /// The scale that the value at `at` has from the columns that its query read.
    pub fn inherited_scale(&self, at: usize) -> Option<f64> {
        let lead = &self.text[line_around(&self.text, at..at, ROW_REACH).start..at];
        *self.inherited_scales.get(cells(lead.strip_prefix('|')?, '|').count() - 1)?
    }

    /// The name of the column or key that the value at `at` stands under, or nothing.
    pub fn heading(&self, at: usize) -> &str {
        let lead = |reach| &self.text[line_around(&self.text, at..at, reach).start..at];
        match self.separator().filter(|&separator| separator != ',' || self.style.is_csv_at(at)) {
            Some(separator) => {
                let row = lead(ROW_REACH);
                let is_whole = self.text[..at - row.len()].ends_with('\n');
                let column = cells(row, separator).count() - 1;
                cells(self.header(), separator).nth(column).filter(|_| is_whole).unwrap_or_default()
            }
            None => {
                let key = lead(KEY_REACH).trim_end_matches([' ', '"', '\'']).strip_suffix(':');
                key.and_then(|key| key.rsplit(['{', ',', ';', '.', ':']).next()).unwrap_or_default()
            }
        }
    }
}
