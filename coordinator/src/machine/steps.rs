//! A step's own state: where it stands, and the calls of its current round.

use std::collections::BTreeMap;

use guildhall_protocol::{
    Call, CallResult, Cost, Day, Effect, Extends, GatedCall, Millis, Prompt, Seq, Step, Text, item_of,
};

use super::forecast::Taken;
use super::item_list::List;
use super::publishing::Consent;

/// A task's steps by their ids. An item is found by its id too, but only the methods that say so go through all items.
#[derive(Clone, Debug, Default)]
pub struct Steps(BTreeMap<String, StepState>);

impl Steps {
    pub fn get(&self, id: &str) -> Option<&StepState> {
        match item_of(id) {
            Some((step, place)) => self.0.get(step)?.list.as_ref()?.steps.get(place),
            None => self.0.get(id),
        }
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut StepState> {
        match item_of(id) {
            Some((step, place)) => self.0.get_mut(step)?.list.as_mut()?.steps.get_mut(place),
            None => self.0.get_mut(id),
        }
    }

    pub fn get_or_add(&mut self, id: &str) -> &mut StepState {
        let order = self.0.len();
        self.0.entry(id.into()).or_insert_with(|| StepState { order, ..StepState::default() })
    }

    pub fn values(&self) -> impl Iterator<Item = &StepState> {
        self.0.values()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut StepState> {
        self.0.values_mut()
    }

    pub fn with_items(&self) -> impl Iterator<Item = &StepState> {
        self.values().flat_map(|step| step.list.iter().flat_map(|list| &list.steps).chain([step]))
    }

    pub fn change_with_items(&mut self, mut change: impl FnMut(&mut StepState)) {
        for step in self.values_mut() {
            step.list.iter_mut().flat_map(|list| &mut list.steps).for_each(&mut change);
            change(step);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct StepState {
    pub spec: Step,
    /// Breaks ties of priority in the order of the plan.
    pub order: usize,
    pub status: Status,
    pub planned_by: Option<String>,
    /// For a step that planned: the last step of its plan, which all the others are upstream of.
    pub last: Option<String>,
    pub deliveries: u32,
    pub round: u32,
    /// The next delivery goes on with the current round.
    pub mid_round: bool,
    pub round_began: Millis,
    /// Where the current round was first assigned.
    pub round_position: Seq,
    pub objections: Vec<Text>,
    /// Those of the current round.
    pub skills: Vec<String>,
    /// Boxed, since a map makes room for eleven at once and most steps have a few.
    pub calls: BTreeMap<u32, Box<CallState>>,
    pub approvals: BTreeMap<u32, Approval>,
    pub consent: Option<Box<Consent>>,
    /// How much evidence the task had when the current round began.
    pub evidence_seen: usize,
    /// The same for failed calls.
    pub failures_seen: usize,
    pub turn_allowance: Option<f64>,
    /// For a step that is done for each of some items, once it has listed them.
    pub list: Option<Box<List>>,
    /// For an item: the tools that a person has refused it, in any round.
    pub refused: Vec<String>,
    /// The task's working time when the current round began.
    pub worked_before: u64,
    /// What the calls of the current round have cost.
    pub taken: Taken,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Status {
    #[default]
    Pending,
    Done,
    Failed(Text),
    Skipped,
    /// A new plan left it out.
    Dropped,
}

#[derive(Clone, Debug)]
pub struct CallState {
    pub request: Call,
    pub extends: Option<Extends>,
    pub phase: Phase,
    /// The delivery and the number of the last attempt.
    pub attempt: (u32, u32),
    /// A person has approved it or given its result.
    pub decided: bool,
    pub edited: Option<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    /// It has no result, and may be attempted.
    Open,
    Running {
        reserved: Cost,
        day: Day,
        effect: Effect,
    },
    /// It may have had its effect. Only a person can settle or reopen it.
    Uncertain,
    Settled(CallResult),
}

/// A person's consent to exactly this call.
#[derive(Clone, Debug)]
pub struct Approval {
    pub call: GatedCall,
    pub preview: Option<Text>,
    pub edited: Option<Text>,
}

#[derive(Debug)]
pub enum Lookup {
    New,
    Unsettled,
    Settled(CallResult),
    /// The journal has this other request under the same number.
    Differs(Call),
}

impl StepState {
    pub fn reopen(&mut self) {
        self.status = Status::Pending;
        self.mid_round = false;
        self.consent = None;
    }

    pub fn failure(&self) -> Option<&Text> {
        if let Status::Failed(reason) = &self.status { Some(reason) } else { None }
    }

    pub fn look_up(&self, number: u32, request: &Call) -> Lookup {
        let Some(call) = self.calls.get(&number) else { return Lookup::New };
        let recorded = self.prompt(number).map_or_else(|| call.request.clone(), Call::Model);
        match &call.phase {
            _ if recorded != *request => Lookup::Differs(recorded),
            Phase::Settled(result) => Lookup::Settled(result.clone()),
            _ => Lookup::Unsettled,
        }
    }

    /// Puts a prompt together again from the calls that it extends.
    pub fn prompt(&self, number: u32) -> Option<Prompt> {
        let model_call = |number: u32| match &**self.calls.get(&number)? {
            CallState { request: Call::Model(prompt), extends, .. } => Some((prompt, *extends)),
            _ => None,
        };
        let (own, mut extends) = model_call(number)?;
        let mut pieces = vec![own.messages.as_slice()];
        let mut wanted = usize::MAX;
        let mut later = number;
        while let Some(Extends { call, messages }) = extends.filter(|base| base.call < later) {
            let (base, further) = model_call(call)?;
            wanted = wanted.min(messages);
            let own_share = wanted.saturating_sub(further.map_or(0, |further| further.messages));
            pieces.push(base.messages.get(..own_share)?);
            extends = further;
            later = call;
        }
        let mut whole = own.clone();
        whole.messages = pieces.into_iter().rev().flatten().cloned().collect();
        Some(whole)
    }

    /// Takes from `prompt` the opening messages that the model call before it has too.
    pub fn shorten(&self, number: u32, prompt: &mut Prompt) -> Option<Extends> {
        let (call, base) = self.calls.range(..number).rev().find_map(|(call, _)| Some((*call, self.prompt(*call)?)))?;
        let messages = base.messages.iter().zip(&prompt.messages).take_while(|(old, new)| old == new).count();
        prompt.messages.drain(..messages);
        (messages > 0).then_some(Extends { call, messages })
    }

    pub fn is_item(&self) -> bool {
        item_of(&self.spec.id).is_some()
    }

    pub fn tool_calls(&self) -> usize {
        self.calls.values().filter(|call| matches!(call.request, Call::Tool { .. })).count()
    }

    pub fn turns(&self) -> usize {
        self.calls.values().filter(|call| matches!(call.request, Call::Model(_))).count()
    }
}

impl CallState {
    pub fn new(request: Call, extends: Option<Extends>) -> Self {
        Self { request, extends, phase: Phase::Open, attempt: (0, 0), decided: false, edited: None }
    }

    /// A tool call as it runs, which is a person's version if there is one.
    pub fn as_run(&self, call: u32) -> Option<GatedCall> {
        let Call::Tool { name, arguments } = &self.request else { return None };
        Some(GatedCall { call, tool: name.clone(), arguments: self.edited.as_ref().unwrap_or(arguments).clone() })
    }

    pub fn has_failed(&self) -> bool {
        matches!(&self.phase, Phase::Settled(result) if result.is_error())
    }
}
