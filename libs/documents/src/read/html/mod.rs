//! Web pages as Markdown, and their tables as rows.

mod context;
mod element;
mod grid;
mod list;
mod look;
mod parse;
mod picture;
mod render;
mod selector;
mod source;
mod style;
mod stylesheet;
mod survey;
mod tables;
#[cfg(all(test, feature = "ooxml", feature = "pdf"))]
mod tests;
mod tree;
mod writer;

use encoding_rs::Encoding;
use url::Url;

use self::element::Role;
use self::look::flag;
use self::parse::Parsed;
pub use self::tables::Table;
use self::tree::{Id, ROOT, Tree};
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
    let mut text = render::render(&page, ROOT, Target::Page)?.finish();
    budget.check(text.len())?;
    for note in page.notes() {
        text.extend([if text.is_empty() { "[" } else { "\n\n[" }, &note, "]"]);
    }
    Ok(text)
}

pub struct Page {
    tree: Tree,
    /// What links are resolved against.
    base: Option<Url>,
    max_text_bytes: usize,
    /// The tables within which the source breaks off.
    cut_tables: Vec<Id>,
    has_scripts: bool,
    /// How many pictures the text does not name where they stand.
    unnamed_pictures: usize,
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
        let Parsed { mut tree, cut_tables } = parse::parse(&html, budget)?;
        let has_scripts = tree.descendants(ROOT).any(|id| tree.role(id) == Some(Role::Script));
        if has_scripts {
            survey::show_sections(&mut tree);
        }
        survey::spread_flags(&mut tree)?;
        let unnamed_pictures = survey::name_pictures(&mut tree);
        let base = address.map(|address| {
            let mut stated = tree.descendants(ROOT).filter(|id| tree.role(*id) == Some(Role::Base));
            let stated = stated.find(|id| !tree.text(*id).is_empty());
            stated.and_then(|id| address.join(tree.text(id)).ok()).unwrap_or(address)
        });
        let max_text_bytes = SPARE_BYTES + MAX_GROWTH * html.len();
        Ok(Self { tree, base, max_text_bytes, cut_tables, has_scripts, unnamed_pictures })
    }

    /// What the text lacks.
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.cut_tables.is_empty() {
            notes
                .push("The file breaks off within a table: its last value may be cut, and rows may be missing.".into());
        }
        if self.unnamed_pictures > 0 {
            notes.push(format!("Further pictures that are not read: {}.", self.unnamed_pictures));
        }
        if self.has_frames() {
            notes.push("Its content is in frames, which are files of their own.".into());
        } else if self.has_scripts && !self.tree.has(ROOT, flag::HOLDS_TEXT) {
            notes.push("The page has no text. It may need a browser to run its scripts.".into());
        } else if self.has_scripts && self.has_empty_app() {
            notes.push("A script may draw more of the page, which needs a browser.".into());
        }
        notes
    }

    /// Whether the block that a script draws into holds no more than a word such as "Loading".
    fn has_empty_app(&self) -> bool {
        const PLACEHOLDER_BYTES: usize = 30;
        let tree = &self.tree;
        let Some(app) = tree.descendants(ROOT).find(|id| tree.role(*id) == Some(Role::AppRoot)) else { return false };
        let texts = tree.descendants(app).filter(|id| tree.role(*id).is_none());
        texts.map(|id| tree.text(id).trim().len()).sum::<usize>() < PLACEHOLDER_BYTES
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
