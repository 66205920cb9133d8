//! `[notify]`.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotifyConfig {
    /// Where notices go.
    pub channel: String,
    /// What they are sent for. The default is all.
    pub on: Option<Vec<Topic>>,
    /// The language of notices and alerts: `en`, which is the default, or `zh-CN`.
    pub language: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Gate,
    End,
    Completed,
    Failed,
    Cancelled,
}
