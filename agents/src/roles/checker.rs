use guildhall_evidence::Source;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    Answer, Briefing, Effect, Evidence, FOLLOW_UP, FigureMode, Figures, HAND_OVER, PERSON, Purpose,
};

use crate::figures::{self, Named};
use crate::{Agent, AgentError, Context};

/// Below this, the check takes less time than handing it to another thread.
const QUICK_BYTES: usize = 256 << 10;

/// Traces the draft's figures to what people gave and tools returned. It calls no model.
pub struct Checker;

impl Agent for Checker {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let briefing = cx.briefing();
        let figures = if briefing.evidence.iter().map(|item| item.result.len()).sum::<usize>() < QUICK_BYTES {
            check(briefing)
        } else {
            let cx = cx.share();
            tokio::task::spawn_blocking(move || check(cx.briefing())).await?
        };
        let mut answer = match briefing.setup.scenario.figures {
            FigureMode::Strict if !figures.unverified.is_empty() => Answer::send_back(
                None,
                [format!(
                    "These figures have no source. Copy the right ones from the findings, work them out with `calculate`, or leave them out.\n{}",
                    figures::listed(&figures, draft(briefing))
                )],
            ),
            _ => Answer::default(),
        };
        answer.text = Some(serde_json::to_string(&figures)?.into());
        Ok(answer)
    }
}

fn check(briefing: &Briefing) -> Figures {
    let submission = &briefing.submission;
    let given = |name: &str, text| Named { source: Source::text(text), name: name.into(), record: (None, Some(1)) };
    // Later goals are among the evidence.
    let goal = match submission.earlier_goals.first() {
        Some(first) => Named { record: (None, None), ..given("the first goal", first) },
        None => given("the goal", &submission.goal),
    };
    let mut sources = vec![goal, given("the brief", &briefing.setup.scenario.brief)];
    let scenario = &briefing.setup.scenario;
    sources
        .extend(scenario.target(submission.target.as_deref()).map(|target| given("the target's brief", &target.brief)));
    sources.extend(submission.inputs.iter().map(|(name, text)| given(&format!("the input {name}"), text)));
    // A model has a hand in the hand-over and in lessons, so those are no source.
    let documents = submission.recalled.documents.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(HAND_OVER));
    sources.extend(documents.map(|(name, text)| given(name, text)));
    sources.push(Named { record: (None, None), ..given("today's date", &briefing.today) });
    // Steps that run side by side often read the same file.
    let repeats = briefing
        .evidence
        .chunk_by(|one, next| (&one.tool, &one.arguments, &one.result) == (&next.tool, &next.arguments, &next.result));
    sources.extend(repeats.filter_map(<[_]>::first).map(|item| recorded(item, briefing)));
    figures::trace(draft(briefing), &sources)
}

fn draft(briefing: &Briefing) -> &str {
    briefing.inputs.first().map_or("", |draft| &draft.text)
}

fn recorded<'a>(item: &'a Evidence, briefing: &Briefing) -> Named<'a> {
    let (source, name) = match item.tool.as_str() {
        PERSON => (Source::reply(&item.arguments, &item.result), "a person, at a gate".into()),
        FOLLOW_UP => (Source::reply(&item.arguments, &item.result), FOLLOW_UP.into()),
        tool if briefing.setup.properties_of(tool).purpose == Purpose::Question => {
            (Source::text(&item.result), "a person's answer".into())
        }
        tool => {
            let only_reads = briefing.setup.tools.get(tool).is_some_and(|tool| tool.effect == Effect::ReadOnly);
            let source = Source::tool(tool, &item.arguments, &item.result).changes_something(!only_reads);
            (source, format!("{tool} {}", excerpt(&item.arguments, 200)))
        }
    };
    Named { source, name, record: (item.task, Some(item.seq)) }
}
