use guildhall_documents::{ONLY_SCANS, pdf_page, picture_format};
use guildhall_protocol::text::{excerpt, pages};
use schemars::JsonSchema;
use serde::Deserialize;

use super::mail;
use super::workspace::unreadable;
use crate::{Tool, ToolContext, ToolError, Workspace};

/// Each scanned page costs a model about as much as three pages of text.
const SCANS_A_CALL: usize = 4;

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
    if let Some(why) = why_no_pictures.as_ref().filter(|_| !document.has_text) {
        return Err(unreadable(path, format!("{ONLY_SCANS}, and {why}; or ask for a copy that has been through OCR")));
    }
    // Some models fill in every argument, whatever the file is.
    let wanted = request.see_pdf_page.filter(|page| *page > 0 && document.text.starts_with(&page_mark(1)));
    if let Some(first) = wanted.filter(|_| why_no_pictures.is_none()) {
        let is_a_scan = document.scanned_pages.contains(&first);
        let further = document.scanned_pages.iter().copied().filter(|page| is_a_scan && *page > first);
        return show_pages(path, &bytes, &[first].into_iter().chain(further).collect::<Vec<_>>(), context);
    }
    // Masked before it is cut, or a secret could pass in two halves.
    let page = page_of(request, &context.secrets.mask(&document.text), context)?;
    let scans: Vec<usize> =
        document.scanned_pages.iter().copied().filter(|number| page.contains(&page_mark(*number))).collect();
    let pictures = match why_no_pictures {
        _ if scans.is_empty() && wanted.is_none() => None,
        Some(why) => Some(format!("[No page is shown as a picture: {why}.]")),
        None => Some(show_pages(path, &bytes, &scans, context).unwrap_or_else(|fault| format!("[{fault}]"))),
    };
    let hint = mail::hint(path, &page);
    let doubt = document.doubt.map(|doubt| format!("[{doubt}]"));
    Ok(Vec::from_iter([doubt, Some(page), pictures, hint].into_iter().flatten()).join("\n"))
}

/// The line that begins a page in the text of a PDF.
fn page_mark(number: usize) -> String {
    format!("[PDF page {number}]")
}

/// Shows the first few of these pages, and says how to see the others.
fn show_pages(path: &str, pdf: &[u8], numbers: &[usize], context: &ToolContext) -> Result<String, ToolError> {
    let mut lines = Vec::new();
    for &number in numbers.iter().take(SCANS_A_CALL) {
        let images = pdf_page(path, pdf, number).map_err(|why| unreadable(path, why))?;
        lines.push(context.show(&format!("{}, page {number}", excerpt(path, 180)), images)?);
    }
    if let Some(next) = numbers.get(SCANS_A_CALL) {
        lines.push(format!(
            "[More pages are scans. Write down what you need from these, and call read_file with see_pdf_page {next}.]"
        ));
    }
    Ok(lines.join("\n"))
}

/// The part of the text that the request asks for.
fn page_of(ReadFile { path, page, .. }: &ReadFile, text: &str, context: &ToolContext) -> Result<String, ToolError> {
    let pages = pages(text, context.page_bytes);
    let number = page.unwrap_or(1).max(1);
    match (pages.get(number - 1), pages.len()) {
        (_, 0) => Ok(format!("`{path}` is empty.")),
        (Some(whole), 1) => Ok((*whole).into()),
        (Some(page), last) if number == last => Ok(format!("{page}\n[Page {number} of {last}.]")),
        (Some(page), last) => {
            Ok(format!("{page}\n[Page {number} of {last}. To read on, call read_file again with page {}.]", number + 1))
        }
        (None, last) => Err(ToolError::failed(format!("`{path}` ends with page {last}"))),
    }
}
