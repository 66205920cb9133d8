//! Replies as text for people.

use guildhall::{Choice, Entry, Event, Gate, Imported, Plan, Receipt, Replay, State, Task, Token};
use guildhall_protocol::gate_choices::Shows;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{self as protocol, CallResult, Ending, Parcel};
use serde_json::Value;

use crate::figures;

pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn seconds(millis: u64) -> String {
    format!("{:.1} s", millis as f64 / 1000.0)
}

pub fn some(number: u64, thing: &str) -> String {
    format!("{} {thing}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn usage(task: &Task) -> String {
    let usage = task.usage;
    let tokens = format!("{} tokens in, {} out", count(usage.input_tokens), count(usage.output_tokens));
    let mut parts = vec![some(usage.model_calls, "model call"), some(usage.tool_calls, "tool call"), tokens];
    if usage.estimated_tokens > 0 {
        parts.push(format!("{} of them estimated", count(usage.estimated_tokens)));
    }
    if usage.cached_tokens > 0 {
        parts.push(format!("{} from the cache", count(usage.cached_tokens)));
    }
    if usage.cost_usd > 0.0 {
        parts.push(format!("${:.4}", usage.cost_usd));
    }
    if task.revisions > 0 {
        parts.push(some(task.revisions.into(), "revision"));
    }
    parts.join(", ")
}

pub fn subtask(id: &str, role: &str, depends_on: &[String], description: &str) -> String {
    let after = if depends_on.is_empty() { String::new() } else { format!(", after {}", depends_on.join(", ")) };
    format!("{id} ({role}{after}): {description}")
}

/// Columns as wide as their widest cell.
pub fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    aligned(&[header.map(String::from)].into_iter().chain(rows).map(Vec::from).collect::<Vec<_>>(), N)
}

/// The columns from `numbers_from` on are flush right.
pub fn aligned(rows: &[Vec<String>], numbers_from: usize) -> String {
    let width = |column: usize| rows.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let side = |column| if column < numbers_from { console::Alignment::Left } else { console::Alignment::Right };
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .enumerate()
            .map(|(column, (cell, width))| console::pad_str(cell, *width, side(column), None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}

pub fn tasks(tasks: &[Task], may_have_more: bool, nothing_runs: bool) -> String {
    if tasks.is_empty() {
        return "No tasks yet. `guildhall run GOAL` starts one.".into();
    }
    let row = |task: &Task| {
        let about = if task.usage.estimated_tokens > 0 { "~" } else { "" };
        let tokens = format!("{about}{}", count(task.usage.input_tokens + task.usage.output_tokens));
        let failed = if task.state == State::Completed && task.failed_items > 0 {
            format!(", {} failed", task.failed_items)
        } else {
            String::new()
        };
        let goal = match &task.first_goal {
            Some(first) => format!("{} → {}", excerpt(first, 30), excerpt(&task.goal, 30)),
            None => excerpt(&task.goal, 60),
        };
        [task.id.short(), format!("{}{failed}", task.state), minute(task.created_at), tokens, goal]
    };
    let is_stopped = |task: &Task| !task.state.has_ended() && task.state != State::NeedsHuman;
    let stopped = if nothing_runs && tasks.iter().any(is_stopped) {
        "\n(Unfinished tasks are stopped: `guildhall resume` carries them on.)"
    } else {
        ""
    };
    let more = if may_have_more { "\n(There may be older ones: raise --limit.)" } else { "" };
    table(["TASK", "STATE", "CREATED (UTC)", "TOKENS", "GOAL"], tasks.iter().map(row)) + more + stopped
}

pub fn tokens(tokens: &[Token]) -> String {
    if tokens.is_empty() {
        return "No token is stored. `guildhall tokens add NAME --role ROLE` makes one.".into();
    }
    let row = |token: &Token| {
        let workspaces = if token.workspaces.is_empty() { "all".into() } else { token.workspaces.join(", ") };
        [token.name.clone(), token.role.to_string(), minute(token.created_at), workspaces]
    };
    table(["NAME", "ROLE", "CREATED (UTC)", "WORKSPACES"], tokens.iter().map(row))
}

pub fn minute(moment: protocol::Millis) -> String {
    moment.to_string().replace('T', " ").chars().take(16).collect()
}

pub fn task(task: &Task) -> String {
    let labels: Vec<String> = task.labels.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let fields = [
        ("task", Some(task.id.to_string())),
        ("goal", Some(task.goal.clone())),
        ("scenario", Some(task.scenario.clone())),
        ("target", task.target.clone()),
        ("labels", Some(labels.join(", ")).filter(|labels| !labels.is_empty())),
        ("parent", task.parent.map(|parent| parent.short())),
        ("by", task.submitted_by.clone()),
        ("config", (task.config_version > 0).then(|| format!("version {}", task.config_version))),
        ("created", Some(task.created_at.to_string())),
        ("state", Some(task.state.to_string())),
        ("waits for", task.waiting_on.clone()),
        ("error", task.error.clone()),
        ("items", failed_items(task)),
        ("used", Some(usage(task))),
        ("unverified", figures::listed(&task.unverified, &task.unverified_notes)),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some(format!("{name:<12}{}", value?)));
    let mut sections = vec![fields.collect::<Vec<_>>().join("\n")];
    if !task.gates.is_empty() {
        sections.push(gates(&task.gates));
    }
    if !task.published.is_empty() {
        sections.push(task.published.iter().map(receipt).collect::<Vec<_>>().join("\n"));
    }
    sections.extend(task.output().ok().map(String::from));
    sections.join("\n\n")
}

pub fn failed_items(task: &Task) -> Option<String> {
    (task.failed_items > 0 && task.state == State::Completed).then(|| {
        let failed = protocol::text::some(task.failed_items as f64, "item");
        format!("{failed} failed. `guildhall retry {}` does only those again.", task.id.short())
    })
}

pub fn receipt(receipt: &Receipt) -> String {
    format!("Published to {}: {}", receipt.channel, receipt.result)
}

fn parcel(parcel: &Parcel) -> String {
    let field = |(name, value): (String, String)| {
        if value.contains('\n') { format!("{name}:\n{}", indented(&value)) } else { format!("{name}: {value}") }
    };
    let fields = parcel.fields().into_iter().map(field).collect::<Vec<_>>().join("\n");
    format!("── To {} ({})\n{fields}\n", parcel.channel, parcel.destination)
}

pub fn event(event: &Event, in_full: bool) -> String {
    let record = event.record();
    let time: String = record.at.to_string().chars().skip(11).take(12).collect();
    let mut lines = vec![format!("{:>4}  {time}  {event}", record.seq)];
    let mut block = |heading: &str, text: &str| lines.push(indented(&format!("  ── {heading}\n{}", indented(text))));
    if let Some(saw) = event.saw() {
        for message in saw["messages"].as_array().into_iter().flatten() {
            let calls = message.get("tool_calls").map(|calls| format!("\n{calls}")).unwrap_or_default();
            block(text(&message["role"]), &format!("{}{calls}", text(&message["content"])));
        }
        saw["tools"].as_array().into_iter().flatten().for_each(|tool| block("tool on offer", &tool.to_string()));
        block(
            "settings",
            &format!("temperature {}, max_tokens {}, schema {}", saw["temperature"], saw["max_tokens"], saw["schema"]),
        );
    }
    match &record.event {
        protocol::Event::CallFinished { ending: Ending::Settled(result), .. }
        | protocol::Event::CallAnswered { result, .. }
            if in_full =>
        {
            block("result", result.text());
            if let CallResult::Completion(reply) = result {
                reply.tool_calls.iter().for_each(|call| block(&format!("calls {}", call.name), &call.arguments));
            }
        }
        _ => {}
    }
    lines.join("\n")
}

pub fn entries(entries: &[Entry], in_full: bool) -> String {
    let whole = |entry: &Entry| {
        let grade = entry.grade.map(|grade| format!(", grade {grade}")).unwrap_or_default();
        format!("── {} v{}, by {} at {}{grade}\n{}", entry.key, entry.version, entry.author, entry.seq, entry.value)
    };
    let row = |entry: &Entry| {
        [
            entry.key.clone(),
            entry.version.to_string(),
            entry.author.clone(),
            entry.seq.to_string(),
            entry.grade.map(|grade| grade.to_string()).unwrap_or_default(),
            excerpt(&entry.value, 60),
        ]
    };
    match entries {
        [] => "The blackboard is empty.".into(),
        _ if in_full => entries.iter().map(whole).collect::<Vec<_>>().join("\n\n"),
        _ => table(["KEY", "VERSION", "AUTHOR", "SEQ", "GRADE", "VALUE"], entries.iter().map(row)),
    }
}

pub fn gates(gates: &[Gate]) -> String {
    if gates.is_empty() {
        return "No gate is open.".into();
    }
    gates.iter().map(|open| format!("{}\n{}", gate(open), commands(open))).collect::<Vec<_>>().join("\n\n")
}

/// What is being decided.
pub fn gate(gate: &Gate) -> String {
    let content = &gate.content;
    let mut parts = Vec::new();
    match gate.kind.choices().shows {
        Shows::Plan => {
            if let Ok(plan) = serde_json::from_value::<Plan>(content.clone()) {
                parts.extend(
                    plan.subtasks.iter().map(|step| subtask(&step.id, &step.role, &step.depends_on, &step.in_words())),
                );
            }
        }
        Shows::Question => parts.push(text(&content["question"]).into()),
        Shows::Call => parts.push(format!("{} {:#}", text(&content["tool"]), content["arguments"])),
        Shows::Draft => parts.push(content["draft"].as_str().unwrap_or("(There is no draft yet.)").to_owned() + "\n"),
        Shows::Parcels => {
            let parcels: Vec<Parcel> = serde_json::from_value(content["parcels"].clone()).unwrap_or_default();
            parts.extend(parcels.iter().map(parcel));
        }
        Shows::Nothing => {}
    }
    parts.extend(
        content["preview"]
            .as_str()
            .map(|preview| format!("\n{}", if preview.is_empty() { "(It changes nothing.)" } else { preview })),
    );
    let objections: Vec<String> = serde_json::from_value(content["objections"].clone()).unwrap_or_default();
    let is_new = |(place, objection): &(usize, &String)| !objections[..*place].contains(objection);
    parts.extend(objections.iter().enumerate().filter(is_new).map(|(_, objection)| format!("Objection: {objection}")));
    let unverified: Vec<String> = serde_json::from_value(content["unverified"].clone()).unwrap_or_default();
    let notes: Vec<_> = serde_json::from_value(content["unverified_notes"].clone()).unwrap_or_default();
    parts.extend(figures::listed(&unverified, &notes).map(|figures| format!("Unverified in the draft: {figures}")));
    for call in content["failed_calls"].as_array().into_iter().flatten() {
        let [tool, arguments, error] = ["tool", "arguments", "error"].map(|field| text(&call[field]));
        parts.push(format!("Failed call: {tool} {arguments} → {error}"));
    }
    for before in content["done_before"].as_array().into_iter().flatten() {
        let result = before["result"].as_str().map_or("no definite result".into(), |result| excerpt(result, 200));
        parts.push(format!(
            "Done before: {} {} → {result}",
            text(&before["tool"]),
            excerpt(text(&before["arguments"]), 400)
        ));
    }
    format!("{} gate {}: {}\n{}", gate.kind, gate.id.short(), gate.reason, indented(&parts.join("\n")))
        .trim_end()
        .into()
}

/// The commands that decide a gate, each with what it does.
fn commands(gate: &Gate) -> String {
    let mut lines = Vec::new();
    for (choice, argument) in
        [(Choice::Answer, " TEXT"), (Choice::Approve, ""), (Choice::Reject, ""), (Choice::Skip, "")]
    {
        if let Some(effect) = gate.effect_of(choice) {
            let command = format!("{choice} {}{argument}", gate.id.short());
            lines.push(format!("  guildhall {command:<24} {effect}"));
        }
    }
    lines.join("\n")
}

pub fn replays(replays: &[Replay]) -> String {
    let difference = |replay: &Replay| {
        let difference = replay.difference.as_ref()?;
        let step = difference.step.as_ref().map(|step| format!(", step {step}")).unwrap_or_default();
        Some(format!("task {} differs at position {}{step}: {}", replay.task.short(), difference.seq, difference.what))
    };
    let mut lines: Vec<String> = replays.iter().filter_map(difference).collect();
    match replays {
        [one] if lines.is_empty() => {
            lines.push(format!(
                "task {} replays the same: {} from the journal",
                one.task.short(),
                some(one.calls as u64, "call")
            ));
        }
        [_] => {}
        all => lines.push(format!("{} of {} would go differently", lines.len(), some(all.len() as u64, "task"))),
    }
    lines.join("\n")
}

pub fn imported(imported: &Imported) -> String {
    let added = some(imported.added.len() as u64, "task");
    let skipped = imported.skipped.len();
    let skipped = if skipped > 0 { format!("; {skipped} here already") } else { String::new() };
    let folders = imported
        .workspaces
        .iter()
        .map(|folder| format!("\nUnfinished work will read and write in {}.", folder.display()));
    let restored = [
        ("Also restored", &imported.restored),
        (
            "Not restored, since this store has its own; import into a new data directory to get them",
            &imported.not_restored,
        ),
    ];
    let restored = restored
        .iter()
        .filter(|(_, keys)| !keys.is_empty())
        .map(|(what, keys)| format!("\n{what}: {}.", keys.join(", ")));
    format!(
        "Imported {added}{skipped}. Nothing was started: `guildhall resume` carries unfinished ones on.{}",
        restored.chain(folders).collect::<String>()
    )
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
