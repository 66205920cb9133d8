//! The OpenAPI description, from the routes themselves.

use axum::http::StatusCode;
use guildhall::Status;
use serde_json::{Value, json};

use super::route::{Route, Schemas};
use crate::Problem;
use crate::problem::PROBLEM_JSON;

pub fn document(routes: Vec<Route>, base: &str, status: &Status) -> Value {
    let (mut schemas, mut paths) = (Schemas::default(), json!({}));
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
    let fields = &mut paths["/v1/tasks"]["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"];
    for (field, names) in [("scenario", &status.scenarios), ("workspace", &status.workspaces)] {
        fields[field]["enum"] = names.iter().map(|name| json!(name)).chain([Value::Null]).collect();
    }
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
