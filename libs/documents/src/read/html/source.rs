//! What is read from a page's source before its tree is built. A rule also applies to what stands before it.

use std::cell::{Cell, RefCell};

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{self, BufferQueue, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};

use super::element::Tag;
use super::stylesheet::Stylesheet;
use crate::Error;
use crate::read::Budget;

const CHUNK_BYTES: usize = 1024;
/// How near to its end a whole page has `</body>` or `</html>`.
const TAIL_BYTES: usize = 4096;

/// The source in pieces, between which a parser's time can be checked.
pub fn chunks(mut html: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let chunk;
        (chunk, html) = html.split_at(html.ceil_char_boundary(CHUNK_BYTES));
        (!chunk.is_empty()).then_some(chunk)
    })
}

pub fn has_end(html: &str) -> bool {
    let tail = &html[html.floor_char_boundary(html.len().saturating_sub(TAIL_BYTES))..];
    tags(tail, "/body").chain(tags(tail, "/html")).next().is_some()
}

pub fn stylesheet(html: &str, budget: Budget) -> Result<Stylesheet, Error> {
    let styled_bytes = tags(html, "/style").last().map_or(0, |(at, tag)| at + tag.len());
    let tokenizer = Tokenizer::new(StyleSink::default(), Default::default());
    let input = BufferQueue::default();
    for chunk in chunks(&html[..styled_bytes]) {
        input.push_back(chunk.into());
        // The sink never asks for a pause, so all of the input is used.
        let _ = tokenizer.feed(&input);
        budget.check(0)?;
    }
    let mut stylesheet = tokenizer.sink.stylesheet.into_inner();
    let has = |name, word| tags(html, name).any(|(_, tag)| tag.to_ascii_lowercase().contains(word));
    // A script from elsewhere may bring styles too.
    stylesheet.is_partial |= has("link", "stylesheet") || has("script", "src");
    Ok(stylesheet)
}

/// What looks like a tag with this name, even in a comment or a script, and where its name begins.
fn tags<'a>(html: &'a str, name: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    html.match_indices('<').filter_map(move |(bracket, _)| {
        let rest = &html[bracket + 1..];
        rest.get(..name.len()).filter(|start| start.eq_ignore_ascii_case(name))?;
        Some((bracket + 1, rest.split_inclusive(['<', '>']).next()?))
    })
}

#[derive(Default)]
struct StyleSink {
    stylesheet: RefCell<Stylesheet>,
    /// The text of the open `<style>`.
    css: RefCell<Option<String>>,
    is_conditional: Cell<bool>,
    /// The styles within a template are for the component that is made of it.
    open_templates: Cell<usize>,
}

impl StyleSink {
    fn start(&self, tag: &tokenizer::Tag) -> TokenSinkResult<()> {
        match &*tag.name {
            "template" => self.open_templates.update(|open| open + 1),
            "style" if self.open_templates.get() == 0 => {
                let media = Tag { name: "style", attributes: &tag.attrs, is_svg: false }.get("media");
                let is_for_screens = |medium: &str| matches!(medium.trim(), "" | "all" | "screen");
                self.is_conditional.set(!media.unwrap_or_default().split(',').any(is_for_screens));
                self.css.replace(Some(String::new()));
            }
            _ => {}
        }
        match &*tag.name {
            "script" => TokenSinkResult::RawData(RawKind::ScriptData),
            "style" | "noscript" | "noframes" | "noembed" | "iframe" | "textarea" | "xmp" => {
                TokenSinkResult::RawData(RawKind::Rawtext)
            }
            _ => TokenSinkResult::Continue,
        }
    }
}

impl TokenSink for StyleSink {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        match token {
            Token::TagToken(tag) if tag.kind == TagKind::StartTag => return self.start(&tag),
            Token::TagToken(tag) if &*tag.name == "template" => {
                self.open_templates.update(|open| open.saturating_sub(1))
            }
            Token::TagToken(_) => {
                if let Some(css) = self.css.take() {
                    self.stylesheet.borrow_mut().add(&css, self.is_conditional.get());
                }
            }
            Token::CharacterTokens(text) => {
                if let Some(css) = &mut *self.css.borrow_mut() {
                    css.push_str(&text);
                }
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}
