//! A gate, decided on the terminal.

use std::io::{self, Write};

use guildhall::api::Request;
use guildhall::{Decision, Error, ErrorKind, Gate, GateKind, Guildhall};

use nix::sys::termios::{FlushArg, tcflush};

use crate::commands::user;
use crate::{print, render};

/// Returns false if the person leaves it for later.
pub async fn at_gate(hall: &Guildhall, gate: &Gate) -> Result<bool, Error> {
    print::note(&format!("\n{}\n", render::gate(gate)));
    // What was typed before the gate was shown is no decision on it.
    let _ = tcflush(io::stdin(), FlushArg::TCIFLUSH);
    let Some(decision) = decision(gate.kind).await else { return Ok(false) };
    match hall.call(Request::Decide { gate: gate.id.to_string(), decision: decision.by(user()) }).await {
        Err(error) if error.kind() == ErrorKind::Invalid => drop(print::error(&error)),
        other => drop(other?),
    }
    Ok(true)
}

async fn decision(kind: GateKind) -> Option<Decision> {
    if kind == GateKind::Question {
        let answer = line("Your answer (nothing: later)").await?;
        return (!answer.is_empty()).then(|| Decision::answer(answer));
    }
    let choices = match kind {
        GateKind::Tool => "[y] run it, [a] always in this task, [n] refuse",
        GateKind::UncertainEffect => "[h] it happened, [y] run it again, [n] do not run it again",
        GateKind::Plan => "[y] run it, [n] plan again",
        GateKind::Review => "[y] accept it as it is, [n] one more round",
        GateKind::Budget => "[y] grant it, [n] fail the task",
        _ => "[y] try again, [n] fail the task",
    };
    loop {
        return Some(match (line(&format!("{choices}, [l] later")).await?.to_lowercase().as_str(), kind) {
            ("y" | "yes", _) => Decision::approve(),
            ("a" | "always", GateKind::Tool) => Decision::approve().for_task(),
            ("h" | "happened", GateKind::UncertainEffect) => {
                let result = line("Its result (optional)").await?;
                Decision::answer(if result.is_empty() { "It happened." } else { &result })
            }
            ("n" | "no", _) => match line("Why? (optional)").await? {
                comment if comment.is_empty() => Decision::reject(),
                comment => Decision::reject().comment(comment),
            },
            ("l" | "later", _) => return None,
            _ => continue,
        });
    }
}

/// `None` at the end of input.
async fn line(prompt: &str) -> Option<String> {
    let _ = write!(io::stderr(), "{}: ", console::style(prompt).bold().for_stderr());
    let line = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await.ok()??.ok()?;
    Some(line.trim().to_owned())
}
