//! A table with merged cells as Markdown, which has none.
//!
//! A merged label stands in each of its rows. A merged amount stands once, since it would otherwise be counted many
//! times, and the other places that it covers point to it.

use super::Package;
use crate::Error;
use crate::read::table;
use crate::sheet::merges::{MERGED_ABOVE, MERGED_LEFT, is_year};

/// One place in a table's grid.
#[derive(Clone)]
pub enum Slot {
    /// A cell begins here. Its text may have several lines.
    Cell(String),
    /// Covered by the cell to the left.
    Left,
    /// Covered by the cell above.
    Above,
}

pub fn markdown(rows: Vec<Vec<Slot>>, package: &Package) -> Result<String, Error> {
    Ok(table(&unmerge(rows, package)?))
}

/// For a table within a cell, where the bars of Markdown would end the cell.
pub fn html(rows: Vec<Vec<Slot>>, package: &Package) -> Result<String, Error> {
    let row = |cells: Vec<String>| format!("<tr><td>{}</td></tr>", cells.join("</td><td>"));
    Ok(format!("<table>{}</table>", unmerge(rows, package)?.into_iter().map(row).collect::<String>()))
}

/// The text of a cell on one line, in which two numbers never run together.
pub fn cell_text(text: &str) -> String {
    let mut cell = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if !cell.is_empty() {
            cell += "<br>";
        }
        let words = line.split('\t').flat_map(|words| words.split("  ")).map(str::trim);
        for (index, words) in words.filter(|words| !words.is_empty()).enumerate() {
            if index > 0 {
                let parts_digits = cell.ends_with(char::is_numeric) && words.starts_with(char::is_numeric);
                cell += if parts_digits { "<tab>" } else { " " };
            }
            cell += words;
        }
    }
    cell
}

/// Where a cell begins, and whether it holds an amount.
#[derive(Clone, Copy)]
struct Origin {
    row: usize,
    column: usize,
    is_amount: bool,
}

fn unmerge(mut rows: Vec<Vec<Slot>>, package: &Package) -> Result<Vec<Vec<String>>, Error> {
    drop_covered_columns(&mut rows);
    let mut texts: Vec<Vec<String>> = Vec::new();
    let mut origins_above: Vec<Origin> = Vec::new();
    for (row, slots) in rows.iter().enumerate() {
        let mut origins: Vec<Origin> = Vec::new();
        let mut is_heading = false;
        texts.push(Vec::with_capacity(slots.len()));
        for (column, slot) in slots.iter().enumerate() {
            let covering = match slot {
                Slot::Cell(_) => None,
                Slot::Left => origins.last(),
                Slot::Above => origins_above.get(column),
            };
            let Some(&origin) = covering else {
                let text = if let Slot::Cell(text) = slot { cell_text(text) } else { String::new() };
                is_heading = heads_columns(slots, rows.get(row + 1), column);
                let names_a_year = (column == 0 || is_heading && row == 0) && is_year(&text);
                origins.push(Origin { row, column, is_amount: may_be_amount(&text) && !names_a_year });
                texts[row].push(text);
                continue;
            };
            let text = match origin {
                Origin { is_amount: true, .. } if origin.row < row => MERGED_ABOVE,
                Origin { is_amount: true, .. } => MERGED_LEFT,
                _ if origin.column == column || origin.row == row && is_heading => &texts[origin.row][origin.column],
                _ => "",
            };
            package.count_repeat(text.len())?;
            let text = text.to_owned();
            texts[row].push(text);
            origins.push(origin);
        }
        origins_above = origins;
    }
    Ok(texts)
}

/// A column in which no cell begins is not seen on the page.
fn drop_covered_columns(rows: &mut [Vec<Slot>]) {
    let mut is_seen = vec![false; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &*rows {
        for (is_seen, slot) in is_seen.iter_mut().zip(row) {
            *is_seen |= matches!(slot, Slot::Cell(_));
        }
    }
    for row in rows {
        let mut is_seen = is_seen.iter();
        row.retain(|_| is_seen.next() == Some(&true));
    }
}

/// Whether the cell stands over several filled cells, as "Q1" does over "In" and "Out". A title over all does not.
fn heads_columns(row: &[Slot], below: Option<&Vec<Slot>>, column: usize) -> bool {
    let width = 1 + row[column + 1..].iter().take_while(|slot| matches!(slot, Slot::Left)).count();
    let below = below.and_then(|below| below.get(column..column + width)).unwrap_or_default();
    width < row.len() && below.iter().filter(|slot| matches!(slot, Slot::Cell(text) if !text.is_empty())).count() > 1
}

/// Whether the text may be something to add up, such as "500", "up to $50" or "about 1,200". "Phase 2" is not.
/// In doubt it is, since a label that is taken for an amount can still be found. Tables that SQL reads have
/// the stricter `is_label`, since such a label would be missing from its rows.
fn may_be_amount(text: &str) -> bool {
    let Some(start) = text.find(char::is_numeric) else { return false };
    let (before, rest) = text.split_at(start);
    let after_figure = rest.trim_start_matches(char::is_numeric);
    let is_item_number = [". ", ") ", "、"].iter().any(|mark| after_figure.starts_with(mark));
    let is_currency_code = |word: &str| word.len() == 3 && word.bytes().all(|letter| letter.is_ascii_uppercase());
    let is_long =
        |figure: &str| figure.matches(char::is_numeric).count() > 2 && !is_year(figure.trim_matches(['.', ',']));
    !before.contains(char::is_alphabetic) && !is_item_number
        || before.split_whitespace().next_back().is_some_and(is_currency_code)
        || text.contains(|sign| matches!(sign, '%' | '$' | '¢'..='¥' | '₠'..='\u{20CF}' | '￥' | '元' | '円' | '万'))
        || rest.split(|sign: char| !sign.is_numeric() && !matches!(sign, '.' | ',')).any(is_long)
}
