//! What a task has used and reserved, and whether one more call fits.

use std::collections::BTreeMap;

use guildhall_protocol::text::some;
use guildhall_protocol::{Call, Cap, Cost, Day, Millis, Subject, Usage, Usd};

use super::steps::StepState;
use super::{Moves, Task};

#[derive(Clone, Debug, Default)]
pub struct Meter {
    usage: Usage,
    spent: Usd,
    reserved: Usd,
    reserved_tokens: u64,
    /// Spent or reserved, by the day on which the attempt began.
    by_day: BTreeMap<Day, Usd>,
    pub worked_millis: u64,
    /// The tool calls of items, which count for each item and not for the task.
    item_tool_calls: u64,
    /// Caps as a person has raised them.
    pub allowances: BTreeMap<Cap, f64>,
}

impl Meter {
    pub fn begin(&mut self, request: &Call, reserve: Cost, day: Day, is_for_item: bool) {
        self.item_tool_calls += u64::from(is_for_item && matches!(request, Call::Tool { .. }));
        self.usage.model_calls += u64::from(matches!(request, Call::Model(_)));
        self.usage.tool_calls += u64::from(matches!(request, Call::Tool { .. }));
        self.reserved = self.reserved + reserve.usd;
        self.reserved_tokens += reserve.tokens();
        self.charge(day, reserve.usd);
    }

    pub fn finish(&mut self, reserved: Cost, spent: Cost, day: Day) {
        self.reserved = self.reserved - reserved.usd;
        self.reserved_tokens = self.reserved_tokens.saturating_sub(reserved.tokens());
        self.spent = self.spent + spent.usd;
        self.usage.input_tokens += u64::from(spent.input_tokens);
        self.usage.output_tokens += u64::from(spent.output_tokens);
        self.usage.cached_tokens += u64::from(spent.cached_tokens);
        self.usage.estimated_tokens += if spent.estimated { spent.tokens() } else { 0 };
        self.usage.cost_usd = self.spent.into();
        self.charge(day, spent.usd - reserved.usd);
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    fn charge(&mut self, day: Day, change: Usd) {
        if change != Usd::default() {
            let total = self.by_day.entry(day).or_default();
            *total = *total + change;
        }
    }
}

impl Task {
    /// Money spent or reserved on each day, and how much of it is only reserved.
    pub fn charges(&self) -> (&BTreeMap<Day, Usd>, Usd) {
        (&self.meter.by_day, self.meter.reserved)
    }

    /// How much of each of its own caps the task needs as it stands, reservations included.
    pub fn draws(&self) -> [(Cap, f64); 5] {
        let meter = &self.meter;
        let usage = self.meter.usage;
        let out = || self.out.keys().filter_map(|id| self.steps.get(id));
        let of_an_item = out().filter(|step| step.is_item()).map(StepState::tool_calls).max().unwrap_or(0);
        [
            (Cap::Turns, self.steps.values().chain(out()).map(StepState::turns).max().unwrap_or(0) as f64),
            (Cap::ToolCalls, (usage.tool_calls - meter.item_tool_calls).max(of_an_item as u64) as f64),
            (Cap::Seconds, meter.worked_millis as f64 / 1000.0),
            (Cap::Tokens, (usage.input_tokens + usage.output_tokens + meter.reserved_tokens) as f64),
            (Cap::Usd, (meter.spent + meter.reserved).into()),
        ]
    }

    /// When the working time runs out, if the task goes on as it does now.
    pub fn deadline(&self) -> Option<Millis> {
        let can_be_halted = self.out.values().any(|out| !out.halted);
        (self.is_working() && can_be_halted).then(|| Millis(self.updated_at.0.saturating_add(self.millis_left())))
    }

    /// Queues, gates, outages and downtime are not working time.
    pub(super) fn is_working(&self) -> bool {
        self.out.keys().any(|step| !self.waiting.contains_key(step))
    }

    pub(super) fn millis_left(&self) -> u64 {
        let allowance = self.allowance(Cap::Seconds, self.limits().max_task_seconds as f64);
        ((allowance * 1000.0) as u64).saturating_sub(self.meter.worked_millis)
    }

    fn allowance(&self, cap: Cap, configured: f64) -> f64 {
        self.meter.allowances.get(&cap).map_or(configured, |granted| granted.max(configured))
    }
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Room {
    Enough,
    /// It depends on what the calls in flight turn out to cost.
    Later,
    /// A `budget` gate is open.
    None,
}

/// One cap's figures, in its own unit.
pub struct Demand {
    pub cap: Cap,
    pub configured: f64,
    pub allowance: f64,
    pub used: f64,
    pub reserved: f64,
    pub needed: f64,
}

impl Demand {
    pub fn new(task: &Task, cap: Cap, configured: f64, used: f64, needed: f64) -> Self {
        Self { cap, configured, allowance: task.allowance(cap, configured), used, reserved: 0.0, needed }
    }

    fn room(&self) -> Room {
        // Money is in whole billionths, so this margin forgives only the rounding of a sum.
        let fits = |total: f64| total <= self.allowance + 1e-10;
        match self.used + self.needed {
            total if fits(total + self.reserved) => Room::Enough,
            total if fits(total) => Room::Later,
            _ => Room::None,
        }
    }
}

pub fn room_for_model(moves: &mut Moves, step: &StepState, is_new_turn: bool, reserve: Cost) -> Room {
    let turns = is_new_turn.then(|| {
        let demand =
            Demand::new(moves.task, Cap::Turns, moves.task.limits().max_turns.into(), step.turns() as f64, 1.0);
        Demand { allowance: step.turn_allowance.unwrap_or(0.0).max(demand.configured), ..demand }
    });
    let worst = turns.into_iter().chain(spending(moves, reserve)).rev().max_by_key(Demand::room);
    worst.map_or(Room::Enough, |demand| settle(moves, (demand.cap == Cap::Turns).then_some(&step.spec.id), &demand))
}

/// The largest reservation from `least` to `most` that the caps have room for, or else `least`. The two differ only in
/// their output tokens. Calls in flight do not count: it is better to wait for those than to cut this reply short.
pub fn fit_to_caps(moves: &Moves, least: Cost, most: Cost) -> Cost {
    let extra_tokens = f64::from(most.output_tokens.saturating_sub(least.output_tokens));
    let affordable = |(low, high): (Demand, Demand)| match high.room() {
        Room::Enough | Room::Later => extra_tokens,
        // One token less, so that rounding the price cannot pass the cap.
        Room::None => extra_tokens * (low.allowance - low.used - low.needed) / (high.needed - low.needed) - 1.0,
    };
    let tokens = spending(moves, least).zip(spending(moves, most)).map(affordable).fold(extra_tokens, f64::min).floor();
    if tokens >= extra_tokens {
        most
    } else if tokens <= 0.0 {
        least
    } else {
        let extra_usd = f64::from(most.usd - least.usd) * tokens / extra_tokens;
        Cost { output_tokens: least.output_tokens + tokens as u32, usd: least.usd + extra_usd.into(), ..least }
    }
}

/// What a reservation asks of each cap on tokens and money.
pub fn spending(moves: &Moves, reserve: Cost) -> impl DoubleEndedIterator<Item = Demand> + use<> {
    let task = moves.task;
    let meter = &moves.task.meter;
    let limits = moves.task.limits();
    let used = (meter.usage.input_tokens + meter.usage.output_tokens) as f64;
    let tokens = Demand {
        reserved: meter.reserved_tokens as f64,
        ..Demand::new(task, Cap::Tokens, limits.max_task_tokens as f64, used, reserve.tokens() as f64)
    };
    let money = limits.max_task_usd.map(|cap| Demand {
        reserved: meter.reserved.into(),
        ..Demand::new(task, Cap::Usd, cap, meter.spent.into(), reserve.usd.into())
    });
    let daily = moves.around.daily.map(|day| Demand {
        cap: Cap::DailyUsd,
        configured: day.cap.into(),
        allowance: day.cap.max(day.allowance).into(),
        used: day.spent.into(),
        reserved: day.reserved.into(),
        needed: reserve.usd.into(),
    });
    [Some(tokens), money, daily].into_iter().flatten()
}

pub fn room_for_tool(moves: &mut Moves) -> Room {
    let task = moves.task;
    let used = (task.meter.usage.tool_calls - task.meter.item_tool_calls) as f64;
    settle(moves, None, &Demand::new(task, Cap::ToolCalls, task.limits().max_tool_calls as f64, used, 1.0))
}

/// Why an item may make no further call of this kind. It fails rather than opening a gate, so that the others go on.
pub fn item_is_spent(task: &Task, item: &StepState, request: &Call) -> Option<String> {
    let (cap, used, most, unit) = match request {
        Call::Model(_) => (Cap::Turns, item.turns(), task.limits().max_turns.into(), "turn"),
        Call::Tool { .. } => (Cap::ToolCalls, item.tool_calls(), task.limits().max_tool_calls, "tool call"),
        Call::Read { .. } | Call::Board { .. } => return None,
    };
    (used as u64 >= most).then(|| format!("the item has used its {} ({cap})", some(most as f64, unit)))
}

pub fn check_time(moves: &mut Moves) {
    if moves.task.deadline().is_some_and(|deadline| deadline <= moves.around.now) {
        moves.halt_all();
        out_of_time(moves);
    }
}

pub fn out_of_time(moves: &mut Moves) {
    let demand = Demand::new(moves.task, Cap::Seconds, moves.task.limits().max_task_seconds as f64, 0.0, 0.0);
    open_gate(moves, None, &Demand { used: demand.allowance, ..demand });
}

fn settle(moves: &mut Moves, step: Option<&String>, demand: &Demand) -> Room {
    let room = demand.room();
    if room == Room::None {
        open_gate(moves, step, demand);
    }
    room
}

fn open_gate(moves: &mut Moves, step: Option<&String>, demand: &Demand) {
    let &Demand { cap, configured, allowance, used, needed, .. } = demand;
    let mut open = moves.task.gates.values().filter(|gate| gate.step.as_ref() == step);
    if open.any(|gate| matches!(gate.subject, Subject::Budget { cap: asked, .. } if asked == cap)) {
        return;
    }
    let amount = |amount: f64| match cap {
        Cap::Usd | Cap::DailyUsd => format!("${}", rounded_up(amount)),
        _ => some(amount, "token"),
    };
    let mut reason = match (cap, step) {
        (Cap::Seconds, _) => format!("the task has worked for its {} ({cap})", some(allowance, "second")),
        (Cap::ToolCalls, _) => format!("the task has made its {} ({cap})", some(allowance, "tool call")),
        (_, Some(step)) => format!("step `{step}` has used its {} ({cap})", some(allowance, "turn")),
        _ => format!(
            "of {} ({cap}), {} is used, and the next call may need up to {}",
            amount(allowance),
            amount(used),
            amount(needed)
        ),
    };
    // The configured amount may be too small for even one call, and granting it would only open this gate again.
    let lacking = used + needed - allowance;
    let grant = if lacking > configured { rounded_up(lacking) } else { configured };
    if lacking > configured {
        reason += &format!("; that takes a grant of at least {}", amount(lacking));
    }
    if cap == Cap::DailyUsd {
        reason += "; a grant holds for every task today";
    }
    let subject = Subject::Budget { cap, allowance, used, needed, grant, day: moves.around.now.day() };
    moves.open_gate(step.map(String::as_str), reason, subject);
}

/// To a hundredth of a cent.
pub fn rounded_up(amount: f64) -> f64 {
    (amount * 1e4).ceil() / 1e4
}

/// Other tasks' grants, a new configuration or a new day may have made room. Returns whether they have.
pub fn withdraw_daily_gates(moves: &mut Moves) -> bool {
    let daily = moves.around.daily;
    let fits = |needed: f64| daily.is_none_or(|day| day.spent + needed.into() <= day.cap.max(day.allowance));
    moves.withdraw_gates(
        |gate| matches!(gate.subject, Subject::Budget { cap: Cap::DailyUsd, needed, .. } if fits(needed)),
    );
    !moves.events.is_empty()
}
