//! What styles set: how text looks, and which list a paragraph is in.

use std::collections::HashMap;

use crate::font::Script;
use crate::read::ooxml::symbols::Fonts;
use crate::read::symbol_fonts::SymbolFont;
use crate::read::xml::Element;

/// Ends a circle of styles that are based on each other.
const MAX_ANCESTORS: usize = 50;

pub struct Styles {
    by_id: HashMap<String, Style>,
    default_paragraph: Style,
    default_run: RunProperties,
}

/// A style with all that it inherits.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub heading: Option<usize>,
    pub list: ListPosition,
    pub run: RunProperties,
}

#[derive(Clone, Copy, Default)]
pub struct ListPosition {
    /// The list 0 stands for none, and ends an inherited one.
    pub list: Option<u32>,
    pub level: Option<usize>,
}

/// The properties that change what text says. `None` is inherited.
#[derive(Clone, Copy, Default)]
pub struct RunProperties {
    strike: Option<bool>,
    double_strike: Option<bool>,
    vanish: Option<bool>,
    pub script: Option<Script>,
    /// Above the baseline, in half points.
    pub position: Option<i32>,
    ascii_font: Option<Font>,
    latin_font: Option<Font>,
    asian_font: Option<Font>,
}

#[derive(Clone, Copy)]
enum Font {
    Letters,
    Symbols(&'static SymbolFont),
}

impl Styles {
    pub fn new(root: &Element) -> Self {
        let own = root
            .all("style")
            .filter_map(|style| Some((style.attribute("styleId")?, (Style::own(style), style.setting(&["basedOn"])))));
        let own: HashMap<&str, (Style, Option<&str>)> = own.collect();
        let resolved = |(id, (style, parent)): (&&str, &(Style, Option<&str>))| {
            let ancestors = std::iter::successors(parent.and_then(|id| own.get(id)), |(_, parent)| own.get((*parent)?));
            (id.to_string(), ancestors.take(MAX_ANCESTORS).fold(*style, |style, (ancestor, _)| style.or(*ancestor)))
        };
        let by_id: HashMap<String, Style> = own.iter().map(resolved).collect();
        let is_default =
            |style: &&Element| style.attribute("type") == Some("paragraph") && style.flag("default") == Some(true);
        let default_paragraph =
            root.all("style").find(is_default).and_then(|style| by_id.get(style.attribute("styleId")?));
        Self {
            default_paragraph: default_paragraph.copied().unwrap_or_default(),
            default_run: RunProperties::new(root.at(&["docDefaults", "rPrDefault", "rPr"])),
            by_id,
        }
    }

    pub fn get(&self, id: Option<&str>) -> Option<Style> {
        self.by_id.get(id?).copied()
    }

    pub fn of_paragraph(&self, paragraph: &Element) -> Style {
        self.get(paragraph.setting(&["pPr", "pStyle"])).unwrap_or(self.default_paragraph)
    }

    pub fn of_table(&self, id: Option<&str>) -> RunProperties {
        self.get(id).unwrap_or_default().run
    }

    /// The properties of a run, given those of its table's and its paragraph's styles and its own `rPr`.
    pub fn of_run(
        &self,
        table: Option<RunProperties>,
        paragraph: RunProperties,
        own: Option<&Element>,
    ) -> RunProperties {
        let character = self.get(own.and_then(|own| own.setting(&["rStyle"]))).unwrap_or_default().run;
        let table = table.unwrap_or_default();
        // These two are toggles: each kind of style that sets one reverses it (ECMA-376, 17.7.3).
        let toggled = |property: fn(&RunProperties) -> Option<bool>| {
            let count = [character, paragraph, table].iter().filter(|style| property(style) == Some(true)).count();
            Some(count % 2 == 1 || property(&self.default_run) == Some(true))
        };
        let inherited = character.or(paragraph).or(table).or(self.default_run);
        let strike = toggled(|style| style.strike);
        let vanish = toggled(|style| style.vanish);
        RunProperties::new(own).or(RunProperties { strike, vanish, ..inherited })
    }
}

impl Style {
    fn own(style: &Element) -> Self {
        // A style's id is in the author's language, and its name is always English.
        let name = style.setting(&["name"]).unwrap_or_default().to_lowercase();
        let level = name.strip_prefix("heading ").and_then(|level| level.parse().ok()).filter(|level| *level > 0);
        Self {
            heading: if name == "title" { Some(1) } else { level },
            list: style.at(&["pPr"]).map(|own| ListPosition::default().overridden_by(own)).unwrap_or_default(),
            run: RunProperties::new(style.at(&["rPr"])),
        }
    }

    fn or(self, parent: Self) -> Self {
        Self { heading: self.heading, list: self.list.or(parent.list), run: self.run.or(parent.run) }
    }
}

impl ListPosition {
    /// With what a `pPr` sets.
    pub fn overridden_by(self, properties: &Element) -> Self {
        let list = properties.at(&["numPr", "numId"]).and_then(|id| id.number("val"));
        let level = properties.at(&["numPr", "ilvl"]).and_then(|level| level.number("val"));
        Self { list, level }.or(self)
    }

    fn or(self, inherited: Self) -> Self {
        Self { list: self.list.or(inherited.list), level: self.level.or(inherited.level) }
    }
}

impl RunProperties {
    pub fn new(properties: Option<&Element>) -> Self {
        let Some(properties) = properties else { return Self::default() };
        let font = |range: &str, theme: &str| {
            let fonts = properties.at(&["rFonts"])?;
            // A theme's font wins over a name.
            let name = fonts.attribute(theme).or(fonts.attribute(range))?;
            Some(SymbolFont::named(name).map_or(Font::Letters, Font::Symbols))
        };
        Self {
            strike: properties.switch(&["strike"]),
            double_strike: properties.switch(&["dstrike"]),
            vanish: properties.switch(&["vanish"]),
            script: properties.setting(&["vertAlign"]).map(Script::named),
            position: properties.at(&["position"]).and_then(|position| position.number("val")),
            ascii_font: font("ascii", "asciiTheme"),
            latin_font: font("hAnsi", "hAnsiTheme"),
            asian_font: font("eastAsia", "eastAsiaTheme"),
        }
    }

    fn or(self, inherited: Self) -> Self {
        Self {
            strike: self.strike.or(inherited.strike),
            double_strike: self.double_strike.or(inherited.double_strike),
            vanish: self.vanish.or(inherited.vanish),
            script: self.script.or(inherited.script),
            position: self.position.or(inherited.position),
            ascii_font: self.ascii_font.or(inherited.ascii_font),
            latin_font: self.latin_font.or(inherited.latin_font),
            asian_font: self.asian_font.or(inherited.asian_font),
        }
    }

    pub fn is_hidden(self) -> bool {
        self.vanish == Some(true)
    }

    pub fn is_struck(self) -> bool {
        self.strike == Some(true) || self.double_strike == Some(true)
    }

    pub fn fonts(self) -> Fonts {
        let [ascii, latin, asian] = [self.ascii_font, self.latin_font, self.asian_font].map(|font| match font {
            Some(Font::Symbols(font)) => Some(font),
            _ => None,
        });
        Fonts { ascii, latin, private: latin.or(ascii).or(asian) }
    }
}
