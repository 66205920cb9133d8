//! A gate, decided on the terminal.

use std::io::{self, Write};

use futures::TryStreamExt;
use guildhall::api::Decide;
use guildhall::{Decision, Error, ErrorKind, Gate, GateKind};
use guildhall_protocol::Event::{GateDecided, GateWithdrawn};
use guildhall_server::link::Link;
use nix::sys::termios::{FlushArg, tcflush};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use crate::{print, render};

/// A read of the terminal cannot be called off, so the next question takes it over.
static READING: Mutex<Option<JoinHandle<Option<String>>>> = Mutex::const_new(None);

/// Returns false if the person leaves it for later.
pub async fn at_gate(link: &Link, gate: &Gate) -> Result<bool, Error> {
    print::note(&format!("\n{}\n", render::gate(gate)));
    // What was typed before the gate was shown is no decision on it.
    let _ = tcflush(io::stdin(), FlushArg::TCIFLUSH);
    READING.lock().await.take_if(|read| read.is_finished());
    let decision = tokio::select! {
        decision = decision(gate) => decision,
        closed = closed_elsewhere(link, gate) => return closed.map(|()| true),
    };
    let Some(decision) = decision else { return Ok(false) };
    match link.call(Decide { gate: gate.id.to_string(), decision, at: None }).await {
        Ok(_) => Ok(true),
        Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Conflict | ErrorKind::Forbidden) => {
            print::error(&error);
            Ok(error.kind() != ErrorKind::Forbidden)
        }
        Err(error) => Err(error),
    }
}

async fn closed_elsewhere(link: &Link, gate: &Gate) -> Result<(), Error> {
    let mut events = link.events(gate.task, 0).await?;
    while let Some(event) = events.try_next().await? {
        if let GateDecided { gate: number, .. } | GateWithdrawn { gate: number } = event.record().event
            && number == gate.id.number()
        {
            print::note(&format!("\n{event}"));
            break;
        }
    }
    Ok(())
}

async fn decision(gate: &Gate) -> Option<Decision> {
    let kind = gate.kind;
    let always =
        gate.for_task_covers().map(|covered| format!(" [a] always allow {covered} in this task,")).unwrap_or_default();
    if kind == GateKind::Question {
        let answer = line("Your answer (nothing: later)").await?;
        return (!answer.is_empty()).then(|| Decision::answer(answer));
    }
    let choices = match kind {
        GateKind::Tool => &format!("[y] run it,{always} [n] refuse"),
        GateKind::UncertainEffect => "[h] it happened, [y] run it again, [n] do not run it again",
        GateKind::Plan => "[y] run it, [n] plan again",
        GateKind::Review => "[y] accept it as it is, [n] one more round",
        GateKind::Publish => "[y] publish it now, [n] back to the Writer",
        GateKind::Proposal => "[y] apply it, [n] drop it",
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
    let mut reading = READING.lock().await;
    let line = reading.get_or_insert_with(|| tokio::task::spawn_blocking(|| io::stdin().lines().next()?.ok())).await;
    *reading = None;
    Some(line.ok()??.trim().to_owned())
}
