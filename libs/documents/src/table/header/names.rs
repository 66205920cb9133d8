//! One name for each column, from the rows of a header.

use std::collections::HashMap;

use crate::table::row::{Row, Shape};
use crate::table::tally::short;

pub struct Joined {
    pub names: Vec<Option<String>>,
    pub note: Option<String>,
}

/// A name in an upper row, and the columns that it stands over.
struct Group {
    name: String,
    columns: std::ops::Range<usize>,
}

/// Puts the names of the groups in front of the lowest names. With two rows, that is done only where the lower names
/// repeat, since they often say enough.
pub fn join(rows: &[Row]) -> Joined {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mut names = vec![String::new(); width];
    let mut unused = Vec::new();
    let mut is_reach_guessed = false;
    for at in (0..rows.len()).rev() {
        let repeats = repeats(&names);
        for Group { name, columns } in groups(rows, at, &names, &repeats) {
            let is_needed = columns.clone().any(|column| repeats[column] || names[column].is_empty());
            if !is_needed && rows.len() == 2 {
                unused.extend((name != names[columns.start]).then_some(name));
                continue;
            }
            is_reach_guessed |= !is_needed && columns.len() > 1;
            for column in columns {
                // A name that is merged over several rows stands in each.
                if rows.get(at + 1).is_none_or(|lower| lower.text(column) != name) {
                    names[column] = format!("{name} {}", names[column]).trim_end().into();
                }
            }
        }
    }
    let note = match rows {
        [upper, _] if !unused.is_empty() => {
            Some(format!("Left out of the names, from line {}: \"{}\".", upper.line, short(&unused.join(" | "))))
        }
        [first, .., last] if is_reach_guessed => Some(format!(
            "Lines {} to {} are the header. A group's name is taken to reach right to the next.",
            first.line, last.line
        )),
        _ => None,
    };
    Joined { names: names.into_iter().map(|name| Some(name).filter(|name| !name.is_empty())).collect(), note }
}

/// For each name, whether another column has it too.
fn repeats(names: &[String]) -> Vec<bool> {
    let mut counts = HashMap::<&str, usize>::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    names.iter().map(|name| !name.is_empty() && counts[name.as_str()] > 1).collect()
}

/// The groups of row `at`. Each reaches right until another begins, in its row or above, or a column has no name below.
fn groups(rows: &[Row], at: usize, lower: &[String], repeats: &[bool]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut previous_width = 0;
    for column in 0..lower.len() {
        let name = rows[at].text(column);
        let begins_above = |row: &Row| row.shape(column) != Shape::Empty && row.text(column) != row.text(column - 1);
        match groups.last_mut() {
            last if !name.is_empty() => {
                previous_width = last.map_or(0, |group| group.columns.len());
                groups.push(Group { name, columns: column..column + 1 });
            }
            Some(group) if group.columns.end == column && !lower[column].is_empty() => {
                // After H1 and H2 under Actual, and again under Budget, a further column belongs to neither.
                let is_complete = repeats[column - 1] && !repeats[column] && group.columns.len() == previous_width;
                if !is_complete && !lower[column - 1].is_empty() && !rows[..at].iter().any(begins_above) {
                    group.columns.end += 1;
                }
            }
            _ => {}
        }
    }
    groups
}
