//! The global options, and the value parsers that several commands share.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Args, Parser, ValueEnum};

use crate::commands::Command;

/// A team of LLM agents turns a goal into a reviewed deliverable.
#[derive(Parser)]
#[command(name = "guildhall", version, after_help = EXIT_STATUS)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

const EXIT_STATUS: &str =
    "Exit status: 0 completed, 1 failed or cancelled, 2 wrong usage or configuration, 3 waiting for a person.";

/// Shows these words in the help and to a shell, and leaves it to the parser what is taken.
#[derive(Clone)]
pub struct Offering<P>(pub &'static [&'static str], pub P);

impl<P: TypedValueParser> TypedValueParser for Offering<P> {
    type Value = P::Value;

    fn parse_ref(&self, command: &clap::Command, arg: Option<&Arg>, value: &OsStr) -> Result<P::Value, clap::Error> {
        self.1.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The configuration [default: guildhall.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Where tasks are stored [default: .guildhall, beside the configuration]
    #[arg(long, global = true, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The folder that file tools may see [default: the configuration's `workspace`, or else .]
    #[arg(long, global = true, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// The model for every role. GUILDHALL_MODEL sets one for the roles that name none
    #[arg(long, global = true, value_name = "PROVIDER/MODEL")]
    pub model: Option<String>,
    /// Use the daemon there, with the token in GUILDHALL_TOKEN
    #[arg(long, global = true, env = "GUILDHALL_URL", hide_env_values = true)]
    pub url: Option<String>,
    /// Print JSON, and ask nothing
    #[arg(long, global = true)]
    pub json: bool,
    /// How long to wait out a provider's outage before leaving the task for `resume`
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30)]
    pub patience: u32,
}

impl Global {
    /// clap sees the conflict of `--csv` and `--json` only if both stand behind the command.
    pub fn check_csv(&self, csv: bool) -> Result<(), guildhall::Error> {
        if csv && self.json {
            return Err(guildhall::Error::invalid("--csv cannot be used with --json", "give one of them"));
        }
        Ok(())
    }

    pub fn patience(&self) -> Duration {
        Duration::from_secs(self.patience.into())
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Assistant {
    Claude,
    Codex,
    Trae,
}

pub fn pair(written: &str) -> Result<(String, String), &'static str> {
    written.split_once('=').map(|(name, value)| (name.trim().into(), value.into())).ok_or("write it as NAME=VALUE")
}
