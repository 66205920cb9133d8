//! Operations on the stored tokens.

use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Needs, Operation, Startup};
use crate::{Error, Role, Token};

register!(ListTokens, AddToken, RevokeToken);

/// Lists the stored tokens.
#[derive(Clone, Serialize, Deserialize)]
pub struct ListTokens;

impl Operation for ListTokens {
    type Reply = Vec<Token>;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.tokens().await
    }
}

/// Makes a token. Only this reply has its secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct AddToken {
    pub name: String,
    pub role: Role,
    /// Names from `[workspaces]` to which the token is limited. An empty list sets no limit.
    pub workspaces: Vec<String>,
}

impl Operation for AddToken {
    type Reply = Token;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        if self.workspaces.is_empty() { Needs::NewStore } else { Needs::Configuration(Startup::default()) }
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let workspaces: Vec<&str> = self.workspaces.iter().map(String::as_str).collect();
        cx.hall.add_limited_token(&self.name, self.role, &workspaces).await
    }
}

/// Ends a token. The reply lists the tokens that are left.
#[derive(Clone, Serialize, Deserialize)]
pub struct RevokeToken {
    pub name: String,
}

impl Operation for RevokeToken {
    type Reply = Vec<Token>;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.revoke_token(&self.name).await?;
        cx.hall.tokens().await
    }
}
