//! A step's opening message, in three layers: the goal always, the step and its inputs in full, and digests of the
//! work further upstream.

use std::collections::{BTreeSet, HashMap};

use guildhall_protocol::text::{excerpt, pages, some};
use guildhall_protocol::{
    Effect, Evidence, FIRST_ROWS, FOLLOW_UP, Finding, Grade, ITEM_ANSWERS, Informs, Message, Picture, PictureLink,
    ResultTable, Speaker, Text, within,
};

use crate::{AgentError, Context};

pub(crate) const TABLES_HEADING: &str = "What SQL can query";
const DIGEST_CHARS: usize = 320;
/// Of earlier results than these a Writer is told only the names and the columns.
const MAX_RESULTS_SHOWN: usize = 12;
const MIN_RESULT_BYTES: usize = 500;

/// Builds the message that opens a [`Conversation`](crate::Conversation), from the parts of the standard prompt.
///
/// Each method adds a Markdown section, in the order of the calls. The role's system prompt is not a part of it.
#[must_use]
pub struct PromptBuilder<'a> {
    cx: &'a Context,
    /// A text that came from elsewhere stays a part of its own, so that the journal stores it once.
    parts: Vec<Text>,
    /// What has been added since the last part.
    own_words: String,
    pictures: Vec<Picture>,
}

impl<'a> PromptBuilder<'a> {
    /// Starts with what every built-in agent is told: the date, the standing documents, lessons, the scenario's brief,
    /// skills, the goal and the task's inputs.
    pub fn for_task(cx: &'a Context) -> Self {
        let briefing = cx.briefing();
        let submission = &briefing.submission;
        let scenario = &briefing.setup.scenario;
        let mut prompt = Self::empty(cx).paragraph(&format!("Today is {}.", cx.today()));
        let room = briefing.setup.room_bytes(&briefing.step.role);
        for (name, text) in within(&submission.recalled.documents, room / 5) {
            prompt = prompt.section(&format!("The workspace's standing document {name}"), text);
        }
        prompt = prompt.list("Lessons from earlier tasks", cx.lessons());
        if !scenario.brief.is_empty() {
            prompt = prompt.section("Brief", &scenario.brief);
        }
        if let Some(target) = scenario.target(submission.target.as_deref()) {
            prompt = prompt.section(&format!("The deliverable is of the kind `{}`", target.name), &target.brief);
        }
        prompt = prompt.skills();
        for goal in &submission.earlier_goals {
            prompt = prompt.section("Earlier goal", goal);
        }
        let heading =
            if submission.earlier_goals.is_empty() { "Goal" } else { "Goal: change the earlier deliverable so" };
        prompt = prompt.section(heading, &submission.goal);
        for (name, value) in &submission.inputs {
            prompt = prompt.section(&format!("Input `{name}`"), value);
        }
        prompt
    }

    /// Adds the names of the workspace's first files and, for a role that can query them, the tables with their columns.
    /// The listing is recorded, as [`Context::remember`] would record it.
    pub async fn files(self) -> Result<Self, AgentError> {
        let listing = self.cx.listing().await?;
        Ok(self.section("Files in the workspace", listing.files).unless_empty(TABLES_HEADING, listing.tables))
    }

    /// Adds digests of the work [upstream](Context::upstream), and then `findings` in full, each with a warning if its
    /// grade is low. The usual findings are the step's [dependencies](Context::dependencies).
    pub fn earlier_work(self, findings: &[Finding]) -> Self {
        let upstream = self.cx.upstream();
        let mut prompt = self.digests("Earlier steps, in short", upstream.iter().rev());
        for Finding { step, text, grade, .. } in findings {
            let warning = match grade {
                Some(Grade::C) => " (general knowledge, from no source)",
                Some(Grade::D) => " (made with information missing)",
                _ => "",
            };
            prompt = prompt.section(&format!("Findings of step `{}`{warning}", step.id), text);
        }
        prompt
    }

    /// Adds the step's description and its expected output.
    pub fn own_step(self) -> Self {
        let step = self.cx.settings();
        let mut prompt = self.section("Your step", &step.description);
        if !step.expected_output.is_empty() {
            prompt.own_words.push_str(&format!("\nExpected: {}", step.expected_output));
        }
        prompt
    }

    /// If the step was sent back, adds its last result under `heading`, and then the objections.
    pub fn rework(mut self, heading: &str) -> Self {
        if let Some(previous) = &self.cx.briefing().previous {
            self = self.section(heading, previous);
        }
        self.objections("Objection to meet")
    }

    /// Adds the [evidence](Context::evidence): each distinct result once, with the steps that got it, and with its
    /// pictures if the role's model takes images.
    pub fn evidence(mut self) -> Self {
        let evidence = self.cx.evidence();
        if evidence.is_empty() {
            return self.paragraph(
                "## Tool results\nNo tool was called, so nothing but the goal and its inputs can back a figure.",
            );
        }
        if self.cx.briefing().setup.takes_images(&self.cx.settings().role) {
            let mut seen = BTreeSet::new();
            let pictures = evidence.iter().flat_map(|item| &item.pictures);
            self.pictures = pictures.filter(|picture| seen.insert(picture.blob.hash())).cloned().collect();
        }
        // A result's length tells most apart, without reading them.
        let group_of = |item: &'a Evidence| (&item.tool, &item.arguments, item.result.len());
        let mut groups: HashMap<_, Vec<&Evidence>> = HashMap::new();
        for item in evidence {
            groups.entry(group_of(item)).or_default().push(item);
        }
        // A follow-up's goal is in the prompt already.
        for item in evidence.iter().filter(|item| item.tool != FOLLOW_UP) {
            let same = groups.entry(group_of(item)).or_default().extract_if(.., |other| other.result == item.result);
            let steps: BTreeSet<String> = same.map(|same| format!("`{}`", same.step)).collect();
            let steps = Vec::from_iter(steps).join(", ");
            if item.is_from_a_person() {
                self = self.section("What a person said", &item.result);
            } else if item.tool == ITEM_ANSWERS {
                // An earlier table of the same step has answers that were sent back.
                let current =
                    self.cx.briefing().results.iter().find(|result| result.seq == item.seq && result.task == item.task);
                if let Some(table) = current.and_then(|result| result.table.as_ref()) {
                    let heading = format!("The items of `{}` with their answers, kept as {}", item.step, table.key());
                    self = self.section(&heading, &item.result);
                }
            } else if item.tool == FIRST_ROWS && !steps.is_empty() {
                self = self.section(&format!("Rows that were shown in {steps}"), &item.result);
            } else if !steps.is_empty() {
                let is_current = self.cx.briefing().results.iter().any(|result| result.table == item.table);
                let verb = if is_current { "kept as" } else { "which is no longer" };
                let kept = item.table.as_ref().map(|table| format!(", {verb} {}", table.key())).unwrap_or_default();
                let heading = format!("Result of {} in {steps}{kept}", self.call_of(item));
                self = self.section(&heading, &item.result);
            }
        }
        self
    }

    /// Adds a text under a heading. If the prompt outgrows the model's context, the longest such texts are cut first.
    pub fn section(self, heading: &str, text: impl Into<Text>) -> Self {
        let mut prompt = self.paragraph(&format!("## {heading}\n"));
        prompt.parts.push(std::mem::take(&mut prompt.own_words).into());
        prompt.parts.push(text.into());
        prompt
    }

    /// Adds a list under a heading, or nothing if it has no items.
    pub fn list(self, heading: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let lines: String = items.into_iter().map(|item| format!("\n- {}", item.as_ref())).collect();
        if lines.is_empty() { self } else { self.paragraph(&format!("## {heading}{lines}")) }
    }

    /// Ends the message with what the model is to do.
    pub fn finish(self, instruction: &str) -> Message {
        let mut prompt = self.paragraph(instruction);
        prompt.parts.push(prompt.own_words.into());
        let mut message = Message::new(Speaker::User, prompt.parts);
        message.pictures = prompt.pictures;
        message
    }
}

impl<'a> PromptBuilder<'a> {
    pub(crate) fn empty(cx: &'a Context) -> Self {
        Self { cx, parts: Vec::new(), own_words: String::new(), pictures: Vec::new() }
    }

    pub(crate) fn with_pictures(mut self, pictures: Vec<Picture>) -> Self {
        self.pictures.extend(pictures);
        self
    }

    pub(crate) fn unless_empty(self, heading: &str, text: Text) -> Self {
        if text.is_empty() { self } else { self.section(heading, text) }
    }

    /// Puts these of the evidence's pictures first, since the last are left out if not all fit.
    pub(crate) fn pictures_first<'l>(mut self, links: impl Iterator<Item = &'l PictureLink>) -> Self {
        let ids: BTreeSet<&str> = links.map(|link| link.id.as_str()).collect();
        self.pictures.sort_by_key(|picture| !ids.contains(picture.blob.hash()));
        self
    }

    /// Adds each distinct call that failed, with its error.
    pub(crate) fn failures(self) -> Self {
        let mut seen = BTreeSet::new();
        let line = |item: &Evidence| {
            format!("- {} in `{}`: {}", self.call_of(item), item.step, excerpt(&item.result, DIGEST_CHARS))
        };
        let lines: Vec<String> =
            self.cx.briefing().failures.iter().map(line).filter(|line| seen.insert(line.clone())).collect();
        self.unless_empty("Calls that failed", lines.join("\n").into())
    }

    /// A query is shown whole. What a tool was only given to store is not.
    fn call_of(&self, item: &Evidence) -> String {
        let tool = self.cx.briefing().setup.tools.get(&item.tool);
        let only_stores =
            tool.is_some_and(|tool| tool.effect != Effect::ReadOnly && tool.properties.informs == Informs::Nothing);
        let arguments = if only_stores { excerpt(&item.arguments, DIGEST_CHARS) } else { item.arguments.to_string() };
        format!("{} {arguments}", item.tool)
    }

    /// Adds the names and columns of the results upstream, for a role that can query them.
    pub(crate) fn results_to_query(self) -> Self {
        let tables = self.cx.briefing().results.iter().filter_map(|item| item.table.as_ref());
        self.list("Results of earlier steps, which SQL can query", tables.map(|table| outline(&table.key(), table)))
    }

    /// Adds the results upstream, the latest with their first rows unless a finding shows those already.
    pub(crate) fn results_to_show(mut self) -> Self {
        let cx = self.cx;
        let results = &cx.briefing().results;
        let room = cx.briefing().setup.page_bytes(&cx.settings().role) / results.len().clamp(1, MAX_RESULTS_SHOWN);
        for (place, item) in results.iter().enumerate() {
            let Some(table) = &item.table else { continue };
            let heading = format!("Result {}", outline(&format!("`{}`", table.name), table));
            let is_a_finding = cx.dependencies().iter().any(|finding| finding.text == item.result);
            self = match pages(&item.result, room.max(MIN_RESULT_BYTES)).as_slice() {
                _ if is_a_finding || place + MAX_RESULTS_SHOWN < results.len() => {
                    self.paragraph(&format!("## {heading}"))
                }
                [] | [_] => self.section(&heading, &item.result),
                [first, ..] => self.section(&heading, format!("{}\n[It has more rows.]", first.trim_end())),
            };
        }
        self
    }

    pub(crate) fn paragraph(mut self, words: &str) -> Self {
        if !self.parts.is_empty() || !self.own_words.is_empty() {
            self.own_words.push_str("\n\n");
        }
        self.own_words.push_str(words);
        self
    }

    pub(crate) fn digests<'f>(self, heading: &str, findings: impl Iterator<Item = &'f Finding>) -> Self {
        self.list(heading, findings.map(|found| format!("`{}`: {}", found.step.id, digest(&found.text))))
    }

    /// Adds each distinct objection under `heading`.
    pub(crate) fn objections(mut self, heading: &str) -> Self {
        let objections = self.cx.objections();
        for (index, objection) in objections.iter().enumerate() {
            if !objections[..index].contains(objection) {
                self = self.section(heading, objection);
            }
        }
        self
    }

    /// Adds the skills' whole texts, as far as they leave room for the work. A step that plans gets summaries.
    fn skills(mut self) -> Self {
        let cx = self.cx;
        let step = cx.settings();
        let mut room = if step.plans { 0 } else { cx.briefing().setup.room_bytes(&step.role) / 2 };
        let mut summaries = Vec::new();
        for (name, skill) in cx.given_skills() {
            if let Some(left) = room.checked_sub(skill.text.len()) {
                room = left;
                self = self.section(&format!("Skill `{name}`, to go by where it applies"), &skill.text);
            } else {
                summaries.push(format!("{name}: {}", excerpt(&skill.description, DIGEST_CHARS)));
            }
        }
        self.list(if step.plans { "Skills. A subtask that names one is given it" } else { "Further skills" }, summaries)
    }
}

fn outline(name: &str, table: &ResultTable) -> String {
    let columns: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
    format!("{name}, {} of {}", some(table.rows as f64, "row"), excerpt(&columns.join(", "), 1_000))
}

/// The first sentence, then those with figures, then the others: as many whole ones as fit, in their own order.
fn digest(text: &str) -> String {
    if text.chars().nth(DIGEST_CHARS).is_none() {
        return excerpt(text, DIGEST_CHARS);
    }
    let sentences = text.split_inclusive(['\n', '。']).flat_map(|line| line.split_inclusive(". ")).map(str::trim);
    let mut sentences: Vec<_> = sentences.filter(|sentence| !sentence.is_empty()).enumerate().collect();
    sentences.sort_by_key(|(place, sentence)| (*place > 0, !sentence.contains(|c: char| c.is_ascii_digit())));
    let mut room = DIGEST_CHARS;
    sentences.retain(|(_, sentence)| room.checked_sub(sentence.chars().count() + 1).map(|left| room = left).is_some());
    sentences.sort();
    let kept: Vec<&str> = sentences.into_iter().map(|(_, sentence)| sentence).collect();
    if kept.is_empty() { excerpt(text, DIGEST_CHARS) } else { format!("{} […]", kept.join(" ")) }
}
