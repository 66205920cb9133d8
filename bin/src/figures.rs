//! `guildhall check`, and figures as text for people.

use std::path::{Path, PathBuf};

use guildhall::{Error, FigureNote, TracedFigure, check_figures};
use guildhall_protocol::text::excerpt;

use crate::{Exit, files, print};

pub fn check(draft: &Path, sources: &[PathBuf], json: bool) -> Result<Exit, Error> {
    let draft = if draft == Path::new("-") { files::stdin()? } else { files::document(draft)? };
    let read = |path: &PathBuf| Ok((path.display().to_string(), files::document(path)?));
    let sources = sources.iter().map(read).collect::<Result<Vec<_>, Error>>()?;
    let figures = check_figures(&draft, sources.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    if json {
        print::json(&figures)?
    } else {
        print::out(&report(&figures.sources, &figures.unverified, &figures.unverified_notes))?
    }
    Ok(if figures.unverified.is_empty() { Exit::Done } else { Exit::Failed })
}

pub fn report(sources: &[TracedFigure], unverified: &[String], notes: &[FigureNote]) -> String {
    let traced = |traced: &TracedFigure| {
        let TracedFigure { figure, how, source, seq, task, excerpt: line, .. } = traced;
        let task = task.map(|task| format!(" of task {}", task.short())).unwrap_or_default();
        let record = seq.map(|seq| format!(", record {seq}{task}")).unwrap_or_default();
        let cell = traced.cell().map(|cell| format!(", {cell}")).unwrap_or_default();
        format!("{} ({how}) from {source}{record}{cell}\n    {line}", excerpt(figure, 80))
    };
    let untraced = unverified.iter().map(|figure| {
        let verdict = match notes.iter().find(|note| note.figure == *figure) {
            Some(note) if note.contradiction.is_some() => "is CONTRADICTED",
            Some(note) if !note.pictures.is_empty() => "is NOT TRACED",
            _ => "has NO SOURCE",
        };
        format!("{} {verdict}", FigureNote::beside(figure, notes))
    });
    let summary = format!("{} traced, {} unverified", sources.len(), unverified.len());
    sources.iter().map(traced).chain(untraced).chain([summary]).collect::<Vec<_>>().join("\n")
}

pub fn listed(unverified: &[String], notes: &[FigureNote]) -> Option<String> {
    let figures: Vec<String> = unverified.iter().map(|figure| FigureNote::beside(figure, notes)).collect();
    (!figures.is_empty()).then(|| figures.join("; "))
}
