//! The version on trial: what it covers, and how it fares.

use std::collections::BTreeSet;

use guildhall::Rollout;
use guildhall::api::{DiffConfig, GetOverview};
use maud::{Markup, html};

use super::actions::{Verb, button};
use crate::Problem;
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::{diff, words};

/// How far back tasks say which scenarios are in use.
const DAYS_OF_USE: u32 = 14;
/// A longer list is folded.
const SCENARIOS_NAMED: usize = 10;

pub async fn card(visitor: &Visitor, rollout: &Rollout) -> Result<Markup, Problem> {
    let diff = visitor.run(DiffConfig { from: None, to: None }).await?;
    let coverage = coverage(visitor, &rollout.scenarios).await?;
    let trial = [("trial", rollout.version.to_string())];
    let has_outcomes = rollout.old_tasks + rollout.new_tasks > 0;
    let figure = |written: String| {
        written.strip_suffix(" s").map_or(written.clone(), |count| t!(visitor, "seconds", count = count))
    };
    Ok(html! {
        section.card data-key={ "rollout " (rollout.version) } data-live {
            div.heading data-live {
                h2 { (t!(visitor, "on-trial", number = rollout.version, percent = rollout.percent)) }
                div.buttons {
                    (button(visitor, Verb::Promote, &t!(visitor, "promote"), &trial))
                    (button(visitor, Verb::RollBack, &t!(visitor, "roll-back"), &trial))
                }
            }
            div.stack { (coverage) }
            table.ledger {
                thead { tr { th { (t!(visitor, "measure")) } th { (t!(visitor, "version-state-in_force")) } th { (t!(visitor, "version-state-on_trial")) } } }
                tbody {
                    tr { td { (t!(visitor, "tasks")) } td { (rollout.old_tasks) } td { (rollout.new_tasks) } }
                    @for (comparison, [_, old, new]) in rollout.comparisons.iter().zip(rollout.in_words()) {
                        tr { td { (t!(visitor, format!("measure-{}", comparison.measure))) } td { (figure(old)) } td { (figure(new)) } }
                    }
                }
            }
            p.muted.small {
                @if rollout.has_enough_tasks { (t!(visitor, "not-worse")) }
                @else if has_outcomes { (t!(visitor, "too-few")) }
                @else { (t!(visitor, "no-outcomes")) }
                " " (t!(visitor, "rolls-back-itself"))
            }
            div { (diff::of_configuration(visitor, &diff)) }
            form.inline method="post" action=(visitor.url("/admin")) data-stay {
                (words::no_default_button())
                input type="hidden" name="trial" value=(rollout.version);
                (share_field(visitor, rollout.percent))
                button name="do" value="share" { (t!(visitor, "change-share")) }
            }
        }
    })
}

/// Names the scenarios that a change reaches, and warns if none of them is in use.
pub async fn coverage(visitor: &Visitor, scenarios: &BTreeSet<String>) -> Result<Markup, Problem> {
    let recent = visitor.run(GetOverview { days: DAYS_OF_USE }).await?.scenarios;
    let covered: u64 = scenarios.iter().filter_map(|name| recent.get(name)).sum();
    let others = recent.keys().filter(|name| !scenarios.contains(*name));
    Ok(html! {
        @let named = t!(visitor, "covers", scenarios = titles(visitor, scenarios));
        @if scenarios.len() <= SCENARIOS_NAMED { p { (named) } } @else {
            details { summary { (t!(visitor, "covers-many", count = scenarios.len())) } p { (named) } }
        }
        @if covered == 0 {
            p.notice.warn {
                (t!(visitor, "covers-nothing-used", days = DAYS_OF_USE))
                @if !recent.is_empty() { " " (t!(visitor, "does-not-cover", scenarios = titles(visitor, others))) }
            }
        } @else {
            p.muted.small { (t!(visitor, "covers-share", covered = covered, all = recent.values().sum::<u64>(), days = DAYS_OF_USE)) }
        }
    })
}

pub fn titles<'a>(visitor: &Visitor, scenarios: impl IntoIterator<Item = &'a String>) -> String {
    visitor.list(scenarios.into_iter().map(|name| visitor.scenario_title(name, None)))
}

pub fn share_field(visitor: &Visitor, percent: f64) -> Markup {
    html! {
        label.check {
            input type="number" name="percent" value=(percent) min="0.1" max="99.9" step="any" required;
            (t!(visitor, "percent-of-tasks"))
        }
    }
}
