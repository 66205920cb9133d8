//! Tables for `decide`. A row brings a task to some point, gives it one more input, and says what must follow.

use std::sync::Arc;

use guildhall_protocol::{
    Address, Answer, Begin, Call, CallResult, Cost, Decision, Effect as ToolEffect, Ending, Envelope, Event, Finish,
    Grade, Informs, Limits, MessageId, Next, Outcome, Parcel, Payload, Permit, Pinned, Policy, Prompt, Purpose, Reply,
    Risk, Role, Setup, Step, TaskId, Terms, ToolSpec,
};
use serde_json::json;

use super::{Effect, Input, Output, Surroundings, Task, decide};

/// A task with the steps `work` and `write`, whose first step has been assigned.
#[derive(Clone)]
struct Case {
    task: Task,
    /// The last assignment, which the role's messages answer.
    assignment: Envelope,
}

/// Each tool is named for what sets it apart. `web_search` and `apply_proposal` have nothing but a built-in name.
fn setup() -> Setup {
    let mut setup = Setup::default();
    let mut add = |name: &str, change: fn(&mut ToolSpec)| {
        let mut spec = ToolSpec::new(name.into(), String::new(), json!({}));
        change(&mut spec);
        setup.tools.insert(name.into(), spec.into());
    };
    add("plain", |_| {});
    add("web_search", |_| {});
    add("apply_proposal", |_| {});
    add("effectful", |spec| spec.effect = ToolEffect::Effectful);
    add("idempotent", |spec| spec.effect = ToolEffect::Idempotent);
    add("confirmed", |spec| spec.policy = Policy::Confirm);
    add("denied", |spec| spec.policy = Policy::Deny);
    add("second_hand", |spec| spec.properties.informs = Informs::SecondHand);
    add("ungraded", |spec| spec.properties.informs = Informs::Nothing);
    add("proposal", |spec| spec.properties.purpose = Purpose::Proposal);
    add("sender", |spec| spec.properties.purpose = Purpose::Channel("news".into()));
    let role = Role { tools: setup.tools.keys().cloned().collect(), ..Role::default() };
    setup.scenario.roles.insert("worker".into(), role);
    let step = |id: &str| Step { id: id.into(), role: "worker".into(), ..Step::default() };
    setup.scenario.steps = vec![step("work"), Step { depends_on: vec!["work".into()], ..step("write") }];
    setup.scenario.deliverable = "write".into();
    setup
}

fn start() -> Case {
    start_with(|_| {})
}

fn start_with(change: impl FnOnce(&mut Setup)) -> Case {
    let mut setup = setup();
    change(&mut setup);
    let setup = Pinned { version: "1".into(), setup: Arc::new(setup) };
    let mut task = Task::new(TaskId::default());
    let opening = Input::Open(vec![Event::Submitted { submission: Arc::default(), setup }]);
    let assignment = take(&mut task, opening).expect("the first step is assigned");
    Case { task, assignment }
}

/// Returns the assignment that the input leads to, if any.
fn take(task: &mut Task, input: Input) -> Option<Envelope> {
    let mut output = Output::default();
    task.take(input, Surroundings::default(), &mut output).unwrap();
    output.records.into_iter().find_map(|record| match record.event {
        Event::Message(message) if matches!(message.payload, Payload::Assign(_)) => Some(*message),
        _ => None,
    })
}

/// One input, made once the case has come that far.
type Move = Box<dyn Fn(&Case) -> Input>;

impl Case {
    fn after(mut self, moves: impl IntoIterator<Item = Move>) -> Self {
        for next in moves {
            let input = next(&self);
            if let Some(assignment) = take(&mut self.task, input) {
                self.assignment = assignment;
            }
        }
        self
    }
}

fn given(input: Input) -> Move {
    Box::new(move |_| input.clone())
}

fn from_role(payload: Payload) -> Move {
    Box::new(move |case| {
        Input::Message(case.assignment.answer(MessageId::default(), Default::default(), payload.clone()))
    })
}

/// The same message, changed on its way.
fn altered(message: Move, change: fn(&mut Envelope)) -> Move {
    Box::new(move |case| {
        let Input::Message(mut envelope) = message(case) else { panic!("it is no message") };
        change(&mut envelope);
        Input::Message(envelope)
    })
}

fn call_with(call: u32, tool: &str, arguments: &str) -> Move {
    let request = Call::Tool { name: tool.into(), arguments: arguments.into() };
    let terms =
        Terms::Tool { effect: ToolEffect::ReadOnly, policy: Policy::Auto, preview: None, risk: Risk::default() };
    from_role(Payload::Begin(Begin { call, attempt: 0, request, terms }))
}

fn call(call: u32, tool: &str) -> Move {
    call_with(call, tool, "{}")
}

fn ask_model(call: u32, tokens: u32) -> Move {
    let reserve = Cost { output_tokens: tokens, ..Cost::default() };
    let terms = Terms::Model { model: "a/b".into(), reserve, least: None };
    from_role(Payload::Begin(Begin { call, attempt: 0, request: Call::Model(Prompt::user("Go.")), terms }))
}

fn end(call: u32, ending: Ending) -> Move {
    from_role(Payload::Finish(Finish { call, attempt: 0, ending, spent: None }))
}

fn succeed(call: u32) -> Move {
    end(call, Ending::Settled(CallResult::Output("done".into())))
}

fn fail(call: u32) -> Move {
    end(call, Ending::Settled(CallResult::Error("no".into())))
}

fn lose(call: u32) -> Move {
    end(call, Ending::Lost("timed out".into()))
}

fn reply(outcome: Outcome) -> Move {
    Box::new(move |case| {
        let Payload::Assign(assignment) = &case.assignment.payload else { panic!("it is no assignment") };
        from_role(Payload::Reply(Reply { read: assignment.inputs.clone(), outcome: outcome.clone() }))(case)
    })
}

fn answer() -> Move {
    reply(Outcome::Answered(Answer::text("Found.")))
}

fn stop() -> Move {
    reply(Outcome::Stopped)
}

fn at_gate(decision: Decision) -> Move {
    given(Input::Decide { gate: 1, decision })
}

fn cancel() -> Move {
    given(Input::Cancel { by: "lee".into() })
}

/// What `decide` makes of the last move: its records, then after `->` its effects; or its refusal.
#[track_caller]
fn check(start: &Case, moves: impl IntoIterator<Item = Move>, expected: &str) {
    let mut moves: Vec<Move> = moves.into_iter().collect();
    let last = moves.pop().expect("a move to check");
    let case = start.clone().after(moves);
    let outcome = match decide(&case.task, last(&case), Surroundings::default()) {
        Ok((events, effects)) => {
            let events: Vec<String> = events.iter().map(event_in_short).collect();
            let effects: Vec<String> = effects.iter().map(effect_in_short).collect();
            format!("{} -> {}", events.join(", "), effects.join(", "))
        }
        Err(refusal) => format!("refused: {:?}", refusal.ground),
    };
    assert_eq!(outcome.trim().trim_end_matches(" ->"), expected);
}

fn event_in_short(event: &Event) -> String {
    match event {
        Event::Message(message) => message.payload.name().into(),
        Event::GateOpened { gate } => format!("{} gate", gate.subject.kind()),
        Event::State { state, .. } => state.to_string(),
        other => other.name().into(),
    }
}

fn effect_in_short(effect: &Effect) -> String {
    let sent = |envelope: &Envelope| match &envelope.payload {
        Payload::Permit(Permit::Go(_)) => "go",
        Payload::Permit(Permit::Recorded(result)) if result.is_error() => "error",
        Payload::Permit(Permit::Recorded(_)) => "result",
        Payload::Permit(Permit::Unsettled) => "unsettled",
        Payload::Permit(Permit::Suspend) => "suspend",
        other => other.name(),
    };
    match effect {
        Effect::Send(envelope) => sent(envelope).into(),
        Effect::SendWhenDurable(envelope) => format!("{} when durable", sent(envelope)),
        Effect::Defer(_) => "defer".into(),
    }
}

#[test]
fn a_call_that_leaves_a_trace_waits_until_its_record_is_on_disk() {
    let case = start();
    check(&case, [call(1, "plain")], "call_began -> go");
    check(&case, [call(1, "idempotent")], "call_began -> go when durable");
    check(&case, [call(1, "effectful")], "call_began -> go when durable");
    check(&case, [ask_model(1, 10)], "call_began -> go when durable");
    check(&case, [call(1, "denied")], "call_answered -> error");
    check(&case, [call(1, "unknown")], "call_answered -> error");
}

#[test]
fn a_stale_reply_moves_nothing() {
    let case = start();
    let older_delivery = |envelope: &mut Envelope| envelope.ticket.delivery -= 1;
    let other_role = |envelope: &mut Envelope| envelope.from = Address::Role("intruder".into());
    let older_input = |envelope: &mut Envelope| {
        let Payload::Reply(reply) = &mut envelope.payload else { panic!("it is no reply") };
        reply.read[0].version -= 1;
    };
    check(&case, [answer()], "reply, wrote, step_done");
    check(&case, [given(Input::Recover), given(Input::Resume), altered(answer(), older_delivery)], "ignored");
    check(&case, [altered(answer(), other_role)], "ignored");
    check(&case, [answer(), altered(answer(), older_input)], "ignored");
    check(&case, [given(Input::Pause), answer()], "reply");
}

#[test]
fn a_repeated_message_moves_nothing() {
    let case = start();
    check(&case, [call(1, "effectful"), call(1, "effectful")], "ignored");
    check(&case, [call(1, "effectful"), succeed(1), call(1, "effectful")], "ignored");
    check(&case, [call(1, "effectful"), succeed(1), succeed(1)], "ignored");
    check(&case, [answer(), answer(), answer()], "ignored");
    check(&case, [answer(), answer(), call(1, "plain")], "ignored -> suspend");
}

#[test]
fn after_a_crash_the_journal_answers_a_finished_call() {
    let restart = || [succeed(1), given(Input::Recover), given(Input::Resume)];
    let read = start().after([call(1, "plain")]).after(restart());
    let acted = start().after([call(1, "effectful")]).after(restart());
    check(&read, [call(1, "plain")], "-> result");
    check(&acted, [call(1, "effectful")], "-> result");
    check(&read, [call_with(1, "plain", "[]")], "restarted, suspended -> suspend");
    check(&acted, [call_with(1, "effectful", "[]")], "blocked gate, suspended -> suspend");
}

#[test]
fn an_effect_with_no_definite_result_goes_to_a_person() {
    let case = start();
    check(&case, [call(1, "effectful"), lose(1)], "call_finished, uncertain_effect gate, suspended -> suspend");
    check(&case, [call(1, "effectful"), given(Input::Recover)], "interrupted, call_finished, uncertain_effect gate");
    check(&case, [call(1, "effectful"), fail(1)], "call_finished -> error");
    check(&case, [call(1, "idempotent"), lose(1)], "call_finished -> unsettled");
    check(&case, [call(1, "idempotent"), given(Input::Recover)], "interrupted, call_finished");

    let in_doubt = case.after([call(1, "effectful"), lose(1), stop()]);
    check(&in_doubt, [at_gate(Decision::approve()), call(1, "effectful")], "call_began -> go when durable");
    check(&in_doubt, [at_gate(Decision::answer("It went.")), call(1, "effectful")], "-> result");
    check(&in_doubt, [at_gate(Decision::reject()), call(1, "effectful")], "-> error");
    // The model tries by itself what the person chose not to run again.
    let again = [at_gate(Decision::reject()), call(1, "effectful"), call(2, "effectful")];
    check(&in_doubt, again, "tool gate, suspended -> suspend");
}

#[test]
fn a_cap_stops_the_call_that_would_pass_it() {
    let limits = Limits { max_tool_calls: 1, max_turns: 2, max_task_tokens: 100, ..Limits::default() };
    let case = start_with(|setup| setup.limits = limits);
    let at_cap = "budget gate, suspended -> suspend";
    check(&case, [call(1, "plain"), succeed(1), call(2, "plain")], at_cap);
    check(&case, [ask_model(1, 1), succeed(1), ask_model(2, 1), succeed(2), ask_model(3, 1)], at_cap);
    check(&case, [ask_model(1, 100)], "call_began -> go when durable");
    check(&case, [ask_model(1, 101)], at_cap);
    // The call in flight may yet cost less than it has reserved. One that is never answered counts as spent.
    check(&case, [ask_model(1, 60), ask_model(2, 60)], "-> defer");
    check(&case, [ask_model(1, 60), lose(1), ask_model(2, 60)], at_cap);

    let waiting = case.after([ask_model(1, 101), stop()]);
    check(&waiting, [at_gate(Decision::approve()), ask_model(1, 101)], "call_began -> go when durable");
    check(&waiting, [at_gate(Decision::reject())], "gate_decided, failed");
}

#[test]
fn a_cancel_lets_a_running_effect_be_recorded_and_nothing_start() {
    let case = start().after([call(1, "effectful")]);
    check(&case, [cancel()], "halt, cancelled -> halt");
    check(&case, [cancel(), succeed(1)], "call_finished -> result");
    check(&case, [cancel(), lose(1)], "call_finished -> suspend");
    check(&case, [cancel(), call(2, "plain")], "-> suspend");
    check(&case, [cancel(), succeed(1), answer()], "reply");
    check(&case, [cancel(), cancel()], "refused: State");
}

#[test]
fn a_decision_covers_the_call_that_its_gate_showed() {
    let asks = "tool gate, suspended -> suspend";
    check(&start(), [call(1, "confirmed")], asks);

    let case = start().after([call(1, "confirmed"), stop()]);
    let approve = || at_gate(Decision::approve());
    check(&case, [approve(), call(1, "confirmed")], "call_began -> go");
    check(&case, [approve(), call_with(1, "confirmed", "[]")], asks);
    check(&case, [approve(), call(1, "confirmed"), call(2, "confirmed")], asks);
    check(&case, [at_gate(Decision::approve().for_task()), call(2, "confirmed")], "call_began -> go");
    check(&case, [at_gate(Decision::reject()), call(1, "confirmed")], "-> error");
    check(&case, [approve(), at_gate(Decision::reject())], "refused: State");
    check(&case, [at_gate(Decision::answer("Yes."))], "refused: Form");
    check(&case, [given(Input::Decide { gate: 2, decision: Decision::approve() })], "refused: Missing");
}

#[test]
fn a_proposal_waits_at_its_gate_by_its_property_and_not_by_its_name() {
    check(&start(), [call(1, "proposal")], "proposal gate, suspended -> suspend");
    check(&start(), [call(1, "apply_proposal")], "call_began -> go");

    let case = start().after([call(1, "proposal"), stop()]);
    check(&case, [at_gate(Decision::approve()), call(1, "proposal")], "call_began -> go");
    check(&case, [at_gate(Decision::reject()), call(1, "proposal")], "-> result");
    check(&case, [at_gate(Decision::approve().for_task())], "refused: Form");
}

#[test]
fn a_channel_sends_only_what_was_approved_for_it() {
    check(&start(), [call(1, "sender")], "call_answered -> error");

    let approved_for = |channel: &str| {
        let mut dry_run = Answer::default();
        let parcel = Parcel { channel: channel.into(), destination: String::new(), arguments: json!({}) };
        dry_run.next = Next::Publish(vec![parcel]);
        let publishing = start_with(|setup| {
            setup.scenario.steps[0].publishes = true;
            setup.scenario.publish.channels = vec![channel.into()];
        });
        publishing.after([reply(Outcome::Answered(dry_run)), at_gate(Decision::approve())])
    };
    check(&approved_for("news"), [call(1, "sender")], "call_began -> go");
    check(&approved_for("news"), [call_with(1, "sender", "[]")], "call_answered -> error");
    check(&approved_for("other"), [call(1, "sender")], "call_answered -> error");
}

#[test]
fn a_grade_follows_from_a_tools_property_and_not_from_its_name() {
    for (tool, on_success, on_failure) in [
        ("plain", Grade::A, Grade::D),
        ("web_search", Grade::A, Grade::D),
        ("second_hand", Grade::B, Grade::D),
        ("ungraded", Grade::C, Grade::C),
    ] {
        let grade = |ending: Move| {
            let case = start().after([call(1, tool), ending, answer()]);
            case.task.board.latest("work").unwrap().grade
        };
        assert_eq!([grade(succeed(1)), grade(fail(1))], [Some(on_success), Some(on_failure)], "{tool}");
    }
}
