//! A scenario's steps: those that its file has, and the reviews behind them.

use std::collections::BTreeSet;

use guildhall_protocol::{Error, FIGURES, FigureMode, PUBLISH, Scenario, Step, mark_item_sources};

use super::compile::Places;
use super::file::{File, Review, StepForm, Steps};
use super::{DELIVERABLE, actions, branches, flow, items, publishing};
use crate::suggest::did_you_mean;

const MAX_STEPS: usize = 1_000;
const RESERVED_IDS: [&str; 5] = [FIGURES, "rules", "review", "approval", PUBLISH];
/// The roles that the engine plays with code. A workflow's code steps are further ones.
pub const CODE_ROLES: [&str; 6] = ["checker", "rules", flow::PERSON, actions::ROLE, publishing::ROLE, flow::JOIN];

fn step(id: &str, role: &str, description: &str) -> Step {
    Step { id: id.into(), role: role.into(), description: description.into(), ..Step::default() }
}

/// The roles and the code that a step may name, as far as they change the rules for the step.
pub struct Performers<'a> {
    /// The roles that are like the Writer.
    pub writers: Vec<&'a str>,
    /// The roles that a host's own agent serves.
    pub hosts_agents: Vec<&'a str>,
    /// The names that `code` may have.
    pub code: Vec<&'a str>,
}

/// The steps; and those that the last would have to wait for, the writer first.
pub fn of(
    file: &File,
    scenario: &Scenario,
    review: &Review,
    performers: &Performers,
    places: &Places,
) -> Result<(Vec<Step>, Vec<String>), Error> {
    // A review's first input is the draft.
    let (mut steps, mut before) = match &file.steps {
        Steps::Routed => return Ok((vec![step("route", "router", "Choose a scenario.")], Vec::new())),
        Steps::Planned => {
            (vec![Step { plans: true, ..step("plan", "planner", "Plan the work.") }], vec!["plan".into()])
        }
        Steps::Graph(forms) => graph(forms, file, scenario, performers, places)?,
    };
    let mut all_rules = scenario.targets.iter().map(|target| &target.rules).chain([&scenario.rules]);
    let reviews = [
        (scenario.figures != FigureMode::Off, step(FIGURES, "checker", "Trace the draft's figures.")),
        (all_rules.any(|rules| rules.has_any_for_code()), step("rules", "rules", "Check lengths, sections and words.")),
        (review.by_model != Some(false), step("review", "reviewer", "Review the draft.")),
        (
            review.by_person,
            Step { is_gate: true, ..step("approval", "person", "a person accepts each draft of this scenario") },
        ),
    ];
    for (_, review) in reviews.into_iter().filter(|(is_wanted, _)| *is_wanted) {
        steps.push(Step { depends_on: before.clone(), reviews: true, ..review.clone() });
        before.push(review.id);
    }
    Ok((steps, before))
}

/// The steps; and the one that writes the deliverable, followed by those that come after it.
fn graph(
    forms: &[StepForm],
    file: &File,
    scenario: &Scenario,
    performers: &Performers,
    places: &Places,
) -> Result<(Vec<Step>, Vec<String>), Error> {
    if !(1..=MAX_STEPS).contains(&forms.len()) {
        return Err(places.of_whole(&format!("it has {} steps", forms.len()), format!("give 1 to {MAX_STEPS}")));
    }
    let is_writer = |role: &str| performers.writers.contains(&role);
    let mut steps: Vec<Step> = Vec::new();
    for form in forms {
        let mut step = checked(form, &steps, forms, places)?;
        branches::read(&mut step, form, &steps, places)?;
        actions::complete(&mut step, form, &steps, scenario, places)?;
        flow::complete(&mut step, form, &steps, file, performers, places)?;
        items::complete(&mut step, form, &steps, scenario, places)?;
        branches::check_sources(&step, form, &steps, performers, places)?;
        if form.schema.is_some() && is_writer(&step.role) && step.for_each.is_none() {
            return Err(places.fault(
                &form.id,
                "a writer's step has a `schema`",
                "give it a role that is like the executor",
            ));
        }
        steps.push(step);
    }
    mark_item_sources(&mut steps);
    let mut marked = forms.iter().enumerate().filter(|(_, form)| form.deliverable);
    let writer = marked
        .next()
        .map(|(place, _)| place)
        .or(steps
            .iter()
            .rposition(|step| is_writer(&step.role) && step.for_each.is_none() && step.conditions.is_empty()))
        .unwrap_or(steps.len() - 1);
    if let Some((_, second)) = marked.next() {
        return Err(places.fault(
            &second.id,
            "a second step writes the deliverable",
            "keep `deliverable = true` on one",
        ));
    }
    if let Some((_, form)) =
        forms.iter().enumerate().find(|(place, form)| *place != writer && form.id.get_ref() == DELIVERABLE)
    {
        return Err(places.fault(
            &form.id,
            "only the step that writes the deliverable may be called `draft`",
            "choose another id",
        ));
    }
    let picks_items = steps[writer].conditions.iter().all(|test| steps[writer].column_tested_by(test).is_some());
    let may_be_skipped = steps[writer].when.is_some() || !picks_items;
    if let Some(form) = forms.get(writer).filter(|form| form.optional || may_be_skipped || form.back_to.is_some()) {
        return Err(places.fault(
            &form.id,
            "the step that writes the deliverable has `when`, `optional` or `back_to`",
            "mark another with `deliverable = true`, or end the branches in a step with `code = \"join\"`",
        ));
    }
    steps[writer].output = Some(DELIVERABLE.into());
    let mut later = vec![steps[writer].id.clone()];
    for step in &steps[writer + 1..] {
        if step.depends_on.iter().any(|id| later.contains(id)) {
            later.push(step.id.clone());
        }
    }
    // Work that nothing else takes up goes to the writer, or it would be paid for and never seen.
    let used: BTreeSet<&String> = steps.iter().flat_map(|step| &step.depends_on).chain(&later).collect();
    let loose: Vec<String> = steps.iter().map(|step| &step.id).filter(|id| !used.contains(id)).cloned().collect();
    if let Some(lost) = loose.first().filter(|_| steps[writer].for_each.is_some()) {
        let fault = format!("this step's table is the deliverable, so the work of `{lost}` would be lost");
        return Err(places.fault(&forms[writer].id, fault, "end in a writer's step, or in one with `code = \"join\"`"));
    }
    steps[writer].depends_on.extend(loose);
    Ok((steps, later))
}

/// A step may depend only on those above it, so there can be no cycle.
fn checked(form: &StepForm, above: &[Step], all: &[StepForm], places: &Places) -> Result<Step, Error> {
    let id = form.id.get_ref();
    let role = form.role.as_ref().or(form.code.as_ref()).map_or(actions::ROLE, |role| role.get_ref());
    Step::check_id(id).map_err(|(fault, remedy)| places.fault(&form.id, fault, remedy))?;
    if RESERVED_IDS.contains(&id.as_str()) || matches!(role, "planner" | "reviewer" | "router") {
        let hint = "[review] and [publish] add those steps for you; for a Planner, write steps = \"planned\"";
        return Err(places.fault(
            &form.id,
            format!("the step `{id}` ({role}) has an id or a role that the engine keeps for itself"),
            hint,
        ));
    }
    if above.iter().any(|step| step.id == *id) {
        return Err(places.fault(&form.id, format!("the id `{id}` is used twice"), "give each step its own"));
    }
    if let Some(unknown) =
        form.depends_on.iter().flatten().find(|wanted| above.iter().all(|step| step.id != *wanted.get_ref()))
    {
        let hint = if all.iter().any(|other| other.id == *unknown) {
            "put that step above this one".into()
        } else {
            did_you_mean(unknown.get_ref(), all.iter().map(|other| other.id.get_ref().as_str()))
        };
        return Err(places.fault(unknown, format!("`{id}` depends on `{unknown}`, which is no step above it"), hint));
    }
    let ids: BTreeSet<String> = form.depends_on.iter().flatten().map(|id| id.get_ref().clone()).collect();
    let depends_on = ids.into_iter().collect();
    Ok(Step { depends_on, expected_output: form.expected_output.as_str().into(), ..step(id, role, &form.description) })
}
