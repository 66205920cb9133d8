//! Form fields and comments, which a PDF keeps apart from a page's content.

use std::collections::HashMap;

use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object, Stream};
use hayro_interpret::hayro_syntax::page::Page as Source;
use hayro_interpret::kurbo::{Affine, Point, Rect, Vec2};
use hayro_interpret::{RectExt, TransformExt};

use super::glyph::{Glyph, PointIndex};
use super::marks::check_box;
use super::recorder::Drawing;
use super::shapes::Rule;
use crate::Error;
use crate::read::Budget;

/// The flags `Hidden` and `NoView` of an annotation.
const NOT_SHOWN: u32 = 1 << 1 | 1 << 5;
/// Flags of a form field.
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
const COMB: u32 = 1 << 24;
/// A field's parents may form a circle.
const MAX_PARENTS: usize = 32;
const MAX_QUOTED_GLYPHS: usize = 120;

/// Puts the fields' values among the drawing's glyphs, and returns the comments.
pub fn apply(source: &Source, drawing: &mut Drawing, budget: Budget) -> Result<Vec<String>, Error> {
    let Some(annotations) = source.raw().get::<Array>("Annots") else { return Ok(Vec::new()) };
    let form = source.xref().get::<Dict>(source.xref().root_id()).and_then(|root| root.get::<Dict>("AcroForm"));
    let mut page = Annotated {
        index: PointIndex::of(&drawing.glyphs),
        transform: source.initial_transform(true).to_kurbo(),
        is_form_stale: form.is_some_and(|form| form.get("NeedAppearances") == Some(true)),
        drawing,
    };
    let mut comments = Vec::new();
    let mut text_bytes = 0;
    for annotation in annotations.iter::<Object>().filter_map(Object::into_dict) {
        budget.check(text_bytes)?;
        let (Some(kind), Some(rect)) = (annotation.get::<Name>("Subtype"), annotation.get::<object::Rect>("Rect"))
        else {
            continue;
        };
        let area = page.transform.transform_rect_bbox(rect.to_kurbo());
        if annotation.get::<u32>("F").unwrap_or(0) & NOT_SHOWN != 0 || !area.is_finite() {
            continue;
        }
        match kind.as_str() {
            "Widget" => text_bytes += page.fill_in(&annotation, area),
            "Link" | "Popup" => {}
            kind => {
                let comment = page.comment(&annotation, kind, area);
                text_bytes += comment.as_ref().map_or(0, String::len);
                comments.extend(comment);
            }
        }
    }
    Ok(comments)
}

struct Annotated<'a> {
    drawing: &'a mut Drawing,
    index: PointIndex,
    transform: Affine,
    /// Whether the form asks viewers to draw its fields afresh from their values.
    is_form_stale: bool,
}

impl Annotated<'_> {
    /// The glyphs that annotations have drawn in the area.
    fn drawn_in(&self, area: Rect) -> Vec<usize> {
        let is_drawn = |glyph: &Glyph| glyph.order > self.drawing.last_of_content && !glyph.letters.trim().is_empty();
        self.index.within(area).filter(|found| is_drawn(&self.drawing.glyphs[*found])).collect()
    }

    /// Returns the length of the text that it adds.
    fn fill_in(&mut self, field: &Dict, area: Rect) -> usize {
        let drawn = self.drawn_in(area);
        let flags = inherited::<u32>(field, "Ff").unwrap_or(0);
        let value = match inherited::<Name>(field, "FT").as_ref().map(Name::as_str) {
            Some("Btn") if flags & PUSH_BUTTON == 0 => check_box(is_ticked(field)).into(),
            // A list draws all of its options, and a comb draws each letter in a box of its own.
            Some("Ch") => value(field),
            Some("Tx") if flags & PASSWORD == 0 && (drawn.is_empty() || self.is_form_stale || flags & COMB != 0) => {
                value(field)
            }
            _ => return 0,
        };
        if value.is_empty() || area.is_zero_area() {
            return 0;
        }
        let is_box = value.starts_with(['☐', '☒']);
        // Many forms print an empty box beneath the field.
        let printed = self
            .index
            .within(area)
            .filter(|found| is_box && matches!(self.drawing.glyphs[*found].letters.as_str(), "☐" | "□"));
        for found in printed.chain(drawn).collect::<Vec<_>>() {
            self.drawing.glyphs[found].letters.clear();
        }
        let turn = field.get::<Dict>("MK").and_then(|look| look.get::<f64>("R")).unwrap_or(0.0).to_radians();
        let direction = (self.transform * Vec2::from_angle(turn).to_point() - self.transform * Point::ZERO).normalize();
        let mut glyph = Glyph::standing_for(&value, area, direction, usize::MAX);
        glyph.width =
            glyph.width.min(if is_box { glyph.width } else { 0.5 * glyph.size * value.chars().count() as f64 });
        glyph.is_clipped = !area.overlaps(self.drawing.bounds);
        self.drawing.glyphs.push(glyph);
        value.len()
    }

    fn comment(&mut self, annotation: &Dict, kind: &str, area: Rect) -> Option<String> {
        let marks_text = matches!(kind, "Highlight" | "Underline" | "Squiggly" | "StrikeOut");
        let marked = if marks_text { self.marked_areas(annotation) } else { Vec::new() };
        if kind == "StrikeOut" && !annotation.contains_key("AP") {
            let middle = |area: &Rect| Rect::from_center_size(area.center(), (area.width(), 0.0));
            self.drawing.shapes.rules.extend(marked.iter().map(|area| Rule { line: middle(area), is_white: false }));
        }
        if kind == "FileAttachment" {
            let name = file_name(&annotation.get("FS").unwrap_or_default());
            return Some(format!("[An attached file is not read: {name}]"));
        }
        // Text that is typed onto the page has been read where it stands.
        if kind == "FreeText" && !self.drawn_in(area).is_empty() {
            return None;
        }
        let text = string(annotation, "Contents").filter(|text| !text.is_empty())?;
        let author = string(annotation, "T").filter(|name| !name.is_empty()).map(|name| format!(" by {name}"));
        // A note that marks no text is about the line beside it.
        let line = Rect::new(0.0, area.y0, self.drawing.bounds.x1, area.y1);
        let (relation, quoted) =
            if marked.is_empty() { ("beside", self.quote(&[line])) } else { ("on", self.quote(&marked)) };
        let place = if quoted.is_empty() { String::new() } else { format!(" {relation} \"{quoted}\"") };
        Some(format!("[Comment{}{place}: {text}]", author.unwrap_or_default()))
    }

    /// The pieces of lines that are highlighted, underlined or struck.
    fn marked_areas(&self, annotation: &Dict) -> Vec<Rect> {
        let numbers = annotation.get::<Vec<f64>>("QuadPoints").unwrap_or_default();
        let bounds = |quad: &[f64]| {
            let corner = |number: usize| self.transform * Point::new(quad[2 * number], quad[2 * number + 1]);
            Rect::from_points(corner(0), corner(1)).union_pt(corner(2)).union_pt(corner(3))
        };
        numbers.chunks_exact(8).take(MAX_QUOTED_GLYPHS).map(bounds).filter(Rect::is_finite).collect()
    }

    fn quote(&self, areas: &[Rect]) -> String {
        let mut found: Vec<usize> = areas.iter().flat_map(|area| self.index.within(*area)).collect();
        found.sort_unstable();
        found.dedup();
        let glyphs: Vec<&Glyph> = found.iter().map(|found| &self.drawing.glyphs[*found]).collect();
        let words = glyphs.chunk_by(|one, next| one.gap_to(next).is_some_and(|gap| gap.abs() < 0.15));
        let text: Vec<String> = words.map(|word| word.iter().map(|glyph| glyph.letters.as_str()).collect()).collect();
        let text = one_line(&text.join(" "));
        match text.char_indices().nth(MAX_QUOTED_GLYPHS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }
}

fn inherited<'a, T: TryFrom<Object<'a>>>(field: &Dict<'a>, key: &str) -> Option<T> {
    let family = std::iter::successors(Some(field.clone()), |field| field.get::<Dict>("Parent"));
    family.take(MAX_PARENTS).find_map(|field| field.get::<Object>(key)?.try_into().ok())
}

fn is_ticked(button: &Dict) -> bool {
    let Some(state) = button.get::<Name>("AS").or_else(|| inherited(button, "V")) else { return false };
    // The buttons of a radio group share one value, and only the chosen one has a look by that name.
    let looks = button.get::<Dict>("AP").and_then(|looks| looks.get::<Object>("N")).and_then(Object::into_dict);
    state.as_str() != "Off" && looks.is_none_or(|looks| looks.contains_key(&state))
}

fn value(field: &Dict) -> String {
    let values: Vec<String> = match inherited::<Object>(field, "V") {
        Some(Object::Array(values)) => values.iter::<Object>().filter_map(text_of).collect(),
        value => value.and_then(text_of).into_iter().collect(),
    };
    // An option may be a pair: the value that is saved, and the text that is shown.
    let options = inherited::<Array>(field, "Opt");
    let pairs = options.iter().flat_map(Array::iter::<Object>).filter_map(Object::into_array);
    let pair = |pair: Array| {
        let mut texts = pair.iter::<Object>().filter_map(text_of);
        texts.next().zip(texts.next())
    };
    let shown: HashMap<String, String> = pairs.filter_map(pair).collect();
    values.iter().map(|value| shown.get(value).unwrap_or(value).as_str()).collect::<Vec<_>>().join(", ")
}

/// The name in a file specification.
pub fn file_name(file: &Dict) -> String {
    string(file, "UF").or_else(|| string(file, "F")).map_or("it has no name".into(), |name| format!("{name:.120}"))
}

/// A text entry of a dictionary, on one line.
pub fn string(dict: &Dict, key: &str) -> Option<String> {
    text_of(dict.get(key)?)
}

fn text_of(object: Object) -> Option<String> {
    let from_stream = |stream: Stream| Some(decode(&stream.decoded().ok()?));
    match object {
        Object::String(string) => Some(decode(string.as_bytes())),
        Object::Stream(stream) => from_stream(stream),
        _ => None,
    }
}

/// A PDF's strings are Unicode with a byte order mark, or else Latin-1 with other signs from 0x80 to 0xA0.
fn decode(bytes: &[u8]) -> String {
    const SIGNS: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";
    if encoding_rs::Encoding::for_bom(bytes).is_some() {
        return one_line(&crate::decode(bytes));
    }
    let letter =
        |byte: &u8| byte.checked_sub(0x80).and_then(|place| SIGNS.chars().nth(place.into())).unwrap_or((*byte).into());
    one_line(&bytes.iter().map(letter).collect::<String>())
}

fn one_line(text: &str) -> String {
    crate::read::one_line(&text.replace(char::is_control, " "))
}
