//! Where each provider is, and with which key. This always comes from today's configuration.

use std::collections::BTreeMap;
use std::time::Duration;

use guildhall_models::{
    Connection, Failure, HttpModel, JsonMode, Model, ModelError, ModelReply, ModelRequest, Protocol, SharedModel, share,
};

use super::{Config, ProviderConfig};
use crate::Error;

/// Name, address, the variable that holds the key, the protocol, and what the server can do about JSON.
const WELL_KNOWN: [(&str, &str, Option<&str>, Protocol, JsonMode); 5] = [
    // Its newest models take tools through no other protocol.
    ("openai", "https://api.openai.com/v1", Some("OPENAI_API_KEY"), Protocol::Responses, JsonMode::Schema),
    ("anthropic", "https://api.anthropic.com/v1", Some("ANTHROPIC_API_KEY"), Protocol::Anthropic, JsonMode::Schema),
    ("deepseek", "https://api.deepseek.com", Some("DEEPSEEK_API_KEY"), Protocol::Chat, JsonMode::Object),
    ("gemini", GEMINI, Some("GEMINI_API_KEY"), Protocol::Chat, JsonMode::Schema),
    ("ollama", "http://127.0.0.1:11434/v1", None, Protocol::Chat, JsonMode::Schema),
];
const GEMINI: &str = "https://generativelanguage.googleapis.com/v1beta/openai";
const DEFAULT_TIMEOUT_SECONDS: u32 = 300;

#[derive(Clone)]
pub(crate) struct Endpoint {
    name: String,
    key_variable: Option<String>,
    needs_key: bool,
    connection: Connection,
}

#[cfg(feature = "harness")]
pub fn well_known_providers() -> impl Iterator<Item = &'static str> {
    WELL_KNOWN.iter().map(|known| known.0)
}

/// Every provider that is reached over HTTP.
pub fn endpoints(config: &Config, is_in_process: impl Fn(&str) -> bool) -> Result<BTreeMap<String, Endpoint>, Error> {
    let names = WELL_KNOWN.iter().map(|known| known.0).chain(config.providers.keys().map(String::as_str));
    let endpoint = |name: &str| Endpoint::new(name, config.providers.get(name).cloned().unwrap_or_default());
    names.filter(|name| !is_in_process(name)).map(|name| Ok((name.into(), endpoint(name)?))).collect()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The address that the provider's own tools would use.
fn usual_override(name: &str) -> Option<String> {
    match name {
        "openai" => variable("OPENAI_BASE_URL"),
        "anthropic" => variable("ANTHROPIC_BASE_URL"),
        "ollama" => variable("OLLAMA_HOST").map(|host| match (host.contains("://"), host.contains(':')) {
            (true, _) => format!("{}/v1", host.trim_end_matches('/').trim_end_matches("/v1")),
            (false, true) => format!("http://{host}/v1"),
            (false, false) => format!("http://{host}:11434/v1"),
        }),
        _ => None,
    }
}

impl Endpoint {
    fn new(name: &str, config: ProviderConfig) -> Result<Self, Error> {
        let known = WELL_KNOWN.iter().find(|known| known.0 == name);
        let own_url = config.base_url.or_else(|| usual_override(name));
        let needs_key =
            config.api_key_env.is_some() || (own_url.is_none() && known.is_some_and(|known| known.2.is_some()));
        // What stands in for OpenAI at another address is likelier to speak the older protocol.
        let usual_protocol = known.map(|known| known.3).filter(|_| name != "openai" || own_url.is_none());
        let Some(base_url) = own_url.or(known.map(|known| known.1.into())) else {
            let hint = "add one, such as base_url = \"http://127.0.0.1:8080/v1\"";
            return Err(Error::config(format!("[providers.{name}] has no `base_url`"), hint));
        };
        let is_name = |name: &str| name.len() < 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if config.api_key_env.as_deref().is_some_and(|variable| !is_name(variable)) {
            let hint = "put the key into an environment variable, and give that variable's name";
            return Err(Error::config(
                format!("`api_key_env` of [providers.{name}] is not the name of a variable"),
                hint,
            ));
        }
        Ok(Self {
            name: name.into(),
            key_variable: config.api_key_env.or(known.and_then(|known| known.2).map(Into::into)),
            needs_key,
            connection: Connection {
                protocol: config.kind.or(usual_protocol).unwrap_or_default(),
                base_url,
                timeout: Duration::from_secs(config.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into()),
                json: config.json.or(known.map(|known| known.4)).unwrap_or_default(),
                ..Connection::default()
            },
        })
    }

    pub fn key_from_environment(&self) -> Option<String> {
        variable(self.key_variable.as_deref()?)
    }

    /// Why no call can succeed with this key.
    pub fn lacks(&self, key: Option<&str>) -> Option<Error> {
        let variable = self.key_variable.as_ref().filter(|_| self.needs_key && key.is_none())?;
        Some(Error::config(format!("provider `{}` has no API key", self.name), format!("set {variable}")))
    }

    pub fn client(&self, key: Option<String>) -> Result<SharedModel, Error> {
        if let Some(error) = self.lacks(key.as_deref()) {
            return Ok(share(Keyless(format!("there is no API key; {}", error.hint()))));
        }
        let hint = match &self.key_variable {
            Some(variable) => format!("check {variable}"),
            None => format!("set `api_key_env` in [providers.{}]", self.name),
        };
        HttpModel::new(Connection { api_key: key, key_hint: hint, ..self.connection.clone() }).map(share).map_err(
            |fault| {
                let message = format!("the address of provider `{}` is faulty: {fault}", self.name);
                Error::config(message, "give a `base_url` such as \"http://127.0.0.1:8080/v1\"")
            },
        )
    }
}

/// Makes a stored task wait for its key, as it would for a wrong one.
struct Keyless(String);

impl Model for Keyless {
    async fn complete(&self, _: &ModelRequest) -> Result<ModelReply, ModelError> {
        Err(ModelError::new(Failure::Refused, &self.0))
    }
}
