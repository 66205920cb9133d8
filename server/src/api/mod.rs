//! The HTTP API. Each route runs one operation, and needs that operation's role.

mod gates;
mod journal;
mod openapi;
mod operating;
mod output;
pub mod route;
mod store;
mod tasks;

use axum::Router;
use axum::extract::State;
use guildhall::Guildhall;
use guildhall::api::{self, ScenarioInfo};
pub use operating::csv_file;
pub use output::{EnclosedFile, Kind, PictureFile, WantedEnclosure, WantedPicture};
use route::{Context, Json, Route, delete, get, post};
use serde_json::{Value, json};
pub use store::Backup;
pub use tasks::{NOT_BLANK, Scalar, Whole};

use crate::{Problem, task_commands};

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 1_000;

#[rustfmt::skip]
fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new(post("/v1/tasks"), ("submit_task", "Submit a task"), tasks::submit).idempotent(),
        Route::new(get("/v1/tasks"), ("list_tasks", "List tasks, newest first"), tasks::list),
        Route::json(get("/v1/tasks/{id}"), ("get_task", "Show a task"), |task| api::GetTask { task }),
        Route::new(get("/v1/tasks/{id}/output"), ("get_output", "The deliverable, as a file"), output::get),
        Route::new(get("/v1/tasks/{id}/enclosure"), ("get_enclosure", "A chart or a file that comes with the deliverable"), output::enclosure),
        Route::new(get("/v1/tasks/{id}/picture"), ("get_picture", "A picture that a figure was read from"), output::picture),
        Route::json(get("/v1/tasks/{id}/files"), ("get_files", "The files that came with the deliverable, by name"), |task| api::GetFiles { task }),
        Route::new(get("/v1/tasks/{id}/events"), ("follow_task", "The journal as server-sent events, until the task ends"), journal::follow).header(
            "Last-Event-ID",
            "The last journal position that you have",
            json!({"type": "string", "pattern": "^[0-9]{0,19}$"}),
        ),
        Route::json(get("/v1/tasks/{id}/steps"), ("get_steps", "The plan, and how each step stands"), |task| api::GetSteps { task }),
        Route::new(get("/v1/tasks/{id}/log"), ("get_log", "The journal as it stands"), journal::log),
        Route::text(get("/v1/tasks/{id}/diagram"), ("get_diagram", "The messages as a Mermaid diagram"), |task| api::GetDiagram { task }),
        Route::new(get("/v1/tasks/{id}/board"), ("get_board", "The blackboard, with every version"), journal::board),
        Route::json(get("/v1/tasks/{id}/replay"), ("replay_task", "Rerun a task offline, and name the first difference"), |task| api::ReplayTask { task }),
        Route::new(get("/v1/tasks/{id}/export"), ("export_task", "A task as JSON Lines"), store::export_task),
        #[cfg(feature = "harness")]
        Route::text(get("/v1/tasks/{id}/test"), ("export_test", "A task as a file for `guildhall test`"), |task| guildhall::harness::operations::ExportTest { task }),
        Route::new(get("/v1/gates"), ("list_gates", "The open gates, those of the oldest task first"), gates::list),
        Route::new(post("/v1/gates/{id}"), ("decide_gate", "Decide a gate, and carry its task on"), gates::decide),
        Route::new(get("/v1/scenarios"), ("list_scenarios", "The scenarios, with their inputs, targets and steps"), scenarios),
        Route::json(get("/v1/schedules"), ("get_timetable", "The schedules, and the publications that wait for their time"), |_| api::GetTimetable),
        Route::new(post("/v1/schedules/{id}/run"), ("run_schedule", "Start the task of the schedule with this name now"), run_schedule).idempotent(),
        Route::json(get("/v1/learned"), ("list_learned", "The lessons, the plan templates and the proposals"), |_| api::ListLearned),
        Route::new(delete("/v1/learned/{id}"), ("forget", "Remove a lesson or a template"), forget),
        Route::text(post("/v1/tasks/{id}/undo"), ("undo_finalize", "Take back what this `finalize` applied"), |task| api::UndoFinalize { task: Some(task), workspace: None }),
        Route::json(get("/v1/status"), ("get_status", "The version, the models and the depth of the queue"), |_| api::GetStatus),
        Route::new(get("/v1/costs"), ("get_costs", "The ledger, summed"), operating::costs),
        Route::new(get("/v1/overview"), ("get_overview", "How tasks have fared, day by day"), operating::overview),
        Route::json(get("/v1/alerts"), ("list_alerts", "The alerts that fire, and the last that have cleared"), |_| api::ListAlerts),
        Route::new(get("/metrics"), ("get_metrics", "Metrics for Prometheus"), operating::metrics),
        Route::json(get("/v1/config"), ("get_config", "The configuration's versions, overrides and rollout"), |_| api::GetConfig),
        Route::new(post("/v1/config"), ("change_config", "Make a version, for all new tasks or a share of them"), operating::change),
        Route::new(get("/v1/config/diff"), ("diff_config", "How two versions differ"), operating::diff),
        Route::json(post("/v1/config/reload"), ("reload_config", "Read the files again"), |_| api::Reload),
        Route::json(post("/v1/config/promote"), ("promote_config", "Give every new task the version on trial"), |_| api::Promote),
        Route::new(post("/v1/config/rollback"), ("roll_back_config", "End the rollout, or go back to a version"), operating::roll_back),
        Route::new(post("/v1/purge"), ("purge_tasks", "Delete tasks, with their follow-ups, forks and lessons"), operating::purge),
        Route::json(post("/v1/compact"), ("compact_store", "Rewrite the store, so that purged bytes are gone"), |_| api::Compact),
        Route::json(post("/v1/resume"), ("resume_all", "Carry every unfinished task on, imported ones too"), |_| api::ResumeAll),
        Route::json(get("/v1/replay"), ("replay_all", "Try today's configuration on every task"), |_| api::RehearseAll),
        Route::new(get("/v1/export"), ("export_all", "The whole store as JSON Lines"), store::export),
        Route::new(post("/v1/import"), ("import_tasks", "Store an export. It starts nothing"), store::import),
        Route::json(get("/v1/tokens"), ("list_tokens", "The stored tokens"), |_| api::ListTokens),
        Route::new(post("/v1/tokens"), ("add_token", "Make a token. Its secret is shown this once"), store::add_token),
        Route::new(delete("/v1/tokens/{id}"), ("revoke_token", "End a token, given by its name"), store::revoke_token),
        Route::new(get("/openapi.json"), ("get_description", "This description"), description),
    ];
    routes.extend(task_commands::routes());
    routes
}

pub fn router() -> Router<Guildhall> {
    let router = Router::new().route("/healthz", axum::routing::get(health));
    routes().into_iter().fold(router, |router, route| router.route(route.path, route.handler))
}

async fn health(State(hall): State<Guildhall>) -> Result<axum::Json<Value>, Problem> {
    hall.check_health().await?;
    Ok(axum::Json(json!({"status": "ok"})))
}

async fn scenarios(cx: Context<api::GetDefinitions>, (): ()) -> Result<Json<Vec<ScenarioInfo>>, Problem> {
    Ok(Json(cx.run(api::GetDefinitions).await?.scenarios))
}

async fn run_schedule(cx: Context<api::RunSchedule>, (): ()) -> Result<Json<guildhall::Task>, Problem> {
    cx.run(api::RunSchedule { name: cx.id(), idempotency_key: cx.idempotency_key()? }).await.map(Json)
}

async fn forget(cx: Context<api::Forget>, (): ()) -> Result<(), Problem> {
    cx.run(api::Forget { id: cx.id() }).await.map(drop)
}

async fn description(cx: Context<api::GetDefinitions>, (): ()) -> Result<Json<Value>, Problem> {
    let scenarios = cx.run(api::GetDefinitions).await?.scenarios;
    let status = cx.run_other(api::GetStatus).await?;
    Ok(Json(openapi::document(routes(), &cx.base, &status, &scenarios)))
}

fn page_size(limit: Option<usize>) -> Result<usize, Problem> {
    let size = Some(limit.unwrap_or(DEFAULT_PAGE)).filter(|size| (1..=MAX_PAGE).contains(size));
    size.ok_or_else(|| {
        crate::incoming::malformed(format!("`limit` must be from 1 to {MAX_PAGE}"), "follow the Link header for more")
    })
}
