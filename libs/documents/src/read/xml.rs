use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::Error;

const MAX_DEPTH: usize = 500;
/// An element takes about 120 bytes of memory, so denser XML would outgrow the limit of 25 times its size.
const MIN_BYTES_PER_ELEMENT: usize = 9;
const HARMLESS_ELEMENTS: usize = 100_000;

/// An XML element, with names stripped of their prefixes. Entities that a file declares are never expanded.
#[derive(Default)]
pub struct Element {
    pub name: String,
    pub text: String,
    pub children: Vec<Element>,
    /// Each name and each value, followed by a NUL. A string for each would double the size of the tree.
    attributes: Box<str>,
}

impl Element {
    pub fn parse(xml: &str) -> Result<Self, Error> {
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut parents = Vec::new();
        let mut current = Self::default();
        let mut elements_left = HARMLESS_ELEMENTS + xml.len() / MIN_BYTES_PER_ELEMENT;
        loop {
            match reader.read_event().map_err(Error::damaged)? {
                Event::Start(_) if parents.len() > MAX_DEPTH => {
                    return Err(Error::damaged(format!("its elements are nested more than {MAX_DEPTH} deep")));
                }
                Event::Start(_) if elements_left == 0 => {
                    return Err(Error::damaged("its XML is little but empty elements"));
                }
                Event::Start(tag) => {
                    elements_left -= 1;
                    parents.push(std::mem::replace(&mut current, Self::opened_by(&tag)));
                }
                Event::End(_) => {
                    current.children.shrink_to_fit();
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
        let mut attributes = String::new();
        for attribute in tag.attributes().with_checks(false).flatten() {
            for text in [attribute.key.as_ref(), &*unescape(&attribute.value).unwrap_or_default()] {
                attributes.extend(text.split('\0'));
                attributes.push('\0');
            }
        }
        Self { name: tag.local_name().as_ref().into(), attributes: attributes.as_str().into(), ..Self::default() }
    }

    fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut texts = self.attributes.split('\0');
        std::iter::from_fn(move || texts.next().zip(texts.next()))
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        let has_name = |key: &str| key.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with(':'));
        self.attributes().find(|(key, _)| has_name(key)).map(|(_, value)| value)
    }

    /// Tells `r:id`, which refers to another part, from an element's own `id`.
    pub fn prefixed_attribute(&self, name: &str) -> Option<&str> {
        let has_name = |key: &str| key.strip_suffix(name).is_some_and(|rest| rest.ends_with(':'));
        self.attributes().find(|(key, _)| has_name(key)).map(|(_, value)| value)
    }

    pub fn number<T: std::str::FromStr>(&self, attribute: &str) -> Option<T> {
        self.attribute(attribute)?.trim().parse().ok()
    }

    /// An attribute that is true or false.
    pub fn flag(&self, attribute: &str) -> Option<bool> {
        self.attribute(attribute).map(|value| !matches!(value, "0" | "false" | "off"))
    }

    /// A setting that is on if its element is there, unless `val` turns it off.
    pub fn switch(&self, path: &[&str]) -> Option<bool> {
        self.at(path).map(|element| element.flag("val").unwrap_or(true))
    }

    /// The elements at any depth below this one, in the order of the file.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut levels = vec![self.children.iter()];
        std::iter::from_fn(move || {
            loop {
                if let Some(element) = levels.last_mut()?.next() {
                    levels.push(element.children.iter());
                    return Some(element);
                }
                levels.pop();
            }
        })
    }

    pub fn descendant(&self, name: &str) -> Option<&Self> {
        self.descendants().find(|element| element.name == name)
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
