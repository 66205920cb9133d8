//! Where in a JSON file the tables are.

use super::record::short;
use super::scanner::{Position, Scanner};
use crate::Error;
use crate::cell::MAX_COLUMNS;
use crate::read::one_line;
use crate::unique::unique;

/// How many objects may lie around a table.
const MAX_DEPTH: usize = 4;
/// With more members, an inner object is a collection and no record.
const MAX_INNER_MEMBERS: usize = 100;
const MAX_MEMBERS: usize = 200_000;
const MAX_SHEETS: usize = 200;
const MAX_LEFT_OUT: usize = 12;
const NAME_KEYS: [&str; 4] = ["columns", "headers", "header", "fields"];
const ROW_KEYS: [&str; 3] = ["data", "rows", "values"];

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    /// Values one after the other, as in JSON Lines.
    Sequence,
    /// The whole file is an array, or several that follow each other.
    WholeArray,
    Array,
    /// The whole file is an object whose members are the records.
    WholeObject,
    Object,
}

/// A container whose items give some of each row's cells.
#[derive(Clone)]
pub struct Part {
    pub start: Position,
    pub container: Container,
    /// The column, if each item is one cell.
    pub column: Option<String>,
}

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    /// Side by side: each row has one item from each.
    pub parts: Vec<Part>,
    /// The names for rows that are arrays, if they stand apart from them.
    pub names: Option<Position>,
    bytes: u64,
}

#[derive(Default)]
pub struct Outline {
    /// The largest comes first.
    pub sheets: Vec<Sheet>,
    left_out: Vec<String>,
}

struct Member {
    key: String,
    start: Position,
    bytes: u64,
    shape: Shape,
}

enum Shape {
    /// As it is written, if it was kept.
    Other(Option<String>),
    /// With the first byte of its first item.
    Array { first: u8, length: u64 },
    /// `is_cut` if only its first members are known.
    Object { members: Vec<Member>, is_cut: bool },
}

impl Outline {
    /// Only an object that wraps its records is read to its end, since a further table may follow them.
    pub fn of(scanner: &mut Scanner, has_lines: bool) -> Result<Self, Error> {
        let first = scanner.peek()?;
        let start = scanner.position;
        let whole = |container| {
            let parts = vec![Part { start, container, column: None }];
            Self { sheets: vec![Sheet { parts, ..Sheet::default() }], ..Self::default() }
        };
        match first {
            Some(b'[') => {
                scanner.expect(b'[')?;
                if matches!(scanner.peek()?, Some(b'{' | b'[' | b']')) {
                    return Ok(Self::of_pair(scanner).unwrap_or_else(|| whole(Container::WholeArray)));
                }
                scanner.skip_rest()?;
                Ok(whole(if scanner.peek()?.is_some() { Container::Sequence } else { Container::WholeArray }))
            }
            Some(b'{') if !has_lines => {
                let root = member(scanner, String::new(), 0, &mut 0)?;
                if matches!(root.shape, Shape::Object { is_cut: true, .. }) {
                    return Ok(whole(Container::WholeObject));
                }
                let mut outline = Self::default();
                if scanner.peek()?.is_none() {
                    outline.search(&root, "");
                }
                outline.sheets.sort_by_key(|sheet| std::cmp::Reverse(sheet.bytes));
                Ok(if outline.sheets.is_empty() { whole(Container::Sequence) } else { outline })
            }
            _ => Ok(whole(Container::Sequence)),
        }
    }

    /// Some services answer with a pair: an object about the page, then the array of records. The scanner is within it.
    fn of_pair(scanner: &mut Scanner) -> Option<Self> {
        let about = scanner.value().ok().filter(|about| about.starts_with('{'))?;
        if !scanner.take(b',').ok()? || scanner.peek().ok()? != Some(b'[') {
            return None;
        }
        let records = member(scanner, String::new(), 0, &mut 0).ok()?;
        let is_last = scanner.take(b']').ok()? && scanner.peek().ok()?.is_none();
        let about = one_line(&about);
        let sheet = Sheet { parts: vec![records.part(None)], ..Sheet::default() };
        is_last.then(|| Self { sheets: vec![sheet], left_out: vec![format!("{about:.300}")] })
    }

    pub fn note(&self) -> Option<String> {
        let named = self.left_out[..self.left_out.len().min(MAX_LEFT_OUT)].join(", ");
        let unnamed = self.left_out.len().saturating_sub(MAX_LEFT_OUT);
        let more = if unnamed > 0 { format!(" and {unnamed} more") } else { String::new() };
        (!named.is_empty()).then(|| format!("Left out, since they stand beside the records: {named}{more}."))
    }

    fn search(&mut self, found: &Member, path: &str) {
        match &found.shape {
            Shape::Array { first: b'{' | b'[', .. } => self.add(path, &[found], vec![found.part(None)], None),
            Shape::Object { members, is_cut } => match found.as_columns() {
                Some(parts) => self.add(path, &[found], parts, None),
                None if *is_cut || are_alike(members) => self.add(path, &[found], vec![found.part(None)], None),
                None => self.search_members(members, path),
            },
            Shape::Other(Some(written)) => self.left_out.push(format!("{path:.80} = {written}")),
            _ => self.left_out.push(format!("{path:.80}")),
        }
    }

    fn search_members(&mut self, members: &[Member], path: &str) {
        let array = |keys: &[&str], opener: &[u8]| {
            let fits = |member: &&Member| matches!(member.shape, Shape::Array { first, .. } if opener.contains(&first));
            members.iter().filter(fits).find(|member| keys.contains(&member.key.as_str()))
        };
        let mut used = Vec::new();
        if let (Some(names), Some(rows)) = (array(&NAME_KEYS, b"\"{0123456789"), array(&ROW_KEYS, b"[")) {
            let index = members.iter().find(|member| member.key == "index" && member.length() == rows.length());
            let parts = index.map(|index| index.part(Some(&index.key))).into_iter().chain([rows.part(None)]).collect();
            used.extend([names, rows].into_iter().chain(index));
            self.add(path, &used, parts, Some(names.start));
        } else {
            // Lists of plain values that are equally long are a table's columns.
            let lists = || {
                members
                    .iter()
                    .filter(|member| matches!(member.shape, Shape::Array { first, .. } if !b"{[]".contains(&first)))
            };
            let longest = lists().filter_map(Member::length).max();
            let columns: Vec<&Member> = lists().filter(|list| list.length() == longest).collect();
            let is_alone = path.is_empty() && members.len() == 1;
            if (columns.len() > 1 && (longest > Some(1) || columns.len() == members.len()))
                || (is_alone && columns.len() == 1)
            {
                self.add(path, &columns, columns.iter().map(|list| list.part(Some(&list.key))).collect(), None);
                used = columns;
            }
        }
        for member in members.iter().filter(|member| !used.iter().any(|used| std::ptr::eq(*used, *member))) {
            self.search(member, format!("{path}.{}", member.key).trim_start_matches('.'));
        }
    }

    fn add(&mut self, path: &str, members: &[&Member], parts: Vec<Part>, names: Option<Position>) {
        if self.sheets.len() == MAX_SHEETS {
            return self.left_out.push(format!("{path:.80}"));
        }
        let is_taken = |name: &str| self.sheets.iter().any(|sheet| sheet.name.eq_ignore_ascii_case(name));
        let name = unique(if path.is_empty() { "data" } else { path }, "", is_taken);
        self.sheets.push(Sheet { name, parts, names, bytes: members.iter().map(|member| member.bytes).sum() });
    }
}

impl Member {
    fn part(&self, column: Option<&str>) -> Part {
        let container = if self.length().is_some() { Container::Array } else { Container::Object };
        Part { start: self.start, container, column: column.map(String::from) }
    }

    fn length(&self) -> Option<u64> {
        if let Shape::Array { length, .. } = self.shape { Some(length) } else { None }
    }

    fn members(&self) -> &[Member] {
        if let Shape::Object { members, .. } = &self.shape { members } else { &[] }
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        self.members().iter().map(|member| member.key.as_str())
    }

    /// By default pandas writes each column as an object, with the rows' numbers or dates as its keys.
    fn as_columns(&self) -> Option<Vec<Part>> {
        let Shape::Object { members, is_cut: false } = &self.shape else { return None };
        let is_index = |key: &str| key.starts_with(|sign: char| sign.is_ascii_digit());
        let first = members.first().filter(|first| !first.members().is_empty() && first.keys().all(is_index))?;
        let holds_values = first.members().iter().any(|member| matches!(member.shape, Shape::Other(_)));
        let are_columns =
            holds_values && !self.keys().all(is_index) && members.iter().all(|column| column.keys().eq(first.keys()));
        are_columns.then(|| members.iter().map(|column| column.part(Some(&column.key))).collect())
    }
}

/// Whether the members are records under their ids: objects, most of which share half of their keys with the first.
fn are_alike(members: &[Member]) -> bool {
    let is_record = |member: &Member| match &member.shape {
        Shape::Object { is_cut, .. } => !is_cut,
        Shape::Other(written) => written.as_deref() == Some("null"),
        Shape::Array { .. } => false,
    };
    let Some(first) = members.iter().find(|member| !member.members().is_empty()) else { return false };
    let is_alike = |member: &&Member| {
        let shared = member.keys().filter(|key| first.keys().any(|other| other == *key)).count();
        shared > 0 && shared * 2 >= member.members().len().min(first.members().len())
    };
    members.len() > 1 && members.iter().all(is_record) && members.iter().filter(is_alike).count() * 2 > members.len()
}

/// `count` is how many members the outline has.
fn member(scanner: &mut Scanner, key: String, depth: usize, count: &mut usize) -> Result<Member, Error> {
    const MAX_KEPT_BYTES: usize = 100;
    *count += 1;
    let opener = scanner.peek()?;
    let start = scanner.position;
    let shape = match opener {
        Some(b'[') => {
            scanner.expect(b'[')?;
            let first = scanner.peek()?.unwrap_or_default();
            Shape::Array { first, length: scanner.skip_rest()? + u64::from(first != b']') }
        }
        Some(b'{') if depth < MAX_DEPTH => object(scanner, depth, count)?,
        _ => Shape::Other(scanner.short_value(MAX_KEPT_BYTES)?),
    };
    Ok(Member { key, start, bytes: scanner.position.offset - start.offset, shape })
}

fn object(scanner: &mut Scanner, depth: usize, count: &mut usize) -> Result<Shape, Error> {
    scanner.expect(b'{')?;
    let most = if depth == 0 { MAX_COLUMNS } else { MAX_INNER_MEMBERS };
    let mut members = Vec::new();
    while scanner.next_item(members.is_empty(), b'}')? {
        if members.len() == most || *count > MAX_MEMBERS {
            if depth > 0 {
                scanner.skip_rest()?;
            }
            return Ok(Shape::Object { members, is_cut: true });
        }
        let key = short(&scanner.key()?).into();
        members.push(member(scanner, key, depth + 1, count)?);
    }
    Ok(Shape::Object { members, is_cut: false })
}
