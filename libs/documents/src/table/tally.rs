//! The cases that a note names.

use crate::cell::Cell;

/// How often something was seen, and its first cases.
#[derive(Clone, Default)]
pub struct Tally {
    pub count: u64,
    named: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, line: u64, text: impl FnOnce() -> String) {
        self.add_naming(1, line, text);
    }

    pub fn add_naming(&mut self, most: usize, line: u64, text: impl FnOnce() -> String) {
        if self.named.len() < most {
            self.named.push(format!("line {line} (\"{}\")", short(&text())));
        }
        self.count += 1;
    }

    pub fn append(&mut self, most: usize, later: Self) {
        self.count += later.count;
        self.named.extend(later.named);
        self.named.truncate(most);
    }

    /// Such as `line 7 ("n/a") and 2 more`.
    pub fn cases(&self) -> Option<String> {
        let unnamed = self.count - self.named.len() as u64;
        let more = if unnamed > 0 { format!(" and {unnamed} more") } else { String::new() };
        (self.count > 0).then(|| self.named.join(", ") + &more)
    }

    /// The note `what`, followed by the cases, if there are any.
    pub fn note(&self, what: &str) -> Option<String> {
        self.cases().map(|cases| format!("{what}: {cases}."))
    }
}

pub fn short(text: &str) -> String {
    const MAX_CHARS: usize = 80;
    let cut = if text.chars().nth(MAX_CHARS).is_some() { "…" } else { "" };
    format!("{}{cut}", text.chars().take(MAX_CHARS).collect::<String>().replace('\n', " "))
}

pub fn joined(cells: &[Cell]) -> String {
    cells.iter().filter(|cell| !cell.is_empty()).map(Cell::to_string).collect::<Vec<_>>().join(" | ")
}
