//! What each kind of failure means, and what to do about it.

use std::time::{Duration, SystemTime};

use guildhall_protocol::http::root_cause;
use guildhall_protocol::json::items;
use guildhall_protocol::text::excerpt;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{Connection, Protocol, reply, stream};
use crate::model::Cause;
use crate::{Failure, ModelError};

const OVERFLOW: [&str; 13] = [
    "context_length_exceeded",
    "exceed_context_size",
    "context window",
    "context size",
    "context limit",
    "context length",
    "max_model_len",
    "range of input length",
    "input token count",
    "prompt is too long",
    "prompt exceeds max length",
    "`inputs` tokens +",
    "`inputs` must have less than",
];
/// A request that is larger than a whole minute's rate would never get through.
const LARGER_THAN_THE_RATE: [&str; 1] = ["request too large"];
const NO_MONEY: [&str; 8] = [
    "insufficient_quota",
    "insufficient balance",
    "credit_balance",
    "credit balance",
    "any credits",
    "arrearage",
    "spend_limit",
    "api usage limits",
];
/// Parts of codes and types that are about this request alone. As an outage they would hold up every other task.
const NEVER: [&str; 7] =
    ["invalid_", "policy", "content_filter", "data_inspection", "data_residency", "image", "permission"];
/// Some servers answer a wrong key with status 400 or 403.
const WRONG_KEY: [&str; 9] = [
    "api key not valid",
    "api_key_invalid",
    "valid api key",
    "invalid_api_key",
    "incorrect api key",
    "api key expired",
    "reported as leaked",
    "unregistered callers",
    "key limit exceeded",
];
/// The model has answered, and the server could not read its tool call or its JSON.
const MALFORMED_REPLY: [&str; 4] =
    ["tool_use_failed", "json_validate_failed", "output_parse_failed", "error parsing tool call"];

pub fn of_transport(error: &reqwest::Error, place: &str, key_hint: &str) -> ModelError {
    let cause = root_cause(error);
    if error.is_builder() {
        ModelError::new(Failure::Refused, format!("the API key holds characters that no key has; {key_hint}"))
    } else if error.is_connect() {
        ModelError::new(Failure::Unreachable, format!("cannot reach {place} ({cause}); start it, or check `base_url`"))
    } else if error.is_timeout() {
        let message = format!("{place} stayed silent for longer than `timeout_seconds`");
        ModelError::new(Failure::Interrupted, message).caused_by(Cause::Silence)
    } else {
        // The request may have arrived whole, and so may be billed.
        ModelError::new(Failure::Interrupted, format!("the connection to {place} broke ({cause})"))
    }
}

/// A response that holds no reply.
pub struct Refusal {
    pub error: ModelError,
    /// The server's own words.
    pub said: String,
    pub is_web_page: bool,
}

impl Refusal {
    /// For an error that came after status 200.
    pub fn in_stream(error: ModelError) -> Self {
        Self { said: error.message.clone(), error, is_web_page: false }
    }

    pub async fn read(response: reqwest::Response, place: &str, connection: &Connection) -> Self {
        if response.status().is_success() {
            let error = ModelError::new(Failure::Unreachable, "the server sent a web page; check `base_url`");
            return Self { error, said: String::new(), is_web_page: true };
        }
        let status = response.status().as_u16();
        let retry_after = retry_after(response.headers());
        let may_retry = response.headers().get("x-should-retry").is_none_or(|advice| advice != "false");
        let mut body = String::from_utf8_lossy(&stream::whole(response).await.unwrap_or_default()).into_owned();
        // Servers echo a wrong key, and once the text is cut it can no longer be recognised.
        let in_headers = connection.headers.values().filter_map(|value| value.to_str().ok()?.rsplit(' ').next());
        for key in in_headers.chain(connection.api_key.as_deref()).filter(|key| key.len() >= 8) {
            body = body.replace(key, "[secret]");
        }
        let mut body = serde_json::from_str(&body).unwrap_or_else(|_| Value::from(body.as_str()));
        // Gemini wraps the body in an array.
        body = body.get_mut(0).map(Value::take).unwrap_or(body);
        let server =
            Server { place, key_hint: &connection.key_hint, is_ollama: connection.protocol == Protocol::Ollama };
        let mut error = of_status(status, &body, &server);
        if error.failure == Failure::Busy && !may_retry {
            error.failure = Failure::Rejected;
        }
        error.retry_after = retry_after.or(error.retry_after);
        Self { error, said: said(&body), is_web_page: false }
    }
}

/// What an error's message says of the server.
struct Server<'a> {
    place: &'a str,
    key_hint: &'a str,
    is_ollama: bool,
}

fn of_status(status: u16, body: &Value, Server { place, key_hint, is_ollama }: &Server) -> ModelError {
    let said = said(body);
    let about = about(body);
    let has = |words: &[&str]| mentions(&about, words);
    let answered = format!("{place} answered {status}: {}", said.trim_end_matches('.'));
    let rejected = |next_step: &str| ModelError::new(Failure::Rejected, format!("{answered}; {next_step}"));
    // DashScope uses OpenAI's code for an empty account to mean a throttle.
    let is_throttle = status == 429 && place.contains("dashscope");
    match status {
        _ if has(&MALFORMED_REPLY) => malformed_reply(),
        _ if status == 402 || (has(&NO_MONEY) && !is_throttle) => {
            ModelError::new(Failure::Refused, format!("the account is out of credit ({status}: {said}); top it up"))
        }
        _ if status == 401 || has(&WRONG_KEY) => {
            ModelError::new(Failure::Refused, format!("{place} refused the API key ({status}: {said}); {key_hint}"))
        }
        _ if status == 413 || has(if status == 429 { &LARGER_THAN_THE_RATE } else { &OVERFLOW }) => {
            ModelError::new(Failure::Overflow, said)
        }
        429 if has(&["limit: 0,", "limit: 0\\n", "limit: 0\"", "limit: 0 "]) => {
            rejected("the account has no quota for this model, so turn billing on or name another model")
        }
        403 => rejected("check that the account may use this model, from this region and for this content"),
        404 if *is_ollama => rejected("check `ollama list`, or fetch the model with `ollama pull`"),
        300..400 | 404 | 405 | 501 => rejected("check the model's name and `base_url`"),
        _ if has(&["not implemented"]) => rejected("check the provider's `kind`"),
        _ if has(&["does not support tools"]) => rejected("name a model that can call tools"),
        429 | 503 | 529 => {
            let overload = ModelError::new(Failure::Busy, answered).caused_by(Cause::Overload);
            ModelError { retry_after: retry_delay(body), ..overload }
        }
        408 | 409 | 500.. => ModelError::new(Failure::Busy, answered),
        _ => ModelError::new(Failure::Rejected, answered),
    }
}

/// An error that comes after status 200.
pub fn of_chunk(chunk: &Value) -> ModelError {
    let error = chunk.get("error").unwrap_or(chunk);
    let status = [&error["code"], &error["status_code"]]
        .into_iter()
        .find_map(|code| code.to_string().trim_matches('"').parse().ok());
    let about = about(chunk);
    let names = format!("{} {}", error["code"], error["type"]);
    match (said(chunk), status) {
        (_, Some(status @ 400..500)) => {
            of_status(status, chunk, &Server { place: "the server", key_hint: "check it", is_ollama: false })
        }
        _ if mentions(&about, &MALFORMED_REPLY) => malformed_reply(),
        (said, _) if mentions(&about, &OVERFLOW) || mentions(&about, &LARGER_THAN_THE_RATE) => {
            ModelError::new(Failure::Overflow, said)
        }
        (said, _) if mentions(&about, &NO_MONEY) => {
            ModelError::new(Failure::Refused, format!("the account is out of credit ({said}); top it up"))
        }
        (said, _) if mentions(&names, &NEVER) => ModelError::new(Failure::Rejected, said),
        (said, _) if mentions(&names, &["rate_limit"]) => {
            ModelError::new(Failure::Busy, said).caused_by(Cause::Overload)
        }
        (said, _) if mentions(&names, &["overloaded"]) => reply::broke_off(said).caused_by(Cause::Overload),
        (said, _) => reply::broke_off(said),
    }
}

fn malformed_reply() -> ModelError {
    ModelError::new(Failure::Rejected, reply::MALFORMED).caused_by(Cause::MalformedReply)
}

pub fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|word| text.contains(word))
}

/// All of an error, without the text that OpenRouter quotes from a flagged prompt.
fn about(body: &Value) -> String {
    let mut error = body.get("error").filter(|error| error.is_object()).unwrap_or(body).clone();
    if let Some(flagged) = error.pointer_mut("/metadata/flagged_input") {
        flagged.take();
    }
    error.to_string()
}

fn said(body: &Value) -> String {
    fn message(body: &Value) -> String {
        let places = [&body["error"]["message"], &body["error"], &body["message"], body];
        places.into_iter().find_map(Value::as_str).map_or_else(|| body.to_string(), Into::into)
    }
    // OpenRouter passes on what the provider behind it has said, often as JSON in a string.
    let inner = match &body["error"]["metadata"]["raw"] {
        Value::Null => String::new(),
        Value::String(raw) => format!(": {}", serde_json::from_str(raw).map_or(raw.clone(), |raw| message(&raw))),
        raw => format!(": {}", message(raw)),
    };
    excerpt(&(message(body) + &inner), 400)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let millis = header("retry-after-ms")
        .and_then(|millis| Duration::try_from_secs_f64(millis.parse::<f64>().ok()? / 1000.0).ok());
    millis.or_else(|| guildhall_protocol::http::retry_after(header("retry-after")?, SystemTime::now()))
}

/// Gemini gives its delay in the body: as a detail, and in the message.
fn retry_delay(body: &Value) -> Option<Duration> {
    let error = &body["error"];
    let in_message = || Some(error["message"].as_str()?.split_once("retry in ")?.1);
    let written =
        items(&error["details"]).iter().find_map(|detail| detail["retryDelay"].as_str()).or_else(in_message)?;
    Duration::try_from_secs_f64(written.split_once('s')?.0.parse().ok()?).ok()
}
