//! A PowerPoint presentation as Markdown: each slide, with its speaker notes and comments.

mod layout;
mod order;
mod shapes;
#[cfg(all(test, feature = "pdf"))]
mod tests;

use std::collections::HashMap;

use self::layout::{Layouts, Template};
use self::order::Rectangle;
use self::shapes::{Shapes, placeholder_kind};
use super::drawingml::text;
use super::ooxml::{Part, children, not_read};
use super::xml::Element;
use crate::Error;

pub fn markdown(main: &Part) -> Result<String, Error> {
    let authors = authors(main)?;
    let page = main.root.at(&["sldSz"]).and_then(Rectangle::of_page);
    let first_number: usize = main.root.number::<u16>("firstSlideNum").unwrap_or(1).into();
    let mut layouts = Layouts::default();
    let mut blocks = Vec::new();
    let mut length = 0;
    for (entry, number) in main.root.all("sldIdLst").flat_map(|list| list.all("sldId")).zip(first_number..) {
        let Some(slide) = main.referenced(entry, "id")? else {
            blocks.push(format!("## Slide {number}\n\n{}", not_read("Slide", "it is missing from the file")));
            continue;
        };
        let remark = if slide.root.flag("show") == Some(false) { " (hidden)" } else { "" };
        let mut content = vec![format!("## Slide {number}{remark}")];
        content.extend(slide_blocks(&slide, layouts.template(&slide)?, page)?);
        content.extend(speaker_notes(&slide)?);
        content.extend(comments(&slide, &authors)?);
        length += content.iter().map(String::len).sum::<usize>();
        main.package.check(length)?;
        blocks.extend(content);
    }
    Ok(if blocks.is_empty() { "[The presentation has no slides.]".into() } else { blocks.join("\n\n") })
}

fn slide_blocks(slide: &Part, template: Template, page: Option<Rectangle>) -> Result<Vec<String>, Error> {
    let mut blocks = Shapes::of_slide(slide, template, page)?.into_blocks();
    if slide.root.at(&["cSld", "bg", "bgPr", "blipFill"]).is_some() {
        blocks.push(not_read("Background picture", ""));
    }
    // A layout may say what holds for all of its slides, such as "in thousands of euros".
    for part in template.shown_behind(slide) {
        let text = Shapes::of_template(part, page)?.into_blocks().join("\n");
        slide.package.count_repeat(text.len())?;
        blocks.extend((!text.is_empty()).then(|| format!("[On the slide's layout: {text}]")));
    }
    Ok(blocks)
}

fn speaker_notes(slide: &Part) -> Result<Option<String>, Error> {
    let Some(notes) = slide.related("notesSlide")? else { return Ok(None) };
    let mut texts = Vec::new();
    for shape in notes.root.at(&["cSld", "spTree"]).into_iter().flat_map(children) {
        let is_margin = matches!(placeholder_kind(shape), Some("sldNum" | "hdr" | "ftr" | "dt" | "sldImg"));
        if let Some(body) = shape.at(&["txBody"]).filter(|_| !is_margin) {
            texts.push(text::body(&notes, body, &[])?);
        }
    }
    texts.retain(|text| !text.is_empty());
    Ok((!texts.is_empty()).then(|| format!("[Speaker notes: {}]", texts.join("\n"))))
}

/// Names by id. Comments have an older and a newer schema, each with its own list of authors.
fn authors(main: &Part) -> Result<HashMap<String, String>, Error> {
    let lists = [main.related_root("commentAuthors")?, main.related_root("authors")?];
    let name = |author: &Element| Some((author.attribute("id")?.into(), format!("{:.100}", author.attribute("name")?)));
    Ok(lists.iter().flat_map(|list| &list.children).filter_map(name).collect())
}

fn comments(slide: &Part, authors: &HashMap<String, String>) -> Result<Vec<String>, Error> {
    let mut blocks = Vec::new();
    for relationship in slide.relationships("comments") {
        let Some(part) = slide.package.part(&relationship.target)? else { continue };
        for comment in part.root.descendants().filter(|element| matches!(element.name.as_str(), "cm" | "reply")) {
            let words = match comment.at(&["txBody"]) {
                Some(body) => text::body(&part, body, &[])?,
                None => comment.at(&["text"]).map(|text| text.text.trim().into()).unwrap_or_default(),
            };
            let kind = if comment.name == "reply" { "Reply" } else { "Comment" };
            blocks.push(match comment.attribute("authorId").and_then(|id| authors.get(id)) {
                Some(author) => format!("[{kind} by {author}: {words}]"),
                None => format!("[{kind}: {words}]"),
            });
        }
    }
    Ok(blocks)
}
