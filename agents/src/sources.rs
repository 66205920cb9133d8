//! What a task's figures may come from: what people gave, and what tools returned.

use std::borrow::Cow;

use guildhall_evidence::Source;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    Briefing, Effect, Evidence, FIRST_ROWS, FOLLOW_UP, FileUse, HAND_OVER, ITEM_ANSWERS, Informs, Origin, OriginKind,
    PERSON, Passage, Purpose, Setup, ShownRows, ToolSpec,
};
use serde_json::Value;

use crate::figures::Named;

/// Of the arguments of a call that is no query, a reader is shown no more than this.
const MAX_CALL_CHARS: usize = 1_000;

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
        let record = (item.task, Some(item.seq));
        let mut add = |source, name, origin| sources.push(Named { source, name, origin, record });
        let person = || Origin::new(OriginKind::Person, "", None);
        let searches_files = briefing.setup.properties_of(&item.tool).files == FileUse::Searches;
        let passages = if searches_files { Passage::all_in(&self.text) } else { Vec::new() };
        match item.tool.as_str() {
            PERSON => add(Source::reply(&item.arguments, &self.text), "a person, at a gate".into(), person()),
            FOLLOW_UP => add(Source::reply(&item.arguments, &self.text), FOLLOW_UP.into(), request()),
            FIRST_ROWS => {
                for ShownRows { tool, arguments, read_from, rows } in ShownRows::all_in(&self.text) {
                    let name = format!("{FIRST_ROWS} of {}", excerpt(arguments, 200));
                    add(Source::tool(tool, arguments, rows), name, origin_of_call(tool, arguments, read_from));
                }
            }
            tool if briefing.setup.properties_of(tool).purpose == Purpose::Question => {
                add(Source::text(&self.text), "a person's answer".into(), person());
            }
            tool if !passages.is_empty() => {
                // A draft may quote the query. A passage is its file's own words, and no echo of the query.
                add(Source::tool(tool, &item.arguments, ""), name_of_call(item), origin_of(item, &briefing.setup));
                for passage in passages {
                    let origin = Origin::new(OriginKind::Data, &excerpt(&passage.origin(), 300), None);
                    add(Source::tool(tool, "{}", passage.text), format!("{tool} in {}", origin.name), origin);
                }
            }
            tool => {
                let only_reads = briefing.setup.tools.get(tool).is_some_and(|tool| tool.effect == Effect::ReadOnly);
                let source = Source::tool(tool, &item.arguments, &self.text).changes_something(!only_reads);
                let source = item.table.as_ref().map_or(source, |table| source.kept_as(&table.name));
                let answers = item.table.as_ref().and_then(|table| table.answers.as_ref());
                let source = answers.map_or(source, |answers| source.filled_in(&answers.unsourced));
                let origin = origin_of(item, &briefing.setup);
                add(source, name_of_call(item), origin.clone());
                if let Some(count) = &self.count {
                    add(Source::tool(tool, &item.arguments, count), name_of_call(item), origin);
                }
            }
        }
    }
}

/// The goal, the brief, the inputs, the standing documents and the date.
pub fn given(briefing: &Briefing) -> Vec<Named<'_>> {
    let submission = &briefing.submission;
    let scenario = &briefing.setup.scenario;
    let given = |name: &str, text| Named {
        source: Source::text(text),
        name: name.into(),
        origin: request(),
        record: (None, Some(1)),
    };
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
    for (name, text) in submission.recalled.documents.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(HAND_OVER)) {
        sources.push(Named { origin: Origin::new(OriginKind::Data, name, None), ..given(name, text) });
    }
    let origin = Origin::new(OriginKind::Date, "", None);
    sources.push(Named { origin, record: (None, None), ..given("today's date", &briefing.today) });
    sources
}

fn request() -> Origin {
    Origin::new(OriginKind::Request, "", None)
}

/// What a reader is told of the call that gave a result.
pub fn origin_of(item: &Evidence, setup: &Setup) -> Origin {
    let read_from = item.table.as_ref().map(|table| table.read_from.join(", ")).unwrap_or_default();
    if item.tool == ITEM_ANSWERS {
        return Origin::new(
            OriginKind::Data,
            &excerpt(if read_from.is_empty() { &item.step } else { &read_from }, 200),
            None,
        );
    }
    let origin = origin_of_call(&item.tool, &item.arguments, &read_from);
    let only_works_out =
        |tool: &ToolSpec| tool.effect == Effect::ReadOnly && tool.properties.informs == Informs::Nothing;
    if setup.tools.get(&item.tool).is_some_and(|tool| only_works_out(tool)) {
        return Origin::new(OriginKind::Calculation, "", origin.query);
    }
    origin
}

fn origin_of_call(tool: &str, arguments: &str, read_from: &str) -> Origin {
    let fields: Value = serde_json::from_str(arguments).unwrap_or_default();
    let first_of = |names: [&str; 2]| names.iter().find_map(|name| fields[*name].as_str()).filter(|it| !it.is_empty());
    let place = first_of(["path", "url"]);
    let name = Some(read_from).filter(|name| !name.is_empty()).or(place).unwrap_or(tool);
    let call = place.is_none().then(|| format!("{tool} {}", excerpt(arguments, MAX_CALL_CHARS)));
    Origin::new(OriginKind::Data, &excerpt(name, 200), first_of(["sql", "expression"]).map(Into::into).or(call))
}

pub fn failed(item: &Evidence) -> Named<'_> {
    let source = Source::failed(&item.tool, &item.arguments, &item.result);
    let origin = origin_of_call(&item.tool, &item.arguments, "");
    Named { source, name: format!("the failed {}", name_of_call(item)), origin, record: (item.task, Some(item.seq)) }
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
