//! Each command as a request, and what is done with the response.

use std::collections::BTreeSet;

use guildhall::api::{Request, Response};
use guildhall::{Decision, Error, Guildhall, NewTask};

use crate::args::{Command, Global, Run, ToolAction};
use crate::files::{self, usage};
use crate::follow::Follower;
use crate::setup::{self, Settings, unless_interrupted};
use crate::{Exit, print, render, test, tools};

const LISTED: usize = 50;

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    let request = match command {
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
        Command::Show { task } => Request::Show { task },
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
        _ if starts_work(&request) => work(settings, global, request).await,
        Request::Replay { .. } | Request::Tools | Request::CallTool { .. } => {
            let shown = unless_interrupted(async { show_and_close(settings.open().await?, global, request).await });
            Ok(shown.await?.unwrap_or(Exit::Interrupted))
        }
        Request::Import { .. } => show_and_close(settings.store_only().create().await?, global, request).await,
        _ => show_and_close(settings.store_only().open().await?, global, request).await,
    }
}

async fn work(settings: Settings, global: &Global, request: Request) -> Result<Exit, Error> {
    let opening = async {
        let Request::Submit(task) = &request else { return settings.open().await.inspect(tools::warn) };
        task.check()?;
        settings.builder.check()?;
        settings.create().await
    };
    match unless_interrupted(opening).await? {
        Some(hall) => Follower::new(&hall, global).carry_out(request).await,
        None => Ok(Exit::Interrupted),
    }
}

async fn show_and_close(hall: Guildhall, global: &Global, request: Request) -> Result<Exit, Error> {
    let shown = show(&hall, global, request).await;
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

async fn show(hall: &Guildhall, global: &Global, request: Request) -> Result<Exit, Error> {
    let in_full = matches!(request, Request::Log { full: true, .. } | Request::Board { key: Some(_), .. });
    let is_about_one = matches!(request, Request::Replay { task: Some(_), .. });
    let is_a_call = matches!(request, Request::CallTool { .. });
    let limit = if let Request::List { limit, .. } = request { limit } else { usize::MAX };
    let response = hall.call(request).await?;
    match (&response, global.json) {
        (Response::Text(output), true) if is_a_call => print::json(&serde_json::json!({"output": output})),
        (Response::Text(text), _) => print::out(text),
        (Response::Events(events), true) => {
            events.iter().try_for_each(|event| print::out(&serde_json::to_string(event).unwrap_or_default()))
        }
        (Response::Events(events), false) => {
            events.iter().try_for_each(|event| print::out(&render::event(event, in_full)))
        }
        (Response::Task(task), true) => print::json(task),
        (Response::Task(task), false) => print::out(&render::task(task)),
        (Response::Tasks(tasks), true) => print::json(tasks),
        (Response::Tasks(tasks), false) => print::out(&render::tasks(tasks, tasks.len() == limit)),
        (Response::Entries(entries), true) => print::json(entries),
        (Response::Entries(entries), false) => print::out(&render::entries(entries, in_full)),
        (Response::Gates(gates), true) => print::json(gates),
        (Response::Gates(gates), false) => print::out(&render::gates(gates)),
        (Response::Replays(replays), true) if is_about_one => print::json(&replays.first()),
        (Response::Replays(replays), true) => print::json(replays),
        (Response::Replays(replays), false) => print::out(&render::replays(replays)),
        (Response::Imported(imported), false) => print::out(&render::imported(imported)),
        (Response::Imported(imported), true) => print::json(imported),
        (Response::Tools(list), json) => return tools::list(list, json),
        (other, _) => print::json(other),
    }?;
    let differs =
        matches!(&response, Response::Replays(replays) if replays.iter().any(|replay| replay.difference.is_some()));
    Ok(if differs { Exit::Failed } else { Exit::Done })
}
