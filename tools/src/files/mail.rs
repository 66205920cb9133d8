//! A mail's attachments as files, under paths such as `offer.eml/prices.xlsx`.

use std::path::Path;

use super::Workspace;
use super::listing::Listing;
use super::workspace::unreadable;
use crate::sql_types::has_extension;
use crate::{ToolError, credentials};

/// What stands before the name of each attachment in a mail's text.
pub const HEADING: &str = "\n## Attachment: ";
/// Each part of a path may be a mail that has to be opened.
const MAX_PATH_PARTS: usize = 64;

impl Workspace<'_> {
    /// The files under `path`, or the one attachment of a mail that it names.
    pub(super) fn files_to_search(&self, path: &str) -> Result<Listing, ToolError> {
        match self.attachment_of_mail(path) {
            Some(content) => content.map(|_| Listing { files: vec![path.into()], ..Listing::default() }),
            None => self.all_files(path),
        }
    }

    /// The attachment of the task that `path` names, or leads into.
    #[cfg(feature = "sql")]
    pub(super) fn attached_as(&self, path: &str) -> Option<&guildhall_protocol::Blob> {
        if self.submission.attachments.is_empty() {
            return None;
        }
        let mails = Path::new(path).ancestors().skip(1).filter_map(Path::to_str).filter(|outer| is_mail(outer));
        std::iter::once(path).chain(mails).find_map(|path| self.attachment(path)).map(|(blob, _)| *blob)
    }

    /// `None` unless `path` leads into a mail.
    pub(super) fn attachment_of_mail(&self, path: &str) -> Option<Result<Vec<u8>, ToolError>> {
        let (mail, name) = path.trim().rsplit_once('/')?;
        let is_a_folder = || self.metadata(&self.relative(mail)).is_ok_and(|found| found.is_dir());
        if !is_mail(mail) || mail.split('/').count() > MAX_PATH_PARTS || is_a_folder() {
            return None;
        }
        let read = || {
            if self.is_secret(&self.relative(path)) {
                return Err(ToolError::failed(format!("`{path}` is not open to tools: it may hold credentials")));
            }
            let content = guildhall_documents::attachment(mail, &self.bytes(mail)?, name);
            let content = content.map_err(|why| unreadable(path, why))?;
            self.check_for_key(path, credentials::holds_a_private_key(&content)).map(|()| content)
        };
        Some(read())
    }
}

fn is_mail(path: &str) -> bool {
    has_extension(path, &["eml"])
}

/// What to add to a page of a mail's text that has an attachment.
pub fn hint(path: &str, page: &str) -> Option<String> {
    (is_mail(path) && page.contains(HEADING.trim_start())).then(|| {
        format!("[To query an attachment with SQL, or to see a picture or a scan, its path is `{path}/NAME`.]")
    })
}

/// A mail's text without the attachments whose names are those of credentials.
pub fn without_credentials(text: String) -> String {
    if !text.contains(HEADING) {
        return text;
    }
    let shown = |(place, part): (usize, &str)| match part.split_once('\n') {
        Some((name, _)) if place > 0 && credentials::is_named_so(Path::new(name)) => {
            format!("{name}\n\n[Not read: it may hold credentials.]\n")
        }
        _ => part.into(),
    };
    Vec::from_iter(text.split(HEADING).enumerate().map(shown)).join(HEADING)
}
