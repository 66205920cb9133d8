//! A gate, decided on the terminal.

use std::io::{self, Write};

use futures::TryStreamExt;
use guildhall::api::Decide;
use guildhall::{Decision, Error, ErrorKind, Gate};
use guildhall_protocol::Event::{GateDecided, GateWithdrawn};
use guildhall_protocol::gate_choices::ApprovalOption;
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

/// Asks until the person has chosen. `None` means later.
async fn decision(gate: &Gate) -> Option<Decision> {
    let choices = gate.kind.choices();
    if choices.approve.is_none()
        && let Some(answer) = choices.answer
    {
        let text = line(&format!("{} (nothing: later)", answer.wording.prompt)).await?;
        return (!text.is_empty()).then(|| Decision::answer(text));
    }
    loop {
        let decision = match line(&prompt(gate)).await?.to_lowercase().as_str() {
            "y" | "yes" => Decision::approve(),
            "a" | "always" if choices.option == Some(ApprovalOption::ForTask) => Decision::approve().for_task(),
            "h" | "happened" if let Some(answer) = choices.answer => {
                let result = line("Its result (optional)").await?;
                Decision::answer(if result.is_empty() { answer.if_empty.unwrap_or_default() } else { &result })
            }
            "n" | "no" => {
                let comment = line("Why? (optional)").await?;
                if comment.is_empty() { Decision::reject() } else { Decision::reject().comment(comment) }
            }
            "s" | "skip" if choices.skip.is_some() => Decision::skip(),
            "l" | "later" => return None,
            _ => continue,
        };
        return Some(decision);
    }
}

fn prompt(gate: &Gate) -> String {
    let choices = gate.kind.choices();
    let mut keys = Vec::new();
    if let Some(answer) = choices.answer {
        keys.push(format!("[h] {}", answer.wording.prompt));
    }
    if let Some(approve) = choices.approve {
        keys.push(format!("[y] {}", approve.prompt));
    }
    if let Some(covered) = gate.for_task_covers() {
        keys.push(format!("[a] always allow {covered} in this task"));
    }
    keys.push(format!("[n] {}", choices.reject.prompt));
    keys.extend(choices.skip.map(|skip| format!("[s] {}", skip.prompt)));
    format!("{}, [l] later", keys.join(", "))
}

/// `None` at the end of input.
async fn line(prompt: &str) -> Option<String> {
    let _ = write!(io::stderr(), "{}: ", console::style(prompt).bold().for_stderr());
    let mut reading = READING.lock().await;
    let line = reading.get_or_insert_with(|| tokio::task::spawn_blocking(|| io::stdin().lines().next()?.ok())).await;
    *reading = None;
    Some(line.ok()??.trim().to_owned())
}
