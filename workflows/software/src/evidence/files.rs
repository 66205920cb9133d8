//! Works out files and line numbers from what `read_file`, `grep` and `search` returned.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use guildhall_protocol::{Evidence, Passage};
use regex::Regex;

use super::arguments_of;
use super::search::Searchable;
use crate::Citation;

pub const GREP: &str = "grep";
pub const SEARCH: &str = "search";
const READ_FILE: &str = "read_file";
/// `read_file` puts this note above a file whose encoding it has guessed.
const ENCODING_NOTE: &str = "[It is not valid UTF-8";
/// How the notes begin with which `grep` says that it shows only some of its hits. The first is in older journals.
const MORE_HITS: [&str; 2] = ["\n[There are more.", "\n[Page "];
const CUT_LINE: &str = " [cut]";
const PDF_PAGE: &str = "[PDF page ";
/// How far into the next page a quote may run.
const OVERLAP_BYTES: usize = 2_000;
/// The tools turn these formats into text, whose lines are not the file's. A template may be a whole HTML page.
const CONVERTED: &str = "pdf doc docx docm pptx pptm xls xlsx xlsm xlsb ods parquet eml msg mht mhtml html htm xhtml \
    png jpg jpeg gif webp bmp tif tiff cshtml ejs erb hbs j2 jinja jinja2 jsp liquid mustache njk tmpl tpl twig";

static PAGE_FOOTER: LazyLock<Regex> = LazyLock::new(|| regex(r"\n\[Page (\d+) of \d+\.[^\n]*\]\z"));
static HIT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^(.+?):(\d+)([:-]) (.*)$"));
static LINE_NUMBER: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^\S+:\d+[:-] "));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// A stretch of text, with what is known of its place.
pub struct Excerpt {
    text: Searchable,
    file: Option<String>,
    first_line: Option<usize>,
}

impl Excerpt {
    pub fn requirement(text: &str) -> Self {
        Self { first_line: Some(1), ..Self::without_place(text) }
    }

    pub fn without_place(text: &str) -> Self {
        Self { text: Searchable::new(text), file: None, first_line: None }
    }

    pub fn cite(&self, quote: &str) -> Option<Citation> {
        let found = self.text.find(quote)?;
        let text = &self.text.text;
        let line_at = |offset: usize| Some(self.first_line? + line_ends(&text[..offset]));
        let pdf_page = || text[..found.start].rsplit_once(PDF_PAGE)?.1.split_once(']')?.0.parse().ok();
        Some(Citation {
            text: self.text.in_context(&found),
            file: self.file.clone(),
            line: line_at(found.start),
            last_line: line_at(found.end),
            pdf_page: self.file.as_ref().filter(|file| extension(file) == "pdf").and_then(|_| pdf_page()),
            ..Citation::default()
        })
    }
}

/// One page of one file, as one step has read it. Steps may have pages of different sizes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct PageKey<'a> {
    step: &'a str,
    path: String,
    /// Whether the text is the file as it is written.
    has_own_lines: bool,
    number: usize,
}

impl PageKey<'_> {
    fn next(&self) -> Self {
        Self { number: self.number.saturating_add(1), ..self.clone() }
    }
}

/// The pages that `read_file` has returned, each with the number of its first line where that can be known.
pub struct FileReads<'a> {
    texts: BTreeMap<PageKey<'a>, &'a str>,
    first_lines: BTreeMap<PageKey<'a>, usize>,
}

impl<'a> FileReads<'a> {
    /// A page does not say at which line it begins. That follows from the page before it, or else from a line of it
    /// whose number a search has given.
    pub fn new(evidence: &[&'a Evidence]) -> Self {
        let texts: BTreeMap<PageKey, &str> = evidence.iter().filter_map(|item| page_in(item)).collect();
        let landmarks: HashMap<(&str, &str), usize> = evidence.iter().flat_map(|item| unique_hits(item)).collect();
        let mut first_lines = BTreeMap::new();
        for (key, text) in texts.iter().filter(|(key, _)| key.has_own_lines) {
            let by_landmark = || {
                // A page may begin and end in the middle of a line.
                let mut whole_lines = text.rsplit_once('\n')?.0.split('\n').enumerate().skip(1);
                whole_lines.find_map(|(index, line)| landmarks.get(&(key.path.as_str(), line))?.checked_sub(index))
            };
            let known = if key.number == 1 { Some(1) } else { first_lines.get(key).copied().or_else(by_landmark) };
            if let Some(first_line) = known {
                first_lines.insert(key.clone(), first_line);
                first_lines.insert(key.next(), first_line + line_ends(text));
            }
        }
        Self { texts, first_lines }
    }

    /// What this call has read, if it has read a file.
    pub fn page(&self, evidence: &'a Evidence) -> Option<Excerpt> {
        let (key, text) = page_in(evidence)?;
        let overlap = self.texts.get(&key.next()).map_or("", |next| &next[..next.floor_char_boundary(OVERLAP_BYTES)]);
        Some(Excerpt {
            text: Searchable::new(&format!("{text}{overlap}")),
            first_line: self.first_lines.get(&key).copied(),
            file: Some(key.path),
        })
    }
}

/// The page of a call of `read_file`, without the tool's notes above and below it.
fn page_in(evidence: &Evidence) -> Option<(PageKey<'_>, &str)> {
    if evidence.tool != READ_FILE {
        return None;
    }
    let arguments = arguments_of(evidence);
    let path = arguments["path"].as_str()?.trim_start_matches("./");
    let mut text: &str = &evidence.result;
    if text.starts_with(ENCODING_NOTE) {
        text = text.split_once('\n')?.1;
    }
    let (text, number) = match PAGE_FOOTER.captures(text) {
        Some(footer) => (&text[..text.len() - footer[0].len()], footer[1].parse().ok()?),
        None => (text, 1),
    };
    let is_html_source = arguments["source"] == true && path.to_lowercase().contains("htm");
    let has_own_lines = is_html_source || !is_converted(path);
    Some((PageKey { step: &evidence.step, path: path.into(), has_own_lines, number }, text))
}

/// The path, the line number and the text of each line that a search has shown.
fn hits(evidence: &Evidence) -> impl Iterator<Item = (&str, usize, &str)> {
    HIT.captures_iter(&evidence.result).filter_map(|hit| {
        let (_, [path, number, _, text]) = hit.extract();
        Some((path, number.parse::<u32>().ok()? as usize, text))
    })
}

/// The number of each line that a complete search has found once in its file. No other line there has that text.
fn unique_hits(evidence: &Evidence) -> Vec<((&str, &str), usize)> {
    // A line of context, or of a phrase that wraps, may well stand elsewhere too.
    let has_context = || HIT.captures_iter(&evidence.result).any(|hit| &hit[3] == "-");
    if evidence.tool != GREP || MORE_HITS.iter().any(|note| evidence.result.contains(note)) || has_context() {
        return Vec::new();
    }
    let mut numbers: HashMap<(&str, &str), Option<usize>> = HashMap::new();
    for (path, number, text) in hits(evidence).filter(|(path, ..)| !is_converted(path)) {
        numbers.entry((path, text)).and_modify(|known| *known = None).or_insert(Some(number));
    }
    numbers.into_iter().filter_map(|(line, number)| Some((line, number?))).collect()
}

/// The lines that a search has found, with those that follow each other in a file put together.
pub fn found_lines(evidence: &Evidence) -> Vec<Excerpt> {
    let hits: Vec<_> = hits(evidence).collect();
    let runs = hits.chunk_by(|(path, number, _), (next_path, next, _)| path == next_path && number + 1 == *next);
    runs.map(|run| {
        let (path, first_line, _) = run[0];
        let line = |text: &str| text.strip_suffix(CUT_LINE).map_or(format!("{text}\n"), |cut| format!("{cut}…\n"));
        Excerpt {
            text: Searchable::new(&run.iter().map(|(_, _, text)| line(text)).collect::<String>()),
            file: Some(path.into()),
            first_line: (!is_converted(path)).then_some(first_line),
        }
    })
    .collect()
}

/// The passages that `search` has found.
pub fn found_passages(evidence: &Evidence) -> Vec<Excerpt> {
    let excerpt = |passage: Passage| {
        let mark = Some(format!("[{}]\n", passage.place)).filter(|mark| mark.starts_with(PDF_PAGE));
        Excerpt {
            text: Searchable::new(&(mark.unwrap_or_default() + passage.text)),
            file: Some(passage.file.into()),
            first_line: passage.place.strip_prefix("line ").and_then(|number| number.parse().ok()),
        }
    };
    Passage::all_in(&evidence.result).into_iter().map(excerpt).collect()
}

/// A model may copy `path:12: ` along with a line, or add it. Its number is not trusted.
pub fn without_line_numbers(quote: &str) -> String {
    LINE_NUMBER.replace_all(quote, "").into()
}

fn line_ends(text: &str) -> usize {
    text.matches('\n').count()
}

fn extension(path: &str) -> String {
    path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

fn is_converted(path: &str) -> bool {
    let extension = extension(path);
    CONVERTED.split_whitespace().any(|converted| converted == extension)
}
