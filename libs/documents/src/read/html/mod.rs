//! Web pages as Markdown, and their tables as rows.

mod element;
mod grid;
mod list;
mod parse;
mod render;
mod tables;
#[cfg(all(test, feature = "ooxml", feature = "pdf"))]
mod tests;
mod tree;
mod writer;

use encoding_rs::Encoding;
use url::Url;

use self::element::Role;
pub use self::tables::Table;
use self::tree::{ROOT, Tree};
use self::writer::Target;
use super::{Budget, tidy};
use crate::Error;
use crate::encoding::decode_declared;

pub const MAX_BYTES: usize = 32 << 20;
/// How far into a page its charset may be declared, by the HTML standard.
const CHARSET_BYTES: usize = 1024;
/// Merged labels, resolved links and the indents of lists can make the text longer than the page.
const MAX_GROWTH: usize = 4;
const SPARE_BYTES: usize = 16 << 20;

pub fn markdown(bytes: Vec<u8>, address: Option<Url>, budget: Budget) -> Result<String, Error> {
    let page = Page::parse(bytes, address, budget)?;
    let text = render::render(&page, ROOT, Target::Page)?.finish();
    budget.check(text.len())?;
    let note = page.has_frames().then_some("[Its content is in frames, which are files of their own.]");
    Ok(match note {
        Some(note) => format!("{text}\n\n{note}").trim_start().into(),
        None => text,
    })
}

pub struct Page {
    tree: Tree,
    /// What links are resolved against.
    base: Option<Url>,
    max_text_bytes: usize,
}

impl Page {
    pub fn open(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::parse(bytes, None, Budget::start())
    }

    fn parse(bytes: Vec<u8>, address: Option<Url>, budget: Budget) -> Result<Self, Error> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::too_large(format!("it has more than {} MB", MAX_BYTES >> 20)));
        }
        let html = decode_declared(&bytes, charset(&bytes));
        drop(bytes);
        let html = tidy(html)?;
        let tree = parse::parse(&html, budget)?;
        let base = address.map(|address| {
            let mut stated = tree.descendants(ROOT).filter(|id| tree.role(*id) == Some(Role::Base));
            let stated = stated.find(|id| !tree.text(*id).is_empty());
            stated.and_then(|id| address.join(tree.text(id)).ok()).unwrap_or(address)
        });
        Ok(Self { tree, base, max_text_bytes: SPARE_BYTES + MAX_GROWTH * html.len() })
    }

    pub fn has_frames(&self) -> bool {
        self.tree.descendants(ROOT).any(|id| self.tree.role(id) == Some(Role::Frame))
    }

    fn resolve(&self, link: &str) -> String {
        let base = self.base.as_ref().filter(|_| !link.starts_with('#'));
        base.and_then(|base| base.join(link).ok()).map_or_else(|| link.replace(' ', "%20"), String::from)
    }

    fn check(&self, text_bytes: usize) -> Result<(), Error> {
        if text_bytes > self.max_text_bytes {
            return Err(Error::too_large(format!("it gives more than {} MB of text", self.max_text_bytes >> 20)));
        }
        Ok(())
    }
}

/// The charset that a `<meta>` tag declares.
fn charset(page: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&page[..page.len().min(CHARSET_BYTES)]).to_lowercase();
    start.split("<meta").skip(1).find_map(|tag| {
        let (_, rest) = tag.split('>').next()?.split_once("charset")?;
        let label = rest.split(['=', '"', '\'', ' ', ';', '/']).find(|word| !word.is_empty())?;
        Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
    })
}
