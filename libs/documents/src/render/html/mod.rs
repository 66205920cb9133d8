//! A report as HTML: a page, a part of the console's page, or the body of a mail. None has a script.

mod figures;
mod foot;
mod mail;
mod media;
mod phrasing;
mod table;
#[cfg(test)]
mod tests;
mod writer;

pub use mail::{InlinePicture, MailBody};
use writer::{Medium, Writer};

use super::escape;
use crate::{Catalogue, File, Language, Report};

/// The stylesheet for [`Report::html_fragment`]. All its rules are under the class `report`, and it needs the
/// variables `--ink`, `--muted`, `--accent`, `--rule`, `--faint`, `--card` and `--mono`.
pub const REPORT_CSS: &str = include_str!("report.css");

const CONTENT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

static LABELS: Catalogue = Catalogue::new(include_str!("labels.toml"));

/// Leads from a source to where the caller's pages show it.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceLink {
    pub words: String,
    pub address: String,
}

impl Report {
    /// A whole page that needs no other file. A heading's id is its `{#id}`, or else its words joined by hyphens.
    pub fn html(&self) -> String {
        let mut writer = Writer::new(self, Medium::Page);
        let head = format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{CONTENT_POLICY}\">\n<style>\n{}{REPORT_CSS}</style>\n",
            include_str!("page.css"),
        );
        self.document(writer.language, &head, &format!("<main>\n{}</main>\n", writer.report()))
    }

    /// The report as a part of the caller's own page, which gets each file from the address that `address_of` gives.
    /// The content of the files is not looked at. It is one element for [`REPORT_CSS`] to style, and its ids clash
    /// with neither the page's nor another report's.
    /// `links` has, for each of the report's sources in turn, the places where the reader can open it.
    pub fn html_fragment(&self, address_of: &dyn Fn(&File) -> String, links: &[Vec<SourceLink>]) -> String {
        let mut writer = Writer::new(self, Medium::Fragment(address_of));
        writer.links = links;
        writer.report()
    }

    /// The report in the little HTML that mail programs show. The caller attaches its files.
    pub fn mail_body(&self) -> MailBody {
        let mut writer = Writer::new(self, Medium::Mail);
        let body = writer.report();
        MailBody { html: self.document(writer.language, "", &body), pictures: writer.media.inline }
    }

    fn document(&self, language: Language, head: &str, body: &str) -> String {
        let title = self.title();
        format!(
            "<!DOCTYPE html>\n<html lang=\"{}\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}</title>\n{head}</head>\n<body>\n{body}</body>\n</html>\n",
            language.tag(),
            escape(if title.trim().is_empty() { language.label("report") } else { &title }),
        )
    }
}
