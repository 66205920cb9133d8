//! A table's cells in their columns.

use std::ops::ControlFlow;

use super::Page;
use super::element::Role;
use super::look::flag;
use super::render::render;
use super::tree::{Id, Tree};
use super::writer::{Target, Writer};
use crate::Error;
use crate::cell::{Cell, Line, Visit};
use crate::read::table_row;
use crate::sheet::merges::{Merges, Span, is_label};

/// The rows that a table shows. Its head comes first and its foot last, wherever they stand in the source.
pub fn rows(tree: &Tree, table: Id) -> impl Iterator<Item = Id> {
    let groups = [Role::TableHead, Role::TableBody, Role::TableFoot].into_iter();
    groups.flat_map(move |role| tree.shown(table, role)).flat_map(|group| tree.shown(group, Role::Row))
}

pub fn has_columns(tree: &Tree, row: Id) -> bool {
    tree.shown(row, Role::Cell).nth(1).is_some()
}

/// Whether a row holds values, and does not lay out the page.
pub fn is_plain(tree: &Tree, row: Id) -> bool {
    !tree.has(row, flag::HOLDS_ROWS | flag::HOLDS_PROSE)
        && (!tree.has(row, flag::HOLDS_TABLE) || has_columns(tree, row))
}

/// Hands over each row that has cells of its own. The result knows the amounts that were merged.
pub fn visit(page: &Page, rows: impl Iterator<Item = Id>, target: Target, visit: Visit) -> Result<Merges, Error> {
    let tree = &page.tree;
    let mut merges = Merges::new(target == Target::Cell);
    let mut group = None;
    for (row, number) in rows.zip(1..) {
        if std::mem::replace(&mut group, tree.parent(row)) != tree.parent(row) {
            merges.end_all();
        }
        let mut indent = None;
        merges.begin_row(number);
        for id in tree.shown(row, Role::Cell) {
            let mut writer = render(page, id, target)?;
            let text = writer.finish();
            indent = indent.or((!text.is_empty()).then_some(writer.indent));
            let details = tree.details(id);
            let [columns, rows] =
                [details.colspan, details.rowspan].map(|span| span.map_or(1, |span| span.get().into()));
            let column = merges.free_column();
            let repeats = rows > 1 && is_label(&render(page, id, Target::Value)?.finish(), column);
            let cell = match target {
                Target::Value => value(&text, tree.text(id)),
                _ => Cell::Text(text.into()),
            };
            merges.place(column, cell, Span { columns, rows: rows as u64, repeats })?;
        }
        if let Some(cells) = merges.end_row()?
            && visit(Line { number, cells, indent: indent.unwrap_or(0) })?.is_break()
        {
            break;
        }
    }
    Ok(merges)
}

/// Excel saves the exact number beside the one that it shows. That counts unless a format has scaled it, padded it or
/// made a date of it.
fn value(shown: &str, exact: &str) -> Cell<'static> {
    const MAX_DECIMALS: usize = 10;
    let cell = Cell::tidy(shown).to_static();
    let Some(exact) = exact.parse().ok().filter(|exact: &f64| exact.is_finite()) else { return cell };
    if shown.bytes().all(|byte| byte == b'#') && !shown.is_empty() {
        return Cell::Number(exact, "".into());
    }
    let unit =
        shown.trim_matches(|sign: char| sign.is_ascii_digit() || sign.is_whitespace() || "-+().,'".contains(sign));
    let digits = |text: &str| text.replace(|sign: char| !sign.is_ascii_digit(), "");
    let scaled = if unit == "%" { exact * 100.0 } else { exact };
    // Spreadsheets round a half away from zero.
    let scaled = scaled.abs().next_up();
    let agrees = (0..=MAX_DECIMALS).any(|decimals| digits(&format!("{scaled:.decimals$}")) == digits(shown));
    let is_amount = agrees && crate::table::is_number(&cell.to_string());
    if is_amount { Cell::Number(exact, unit.to_owned().into()) } else { cell }
}

/// Writes rows as a Markdown table whose first row is its header, even where there is no `<th>`.
pub fn write(page: &Page, rows: impl Iterator<Item = Id>, writer: &mut Writer) -> Result<(), Error> {
    // Where the first row ends, and how many cells it has.
    let mut header = None;
    let mut width = 0;
    let shown = rows.filter(|row| !page.tree.has(*row, flag::HIDDEN));
    visit(page, shown, Target::Cell, &mut |Line { cells, .. }| {
        match header {
            None => writer.begin_block(),
            Some(_) => writer.text.push('\n'),
        }
        writer.text += table_row(cells.iter().map(Cell::to_string)).trim_end();
        header.get_or_insert((writer.text.len(), cells.len()));
        width = width.max(cells.len());
        page.check(writer.text.len()).map(ControlFlow::Continue)
    })?;
    if let Some((end, cells)) = header {
        writer.text.insert_str(end, &format!("{}\n|{}", "  |".repeat(width - cells), " --- |".repeat(width)));
    }
    Ok(())
}
