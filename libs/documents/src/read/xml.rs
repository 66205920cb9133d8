use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::Error;

const MAX_DEPTH: usize = 500;

/// An XML element, with names stripped of their prefixes. Entities that a file declares are never expanded.
#[derive(Default)]
pub struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    pub fn parse(xml: &str) -> Result<Self, Error> {
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut parents = Vec::new();
        let mut current = Self::default();
        loop {
            match reader.read_event().map_err(Error::damaged)? {
                Event::Start(_) if parents.len() > MAX_DEPTH => {
                    return Err(Error::damaged(format!("its elements are nested more than {MAX_DEPTH} deep")));
                }
                Event::Start(tag) => parents.push(std::mem::replace(&mut current, Self::opened_by(&tag))),
                Event::End(_) => {
                    let child = std::mem::replace(&mut current, parents.pop().unwrap_or_default());
                    current.children.push(child);
                }
                Event::Text(text) => current.text += &text,
                Event::CData(text) => current.text += &text,
                Event::GeneralRef(name) => current.text += &unescape(&format!("&{};", &*name)).unwrap_or_default(),
                Event::Eof if parents.is_empty() => return Ok(current.children.pop().unwrap_or_default()),
                Event::Eof => return Err(Error::damaged("its XML breaks off")),
                _ => {}
            }
        }
    }

    fn opened_by(tag: &BytesStart) -> Self {
        let mut attributes = tag.attributes();
        let attributes = attributes.with_checks(false).flatten().map(|attribute| {
            (attribute.key.local_name().as_ref().into(), unescape(&attribute.value).unwrap_or_default().into())
        });
        Self { name: tag.local_name().as_ref().into(), attributes: attributes.collect(), ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |element, name| element.children.iter().find(|child| child.name == *name))
    }

    /// Word keeps each setting in the attribute `val` of an element of its own.
    pub fn setting(&self, path: &[&str]) -> Option<&str> {
        self.at(path)?.attribute("val")
    }
}
