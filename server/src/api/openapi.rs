//! The OpenAPI description, from the routes themselves.

use axum::http::StatusCode;
use guildhall::api::{DEFAULT_SCENARIO, Input, InputKind, ScenarioInfo, Status};
use serde_json::{Value, json};

use super::route::{Route, Schemas};
use super::tasks::NOT_BLANK;
use crate::Problem;
use crate::problem::PROBLEM_JSON;

pub fn document(routes: Vec<Route>, base: &str, status: &Status, scenarios: &[ScenarioInfo]) -> Value {
    let mut schemas = Schemas::default();
    let mut paths = json!({});
    let problem = json!({PROBLEM_JSON: {"schema": schemas.responses.subschema_for::<Problem>()}});
    for route in routes {
        paths[route.path][route.method.as_str().to_lowercase()] = operation(&route, &problem, &mut schemas);
    }
    let healthy =
        json!({"description": "It takes tasks", "content": {"application/json": {"schema": {"type": "object"}}}});
    paths["/healthz"]["get"] = json!({
        "operationId": "get_health",
        "summary": "Whether it takes tasks",
        "security": [],
        "responses": {"200": healthy, "503": {"description": "It is stopping, or its store has failed", "content": problem}},
    });
    let body = &mut paths["/v1/tasks"]["post"]["requestBody"]["content"]["application/json"]["schema"];
    body["properties"]["workspace"]["enum"] = or_null(&status.workspaces);
    limit_items(&mut body["properties"]["channels"], &status.channels);
    body["anyOf"] = scenarios.iter().filter(|scenario| scenario.lacks.is_none()).map(submission).collect();
    let token = &mut paths["/v1/tokens"]["post"]["requestBody"]["content"]["application/json"]["schema"];
    limit_items(&mut token["properties"]["workspaces"], &status.workspaces);
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Guildhall", "version": status.version},
        "servers": [{"url": if base.is_empty() { "/" } else { base }}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas.responses.take_definitions(true),
        },
    })
}

fn limit_items(list: &mut Value, names: &[String]) {
    match names {
        [] => list["maxItems"] = 0.into(),
        names => list["items"]["enum"] = names.into(),
    }
}

fn or_null<'a>(names: impl IntoIterator<Item = &'a String>) -> Value {
    names.into_iter().map(|name| json!(name)).chain([Value::Null]).collect()
}

/// What one scenario asks of a new task.
fn submission(scenario: &ScenarioInfo) -> Value {
    let is_default = scenario.name == DEFAULT_SCENARIO;
    let needed: Vec<&String> = scenario.inputs.iter().filter(|input| input.required).map(|input| &input.name).collect();
    let mut fields = json!({
        "scenario": {"enum": if is_default { or_null([&scenario.name]) } else { json!([scenario.name]) }},
        "target": {"enum": or_null(scenario.targets.iter().map(|target| &target.name))},
    });
    if scenario.goal.is_none() {
        fields["goal"] = json!({"type": "string", "pattern": NOT_BLANK});
    }
    if !scenario.steps.iter().any(|step| step.role == "planner") {
        fields["confirm_plan"] = json!({"enum": [false, null]});
    }
    if !scenario.inputs.is_empty() {
        let inputs: Value = scenario.inputs.iter().map(|input| (input.name.clone(), value_of(input))).collect();
        let kind = if needed.is_empty() { json!(["object", "null"]) } else { json!("object") };
        fields["inputs"] =
            json!({"type": kind, "properties": inputs, "required": needed, "additionalProperties": false});
    }
    let required = [("scenario", !is_default), ("goal", scenario.goal.is_none()), ("inputs", !needed.is_empty())];
    let required: Vec<&str> = required.into_iter().filter(|(_, is)| *is).map(|(field, _)| field).collect();
    json!({"title": scenario.name, "description": scenario.description, "properties": fields, "required": required})
}

fn value_of(input: &Input) -> Value {
    let mut schema = match input.kind {
        _ if !input.choices.is_empty() => json!({"enum": input.choices}),
        InputKind::Text if input.required => json!({"pattern": NOT_BLANK}),
        InputKind::Text => json!({}),
        InputKind::Date => json!({"type": "string", "format": "date"}),
        kind => json!({"type": kind}),
    };
    schema["description"] = input.description.as_str().into();
    schema
}

fn operation(route: &Route, problem: &Value, schemas: &mut Schemas) -> Value {
    let mut operation = json!({
        "operationId": route.name,
        "summary": route.summary,
        "description": format!("It needs the role `{}`, or a higher one.", route.role),
        "parameters": [],
    });
    (route.describe)(&mut operation, schemas);
    let has_id = route.path.contains("{id}");
    let id = has_id.then(|| json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}));
    let headers = route.headers.iter().map(
        |(name, description, schema)| json!({"name": name, "in": "header", "description": description, "schema": schema}),
    );
    if let Some(parameters) = operation["parameters"].as_array_mut() {
        parameters.extend(id.into_iter().chain(headers));
    }
    let has_body = operation.get("requestBody").is_some();
    let makes_task = operation["responses"].get("201").is_some() && route.path.starts_with("/v1/tasks");
    let refusals =
        [(&[400, 401, 403, 404, 409, 422, 503][..], true), (&[408, 413, 415], has_body), (&[429], makes_task)];
    for status in refusals.into_iter().filter(|(_, may_come)| *may_come).flat_map(|(statuses, _)| statuses) {
        let reason = StatusCode::from_u16(*status).ok().and_then(|status| status.canonical_reason());
        operation["responses"][status.to_string()] = json!({"description": reason, "content": problem});
    }
    if makes_task {
        let retry = json!({"description": "Seconds", "required": true, "schema": {"type": "integer"}});
        operation["responses"]["429"]["headers"]["Retry-After"] = retry;
    }
    operation
}
