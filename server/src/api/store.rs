//! The store as a whole: exports, imports and tokens.

use axum::extract::Request as HttpRequest;
use axum::response::{IntoResponse, Response};
use guildhall::{Guildhall, Imported, Replay, Role, TaskId, Token};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::route::{Asked, Body, Created, Input, Json, Output, Schemas};
use crate::Problem;
use crate::incoming::{self, IMPORT_MB, malformed};

const JSON_LINES: &str = "application/jsonl";

pub struct Export(Vec<u8>);

impl Output for Export {
    fn write(self) -> Response {
        ([("content-type", JSON_LINES)], self.0).into_response()
    }

    fn describe(responses: &mut Value, _: &mut Schemas) {
        responses["200"] = json!({"description": "The export", "content": {JSON_LINES: {}}});
    }
}

impl Input for Export {
    async fn read(hall: &Guildhall, request: HttpRequest) -> Result<Self, Problem> {
        incoming::body(hall, request, IMPORT_MB).await.map(Self)
    }

    fn describe(operation: &mut Value, _: &mut Schemas) {
        let empty = "{\"type\":\"export\",\"format\":1}\n{\"type\":\"end\",\"tasks\":0}\n";
        let content = json!({"text/plain": {"schema": {"type": "string"}, "example": empty}});
        let description = format!("What an export route returned, under any media type, up to {IMPORT_MB} MB");
        operation["requestBody"] = json!({"required": true, "description": description, "content": content});
    }
}

pub async fn export_task(asked: Asked, (): ()) -> Result<Export, Problem> {
    let mut export = Vec::new();
    asked.task().await?.export(&mut export).await?;
    Ok(Export(export))
}

#[cfg(feature = "harness")]
pub async fn export_test(asked: Asked, (): ()) -> Result<String, Problem> {
    Ok(guildhall::harness::as_test(&asked.task().await?).await?)
}

pub struct Backup(Response);

impl Output for Backup {
    fn write(self) -> Response {
        self.0
    }

    fn describe(responses: &mut Value, schemas: &mut Schemas) {
        <Export as Output>::describe(responses, schemas);
    }
}

/// If it fails midway, the body breaks off before its end mark.
pub fn whole_store(hall: &Guildhall) -> Response {
    ([("content-type", JSON_LINES)], axum::body::Body::from_stream(hall.export_stream())).into_response()
}

pub async fn export(asked: Asked, (): ()) -> Result<Backup, Problem> {
    Ok(Backup(whole_store(&asked.hall)))
}

pub async fn import(asked: Asked, Export(export): Export) -> Result<Json<Imported>, Problem> {
    let export =
        str::from_utf8(&export).map_err(|_| malformed("the export is not UTF-8", "send it as it was written"))?;
    Ok(Json(asked.hall.import(export).await?))
}

pub async fn resume(asked: Asked, (): ()) -> Result<Json<Vec<TaskId>>, Problem> {
    Ok(Json(asked.hall.resume_all().await?.iter().map(|task| task.id()).collect()))
}

pub async fn replay(asked: Asked, (): ()) -> Result<Json<Vec<Replay>>, Problem> {
    Ok(Json(asked.hall.rehearse_all().await?))
}

pub async fn tokens(asked: Asked, (): ()) -> Result<Json<Vec<Token>>, Problem> {
    Ok(Json(asked.hall.tokens().await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// What the journal calls its holder.
    #[schemars(pattern("^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$"))]
    name: String,
    role: Role,
    /// Limits it to these names from `[workspaces]`.
    workspaces: Option<Vec<String>>,
}

pub async fn add_token(asked: Asked, Body(new): Body<NewToken>) -> Result<Created<Token>, Problem> {
    let workspaces: Vec<&str> = new.workspaces.iter().flatten().map(String::as_str).collect();
    Ok(Created(asked.hall.add_limited_token(&new.name, new.role, &workspaces).await?))
}

pub async fn revoke_token(asked: Asked, (): ()) -> Result<(), Problem> {
    Ok(asked.hall.revoke_token(&asked.id).await?)
}
