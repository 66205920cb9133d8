mod converted;
mod guarded;
mod kept;
mod listing;
mod mail;
mod matching;
mod pdf_pages;
mod read;
mod search;
mod workspace;
mod write;

pub use guarded::Guarded;
pub use kept::FileStamps;
pub use read::{hint_at_page, read_file};
pub use search::{grep, list_files};
#[cfg(feature = "sql")]
pub use workspace::Input;
pub use workspace::Workspace;
pub use write::{delete_file, edit_file, write_file};
