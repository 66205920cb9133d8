//! The columns of a table, a subquery or a result, each with what its values rest on.

use super::inherited::Scale;
use crate::words::fingerprint;

/// What the values of one column rest on.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Origin {
    /// A table or a traced number has a part in them.
    pub has_data: bool,
    /// An invented number has a part in them, so none of them counts.
    pub is_void: bool,
    /// Some may be what a model wrote, unchanged. Those are known by their value.
    pub has_echoes: bool,
    /// Some echoes are numbers, which could no longer be known by their value after arithmetic.
    pub has_echoed_numbers: bool,
    /// One bit for each of the current query's invented literals that has a part in them.
    pub literals: u64,
    pub scale: Scale,
}

impl Origin {
    pub const DATA: Self = Self {
        has_data: true,
        is_void: false,
        has_echoes: false,
        has_echoed_numbers: false,
        literals: 0,
        scale: Scale::Any,
    };
    pub const VOID: Self = Self { has_data: false, is_void: true, ..Self::DATA };

    pub fn merge(self, other: Self) -> Self {
        Self {
            has_data: self.has_data || other.has_data,
            is_void: self.is_void || other.is_void,
            has_echoes: self.has_echoes || other.has_echoes,
            has_echoed_numbers: self.has_echoed_numbers || other.has_echoed_numbers,
            literals: self.literals | other.literals,
            scale: self.scale.merge(other.scale),
        }
    }
}

/// A column's name, in any letter case.
#[derive(Clone, Copy, PartialEq)]
pub struct Name {
    exact: u64,
    levelled: u64,
}

impl Name {
    pub fn new(name: &str) -> Self {
        Self { exact: fingerprint(name), levelled: table_name(name) }
    }
}

/// As the tool levels a name, so that `Q1 Sales` is `q1_sales`.
pub fn table_name(name: &str) -> u64 {
    let parts: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    fingerprint(&parts.join("_"))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Heading {
    Named(Name),
    /// One column whose name the database chooses.
    Unnamed,
    /// Any number of columns with any names, as the `*` of a stored table gives.
    Wildcard,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Column {
    pub heading: Heading,
    pub origin: Origin,
}

impl Column {
    /// Adds nothing, but leaves the places of the columns between two gaps open.
    pub const GAP: Self = Self { heading: Heading::Wildcard, origin: Origin { has_data: false, ..Origin::DATA } };
}

#[derive(Clone, Default, PartialEq)]
pub struct Relation {
    pub columns: Vec<Column>,
    /// What the number of rows rests on.
    pub rows: Origin,
}

impl Relation {
    /// A table whose columns are not known, and all rest on the same.
    pub fn uniform(origin: Origin) -> Self {
        Self { columns: vec![Column { heading: Heading::Wildcard, origin }], rows: origin }
    }

    /// The origin of each column, given that there are as many as `headings`.
    ///
    /// Columns before the first wildcard and after the last are known by their place, and the others by their name.
    pub fn origins(&self, headings: &[Heading]) -> Vec<Origin> {
        let is_placed = |column: &&Column| column.heading != Heading::Wildcard;
        let leading = self.columns.iter().take_while(is_placed).count();
        let trailing = self.columns.iter().rev().take_while(is_placed).count();
        if leading == self.columns.len() && leading == headings.len() {
            return self.columns.iter().map(|column| column.origin).collect();
        }
        let fits = leading < self.columns.len() && leading + trailing <= headings.len();
        let (leading, trailing) = if fits { (leading, trailing) } else { (0, 0) };
        let middle = &self.columns[leading..self.columns.len() - trailing];
        let whole_middle = merged(middle).unwrap_or_default();
        let origin = |(at, heading): (usize, &Heading)| {
            let from_end = headings.len() - at;
            match heading {
                _ if at < leading => self.columns[at].origin,
                _ if from_end <= trailing => self.columns[self.columns.len() - from_end].origin,
                Heading::Named(name) => named(middle, *name).or_else(|| nameless(middle)).unwrap_or(whole_middle),
                _ => whole_middle,
            }
        };
        headings.iter().enumerate().map(origin).collect()
    }

    /// The same columns under other headings, as in `WITH t(a, b)`.
    pub fn with_headings(&self, headings: &[Heading]) -> Self {
        let origins = self.origins(&vec![Heading::Unnamed; headings.len()]);
        let columns = headings.iter().zip(origins).map(|(&heading, origin)| Column { heading, origin });
        Self { columns: columns.collect(), rows: self.rows }
    }

    /// The rows of both. Columns meet by their place, and keep the names that they have in `self`.
    pub fn union(&self, other: &Self) -> Self {
        let rows = self.rows.merge(other.rows);
        let headings: Vec<_> = if self.wildcards().is_empty() {
            self.columns.iter().map(|column| column.heading).collect()
        } else if other.wildcards().is_empty() {
            vec![Heading::Unnamed; other.columns.len()]
        } else if self.wildcards() == other.wildcards() && self.columns.len() == other.columns.len() {
            return Self { columns: zipped(&self.columns, &other.columns), rows };
        } else {
            let origin = merged(self.columns.iter().chain(&other.columns)).unwrap_or_default();
            return Self { rows, ..Self::uniform(origin) };
        };
        Self { columns: zipped(&self.with_headings(&headings).columns, &other.with_headings(&headings).columns), rows }
    }

    fn wildcards(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| self.columns[at].heading == Heading::Wildcard).collect()
    }
}

fn zipped(left: &[Column], right: &[Column]) -> Vec<Column> {
    left.iter().zip(right).map(|(left, right)| Column { origin: left.origin.merge(right.origin), ..*left }).collect()
}

/// What any of the columns rests on, if there is one.
pub fn merged<'c>(columns: impl IntoIterator<Item = &'c Column>) -> Option<Origin> {
    columns.into_iter().map(|column| column.origin).reduce(Origin::merge)
}

/// What the columns with this name rest on.
pub fn named<'c>(columns: impl IntoIterator<Item = &'c Column> + Clone, name: Name) -> Option<Origin> {
    let matching = |is_same: fn(Name, Name) -> bool| {
        let has_name = |column: &&Column| matches!(column.heading, Heading::Named(own) if is_same(own, name));
        merged(columns.clone().into_iter().filter(has_name))
    };
    matching(|own, name| own.exact == name.exact).or_else(|| matching(|own, name| own.levelled == name.levelled))
}

/// What the columns rest on that could have any name.
pub fn nameless<'c>(columns: impl IntoIterator<Item = &'c Column>) -> Option<Origin> {
    merged(columns.into_iter().filter(|column| !matches!(column.heading, Heading::Named(_))))
}
