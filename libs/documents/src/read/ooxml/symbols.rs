//! Text in symbol fonts, as Office stores it.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::read::symbol_fonts::SymbolFont;
use crate::read::xml::Element;

/// Office stores a symbol as its code, or as its code within this private range of Unicode.
const PRIVATE: RangeInclusive<char> = '\u{F020}'..='\u{F0FF}';

/// The symbol fonts of a run, which may have a different font for each range of characters.
#[derive(Clone, Copy, Default)]
pub struct Fonts {
    pub ascii: Option<&'static SymbolFont>,
    pub latin: Option<&'static SymbolFont>,
    pub private: Option<&'static SymbolFont>,
}

impl Fonts {
    pub fn only(name: &str) -> Self {
        let font = SymbolFont::named(name);
        Self { ascii: font, latin: font, private: font }
    }

    /// The characters that these fonts draw for `text`. The first symbol that is not known becomes a note, and
    /// each further one �, so that an ornament does not fill the page with notes.
    pub fn shown(self, text: &str) -> Cow<'_, str> {
        if self.ascii.or(self.latin).is_none() && !text.contains(|sign| PRIVATE.contains(&sign)) {
            return text.into();
        }
        let mut shown = String::new();
        let mut has_note = false;
        for sign in text.chars() {
            let (font, code) = match sign {
                '!'..='~' => (self.ascii, Some(sign as u8)),
                _ if PRIVATE.contains(&sign) => (self.private, Some(sign as u8)),
                _ if sign.is_whitespace() => (None, None),
                _ => (self.latin, windows_code(sign)),
            };
            match font.zip(code).and_then(|(font, code)| font.character(code)) {
                Some(symbol) => shown.push(symbol),
                None if code == Some(b' ') => shown.push(' '),
                None if font.zip(code).is_none() && !PRIVATE.contains(&sign) => shown.push(sign),
                None if has_note => shown.push(char::REPLACEMENT_CHARACTER),
                None => {
                    has_note = true;
                    shown += &font.map_or("[unknown symbol]".into(), |font| format!("[unknown {} symbol]", font.name));
                }
            }
        }
        shown.into()
    }
}

/// What `w:sym` draws: one character, given by its font and its code in hexadecimal.
pub fn inserted(symbol: &Element) -> String {
    let code = symbol.attribute("char").and_then(|code| u32::from_str_radix(code, 16).ok());
    by_code(symbol.attribute("font").unwrap_or_default(), code)
}

pub fn by_code(font: &str, code: Option<u32>) -> String {
    let is_symbol_font = SymbolFont::named(font).is_some();
    let code = code.map(|code| if is_symbol_font && code <= 0xFF { code + 0xF000 } else { code });
    match code.and_then(char::from_u32).filter(|sign| !sign.is_control()) {
        Some(sign) => Fonts::only(font).shown(&sign.to_string()).into(),
        None => "[unknown symbol]".into(),
    }
}

/// A list's bullet in Markdown. A box or a tick is kept, since it may be an answer.
pub fn bullet(shown: &str) -> String {
    if shown.starts_with(['☐', '☒', '☑', '✓', '✔', '✗', '✘']) {
        format!("- {shown:.1}")
    } else {
        "-".into()
    }
}

/// The code by which a symbol font draws a typed character.
fn windows_code(sign: char) -> Option<u8> {
    let mut buffer = [0; 4];
    let (bytes, _, is_lossy) = encoding_rs::WINDOWS_1252.encode(sign.encode_utf8(&mut buffer));
    bytes.first().copied().filter(|_| !is_lossy)
}
