//! The parts of an archive whose sizes have been checked, as streams.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use zip::ZipArchive;

use super::events::{Node, walk};
use crate::Error;
use crate::workbook::container::SharedFile;

pub struct Package<'a> {
    zip: ZipArchive<SharedFile<'a>>,
    /// By the name in small letters, since Excel finds a part in any case.
    indexes: HashMap<String, usize>,
    pub unpacked_bytes: u64,
}

pub struct Relation {
    /// The last word of its type, such as `comments`.
    pub kind: String,
    pub part: String,
}

impl<'a> Package<'a> {
    pub fn open(file: SharedFile<'a>) -> Result<Self, Error> {
        let mut zip = ZipArchive::new(file).map_err(Error::damaged)?;
        let mut indexes = HashMap::new();
        let mut unpacked_bytes = 0;
        for index in 0..zip.len() {
            let part = zip.by_index_raw(index).map_err(Error::damaged)?;
            indexes.insert(key(&String::from_utf8_lossy(part.name_raw())), index);
            unpacked_bytes += part.size();
        }
        Ok(Self { zip, indexes, unpacked_bytes })
    }

    /// A part that is missing reads as empty.
    pub fn part(&mut self, name: &str) -> Result<Box<dyn Read + '_>, Error> {
        match self.indexes.get(&key(name)) {
            Some(index) => Ok(Box::new(self.zip.by_index(*index).map_err(Error::damaged)?)),
            None => Ok(Box::new(std::io::empty())),
        }
    }

    /// The parts that a part refers to, by their ids.
    pub fn relations(&mut self, name: &str) -> Result<BTreeMap<String, Relation>, Error> {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        let mut relations = BTreeMap::new();
        walk(self.part(&format!("{folder}/_rels/{file}.rels"))?, |node| {
            if let Node::Open("Relationship", tag) = node
                && let (Some(id), Some(kind), Some(target)) = (tag.get("Id"), tag.get("Type"), tag.get("Target"))
            {
                let kind = kind.rsplit('/').next().unwrap_or_default().into();
                relations.insert(id, Relation { kind, part: resolve(folder, &target) });
            }
            Ok(())
        })?;
        Ok(relations)
    }
}

fn key(name: &str) -> String {
    name.replace('\\', "/").to_ascii_lowercase()
}

fn resolve(folder: &str, target: &str) -> String {
    // Some programs write a path from the root without its first stroke.
    let is_absolute = target.starts_with('/') || target.starts_with("xl/");
    let mut steps = Vec::new();
    for step in (if is_absolute { "" } else { folder }).split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
