mod converted;
#[cfg(test)]
mod fixture;
mod grep;
mod guarded;
mod kept;
mod lines;
mod list;
mod listing;
mod mail;
mod matching;
mod notes;
mod pdf_pages;
mod read;
#[cfg(feature = "sql")]
mod search;
mod typography;
mod workspace;
mod write;

pub use grep::grep;
pub use guarded::Guarded;
pub use kept::FileStamps;
pub use list::list_files;
pub use read::{empty_file, hint_at_page, read_file};
#[cfg(feature = "sql")]
pub use search::search;
pub use typography::folded;
#[cfg(feature = "sql")]
pub use workspace::Input;
pub use workspace::Workspace;
pub use write::{delete_file, edit_file, write_file};
