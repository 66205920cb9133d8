//! The providers that need no configuration. `providers.toml` has their rows, and each example of a model's name.

use std::sync::LazyLock;

use guildhall_models::{JsonMode, Protocol, Quirks};
use guildhall_protocol::Error;
use serde::Deserialize;
use url::Url;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BuiltInProvider {
    pub name: String,
    /// A current model, for hints and for `init`.
    example: Option<String>,
    /// What a user must know beside that example.
    pub note: Option<String>,
    pub kind: Protocol,
    pub base_url: Option<String>,
    /// The variable in which the provider's own tools look for another address.
    pub url_variable: Option<String>,
    /// Added to such an address if it has no path.
    url_path: String,
    /// The first that is set counts.
    pub key_variables: Vec<String>,
    pub json: JsonMode,
    pub quirks: Quirks,
    /// A self-hosted provider needs no key, and may take long to load a model and to read a prompt.
    pub is_self_hosted: bool,
}

#[derive(Default, Deserialize)]
struct Rows {
    provider: Vec<BuiltInProvider>,
}

static ROWS: LazyLock<Rows> = LazyLock::new(|| toml::from_str(include_str!("providers.toml")).unwrap_or_default());

pub fn all() -> impl Iterator<Item = &'static BuiltInProvider> {
    ROWS.provider.iter()
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The first provider whose key is in the environment, that key's variable, and a current `PROVIDER/MODEL`.
pub fn with_a_key() -> Option<(&'static BuiltInProvider, &'static str, String)> {
    all().find_map(|provider| {
        let key = provider.key_variables.iter().find(|name| variable(name).is_some())?;
        Some((provider, key.as_str(), provider.example_model()?))
    })
}

/// A current `PROVIDER/MODEL`, of a provider whose key is in the environment if there is one.
pub fn example_model() -> String {
    with_a_key().map(|(.., model)| model).or_else(|| all().find_map(BuiltInProvider::example_model)).unwrap_or_default()
}

impl BuiltInProvider {
    pub fn example_model(&self) -> Option<String> {
        Some(format!("{}/{}", self.name, self.example.as_ref()?))
    }

    /// The address that the provider's own tools would use in place of the usual one.
    pub fn url_from_environment(&self) -> Result<Option<String>, Error> {
        let Some(name) = &self.url_variable else { return Ok(None) };
        let Some(written) = variable(name) else { return Ok(None) };
        let written = written.trim_end_matches('/');
        // A bare host, as OLLAMA_HOST often holds, takes the usual address's scheme and port.
        let usual = self.base_url.as_deref().and_then(|usual| Url::parse(usual).ok());
        let (scheme, port) = usual.as_ref().map_or(("https", None), |usual| (usual.scheme(), usual.port()));
        let has_port = written.rsplit(']').next().is_some_and(|behind_host| behind_host.contains([':', '/']));
        let whole = match port.filter(|_| !has_port) {
            _ if written.contains("://") => written.to_owned(),
            _ if written.starts_with(':') => format!("{scheme}://127.0.0.1{written}"),
            Some(port) => format!("{scheme}://{written}:{port}"),
            None => format!("{scheme}://{written}"),
        };
        let url = Url::parse(&whole).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url =
            url.ok_or_else(|| Error::config(format!("{name} holds no web address"), "mend it, or unset it"))?;
        if self.url_path.starts_with(url.path()) {
            url.set_path(&self.url_path);
        }
        Ok(Some(url.into()))
    }
}
