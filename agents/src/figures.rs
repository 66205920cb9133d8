//! The figure check's findings, in the form that is stored and shown.

use guildhall_evidence::Source;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Figures, Seq, TaskId, TracedFigure};

/// A source, with what a reader is told of it.
pub struct Named<'a> {
    pub source: Source<'a>,
    pub name: String,
    pub record: (Option<TaskId>, Option<Seq>),
}

/// Traces the figures of `draft` to texts, each with its name.
pub fn check_figures<'a>(draft: &str, sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Figures {
    let named =
        |(name, text): (&str, &'a str)| Named { source: Source::text(text), name: name.into(), record: (None, None) };
    trace(draft, &sources.into_iter().map(named).collect::<Vec<_>>())
}

pub fn trace(draft: &str, sources: &[Named]) -> Figures {
    let report = guildhall_evidence::check(draft, &sources.iter().map(|named| named.source).collect::<Vec<_>>());
    let mut figures = Figures::default();
    figures.unverified = report.unverified().into_iter().map(Into::into).collect();
    for figure in report.figures {
        let Some((named, trace)) = figure.trace.and_then(|trace| Some((sources.get(trace.source)?, trace))) else {
            figures.unverified_at.push(figure.range);
            continue;
        };
        let mut traced = TracedFigure::default();
        traced.figure = figure.text;
        traced.at = figure.range;
        traced.source = named.name.clone();
        (traced.task, traced.seq) = named.record;
        traced.excerpt = trace.excerpt;
        traced.how = trace.how.to_string();
        figures.sources.push(traced);
    }
    figures
}

/// The untraced figures for a model, one a line, each with the words around it.
pub fn listed(figures: &Figures, draft: &str) -> String {
    const MOST: usize = 100;
    const AROUND_BYTES: usize = 24;
    let line = |at: &std::ops::Range<usize>| {
        let around = draft.floor_char_boundary(at.start.saturating_sub(AROUND_BYTES))
            ..draft.ceil_char_boundary(at.end + AROUND_BYTES);
        Some(format!("- {} (in: {})", excerpt(draft.get(at.clone())?, 200), excerpt(&draft[around], 250)))
    };
    let shown: Vec<String> = figures.unverified_at.iter().take(MOST).filter_map(line).collect();
    shown.join("\n") + if figures.unverified_at.len() > MOST { "\n- and more" } else { "" }
}
