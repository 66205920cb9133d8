//! One timer, set for the nearest deadline or timed publication.

use std::time::Duration;

use actix::{AsyncContext, Context};

use super::Coordinator;
use crate::machine::Input;

/// A timer does not count the time for which the machine slept, and the clock may be set.
const LONGEST_DELAY_MILLIS: u64 = 60_000;

impl Coordinator {
    pub(super) fn set_alarm(&mut self, context: &mut Context<Self>) {
        let timed = self.timed.first().filter(|_| self.stoppers.is_empty());
        let Some(&(nearest, _)) = self.deadlines.first().into_iter().chain(timed).min() else { return };
        if self.alarm.is_none_or(|(set_for, _)| nearest < set_for) {
            if let Some((_, alarm)) = self.alarm.take() {
                context.cancel_future(alarm);
            }
            let delay = Duration::from_millis(nearest.since(self.world.now()).clamp(1, LONGEST_DELAY_MILLIS));
            self.alarm = Some((nearest, context.run_later(delay, Self::on_alarm)));
        }
    }

    fn on_alarm(&mut self, context: &mut Context<Self>) {
        self.alarm = None;
        if self.outage().is_some() {
            return;
        }
        let now = self.world.now();
        let due: Vec<_> = self.deadlines.extract_if(.., |(deadline, _)| *deadline <= now).collect();
        for (_, id) in due {
            if let Some(live) = self.live.get_mut(&id) {
                live.armed = None;
            }
            self.run(id, Input::Tick, Vec::new(), None);
        }
        while let Some(&(_, id)) = self.timed.first().filter(|(at, _)| *at <= now && self.stoppers.is_empty()) {
            self.timed.pop_first();
            self.give(id, Input::Advance, None, context);
        }
        self.tidy(context);
    }
}
