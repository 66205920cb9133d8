//! Runs one program to its end, within caps.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::pin::pin;
use std::process::ExitStatus;
use std::time::Duration;

use futures::TryFutureExt;
use futures::future::{Either, select, try_join};
use guildhall_tools::{Secrets, ToolContext, ToolError};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::{Child, Children, Launch};
use crate::config::seconds;
use crate::template::Variables;
use crate::{Fault, ToolConfig};

const DEFAULT_SECONDS: u32 = 120;
/// Of each stream.
const KEPT_BYTES: usize = 1 << 20;
/// A program that prints more is taken for a runaway.
const MAX_PRINTED_BYTES: usize = 64 << 20;
/// This much is dropped again after masking, with any secret that the cut has halved.
const MARGIN_BYTES: usize = 8 << 10;
/// A process that has left the group may hold the pipes open for ever.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub struct Runner {
    env: BTreeMap<String, String>,
    limit: Duration,
    children: Children,
}

impl Runner {
    pub fn new(config: &ToolConfig, variables: &Variables, children: &Children) -> Result<Self, Fault> {
        let (env, limit) = (variables.environment(&config.env)?, seconds(config.timeout_seconds, DEFAULT_SECONDS));
        Ok(Self { env, limit, children: children.clone() })
    }

    /// The tool's time limit, which leaves the runner time to end a program in order.
    pub fn backstop(&self) -> Duration {
        self.limit + Duration::from_secs(10)
    }

    /// Any exit is a result. A program that had to be ended may have done any part of its work.
    pub async fn run(&self, program: &str, args: &[String], call: &ToolContext) -> Result<String, ToolError> {
        if call.workspace_root().as_os_str().is_empty() {
            return Err(ToolError::failed("this task has no workspace to run a program in"));
        }
        let mut env = self.env.clone();
        env.insert("GUILDHALL_IDEMPOTENCY_KEY".into(), call.idempotency_key().into());
        let launch = Launch { program: program.into(), args: args.into(), env, folder: call.workspace_root().into() };
        let mut child = self.children.spawn(&launch, Some(call)).map_err(ToolError::failed)?;
        let (mut out, mut err) = (Stream::default(), Stream::default());
        let halted = async {
            call.halted().await;
            if self.children.is_stopping() {
                std::future::pending::<()>().await;
            }
        };
        let ending = tokio::select! {
            biased;
            ending = listen(&mut child, &mut out, &mut err) => ending,
            () = halted => Err("was ended, because its step was stopped".into()),
            () = tokio::time::sleep(self.limit) => Err(format!("was ended after {:?}, its time limit", self.limit)),
        };
        child.terminate().await;
        let (out, err) = (out.text(call.secrets()), err.text(call.secrets()));
        let err = if err.is_empty() { err } else { format!("[stderr]\n{err}") };
        let report = |first: String| {
            [first, out, err].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
        };
        match ending {
            Ok(status) => Ok(report(match (status.code(), status.signal()) {
                (Some(code), _) => format!("[exit status {code}]"),
                (_, signal) => format!("[ended by signal {}]", signal.unwrap_or_default()),
            })),
            Err(why) => Err(ToolError::uncertain(report(format!("`{program}` {why}")))),
        }
    }
}

async fn listen(child: &mut Child, out: &mut Stream, err: &mut Stream) -> Result<ExitStatus, String> {
    let reading = pin!(try_join(out.read(child.process.stdout.take()), err.read(child.process.stderr.take())));
    let exit = pin!(async { child.wait().await.ok_or_else(|| String::from("was ended, because the runtime stopped")) });
    match select(reading, exit).await {
        Either::Left((read, exit)) => std::future::ready(read).and_then(|_| exit).await,
        Either::Right((exit, reading)) => {
            let _ = tokio::time::timeout(LAST_WORDS, reading).await;
            exit
        }
    }
}

#[derive(Default)]
struct Stream {
    kept: Vec<u8>,
    printed: usize,
}

impl Stream {
    async fn read(&mut self, pipe: Option<impl AsyncRead + Unpin>) -> Result<(), String> {
        let Some(mut pipe) = pipe else { return Ok(()) };
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
            self.kept.extend_from_slice(&buffer[..count.min(KEPT_BYTES + MARGIN_BYTES - self.kept.len())]);
            self.printed += count;
            if self.printed > MAX_PRINTED_BYTES {
                return Err(format!("was ended, because it printed more than {} MB", MAX_PRINTED_BYTES >> 20));
            }
        }
        Ok(())
    }

    fn text(&self, secrets: &Secrets) -> String {
        let text = secrets.mask(&*String::from_utf8_lossy(&self.kept));
        if self.printed == self.kept.len() {
            return text.trim_end().into();
        }
        let start = &text[..text.floor_char_boundary(text.len().saturating_sub(MARGIN_BYTES))];
        format!("{start}\n[Cut: it printed {} bytes.]", self.printed)
    }
}
