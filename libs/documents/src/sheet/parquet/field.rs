//! Puts a row's values together from the stored columns. A struct is spread over columns, and a list or a map is JSON.

use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type;

use super::leaf::Leaf;
use super::value::Value;
use crate::Error;

const MAX_CELL_BYTES: usize = 4 << 20;

pub struct Field {
    pub name: String,
    /// The stored columns below it.
    pub leaves: Range<usize>,
    /// The definition level from which it is present.
    definition: i16,
    /// If it repeats, the repetition level of its further items.
    repetition: Option<i16>,
    kind: Kind,
    children: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Value,
    Struct,
    /// A group that the format puts around a list, a map or a list's item.
    Wrapper,
    /// A map's key and value.
    Entry,
}

/// The table's columns.
pub fn columns(schema: &Type) -> Vec<Field> {
    let mut leaves = 0;
    let mut columns = Vec::new();
    for field in schema.get_fields() {
        Field::new(field, ConvertedType::NONE, (0, 0), &mut leaves).flatten(&mut columns);
    }
    columns
}

impl Field {
    /// `parent` and `levels` are those of the group around it. `leaves` counts the stored columns so far.
    fn new(field: &Type, parent: ConvertedType, levels: (i16, i16), leaves: &mut usize) -> Self {
        let info = field.get_basic_info();
        let repeats = info.has_repetition() && info.repetition() == Repetition::REPEATED;
        let may_lack = info.has_repetition() && info.repetition() != Repetition::REQUIRED;
        let levels = (levels.0 + i16::from(may_lack), levels.1 + i16::from(repeats));
        let first_leaf = *leaves;
        *leaves += usize::from(field.is_primitive());
        let fields = if field.is_group() { field.get_fields() } else { &[] };
        let children = fields.iter().map(|child| Self::new(child, info.converted_type(), levels, leaves));
        let children: Vec<Self> = children.filter(|child| !child.leaves.is_empty()).collect();
        let is_map = |kind| matches!(kind, ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
        // Old writers have no wrapper around an item, and mark that by these names.
        let is_item = field.name() == "array" || field.name().ends_with("_tuple");
        let kind = match children.len() {
            0 => Kind::Value,
            1 if info.converted_type() == ConvertedType::LIST || is_map(info.converted_type()) => Kind::Wrapper,
            1 if repeats && parent == ConvertedType::LIST && !is_item => Kind::Wrapper,
            2 if repeats && is_map(parent) => Kind::Entry,
            _ => Kind::Struct,
        };
        let repetition = repeats.then_some(levels.1);
        Self {
            name: field.name().into(),
            leaves: first_leaf..*leaves,
            definition: levels.0,
            repetition,
            kind,
            children,
        }
    }

    fn flatten(self, columns: &mut Vec<Self>) {
        if self.kind == Kind::Struct && self.repetition.is_none() {
            for child in self.children {
                Self { name: format!("{}_{}", self.name, child.name), ..child }.flatten(columns);
            }
        } else if !self.leaves.is_empty() {
            columns.push(self);
        }
    }

    pub fn read(&self, leaves: &mut [Leaf]) -> Result<Value, Error> {
        if self.kind == Kind::Value && self.repetition.is_none() {
            return leaves[self.leaves.start].take();
        }
        let mut json = String::new();
        self.write(leaves, &mut json)?;
        Ok(if json == "null" { Value::Null } else { Value::Text(json) })
    }

    fn write(&self, leaves: &mut [Leaf], json: &mut String) -> Result<(), Error> {
        let [opener, closer] = if self.kind == Kind::Entry { ['{', '}'] } else { ['[', ']'] };
        if leaves[self.leaves.start].definition()? < self.definition {
            leaves[self.leaves.clone()].iter_mut().try_for_each(|leaf| leaf.take().map(drop))?;
            if self.repetition.is_some() {
                json.extend([opener, closer])
            } else {
                json.push_str("null")
            }
            return Ok(());
        }
        let Some(level) = self.repetition else { return self.write_one(leaves, json) };
        json.push(opener);
        self.write_one(leaves, json)?;
        while leaves[self.leaves.start].repetition() == level {
            json.push(',');
            self.write_one(leaves, json)?;
        }
        json.push(closer);
        Ok(())
    }

    fn write_one(&self, leaves: &mut [Leaf], json: &mut String) -> Result<(), Error> {
        if json.len() > MAX_CELL_BYTES {
            return Err(Error::too_large(format!("a list in it is longer than {} MB", MAX_CELL_BYTES >> 20)));
        }
        match (self.kind, &self.children[..]) {
            (Kind::Value, _) => match leaves[self.leaves.start].take()? {
                Value::Null => json.push_str("null"),
                Value::Truth(truth) => json.push_str(&truth.to_string()),
                Value::Number(digits) => json.push_str(&digits),
                Value::Text(text) => json.push_str(&quoted(&text)),
            },
            (Kind::Wrapper, [inner]) => inner.write(leaves, json)?,
            (Kind::Entry, [key, value]) => {
                let mut name = String::new();
                key.write(leaves, &mut name)?;
                json.extend([if name.starts_with('"') { name } else { quoted(&name) }, ":".into()]);
                value.write(leaves, json)?;
            }
            (_, children) => {
                for (place, child) in children.iter().enumerate() {
                    json.extend([if place == 0 { "{" } else { "," }, &quoted(&child.name), ":"]);
                    child.write(leaves, json)?;
                }
                json.push('}');
            }
        }
        Ok(())
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
