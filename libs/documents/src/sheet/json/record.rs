//! One record as named values. Numbers stay as they are written.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::scanner::outside_strings;
use crate::cell::Cell;
use crate::sheet::digits;

/// Stands between the keys of a path, so that `{"a_b": 1}` and `{"a": {"b": 2}}` stay two columns.
pub const JOINT: char = '\0';
const MAX_KEY_BYTES: usize = 500;

/// Takes a path and its value's JSON.
pub type Take<'t> = &'t mut dyn FnMut(&str, &str);

/// Hands over the members of an object, with those of inner objects down to `levels` below it.
pub fn flatten(object: &str, path: &mut String, levels: usize, take: Take) -> serde_json::Result<()> {
    let Members(members) = serde_json::from_str(object)?;
    let length = path.len();
    for (key, value) in members {
        path.push(JOINT);
        path.push_str(short(&key));
        if levels > 0 && value.get().starts_with('{') {
            flatten(value.get(), path, levels - 1, take)?;
        } else {
            take(path, value.get());
        }
        path.truncate(length);
    }
    Ok(())
}

/// A key is repeated in the name of each column below it.
pub fn short(key: &str) -> &str {
    &key[..key.floor_char_boundary(MAX_KEY_BYTES)]
}

pub fn items(array: &str) -> serde_json::Result<Vec<&str>> {
    Ok(serde_json::from_str::<Vec<&RawValue>>(array)?.into_iter().map(RawValue::get).collect())
}

pub fn check(json: &str) -> serde_json::Result<&str> {
    serde_json::from_str::<&RawValue>(json).map(RawValue::get)
}

pub fn is_number(json: &str) -> bool {
    json.starts_with(|sign: char| sign == '-' || sign.is_ascii_digit())
}

/// `json` must be valid. An array or an object is its JSON, without the spaces that lay it out.
pub fn cell(json: &str) -> Cell<'static> {
    match json.as_bytes().first() {
        _ if json == "null" => Cell::tidy(""),
        // Half of a surrogate pair, which a program leaves when it cuts a text, stays escaped.
        Some(b'"') => {
            Cell::tidy(serde_json::from_str::<String>(json).as_deref().unwrap_or(json.trim_matches('"'))).to_static()
        }
        _ if is_number(json) => digits::cell(json),
        _ => Cell::Text(outside_strings(json, |part| part.split_ascii_whitespace().collect()).into()),
    }
}

/// The name of a column in a list of them: a string, or an object that describes the column.
pub fn name(json: &str) -> String {
    let members = serde_json::from_str::<Members>(json).map(|members| members.0).unwrap_or_default();
    let named =
        ["name", "title", "label", "id"].iter().find_map(|wanted| members.iter().find(|(key, _)| key == wanted));
    cell(named.map_or(json, |(_, value)| value.get())).to_string()
}

/// An object's members in their order, with any that repeat a name.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
