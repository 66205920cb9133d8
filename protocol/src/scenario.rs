//! A workflow as the engine runs it: every step spelt out, and every role resolved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Condition, FigureMode, ForEach, Input, Publishing, ReasoningEffort, Text};

/// A workflow, as data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    pub description: String,
    /// What every agent is told beside the goal.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub brief: Text,
    #[serde(default)]
    pub figures: FigureMode,
    /// The blackboard key that holds the task's output.
    pub deliverable: String,
    /// The role whose step ends every plan and writes the deliverable.
    pub final_role: String,
    pub steps: Vec<Step>,
    pub roles: BTreeMap<String, Role>,
    /// With none, any inputs may be given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Input>,
    /// The first is the default.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub rules: Rules,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub publish: Publishing,
}

impl Scenario {
    pub fn target(&self, name: Option<&str>) -> Option<&Target> {
        self.targets.iter().find(|target| Some(target.name.as_str()) == name).or(self.targets.first())
    }

    pub fn rules_of(&self, target: Option<&str>) -> &Rules {
        self.target(target).map_or(&self.rules, |target| &target.rules)
    }

    /// The roles that a plan may use.
    pub fn plannable_roles(&self) -> impl Iterator<Item = (&String, &Role)> {
        self.roles.iter().filter(|(name, _)| self.steps.iter().all(|step| step.role != **name))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    /// The code that plays the role.
    pub agent: String,
    /// It has no model.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub is_plain_code: bool,
    pub description: String,
    pub prompt: Text,
    pub model: Option<String>,
    pub temperature: Option<f64>,
    /// With none, the output limit suits the model and the caps, and rises when a reply is cut off.
    pub max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<ReasoningEffort>,
    pub tools: Vec<String>,
    /// No call of it may change anything.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub read_only: bool,
    /// It is always given these, beside those that fit its step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
}

/// A step's settings, as its scenario or its plan gives them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// The id, which is unique in the task.
    pub id: String,
    /// The role that does the step.
    pub role: String,
    /// What the step is to do.
    pub description: Text,
    /// What the result should look like. It may be empty.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub expected_output: Text,
    /// The ids of the steps that it waits for. To depend on a step that plans is to depend on its whole plan.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    /// Among ready steps, lower numbers start first.
    #[doc(hidden)]
    pub priority: i64,
    /// The blackboard key for its result, if not its id.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[doc(hidden)]
    #[serde(skip_serializing_if = "crate::is_default")]
    pub plans: bool,
    #[doc(hidden)]
    #[serde(skip_serializing_if = "crate::is_default")]
    pub reviews: bool,
    /// No role does the step: a person accepts the draft, or sends it back.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "crate::is_default")]
    pub is_gate: bool,
    /// A task with no channel leaves the step out.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "crate::is_default")]
    pub publishes: bool,
    /// The tool that the step calls, if it is a single call with no model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The arguments of that call, in JSON, with `{NAME}` for an input or a step.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "str::is_empty")]
    pub arguments: Text,
    /// The step fails if the call finds nothing.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "crate::is_default")]
    pub must_find: bool,
    /// The JSON Schema that the result must fit. It is empty if there is none.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub schema: Text,
    /// `STEP.field.field`. The step runs only if that part of an earlier result holds something, and is told only that.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// The step runs only if all of these hold.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The step is done once for each of these items.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub for_each: Option<ForEach>,
    /// A later step is done for each row of this one's result.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "crate::is_default")]
    pub gives_items: bool,
    /// Whether the task goes on if the step fails. Its result then says so.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub optional: bool,
    /// The id of the step whose work this one checks, and may send back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub back_to: Option<String>,
    /// The severities of the findings that send that work back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fails_on: Vec<String>,
    /// The result is the folder in which the later steps work.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "crate::is_default")]
    pub enters: bool,
}

#[doc(hidden)]
impl Step {
    /// A fault comes with its remedy.
    pub fn check_id(id: &str) -> Result<(), (String, String)> {
        const MAX_CHARS: usize = 64;
        let has_odd_sign = id.contains(|sign: char| sign == '/' || sign.is_control());
        if (1..=MAX_CHARS).contains(&id.chars().count()) && !has_odd_sign {
            return Ok(());
        }
        Err((format!("{id:?} is no id"), format!("use up to {MAX_CHARS} characters on one line, without `/`")))
    }

    /// The step that `when` names, and the fields behind it.
    pub fn condition(&self) -> Option<(&str, &str)> {
        self.when.as_deref().map(|when| when.split_once('.').unwrap_or((when, "")))
    }

    pub fn key(&self) -> &str {
        self.output.as_deref().unwrap_or(&self.id)
    }
}

/// A variant of the deliverable, such as an article or a post.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub brief: Text,
    /// The scenario's, with the target's own laid over them.
    pub rules: Rules,
}

/// What a draft is held to: a scenario's `[review]`, with its target's own rules laid over it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Rules {
    /// The sentences of `rules`, which need a reviewer's judgement. The built-in code checks all other fields.
    pub judged: Vec<String>,
    /// The fewest words.
    pub min_words: Option<u32>,
    /// The most words.
    pub max_words: Option<u32>,
    /// The most characters.
    pub max_chars: Option<u32>,
    /// Headings that must be there. One may list several names, with `|` between them.
    pub sections: Vec<String>,
    /// Words and phrases that must not be there.
    pub forbidden: Vec<String>,
}

impl Rules {
    /// The rules that code checks, as sentences for a prompt.
    pub fn in_words(&self) -> Vec<String> {
        let sections: Vec<String> = self.sections.iter().map(|names| either_heading(names)).collect();
        let sentences = [
            self.min_words.map(|least| format!("Write at least {least} words.")),
            self.max_words.map(|most| format!("Write at most {most} words.")),
            self.max_chars.map(|most| format!("Write at most {most} characters.")),
            (!sections.is_empty()).then(|| format!("Have a Markdown heading for each of: {}.", sections.join("; "))),
            (!self.forbidden.is_empty()).then(|| format!("Never write: {}.", self.forbidden.join("; "))),
        ];
        sentences.into_iter().flatten().collect()
    }

    #[doc(hidden)]
    pub fn has_any_for_code(&self) -> bool {
        *self != Self { judged: self.judged.clone(), ..Self::default() }
    }
}

/// The names of one of [`Rules::sections`], as a message gives them: `"Summary" or "摘要"`.
pub fn either_heading(names: &str) -> String {
    names.split('|').map(|name| format!("\"{}\"", name.trim())).collect::<Vec<_>>().join(" or ")
}

/// Instructions in the Agent Skills format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    pub description: String,
    pub text: Text,
}
