//! Items: the rows or files for each of which one step is done.
//!
//! Such a step is delivered twice: to list its items, and to put their answers into a table. In between each item is
//! a step of its own, with the id `STEP/NUMBER`.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::json::as_text;
use crate::template::fill_text;
use crate::text::{excerpt, has_name};
use crate::{Column, Step, Text, record_of, same_name};

pub const MAX_ITEMS: usize = 20_000;
/// For the cells of all items together.
pub const MAX_LIST_BYTES: usize = 32 << 20;
/// The name of an item in `{item}` and `{item.COLUMN}`, and of the column of a list of plain values.
pub const ITEM: &str = "item";
/// The one column of a list of files.
pub const FILE_COLUMN: &str = "file";
/// What the [`Call::Read`](crate::Call::Read) of the files that match a pattern is recorded as.
pub const MATCHING_FILES: &str = "the matching files";
/// What the [`Call::Read`](crate::Call::Read) that keeps the table of answers is recorded as. It is evidence.
pub const ITEM_ANSWERS: &str = "the answers for each item";

/// Where a step's items come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ForEach {
    /// The rows or the JSON list of an earlier step, as `STEP` or `STEP.field`.
    Result(String),
    /// The files that match a pattern.
    File(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ItemList {
    pub columns: Vec<Column>,
    pub items: Vec<ListedItem>,
    /// The files and databases behind the items.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read_from: Vec<String>,
}

/// An item keeps its answer in a later list that has an equal one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct ListedItem {
    pub cells: Vec<Option<Text>>,
    /// A file's size and time of change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
    /// Why the item cannot be done: it has failed in the step that lists it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Text>,
    /// What a model has put into its cells without a source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsourced: Vec<Unsourced>,
}

/// A figure that a model wrote into a column, and that none of its sources has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unsourced {
    pub column: String,
    pub figure: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemEnding {
    Answered {
        text: Text,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        unsourced: Vec<Unsourced>,
    },
    Failed(Text),
}

/// What is known of a result that is a table of answers. The item's columns come first, and the last says why it failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answers {
    /// The figures that have no source, for each column.
    pub unsourced: Vec<Vec<String>>,
    /// The numbers of the rows that have such a figure.
    pub doubtful_rows: Vec<usize>,
    pub failed: usize,
    /// The names of the first items that have failed.
    pub first_failed: Vec<String>,
}

/// How far a step has come with its items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ItemProgress {
    /// Those that have an answer or have failed.
    pub finished: usize,
    /// Those that have failed.
    pub failed: usize,
    /// All of them.
    pub total: usize,
}

/// Such as `137 of 500, 2 failed`.
impl std::fmt::Display for ItemProgress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.finished, self.total)?;
        if self.failed > 0 { write!(f, ", {} failed", self.failed) } else { Ok(()) }
    }
}

/// One item, as the agent that works on it has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub list: Arc<ItemList>,
    /// Its place in the list, from 0.
    pub place: usize,
}

impl Item {
    pub fn listed(&self) -> Option<&ListedItem> {
        self.list.items.get(self.place)
    }

    /// Each column's name and value.
    pub fn fields(&self) -> Map<String, Value> {
        record_of(&self.list.columns, self.listed().map_or(&[], |item| &item.cells))
    }

    /// What `{item}` or `{item.COLUMN}` stands for. An item of one column is that column's value.
    pub fn value_of(&self, placeholder: &str) -> Option<Value> {
        match self.place_named(placeholder) {
            Some(place) => self.fields().into_values().nth(place),
            None => (placeholder == ITEM).then(|| self.fields().into()),
        }
    }

    /// The text with the item in the place of each placeholder. A cell of several lines is quoted, so that it cannot pass
    /// for a further part of a prompt.
    pub fn fill(&self, template: &str) -> String {
        let on_one_line = |cell: &str| if cell.contains('\n') { Value::from(cell).to_string() } else { cell.into() };
        fill_text(template, |name| match self.place_named(name) {
            Some(place) => Some(on_one_line(self.listed()?.cells.get(place)?.as_deref().unwrap_or_default())),
            None => self.value_of(name).map(|value| as_text(&value)),
        })
    }

    fn place_named(&self, placeholder: &str) -> Option<usize> {
        match placeholder.strip_prefix(ITEM)? {
            "" => (self.list.columns.len() == 1).then_some(0),
            rest => self.list.place_of(rest.strip_prefix('.')?),
        }
    }
}

impl ItemList {
    /// The place of the column that a person or a model means by this name.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column.name == name);
        exact.or_else(|| self.columns.iter().position(|column| same_name(&column.name, name)))
    }

    /// What a reader knows an item by: its first cell, or else its number.
    pub fn name_of(&self, place: usize) -> String {
        let first = self.items.get(place).and_then(|item| item.cells.first()?.as_ref());
        first.map(|cell| excerpt(cell, 80)).filter(|name| !name.is_empty()).unwrap_or_else(|| format!("#{}", place + 1))
    }
}

/// The id of the item at this place of a step's list.
pub fn item_id(step: &str, place: usize) -> String {
    format!("{step}/{}", place + 1)
}

/// The step and the place that an item's id stands for. No other step's id has a `/`.
pub fn item_of(id: &str) -> Option<(&str, usize)> {
    let (step, number) = id.split_once('/')?;
    Some((step, number.parse::<usize>().ok()?.checked_sub(1)?))
}

/// The step that an item belongs to, or else the step itself.
pub fn without_item(id: &str) -> &str {
    item_of(id).map_or(id, |(step, _)| step)
}

/// The places of the items of `step` that `text` names: as `STEP/NUMBER`, as `STEP/` and the item's first cell, or as
/// `STEP/all`. A number that is also another item's first cell names both.
pub fn items_named(step: &str, list: &ItemList, text: &str) -> BTreeSet<usize> {
    let start = format!("{step}/");
    if !text.contains(&start) {
        return BTreeSet::new();
    }
    let has = |name: &str| has_name(text, &format!("{start}{name}"));
    let all = has("all");
    let is_named = |(place, item): &(usize, &ListedItem)| {
        let first = item.cells.first().and_then(Option::as_deref).filter(|cell| !cell.is_empty());
        all || has(&(place + 1).to_string()) || first.is_some_and(has)
    };
    list.items.iter().enumerate().filter(is_named).map(|(place, _)| place).collect()
}

/// The columns that a text names as `{item.COLUMN}`.
pub fn item_columns_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("{item.").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).filter(|name| !name.contains('{'))
}

/// Tells each step whose result another is done for that it must give a list.
pub fn mark_item_sources(steps: &mut [Step]) {
    let sources: BTreeSet<String> = steps.iter().filter_map(|step| Some(step.item_source()?.0.into())).collect();
    steps.iter_mut().for_each(|step| step.gives_items = sources.contains(&step.id));
}

#[doc(hidden)]
impl Step {
    /// The earlier step that lists this one's items, and the fields of its result that hold them.
    pub fn item_source(&self) -> Option<(&str, &str)> {
        let Some(ForEach::Result(source)) = &self.for_each else { return None };
        let is_whole_id = self.depends_on.contains(source);
        Some(source.split_once('.').filter(|_| !is_whole_id).unwrap_or((source, "")))
    }

    /// The columns that the step's words, arguments and conditions expect of its items.
    pub fn item_columns(&self) -> Vec<&str> {
        let texts = [&self.description, &self.expected_output, &self.arguments];
        let of_conditions = self.conditions.iter().filter_map(|condition| self.column_tested_by(condition));
        texts.into_iter().flat_map(|text| item_columns_in(text)).chain(of_conditions).collect()
    }

    /// The settings of the item at `place`. It sees what its step depends on, except the whole list.
    pub fn for_item(&self, place: usize) -> Self {
        let source = self.item_source().map(|(step, _)| step);
        Self {
            id: item_id(&self.id, place),
            role: self.role.clone(),
            description: self.description.clone(),
            expected_output: self.expected_output.clone(),
            depends_on: self.depends_on.iter().filter(|id| Some(id.as_str()) != source).cloned().collect(),
            priority: self.priority,
            tool: self.tool.clone(),
            arguments: self.arguments.clone(),
            must_find: self.must_find,
            schema: self.schema.clone(),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::ColumnKind;

    fn item(cells: &[(&str, ColumnKind, Option<&str>)]) -> Item {
        let columns = cells.iter().map(|(name, kind, _)| Column { name: (*name).into(), kind: *kind }).collect();
        let cells = cells.iter().map(|(.., cell)| cell.map(Text::from)).collect();
        let items = vec![ListedItem { cells, ..ListedItem::default() }];
        Item { list: Arc::new(ItemList { columns, items, ..ItemList::default() }), place: 0 }
    }

    #[test]
    fn a_placeholder_takes_a_column_in_any_spelling_and_what_is_put_in_stays_text() {
        let ticket = item(&[
            ("Ticket ID", ColumnKind::Integer, Some("7")),
            ("body", ColumnKind::Text, Some("see {item.note}")),
            ("note", ColumnKind::Text, None),
        ]);

        assert_eq!(ticket.fill("{item.ticket_id}: {item.body}{item.note} {items}"), "7: see {item.note} {items}");
        assert_eq!(ticket.value_of("item"), Some(json!({"Ticket ID": 7, "body": "see {item.note}", "note": null})));
        assert_eq!(item(&[("file", ColumnKind::Text, Some("a.pdf"))]).fill("Read {item}."), "Read a.pdf.");
    }

    #[test]
    fn a_number_keeps_its_digits() {
        for (cell, value) in [("30.50", json!(30.5)), ("12345678901234567890123", json!("12345678901234567890123"))] {
            assert_eq!(item(&[("n", ColumnKind::Real, Some(cell))]).value_of("item.n"), Some(value));
        }
    }

    #[test]
    fn only_a_whole_id_names_an_item() {
        let text =
            "reply/3, `reply/12`. 见reply/5。 Not reply/0, autoreply/4, reply/6.pdf, reply/7/a or reply/. reply/9";

        let row = |first: usize| ListedItem { cells: vec![Some(format!("T{first}").into())], ..ListedItem::default() };
        let list = ItemList { items: (101..=112).map(row).collect(), ..ItemList::default() };
        let named = |text: &str| Vec::from_iter(items_named("reply", &list, text));

        assert_eq!(named(text), [2, 4, 8, 11]);
        assert_eq!(named("reply/T102 and reply/13"), [1]);
        assert_eq!(named("Do reply/all in German.").len(), 12);
    }
}
