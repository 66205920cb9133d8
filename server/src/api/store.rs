//! The store as a whole: exports, imports and tokens.

use axum::extract::Request as HttpRequest;
use axum::response::{IntoResponse, Response};
use futures::stream::BoxStream;
use guildhall::api::{AddToken, ExportAll, ExportTask, Import, RevokeToken};
use guildhall::{Error, Guildhall, Imported, Role, Token};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::route::{Body, Context, Created, Input, Json, Output, Schemas};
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

pub async fn export_task(cx: Context<ExportTask>, (): ()) -> Result<Export, Problem> {
    Ok(Export(cx.run(ExportTask { task: cx.id() }).await?.into_bytes()))
}

/// The whole store. If reading fails midway, the body breaks off before its end mark.
pub struct Backup(pub BoxStream<'static, Result<Vec<u8>, Error>>);

impl Output for Backup {
    fn write(self) -> Response {
        ([("content-type", JSON_LINES)], axum::body::Body::from_stream(self.0)).into_response()
    }

    fn describe(responses: &mut Value, schemas: &mut Schemas) {
        <Export as Output>::describe(responses, schemas);
    }
}

pub async fn export(cx: Context<ExportAll>, (): ()) -> Result<Backup, Problem> {
    cx.run(ExportAll).await.map(Backup)
}

pub async fn import(cx: Context<Import>, Export(export): Export) -> Result<Json<Imported>, Problem> {
    let export =
        String::from_utf8(export).map_err(|_| malformed("the export is not UTF-8", "send it as it was written"))?;
    cx.run(Import { export }).await.map(Json)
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

pub async fn add_token(cx: Context<AddToken>, Body(new): Body<NewToken>) -> Result<Created<Token>, Problem> {
    let workspaces = new.workspaces.unwrap_or_default();
    cx.run(AddToken { name: new.name, role: new.role, workspaces }).await.map(Created)
}

pub async fn revoke_token(cx: Context<RevokeToken>, (): ()) -> Result<(), Problem> {
    cx.run(RevokeToken { name: cx.id() }).await.map(drop)
}
