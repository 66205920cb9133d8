//! The commands that set Guildhall up, and serve it to others.

use clap::{CommandFactory, Subcommand};
use guildhall::api::{AddToken, ListTokens, RevokeToken};
use guildhall::{Config, Error, Role, Token};

use crate::args::{Assistant, Cli, Global, LogFormat, Offering};
use crate::show::show;
use crate::signals::Signals;
use crate::{Exit, init, mcp, models, print, render, serve, setup};

#[derive(Subcommand)]
pub enum Command {
    /// Run the daemon: the HTTP API and the console
    Serve {
        /// The address and port [default: `listen` in [server], or else 127.0.0.1:7878]
        #[arg(long, value_name = "ADDRESS")]
        listen: Option<String>,
        /// How logs are written to stderr [default: text, or json with --json]
        #[arg(long, value_name = "FORMAT")]
        log_format: Option<LogFormat>,
    },
    /// List the daemon's tokens, or add or revoke one
    Tokens {
        #[command(subcommand)]
        action: Option<TokenAction>,
    },
    /// Serve a coding assistant over MCP, on stdin and stdout
    Mcp,
    /// Write a starter guildhall.toml
    Init {
        /// Also install a pack of scenarios with its sample data
        #[arg(long, value_name = "NAME", value_parser = Offering(&["grocer"], str::parse::<String>))]
        pack: Option<String>,
        /// Instead, write the skill with which this coding assistant holds a roundtable
        #[arg(long = "for", value_name = "ASSISTANT", conflicts_with = "pack", ignore_case = true)]
        assistant: Option<Assistant>,
    },
    /// Show the sizes, prices and retirement dates of models
    Models {
        /// PROVIDER/MODEL or a tier for one model; a provider or part of a name for several
        name: Option<String>,
        /// Print the sources and the licences of this data
        #[arg(long, conflicts_with = "name")]
        notice: bool,
    },
    /// Check the configuration, the store, and each database, MCP server, channel, schedule and model
    Doctor,
    /// Print the JSON Schema of guildhall.toml, for an editor
    Schema,
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum TokenAction {
    /// List the stored tokens
    List,
    /// Make a token, and print it this once
    Add {
        /// What the journal calls its holder
        name: String,
        /// What its holder may do
        #[arg(long, value_parser = Offering(&["viewer", "submitter", "approver", "admin"], str::parse::<Role>))]
        role: Role,
        /// Limit it to these names from [workspaces], with commas between them
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        workspaces: Vec<String>,
    },
    /// End a token at once
    Revoke { name: String },
}

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    match command {
        Command::Serve { listen, .. } => serve::run(global, listen).await,
        Command::Tokens { action } => match action.unwrap_or(TokenAction::List) {
            TokenAction::List => show(global, ListTokens, |tokens| render::tokens(tokens)).await,
            TokenAction::Add { name, role, workspaces } => {
                show(global, AddToken { name, role, workspaces }, announce_secret).await
            }
            TokenAction::Revoke { name } => show(global, RevokeToken { name }, |tokens| render::tokens(tokens)).await,
        },
        Command::Mcp => mcp::run(global).await,
        Command::Init { assistant: Some(assistant), .. } => init::for_assistant(global, assistant),
        Command::Init { assistant: None, pack } => init::run(global, pack.as_deref()),
        Command::Models { name, notice } => models::run(global, name.as_deref(), notice).await,
        Command::Doctor => {
            let checking = Box::pin(setup::doctor(global));
            Ok(Signals::catch()?.unless_sent(checking).await?.unwrap_or(Exit::Interrupted))
        }
        Command::Schema => print::json(&Config::json_schema()).map(|()| Exit::Done),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "guildhall", &mut script);
            print::out(&String::from_utf8_lossy(&script)).map(|()| Exit::Done)
        }
    }
}

/// Says on stderr whose token it is, and returns the secret alone for stdout.
fn announce_secret(token: &Token) -> String {
    print::note(&format!("The token of {} ({}), shown this once:", token.name, token.role));
    token.secret.clone().unwrap_or_default()
}
