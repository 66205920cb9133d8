//! The HTTP API: every route, with the least role that may use it.

mod gates;
mod journal;
mod learning;
mod openapi;
mod operating;
mod output;
mod route;
mod store;
mod tasks;

use axum::Router;
use axum::extract::State;
use axum::http::Method;
use axum::routing::get;
use guildhall::Guildhall;
use guildhall::Role::{Admin, Approver, Submitter, Viewer};
use guildhall::Task;
use guildhall::api::{Request, ScenarioInfo, Status, Timetable};
pub use operating::csv_file;
pub use output::{Kind, download};
use route::{Asked, Json, Route};
use serde_json::{Value, json};
pub use store::whole_store;
pub use tasks::Scalar;

use crate::Problem;

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 1_000;

#[rustfmt::skip]
fn routes() -> Vec<Route> {
    let (get, post, delete) = (|path| (Method::GET, path), |path| (Method::POST, path), |path| (Method::DELETE, path));
    vec![
        Route::new(post("/v1/tasks"), Submitter, ("submit_task", "Submit a task"), tasks::submit).header(
            "Idempotency-Key",
            "Sending it again returns the same task. With another body it is refused",
            json!({"type": "string", "pattern": "^[ \\t]*[!-~]{1,255}[ \\t]*$"}),
        ),
        Route::new(get("/v1/tasks"), Viewer, ("list_tasks", "List tasks, newest first"), tasks::list),
        Route::new(get("/v1/tasks/{id}"), Viewer, ("get_task", "Show a task"), tasks::show),
        Route::new(post("/v1/tasks/{id}/cancel"), Submitter, ("cancel_task", "End a task"), tasks::cancel),
        Route::new(post("/v1/tasks/{id}/withdraw"), Approver, ("withdraw_approval", "Take back the approval of a timed publication"), gates::withdraw),
        Route::new(post("/v1/tasks/{id}/resume"), Submitter, ("resume_task", "Carry an unfinished task on"), tasks::resume),
        Route::new(post("/v1/tasks/{id}/retry"), Submitter, ("retry_task", "Carry a failed task on"), tasks::retry),
        Route::new(post("/v1/tasks/{id}/revise"), Submitter, ("revise_task", "Change the deliverable, in a child task"), tasks::revise),
        Route::new(post("/v1/tasks/{id}/fork"), Submitter, ("fork_task", "Branch from a journal position"), tasks::fork),
        Route::new(get("/v1/tasks/{id}/output"), Viewer, ("get_output", "The deliverable, as a file"), output::get),
        Route::new(get("/v1/tasks/{id}/files"), Viewer, ("get_files", "The files that came with the deliverable, by name"), output::files),
        Route::new(get("/v1/tasks/{id}/events"), Viewer, ("follow_task", "The journal as server-sent events, until the task ends"), journal::follow).header(
            "Last-Event-ID",
            "The last journal position that you have",
            json!({"type": "string", "pattern": "^[0-9]{0,19}$"}),
        ),
        Route::new(get("/v1/tasks/{id}/steps"), Viewer, ("get_steps", "The plan, and how each step stands"), journal::steps),
        Route::new(get("/v1/tasks/{id}/log"), Viewer, ("get_log", "The journal as it stands"), journal::log),
        Route::new(get("/v1/tasks/{id}/diagram"), Viewer, ("get_diagram", "The messages as a Mermaid diagram"), journal::diagram),
        Route::new(get("/v1/tasks/{id}/board"), Viewer, ("get_board", "The blackboard, with every version"), journal::board),
        Route::new(get("/v1/tasks/{id}/replay"), Viewer, ("replay_task", "Rerun a task offline, and name the first difference"), journal::replay),
        Route::new(get("/v1/tasks/{id}/export"), Submitter, ("export_task", "A task as JSON Lines"), store::export_task),
        #[cfg(feature = "harness")]
        Route::new(get("/v1/tasks/{id}/test"), Submitter, ("export_test", "A task as a file for `guildhall test`"), store::export_test),
        Route::new(get("/v1/gates"), Viewer, ("list_gates", "The open gates, those of the oldest task first"), gates::list),
        Route::new(post("/v1/gates/{id}"), Approver, ("decide_gate", "Decide a gate, and carry its task on"), gates::decide),
        Route::new(get("/v1/scenarios"), Viewer, ("list_scenarios", "The scenarios, with their inputs, targets and steps"), scenarios),
        Route::new(get("/v1/schedules"), Viewer, ("get_timetable", "The schedules, and the publications that wait for their time"), timetable),
        Route::new(post("/v1/schedules/{id}/run"), Approver, ("run_schedule", "Start the task of the schedule with this name now"), run_schedule),
        Route::new(get("/v1/learned"), Viewer, ("list_learned", "The lessons, the plan templates and the proposals"), learning::list),
        Route::new(delete("/v1/learned/{id}"), Approver, ("forget", "Remove a lesson or a template"), learning::forget),
        Route::new(post("/v1/tasks/{id}/undo"), Approver, ("undo_finalize", "Take back what this `finalize` applied"), learning::undo),
        Route::new(get("/v1/status"), Viewer, ("get_status", "The version, the models and the depth of the queue"), status),
        Route::new(get("/v1/costs"), Viewer, ("get_costs", "The ledger, summed"), operating::costs),
        Route::new(get("/v1/overview"), Viewer, ("get_overview", "How tasks have fared, day by day"), operating::overview),
        Route::new(get("/v1/alerts"), Viewer, ("list_alerts", "The alerts that fire, and the last that have cleared"), operating::alerts),
        Route::new(get("/metrics"), Viewer, ("get_metrics", "Metrics for Prometheus"), operating::metrics),
        Route::new(get("/v1/config"), Admin, ("get_config", "The configuration's versions, overrides and rollout"), operating::config),
        Route::new(post("/v1/config"), Admin, ("change_config", "Make a version, for all new tasks or a share of them"), operating::change),
        Route::new(get("/v1/config/diff"), Admin, ("diff_config", "How two versions differ"), operating::diff),
        Route::new(post("/v1/config/reload"), Admin, ("reload_config", "Read the files again"), operating::reload),
        Route::new(post("/v1/config/promote"), Admin, ("promote_config", "Give every new task the version on trial"), operating::promote),
        Route::new(post("/v1/config/rollback"), Admin, ("roll_back_config", "End the rollout, or go back to a version"), operating::roll_back),
        Route::new(post("/v1/purge"), Admin, ("purge_tasks", "Delete tasks, with their follow-ups, forks and lessons"), operating::purge),
        Route::new(post("/v1/compact"), Admin, ("compact_store", "Rewrite the store, so that purged bytes are gone"), operating::compact),
        Route::new(post("/v1/resume"), Admin, ("resume_all", "Carry every unfinished task on, imported ones too"), store::resume),
        Route::new(get("/v1/replay"), Admin, ("replay_all", "Try today's configuration on every task"), store::replay),
        Route::new(get("/v1/export"), Admin, ("export_all", "The whole store as JSON Lines"), store::export),
        Route::new(post("/v1/import"), Admin, ("import_tasks", "Store an export. It starts nothing"), store::import),
        Route::new(get("/v1/tokens"), Admin, ("list_tokens", "The stored tokens"), store::tokens),
        Route::new(post("/v1/tokens"), Admin, ("add_token", "Make a token. Its secret is shown this once"), store::add_token),
        Route::new(delete("/v1/tokens/{id}"), Admin, ("revoke_token", "End a token, given by its name"), store::revoke_token),
        Route::new(get("/openapi.json"), Viewer, ("get_description", "This description"), description),
    ]
}

pub fn router() -> Router<Guildhall> {
    let router = Router::new().route("/healthz", get(health));
    routes().into_iter().fold(router, |router, route| router.route(route.path, route.handler))
}

async fn health(State(hall): State<Guildhall>) -> Result<axum::Json<Value>, Problem> {
    hall.check_health().await?;
    Ok(axum::Json(json!({"status": "ok"})))
}

async fn status(asked: Asked, (): ()) -> Result<Json<Status>, Problem> {
    Ok(Json(asked.hall.status().await))
}

async fn scenarios(asked: Asked, (): ()) -> Result<Json<Vec<ScenarioInfo>>, Problem> {
    Ok(Json(asked.hall.definitions().scenarios))
}

async fn timetable(asked: Asked, (): ()) -> Result<Json<Timetable>, Problem> {
    Ok(Json(asked.hall.timetable().await?))
}

async fn run_schedule(asked: Asked, (): ()) -> Result<Json<Task>, Problem> {
    asked.change(Request::RunSchedule { name: asked.id.clone(), by: String::new() }).await.map(Json)
}

async fn description(asked: Asked, (): ()) -> Result<Json<Value>, Problem> {
    Ok(Json(openapi::document(routes(), &asked.base, &asked.hall.status().await, &asked.hall.definitions().scenarios)))
}

fn page_size(limit: Option<usize>) -> Result<usize, Problem> {
    let size = Some(limit.unwrap_or(DEFAULT_PAGE)).filter(|size| (1..=MAX_PAGE).contains(size));
    size.ok_or_else(|| {
        crate::incoming::malformed(format!("`limit` must be from 1 to {MAX_PAGE}"), "follow the Link header for more")
    })
}
