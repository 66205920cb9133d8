//! The ledger, metrics and alerts; versions of the configuration; and deletion.

use axum::response::{IntoResponse, Response};
use guildhall::api::{ChangeConfig, DiffConfig, GetCosts, GetMetrics, GetOverview, Overview, PurgeTasks, RollBack};
use guildhall::{ConfigChange, ConfigStatus, CostQuery, Costs, Purge, Purged};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::route::{Body, Context, Json, Output, Query, Schemas, json_response};
use crate::Problem;

const PROMETHEUS: &str = "text/plain; version=0.0.4; charset=utf-8";
const CSV: &str = "text/csv; charset=utf-8";
const USUAL_DAYS: u32 = 14;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Form {
    #[default]
    Json,
    Csv,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sum {
    /// With commas between them: task, role, model, scenario, day, label or label:NAME. The default is day.
    #[schemars(pattern(
        "^(task|role|model|scenario|day|label(:[^,]+)?)(,(task|role|model|scenario|day|label(:[^,]+)?)){0,7}$"
    ))]
    by: Option<String>,
    /// The first day, in UTC.
    #[schemars(extend("format" = "date"))]
    since: Option<String>,
    /// The last day.
    #[schemars(extend("format" = "date"))]
    until: Option<String>,
    #[serde(default)]
    format: Form,
}

pub struct Ledger(Costs, Form);

impl Output for Ledger {
    fn write(self) -> Response {
        match self.1 {
            Form::Json => Json(self.0).write(),
            Form::Csv => csv_file(&self.0),
        }
    }

    fn describe(responses: &mut Value, schemas: &mut Schemas) {
        responses["200"] = json_response::<Costs>("The sums", schemas);
        responses["200"]["content"][CSV] = json!({});
    }
}

pub fn csv_file(costs: &Costs) -> Response {
    ([("content-type", CSV), ("content-disposition", "attachment; filename=\"costs.csv\"")], costs.to_csv())
        .into_response()
}

pub async fn costs(cx: Context<GetCosts>, Query(sum): Query<Sum>) -> Result<Ledger, Problem> {
    let mut query = CostQuery::default();
    if let Some(by) = &sum.by {
        query = query.by(by);
    }
    if let Some(since) = sum.since {
        query = query.since(since);
    }
    if let Some(until) = sum.until {
        query = query.until(until);
    }
    Ok(Ledger(cx.run(GetCosts(query)).await?, sum.format))
}

pub struct Metrics(String);

impl Output for Metrics {
    fn write(self) -> Response {
        ([("content-type", PROMETHEUS)], self.0).into_response()
    }

    fn describe(responses: &mut Value, _: &mut Schemas) {
        responses["200"] = json!({"description": "The metrics", "content": {PROMETHEUS: {}}});
    }
}

pub async fn metrics(cx: Context<GetMetrics>, (): ()) -> Result<Metrics, Problem> {
    cx.run(GetMetrics).await.map(Metrics)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Days {
    /// The default is 14.
    #[schemars(range(min = 1, max = 366))]
    days: Option<u32>,
}

pub async fn overview(cx: Context<GetOverview>, Query(Days { days }): Query<Days>) -> Result<Json<Overview>, Problem> {
    let days = Some(days.unwrap_or(USUAL_DAYS)).filter(|days| (1..=366).contains(days));
    let days =
        days.ok_or_else(|| crate::incoming::malformed("`days` must be from 1 to 366", "/v1/costs goes further back"))?;
    cx.run(GetOverview { days }).await.map(Json)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Between {
    /// The default is the version that was in force before `to`.
    from: Option<u32>,
    /// The default is the version on trial, or else the one in force.
    to: Option<u32>,
}

pub async fn diff(cx: Context<DiffConfig>, Query(between): Query<Between>) -> Result<String, Problem> {
    cx.run(DiffConfig { from: between.from, to: between.to }).await
}

pub async fn change(
    cx: Context<ChangeConfig>,
    Body(change): Body<ConfigChange>,
) -> Result<Json<ConfigStatus>, Problem> {
    cx.run(ChangeConfig(change)).await.map(Json)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Back {
    /// Without it, the rollout ends, or else the version before comes back.
    to: Option<u32>,
}

pub async fn roll_back(cx: Context<RollBack>, Body(back): Body<Back>) -> Result<Json<ConfigStatus>, Problem> {
    cx.run(RollBack { to: back.to }).await.map(Json)
}

pub async fn purge(cx: Context<PurgeTasks>, Body(purge): Body<Purge>) -> Result<Json<Purged>, Problem> {
    cx.run(PurgeTasks(purge)).await.map(Json)
}
