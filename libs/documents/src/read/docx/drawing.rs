//! What is drawn in a run: text boxes, pictures, charts, SmartArt and embedded objects, in DrawingML or the older VML.

use super::Reader;
use super::inline::Paragraph;
use crate::Error;
use crate::read::drawingml::{self, description, is_decorative};
use crate::read::one_line;
use crate::read::ooxml::{children, embedded, not_read};
use crate::read::xml::Element;

impl Reader<'_> {
    /// `alt_text` is that of the nearest shape around `element` that has one.
    pub(super) fn drawing(
        &mut self,
        element: &Element,
        alt_text: &str,
        paragraph: &mut Paragraph,
    ) -> Result<(), Error> {
        let properties = element.at(&["docPr"]).or(element.at(&["cNvPr"])).or(element.at(&["nvPicPr", "cNvPr"]));
        let is_hidden = properties.is_some_and(|properties| properties.flag("hidden") == Some(true))
            || element.attribute("style").is_some_and(|style| style.replace(' ', "").contains("visibility:hidden"));
        if is_hidden || properties.is_some_and(is_decorative) && element.descendant("t").is_none() {
            return Ok(());
        }
        let own_text = properties.map(description).or(element.attribute("alt"));
        let alt_text = own_text.filter(|text| !text.is_empty()).unwrap_or(alt_text);

        // An object comes with a picture of itself, which needs no note of its own.
        if let Some(object) = element.at(&["OLEObject"]).or(element.at(&["objectEmbed"])) {
            let alt_text = element.at(&["shape"]).and_then(|shape| shape.attribute("alt")).unwrap_or(alt_text);
            let text = embedded::object(self.part, object, alt_text)?;
            if text.contains('\n') {
                paragraph.anchored.push(text);
            } else {
                paragraph.line.push_plain(&text);
            }
            return Ok(());
        }
        if let Some(control) = element.at(&["control"]) {
            paragraph.line.push_plain(&not_read("ActiveX control", control.attribute("name").unwrap_or_default()));
            return Ok(());
        }
        match element.name.as_str() {
            "txbxContent" => {
                let text = self.blocks(element)?;
                paragraph.anchored.push(text.trim_end().into());
            }
            "txBody" => paragraph.anchored.push(drawingml::text::body(self.part, element, &[])?),
            "pic" | "imagedata" if element.name == "pic" || element.prefixed_attribute("id").is_some() => {
                self.part.package.count_repeat(alt_text.len())?;
                paragraph.line.push_plain(&not_read("Picture", alt_text));
            }
            "contentPart" => paragraph.line.push_plain(&not_read("Handwriting", "")),
            // WordArt, as in a watermark.
            "textpath" => paragraph.anchored.extend(element.attribute("string").map(one_line)),
            _ => match drawingml::graphic(self.part, element, alt_text)? {
                Some(text) => paragraph.anchored.push(text),
                None => children(element).try_for_each(|child| self.drawing(child, alt_text, paragraph))?,
            },
        }
        Ok(())
    }
}
