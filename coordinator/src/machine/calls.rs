//! `Begin` and `Finish`: where recovery, policies and caps all take hold.

use guildhall_protocol::{
    self as protocol, Begin, Call, CallBegan, CallResult, Cost, Ending, Envelope, Event, Finish, GatedCall, Go,
    Payload, Permit, Policy, Subject, Terms, Text, Trust,
};

use super::caps::{self, Room};
use super::steps::{CallState, Lookup, Phase, StepState};
use super::task::Scope;
use super::{Effect, Moves, Task};

pub fn begin(moves: &mut Moves, envelope: Envelope) {
    let task = moves.task;
    let (Payload::Begin(begin), Some(step)) = (&envelope.payload, task.steps.get(&envelope.ticket.step)) else {
        return;
    };
    let known = step.calls.get(&begin.call).map(Box::as_ref);
    let attempt = (envelope.ticket.delivery, begin.attempt);
    if known.is_some_and(|call| call.attempt >= attempt || matches!(call.phase, Phase::Running { .. })) {
        return moves.ignore(&envelope, "the attempt has begun already");
    }
    if moves.around.stopping || !task.awaits(&step.spec.id) {
        return moves.suspend(&envelope);
    }
    let verdict = match step.look_up(begin.call, &begin.request) {
        Lookup::Settled(result) => return moves.permit(&envelope, Permit::Recorded(result)),
        Lookup::Differs(_) => diverge(moves, step, begin.call),
        _ if known.is_some_and(|call| call.phase == Phase::Uncertain) => doubt(moves, step, begin.call),
        Lookup::New | Lookup::Unsettled => judge(moves, step, begin, known),
    };
    match verdict {
        Verdict::Suspend => moves.suspend(&envelope),
        Verdict::Defer => moves.effects.push(Effect::Defer(envelope)),
        Verdict::Answer(result) => {
            let step = step.spec.id.clone();
            let call = begin.call;
            let request = begin.request.clone();
            moves.record(Event::CallAnswered { step, call, request, result: result.clone() });
            moves.permit(&envelope, Permit::Recorded(result));
        }
        Verdict::Go(began) => {
            let go = Go {
                idempotency_key: idempotency_key(task, step, begin),
                edited: began.edited.clone(),
                max_tokens: began.model.is_some().then_some(began.reserved.output_tokens),
            };
            let leaves_a_trace = began.model.is_some() || began.effect != protocol::Effect::ReadOnly;
            let permit = moves.answer(&envelope, Permit::Go(go));
            moves.record(Event::CallBegan(*began));
            moves.effects.push(if leaves_a_trace { Effect::SendWhenDurable(permit) } else { Effect::Send(permit) });
        }
    }
}

enum Verdict {
    Go(Box<CallBegan>),
    Answer(CallResult),
    Suspend,
    Defer,
}

fn judge(moves: &mut Moves, step: &StepState, begin: &Begin, known: Option<&CallState>) -> Verdict {
    let id = &step.spec.id;
    let mut began = Box::new(CallBegan {
        step: id.clone(),
        call: begin.call,
        attempt: begin.attempt,
        request: known.is_none().then(|| begin.request.clone()),
        extends: None,
        model: None,
        reserved: Cost::default(),
        effect: protocol::Effect::ReadOnly,
        edited: known.and_then(|call| call.edited.clone()),
    });
    if step.is_item()
        && known.is_none()
        && let Some(why) = caps::item_is_spent(moves.task, step, &begin.request)
    {
        return Verdict::Answer(CallResult::Error(why.into()));
    }
    let room = match (&begin.request, &begin.terms) {
        (_, Terms::Invalid(fault)) => return Verdict::Answer(CallResult::Error(fault.clone())),
        (Call::Read { .. }, _) => Room::Enough,
        (Call::Board { key }, _) => {
            let entry = moves.task.board.latest(key).map(|entry| CallResult::Output(entry.value.clone()));
            return Verdict::Answer(entry.unwrap_or_else(|| CallResult::Error(format!("no key `{key}`").into())));
        }
        (Call::Model(_), Terms::Model { model, reserve, least }) => {
            began.model = Some(model.clone());
            began.reserved = least.map_or(*reserve, |least| caps::fit_to_caps(moves, least, *reserve));
            if let Some(Call::Model(prompt)) = &mut began.request {
                began.extends = step.shorten(begin.call, prompt);
            }
            caps::room_for_model(moves, step, known.is_none(), began.reserved)
        }
        (Call::Tool { name, arguments }, terms) => {
            let call = GatedCall { call: begin.call, tool: name.clone(), arguments: arguments.clone() };
            if let Some(verdict) = hold_tool(moves, step, call, terms, known, &mut began) {
                return verdict;
            }
            if step.is_item() { Room::Enough } else { caps::room_for_tool(moves) }
        }
        (Call::Model(_), _) => return Verdict::Answer(CallResult::Error("the call reserved nothing".into())),
    };
    match room {
        Room::Enough => Verdict::Go(began),
        Room::Later => Verdict::Defer,
        Room::None => Verdict::Suspend,
    }
}

/// Applies the tool's policy. `None` lets the call pass, with its effect and arguments filled in.
fn hold_tool(
    moves: &mut Moves,
    step: &StepState,
    call: GatedCall,
    terms: &Terms,
    known: Option<&CallState>,
    began: &mut CallBegan,
) -> Option<Verdict> {
    let task = moves.task;
    let id = step.spec.id.as_str();
    let name = call.tool.clone();
    let refuse = |why: &str| Some(Verdict::Answer(CallResult::Error(format!("the tool `{name}` {why}").into())));
    let granted = task.setup().scenario.roles.get(&step.spec.role).is_some_and(|role| role.tools.contains(&name));
    let Some(pinned) = task.setup().tools.get(&name).filter(|_| granted) else {
        return refuse("is not one of this role's");
    };
    let (effect, policy, preview, risk) = match terms {
        Terms::Tool { effect, policy, preview, risk } => {
            (pinned.effect.max(*effect), pinned.policy.max(*policy), preview, risk)
        }
        Terms::Question(question) => {
            let subject = Subject::Question { call, question: question.clone() };
            moves.open_gate(Some(id), format!("step `{id}` has a question"), subject);
            return Some(Verdict::Suspend);
        }
        _ => return refuse("was called without its terms"),
    };
    if policy == Policy::Deny {
        return refuse("is denied by policy; do not call it again");
    }
    if effect != protocol::Effect::ReadOnly
        && task.setup().scenario.roles.get(&step.spec.role).is_some_and(|role| role.read_only)
    {
        return refuse("changes something, and this role may only read");
    }
    began.effect = effect;
    if let Some(channel) = task.setup().channel_of(&name) {
        let is_approved = step.consent.as_ref().is_some_and(|consent| consent.covers(channel, &call.arguments));
        return if is_approved { None } else { refuse("sends only what a person has approved") };
    }
    let approval = step.approvals.get(&call.call).filter(|given| given.call == call && given.preview == *preview);
    if let Some(approval) = approval {
        began.edited.clone_from(&approval.edited);
    }
    let is_decided = approval.is_some() || known.is_some_and(|call| call.decided);
    // No policy lets a proposal pass.
    if pinned.opens_proposal() && !is_decided {
        moves.open_gate(Some(id), &task.submission.goal, Subject::Proposal { call, preview: preview.clone() });
        return Some(Verdict::Suspend);
    }
    if is_decided {
        return None;
    }
    let done_before = task.may_repeat(step, &call, effect, risk.trust.key(&name));
    let is_trusted = risk.trust.key(&name).is_some_and(|key| task.trusted.contains(key));
    // In a folder of the task's own, a later round builds on the earlier ones and repeats none.
    let builds_on = is_trusted && task.submission.origin.is_some();
    let mut for_task = risk.trust.clone();
    let why = if task.is_restored && effect == protocol::Effect::Effectful {
        for_task = Trust::Never;
        task.restore_warning()
    } else if !done_before.is_empty() && !builds_on {
        ", and such work has been done before"
    } else if step.refused.contains(&name) {
        ", which a person has refused for this item before"
    } else if is_trusted {
        return None;
    } else if task.could_leak(step, risk) {
        " with an address that it composed after the task had read private data, so see that the address holds none"
    } else if policy == Policy::Confirm {
        ""
    } else {
        return None;
    };
    let reason = format!("step `{id}` wants to call `{name}`{why}");
    moves.open_gate(Some(id), reason, Subject::Tool { call, preview: preview.clone(), done_before, for_task });
    Some(Verdict::Suspend)
}

/// The same for the same call in any round of a step, and for a repeat after an error, so that the tool can tell.
fn idempotency_key(task: &Task, step: &StepState, begin: &Begin) -> String {
    let Call::Tool { name, arguments } = &begin.request else { return String::new() };
    let twins = step.calls.range(..begin.call).filter(|(_, call)| call.request == begin.request && !call.has_failed());
    task.id.derive(format!("{}\n{name}\n{}\n{arguments}", step.spec.id, twins.count()).as_bytes()).to_string()
}

fn diverge(moves: &mut Moves, step: &StepState, call: u32) -> Verdict {
    let id = &step.spec.id;
    let this_round = |scope| matches!(scope, Scope::Step { round, .. } if round == step.round);
    if moves.task.effects.iter().any(|past| past.what.step == *id && this_round(past.scope)) {
        let reason = format!(
            "step `{id}` has had an effect, and now asks for something other than its recorded call {call}; \
             trying again starts the step afresh"
        );
        moves.open_gate(Some(id), reason, Subject::Blocked { restart: true });
    } else {
        moves.record(Event::Restarted { step: id.clone(), objection: None });
    }
    Verdict::Suspend
}

/// Asks a person whether an effect happened.
fn doubt(moves: &mut Moves, step: &StepState, number: u32) -> Verdict {
    if let Some(call) = step.calls.get(&number).and_then(|call| call.as_run(number))
        && !moves.task.state.has_ended()
    {
        let reason = format!(
            "step `{}` called `{}`, and nobody knows whether it took effect or still will{}",
            step.spec.id,
            call.tool,
            moves.task.restore_warning()
        );
        moves.open_gate(Some(&step.spec.id), reason, Subject::UncertainEffect(call));
    }
    Verdict::Suspend
}

pub fn finish(moves: &mut Moves, envelope: &Envelope, finish: &Finish) {
    let attempt = (envelope.ticket.delivery, finish.attempt);
    let step = moves.task.steps.get(&envelope.ticket.step);
    let running =
        step.and_then(|step| step.calls.get(&finish.call).map(Box::as_ref)).filter(|call| call.attempt == attempt);
    let (Some(step), Some(CallState { phase: Phase::Running { .. }, .. })) = (step, running) else {
        return moves.ignore(envelope, "the attempt is not running");
    };
    let id = &step.spec.id;
    let ending = finish.ending.clone();
    let ending = if step.is_item() { ending } else { moves.task.with_a_free_name(id, ending) };
    let uncertain = end_attempt(moves, step, finish.call, ending.clone(), finish.spent);
    if let Ending::Settled(CallResult::Output(text) | CallResult::Kept { text, .. }) = &ending
        && running.is_some_and(|call| matches!(call.request, Call::Tool { .. }))
    {
        moves.keep_if_large(id, finish.call, text);
    }
    match &ending {
        Ending::Settled(result @ CallResult::Kept { text, kept }) => {
            if let Some(table) = kept.table.as_ref().filter(|_| !step.is_item()) {
                moves.write(id, [(table.key(), text.clone())]);
            }
            // Whoever uses what is kept next reads it from the store.
            let permit = moves.answer(envelope, Permit::Recorded(result.without_content()));
            moves.effects.push(Effect::SendWhenDurable(permit));
        }
        Ending::Settled(result) => moves.permit(envelope, Permit::Recorded(result.clone())),
        _ if uncertain => moves.suspend(envelope),
        _ => moves.permit(envelope, Permit::Unsettled),
    }
}

/// Gives up on the attempts that a step still shows as running.
pub fn lose_running(moves: &mut Moves, step: &StepState, why: &str) {
    for number in step.calls.keys() {
        end_attempt(moves, step, *number, Ending::Lost(Text::from(why)), None);
    }
}

/// Returns whether it leaves an effect in doubt.
fn end_attempt(moves: &mut Moves, step: &StepState, call: u32, ending: Ending, spent: Option<Cost>) -> bool {
    let Some(CallState { phase: Phase::Running { reserved, effect, .. }, .. }) = step.calls.get(&call).map(Box::as_ref)
    else {
        return false;
    };
    let uncertain = *effect == protocol::Effect::Effectful && matches!(ending, Ending::Lost(_));
    let spent = spent.unwrap_or(Cost { estimated: reserved.tokens() > 0, ..*reserved });
    moves.record(Event::CallFinished { step: step.spec.id.clone(), call, ending, spent });
    if uncertain {
        doubt(moves, step, call);
    }
    uncertain
}
