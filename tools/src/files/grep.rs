//! The tool `grep`. It reads every file for each page, so its totals are exact.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;

use super::lines::Pattern;
use super::notes::{Coverage, Gaps, counted, named, next_page, past_the_end};
use crate::results::NO_MATCH;
use crate::sql_types::{USE_SQL, is_spreadsheet};
use crate::stop::{Stop, StopOnDrop};
use crate::{Tool, ToolContext, ToolError, Workspace};

const MAX_LINE_BYTES: usize = 400;
const MAX_CONTEXT_LINES: usize = 20;
/// After this long, a search begins no further file, and answers with what it has.
const READING_TIME: Duration = Duration::from_secs(4 * 60);
/// The last file may take a minute to convert.
pub(super) const TIMEOUT: Duration = Duration::from_secs(6 * 60);

#[derive(Default, Deserialize, JsonSchema)]
struct Grep {
    /// A regular expression; case is ignored
    pattern: String,
    /// A file or folder; the whole workspace if left out
    path: Option<String>,
    /// How many lines to show before and after each match
    context: Option<usize>,
    /// Only if there are more: the page to show
    page: Option<usize>,
    /// Only if a result asks for it
    skip_files: Option<usize>,
}

pub fn grep() -> Tool {
    let description = "Find the lines that match a pattern, in many or long files.";
    let run = |request: Grep, context: ToolContext| {
        read_many(context, move |files, call, is_late| find(&request, files, call, is_late))
    };
    Tool::read_only("grep", description, run).timeout(TIMEOUT)
}

/// Runs work on many files. Its last argument says whether to stop, since the time is up or the call was dropped.
pub(super) async fn read_many(
    context: ToolContext,
    work: impl FnOnce(&Workspace, &ToolContext, &dyn Fn() -> bool) -> Result<String, ToolError> + Send + 'static,
) -> Result<String, ToolError> {
    let (stop, began) = (Stop::default(), Instant::now());
    let _on_drop = StopOnDrop(stop.clone());
    let is_late = move || stop.is_set() || began.elapsed() > READING_TIME;
    context.in_workspace(move |workspace, context| work(workspace, context, &is_late)).await
}

fn find(
    request: &Grep,
    workspace: &Workspace,
    context: &ToolContext,
    is_late: &dyn Fn() -> bool,
) -> Result<String, ToolError> {
    let listing = workspace.files_to_search(request.path.as_deref().unwrap_or_default())?;
    let has_a_table = cfg!(feature = "sql") && listing.files.iter().any(|file| is_spreadsheet(file));
    let hint = has_a_table.then(|| format!("[{USE_SQL}]"));
    let pattern = Pattern::new(&request.pattern).map_err(|error| {
        ToolError::failed(format!("the pattern is faulty: {error}\n{}", hint.as_deref().unwrap_or_default()).trim_end())
    })?;
    let around = request.context.unwrap_or(0).min(MAX_CONTEXT_LINES);
    let skipped = request.skip_files.unwrap_or(0).min(listing.files.len());
    let mut pages = Pages::new(request.page.unwrap_or(1).max(1), context.page_bytes);
    let mut coverage = Coverage::default();
    let (mut matches_in_all, mut matching_files, mut reached) = (0, 0, skipped);
    for file in listing.files[skipped..].iter().take_while(|_| !is_late()) {
        reached += 1;
        let document = workspace.document(file);
        coverage.add(file, document.as_ref().map_or_else(Gaps::unread, Gaps::of));
        let Ok(document) = document else { continue };
        // Masked first, or a pattern could spell a secret out.
        let text = context.secrets.mask(document.text);
        let lines = Vec::from_iter(text.lines());
        let matches = pattern.matches(&lines);
        matches_in_all += matches.len();
        matching_files += usize::from(!matches.is_empty());
        for (index, role) in lines_to_show(&matches, around, lines.len()) {
            let sign = if role == Role::Match { ':' } else { '-' };
            pages.add(file, &format!("{file}:{}{sign} {}", index + 1, shortened(lines[index], role, &pattern)));
        }
    }
    if pages.wanted > pages.last {
        return Err(past_the_end(pages.last));
    }

    let mut answer = pages.shown;
    let searched = counted(coverage.searched, "file");
    if matches_in_all == 0 {
        answer.push(NO_MATCH.into());
        answer.extend(hint);
        answer.push(format!("[Searched: {searched}.]"));
    } else {
        let (lines, files) = (counted(matches_in_all, "matching line"), counted(matching_files, "file"));
        answer.push(format!("[In all, {lines} in {files}, of {searched} searched.]"));
    }
    answer.extend(next_page("grep", pages.wanted, pages.last));
    if !pages.later_files.is_empty() {
        answer.push(format!("[Files on later pages: {}.]", named(&pages.later_files)));
    }
    answer.extend(coverage.notes(&listing, matches_in_all > 0));
    if skipped > 0 {
        answer.push(format!("[Files that skip_files left out: {skipped}.]"));
    }
    if reached < listing.files.len() {
        let all = listing.files.len();
        answer.push(format!(
            "[Only the first {reached} of {all} files were searched in the time. For the rest, call grep again with \
             skip_files {reached}.]"
        ));
    }
    Ok(answer.join("\n") + "\n")
}

/// Why a line is shown.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A match begins on it.
    Match,
    /// It is near a match, or a match runs on into it.
    Context,
}

/// Each line once, by its index.
fn lines_to_show(matches: &[Range<usize>], around: usize, line_count: usize) -> BTreeMap<usize, Role> {
    let mut shown = BTreeMap::new();
    for lines in matches {
        for index in lines.start.saturating_sub(around)..line_count.min(lines.end + around) {
            shown.entry(index).or_insert(Role::Context);
        }
        shown.insert(lines.start, Role::Match);
    }
    shown
}

/// Of a long line, the part with the match.
fn shortened(line: &str, role: Role, pattern: &Pattern) -> String {
    if line.len() <= MAX_LINE_BYTES {
        return line.into();
    }
    let start = match role {
        Role::Context => 0,
        // A match that wraps begins near the end of its line.
        Role::Match => pattern.start_in(line).unwrap_or(line.len()).saturating_sub(MAX_LINE_BYTES / 4),
    };
    format!("{} [cut]", &line[line.floor_char_boundary(start)..line.floor_char_boundary(start + MAX_LINE_BYTES)])
}

/// Deals lines out to pages, and keeps those of one page.
struct Pages<'a> {
    wanted: usize,
    page_bytes: usize,
    last: usize,
    bytes_on_last: usize,
    shown: Vec<String>,
    /// The files that have lines after the wanted page.
    later_files: Vec<&'a str>,
}

impl<'a> Pages<'a> {
    fn new(wanted: usize, page_bytes: usize) -> Self {
        Self { wanted, page_bytes, last: 1, bytes_on_last: 0, shown: Vec::new(), later_files: Vec::new() }
    }

    fn add(&mut self, file: &'a str, line: &str) {
        // The rest of the page is for the notes.
        if self.bytes_on_last > 0 && self.bytes_on_last + line.len() > self.page_bytes * 7 / 8 {
            self.last += 1;
            self.bytes_on_last = 0;
        }
        self.bytes_on_last += line.len() + 1;
        if self.last == self.wanted {
            self.shown.push(line.into());
        } else if self.last > self.wanted && self.later_files.last() != Some(&file) {
            self.later_files.push(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Folder, late_after};
    use super::*;

    #[test]
    fn a_search_that_runs_out_of_time_says_where_to_go_on() {
        let folder = Folder::with(&[("a.txt", "tea"), ("b.txt", "tea"), ("c.txt", "tea")]);
        let grep = |skip_files| {
            let request = Grep { pattern: "tea".into(), skip_files, ..Grep::default() };
            folder.call(|workspace, context| find(&request, workspace, context, &late_after(2)))
        };

        let first = grep(None);
        assert!(first.contains("b.txt:1") && !first.contains("c.txt") && first.contains("skip_files 2."), "{first}");
        let rest = grep(Some(2));
        assert!(rest.starts_with("c.txt:1: tea") && !rest.contains("Only the first"), "{rest}");
    }
}
