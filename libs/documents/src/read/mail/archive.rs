//! MHTML: pages and their pictures in one MIME message, as browsers and Excel's "single file web page" save them.

use mail_parser::PartType;

use super::parts::{content, parse, subtype};
use crate::Error;
use crate::read::{Budget, html};

pub struct SavedPage {
    /// The name of the worksheet that it shows, if Excel wrote it.
    pub worksheet: Option<String>,
    pub bytes: Vec<u8>,
}

pub fn pages(bytes: &[u8]) -> Result<Vec<SavedPage>, Error> {
    let message = parse(bytes)?;
    let mut worksheets = Vec::new();
    let mut pages = Vec::new();
    for part in message.parts.iter().filter(|part| subtype(part) == "html") {
        let page = content(&message, part)?.into_owned();
        let location = mail_parser::MimeHeaders::content_location(part).unwrap_or_default();
        if let (true, PartType::Html(text)) = (pages.is_empty() && worksheets.is_empty(), &part.body) {
            worksheets = listed_worksheets(text);
            if !worksheets.is_empty() {
                continue;
            }
        }
        // Beside the worksheets, Excel saves a page that draws their tabs.
        let name = worksheets.iter().find(|(_, file)| location.ends_with(file)).map(|(name, _)| name.clone());
        if name.is_some() || !location.ends_with("/tabstrip.htm") {
            pages.push(SavedPage { worksheet: name, bytes: page });
        }
    }
    if pages.is_empty() { Err(Error::damaged("it has no page")) } else { Ok(pages) }
}

/// The names and files that Excel lists in a comment of its first page.
fn listed_worksheets(page: &str) -> Vec<(String, String)> {
    let between = |text: &str, start, end| Some(text.split_once(start)?.1.split_once(end)?.0.to_owned());
    let worksheet = |entry: &str| {
        let name = between(entry, "<x:Name>", "<")?.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        let address = between(entry, "<x:WorksheetSource HRef=\"", "\"")?;
        Some((name, format!("/{}", address.rsplit('/').next()?)))
    };
    page.split("<x:ExcelWorksheet>").skip(1).filter_map(worksheet).collect()
}

pub fn archive_text(bytes: &[u8], budget: Budget) -> Result<String, Error> {
    let mut text = String::new();
    for SavedPage { worksheet, bytes: page } in pages(bytes)? {
        text.extend(worksheet.map(|name| format!("## Sheet: {name}\n\n")));
        text.extend([&html::markdown(page, None, budget)?, "\n\n"]);
        budget.check(text.len())?;
    }
    text.truncate(text.trim_end().len());
    Ok(text)
}
