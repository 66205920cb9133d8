//! One model call: its retries, its fallbacks, and the wait for a provider.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::select_all;
use guildhall_models::{Failure, Failures, ModelError, ModelReply, ModelRequest, Provider, Slot};
use guildhall_protocol::{
    Call, CallResult, Completion, Cost, Ending, Exchange, ModelSpec, Payload, Role, Terms, Text, WaitCause, Waiting,
};
use guildhall_tools::panic_message;

use super::Shared;
use super::drafting::Drafting;
use super::model_request::{load_pictures, request_to, reservations};
use super::permits::{Attempts, Began, Stopped};
use crate::team::lacks;

/// A shorter wait for a free slot is not worth a record.
const NOTABLE_QUEUE: Duration = Duration::from_secs(1);
const USUAL_BYTES_A_TOKEN: u32 = 4;

/// The models of one provider that may answer, in the order in which they are tried.
struct Source {
    provider: Arc<Provider>,
    models: Vec<(String, ModelSpec)>,
    failures: Failures,
}

pub async fn run(mut attempts: Attempts) -> Result<CallResult, Stopped> {
    if let Some(result) = attempts.recorded().await? {
        return Ok(result);
    }
    let cx = attempts.cx.clone();
    let mut reloads = cx.team.resources.subscribe();
    let mut sources = todays_sources(&cx).map_err(|missing| attempts.block(missing))?;
    let mut granted: Option<(Slot, usize)> = None;
    'sources: loop {
        let has_spare = sources.iter().map(|source| source.models.len()).sum::<usize>() > 1;
        let first = granted.as_ref().map_or(0, |(_, index)| *index);
        for source in &mut sources[first..] {
            let slot = match granted.take() {
                Some((slot, _)) => Some(slot),
                None => attempts.unless_stopped(enter(&cx, source)).await?,
            };
            let Some(slot) = slot else { continue };
            // Boxed, so that the many calls which wait for a slot do not each hold room for an attempt.
            match Box::pin(try_source(&mut attempts, source, slot, has_spare)).await? {
                Tried::Settled(result) => return Ok(result),
                Tried::Failed => {}
                Tried::RejectedBy(model) => {
                    source.models.remove(model);
                    source.failures = Failures::default();
                    sources.retain(|source| !source.models.is_empty());
                    continue 'sources;
                }
            }
        }
        let troubles: Vec<Waiting> = sources.iter().filter_map(|source| source.provider.trouble()).collect();
        if let Some(cause) = troubles.iter().map(|trouble| trouble.cause).min() {
            let reasons: Vec<&str> = troubles.iter().map(|trouble| trouble.reason.as_str()).collect();
            cx.line.tell(Payload::Waiting(Waiting { cause, reason: reasons.join("; ").into() }));
        }
        let first_back = select_all(sources.iter().map(|source| source.provider.wait(source.failures).boxed()));
        let back_or_mended = async {
            tokio::select! {
                biased;
                (slot, index, _) = first_back => Some((slot, index)),
                Ok(()) = reloads.changed() => None,
            }
        };
        granted = attempts.unless_stopped(back_or_mended).await?;
        if granted.is_none() {
            sources = todays_sources(&cx).map_err(|missing| attempts.block(missing))?;
        }
    }
}

/// The pinned model and today's fallbacks. There is at least one.
fn todays_sources(cx: &Shared) -> Result<Vec<Source>, String> {
    let resources = cx.team.resources();
    let briefing = &cx.assignment.briefing;
    let role = &briefing.step.role;
    let caps_money = resources.has_daily_cap || briefing.setup.limits.max_task_usd.is_some();
    let mut missing = format!("model for the role `{role}`");
    let mut sources: Vec<Source> = Vec::new();
    for model in cx
        .role()
        .and_then(|role| role.model.as_ref())
        .into_iter()
        .chain(resources.fallbacks.get(role).into_iter().flatten())
    {
        let known = [briefing.setup.models.get(model), resources.models.get(model)];
        let mut known = known.into_iter().flatten();
        let spec = known.clone().find(|spec| spec.is_priced()).or(known.next()).cloned().unwrap_or_default();
        let name = model.split_once('/').map_or("", |(provider, _)| provider);
        match (resources.providers.get(name), sources.iter_mut().find(|source| source.provider.name() == name)) {
            _ if caps_money && !spec.is_priced() => missing = format!("price for `{model}`, which a money cap needs"),
            (None, _) => missing = format!("provider `{name}`"),
            (_, Some(source)) => source.models.push((model.clone(), spec)),
            (Some(provider), None) => {
                let models = vec![(model.clone(), spec)];
                sources.push(Source { provider: provider.clone(), models, failures: Failures::default() })
            }
        }
    }
    if sources.is_empty() { Err(lacks(&missing)) } else { Ok(sources) }
}

async fn enter(cx: &Shared, Source { provider, failures, .. }: &Source) -> Option<Slot> {
    let mut entering = std::pin::pin!(provider.enter(*failures));
    if let Ok(slot) = tokio::time::timeout(NOTABLE_QUEUE, &mut entering).await {
        return slot;
    }
    tell_queued(cx, format!("a free slot at provider `{}`", provider.name()));
    entering.await
}

fn tell_queued(cx: &Shared, reason: String) {
    cx.line.tell(Payload::Waiting(Waiting { cause: WaitCause::Queue, reason: reason.into() }));
}

enum Tried {
    Settled(CallResult),
    /// It may be tried again later.
    Failed,
    /// The model at this index will never take the request, as when it is retired, and another is left to ask.
    RejectedBy(usize),
}

async fn try_source(
    attempts: &mut Attempts,
    source: &mut Source,
    slot: Slot,
    has_spare: bool,
) -> Result<Tried, Stopped> {
    let Source { models, failures, .. } = source;
    let mut last_error = None;
    for (index, (model, spec)) in models.iter().enumerate() {
        for tries in 1.. {
            // An item that fails can be retried later, and must not keep the others' answers from being delivered.
            let is_item = attempts.cx.assignment.briefing.item.is_some();
            let is_last_chance = failures.is_hopeless() || (is_item && failures.is_suspect());
            let tried = match attempt(attempts, &slot, Target { model, spec, has_spare, is_last_chance }).await? {
                Ok(result) => Tried::Settled(result),
                Err(error) if error.failure == Failure::Rejected => Tried::RejectedBy(index),
                Err(error) => {
                    let error = last_error.insert(error);
                    let jitter = attempts.cx.team.world.jitter();
                    let Some(delay) = slot.retry_in(error, tries, jitter, failures) else { break };
                    attempts.unless_stopped(tokio::time::sleep(delay)).await?;
                    continue;
                }
            };
            // Giving up on a request does not show that the provider is well.
            let has_given_up =
                is_last_chance && matches!(tried, Tried::RejectedBy(_) | Tried::Settled(CallResult::Error(_)));
            if !has_given_up {
                slot.answered();
            }
            return Ok(tried);
        }
    }
    if let Some(error) = last_error {
        slot.failed(&error, failures);
    }
    Ok(Tried::Failed)
}

/// The model that one attempt asks.
struct Target<'a> {
    model: &'a str,
    spec: &'a ModelSpec,
    /// Whether another model is left to ask if this one turns the request down.
    has_spare: bool,
    /// Whether one more failure counts as turning it down.
    is_last_chance: bool,
}

/// The call's result, or an error that may pass.
async fn attempt(
    attempts: &mut Attempts,
    slot: &Slot,
    target: Target<'_>,
) -> Result<Result<CallResult, ModelError>, Stopped> {
    let cx = attempts.cx.clone();
    let Target { model, spec, .. } = &target;
    let (briefing, Call::Model(prompt), Some(role)) = (&cx.assignment.briefing, &attempts.request, cx.role()) else {
        return Err(Stopped);
    };
    let mut request = request_to(spec, &briefing.setup, &briefing.step.role, &briefing.step.id, prompt);
    request.model = model.split_once('/').map_or(*model, |(_, name)| name).into();
    let (reserve, least) = reservations(spec, role, prompt, &request);
    let booked = reserve.input_tokens / USUAL_BYTES_A_TOKEN;
    let loaded = load_pictures(&mut request, &cx.blobs()).await;
    loaded.map_err(|fault| attempts.block(format!("a picture cannot be read from the store: {fault}")))?;
    let turn = slot.book(booked);
    if turn >= NOTABLE_QUEUE {
        tell_queued(&cx, format!("its turn under the rate limit of `{model}`"));
    }
    if !turn.is_zero() {
        attempts.unless_stopped(tokio::time::sleep(turn)).await?;
    }
    match attempts.begin(Terms::Model { model: model.to_string(), reserve, least }).await? {
        Began::Go(go) => request.max_tokens = go.max_tokens.unwrap_or(request.max_tokens),
        Began::Answered(result) => return Ok(Ok(result)),
    }
    let drafting = Drafting::of(&cx, &mut request);
    let answer = attempts.unless_halted(ask(&cx, slot, model, &request)).await?;
    let reply = match answer {
        Ok(reply) => reply,
        Err(error) => return record_failure(attempts, error, target).await,
    };
    drafting.inspect(|drafting| drafting.finish());
    slot.used_more(reply.usage.map_or(0, |(input, output)| input.saturating_add(output).saturating_sub(booked)));
    let spent = cost(spec, &reply);
    let exchange = exchange(&reply, &request, role, spec);
    let mut completion = masked(reply.completion, |text| cx.team.secrets.mask(text));
    completion.exchange = Some(exchange.into());
    let result = CallResult::Completion(completion);
    attempts.finish(Ending::Settled(result.clone()), spent).await.map(|()| Ok(result))
}

async fn ask(cx: &Shared, slot: &Slot, model: &str, request: &ModelRequest) -> Result<ModelReply, ModelError> {
    let client = slot.model();
    let answer = AssertUnwindSafe(async { client.complete(request).await }).catch_unwind().map(|answer| {
        answer.unwrap_or_else(|panic| {
            Err(ModelError::new(Failure::Rejected, format!("it panicked: {}", panic_message(&*panic))))
        })
    });
    if !slot.is_probe() {
        return answer.await;
    }
    // A probe belongs to the outage, which is not working time. So the cap on working time would not end it.
    tell_queued(cx, format!("an answer from `{model}`, which was down"));
    let limit = Duration::from_secs(cx.assignment.briefing.setup.limits.max_task_seconds);
    let late = |_| Err(ModelError::new(Failure::Interrupted, "no answer came"));
    tokio::time::timeout(limit, answer).await.unwrap_or_else(late)
}

async fn record_failure(
    attempts: &mut Attempts,
    mut error: ModelError,
    Target { model, spec, has_spare, is_last_chance }: Target<'_>,
) -> Result<Result<CallResult, ModelError>, Stopped> {
    let team = &attempts.cx.team;
    error.message = team.secrets.mask(error.message).to_string();
    let spent = match &error.billed {
        Some(reply) => cost(spec, reply),
        None => (error.failure != Failure::Interrupted).then(Cost::default),
    };
    if is_last_chance && error.may_be_the_requests_own() {
        error.failure = Failure::Rejected;
        error.message += "; the provider answers other requests, and keeps failing on this one";
    } else if error.failure == Failure::Rejected
        && let Some(notice) = spec.retirement_notice(team.world.now().utc_date(), 0)
    {
        error.message = format!("it {notice} ({})", error.message);
    }
    let said = Text::from(format!("{model}: {error}"));
    let (ending, outcome) = match error.failure {
        Failure::Overflow => settled(CallResult::Overflow(said)),
        Failure::Rejected if !has_spare => settled(CallResult::Error(said)),
        Failure::Interrupted => (Ending::Lost(said), Err(error)),
        _ => (Ending::Void(said), Err(error)),
    };
    attempts.finish(ending, spent).await.map(|()| outcome)
}

fn settled(result: CallResult) -> (Ending, Result<CallResult, ModelError>) {
    (Ending::Settled(result.clone()), Ok(result))
}

/// `None` if the server reported no usage.
fn cost(spec: &ModelSpec, reply: &ModelReply) -> Option<Cost> {
    reply.usage.map(|(input, output)| spec.cost(input, output, reply.cache))
}

fn exchange(reply: &ModelReply, request: &ModelRequest, role: &Role, spec: &ModelSpec) -> Exchange {
    let as_given =
        || Exchange { max_tokens: request.max_tokens, temperature: request.temperature, ..Exchange::default() };
    let sent = reply.exchange.clone().unwrap_or_else(as_given);
    let input_tokens = reply.usage.map(|(input, _)| input);
    // A client sends less than it was given when the server has refused more.
    let may_rise = reply.completion.truncated && role.max_tokens.is_none() && sent.max_tokens == request.max_tokens;
    let higher_limit = spec.higher_output_limit(sent.max_tokens, input_tokens.unwrap_or(0)).filter(|_| may_rise);
    Exchange { input_tokens, higher_limit, ..sent }
}

fn masked(mut completion: Completion, mask: impl Fn(&Text) -> Text) -> Completion {
    completion.text = mask(&completion.text);
    for text in [&mut completion.reasoning, &mut completion.opaque, &mut completion.unusable].into_iter().flatten() {
        *text = mask(text);
    }
    completion.tool_calls.iter_mut().for_each(|call| call.arguments = mask(&call.arguments));
    completion
}
