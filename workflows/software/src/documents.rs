//! The files that are for people. What a model wrote stays text in them.

use guildhall_protocol::FAILED;
use guildhall_protocol::text::{excerpt, section};

use crate::*;

/// One line, on which nothing is markup but a name between backticks.
fn text(written: &str) -> String {
    excerpt(written, 2_000)
        .chars()
        .flat_map(|sign| "\\<[|*#".contains(sign).then_some('\\').into_iter().chain([sign]))
        .collect()
}

fn bullets(items: &[String]) -> impl Iterator<Item = String> {
    items.iter().map(|item| format!("- {}", text(item)))
}

impl Review {
    /// The words by which a report states its verdict and how far the work has come.
    pub(crate) fn standing(&self) -> String {
        let meaning = match self.result.execution_result_state {
            Execution::NotExecuted => "This is a review and a plan. None of the work has been done.",
            Execution::ExecutedUnverified => "A change has been made, and has not passed its audit and its tests.",
            Execution::ExecutedReviewed => "A change has been made, and has passed its audit and its tests.",
        };
        format!(
            "Verdict: **{}**. Execution: **{}**. {meaning}",
            self.result.verdict, self.result.execution_result_state
        )
    }

    pub(crate) fn report(&self) -> String {
        let result = &self.result;
        let escalation =
            |one: &Escalation| format!("- **{}** (`{}`): {}", text(&one.role), one.rule, text(&one.reason));
        // A small model makes one finding many times.
        let mut escalations: Vec<String> = result.escalations.iter().map(escalation).collect();
        escalations.dedup();
        let task = |task: &WorkItem| {
            format!("- {} ({}): {} {}", task.id, task.status, text(&task.title), text(&task.criteria.join(" ")))
                .trim_end()
                .into()
        };
        let adapter =
            |one: &Adapter| format!("- `{}` has failed: {}", one.step, text(one.output.trim_start_matches(FAILED)));
        let unheard =
            result.topics.iter().filter(|topic| result.agent_opinions.iter().all(|opinion| opinion.seat != **topic));
        let unheard = unheard.map(|topic| format!("- The size {} leaves the seat `{}` out.", result.size, text(topic)));
        [
            format!("# {}\n\n{}\n", text(&result.title), self.standing()),
            section("Who should look", escalations),
            section(&format!("Opinions, at a {} table", result.size), result.agent_opinions.iter().map(opinion)),
            section("Tasks", self.tasks().tasks.iter().map(task)),
            section("Left out", unheard.chain(result.adapters.iter().filter(|one| one.has_failed).map(adapter))),
        ]
        .concat()
    }

    pub(crate) fn validation_plan(&self) -> String {
        let row = |one: &Criterion| {
            let check = if one.check.is_empty() { "**There is no way yet.**".into() } else { text(&one.check) };
            format!(
                "| {} | {} | {check} | {} |",
                one.id,
                text(&one.criterion),
                if one.is_stated { "The requirement" } else { "A model" }
            )
        };
        let criteria = &self.pack.acceptance_criteria;
        let table = if criteria.is_empty() {
            vec!["There are none.".into()]
        } else {
            ["| | Criterion | Check | From |\n|---|---|---|---|".into()]
                .into_iter()
                .chain(criteria.iter().map(row))
                .collect()
        };
        let grave = self
            .result
            .agent_opinions
            .iter()
            .flat_map(|opinion| &opinion.findings)
            .filter(|one| one.severity >= Severity::Medium);
        [
            format!(
                "# Validation plan: {}\n\nThe roundtable has run none of these checks.\n",
                text(&self.result.title)
            ),
            section("Acceptance criteria", table),
            section(
                "Findings to see to",
                grave.map(|one| format!("- {}: {} {}", text(&one.id), text(&one.claim), text(&one.recommendation))),
            ),
            section("Candidate risks", bullets(&self.pack.candidate_risks)),
            section("A way to carry it out", self.advice("method")),
        ]
        .concat()
    }

    pub(crate) fn prototype_handoff(&self) -> Option<String> {
        let criteria =
            self.pack.acceptance_criteria.iter().map(|one| format!("- {}: {}", one.id, text(&one.criterion)));
        let parts = [
            format!("# Prototype hand-off: {}\n\n{}\n", text(&self.result.title), self.standing()),
            section("What the screens must make possible", criteria),
            section("Constraints", bullets(&self.pack.constraints)),
            section("Out of scope", bullets(&self.pack.out_of_scope)),
            section("Direction", self.advice("design")),
        ];
        self.result.has_screens.then(|| parts.concat())
    }

    /// A step's advice as a quotation, so that it cannot pass for a part of the review.
    fn advice(&self, step: &str) -> Vec<String> {
        let Some(adapter) = self.result.adapters.iter().find(|one| one.step == step && !one.has_failed) else {
            return Vec::new();
        };
        let using = if adapter.using.is_empty() {
            String::new()
        } else {
            format!(", with {}", text(&adapter.using.join(", ")))
        };
        let quoted = adapter
            .output
            .split(['\n', '\r'])
            .map(|line| format!("> {}", line.replace('<', "&lt;").replace("![", "[")));
        [format!("A model's advice{using}. It changes neither the scope nor the criteria.\n")]
            .into_iter()
            .chain(quoted)
            .collect()
    }
}

fn opinion(opinion: &Opinion) -> String {
    let stance = opinion.stance.map_or("NO OPINION".into(), |stance| stance.to_string());
    let said = if opinion.stance.is_some() {
        &opinion.summary
    } else {
        opinion.degraded_reason.as_deref().unwrap_or_default()
    };
    let findings = opinion.findings.iter().map(|one| {
        format!(
            "\n  - {} ({}, {}, grade {}): {} {}",
            text(&one.id),
            one.severity,
            one.kind,
            one.grade,
            text(&one.claim),
            text(&one.recommendation)
        )
    });
    let lacks = opinion.missing_information.iter().map(|what| format!("\n  - Not known: {}", text(what)));
    let details: String = findings.chain(lacks).collect();
    format!("- **{}: {stance}** ({}). {}{details}", text(&opinion.seat), text(&opinion.agent_ref), text(said))
}
