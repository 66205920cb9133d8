//! XML as a stream of tags and text, with names stripped of their prefixes.

use std::borrow::Cow;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event as Raw};

use crate::Error;

pub struct Events<'a>(quick_xml::Reader<&'a [u8]>);

pub enum Event<'a> {
    Open(Tag<'a>),
    Close,
    Text(String),
}

pub struct Tag<'a>(BytesStart<'a>);

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format!("as an Excel 2003 XML file: {cause}"))
}

impl<'a> Events<'a> {
    pub fn new(xml: &'a str) -> Self {
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        // Exports that are glued together from strings forget to escape it.
        reader.config_mut().allow_dangling_amp = true;
        Self(reader)
    }

    pub fn offset(&self) -> usize {
        self.0.buffer_position() as usize
    }

    /// It is called only within an element, so the end of the file is an error.
    pub fn next(&mut self) -> Result<Event<'a>, Error> {
        loop {
            return Ok(match self.0.read_event().map_err(damaged)? {
                Raw::Start(tag) => Event::Open(Tag(tag)),
                Raw::End(_) => Event::Close,
                Raw::Text(text) => Event::Text(String::from(&*text)),
                Raw::CData(text) => Event::Text(String::from(&*text)),
                Raw::GeneralRef(name) => Event::Text(unescaped(&format!("&{};", &*name))),
                Raw::Eof => return Err(damaged("it breaks off")),
                _ => continue,
            });
        }
    }

    /// The open element's next child, which the caller must read to its end or skip.
    pub fn child(&mut self) -> Result<Option<Tag<'a>>, Error> {
        loop {
            match self.next()? {
                Event::Open(tag) => return Ok(Some(tag)),
                Event::Close => return Ok(None),
                Event::Text(_) => {}
            }
        }
    }

    pub fn skip(&mut self, tag: &Tag) -> Result<(), Error> {
        self.0.read_to_end(tag.0.name()).map(drop).map_err(damaged)
    }

    /// The rest of the open element, with raised, lowered and struck text marked.
    pub fn text(&mut self) -> Result<String, Error> {
        let mut text = String::new();
        let mut closers = Vec::new();
        loop {
            match self.next()? {
                Event::Text(piece) => text += &piece,
                Event::Open(tag) => {
                    let (opener, closer) = match tag.name() {
                        "Sup" => ("^", ""),
                        "Sub" => ("_", ""),
                        "S" => ("~~", "~~"),
                        _ => ("", ""),
                    };
                    text += opener;
                    closers.push(closer);
                }
                Event::Close => match closers.pop() {
                    Some(closer) => text += closer,
                    None => return Ok(text),
                },
            }
        }
    }
}

impl Tag<'_> {
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes();
        let found = attributes
            .with_checks(false)
            .flatten()
            .find(|attribute| attribute.key.local_name().into_inner() == name)?;
        Some(unescaped(&found.value))
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.trim().parse().ok()
    }
}

fn unescaped(text: &str) -> String {
    unescape(text).map_or_else(|_| text.into(), Cow::into_owned)
}
