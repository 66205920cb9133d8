//! A deliverable with the text of the files that come with it.

use guildhall_evidence::Amount;
use guildhall_protocol::Error;

use crate::hall::TaskHandle;

#[derive(Default)]
pub struct Delivered {
    pub text: String,
    /// The name and the text of each file. Charts, pictures and other files that have no text are left out.
    pub files: Vec<(String, String)>,
}

impl Delivered {
    /// `text` is the deliverable of `task`.
    pub async fn of(task: &TaskHandle, text: String) -> Result<Self, Error> {
        if task.summary().await?.enclosures.is_empty() {
            return Ok(Self { text, files: Vec::new() });
        }
        let enclosed = task.status().await?.enclosed_files()?;
        let read = move || {
            let documents = enclosed.into_iter().filter(|file| !file.name.ends_with(".svg"));
            let texts = documents.filter_map(|file| {
                guildhall_documents::text(&file.name, &file.content).ok().map(|text| (file.name, text))
            });
            texts.collect()
        };
        let unread = |error| Error::invalid(format!("cannot read the deliverable's files: {error}"), "try again");
        Ok(Self { text, files: tokio::task::spawn_blocking(read).await.map_err(unread)? })
    }

    /// The deliverable, and then each file under its name.
    pub fn whole(&self) -> String {
        self.files.iter().fold(self.text.clone(), |whole, (name, text)| format!("{whole}\n\n{name}:\n{text}"))
    }

    pub fn amounts(&self) -> Vec<Amount> {
        let in_files = self.files.iter().flat_map(|(_, text)| Amount::all_in_file(text));
        Amount::all_in(&self.text).into_iter().chain(in_files).collect()
    }
}
