//! Files that lie within a Word or PowerPoint file.

use super::{Part, not_read};
use crate::Error;
use crate::read::nested;
use crate::read::xml::Element;

/// An OLE object, such as a workbook that was pasted into a page.
pub fn object(part: &Part, object: &Element, description: &str) -> Result<String, Error> {
    let program = object.attribute("ProgID").or(object.attribute("progId")).unwrap_or("unknown kind");
    if program.starts_with("Equation.") {
        return Ok(not_read("Equation in an old format", description));
    }
    let Some(relationship) = part.relationship(object, "id").filter(|relationship| !relationship.is_external) else {
        return Ok(not_read(&format!("Linked object ({program})"), description));
    };
    let what = format!("Embedded object ({program})");
    let name = match relationship.target.strip_suffix(".bin") {
        Some(stem) if program.starts_with("Excel.") => format!("{stem}.xls"),
        // Any other OLE container has the private format of its program.
        Some(_) => return Ok(not_read(&what, description)),
        None => relationship.target.clone(),
    };
    Ok(match convert(part, &relationship.target, &name)? {
        Ok(text) => {
            format!("[{what}, of which the page may show only a part:]\n\n{text}\n\n[End of the embedded object]")
        }
        Err(cause) => not_read(&what, &cause.to_string()),
    })
}

/// A file that Word shows as part of the page (`altChunk`). Programs that fill in templates write these.
pub fn chunk(part: &Part, chunk: &Element) -> Result<String, Error> {
    const WHAT: &str = "Inserted part";
    let Some(relationship) = part.relationship(chunk, "id") else { return Ok(not_read(WHAT, "it is missing")) };
    let name = &relationship.target;
    if name.to_lowercase().ends_with(".rtf") {
        return Ok(not_read(WHAT, "it is RTF; ask for the document saved again in Word"));
    }
    Ok(convert(part, name, name)?.unwrap_or_else(|cause| not_read(WHAT, &cause.to_string())))
}

/// The text of an embedded file, or why it has none. The outer error is a limit of the whole document.
type Conversion = Result<String, Error>;

fn convert(part: &Part, target: &str, name: &str) -> Result<Conversion, Error> {
    let package = part.package;
    let bytes = package.bytes(target).and_then(|bytes| bytes.ok_or_else(|| Error::new("it is missing")));
    let conversion = bytes.and_then(|bytes| nested(name, bytes, package.budget));
    package.count_embedded(conversion.as_ref().map_or(0, String::len))?;
    package.check(0)?;
    Ok(conversion.map(|text| text.trim().into()))
}
