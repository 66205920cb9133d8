//! The parts of an Office file, and the relationships by which one part finds another.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::Cursor;

use url::Url;

use crate::Error;
use crate::read::Budget;
use crate::read::archive::Archive;
use crate::read::xml::Element;

/// Merged labels, link addresses and shared parts are stored once and may be shown many times. Such repeats may come
/// to this many times the size of the parts that were read.
const MAX_REPEATS: usize = 4;
const HARMLESS_REPEATED_BYTES: usize = 8 << 20;
/// Where the main part lies in a file that does not say so.
const USUAL_MAIN_PARTS: [&str; 2] = ["word/document.xml", "ppt/presentation.xml"];

pub struct Package<'a> {
    archive: Archive<Cursor<&'a [u8]>>,
    /// By [`key`].
    entries: HashMap<String, Entry>,
    pub budget: Budget,
    read_bytes: Cell<usize>,
    repeated_bytes: Cell<usize>,
    embedded_bytes: Cell<usize>,
}

struct Entry {
    name: String,
    was_read: Cell<bool>,
}

/// An XML part with its relationships.
pub struct Part<'a> {
    pub package: &'a Package<'a>,
    pub root: Element,
    relationships: Vec<Relationship>,
    positions_by_id: HashMap<String, usize>,
}

pub struct Relationship {
    pub id: String,
    /// The last word of its type, such as `header`. Strict and transitional files differ in the rest.
    pub kind: String,
    /// A part's name, or an address if it is external.
    pub target: String,
    pub is_external: bool,
}

impl<'a> Package<'a> {
    pub fn new(archive: Archive<Cursor<&'a [u8]>>, budget: Budget) -> Self {
        let entries = archive.names().map(|name| (key(&name), Entry { name, was_read: Cell::new(false) })).collect();
        let [read_bytes, repeated_bytes, embedded_bytes] = Default::default();
        Self { archive, entries, budget, read_bytes, repeated_bytes, embedded_bytes }
    }

    pub fn main_part(&self) -> Result<Option<Part<'_>>, Error> {
        let relationships = self.relationships("")?;
        let stated = relationships.iter().filter(|relationship| relationship.kind == "officeDocument");
        let mut names = stated.map(|relationship| relationship.target.as_str()).chain(USUAL_MAIN_PARTS);
        names.find_map(|name| self.part(name).transpose()).transpose()
    }

    pub fn part(&self, name: &str) -> Result<Option<Part<'_>>, Error> {
        let Some(root) = self.xml(name)? else { return Ok(None) };
        let relationships = self.relationships(name)?;
        let positions_by_id = relationships.iter().map(|relationship| relationship.id.clone()).zip(0..).collect();
        Ok(Some(Part { package: self, root, relationships, positions_by_id }))
    }

    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        self.read(name, Archive::bytes)
    }

    fn xml(&self, name: &str) -> Result<Option<Element>, Error> {
        self.read(name, Archive::part)?.map(|xml| Element::parse(&xml)).transpose()
    }

    fn read<T: AsRef<[u8]>>(
        &self,
        name: &str,
        read: impl FnOnce(&mut Archive<Cursor<&'a [u8]>>, &str) -> Result<Option<T>, Error>,
    ) -> Result<Option<T>, Error> {
        let Some(entry) = self.entries.get(&key(name)) else { return Ok(None) };
        let content = read(&mut self.archive.clone(), &entry.name)?;
        let size = content.as_ref().map_or(0, |content| content.as_ref().len());
        add(if entry.was_read.replace(true) { &self.repeated_bytes } else { &self.read_bytes }, size);
        self.check(0)?;
        Ok(content)
    }

    fn relationships(&self, source: &str) -> Result<Vec<Relationship>, Error> {
        let (folder, file) = source.split_at(source.rfind('/').map_or(0, |slash| slash + 1));
        let list = self.xml(&format!("{folder}_rels/{file}.rels"))?.unwrap_or_default();
        let relationship = |element: &Element| {
            let target = element.attribute("Target")?;
            let is_external = element.attribute("TargetMode") == Some("External");
            let kind = element.attribute("Type")?.rsplit('/').next()?;
            Some(Relationship {
                id: element.attribute("Id")?.into(),
                kind: kind.into(),
                target: if is_external || kind == "hyperlink" { target.into() } else { resolve(source, target)? },
                is_external,
            })
        };
        Ok(list.all("Relationship").filter_map(relationship).collect())
    }

    /// Counts text that the file stores once, before it is written out again.
    pub fn count_repeat(&self, bytes: usize) -> Result<(), Error> {
        add(&self.repeated_bytes, bytes);
        self.check(0)
    }

    /// Counts the text of an embedded file, which may be far longer than the packed file.
    pub fn count_embedded(&self, bytes: usize) -> Result<(), Error> {
        add(&self.embedded_bytes, bytes);
        self.budget.check(self.embedded_bytes.get())
    }

    /// Fails once the text, the repeats or the time are past their limits.
    pub fn check(&self, text_bytes: usize) -> Result<(), Error> {
        if self.repeated_bytes.get() > HARMLESS_REPEATED_BYTES + self.read_bytes.get() * MAX_REPEATS {
            return Err(Error::too_large("it repeats the same content over and over, as a compression bomb does"));
        }
        self.budget.check(text_bytes)
    }
}

impl<'a> Part<'a> {
    /// The relationship that an attribute such as `r:id` names.
    pub fn relationship(&self, element: &Element, attribute: &str) -> Option<&Relationship> {
        self.relationships.get(*self.positions_by_id.get(element.prefixed_attribute(attribute)?)?)
    }

    pub fn relationships(&self, kind: &str) -> impl Iterator<Item = &Relationship> {
        self.relationships.iter().filter(move |relationship| relationship.kind == kind && !relationship.is_external)
    }

    /// The part that an attribute such as `r:id` refers to.
    pub fn referenced(&self, element: &Element, attribute: &str) -> Result<Option<Part<'a>>, Error> {
        let relationship = self.relationship(element, attribute).filter(|relationship| !relationship.is_external);
        relationship.map_or(Ok(None), |relationship| self.package.part(&relationship.target))
    }

    /// The first related part of this kind.
    pub fn related(&self, kind: &str) -> Result<Option<Part<'a>>, Error> {
        self.relationships(kind).next().map_or(Ok(None), |relationship| self.package.part(&relationship.target))
    }

    /// As [`Self::related`], with an empty element in place of a part that is missing.
    pub fn related_root(&self, kind: &str) -> Result<Element, Error> {
        Ok(self.related(kind)?.map(|part| part.root).unwrap_or_default())
    }

    /// The address outside the file that a hyperlink leads to.
    pub fn address(&self, link: &Element) -> Result<Option<&str>, Error> {
        let relationship = self.relationship(link, "id").filter(|relationship| relationship.kind == "hyperlink");
        let Some(relationship) = relationship else { return Ok(None) };
        self.package.count_repeat(relationship.target.len())?;
        Ok(Some(&relationship.target))
    }
}

fn add(counter: &Cell<usize>, bytes: usize) {
    counter.set(counter.get().saturating_add(bytes));
}

/// A target is a URL that is relative to the part that names it.
fn resolve(source: &str, target: &str) -> Option<String> {
    let url = Url::parse(&format!("file:///{source}")).ok()?.join(target).ok()?;
    Some(url.path().trim_start_matches('/').into())
}

/// Names of parts are equal whatever their letter case and their percent-encoding.
fn key(name: &str) -> String {
    resolve("", name).unwrap_or_default().to_ascii_lowercase()
}
