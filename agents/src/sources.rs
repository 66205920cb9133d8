//! What a task's figures may come from: what people gave, and what tools returned.

use std::borrow::Cow;

use guildhall_evidence::Source;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Briefing, Effect, Evidence, FIRST_ROWS, FOLLOW_UP, HAND_OVER, PERSON, Purpose};

use crate::figures::Named;
use crate::first_rows;

/// A call's result as the check reads it.
pub struct Recorded<'a> {
    pub item: &'a Evidence,
    /// The result, to which further rows of its table may have been added.
    pub text: Cow<'a, str>,
    /// How many rows its table has, in words.
    pub count: Option<String>,
}

impl<'a> Recorded<'a> {
    /// Leaves out a person's edits of the draft, which are checked like any draft, and a call that repeats the one
    /// before it, as steps that run side by side often do.
    pub fn all(evidence: &'a [Evidence]) -> Vec<Self> {
        let is_repeat = |one: &Evidence, next: &Evidence| {
            (&one.tool, &one.arguments, &one.result, &one.table, &one.pictures)
                == (&next.tool, &next.arguments, &next.result, &next.table, &next.pictures)
        };
        let distinct = evidence.chunk_by(is_repeat).filter_map(<[_]>::first);
        let recorded = |item: &'a Evidence| {
            let count = item.table.as_ref().map(|table| format!("rows: {}", table.rows));
            Self { item, text: item.result.as_str().into(), count }
        };
        distinct.filter(|item| item.edited_by.is_none()).map(recorded).collect()
    }

    /// Adds its sources, the first of which is its result.
    pub fn add_to(&'a self, sources: &mut Vec<Named<'a>>, briefing: &'a Briefing) {
        let item = self.item;
        let mut add = |source, name| sources.push(Named { source, name, record: (item.task, Some(item.seq)) });
        match item.tool.as_str() {
            PERSON => add(Source::reply(&item.arguments, &self.text), "a person, at a gate".into()),
            FOLLOW_UP => add(Source::reply(&item.arguments, &self.text), FOLLOW_UP.into()),
            FIRST_ROWS => {
                for (tool, arguments, rows) in first_rows::parts(&self.text) {
                    add(Source::tool(tool, arguments, rows), format!("{FIRST_ROWS} of {}", excerpt(arguments, 200)));
                }
            }
            tool if briefing.setup.properties_of(tool).purpose == Purpose::Question => {
                add(Source::text(&self.text), "a person's answer".into());
            }
            tool => {
                let only_reads = briefing.setup.tools.get(tool).is_some_and(|tool| tool.effect == Effect::ReadOnly);
                let source = Source::tool(tool, &item.arguments, &self.text).changes_something(!only_reads);
                add(item.table.as_ref().map_or(source, |table| source.kept_as(&table.name)), name_of_call(item));
                if let Some(count) = &self.count {
                    add(Source::tool(tool, &item.arguments, count), name_of_call(item));
                }
            }
        }
    }
}

/// The goal, the brief, the inputs, the standing documents and the date.
pub fn given(briefing: &Briefing) -> Vec<Named<'_>> {
    let submission = &briefing.submission;
    let scenario = &briefing.setup.scenario;
    let given = |name: &str, text| Named { source: Source::text(text), name: name.into(), record: (None, Some(1)) };
    // Later goals are among the evidence.
    let goal = match submission.earlier_goals.first() {
        Some(first) => Named { record: (None, None), ..given("the first goal", first) },
        None => given("the goal", &submission.goal),
    };
    let mut sources = vec![goal, given("the brief", &scenario.brief)];
    sources
        .extend(scenario.target(submission.target.as_deref()).map(|target| given("the target's brief", &target.brief)));
    sources.extend(submission.inputs.iter().map(|(name, text)| given(&format!("the input {name}"), text)));
    // A model has a hand in the hand-over and in lessons, so those are no source.
    let documents = submission.recalled.documents.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(HAND_OVER));
    sources.extend(documents.map(|(name, text)| given(name, text)));
    sources.push(Named { record: (None, None), ..given("today's date", &briefing.today) });
    sources
}

pub fn failed(item: &Evidence) -> Named<'_> {
    let source = Source::failed(&item.tool, &item.arguments, &item.result);
    Named { source, name: format!("the failed {}", name_of_call(item)), record: (item.task, Some(item.seq)) }
}

fn name_of_call(item: &Evidence) -> String {
    format!("{} {}", item.tool, excerpt(&item.arguments, 200))
}

/// What to tell a model whose query, the last of `calls`, has selected a number that no source has.
pub fn warning_of_invention(briefing: &Briefing, calls: &[Evidence]) -> Option<String> {
    let mut recorded = Recorded::all(&briefing.evidence);
    recorded.extend(Recorded::all(calls));
    recorded.last_mut()?.count = None;
    let mut sources = given(briefing);
    recorded.iter().for_each(|call| call.add_to(&mut sources, briefing));
    let invented = guildhall_evidence::invented_in_last(&sources.iter().map(|named| named.source).collect::<Vec<_>>())?;
    Some(format!(
        "\n[No source has {}, so these columns cannot back a figure: {}. Take such values from their table, with a \
         join, and do not type them.]",
        excerpt(&invented.literals.join(", "), 200),
        excerpt(&invented.columns.join(", "), 400)
    ))
}
