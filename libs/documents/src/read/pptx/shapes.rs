//! The shapes of a slide, each with its text and its place.

use super::layout::{Template, role};
use super::order::{self, Placed, Rectangle};
use crate::Error;
use crate::read::drawingml::{self, description, is_decorative, text};
use crate::read::ooxml::grid::cell_text;
use crate::read::ooxml::{Part, children, not_read};
use crate::read::xml::Element;

#[derive(Default)]
pub struct Shapes {
    titles: Vec<String>,
    content: Vec<Placed>,
    /// Pictures, and text beside the slide. They come last, since a picture often lies under everything else.
    remarks: Vec<String>,
}

/// Where the shapes are that are being read.
#[derive(Clone, Copy)]
struct Canvas<'a> {
    part: &'a Part<'a>,
    /// `None` for a layout or a master, whose placeholders are only prompts.
    template: Option<Template<'a>>,
    page: Option<Rectangle>,
    /// From the coordinates of the enclosing group to those of the slide.
    scale: order::Scale,
}

impl Shapes {
    pub fn of_slide(part: &Part, template: Template, page: Option<Rectangle>) -> Result<Self, Error> {
        Self::read(Canvas { part, template: Some(template), page, scale: order::Scale::IDENTITY })
    }

    /// The fixed text of a layout or a master, without its logos.
    pub fn of_template(part: &Part, page: Option<Rectangle>) -> Result<Self, Error> {
        let shapes = Self::read(Canvas { part, template: None, page, scale: order::Scale::IDENTITY })?;
        Ok(Self { remarks: Vec::new(), ..shapes })
    }

    pub fn into_blocks(self) -> Vec<String> {
        let titles = self.titles.into_iter().map(|title| format!("### {title}"));
        titles.chain(order::blocks(self.content)).chain(self.remarks).collect()
    }

    fn read(canvas: Canvas) -> Result<Self, Error> {
        let mut shapes = Self::default();
        if let Some(tree) = canvas.part.root.at(&["cSld", "spTree"]) {
            shapes.content = shapes.group(tree, canvas)?;
        }
        if canvas.part.root.at(&["cSld", "controls"]).is_some() {
            shapes.remarks.push(not_read("ActiveX control", ""));
        }
        Ok(shapes)
    }

    fn group(&mut self, group: &Element, canvas: Canvas) -> Result<Vec<Placed>, Error> {
        let mut content = Vec::new();
        for shape in children(group) {
            canvas.part.package.check(0)?;
            let properties = non_visual(shape).and_then(|properties| properties.at(&["cNvPr"]));
            let is_prompt = canvas.template.is_none() && placeholder(shape).is_some();
            if is_prompt || properties.is_some_and(|properties| properties.flag("hidden") == Some(true)) {
                continue;
            }
            let alt_text = properties.map(description).unwrap_or_default();
            let text = match shape.name.as_str() {
                "grpSp" => {
                    let scale = canvas.scale.within(shape.at(&["grpSpPr", "xfrm"]));
                    content.extend(order::grouped(self.group(shape, Canvas { scale, ..canvas })?));
                    continue;
                }
                "sp" => canvas.text(shape)?,
                "graphicFrame" => canvas.graphic(shape, alt_text)?,
                _ => String::new(),
            };
            if text.is_empty() {
                let what = unread_kind(shape).filter(|_| !properties.is_some_and(is_decorative));
                self.remarks.extend(what.map(|what| not_read(what, alt_text)));
                continue;
            }
            let place = canvas.place(shape);
            if role(shape) == Some("title") {
                self.titles.push(cell_text(&text));
            } else if place.zip(canvas.page).is_some_and(|(place, page)| place.lies_outside(page)) {
                self.remarks.push(format!("[Beside the slide, and not shown: {text}]"));
            } else {
                content.push(Placed { place: place.unwrap_or_default(), text, is_plain: shape.name == "sp" });
            }
        }
        Ok(content)
    }
}

impl Canvas<'_> {
    fn text(self, shape: &Element) -> Result<String, Error> {
        let Some(body) = shape.at(&["txBody"]) else { return Ok(String::new()) };
        let text = text::body(self.part, body, &self.template.unwrap_or_default().list_styles(shape))?;
        // The heading has the slide's number, and a bare number would pass for a figure.
        let is_number_field =
            || body.descendant("fld").is_some_and(|field| field.attribute("type") == Some("slidenum"));
        let is_slide_number = role(shape) == Some("sldNum") || !text.contains(char::is_alphabetic) && is_number_field();
        Ok(if is_slide_number { String::new() } else { text })
    }

    fn graphic(self, frame: &Element, alt_text: &str) -> Result<String, Error> {
        let content = frame.at(&["graphic", "graphicData"]).into_iter().flat_map(children);
        let mut texts = content.filter_map(|element| drawingml::graphic(self.part, element, alt_text).transpose());
        Ok(texts.next().transpose()?.unwrap_or_default())
    }

    fn place(self, shape: &Element) -> Option<Rectangle> {
        let own = |shape: &Element| Rectangle::of_shape(shape.at(&["spPr", "xfrm"]).or(shape.at(&["xfrm"]))?);
        let inherited = || self.template?.ancestors(shape).into_iter().find_map(own);
        own(shape).map(|place| self.scale.apply(place)).or_else(inherited)
    }
}

/// What to call a shape with no text, if it may show something that matters.
fn unread_kind(shape: &Element) -> Option<&'static str> {
    let has_media = |name| non_visual(shape).is_some_and(|properties| properties.at(&["nvPr", name]).is_some());
    match shape.name.as_str() {
        "pic" if has_media("videoFile") => Some("Video"),
        "pic" if has_media("audioFile") => Some("Sound"),
        "pic" => Some("Picture"),
        "sp" if shape.at(&["spPr", "blipFill"]).is_some() => Some("Picture"),
        "graphicFrame" => Some("Object"),
        "contentPart" => Some("Handwriting"),
        _ => None,
    }
}

/// Each kind of shape has its own name for these properties: `nvSpPr`, `nvPicPr` and so on.
fn non_visual(shape: &Element) -> Option<&Element> {
    shape.children.iter().find(|child| child.name.starts_with("nv"))
}

pub fn placeholder(shape: &Element) -> Option<&Element> {
    non_visual(shape)?.at(&["nvPr", "ph"])
}

pub fn placeholder_kind(shape: &Element) -> Option<&str> {
    Some(placeholder(shape)?.attribute("type").unwrap_or("obj"))
}
