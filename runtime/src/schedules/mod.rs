//! Starting the tasks of `[schedules]`, and showing when they are due.

mod listing;
mod runner;

pub use listing::{ScheduleInfo, Timetable};
pub(crate) use runner::SHARED_KEY;
