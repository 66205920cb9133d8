//! What a step's items will take in all, judged by those that have ended. A cap that they would pass is asked about early.

use guildhall_protocol::text::some;
use guildhall_protocol::{Cap, Cost, Subject, Usd};

use super::Moves;
use super::caps::{self, Demand};
use super::item_list::List;
use super::steps::StepState;

/// So many items must have ended before the others are judged by them.
const LEAST_ITEMS: usize = 5;
/// A grant is this much of the estimate, since later items may take more.
const MARGIN: f64 = 1.25;
/// The draft and its review read no more of the answers than fill a context so often.
const CONTEXTS_TO_READ: f64 = 4.0;

/// What one item has taken, or several together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Taken {
    pub tokens: u64,
    pub usd: Usd,
    pub millis: u64,
    /// The largest reservation of one call.
    pub reserved: Cost,
}

impl Taken {
    pub fn add_call(&mut self, reserved: Cost, spent: Cost) {
        self.add(Self { tokens: spent.tokens(), usd: spent.usd, millis: 0, reserved });
    }

    fn add(&mut self, more: Self) {
        self.tokens += more.tokens;
        self.usd = self.usd + more.usd;
        self.millis += more.millis;
        self.reserved = std::cmp::max_by_key(self.reserved, more.reserved, Cost::tokens);
    }
}

/// The items of a step that have ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    items: usize,
    taken: Taken,
    /// A person has answered an estimate, and is not asked again until so many items have ended.
    quiet_until: usize,
}

impl Sample {
    pub fn items(&self) -> usize {
        self.items
    }

    pub fn add(&mut self, item: Taken) {
        self.items += 1;
        self.taken.add(item);
    }

    pub fn granted(&mut self) {
        self.quiet_until = 2 * self.items;
    }

    pub fn reopened(&mut self) {
        self.quiet_until = 0;
    }
}

/// Opens a `budget` gate for each cap that the items of a ready step would pass. Returns whether it has opened any.
pub fn warns(moves: &mut Moves, ready: &[&StepState]) -> bool {
    let task = moves.task;
    let lists = ready.iter().filter_map(|step| task.list_of(step));
    let mut judged = lists.filter(|(_, list, _)| list.sample.items >= LEAST_ITEMS.max(list.sample.quiet_until));
    judged.any(|(step, list, _)| {
        let seconds = Demand::new(task, Cap::Seconds, task.limits().max_task_seconds as f64, 0.0, 0.0);
        let seconds = Demand { used: task.worked_millis() as f64 / 1000.0, ..seconds };
        let opened = moves.events.len();
        for demand in caps::spending(moves, Cost::default()).chain([seconds]) {
            ask_if_short(moves, &step.spec.id, list, &demand);
        }
        moves.events.len() > opened
    })
}

fn ask_if_short(moves: &mut Moves, step: &str, list: &List, &Demand { cap, allowance, used, .. }: &Demand) {
    let Sample { items, taken, .. } = list.sample;
    let side_by_side = (moves.task.limits().max_parallel_steps as usize).clamp(1, list.steps.len().max(1));
    let (so_far, reserved): (f64, f64) = match cap {
        Cap::Usd | Cap::DailyUsd => (taken.usd.into(), taken.reserved.usd.into()),
        Cap::Seconds => (taken.millis as f64 / 1000.0 / side_by_side as f64, 0.0),
        _ => (taken.tokens as f64, taken.reserved.tokens() as f64),
    };
    let needed = so_far / items as f64 * list.open.len() as f64;
    if needed == 0.0 || used + needed <= allowance {
        return;
    }
    let rounded = |amount: f64| if cap.is_money() { caps::rounded_up(amount) } else { amount.ceil() };
    let in_words = |amount: f64| match cap {
        Cap::Usd | Cap::DailyUsd => format!("${}", rounded(amount)),
        Cap::Seconds => some(rounded(amount), "second"),
        _ => some(rounded(amount), "token"),
    };
    let progress = list.progress();
    let reason = format!(
        "step `{step}` has done {} of {} items. At that rate the rest will need about {}, and of {} ({cap}) {} is used{}",
        progress.finished,
        progress.total,
        in_words(needed),
        in_words(allowance),
        in_words(used),
        if cap == Cap::DailyUsd { "; a grant holds for every task today" } else { "" }
    );
    // The steps that follow read the answers again, and even the last call must first reserve all that it could cost.
    let setup = moves.task.setup();
    let context = setup.scenario.roles.keys().map(|role| setup.input_tokens(role)).max().unwrap_or(0) as f64;
    let all_tokens = taken.tokens as f64 / items as f64 * list.steps.len() as f64;
    let reading = so_far / taken.tokens.max(1) as f64 * all_tokens.min(context * CONTEXTS_TO_READ);
    let grant = rounded(used + needed * MARGIN + reserved + reading - allowance);
    moves.open_gate(None, reason, Subject::Budget { cap, allowance, used, needed, grant, day: moves.around.now.day() });
}
