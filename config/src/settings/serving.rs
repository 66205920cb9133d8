//! `[queue]` and `[server]`. No task is pinned to these.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QueueConfig {
    /// How many tasks run at once.
    pub max_running: usize,
    /// How many may wait for their turn.
    pub max_waiting: usize,
}

impl Default for QueueConfig {
    fn default() -> Self {
        Self { max_running: 64, max_waiting: 10_000 }
    }
}

#[doc(hidden)]
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ServerSettings {
    /// The address and the port.
    pub listen: String,
    /// The names under which the server is reached, beside `localhost` and addresses.
    pub hosts: Vec<String>,
    /// What links in notices begin with, if not the address that it listens on.
    pub public_url: Option<String>,
    /// How long calls in flight may go on after SIGTERM.
    pub drain_seconds: u32,
    /// How long a client may stall, sending or receiving.
    pub client_timeout_seconds: u32,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:7878".into(),
            hosts: Vec::new(),
            public_url: None,
            drain_seconds: 25,
            client_timeout_seconds: 30,
        }
    }
}
