mod converted;
mod guarded;
mod read;
mod search;
mod workspace;
mod write;

pub use guarded::Guarded;
pub use read::read_file;
pub use search::{grep, list_files};
pub use workspace::{Input, Workspace};
pub use write::{delete_file, edit_file, write_file};
