//! From a scenario file to the setup that its tasks are pinned to.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use guildhall_protocol::{
    Error, Input, Limits, REPORT_PROBLEM, Role, Rules, Scenario, Setup, Target, WHOLE, channel_tool, same_name,
};
use toml::Spanned;

use super::file::{File, InputForm, Review, SampleForm, StepForm, Steps};
use super::listing::Sample;
use super::roles::{BUILT_IN, Cast, Casting};
use super::{DELIVERABLE, LoadedScenario, ScenarioSource, actions, flow, labels, publishing, steps};
use crate::settings::{from_toml, numbers, place};
use crate::suggest::did_you_mean;

/// Says where in the file a fault is.
pub(super) struct Places<'a> {
    text: &'a str,
    file: String,
}

impl Places<'_> {
    pub fn fault<T>(&self, at: &Spanned<T>, message: impl AsRef<str>, hint: impl Into<String>) -> Error {
        Error::config(format!("{}: {}", place(self.text, &self.file, at.span().start), message.as_ref()), hint)
    }

    pub fn of_whole(&self, message: &str, hint: impl Into<String>) -> Error {
        self.fault(&Spanned::new(0..0, ()), message, hint)
    }
}

pub(super) fn scenario(name: &str, source: ScenarioSource, casting: &mut Casting) -> Result<LoadedScenario, Error> {
    let file = source.path.as_ref().map_or(format!("{name}.toml"), |path| path.display().to_string());
    // The parser keeps a carriage return inside a long string.
    let text = source.text.replace("\r\n", "\n");
    let places = Places { text: &text, file };
    let file: File = from_toml(places.text, &places.file)?;
    if let Some(other) = file.name.as_ref().filter(|written| !same_name(written.get_ref(), name)) {
        return Err(places.fault(
            other,
            format!("the file names the scenario `{name}`"),
            "rename the file, or remove this line",
        ));
    }
    let config = &casting.given.config;
    let configured = config.scenarios.get(name).cloned().unwrap_or_default();
    let limits = limits(&file, &config.limits, &places)?;
    let unwritten = Spanned::new(0..0, Review::default());
    let review = file.review.as_ref().unwrap_or(&unwritten);
    let publish = publishing::of(name, file.publish.as_ref(), casting, &places)?;
    let mut rules = review.get_ref().over(&Rules::default());
    for (_, heading) in file.publish.iter().flat_map(|form| &form.sections.0) {
        if heading != WHOLE && !rules.sections.contains(heading) {
            rules.sections.push(heading.clone());
        }
    }
    let rules = sound(rules, review, &places)?;
    let mut scenario = Scenario {
        name: name.into(),
        description: file.description.clone(),
        brief: configured.brief.as_ref().unwrap_or(&file.brief).trim().into(),
        figures: configured.figures.unwrap_or(file.figures),
        deliverable: DELIVERABLE.into(),
        final_role: "writer".into(),
        inputs: file.inputs.0.iter().map(|(name, form)| input(name, form, &places)).collect::<Result<_, _>>()?,
        publish,
        ..Scenario::default()
    };
    for (name, form) in &file.targets.0 {
        let rules = sound(form.over(&rules), name, &places)?;
        scenario.targets.push(Target { name: name.get_ref().clone(), brief: form.brief.trim().into(), rules });
    }
    scenario.rules = rules;
    let goal = file.goal.as_ref().map(|goal| template(goal, &scenario.inputs, &places)).transpose()?;
    let cast = cast(&file, review.get_ref(), &limits, casting, &places)?;
    let performers = steps::Performers {
        writers: cast.iter().filter(|(_, cast)| cast.kind == "writer").map(|(name, _)| name.as_str()).collect(),
        hosts_agents: casting.given.agents.keys().map(String::as_str).collect(),
        code: casting.known_code(),
    };
    let (own_steps, before_publishing) = steps::of(&file, &scenario, review.get_ref(), &performers, &places)?;
    scenario.steps = own_steps;
    let is_routed = matches!(file.steps, Steps::Routed);
    let last = publishing::step(before_publishing, file.publish.as_ref(), &scenario, &places)?;
    if !is_routed && !casting.channels.all.is_empty() {
        scenario.steps.push(last);
    }
    let forms = if let Steps::Graph(forms) = &file.steps { forms.as_slice() } else { &[] };
    let no_step_tool = actions::check_tools(forms, casting.toolbox, &places)?;
    let lacks = |form: &&StepForm| match (&form.tool, form.model_role()) {
        (Some(tool), _) => casting.toolbox.behind(tool.get_ref()).is_err(),
        (_, role) => role.and_then(|role| cast.get(role.get_ref())).is_some_and(|cast| cast.role.skills.is_empty()),
    };
    let unsupplied = forms.iter().filter(|form| form.optional && form.needs.is_some()).filter(lacks);
    flow::leave_out(&mut scenario.steps, &unsupplied.map(|form| form.id.get_ref()).collect::<Vec<_>>());
    let fault = |of: fn(&Cast) -> &Option<Error>| cast.values().find_map(|cast| of(cast).clone());
    let no_model = fault(|cast| &cast.no_model);
    let no_tool = fault(|cast| &cast.no_tool).or(no_step_tool);
    scenario.roles = cast.into_iter().map(|(name, cast)| (name, cast.role)).collect();
    complete_roles(&mut scenario, casting);
    let is_used = |name: &String| scenario.roles.values().any(|role| role.tools.contains(name));
    let tools =
        casting.toolbox.tools.iter().filter(|(name, _)| !casting.toolbox.by_name_only.contains(*name) || is_used(name));
    let tools = tools.map(|(_, tool)| tool).chain(casting.channels.all.values().map(|channel| &channel.tool));
    let tools = tools.map(|tool| (tool.spec().name.clone(), Arc::new(tool.spec().clone()))).collect();
    let sample = file.sample.as_ref().map(|form| sample(form, &scenario, goal.is_some(), &places)).transpose()?;
    // With another scenario's models in it, a change to that scenario would be a change to this one too.
    let mut models = casting.models.clone();
    let is_named = |model: &String| scenario.roles.values().any(|role| role.model.as_ref() == Some(model));
    models.retain(|model, _| casting.given.config.models.contains_key(model) || is_named(model));
    let skills = casting.skills.by_name.clone();
    let setup = Setup { scenario, limits, tools, models, skills, ..Setup::default() };
    let labels = labels::own(name, &file);
    Ok(LoadedScenario {
        languages: labels::translations(&file, &labels, &places)?,
        labels,
        choices_from: actions::choice_tools(&file, casting.toolbox, &places)?,
        is_housekeeping: file.housekeeping,
        setup,
        source,
        goal,
        sample,
        no_model,
        no_tool,
        is_routed,
        by_name_only: file.by_name_only,
        pinned: OnceLock::new(),
    })
}

/// The roles that have a model.
fn cast(
    file: &File,
    review: &Review,
    limits: &Limits,
    casting: &mut Casting,
    places: &Places,
) -> Result<BTreeMap<String, Cast>, Error> {
    let implied = |name: &str| Spanned::new(0..0, name.to_owned());
    let own = || file.roles.0.iter().map(|(name, _)| name.clone());
    let mut names: Vec<Spanned<String>> = match &file.steps {
        Steps::Routed => vec![implied("router")],
        Steps::Planned => {
            let added = casting.added_roles().map(String::as_str);
            let own = own().filter(|name| !BUILT_IN.contains_key(name.get_ref()));
            own.chain(["planner", "executor", "writer"].into_iter().chain(added).map(implied)).collect()
        }
        Steps::Graph(steps) => steps.iter().filter_map(|step| step.model_role().cloned()).collect(),
    };
    let is_reviewed = review.by_model != Some(false) && !matches!(file.steps, Steps::Routed);
    if is_reviewed {
        names.push(implied("reviewer"));
    }
    let mut cast = BTreeMap::new();
    for name in &names {
        let table = file.roles.0.iter().find(|(own, _)| own == name);
        if table.is_none() && !casting.knows(name.get_ref()) {
            let known: Vec<String> =
                own().map(Spanned::into_inner).chain(["executor", "writer"].map(Into::into)).collect();
            let hint =
                format!("{} (Or add [roles.{name}].)", did_you_mean(name.get_ref(), known.iter().map(String::as_str)));
            return Err(places.fault(name, format!("there is no role `{name}`"), hint));
        }
        let at = table.map_or(name, |(name, _)| name);
        let faulty = |error: Error| places.fault(at, format!("the role `{name}`: {}", error.message()), error.hint());
        table.map_or(Ok(()), |(_, spec)| numbers::check_role(spec)).map_err(faulty)?;
        if casting.is_code(name.get_ref()) {
            return Err(faulty(Error::config("a step that is code has this name", "choose another")));
        }
        cast.insert(
            name.get_ref().clone(),
            casting.cast(name.get_ref(), table.map(|(_, spec)| spec), limits).map_err(faulty)?,
        );
    }
    match own().find(|name| !cast.contains_key(name.get_ref())) {
        Some(unused) => {
            Err(places.fault(&unused, format!("no step has the role `{unused}`"), "give it a step, or remove it"))
        }
        None => Ok(cast),
    }
}

fn complete_roles(scenario: &mut Scenario, casting: &Casting) {
    for step in scenario.steps.iter().filter(|step| casting.is_code(&step.role) && !step.is_gate) {
        let code = Role { agent: step.role.clone(), is_plain_code: true, ..Role::default() };
        let tools = &mut scenario.roles.entry(step.role.clone()).or_insert(code).tools;
        if let Some(tool) = &step.tool
            && !tools.contains(tool)
        {
            tools.push(tool.clone());
        }
        if step.publishes {
            tools.extend(casting.channels.all.keys().map(|channel| channel_tool(channel)));
        }
    }
    // A writer reports a problem in order to send an earlier step back.
    if let [first, ..] = scenario.steps.as_slice()
        && first.key() == DELIVERABLE
        && let Some(writer) = scenario.roles.get_mut(&first.role).filter(|role| role.agent == "writer")
    {
        writer.tools.retain(|tool| tool != REPORT_PROBLEM);
    }
}

fn sample(form: &Spanned<SampleForm>, scenario: &Scenario, has_goal: bool, places: &Places) -> Result<Sample, Error> {
    let SampleForm { goal, target, inputs } = form.get_ref();
    let inputs = inputs.iter().map(|(name, value)| (name.clone(), as_written(value).into())).collect();
    let read =
        scenario.read_inputs(&inputs).map_err(|(fault, _)| places.fault(form, fault, "mend the sample's `inputs`"))?;
    let target = crate::new_task::target(scenario, target.as_deref())
        .map_err(|error| places.fault(form, error.message(), error.hint()))?;
    if goal.is_none() && !has_goal {
        return Err(places.fault(form, "the sample has no goal, and neither has the scenario", "add `goal` to either"));
    }
    Ok(Sample {
        goal: goal.clone(),
        target,
        inputs: read.into_iter().map(|(name, value)| (name, value.to_string())).collect(),
    })
}

pub fn as_written(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn input(name: &Spanned<String>, form: &InputForm, places: &Places) -> Result<Input, Error> {
    let mut input = Input::default();
    input.name = name.get_ref().clone();
    input.description = form.description.clone();
    input.kind = form.kind;
    input.choices = form.choices.iter().map(as_written).collect();
    input.required = form.required.unwrap_or(true) && form.default.is_none();
    if input.name.trim().is_empty() || input.name.contains(['=', '{', '}']) {
        return Err(places.fault(name, format!("`{name}` cannot name an input"), "use letters, digits and `_`"));
    }
    if let Some(default) = &form.default {
        let read = input.read(&as_written(default.get_ref()));
        input.default = Some(read.map_err(|(message, hint)| places.fault(default, message, hint))?);
    }
    Ok(input)
}

fn template(goal: &Spanned<String>, inputs: &[Input], places: &Places) -> Result<String, Error> {
    let always_given =
        || inputs.iter().filter(|input| input.required || input.default.is_some()).map(|input| input.name.as_str());
    let mut named = goal.get_ref().split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    match named.find(|name| !always_given().any(|input| input == *name)) {
        Some(name) => {
            let hint = format!("add [inputs.{name}], which is required or has a default");
            Err(places.fault(goal, format!("the goal has `{{{name}}}`, and not every task has such an input"), hint))
        }
        None => Ok(goal.get_ref().clone()),
    }
}

/// Refuses rules that no draft could keep.
fn sound<T>(rules: Rules, at: &Spanned<T>, places: &Places) -> Result<Rules, Error> {
    let mut phrases =
        rules.sections.iter().flat_map(|names| names.split('|')).chain(rules.forbidden.iter().map(String::as_str));
    if phrases.any(|phrase| phrase.trim().is_empty()) {
        return Err(places.fault(at, "a section or a forbidden word is empty", "remove it"));
    }
    if [rules.max_words, rules.max_chars].into_iter().flatten().any(|most| most < rules.min_words.unwrap_or(1)) {
        return Err(places.fault(at, "no draft can have these lengths", "raise the maximum, or lower `min_words`"));
    }
    Ok(rules)
}

/// The configuration's, with the scenario's laid over them.
fn limits(file: &File, configured: &Limits, places: &Places) -> Result<Limits, Error> {
    let Some(own) = &file.limits else { return Ok(configured.clone()) };
    if own.get_ref().contains_key("max_daily_usd") {
        return Err(places.fault(own, "`max_daily_usd` is for all scenarios together", "set it in guildhall.toml"));
    }
    #[derive(serde::Deserialize)]
    struct OnlyLimits {
        #[serde(rename = "limits")]
        _limits: Limits,
    }
    // Read once more as what they are, so that a misspelt key has its place.
    from_toml::<OnlyLimits>(places.text, &places.file)?;
    let mut all = toml::Table::try_from(configured).unwrap_or_default();
    all.extend(own.get_ref().clone());
    let limits =
        all.try_into().map_err(|error: toml::de::Error| places.fault(own, error.message(), "mend that table"))?;
    numbers::check_limits(&limits).map_err(|error| places.fault(own, error.message(), error.hint()))?;
    Ok(limits)
}
