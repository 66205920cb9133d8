//! XML as a stream, for parts that are too large to hold or that mix text with elements.

use std::borrow::Cow;
use std::io::{BufReader, Read};
use std::ops::ControlFlow;
use std::str::FromStr;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::Error;

/// Names are stripped of their prefixes.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Open(&'a str, Tag<'a>),
    Text(&'a str),
    Close(&'a str),
}

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    start: &'a BytesStart<'a>,
    /// Where in the part the element's content begins.
    pub offset: usize,
}

impl<'a> Tag<'a> {
    /// The names and the values, which are still escaped.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        let mut attributes = self.start.attributes();
        attributes.with_checks(false);
        attributes.map_while(Result::ok).map(|attribute| (attribute.key.local_name().into_inner(), attribute.value))
    }

    pub fn get(self, name: &str) -> Option<String> {
        let (_, value) = self.attributes().find(|(key, _)| *key == name)?;
        Some(unescaped(&value).into())
    }

    pub fn number<T: FromStr>(self, name: &str) -> Option<T> {
        self.attributes().find(|(key, _)| *key == name)?.1.trim().parse().ok()
    }

    pub fn is_on(self, name: &str) -> bool {
        self.attributes().any(|(key, value)| key == name && matches!(&*value, "1" | "true"))
    }
}

pub fn walk(part: impl Read, mut visit: impl FnMut(Node) -> Result<(), Error>) -> Result<(), Error> {
    walk_until(part, |node| visit(node).map(ControlFlow::Continue))
}

pub fn walk_until(part: impl Read, mut visit: impl FnMut(Node) -> Result<ControlFlow<()>, Error>) -> Result<(), Error> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, part));
    reader.config_mut().check_end_names = false;
    // Exports that are glued together from strings forget to escape it.
    reader.config_mut().allow_dangling_amp = true;
    let mut buffer = Vec::new();
    let mut depth = 0_i64;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(Error::damaged)?;
        let offset = reader.buffer_position() as usize;
        depth += i64::from(matches!(event, Event::Start(_))) - i64::from(matches!(event, Event::End(_)));
        let flow = match event {
            Event::Start(tag) => visit(Node::Open(tag.local_name().into_inner(), Tag { start: &tag, offset }))?,
            Event::Empty(tag) => {
                let name = tag.local_name().into_inner();
                if visit(Node::Open(name, Tag { start: &tag, offset }))?.is_break() {
                    return Ok(());
                }
                visit(Node::Close(name))?
            }
            Event::End(tag) => visit(Node::Close(tag.local_name().into_inner()))?,
            Event::Text(text) => visit(Node::Text(&text))?,
            Event::CData(text) => visit(Node::Text(&text))?,
            Event::GeneralRef(name) => visit(Node::Text(&unescaped(&format!("&{};", &*name))))?,
            Event::Eof if depth > 0 => return Err(Error::damaged("its XML breaks off")),
            Event::Eof => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        if flow.is_break() {
            return Ok(());
        }
    }
}

/// What is no known entity stays as it is written.
fn unescaped(text: &str) -> Cow<'_, str> {
    unescape(text).unwrap_or(text.into())
}
