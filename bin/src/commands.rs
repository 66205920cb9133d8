//! Each command as a request, and what is done with the response.

use std::collections::BTreeSet;

use guildhall::api::Request;
use guildhall::{Decision, Error, Guildhall, NewTask};

use crate::args::{Command, Global, Run, ToolAction};
use crate::files::{self, usage};
use crate::follow::Follower;
use crate::save::Target;
use crate::setup::{self, Settings, unless_interrupted};
use crate::show::{View, show};
use crate::{Exit, figures, test, tools};

const LISTED: usize = 50;

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    let target = match &command {
        Command::Run(Run { out, .. }) | Command::Show { out, .. } => out.as_deref().map(Target::new).transpose()?,
        _ => None,
    };
    let view = View { json: global.json, sources: matches!(command, Command::Show { sources: true, .. }), target };
    let request = match command {
        Command::Check { draft, source } => return figures::check(&draft, &source, global.json),
        Command::Init => return setup::init(global),
        Command::Doctor => return Ok(unless_interrupted(setup::doctor(global)).await?.unwrap_or(Exit::Interrupted)),
        Command::Run(run) => Request::Submit(new_task(run)?),
        Command::Resume { task } => Request::Resume { task },
        Command::Retry { task } => Request::Retry { task },
        Command::Revise { task, text } => Request::Revise { task, change: text },
        Command::Fork { task, at } => Request::Fork { task, at },
        Command::Cancel { task } => Request::Cancel { task, by: user() },
        Command::List { limit } => {
            Request::List { before: None, limit: limit.unwrap_or(if global.json { usize::MAX } else { LISTED }) }
        }
        Command::Show { task, .. } => Request::Show { task },
        Command::Log { task, diagram: true, .. } => Request::Diagram { task },
        Command::Log { task, full, .. } => Request::Log { task, full },
        Command::Board { task, key, at } => Request::Board { task, key, at },
        Command::Gates => Request::Gates,
        Command::Approve { gate, edit, for_task, amount, comment } => {
            let mut decision = Decision::approve();
            decision.edit = edit.map(|file| files::text(&file)).transpose()?.map(Into::into);
            (decision.for_task, decision.amount) = (for_task, amount);
            decide(gate, decision, comment)
        }
        Command::Reject { gate, comment } => decide(gate, Decision::reject(), comment),
        Command::Answer { gate, text } => decide(gate, Decision::answer(text), None),
        Command::Replay { task, all } => Request::Replay { task, rehearse: all },
        Command::Export { task: Some(task), as_test: true } => Request::ExportTest { task },
        Command::Export { task, .. } => Request::Export { task },
        Command::Test { files, crash_sweep, junit } => return test::run(global, files, crash_sweep, junit).await,
        Command::Import => Request::Import { export: files::stdin()? },
        Command::Tools { action: None } => Request::Tools,
        Command::Tools { action: Some(ToolAction::Call { name, arguments }) } => {
            Request::CallTool { tool: name, arguments }
        }
    };
    let settings = Settings::of(global)?.only_for(&request);
    match request {
        _ if starts_work(&request) => work(settings, global, view.target, request).await,
        Request::Replay { .. } | Request::Tools | Request::CallTool { .. } => {
            let shown = unless_interrupted(async { show_and_close(settings.open().await?, &view, request).await });
            Ok(shown.await?.unwrap_or(Exit::Interrupted))
        }
        Request::Import { .. } => show_and_close(settings.store_only().create().await?, &view, request).await,
        _ => show_and_close(settings.store_only().open().await?, &view, request).await,
    }
}

async fn work(settings: Settings, global: &Global, target: Option<Target>, request: Request) -> Result<Exit, Error> {
    let opening = async {
        let Request::Submit(task) = &request else { return settings.open().await.inspect(tools::warn) };
        task.check()?;
        settings.builder.check()?;
        settings.create().await
    };
    match unless_interrupted(opening).await? {
        Some(hall) => Follower::new(&hall, global, target).carry_out(request).await,
        None => Ok(Exit::Interrupted),
    }
}

async fn show_and_close(hall: Guildhall, view: &View, request: Request) -> Result<Exit, Error> {
    let shown = show(&hall, view, request).await;
    let closed = hall.shutdown().await;
    shown.and_then(|exit| closed.map(|()| exit))
}

fn starts_work(request: &Request) -> bool {
    use Request::*;
    matches!(request, Submit(_) | Resume { .. } | Retry { .. } | Revise { .. } | Fork { .. } | Decide { .. })
}

/// Who decides, for the journal.
pub fn user() -> String {
    ["USER", "LOGNAME", "USERNAME"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok())
        .unwrap_or_else(|| "cli".into())
}

fn decide(gate: String, mut decision: Decision, comment: Option<String>) -> Request {
    decision.comment = comment.map(Into::into).or(decision.comment);
    Request::Decide { gate, decision: decision.by(user()) }
}

fn new_task(run: Run) -> Result<NewTask, Error> {
    let mut task = NewTask::new(run.goal);
    let mut seen = BTreeSet::new();
    let mut once = |flag: &'static str, name: &str| match seen.insert((flag, name.to_owned())) {
        true => Ok(()),
        false => Err(usage(format!("{flag} has the name `{name}` twice"), "give each its own name")),
    };
    for (name, value) in run.input {
        once("--input", &name)?;
        task = task.input(name, value);
    }
    for (name, value) in run.label {
        once("--label", &name)?;
        task = task.label(name, value);
    }
    for path in run.attach {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        once("--attach", &name)?;
        task = task.attach(name, files::bytes(&path)?);
    }
    if let Some(path) = run.schema {
        let schema = serde_json::from_str::<serde_json::Value>(&files::text(&path)?);
        task = task.schema(
            schema.map_err(|error| usage(format!("{} is not JSON: {error}", path.display()), "give a JSON Schema"))?,
        );
    }
    if let Some(scenario) = run.scenario {
        task = task.scenario(scenario);
    }
    Ok(if run.confirm_plan { task.confirm_plan() } else { task })
}
