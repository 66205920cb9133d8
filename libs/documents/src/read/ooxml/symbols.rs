//! Fonts that draw symbols in place of letters. In Symbol `m` is μ, and in Wingdings `þ` is a ticked box.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::read::xml::Element;

/// Office stores a symbol as its code, or as its code within this private range of Unicode.
const PRIVATE: RangeInclusive<char> = '\u{F020}'..='\u{F0FF}';

pub struct SymbolFont {
    name: &'static str,
    /// Each stretch has a code, and the characters for that code and the following ones. Where Unicode has several
    /// boxes, ticks or arrows that look alike, the common one stands for all.
    stretches: &'static [(u8, &'static str)],
}

const SYMBOL: &[(u8, &str)] = &[
    (0x21, "!∀#∃%&∋()*+,−./0123456789:;<=>?"),
    (0x40, "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
    (0x60, "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"),
    (0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵"),
    (0xC0, "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"),
    (0xE0, "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
    (0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
];
const WINGDINGS: &[(u8, &str)] = &[
    (0x21, "✎✂✁"),
    (0x28, "☎✆✉✉"),
    (0x36, "⌛"),
    (0x3F, "✍✍✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚑✈☼💧❄"),
    (0x6C, "●○■☐☐☐☐⬧⧫◆❖⬩☒"),
    (0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
    (0x9E, "·•▪○○○◉◎○▪☐"),
    (0xAA, "✦★✶✴✹✵"),
    (0xD5, "⌫⌦⮘➢⮙⮛"),
    (0xDF, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂"),
    (0xFB, "✗✓☒☑"),
];
const WINGDINGS_2: &[(u8, &str)] = &[
    (0x2A, "☐"),
    (0x4F, "✗✓☒☑☒☒⊗⊗"),
    (0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
    (0x95, "⋅•●●○○○◉⊙◉▪▪■■☐☐☐☐▣"),
    (0xAE, "◆◇"),
    (0xCD, "✗✗✗✗✗✗✗"),
    (0xEA, "★"),
    (0xF8, "※"),
];
const WINGDINGS_3: &[(u8, &str)] = &[
    (0x21, "←→↑↓↖↗↙↘"),
    (0x31, "↔↕"),
    (0x66, "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷◣◢◤◥◀▶▲"),
    (0x80, "▼▲▼◀▶←→↑↓←→↑↓←→↑↓←→↑↓←→↑↓←→↑↓←→↑↓←→↑↓"),
    (0xD1, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘←→↑↓↖↗↙↘"),
];
const WEBDINGS: &[(u8, &str)] = &[(0x33, "◀▶▲▼"), (0x61, "✓"), (0x63, "☐"), (0x67, "■"), (0x6E, "●"), (0x72, "✗")];
const DINGBATS: &[(u8, &str)] = &[
    (0x21, "✁✂✃✄☎✆✇✈✉☛☞✌✍✎✏✐✑✒✓✓✗✗✗✗"),
    (0x48, "★"),
    (0x6C, "●○■☐☐☐☐▲▼◆❖"),
    (0xA8, "♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿→→↔↕"),
];

static FONTS: [SymbolFont; 14] = [
    SymbolFont { name: "Symbol", stretches: SYMBOL },
    SymbolFont { name: "SymbolMT", stretches: SYMBOL },
    SymbolFont { name: "Euclid Symbol", stretches: SYMBOL },
    SymbolFont { name: "Wingdings", stretches: WINGDINGS },
    SymbolFont { name: "Wingdings 2", stretches: WINGDINGS_2 },
    SymbolFont { name: "Wingdings 3", stretches: WINGDINGS_3 },
    SymbolFont { name: "Webdings", stretches: WEBDINGS },
    SymbolFont { name: "Zapf Dingbats", stretches: DINGBATS },
    SymbolFont { name: "Monotype Sorts", stretches: DINGBATS },
    SymbolFont { name: "Marlett", stretches: &[(0x61, "✓✓"), (0x72, "✗")] },
    SymbolFont { name: "MT Extra", stretches: &[] },
    SymbolFont { name: "MS Outlook", stretches: &[] },
    SymbolFont { name: "MS Reference Specialty", stretches: &[] },
    SymbolFont { name: "Bookshelf Symbol 7", stretches: &[] },
];

impl SymbolFont {
    /// `None` for a font of ordinary letters.
    pub fn named(name: &str) -> Option<&'static Self> {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|byte| *byte != b' ').map(|byte| byte.to_ascii_lowercase())
        }
        FONTS.iter().find(|font| letters(font.name).eq(letters(name)))
    }

    fn character(&self, code: u8) -> Option<char> {
        let (first, characters) = self.stretches.iter().rfind(|(first, _)| *first <= code)?;
        characters.chars().nth(usize::from(code - first))
    }
}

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
