//! A Word document as Markdown, with tracked changes accepted.

use std::collections::HashMap;
use std::io::{Read, Seek};

use super::archive::Archive;
use super::xml::Element;
use super::{Budget, table};
use crate::Error;

const LIST_LEVELS: usize = 9;
const MAX_SPAN: usize = 64;

pub fn markdown(archive: &mut Archive<impl Read + Seek>, budget: Budget) -> Result<String, Error> {
    let Some(main) = ["document", "document2"].into_iter().find(|name| archive.has(&format!("word/{name}.xml"))) else {
        return Err(Error::new("it is an archive, but neither DOCX nor XLSX; ask for it in one of these, or as PDF"));
    };
    let mut part = |name: &str| Element::parse(&archive.part(&format!("word/{name}"))?.unwrap_or_default());
    let styles = part("styles.xml")?;
    let numbering = part("numbering.xml")?;
    let links = part(&format!("_rels/{main}.xml.rels"))?;
    let mut reader = Reader {
        styles: index(&styles, "style", "styleId"),
        lists: index(&numbering, "num", "numId"),
        list_kinds: index(&numbering, "abstractNum", "abstractNumId"),
        links: index(&links, "Relationship", "Id"),
        counters: HashMap::new(),
        link_bytes: 0,
        budget,
    };
    let mut text = reader.blocks(&part(&format!("{main}.xml"))?)?;
    for kind in ["footnote", "endnote", "comment"] {
        for note in part(&format!("{kind}s.xml"))?.all(kind).filter(|note| note.attribute("type").is_none()) {
            text += &format!("{}: {}\n\n", note_mark(kind, note), reader.blocks(note)?.trim());
        }
    }
    for (label, name) in [("Page header", "header"), ("Page footer", "footer")] {
        let mut seen = Vec::new();
        for number in 1..=3 {
            let margin = reader.blocks(&part(&format!("{name}{number}.xml"))?)?;
            if margin.contains(char::is_alphabetic) && !seen.contains(&margin) {
                text += &format!("[{label}: {}]\n\n", margin.trim());
                seen.push(margin);
            }
        }
    }
    Ok(text.trim_end().into())
}

type Index<'a> = HashMap<&'a str, &'a Element>;

fn index<'a>(root: &'a Element, name: &'a str, key: &str) -> Index<'a> {
    root.all(name).filter_map(|element| Some((element.attribute(key)?, element))).collect()
}

fn note_mark(kind: &str, element: &Element) -> String {
    format!("[^{kind}-{}]", element.attribute("id").unwrap_or_default())
}

struct Reader<'a> {
    styles: Index<'a>,
    lists: Index<'a>,
    list_kinds: Index<'a>,
    links: Index<'a>,
    /// The items so far of each list, by level.
    counters: HashMap<String, [usize; LIST_LEVELS]>,
    /// One long address can be used over and over.
    link_bytes: usize,
    budget: Budget,
}

impl Reader<'_> {
    fn blocks(&mut self, parent: &Element) -> Result<String, Error> {
        let mut text = String::new();
        for child in &parent.children {
            text += &match child.name.as_str() {
                "p" => self.paragraph(child)?,
                "tbl" => table(&self.rows(child)?) + "\n",
                _ => self.blocks(child)?,
            };
            self.budget.check(text.len())?;
        }
        Ok(text)
    }

    fn rows(&mut self, table: &Element) -> Result<Vec<Vec<String>>, Error> {
        let mut rows = Vec::new();
        for row in within(table, "tr").into_iter().filter(|row| row.at(&["trPr", "del"]).is_none()) {
            let count = |setting: Option<&str>| setting.and_then(|count| count.parse().ok()).unwrap_or(0).min(MAX_SPAN);
            let mut cells = vec![String::new(); count(row.setting(&["trPr", "gridBefore"]))];
            for cell in within(row, "tc") {
                cells.push(self.blocks(cell)?);
                cells.extend((1..count(cell.setting(&["tcPr", "gridSpan"]))).map(|_| String::new()));
            }
            rows.push(cells);
        }
        Ok(rows)
    }

    fn paragraph(&mut self, paragraph: &Element) -> Result<String, Error> {
        let text = self.inline(paragraph)?;
        if text.trim().is_empty() {
            return Ok(String::new());
        }
        let style = paragraph.setting(&["pPr", "pStyle"]).and_then(|id| self.styles.get(id).copied());
        // A style's id is in the author's language, and its name is always English.
        let name = style.and_then(|style| style.setting(&["name"])).unwrap_or_default().to_lowercase();
        let level = if name == "title" { Some(1) } else { name.strip_prefix("heading ").and_then(|n| n.parse().ok()) };
        let list = [Some(paragraph), style].into_iter().flatten().find_map(|owner| owner.at(&["pPr", "numPr"]));
        let marker = list.and_then(|list| self.marker(list)).unwrap_or_default();
        Ok(match level {
            Some(level) => format!("{} {}{}\n\n", "#".repeat(usize::min(level, 6)), marker.trim_start(), text.trim()),
            None => format!("{marker}{}\n\n", text.trim_end()),
        })
    }

    /// The bullet or number that Word would show, since texts refer to clauses by it.
    fn marker(&mut self, item: &Element) -> Option<String> {
        let list = self.lists.get(item.setting(&["numId"])?)?;
        let kind = list.setting(&["abstractNumId"])?;
        let levels: Vec<&Element> = self.list_kinds.get(kind)?.all("lvl").take(LIST_LEVELS).collect();
        let depth: usize = item.setting(&["ilvl"]).unwrap_or("0").parse().ok()?;
        let level = levels.get(depth)?;
        let indent = "  ".repeat(depth);
        if level.setting(&["numFmt"]) == Some("bullet") {
            return Some(format!("{indent}- "));
        }
        let own_start = |depth: usize| {
            let own = list.all("lvlOverride").find(|own| own.attribute("ilvl") == Some(&depth.to_string()));
            own?.setting(&["startOverride"])
        };
        // Lists of one kind count on together, unless one has a start of its own.
        let owner = if own_start(0).is_some() { format!("list {}", item.setting(&["numId"])?) } else { kind.into() };
        let counters = self.counters.entry(owner).or_default();
        counters[depth] += 1;
        counters[depth + 1..].fill(0);
        let mut marker: String = level.setting(&["lvlText"])?.chars().take(100).collect();
        for (depth, level) in levels.iter().enumerate() {
            let start = own_start(depth).or(level.setting(&["start"])).and_then(|start| start.parse::<u16>().ok());
            let number = usize::from(start.unwrap_or(1)) + counters[depth].max(1) - 1;
            marker = marker.replace(&format!("%{}", depth + 1), &numeral(number, level.setting(&["numFmt"])));
        }
        Some(format!("{indent}{marker} "))
    }

    fn inline(&mut self, parent: &Element) -> Result<String, Error> {
        let mut text = String::new();
        for child in &parent.children {
            match child.name.as_str() {
                "t" => text += &child.text,
                "tab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                "pPr" | "rPr" | "del" | "moveFrom" | "Fallback" => {}
                "footnoteReference" | "endnoteReference" | "commentReference" => {
                    text += &note_mark(child.name.trim_end_matches("Reference"), child);
                }
                "r" => text += &as_shown(child, self.inline(child)?),
                "txbxContent" => text += &format!("\n{}", self.blocks(child)?),
                "hyperlink" => {
                    let label = self.inline(child)?;
                    let target = child.attribute("id").and_then(|id| self.links.get(id)?.attribute("Target"));
                    self.link_bytes += target.map_or(0, str::len);
                    self.budget.check(self.link_bytes)?;
                    text += &target.map_or(label.clone(), |target| format!("[{label}]({target})"));
                }
                _ => text += &self.inline(child)?,
            }
        }
        Ok(text)
    }
}

/// Unmarked, 10² would read as 102, and struck text as if it still held.
fn as_shown(run: &Element, text: String) -> String {
    let is_on = |name| run.at(&["rPr", name]).is_some() && !matches!(run.setting(&["rPr", name]), Some("0" | "false"));
    match run.setting(&["rPr", "vertAlign"]) {
        _ if is_on("vanish") => String::new(),
        _ if text.trim().is_empty() || run.at(&["t"]).is_none() => text,
        _ if is_on("strike") || is_on("dstrike") => format!("~~{text}~~"),
        Some("superscript") => format!("^{text}"),
        Some("subscript") => format!("_{text}"),
        _ => text,
    }
}

/// The nearest elements of this name, which content controls may wrap.
fn within<'a>(parent: &'a Element, name: &str) -> Vec<&'a Element> {
    parent
        .children
        .iter()
        .flat_map(|child| if child.name == name { vec![child] } else { within(child, name) })
        .collect()
}

fn numeral(number: usize, format: Option<&str>) -> String {
    const ONES: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let format = format.unwrap_or_default();
    let numeral = match number {
        1..=26 if format.ends_with("Letter") => char::from(b'a' + number as u8 - 1).into(),
        1..=39 if format.ends_with("Roman") => "x".repeat(number / 10) + ONES[number % 10],
        _ => number.to_string(),
    };
    if format.starts_with("upper") { numeral.to_uppercase() } else { numeral }
}
