//! Each command as a request, and what is done with the response.

use std::collections::BTreeSet;

use clap::CommandFactory;
use futures::FutureExt;
use guildhall::api::Request;
use guildhall::{Config, Decision, Error, Filter, NewTask};
use guildhall_server::link::Link;

use crate::args::{Cli, Command, Global, Run, ScenarioAction, ScheduleAction, TokenAction, ToolAction};
use crate::files::{self, usage};
use crate::follow::Follower;
use crate::save::{Folder, Keeping, Target};
use crate::scenarios::{self, Shown};
use crate::session::{Needs, Session};
use crate::show::{View, show};
use crate::signals::Signals;
use crate::{Exit, config, figures, init, learning, mcp, print, purge, serve, setup, software, test};

const LISTED: usize = 50;

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    let target = match &command {
        Command::Run(Run { out, .. }) | Command::Show { out, .. } => out.as_deref().map(Target::new).transpose()?,
        _ => None,
    };
    let folder = match &command {
        Command::Roundtable { out, check: None, .. } => Some(out),
        Command::Team { out: folder, .. } | Command::Show { files: folder, .. } => folder.as_ref(),
        _ => None,
    };
    let keeping = Keeping { file: target, folder: folder.map(|path| Folder::new(path)).transpose()? };
    let shown = match command {
        Command::Skills => Shown::Skills,
        Command::Agents => Shown::Agents,
        Command::Scenarios { action: Some(ScenarioAction::Show { source: true, .. }) } => Shown::Source,
        _ => Shown::Scenarios,
    };
    let is_other_form = match &command {
        Command::Costs(options) => options.csv,
        Command::Config { action } => matches!(action, Some(config::Action::History)),
        _ => false,
    };
    let view = View {
        json: global.json,
        shown,
        is_other_form,
        sources: matches!(command, Command::Show { sources: true, .. }),
        keeping,
    };
    let request = match command {
        Command::Check { draft, source } => return figures::check(&draft, &source, global.json),
        Command::Init { assistant: Some(assistant), .. } => return init::for_assistant(global, assistant),
        Command::Init { pack, .. } => return init::run(global, pack.as_deref()),
        Command::Models { name, notice } => return crate::models::run(global, name.as_deref(), notice).await,
        Command::Schema => return print::json(&Config::json_schema()).map(|()| Exit::Done),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "guildhall", &mut script);
            return print::out(&String::from_utf8_lossy(&script)).map(|()| Exit::Done);
        }
        Command::Doctor => {
            let checking = Box::pin(setup::doctor(global));
            return Ok(Signals::catch()?.unless_sent(checking).await?.unwrap_or(Exit::Interrupted));
        }
        Command::Serve { listen, .. } => return serve::run(global, listen).await,
        Command::Scenarios { action: Some(ScenarioAction::Check { file }) } => {
            return scenarios::check(global, file.as_deref());
        }
        Command::Scenarios { action: Some(ScenarioAction::New { name, from }) } => {
            return scenarios::new(global, &name, from.as_deref());
        }
        Command::Scenarios { action: Some(ScenarioAction::Show { name, .. }) } => Request::Scenario { name },
        Command::Scenarios { .. } | Command::Skills | Command::Agents => Request::Definitions,
        Command::Mcp => return mcp::run(global).await,
        Command::Run(run) => Request::Submit(new_task(run)?),
        Command::Roundtable { check: Some(folder), .. } => return software::check(&folder, global.json),
        Command::Roundtable { file, size, .. } => {
            view.keeping.folder.iter().try_for_each(Folder::clear_roundtable)?;
            Request::Submit(software::roundtable(global, &file.unwrap_or_default(), size)?)
        }
        Command::Team { goal, from, no_commit, .. } => Request::Submit(software::team(global, goal, from, no_commit)?),
        Command::Brief => learning::run("brief"),
        Command::Finalize { undo: None } => learning::run("finalize"),
        Command::Finalize { undo: Some(task) } => learning::undo(task, global.workspace.as_deref()),
        Command::Reflect { tools } => learning::run(if tools { "reflect_tools" } else { "reflect" }),
        Command::Lessons { action } => learning::request(action),
        Command::Resume { task } => Request::Resume { task },
        Command::Retry { task } => Request::Retry { task },
        Command::Revise { task, text } => Request::Revise { task, change: text, by: Some(user()) },
        Command::Fork { task, at } => Request::Fork { task, at, by: Some(user()) },
        Command::Cancel { task } => Request::Cancel { task, by: user() },
        Command::List { limit, state, search, label } => {
            let filter = state.into_iter().fold(Filter::default().search(&search.unwrap_or_default()), Filter::state);
            let filter = label.into_iter().fold(filter, |filter, (name, value)| filter.label(name, value));
            Request::List {
                filter,
                before: None,
                limit: limit.unwrap_or(if global.json { usize::MAX } else { LISTED }),
            }
        }
        Command::Show { task, files: Some(_), .. } => Request::Files { task },
        Command::Show { task, .. } => Request::Show { task },
        Command::Log { task, diagram: true, .. } => Request::Diagram { task },
        Command::Log { task, full, .. } => Request::Log { task, full },
        Command::Board { task, key, at } => Request::Board { task, key, at },
        Command::Gates => Request::Gates,
        Command::Approve { gate, edit, for_task, amount, at, comment } => {
            let mut decision = Decision::approve();
            decision.edit = edit.map(|file| files::text(&file)).transpose()?.map(Into::into);
            (decision.for_task, decision.amount) = (for_task, amount);
            decide(gate, decision, comment, at)
        }
        Command::Withdraw { task } => Request::Withdraw { task, by: user() },
        Command::Schedules { action: None } => Request::Timetable,
        Command::Schedules { action: Some(ScheduleAction::Run { name }) } => Request::RunSchedule { name, by: user() },
        Command::Reject { gate, comment } => decide(gate, Decision::reject(), comment, None),
        Command::Answer { gate, text } => decide(gate, Decision::answer(text), None, None),
        Command::Replay { task, all } => Request::Replay { task, rehearse: all },
        Command::Export { task: Some(task), as_test: true } => Request::ExportTest { task },
        Command::Export { task: None, .. } => return backup(global).await,
        Command::Costs(options) => Request::Costs(options.query()),
        Command::Reload => Request::Reload { by: user() },
        Command::Config { action } => config::request(action)?,
        Command::Purge(options) => return purge::run(global, options).await,
        Command::Compact => Request::Compact,
        Command::Export { task, .. } => Request::Export { task },
        Command::Test { files, crash_sweep, junit } => return test::run(global, files, crash_sweep, junit).await,
        Command::Import => Request::Import { export: files::stdin()? },
        Command::Tools { action: None } => Request::Tools,
        Command::Tools { action: Some(ToolAction::Call { name, arguments }) } => {
            Request::CallTool { tool: name, arguments }
        }
        Command::Tokens { action: None | Some(TokenAction::List) } => Request::Tokens,
        Command::Tokens { action: Some(TokenAction::Add { name, role, workspaces }) } => {
            Request::AddToken { name, role, workspaces }
        }
        Command::Tokens { action: Some(TokenAction::Revoke { name }) } => Request::RevokeToken { name },
    };
    let needs = match &request {
        Request::Submit(task) => Needs::NewTask(Some(task)),
        Request::RunSchedule { .. } => Needs::NewTask(None),
        Request::Resume { .. } | Request::Retry { .. } | Request::Decide { .. } => Needs::StoredTasks,
        Request::Revise { .. } | Request::Fork { .. } => Needs::StoredTasks,
        Request::Replay { .. } | Request::Tools | Request::CallTool { .. } => Needs::ToolsOf(&request),
        Request::Definitions | Request::Scenario { .. } | Request::Timetable => Needs::ToolsOf(&request),
        Request::Config | Request::ConfigDiff { .. } | Request::ConfigText { .. } | Request::ChangeConfig(_) => {
            Needs::Configuration(&request)
        }
        Request::Reload { .. } | Request::Promote { .. } | Request::RollBack { .. } => Needs::Configuration(&request),
        // The configuration says which workspace is meant.
        Request::UndoFinalize { task: None, .. } => Needs::Configuration(&request),
        Request::AddToken { workspaces, .. } if !workspaces.is_empty() => Needs::Configuration(&request),
        Request::Import { .. } | Request::AddToken { .. } => Needs::NewStore,
        _ => Needs::Store,
    };
    match needs {
        Needs::NewTask(_) | Needs::StoredTasks => {
            let mut signals = Signals::catch()?;
            let Some(session) = signals.unless_sent(Session::begin(global, needs)).await? else {
                return Ok(Exit::Interrupted);
            };
            Box::pin(work(session, global, view.keeping, request, signals)).await
        }
        Needs::ToolsOf(_) | Needs::Configuration(_) => {
            Ok(Signals::catch()?.unless_sent(show(global, needs, &view, &request)).await?.unwrap_or(Exit::Interrupted))
        }
        Needs::Store | Needs::NewStore => show(global, needs, &view, &request).await,
    }
}

async fn backup(global: &Global) -> Result<Exit, Error> {
    let session = Session::begin(global, Needs::Store).await?;
    let written = session.link.export(print::Stream::default()).await;
    written.and(session.end().await).map(|()| Exit::Done)
}

/// Makes the request, follows the tasks that it starts, and leaves.
async fn work(
    session: Session,
    global: &Global,
    keeping: Keeping,
    request: Request,
    mut signals: Signals,
) -> Result<Exit, Error> {
    let mut follower = Follower::new(&session.link, global, keeping);
    let followed = signals.unless_sent(Box::pin(follower.carry_out(request))).await;
    let named = follower.named_task();
    if matches!(session.link, Link::Other(_)) {
        if followed == Ok(None) {
            let cancel = named.map(|task| format!(": `guildhall cancel {task}` ends it")).unwrap_or_default();
            print::note(&format!("\nThe work goes on in the other process{cancel}."));
        }
        return followed.map(|exit| exit.unwrap_or(Exit::Interrupted));
    }
    let exit = followed.unwrap_or_else(|error| Some(print::error(&error)));
    let is_interrupted = exit.is_none() || signals.unless_sent(session.stay(global).map(Ok)).await?.is_none();
    if is_interrupted {
        print::note("\nStopping. A call that changes something is let finish; Ctrl-C again leaves at once.");
    }
    let closed = signals.unless_sent(session.end()).await;
    if is_interrupted {
        let task = named.filter(|_| exit.is_none()).map(|task| format!(" {task}")).unwrap_or_default();
        print::note(&format!("Stopped. Nothing recorded is lost: `guildhall resume{task}` goes on."));
    }
    match exit {
        // A store that has failed has been reported already.
        Some(exit @ (Exit::Failed | Exit::Usage)) => Ok(exit),
        exit => closed.map(|_| exit.unwrap_or(Exit::Interrupted)),
    }
}

/// Who decides, for the journal.
pub fn user() -> String {
    ["USER", "LOGNAME", "USERNAME"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok())
        .unwrap_or_else(|| "cli".into())
}

fn decide(gate: String, mut decision: Decision, comment: Option<String>, at: Option<String>) -> Request {
    decision.comment = comment.map(Into::into).or(decision.comment);
    Request::Decide { gate, decision: decision.by(user()), at }
}

fn new_task(run: Run) -> Result<NewTask, Error> {
    let mut task = NewTask::new(run.goal.unwrap_or_default()).by(user()).priority(run.priority);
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
    if run.no_publish || !run.channel.is_empty() {
        task = task.channels(run.channel);
    }
    task = if run.sample { task.sample() } else { task };
    task = run.target.into_iter().fold(task, NewTask::target);
    if let Some(scenario) = run.scenario {
        task = task.scenario(scenario);
    }
    Ok(if run.confirm_plan { task.confirm_plan() } else { task })
}
