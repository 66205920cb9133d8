//! Where each provider is, and with which key. This always comes from today's configuration.

use std::collections::BTreeMap;
use std::time::Duration;

use guildhall_models::{
    Connection, Failure, HttpModel, Model, ModelError, ModelReply, ModelRequest, Protocol, Quirks, SharedModel, share,
};
use guildhall_protocol::Error;
use guildhall_tools::Secrets;

use crate::settings::built_in_providers::{self};
use crate::settings::{BuiltInProvider, Config, ProviderConfig, variable};

/// The providers' own SDKs wait this long. Some models reason for minutes before they send anything.
const DEFAULT_TIMEOUT_SECONDS: u32 = 600;
/// A server without a graphics card can take this long to read a prompt that fills its context.
const SELF_HOSTED_TIMEOUT_SECONDS: u32 = 1800;

#[derive(Clone)]
pub struct Endpoint {
    name: String,
    key_variables: Vec<String>,
    needs_key: bool,
    /// A variable that the address or a header needs is faulty or not set. It spoils only the tasks that use this
    /// provider.
    unset: Option<Error>,
    connection: Connection,
}

/// Every provider that is reached over HTTP.
pub fn endpoints(
    config: &Config,
    secrets: &Secrets,
    is_in_process: impl Fn(&str) -> bool,
) -> Result<BTreeMap<String, Endpoint>, Error> {
    let names = built_in_providers::all().map(|known| &known.name).chain(config.providers.keys());
    let endpoint = |name: &str| Endpoint::new(name, config.providers.get(name).cloned().unwrap_or_default(), secrets);
    names.filter(|name| !is_in_process(name)).map(|name| Ok((name.clone(), endpoint(name)?))).collect()
}

impl Endpoint {
    fn new(name: &str, config: ProviderConfig, secrets: &Secrets) -> Result<Self, Error> {
        let unknown = BuiltInProvider::default();
        let known = built_in_providers::all().find(|known| known.name == name).unwrap_or(&unknown);
        let is_name = |name: &str| name.len() < 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if config.api_key_env.as_deref().is_some_and(|variable| !is_name(variable)) {
            let message = format!("`api_key_env` of [providers.{name}] is not the name of a variable");
            return Err(Error::config(
                message,
                "put the key into an environment variable, and give that variable's name",
            ));
        }
        let is_configured = config.base_url.is_some();
        let (base_url, mut unset) = match (config.base_url, known.url_from_environment(), &known.url_variable) {
            (Some(url), ..) | (None, Ok(Some(url)), _) => (url, None),
            (None, Err(fault), _) => (String::new(), Some(fault)),
            (None, Ok(None), _) if let Some(usual) = &known.base_url => (usual.clone(), None),
            (None, Ok(None), Some(variable)) => {
                let fault = Error::config(format!("provider `{name}` has no address"), format!("set {variable}"));
                (String::new(), Some(fault))
            }
            (None, Ok(None), None) => {
                let hint = "add one, such as base_url = \"http://127.0.0.1:8080/v1\"";
                return Err(Error::config(format!("[providers.{name}] has no `base_url`"), hint));
            }
        };
        let headers = guildhall_connectors::expand_headers(&config.headers, secrets).unwrap_or_else(|fault| {
            unset = Some(Error::from(fault).within(&format!("[providers.{name}]")));
            Default::default()
        });
        // What stands in for a provider at another address may need no key, and may speak only the older protocol.
        let is_usual_address = known.base_url.as_ref() == Some(&base_url);
        let is_stand_in = !is_usual_address && (is_configured || known.base_url.is_some());
        let has_key_in_headers = config.headers.keys().any(|name| guildhall_tools::credentials::names_a_secret(name));
        let needs_usual_key = !known.is_self_hosted && !is_stand_in && !has_key_in_headers;
        let protocol = config.kind.unwrap_or(known.kind);
        let is_slow = known.is_self_hosted || protocol == Protocol::Ollama;
        let usual_timeout = if is_slow { SELF_HOSTED_TIMEOUT_SECONDS } else { DEFAULT_TIMEOUT_SECONDS };
        // A stand-in that does not know the newer name would ignore the limit, and the provider itself asks for it.
        let max_completion_tokens = known.quirks.max_completion_tokens && !is_stand_in;
        Ok(Self {
            name: name.into(),
            needs_key: config.api_key_env.is_some() || needs_usual_key,
            key_variables: config.api_key_env.map_or(known.key_variables.clone(), |own| vec![own]),
            unset,
            connection: Connection {
                protocol,
                falls_back_to_chat: !is_usual_address && config.kind.is_none() && protocol == Protocol::Responses,
                base_url,
                headers,
                timeout: Duration::from_secs(config.timeout_seconds.unwrap_or(usual_timeout).into()),
                json: config.json.unwrap_or(known.json),
                quirks: Quirks { max_completion_tokens, ..known.quirks.clone() },
                ..Connection::default()
            },
        })
    }

    /// The first that is set, or else the first.
    fn key_variable(&self) -> Option<&String> {
        self.key_variables.iter().find(|name| variable(name).is_some()).or(self.key_variables.first())
    }

    pub fn key_from_environment(&self) -> Option<String> {
        variable(self.key_variable()?)
    }

    /// Why no call can succeed with this key.
    pub fn lacks(&self, key: Option<&str>) -> Option<Error> {
        self.unset.clone().or_else(|| {
            let variable = self.key_variable().filter(|_| self.needs_key && key.is_none())?;
            Some(Error::config(format!("provider `{}` has no API key", self.name), format!("set {variable}")))
        })
    }

    pub fn client(&self, key: Option<String>) -> Result<SharedModel, Error> {
        if let Some(error) = self.lacks(key.as_deref()) {
            let cause = self.unset.as_ref().map_or("there is no API key", Error::message);
            return Ok(share(Keyless(format!("{cause}; {}", error.hint()))));
        }
        let hint = match self.key_variable() {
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
