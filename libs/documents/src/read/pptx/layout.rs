//! A slide's layout and master, from which its placeholders take their places and their bullets.

use std::collections::HashMap;

use super::shapes::{placeholder, placeholder_kind};
use crate::Error;
use crate::read::ooxml::Part;
use crate::read::xml::Element;

/// The layouts and masters that have been read, by their parts' names. Many slides share each.
#[derive(Default)]
pub struct Layouts<'a>(HashMap<String, Option<Part<'a>>>);

#[derive(Clone, Copy, Default)]
pub struct Template<'a> {
    layout: Option<&'a Part<'a>>,
    master: Option<&'a Part<'a>>,
}

impl<'a> Layouts<'a> {
    pub fn template(&mut self, slide: &Part<'a>) -> Result<Template<'_>, Error> {
        let target = |part: &Part, kind| part.relationships(kind).next().map(|related| related.target.clone());
        let mut load = |name: &Option<String>| -> Result<Option<String>, Error> {
            let Some(name) = name else { return Ok(None) };
            if !self.0.contains_key(name) {
                self.0.insert(name.clone(), slide.package.part(name)?);
            }
            Ok(self.0[name].as_ref().and_then(|part| target(part, "slideMaster")))
        };
        let layout = target(slide, "slideLayout");
        let master = load(&layout)?;
        load(&master)?;
        let [layout, master] = [layout, master].map(|name| self.0.get(&name?)?.as_ref());
        Ok(Template { layout, master })
    }
}

impl<'a> Template<'a> {
    /// The parts whose own shapes are drawn behind the slide's.
    pub fn shown_behind(self, slide: &Part) -> impl Iterator<Item = &'a Part<'a>> {
        let shows_parent = |part: &Part| part.root.flag("showMasterSp") != Some(false);
        let layout = self.layout.filter(|_| shows_parent(slide));
        layout.into_iter().chain(self.master.filter(|_| layout.is_some_and(shows_parent)))
    }

    /// The shapes of the layout and of the master that a placeholder inherits from.
    pub fn ancestors(self, shape: &Element) -> Vec<&'a Element> {
        let Some(own) = placeholder(shape) else { return Vec::new() };
        let index = |placeholder: &Element| placeholder.number("idx").unwrap_or(0_u32);
        let has_role = |other: &&Element| role(other) == role(shape);
        let has_index = |other: &&Element| placeholder(other).is_some_and(|other| index(other) == index(own));
        let in_layout = shapes(self.layout).find(has_index).or_else(|| shapes(self.layout).find(has_role));
        in_layout.into_iter().chain(shapes(self.master).find(has_role)).collect()
    }

    /// The list styles that a shape's text inherits, nearest first.
    pub fn list_styles(self, shape: &Element) -> Vec<&'a Element> {
        let of_master = match role(shape) {
            Some("title") => "titleStyle",
            Some("body") => "bodyStyle",
            _ => "otherStyle",
        };
        let of_ancestors = self.ancestors(shape).into_iter().filter_map(|shape| shape.at(&["txBody", "lstStyle"]));
        of_ancestors.chain(self.master.and_then(|master| master.root.at(&["txStyles", of_master]))).collect()
    }
}

fn shapes<'a>(part: Option<&'a Part>) -> impl Iterator<Item = &'a Element> {
    part.and_then(|part| part.root.at(&["cSld", "spTree"])).into_iter().flat_map(|tree| &tree.children)
}

/// The kind of the master's placeholder that a shape goes back to.
pub fn role(shape: &Element) -> Option<&str> {
    Some(match placeholder_kind(shape)? {
        "title" | "ctrTitle" => "title",
        margin @ ("dt" | "ftr" | "hdr" | "sldNum") => margin,
        _ => "body",
    })
}
