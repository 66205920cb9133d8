//! The console. Every page works without its script, which keeps it live and keeps what was typed after a refusal.
//!
//! Invariant: no word for people stands in this code. Each is a message in `messages/`, in every language.

mod admin;
mod chart;
mod dashboard;
mod diff;
mod gate;
mod inbox;
mod layout;
mod learning;
mod new_task;
mod problems;
mod prose;
mod reader;
mod scenarios;
mod schedules;
mod session;
mod task;
mod tasks;
mod titles;
mod words;

use axum::Router;
use axum::http::header;
use axum::response::Html;
use axum::routing::{get, post};
use guildhall::Guildhall;

pub use self::problems::problems_as_pages;
pub(crate) use self::reader::t;
pub use self::session::Visitor;
pub use self::words::{once_field, typed};
use crate::{Problem, task_commands};

type Page = Result<Html<String>, Problem>;

pub fn router() -> Router<Guildhall> {
    let asset = |kind: &'static str, content: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=300")], content) })
    };
    let script = |content| asset("text/javascript; charset=utf-8", content);
    Router::new()
        .route("/", get(tasks::page))
        .route("/frame", get(layout::frame))
        .route("/language", post(session::set_language))
        .route("/sign-in", get(session::page).post(session::sign_in))
        .route("/sign-out", post(session::sign_out))
        .route("/new", get(new_task::page).post(new_task::submit))
        .route("/scenarios", get(scenarios::page))
        .route("/schedules", get(schedules::page).post(schedules::run))
        .route("/learning", get(learning::page))
        .route("/learning/{id}", post(learning::set_forgotten))
        .route("/dashboard", get(dashboard::page))
        .route("/dashboard/costs.csv", get(dashboard::csv))
        .route("/admin", get(admin::page).post(admin::actions::act))
        .route("/admin/versions/{id}", get(admin::versions::page))
        .route("/admin/edit", get(admin::editor::page).post(admin::editor::save))
        .route("/admin/scenarios", post(admin::editor::begin_scenario))
        .route("/inbox", get(inbox::page))
        .route("/gates/{id}", post(gate::form::decide))
        .route("/tasks/{id}", get(task::overview::page).post(task_commands::submit_form))
        .route("/tasks/{id}/live", get(task::live))
        .route("/tasks/{id}/download", get(task::draft::download))
        .route("/tasks/{id}/enclosure", get(task::draft::enclosure))
        .route("/tasks/{id}/attachment", get(task::draft::attachment))
        .route("/tasks/{id}/picture", get(task::draft::picture))
        .route("/tasks/{id}/board", get(task::board::page))
        .route("/tasks/{id}/timeline", get(task::timeline::page))
        .route("/tasks/{id}/timeline/{seq}", get(task::record::page))
        .route("/assets/console.css", asset("text/css; charset=utf-8", include_str!("assets/console.css")))
        .route("/assets/report.css", asset("text/css; charset=utf-8", guildhall_documents::REPORT_CSS))
        .route("/assets/preferences.js", script(include_str!("assets/preferences.js")))
        .route("/assets/live.js", script(include_str!("assets/live.js")))
        .route("/assets/forms.js", script(include_str!("assets/forms.js")))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
}
