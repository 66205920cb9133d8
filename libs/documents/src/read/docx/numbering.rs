//! The bullet or number that Word would show, since texts refer to clauses by it.
//!
//! A list (`num`) is an instance of a definition (`abstractNum`). All lists of one definition count on together. A
//! list with a start of its own sets the shared count when it is first used.

use std::collections::HashMap;
use std::rc::Rc;

use super::styles::{ListPosition, RunProperties, Styles};
use crate::read::ooxml::numerals::numeral;
use crate::read::ooxml::{children, symbols};
use crate::read::xml::Element;

const LEVELS: usize = 9;
const MAX_PATTERN_CHARS: usize = 100;

type Levels = [Option<Rc<Level>>; LEVELS];

pub struct Numbering {
    lists: HashMap<u32, List>,
    /// For each definition, the number of the latest item at each level.
    counts: HashMap<u32, [Option<u32>; LEVELS]>,
    /// Some numbers have a format that is not known, and were written in digits.
    has_unknown_format: bool,
}

pub struct Item {
    pub level: usize,
    pub marker: String,
}

struct List {
    definition: u32,
    levels: Levels,
    own_starts: [Option<u32>; LEVELS],
    was_used: [bool; LEVELS],
}

struct Level {
    start: u32,
    format: String,
    /// Such as `%1.%2`, or a bullet.
    pattern: String,
    /// The paragraph style that is tied to this level.
    style: Option<String>,
    /// An item at one of this many top levels restarts the count.
    restarting_levels: usize,
    /// It shows the numbers of all levels in digits.
    is_legal: bool,
    look: RunProperties,
}

impl Numbering {
    pub fn new(root: &Element, styles: &Styles) -> Self {
        let definitions = root.all("abstractNum").filter_map(|definition| {
            let linked_list = styles.get(definition.setting(&["numStyleLink"])).and_then(|style| style.list.list);
            Some((definition.number("abstractNumId")?, (levels(definition), linked_list)))
        });
        let definitions: HashMap<u32, (Levels, Option<u32>)> = definitions.collect();
        let definition_of = |list: &Element| list.at(&["abstractNumId"])?.number("val");
        let definitions_by_list: HashMap<u32, u32> =
            root.all("num").filter_map(|list| list.number("numId").zip(definition_of(list))).collect();
        let lists = root.all("num").filter_map(|list| {
            let own: u32 = definition_of(list)?;
            // A definition may only point to a list style, whose list has the real one.
            let linked = definitions.get(&own)?.1.and_then(|list| definitions_by_list.get(&list).copied());
            let definition = linked.unwrap_or(own);
            Some((list.number("numId")?, List::new(list, definition, definitions.get(&definition)?.0.clone())))
        });
        Self { lists: lists.collect(), counts: HashMap::new(), has_unknown_format: false }
    }

    /// Counts a paragraph, if it is in a list.
    pub fn next(&mut self, position: ListPosition, style: Option<&str>) -> Option<Item> {
        let list = self.lists.get_mut(&position.list.filter(|list| *list != 0)?)?;
        let is_tied = |level: &Option<Rc<Level>>| {
            style.is_some() && level.as_ref().is_some_and(|level| level.style.as_deref() == style)
        };
        let depth = position.level.or_else(|| list.levels.iter().position(is_tied)).unwrap_or(0);
        let level = list.levels.get(depth)?.clone()?;
        let counts = self.counts.entry(list.definition).or_default();
        list.count(depth, counts);
        let marker = match level.format.as_str() {
            _ if level.look.is_hidden() => String::new(),
            "bullet" => symbols::bullet(&level.look.fonts().shown(&level.pattern)),
            _ => {
                let mut marker = level.pattern.clone();
                for (depth, shown) in list.levels.iter().enumerate() {
                    let placeholder = format!("%{}", depth + 1);
                    if !level.pattern.contains(&placeholder) {
                        continue;
                    }
                    let number = counts[depth].unwrap_or(list.start(depth));
                    let format = shown.as_ref().map_or("decimal", |shown| &shown.format);
                    let numeral = match format {
                        "bullet" => Some(String::new()),
                        _ if level.is_legal && format != "decimalZero" => Some(number.to_string()),
                        _ => numeral(number, format),
                    };
                    self.has_unknown_format |= numeral.is_none();
                    marker = marker.replace(&placeholder, &numeral.unwrap_or_else(|| number.to_string()));
                }
                marker.trim().into()
            }
        };
        Some(Item { level: depth, marker })
    }

    pub fn doubt(&self) -> Option<&'static str> {
        self.has_unknown_format.then_some("[Some list numbers are given in digits, where the page has other signs.]")
    }
}

impl List {
    fn new(list: &Element, definition: u32, mut levels: Levels) -> Self {
        let mut own_starts = [None; LEVELS];
        for own in list.all("lvlOverride") {
            let Some(depth) = own.number("ilvl").filter(|depth: &usize| *depth < LEVELS) else { continue };
            own_starts[depth] = own.at(&["startOverride"]).and_then(|start| start.number("val"));
            if let Some(level) = own.at(&["lvl"]) {
                levels[depth] = Some(Rc::new(Level::new(level)));
            }
        }
        Self { definition, levels, own_starts, was_used: [false; LEVELS] }
    }

    fn start(&self, depth: usize) -> u32 {
        self.own_starts[depth].or(self.levels[depth].as_ref().map(|level| level.start)).unwrap_or(1)
    }

    fn count(&mut self, depth: usize, counts: &mut [Option<u32>; LEVELS]) {
        for (level, count) in counts.iter_mut().enumerate() {
            if level > depth {
                if self.levels[level].as_ref().is_none_or(|deeper| depth < deeper.restarting_levels) {
                    *count = None;
                }
            } else if level == depth {
                let is_first_use = !std::mem::replace(&mut self.was_used[level], true);
                let previous = count.filter(|_| !(is_first_use && self.own_starts[level].is_some()));
                *count = Some(previous.map_or(self.start(level), |previous| previous.saturating_add(1)));
            } else {
                // A list that begins with 1.1 has used up its 1.
                count.get_or_insert(self.start(level));
            }
        }
    }
}

fn levels(definition: &Element) -> Levels {
    let mut levels = Levels::default();
    for (position, level) in definition.all("lvl").enumerate() {
        if let Some(slot) = levels.get_mut(level.number("ilvl").unwrap_or(position)) {
            *slot = Some(Rc::new(Level::new(level)));
        }
    }
    levels
}

impl Level {
    fn new(level: &Element) -> Self {
        let format = children(level).find(|child| child.name == "numFmt").and_then(|format| format.attribute("val"));
        Self {
            start: level.at(&["start"]).and_then(|start| start.number("val")).unwrap_or(0),
            format: format.unwrap_or("decimal").into(),
            pattern: level.setting(&["lvlText"]).unwrap_or_default().chars().take(MAX_PATTERN_CHARS).collect(),
            style: level.setting(&["pStyle"]).map(String::from),
            restarting_levels: level.at(&["lvlRestart"]).and_then(|restart| restart.number("val")).unwrap_or(LEVELS),
            is_legal: level.switch(&["isLgl"]) == Some(true),
            look: RunProperties::new(level.at(&["rPr"])),
        }
    }
}
