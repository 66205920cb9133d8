//! Fonts that draw symbols in place of letters. In Symbol `m` is μ, and in Wingdings `þ` is a ticked box.

pub struct SymbolFont {
    pub name: &'static str,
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

    pub fn character(&self, code: u8) -> Option<char> {
        let (first, characters) = self.stretches.iter().rfind(|(first, _)| *first <= code)?;
        characters.chars().nth(usize::from(code - first))
    }
}
