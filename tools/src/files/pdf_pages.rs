//! The pages of a PDF as pictures.

use guildhall_documents::pdf_page;
use guildhall_protocol::text::excerpt;

use crate::{ToolContext, ToolError};

/// How the line begins that starts a page.
pub const PAGE_MARK: &str = "[PDF page ";
/// Each scanned page costs a model about as much as three pages of text.
const SCANS_A_CALL: usize = 4;

pub struct Pdf<'a> {
    pub path: &'a str,
    pub bytes: &'a [u8],
    /// Before its secrets are masked.
    pub text: &'a str,
}

impl Pdf<'_> {
    /// Shows the first few of these pages. It returns a line for each, and one on how to see the others.
    pub fn show(&self, numbers: &[usize], context: &ToolContext) -> String {
        let line = |number: &usize| {
            self.show_page(*number, context).unwrap_or_else(|why| format!("[Not shown: page {number}, as {why}]"))
        };
        let more = numbers.get(SCANS_A_CALL).map(|next| {
            format!("[More pages are scans. Write down what you need from these, and call read_file with see_pdf_page {next}.]")
        });
        Vec::from_iter(numbers.iter().take(SCANS_A_CALL).map(line).chain(more)).join("\n")
    }

    fn show_page(&self, number: usize, context: &ToolContext) -> Result<String, ToolError> {
        if text_of_pdf_page(self.text, number).is_some_and(|text| context.secrets.hide(text) != text) {
            return Err(ToolError::failed("it holds a secret, which cannot be masked in a picture"));
        }
        let images = pdf_page(self.path, self.bytes, number)?;
        context.show(&format!("{}, page {number}", excerpt(self.path, 180)), images)
    }
}

/// The line that begins a page in the text of a PDF.
pub fn page_mark(number: usize) -> String {
    format!("{PAGE_MARK}{number}]")
}

/// With its mark.
pub fn text_of_pdf_page(text: &str, number: usize) -> Option<&str> {
    let rest = &text[text.find(&page_mark(number))?..];
    Some(&rest[..rest.rfind(&page_mark(number.saturating_add(1))).unwrap_or(rest.len())])
}
