//! Named tokens. A token gives a pass, and a pass gives the hash that is stored. A browser keeps only the pass, which
//! is no use as a token; the store holds only the hash, which is no use as either.

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_blackboard::StoreError;
use guildhall_config::did_you_mean;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, ErrorKind, Millis};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::archive::KeyOwner;
use crate::engine::Engine;
use crate::tasks::{Caller, Role};

const SHARED_KEY: &str = "tokens";
const MAX_NAME_CHARS: usize = 64;
const MAX_TOKENS: usize = 1_000;

/// A token, without its secret unless it has just been made.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Token {
    /// What the journal calls its holder.
    pub name: String,
    /// What its holder may do.
    pub role: Role,
    /// The names of the only workspaces whose tasks its holder sees. With none, there is no such limit.
    #[serde(default)]
    pub workspaces: Vec<String>,
    /// When it was made.
    pub created_at: Millis,
    /// What its holder sends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl std::fmt::Debug for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Token").field("name", &self.name).field("role", &self.role).finish_non_exhaustive()
    }
}

/// One version of the shared key. Each is one change, so that the history grows linearly.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Added { hash: String, token: Token },
    Revoked { name: String },
}

#[derive(Default)]
struct Stored {
    stamp: u64,
    version: u32,
    by_hash: BTreeMap<String, Token>,
}

pub(crate) struct Tokens {
    engine: Arc<Engine>,
    stored: tokio::sync::Mutex<Option<Arc<Stored>>>,
    /// By hash, the tokens that hold only for this process.
    lent: Mutex<BTreeMap<String, Caller>>,
}

fn hash_of(pass: &str) -> String {
    blake3::Hasher::new_derive_key("guildhall stored token").update(pass.as_bytes()).finalize().to_string()
}

impl Tokens {
    pub const KEY_OWNER: KeyOwner = KeyOwner {
        owns: |key| key == SHARED_KEY,
        is_readable: |_, value| serde_json::from_slice::<Change>(value).is_ok(),
        is_imported: true,
    };

    pub fn new(engine: Arc<Engine>) -> Self {
        Self { engine, stored: Default::default(), lent: Mutex::default() }
    }

    pub async fn list(&self) -> Result<Vec<Token>, Error> {
        let mut tokens: Vec<Token> = self.stored_tokens().await?.by_hash.values().cloned().collect();
        tokens.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tokens)
    }

    pub async fn add(&self, name: &str, role: Role, workspaces: &[&str]) -> Result<Token, Error> {
        let current = self.engine.current_config();
        if let Some(unknown) = workspaces.iter().find(|name| !current.workspaces.contains_key(**name)) {
            let hint = if current.workspaces.is_empty() {
                "add it to [workspaces] in guildhall.toml".into()
            } else {
                did_you_mean(unknown, current.workspaces.keys().map(String::as_str))
            };
            return Err(Error::invalid(format!("there is no workspace `{}`", excerpt(unknown, 60)), hint));
        }
        let is_plain = |sign: char| sign.is_ascii_alphanumeric() || "._@-".contains(sign);
        if !name.starts_with(char::is_alphanumeric)
            || name.chars().count() > MAX_NAME_CHARS
            || !name.chars().all(is_plain)
        {
            let hint = format!(
                "use up to {MAX_NAME_CHARS} ASCII letters, digits, `.`, `_`, `@` and `-`, and begin with a letter or a digit"
            );
            return Err(Error::invalid("that cannot name a token", hint));
        }
        let mut random = [0; 24];
        getrandom::fill(&mut random)
            .map_err(|error| Error::config(format!("no random numbers: {error}"), "try again"))?;
        let secret = random.iter().fold("guild_".to_owned(), |secret, byte| format!("{secret}{byte:02x}"));
        let workspaces = workspaces.iter().map(|name| name.to_string()).collect();
        let token = Token { name: name.into(), role, workspaces, created_at: self.engine.now(), secret: None };
        let conflict = |message: String| Error::new(ErrorKind::Conflict, message, "revoke one, or choose another name");
        let is_lent = self.lent.lock().values().any(|caller| caller.name == name);
        self.change_tokens(|stored| {
            if is_lent || stored.by_hash.values().any(|known| known.name == name) {
                Err(conflict(format!("there is a token `{name}` already")))
            } else if stored.by_hash.len() >= MAX_TOKENS {
                Err(conflict(format!("there are {MAX_TOKENS} tokens")))
            } else {
                Ok(Change::Added { hash: hash_of(&Self::pass_of(&secret)), token: token.clone() })
            }
        })
        .await?;
        tracing::info!(name, %role, "token added");
        Ok(Token { secret: Some(secret), ..token })
    }

    pub async fn revoke(&self, name: &str) -> Result<(), Error> {
        self.change_tokens(|stored| {
            let names = || stored.by_hash.values().map(|token| token.name.as_str());
            let hint = if stored.by_hash.is_empty() { "none is stored".into() } else { did_you_mean(name, names()) };
            let unknown = Error::new(ErrorKind::NotFound, format!("there is no token `{name}`"), hint);
            names().any(|known| known == name).then(|| Change::Revoked { name: name.into() }).ok_or(unknown)
        })
        .await?;
        tracing::info!(name, "token revoked");
        Ok(())
    }

    pub async fn accept(&self, secret: &str, name: &str, role: Role) -> Result<(), Error> {
        self.engine.secrets().add(secret);
        let hash = hash_of(&Self::pass_of(secret));
        if !secret.is_empty() && !self.stored_tokens().await?.by_hash.contains_key(&hash) {
            self.lent.lock().insert(hash, Caller { name: name.into(), role, workspaces: Vec::new() });
        }
        Ok(())
    }

    pub fn pass_of(secret: &str) -> String {
        blake3::Hasher::new_derive_key("guildhall console pass").update(secret.as_bytes()).finalize().to_string()
    }

    pub async fn authenticate(&self, pass: &str) -> Result<Caller, Error> {
        let hash = hash_of(pass);
        let stored = self.stored_tokens().await?;
        let known = stored.by_hash.get(&hash).map(|token| Caller {
            name: token.name.clone(),
            role: token.role,
            workspaces: token.workspaces.clone(),
        });
        known.or_else(|| self.lent.lock().get(&hash).cloned()).ok_or_else(|| {
            let hint = "check it, or have an admin make one with `guildhall tokens add NAME --role ROLE`";
            Error::new(ErrorKind::Unauthorized, "the token is not known, or has been revoked", hint)
        })
    }

    async fn stored_tokens(&self) -> Result<Arc<Stored>, Error> {
        let stamp = self.engine.store().stamp(SHARED_KEY).await?;
        let mut cached = self.stored.lock().await;
        match cached.as_ref().filter(|stored| stored.stamp >= stamp) {
            Some(stored) => Ok(stored.clone()),
            None => Ok(cached.insert(self.read_tokens(stamp).await?.into()).clone()),
        }
    }

    async fn read_tokens(&self, stamp: u64) -> Result<Stored, Error> {
        let mut stored = Stored { stamp, ..Stored::default() };
        for change in self.engine.store().shared(SHARED_KEY).await? {
            stored.version += 1;
            match serde_json::from_slice(&change).map_err(|error| StoreError::Damaged(error.to_string()))? {
                Change::Added { hash, token } => drop(stored.by_hash.insert(hash, token)),
                Change::Revoked { name } => stored.by_hash.retain(|_, token| token.name != name),
            }
        }
        Ok(stored)
    }

    async fn change_tokens(&self, change: impl Fn(&Stored) -> Result<Change, Error>) -> Result<(), Error> {
        loop {
            let stored = self.stored_tokens().await?;
            let change = serde_json::to_vec(&change(&stored)?).unwrap_or_default();
            if self.engine.store().share(vec![(SHARED_KEY.into(), stored.version, change)]).await?.is_ok() {
                return Ok(());
            }
            self.stored.lock().await.take();
        }
    }
}
