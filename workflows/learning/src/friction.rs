//! Where tasks lost time, money or a person's patience.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Account, CallResult, Choice, Ending, Error, Event, Millis, Seq, State, Subject, TaskId};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::causes::Finding;
use crate::memory::{Body, id_of, stored_items};
use crate::runtime::{AccountRange, TaskStore};
use crate::survey::{is_work, read_trails};
use crate::trail::{ToolUse, Trail};

/// The limit of each of the two lists, so that a small model can read it.
const MOST_SHOWN: usize = 8;
const QUOTED_CHARS: usize = 200;
const SECRET: &str = "leaked secret";
const CORRECTION: &str = "a person's correction";

/// What the runtime has masked, and the usual forms of keys that it does not know.
static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    let keys =
        r"sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[abprs]-[\w-]{10,}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}";
    Regex::new(&format!(r"(?-u)\[secret\]|\b(?:{keys})|-----BEGIN [A-Z ]*PRIVATE KEY-----[\w+/=\s\\]*"))
        .expect("a constant")
});

/// How far a workspace has been looked back over.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Mark {
    until: Millis,
    /// The tasks that ended at that very moment.
    seen: Vec<TaskId>,
    /// See [`Trail::follow_files`].
    touched_files: BTreeSet<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct LookBack {
    pub completed: Vec<TaskId>,
    pub failed: Vec<TaskId>,
    pub cancelled: usize,
    pub has_seen_all: bool,
    pub mark: Mark,
    /// Friction that no outside text has touched.
    pub own: Vec<Finding>,
    pub outside: Vec<Finding>,
    /// The rarer friction, which is in neither list.
    pub left_out: usize,
}

struct Friction {
    kind: &'static str,
    role: String,
    what: String,
    /// The last position that `what` quotes.
    seq: Seq,
}

pub fn mark_id(workspace: &Path) -> String {
    id_of(workspace, "mark")
}

pub fn has_a_secret(text: &str) -> bool {
    SECRETS.is_match(text)
}

/// On one line, and with nothing that looks like a key.
pub fn quoted(text: &str) -> String {
    excerpt(&SECRETS.replace_all(&text[..text.floor_char_boundary(4_000)], "[secret]"), QUOTED_CHARS)
}

pub async fn look_back(store: &dyn TaskStore, workspace: &Path) -> Result<LookBack, Error> {
    let mut last = match stored_items(store).await?.get(&mark_id(workspace)).map(|item| &item.body) {
        Some(Body::Mark(mark)) => mark.clone(),
        _ => Mark::default(),
    };
    // A task may be seen before the one that wrote what it read.
    loop {
        let look = look_since(store, workspace, &last).await?;
        if look.mark.touched_files == last.touched_files {
            return Ok(look);
        }
        last.touched_files = look.mark.touched_files;
    }
}

async fn look_since(store: &dyn TaskStore, workspace: &Path, last: &Mark) -> Result<LookBack, Error> {
    let mut look = LookBack { mark: last.clone(), ..LookBack::default() };
    let mut found = BTreeMap::new();
    let is_new = |account: &Account| {
        is_work(account) && account.ended_at.is_some_and(|end| end > last.until || !last.seen.contains(&account.task))
    };
    let see = |account: &Account, mut trail: Trail| {
        let id = account.task;
        let end = account.ended_at.unwrap_or_default();
        if !trail.is_in(workspace) {
            return;
        }
        trail.follow_files(&mut look.mark.touched_files);
        if end > look.mark.until {
            look.mark.until = end;
            look.mark.seen = Vec::new();
        }
        if end == look.mark.until {
            look.mark.seen.push(id);
        }
        match account.state {
            State::Completed => look.completed.push(id),
            State::Failed => look.failed.push(id),
            _ => look.cancelled += 1,
        }
        let submission = &trail.submission;
        let goal = quoted(submission.earlier_goals.first().unwrap_or(&submission.goal));
        for Friction { kind, role, what, seq } in of_calls(&trail).into_iter().chain(of_steps(&trail)) {
            let alike =
                (trail.is_outside(seq), kind, role.clone(), what.replace(|sign: char| sign.is_ascii_digit(), ""));
            let first = || Finding { role, goal: goal.clone(), ..Finding::new(kind, what) };
            found.entry(alike).or_insert_with(first).seen_in(id);
        }
    };
    let has_seen_all = read_trails(store, AccountRange::Since(last.until), is_new, see).await?;
    let mut found: Vec<_> = found.into_iter().map(|((is_outside, ..), finding)| (is_outside, finding)).collect();
    found.sort_by_key(|(_, one)| std::cmp::Reverse((one.kind == SECRET, one.kind == CORRECTION, one.times)));
    for (is_outside, finding) in found {
        let list = if is_outside { &mut look.outside } else { &mut look.own };
        match list.len() {
            MOST_SHOWN => look.left_out += 1,
            shown => list.push(Finding { number: shown + 1, ..finding }),
        }
    }
    Ok(LookBack { has_seen_all, ..look })
}

fn of_calls(trail: &Trail) -> Vec<Friction> {
    let mut rubs = Vec::new();
    let mut made = BTreeMap::new();
    for (place, used) in trail.uses.iter().enumerate() {
        let mut rub = |kind, what, seq| rubs.push(Friction { kind, role: trail.role_of(&used.step).into(), what, seq });
        let (call, Some(result)) = (format!("{} {}", quoted(&used.tool), quoted(&used.arguments)), &used.result) else {
            continue;
        };
        if has_a_secret(&used.arguments) || has_a_secret(result.text()) {
            rub(SECRET, format!("a secret was in the call or the result of {call}"), used.began);
        }
        if let CallResult::Error(error) = result {
            let is_malformed = ["bad arguments", "there is no tool"].iter().any(|start| error.starts_with(start));
            let mends =
                |later: &&ToolUse| later.step == used.step && later.tool == used.tool && later.output().is_some();
            let mended = trail.uses[place..].iter().find(mends).filter(|later| later.began > used.ended);
            let then = mended.map(|later| format!(" Then {} worked.", quoted(&later.arguments))).unwrap_or_default();
            let kind = if is_malformed { "bad arguments" } else { "failed call" };
            rub(kind, format!("{call} gave: {}.{then}", quoted(error)), mended.map_or(used.ended, |later| later.began));
        } else if made.insert((&used.step, used.round, &used.tool, &used.arguments), result.text())
            == Some(result.text())
        {
            rub("repeated call", format!("{call} was called again, with the same result"), used.began);
        }
    }
    rubs
}

fn of_steps(trail: &Trail) -> Vec<Friction> {
    let mut rubs = Vec::new();
    let mut gates = BTreeMap::new();
    let mut decided = false;
    let mut is_recovering = false;
    for record in &trail.records {
        let mut rub =
            |kind, step: &str, what, seq| rubs.push(Friction { kind, role: trail.role_of(step).into(), what, seq });
        let follows_a_decision = std::mem::replace(&mut decided, matches!(record.event, Event::GateDecided { .. }));
        is_recovering = match record.event {
            Event::Interrupted => true,
            Event::CallFinished { .. } | Event::GateOpened { .. } => is_recovering,
            _ => false,
        };
        match &record.event {
            // No agent can learn to avoid what a crash has cost.
            Event::CallFinished { .. } if is_recovering => {}
            Event::Submitted { submission, .. } => {
                if !submission.earlier_goals.is_empty() {
                    rub(CORRECTION, "", format!("they had the deliverable changed: {}", quoted(&submission.goal)), 1);
                }
                if submission.inputs.values().chain([&submission.goal]).any(|text| has_a_secret(text)) {
                    rub(SECRET, "", "a secret was in the goal or an input".into(), 1);
                }
            }
            Event::CallFinished { step, ending: Ending::Void(why) | Ending::Lost(why), .. } => {
                rub("retry", step, format!("a call had to be made again: {}", quoted(why)), record.seq);
            }
            Event::CallFinished { step, ending: Ending::Settled(CallResult::Completion(reply)), .. }
                if reply.truncated =>
            {
                rub("retry", step, "a reply was cut off by `max_tokens`".into(), 1);
            }
            Event::StepFailed { step, reason } | Event::Replanning { failed: step, reason, .. } => {
                rub("failed step", step, quoted(reason), record.seq);
            }
            Event::SentBack { by, step, objections, .. } if !follows_a_decision => {
                for objection in objections {
                    rub(
                        "rejection",
                        step,
                        format!("`{}` sent it back: {}", trail.role_of(by), quoted(objection)),
                        record.seq,
                    );
                }
            }
            Event::GateOpened { gate } => drop(gates.insert(gate.number, gate)),
            Event::GateDecided { gate, decision } if let Some(gate) = gates.get(gate) => {
                let step = match &gate.subject {
                    Subject::Review { redo, .. } => redo,
                    _ => gate.step.as_deref().unwrap_or_default(),
                };
                let kind = gate.subject.kind();
                let said = decision
                    .comment
                    .as_ref()
                    .map(|comment| format!(", and said: {}", quoted(comment)))
                    .unwrap_or_default();
                // A person's words are their own. What they edit or answer is a model's.
                match (decision.decision, &decision.edit, &gate.subject) {
                    (Choice::Reject, _, Subject::Tool { call, .. }) => {
                        rub(CORRECTION, step, format!("they refused a call of {}{said}", call.tool), 1)
                    }
                    (Choice::Reject, ..) => {
                        rub(CORRECTION, step, format!("they rejected it at a {kind} gate{said}"), 1)
                    }
                    (_, Some(edit), _) => rub(
                        CORRECTION,
                        step,
                        format!("at a {kind} gate they changed it to {}{said}", quoted(edit)),
                        record.seq,
                    ),
                    (Choice::Answer, _, Subject::Question { question, .. }) => {
                        rub(CORRECTION, step, format!("they were asked “{}”{said}", quoted(question)), record.seq);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    rubs
}
