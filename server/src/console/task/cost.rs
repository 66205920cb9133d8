//! What one task has cost, in all and by step.

use std::collections::BTreeMap;

use guildhall::Event;
use guildhall_protocol::{self as protocol, Spending};
use maud::{Markup, html};

use super::Reading;
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::words::{about, count, money};

/// In the order in which the steps first spent something.
fn by_step(log: &[Event]) -> Vec<(&str, Spending)> {
    let mut steps: Vec<(&str, Spending)> = Vec::new();
    let mut places = BTreeMap::new();
    for event in log {
        match &event.record().event {
            // What came before was the parent's to pay.
            protocol::Event::Forked { .. } => (steps, places) = Default::default(),
            protocol::Event::CallFinished { step, spent, .. } if spent.tokens() > 0 => {
                let step = protocol::without_item(step);
                let place = *places.entry(step).or_insert(steps.len());
                if place == steps.len() {
                    steps.push((step, Spending::default()));
                }
                steps[place].1 += Spending::of_attempt(*spent, false);
            }
            _ => {}
        }
    }
    steps
}

pub fn card(visitor: &Visitor, Reading { task, log, .. }: &Reading) -> Markup {
    let usage = task.usage;
    let is_estimated = usage.estimated_tokens > 0;
    let has_prices = usage.cost_usd > 0.0;
    let steps = by_step(log);
    html! {
        section.card data-key="cost" {
            h2 { (t!(visitor, "cost")) }
            dl.numbers {
                div { dt { (t!(visitor, "money")) } dd { (about(money(usage.cost_usd), is_estimated)) } }
                div { dt { (t!(visitor, "tokens")) } dd { (about(count(usage.input_tokens + usage.output_tokens), is_estimated)) } }
                div { dt { (t!(visitor, "model-calls")) } dd { (usage.model_calls) } }
                div { dt { (t!(visitor, "tool-calls")) } dd { (usage.tool_calls) } }
                div { dt { (t!(visitor, "revisions")) } dd { (task.revisions) } }
                div { dt { (t!(visitor, "elapsed")) } dd { (visitor.duration(task.updated_at.since(task.created_at))) } }
            }
            @if !steps.is_empty() {
                table.ledger {
                    thead { tr { th { (t!(visitor, "step")) } th { (t!(visitor, "tokens")) } @if has_prices { th { (t!(visitor, "money")) } } } }
                    tbody {
                        @for (step, spent) in steps {
                            @let is_estimated = spent.estimated_tokens > 0;
                            tr {
                                td { (visitor.name("step", step)) }
                                td { (about(count(spent.tokens()), is_estimated)) }
                                @if has_prices { td { (about(money(spent.dollars()), is_estimated)) } }
                            }
                        }
                    }
                }
                @if !has_prices { p.muted.small { (t!(visitor, "no-prices")) } }
            }
            @if is_estimated {
                p.muted.small { (t!(visitor, "estimate", count = count(usage.estimated_tokens))) }
            }
        }
    }
}
