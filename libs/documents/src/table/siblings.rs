//! The names of a sheet's tables. The first has the sheet's name, and each further one adds a number.

use super::blocks::{Block, MAX_BLOCKS};
use super::tally::short;

/// The name of each table that `sheet` may have, in order. None is that of one of `sheets`, in SQL either.
pub fn names<'a>(sheet: &'a str, sheets: &[String]) -> impl Iterator<Item = String> + use<'a> {
    let taken: Vec<String> = sheets.iter().map(|name| key(name)).collect();
    let numbered = (2..).map(move |number| format!("{sheet} {number}").trim_start().to_owned());
    [sheet.to_owned()].into_iter().chain(numbered.filter(move |name| !taken.contains(&key(name)))).take(MAX_BLOCKS)
}

/// The sheet that has the table of this name, and the table's place there.
pub fn locate(name: &str, sheets: &[String]) -> Option<(String, usize)> {
    if sheets.iter().any(|sheet| sheet == name) {
        return Some((name.into(), 0));
    }
    // SQL may ask for a table that was not listed, and knows only its own spelling of the name.
    let wanted = key(name);
    let mut owners = sheets.iter().filter(|sheet| wanted.starts_with(&key(sheet)));
    owners.find_map(|sheet| Some((sheet.clone(), names(sheet, sheets).position(|name| key(&name) == wanted)?)))
}

/// The note on a sheet's first table that names the others.
pub fn note(sheet: &str, sheets: &[String], blocks: &[Block]) -> Vec<String> {
    const MAX_NAMED: usize = 5;
    let describe = |(name, block): (String, &Block)| {
        let (first, last) = block.used;
        let column = block.area.columns.start;
        let beside = if column > 0 { format!(", from column {}", column + 1) } else { String::new() };
        format!("_{} for line {first} to {last}{beside} (\"{}\")", key(&name), short(&block.caption))
    };
    let mut others: Vec<String> = names(sheet, sheets).zip(blocks).skip(1).map(describe).collect();
    if others.len() > MAX_NAMED {
        others.splice(MAX_NAMED - 1..others.len() - 1, ["and so on".to_owned()]);
    }
    let what = if others.len() == 1 { "Another table is" } else { "Other tables are" };
    let listed = format!("{what} left out of this one. End the file's table name in {}.", others.join(", "));
    let unread = blocks.get(MAX_BLOCKS).map(|block| {
        format!("Only {MAX_BLOCKS} tables of a sheet are read. Use read_file for those from line {}.", block.used.0)
    });
    (!others.is_empty()).then_some(listed).into_iter().chain(unread).collect()
}

/// A name as SQL spells it.
fn key(name: &str) -> String {
    let name = unicode_normalization::UnicodeNormalization::nfc(name).collect::<String>().to_lowercase();
    name.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
