//! Choosing between two ways to read a column, such as the day first and the month first.

use crate::cell::Cell;
use crate::table::tally::Tally;

/// The cells that allow only the first way of reading them, only the second, or both.
#[derive(Default)]
pub struct Evidence {
    pub only: [Tally; 2],
    either: Tally,
}

impl Evidence {
    pub fn add<T: PartialEq>(&mut self, readings: [Option<T>; 2], line: u64, cell: &Cell) {
        let tally = match readings {
            [Some(first), Some(second)] if first == second => return,
            [Some(_), Some(_)] => &mut self.either,
            [first, _] => &mut self.only[usize::from(first.is_none())],
        };
        tally.add(line, || cell.to_string());
    }

    pub fn is_ambiguous(&self) -> bool {
        self.either.count > 0
    }

    /// Positive if the cells speak for the second way.
    pub fn leaning(&self) -> i64 {
        (self.only[1].count as i64 - self.only[0].count as i64).signum()
    }

    pub fn takes_second(&self, otherwise: bool) -> bool {
        if self.leaning() == 0 { otherwise } else { self.leaning() > 0 }
    }

    /// `ways` names the two ways to read a cell.
    pub fn note(&self, ways: [&str; 2], takes_second: bool) -> Option<String> {
        let taken = ways[usize::from(takes_second)];
        let other = ways[usize::from(!takes_second)];
        let doubt = self
            .either
            .cases()
            .map(|cases| format!("{cases} is ambiguous: read with {taken}, but could have {other}."));
        match (self.only[0].cases(), self.only[1].cases()) {
            (None, None) => doubt.map(|doubt| doubt + " Say so where it matters."),
            (Some(first), Some(second)) => Some(format!(
                "mixes {} on {first} with {} on {second}. {}",
                ways[0],
                ways[1],
                doubt.unwrap_or_default()
            )),
            _ => None,
        }
    }
}
