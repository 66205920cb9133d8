use guildhall_documents::{ONLY_SCANS, picture_format};
use guildhall_protocol::text::pages;
use schemars::JsonSchema;
use serde::Deserialize;

use super::mail;
use super::pdf_pages::{Pdf, page_mark, text_of_pdf_page};
use super::workspace::unreadable;
use crate::{Tool, ToolContext, ToolError, Workspace};

#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    /// The file's path in the workspace
    path: String,
    /// Only for a long file: the page to read
    page: Option<usize>,
    /// Only to edit HTML: true shows its tags
    source: Option<bool>,
    /// Only if its text is not enough, as for a chart: the PDF page to see as a picture
    see_pdf_page: Option<usize>,
}

pub fn read_file() -> Tool {
    let description = "Read a text, HTML, PDF, Office, mail or picture file.";
    Tool::read_only("read_file", description, |request: ReadFile, context: ToolContext| {
        context.read_workspace(move |workspace, context| read(&request, workspace, context))
    })
}

fn read(request: &ReadFile, workspace: &Workspace, context: &ToolContext) -> Result<String, ToolError> {
    let path = &request.path;
    if request.source == Some(true) && path.to_lowercase().contains("htm") {
        return page_of(request, &context.secrets.mask(workspace.read_source(path)?), context);
    }
    let bytes = workspace.bytes(path)?;
    if picture_format(&bytes).is_some() {
        return context.show_picture_blocking(path, &bytes);
    }
    let document = workspace.convert(path, &bytes)?;
    let why_no_pictures = context.why_no_pictures();
    if let Some(why) = why_no_pictures.as_ref().filter(|_| document.is_only_scans) {
        return Err(unreadable(path, format!("{ONLY_SCANS}, and {why}; or ask for a copy that has been through OCR")));
    }
    // Masked before it is cut, or a secret could pass in two halves.
    let text = context.secrets.mask(&document.text);
    // Some models fill in every argument, whatever the file is.
    let wanted = request
        .see_pdf_page
        .filter(|page| *page > 0 && text.lines().any(|line| line.starts_with(page_mark(1).trim_end())));
    let page = match wanted.and_then(|number| text_of_pdf_page(&text, number)) {
        Some(own) if request.page.is_none() && why_no_pictures.is_none() => own.trim_end().into(),
        _ => page_of(request, &text, context)?,
    };
    let scanned = document.scanned_pages.iter().copied();
    let numbers: Vec<usize> = match wanted {
        Some(first) if document.scanned_pages.contains(&first) => scanned.filter(|number| *number >= first).collect(),
        Some(only) => vec![only],
        None => scanned.filter(|number| page.contains(&page_mark(*number))).collect(),
    };
    let pdf = Pdf { path, bytes: &bytes, text: &document.text };
    let pictures = match why_no_pictures {
        _ if numbers.is_empty() => None,
        Some(why) => Some(format!("[No page is shown as a picture: {why}.]")),
        None => Some(pdf.show(&numbers, context)),
    };
    let hint = mail::hint(path, &page);
    let doubt = document.doubt.map(|doubt| format!("[{doubt}]"));
    Ok(Vec::from_iter([doubt, Some(page), pictures, hint].into_iter().flatten()).join("\n"))
}

/// What is read from a file that has no text.
pub fn empty_file(path: &str) -> String {
    format!("`{path}` is empty.")
}

/// What a page says if this one follows it.
pub fn hint_at_page(next: usize) -> String {
    format!("To read on, call read_file again with page {next}.")
}

/// The part of the text that the request asks for.
fn page_of(ReadFile { path, page, .. }: &ReadFile, text: &str, context: &ToolContext) -> Result<String, ToolError> {
    let pages = pages(text, context.page_bytes);
    let number = page.unwrap_or(1).max(1);
    match (pages.get(number - 1), pages.len()) {
        (_, 0) => Ok(empty_file(path)),
        (Some(whole), 1) => Ok((*whole).into()),
        (Some(page), last) if number == last => Ok(format!("{page}\n[Page {number} of {last}.]")),
        (Some(page), last) => Ok(format!("{page}\n[Page {number} of {last}. {}]", hint_at_page(number + 1))),
        (None, last) => Err(ToolError::failed(format!("`{path}` ends with page {last}"))),
    }
}
