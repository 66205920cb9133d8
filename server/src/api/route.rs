//! A route is declared once. Its handler's types both read and write the HTTP, and describe it in OpenAPI.

use std::marker::PhantomData;

use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use guildhall::api::{self, Caller, Operation};
use guildhall::{Guildhall, Role};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::guard::Credential;
use crate::{Problem, incoming};

/// What the handler of a route is given. `O` is the route's operation, and the route needs that operation's role.
pub struct Context<O> {
    hall: Guildhall,
    caller: Caller,
    credential: Credential,
    /// The path's parameter, if it has one.
    id: String,
    pub headers: HeaderMap,
    /// The path under which a host has mounted the router.
    pub base: String,
    operation: PhantomData<fn(O)>,
}

impl<O: Operation> Context<O> {
    pub fn id(&self) -> String {
        self.id.clone()
    }

    /// The header of a route that is [`Route::idempotent`].
    pub fn idempotency_key(&self) -> Result<Option<String>, Problem> {
        let Some(key) = self.headers.get("idempotency-key") else { return Ok(None) };
        let key = key.to_str().ok().filter(|key| key.bytes().all(|byte| byte.is_ascii_graphic()));
        let faulty = || incoming::malformed("the idempotency key has a space, or is not ASCII", "use a UUID");
        key.map(|key| Some(key.into())).ok_or_else(faulty)
    }

    /// Runs the route's operation as the caller.
    pub async fn run(&self, operation: O) -> Result<O::Reply, Problem> {
        self.run_other(operation).await
    }

    /// Runs a further operation, if the caller's role allows that one too.
    pub async fn run_other<P: Operation>(&self, operation: P) -> Result<P::Reply, Problem> {
        Ok(api::call_as(&self.hall, &self.caller, operation).await?)
    }

    /// The caller's token, for a stream that checks it again.
    pub fn token(&self) -> (Guildhall, Credential) {
        (self.hall.clone(), self.credential.clone())
    }
}

/// A field with a default may be left out of a request, and is always in a response.
pub struct Schemas {
    pub requests: SchemaGenerator,
    pub responses: SchemaGenerator,
}

impl Default for Schemas {
    fn default() -> Self {
        let settings =
            SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
        let requests = settings.clone().with(|settings| settings.inline_subschemas = true).into_generator();
        Self { requests, responses: settings.for_serialize().into_generator() }
    }
}

pub trait Input: Sized + Send {
    fn read(hall: &Guildhall, request: Request) -> impl Future<Output = Result<Self, Problem>> + Send;
    fn describe(operation: &mut Value, schemas: &mut Schemas);
}

pub trait Output {
    fn write(self) -> Response;
    fn describe(responses: &mut Value, schemas: &mut Schemas);
}

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub role: Role,
    pub name: &'static str,
    pub summary: &'static str,
    pub describe: fn(&mut Value, &mut Schemas),
    /// The name, the description and the schema of each.
    pub headers: Vec<(&'static str, &'static str, Value)>,
    pub handler: MethodRouter<Guildhall>,
}

pub fn get(path: &'static str) -> (Method, &'static str) {
    (Method::GET, path)
}

pub fn post(path: &'static str) -> (Method, &'static str) {
    (Method::POST, path)
}

pub fn delete(path: &'static str) -> (Method, &'static str) {
    (Method::DELETE, path)
}

impl Route {
    pub fn new<O: Operation, I: Input + 'static, R: Output + 'static, F>(
        (method, path): (Method, &'static str),
        (name, summary): (&'static str, &'static str),
        handle: impl Fn(Context<O>, I) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<R, Problem>> + Send + 'static,
    {
        let handler = move |State(hall): State<Guildhall>, request: Request| async move {
            let (mut parts, body) = request.into_parts();
            let credential = Credential::of_bearer(&parts.headers)?;
            let caller = credential.caller(&hall).await?;
            // Before the body, so that only those who may send one can make the server hold it.
            caller.require(O::ROLE)?;
            let parameters =
                RawPathParams::from_request_parts(&mut parts, &()).await.map_err(|_| Problem::no_route())?;
            let id = parameters.iter().last().map(|(_, id)| id.to_owned()).unwrap_or_default();
            let headers = parts.headers.clone();
            let base = incoming::base(&parts);
            let input = I::read(&hall, Request::from_parts(parts, body)).await?;
            let context = Context { hall, caller, credential, id, headers, base, operation: PhantomData };
            handle(context, input).await.map(R::write)
        };
        let describe = |operation: &mut Value, schemas: &mut Schemas| {
            I::describe(operation, schemas);
            R::describe(&mut operation["responses"], schemas);
        };
        let handler = on(MethodFilter::try_from(method.clone()).unwrap_or(MethodFilter::GET), handler);
        Self { method, path, role: O::ROLE, name, summary, describe, headers: Vec::new(), handler }
    }

    /// A route that has no query and no body, and returns the operation's reply as JSON. `request` is given the path's
    /// parameter.
    pub fn json<O>(
        address: (Method, &'static str),
        names: (&'static str, &'static str),
        request: fn(String) -> O,
    ) -> Self
    where
        O: Operation<Reply: Serialize + JsonSchema>,
    {
        Self::new(address, names, move |cx: Context<O>, (): ()| async move { cx.run(request(cx.id())).await.map(Json) })
    }

    /// The same as [`Route::json`], for a reply that is plain text.
    pub fn text<O>(
        address: (Method, &'static str),
        names: (&'static str, &'static str),
        request: fn(String) -> O,
    ) -> Self
    where
        O: Operation<Reply = String>,
    {
        Self::new(address, names, move |cx: Context<O>, (): ()| async move { cx.run(request(cx.id())).await })
    }

    /// For a route that makes a task, and makes none when it is sent again with its key.
    pub fn idempotent(self) -> Self {
        let schema = serde_json::json!({"type": "string", "pattern": "^[ \\t]*[!-~]{1,255}[ \\t]*$"});
        self.header(
            "Idempotency-Key",
            "Sending it again returns the same task. With another body it is refused",
            schema,
        )
    }

    pub fn header(mut self, name: &'static str, description: &'static str, schema: Value) -> Self {
        self.headers.push((name, description, schema));
        self
    }
}

impl Input for () {
    async fn read(_: &Guildhall, _: Request) -> Result<Self, Problem> {
        Ok(())
    }

    fn describe(_: &mut Value, _: &mut Schemas) {}
}

/// A JSON body of up to `MB` megabytes.
pub struct Body<T, const MB: usize = { incoming::TEXT_MB }>(pub T);

impl<T: DeserializeOwned + JsonSchema + Send, const MB: usize> Input for Body<T, MB> {
    async fn read(hall: &Guildhall, request: Request) -> Result<Self, Problem> {
        incoming::json(hall, request, MB).await.map(Self)
    }

    fn describe(operation: &mut Value, schemas: &mut Schemas) {
        let content = json!({"application/json": {"schema": schemas.requests.subschema_for::<T>()}});
        operation["requestBody"] =
            json!({"required": true, "description": format!("Up to {MB} MB"), "content": content});
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned + JsonSchema + Send> Input for Query<T> {
    async fn read(_: &Guildhall, request: Request) -> Result<Self, Problem> {
        let query = request.uri().query().unwrap_or_default().as_bytes();
        // An unset variable in a script would otherwise lift a filter without a word.
        let pairs: Vec<(String, String)> = incoming::fields(query)?;
        match pairs.iter().find(|(name, value)| value.is_empty() && name != "search") {
            Some((name, _)) => {
                Err(incoming::malformed(format!("the parameter `{name}` has no value"), "give one, or leave it out"))
            }
            None => incoming::fields(query).map(Self),
        }
    }

    fn describe(operation: &mut Value, schemas: &mut Schemas) {
        let schema = schemas.requests.subschema_for::<T>().to_value();
        let required = guildhall_protocol::json::items(&schema["required"]);
        let parameter = |(name, schema): (&String, &Value)| {
            let mut schema = schema.clone();
            // A query has no null: an option is left out.
            if let Some(kind) = schema["type"].get(0).cloned() {
                schema["type"] = kind;
            }
            let description = schema.as_object_mut().and_then(|fields| fields.shift_remove("description"));
            let description = description.unwrap_or("".into());
            let is_required = required.iter().any(|field| field == name);
            json!({"name": name, "in": "query", "description": description, "required": is_required, "schema": schema})
        };
        operation["parameters"] = schema["properties"].as_object().into_iter().flatten().map(parameter).collect();
    }
}

pub struct Json<T>(pub T);

impl<T: Serialize + JsonSchema> Output for Json<T> {
    fn write(self) -> Response {
        axum::Json(self.0).into_response()
    }

    fn describe(responses: &mut Value, schemas: &mut Schemas) {
        responses["200"] = json_response::<T>("Done", schemas);
    }
}

pub struct Created<T>(pub T);

impl<T: Serialize + JsonSchema> Output for Created<T> {
    fn write(self) -> Response {
        (StatusCode::CREATED, axum::Json(self.0)).into_response()
    }

    fn describe(responses: &mut Value, schemas: &mut Schemas) {
        responses["201"] = json_response::<T>("It is on disk", schemas);
    }
}

/// A list, and the query of its next page.
pub struct Paged<T>(pub Vec<T>, pub Option<String>);

impl<T: Serialize + JsonSchema> Output for Paged<T> {
    fn write(self) -> Response {
        (self.1.map(|query| [("link", format!("<?{query}>; rel=\"next\""))]), axum::Json(self.0)).into_response()
    }

    fn describe(responses: &mut Value, schemas: &mut Schemas) {
        responses["200"] = json_response::<Vec<T>>("One page", schemas);
        responses["200"]["headers"]["Link"] =
            json!({"description": "The next page, if there is one", "schema": {"type": "string"}});
    }
}

impl Output for () {
    fn write(self) -> Response {
        StatusCode::NO_CONTENT.into_response()
    }

    fn describe(responses: &mut Value, _: &mut Schemas) {
        responses["204"] = json!({"description": "Done"});
    }
}

impl Output for String {
    fn write(self) -> Response {
        self.into_response()
    }

    fn describe(responses: &mut Value, _: &mut Schemas) {
        responses["200"] =
            json!({"description": "The text", "content": {"text/plain": {"schema": {"type": "string"}}}});
    }
}

pub fn json_response<T: JsonSchema>(description: &str, schemas: &mut Schemas) -> Value {
    json!({"description": description, "content": {"application/json": {"schema": schemas.responses.subschema_for::<T>()}}})
}
