//! Looks each quote up in the requirement and in what the tools returned, and says where it stands.
//!
//! Invariant: a citation's words and its place come from the source, and never from a model. A line number that cannot
//! be worked out is left out.

mod files;
mod queries;
mod search;

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Evidence, Grade};
use serde_json::Value;

use self::files::{Excerpt, FileReads};
use self::queries::QueryResult;
pub(crate) use self::queries::cells;
use self::search::Searchable;
use crate::{Citation, IndexEntry};

pub(crate) const REQUIREMENT_ID: &str = "E1";
/// The steps whose results every expert is given.
const SHARED_STEPS: [&str; 2] = ["context", "code_graph"];

/// All that a quote may come from.
pub(crate) struct Sources<'a> {
    requirement: Excerpt,
    calls: Vec<Call<'a>>,
}

/// Where a quote was found.
pub(crate) struct Found {
    pub grade: Grade,
    /// Its entry in the index of evidence.
    pub id: String,
    pub citation: Citation,
}

struct Call<'a> {
    id: String,
    evidence: &'a Evidence,
    content: Content,
}

enum Content {
    File(Excerpt),
    /// The lines that a search has found, and its whole result, which may say that there are none.
    Search(Vec<Excerpt>, Excerpt),
    Queries(Vec<QueryResult>),
    Other(Excerpt),
}

impl<'a> Sources<'a> {
    pub fn new(requirement: &str, evidence: &'a [Evidence]) -> Self {
        // A follow-up's opinions are its own, and so is what they rest on.
        let is_own = |item: &&Evidence| item.task.is_none() && !["seats", ""].contains(&item.step.as_str());
        let own: Vec<&Evidence> = evidence.iter().filter(is_own).collect();
        let reads = FileReads::new(&own);
        let call = |(evidence, number): (&&'a Evidence, usize)| Call {
            id: format!("E{number}"),
            evidence,
            content: Content::of(evidence, &reads),
        };
        Self { requirement: Excerpt::requirement(requirement), calls: own.iter().zip(2..).map(call).collect() }
    }

    pub fn index(&self) -> Vec<IndexEntry> {
        let entry = |Call { id, evidence, .. }: &Call| IndexEntry {
            id: id.clone(),
            source: format!("{} {}", evidence.tool, excerpt(&evidence.arguments, 200)),
            step: Some(evidence.step.clone()),
            seq: Some(evidence.seq),
        };
        let requirement = IndexEntry { id: REQUIREMENT_ID.into(), source: "requirement".into(), step: None, seq: None };
        [requirement].into_iter().chain(self.calls.iter().map(entry)).collect()
    }

    pub fn in_requirement(&self, quote: &str) -> Option<Citation> {
        self.requirement.cite(quote)
    }

    /// The grade is A for what the expert read itself, and B for what it was given. Among equals, a place with a line
    /// number is the better one.
    pub fn find(&self, seat: &str, quote: &str) -> Option<Found> {
        if let Some(citation) = self.in_requirement(quote) {
            return Some(Found { grade: Grade::B, id: REQUIREMENT_ID.into(), citation });
        }
        let found_in = |call: &Call| {
            let grade = match call.evidence.step.as_str() {
                step if step == seat && call.evidence.grade != Some(Grade::B) => Grade::A,
                step if step == seat || SHARED_STEPS.contains(&step) => Grade::B,
                _ => return None,
            };
            Some(Found { grade, id: call.id.clone(), citation: call.cite(quote)? })
        };
        self.calls.iter().filter_map(found_in).min_by_key(|found| (found.grade, found.citation.line.is_none()))
    }
}

impl Content {
    fn of(evidence: &Evidence, reads: &FileReads) -> Self {
        if let Some(page) = reads.page(evidence) {
            return Self::File(page);
        }
        let results = QueryResult::all_in(evidence);
        if !results.is_empty() {
            return Self::Queries(results);
        }
        let whole = Excerpt::without_place(&evidence.result);
        if evidence.tool == files::GREP {
            Self::Search(files::found_lines(evidence), whole)
        } else if evidence.tool == files::SEARCH {
            Self::Search(files::found_passages(evidence), whole)
        } else {
            Self::Other(whole)
        }
    }
}

impl Call<'_> {
    fn cite(&self, quote: &str) -> Option<Citation> {
        let unless_echoed = |whole: &Excerpt| whole.cite(quote).filter(|_| !is_in(&self.evidence.arguments, quote));
        let bare = files::without_line_numbers(quote);
        match &self.content {
            Content::File(page) => page.cite(quote).or_else(|| page.cite(&bare)),
            Content::Search(lines, whole) => {
                lines.iter().find_map(|lines| lines.cite(&bare)).or_else(|| unless_echoed(whole))
            }
            Content::Queries(results) => results.iter().find_map(|result| result.cite(quote)),
            Content::Other(whole) => unless_echoed(whole),
        }
    }
}

/// A tool may repeat what it was asked, so a quote that is in a call's arguments shows nothing.
fn is_in(arguments: &str, quote: &str) -> bool {
    Searchable::new(arguments).find(quote).is_some()
}

fn arguments_of(evidence: &Evidence) -> Value {
    serde_json::from_str(&evidence.arguments).unwrap_or_default()
}
