//! What rules out `continue`, and who should look.

use crate::seating::{SPECIALIST, required};
use crate::*;

const PRODUCT_OWNER: &str = "product owner";
const TECH_LEAD: &str = "tech lead";

/// The person whom a seat stands in for.
fn person(seat: &str) -> String {
    match seat {
        "product" => PRODUCT_OWNER,
        "architect" => "lead architect",
        "qa" => "QA lead",
        "data" => "data owner",
        "security" => "security lead",
        "sre" => "operations lead",
        "project_manager" => "project manager",
        _ => TECH_LEAD,
    }
    .into()
}

pub fn verdict(escalations: &[Escalation]) -> Verdict {
    let of = |escalation: &Escalation| {
        if escalation.rule == Rule::Blocker { Verdict::Blocked } else { Verdict::NeedsHumanReview }
    };
    escalations.iter().map(of).max().unwrap_or(Verdict::Continue)
}

/// The gravest first.
pub fn escalations(result: &ReviewResult, pack: &ContextPack) -> Vec<Escalation> {
    let mut found = Vec::new();
    let mut raise = |rule, role: &str, reason: String, refs: Vec<String>| {
        found.push(Escalation { rule, reason, role: role.into(), refs })
    };
    let opinions = &result.agent_opinions;
    for seat in required(result.size, &result.topics) {
        if !opinions.iter().any(|opinion| opinion.seat == seat && opinion.stance.is_some()) {
            raise(Rule::MissingOpinion, &person(seat), format!("the seat `{seat}` gave no opinion"), Vec::new());
        }
    }
    for opinion in opinions {
        let seat = &opinion.seat;
        let person = person(&opinion.seat);
        let is_unfounded = opinion.stance.is_some() && !opinion.findings.iter().any(Finding::is_backed);
        if is_unfounded && !seat.starts_with(SPECIALIST) {
            let refs = opinion.findings.iter().map(|finding| finding.id.clone()).collect();
            raise(
                Rule::ThinEvidence,
                &person,
                format!("no finding of `{seat}` rests on the requirement or the repository"),
                refs,
            );
        }
        for finding in &opinion.findings {
            if let Some((rule, role)) = rule_of(finding) {
                raise(rule, role.unwrap_or(&person), format!("`{seat}`: {}", finding.claim), vec![finding.id.clone()]);
            }
        }
    }
    let with = |stance| opinions.iter().filter(move |opinion| opinion.stance == Some(stance));
    let opponents = with(Stance::Oppose).map(|opinion| format!("`{}`", opinion.seat)).collect::<Vec<_>>().join(", ");
    if with(Stance::Oppose).filter(|opinion| opinion.is_core()).count() > CORE.len() / 2 {
        raise(Rule::Blocker, PRODUCT_OWNER, format!("most core seats oppose it: {opponents}"), Vec::new());
    } else if !opponents.is_empty() {
        raise(Rule::Conflict, TECH_LEAD, format!("the experts disagree, with {opponents} against it"), Vec::new());
    }
    let is_unsure =
        |one: &&Opinion| one.is_core() && one.stance != Some(Stance::Support) && !one.missing_information.is_empty();
    if opinions.iter().filter(is_unsure).count() > CORE.len() / 2 {
        raise(
            Rule::ThinEvidence,
            PRODUCT_OWNER,
            "most core seats lack information, and withhold their support".into(),
            Vec::new(),
        );
    }
    if !result.irreversible.is_empty() {
        let reason =
            format!("the requirement speaks of something that cannot be undone: {}", result.irreversible.join(", "));
        raise(Rule::RiskyAction, TECH_LEAD, reason, Vec::new());
    }
    let criteria = &pack.acceptance_criteria;
    let unchecked: Vec<String> =
        criteria.iter().filter(|one| one.check.trim().is_empty()).map(|one| one.id.clone()).collect();
    if !criteria.iter().any(|one| one.is_stated) {
        let why = pack.degraded_reason.as_ref().map(|why| format!(", since no context pack was written ({why})"));
        let reason = format!("no acceptance criterion was found in the requirement{}", why.unwrap_or_default());
        raise(Rule::UnverifiableAcceptance, PRODUCT_OWNER, reason, Vec::new());
    } else if !unchecked.is_empty() {
        raise(
            Rule::UnverifiableAcceptance,
            PRODUCT_OWNER,
            format!("there is no way to check {}", unchecked.join(", ")),
            unchecked,
        );
    }
    found.sort_by_key(|escalation| escalation.rule);
    found
}

/// The rule that a finding meets, with the person to look if not the one whom the seat stands in for.
fn rule_of(finding: &Finding) -> Option<(Rule, Option<&'static str>)> {
    let role = match finding.kind {
        Kind::Security => Some("security lead"),
        Kind::Compliance => Some("compliance officer"),
        Kind::Acceptance => Some(PRODUCT_OWNER),
        _ => None,
    };
    let rule = match (finding.kind, finding.severity) {
        (_, Severity::Blocker) if finding.is_backed() => Rule::Blocker,
        (_, Severity::Info) => return None,
        (Kind::Security | Kind::Compliance, _) => Rule::SecurityOrCompliance,
        (Kind::Irreversible, _) => Rule::RiskyAction,
        (Kind::Acceptance, severity) if severity >= Severity::Medium => Rule::UnverifiableAcceptance,
        (_, Severity::Low | Severity::Medium) => return None,
        _ if finding.is_backed() => Rule::RiskyAction,
        _ => Rule::ThinEvidence,
    };
    Some((rule, role))
}
