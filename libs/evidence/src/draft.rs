//! The figures of a draft, each with its sentence and its place in a table or list.

use std::ops::Range;

use crate::read::{self, Number, Style, Unit, Value, Weight};
use crate::trace::quotations;
use crate::words::{around, has_any, is_any, last_word, noun};
use crate::{Contradiction, Kind, Trace};

/// A sentence is followed no further than this to each side of a figure.
const SENTENCE_REACH: usize = 240;
const MAX_LABEL_BYTES: usize = 80;
#[rustfmt::skip]
pub const TOTALS: [&str; 18] = [
    "total", "totals", "subtotal", "sum", "overall", "all", "combined", "together", "altogether", "gesamt", "summe",
    "totale", "итого", "合计", "总", "小计", "共", "合計",
];
pub const MEANS: [&str; 9] =
    ["average", "averaged", "averaging", "avg", "mean", "durchschnitt", "moyenne", "promedio", "均"];

pub struct Draft<'a> {
    pub text: &'a str,
    pub style: Style,
    /// A scale is stated outside the tables, so that it may hold for the sentences too.
    pub prose_states_scale: bool,
    /// In order, and not overlapping.
    pub claims: Vec<Claim>,
    pub sentences: Vec<Range<usize>>,
}

pub struct Claim {
    pub range: Range<usize>,
    /// The likeliest first. A quotation has none.
    pub readings: Vec<Value>,
    pub is_casual: bool,
    /// Code copied it from a result. Its trace, or its lack of one, is final.
    pub is_copied: bool,
    pub sentence: usize,
    pub place: Option<Place>,
    pub trace: Option<Trace>,
    pub contradiction: Option<Contradiction>,
    /// A source speaks against it, so no sum of other figures may bear it out.
    pub is_refuted: bool,
    /// The value before it was rounded.
    pub precise: Option<f64>,
    /// Where the search by value found it: the last byte of its place in the source of its trace.
    pub found_at: Option<usize>,
    /// The labels of the sources' rows that it is said of, if its sentence names any.
    pub rows: Vec<usize>,
}

/// Tables and lists are numbered by their first line, and rows by their own.
#[derive(Clone)]
pub struct Place {
    pub table: usize,
    pub row: usize,
    /// The cell, and which of its figures this is. A list has one cell a row.
    pub column: (usize, usize),
    pub is_in_list: bool,
    /// The row's first words.
    pub label: Range<usize>,
}

impl Claim {
    pub fn new(range: Range<usize>, readings: Vec<Value>, is_casual: bool) -> Self {
        Self {
            range,
            readings,
            is_casual,
            is_copied: false,
            sentence: 0,
            place: None,
            trace: None,
            contradiction: None,
            is_refuted: false,
            precise: None,
            found_at: None,
            rows: Vec::new(),
        }
    }

    /// Whether nothing has borne it out or refuted it so far.
    pub fn is_open(&self) -> bool {
        self.trace.is_none() && !self.is_refuted
    }

    pub fn number(&self) -> Option<Number> {
        self.numbers().next()
    }

    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.readings.iter().filter_map(|value| if let Value::Number(number) = value { Some(*number) } else { None })
    }

    pub fn kind(&self) -> Kind {
        match self.readings.first() {
            Some(Value::Number(Number { unit: Unit::Money(_), .. })) => Kind::Money,
            Some(Value::Number(Number { unit: Unit::Percent | Unit::PricePaid, .. })) => Kind::Percent,
            Some(Value::Number(_)) => Kind::Number,
            Some(Value::Date(_)) => Kind::Date,
            Some(Value::Time(_)) => Kind::Time,
            Some(Value::Link(_)) => Kind::Link,
            None => Kind::Quotation,
        }
    }
}

impl<'a> Draft<'a> {
    pub fn new(text: &'a str) -> Self {
        let prose: String = text.split_inclusive('\n').filter(|line| !line.contains('|')).collect();
        let prose_states_scale = !Style::of(&prose).scales.is_empty();
        let mut draft =
            Self { text, style: Style::of(text), prose_states_scale, claims: Vec::new(), sentences: sentences(text) };
        let mut claims = quotations::find(text);
        read::scan(text, &draft.style, |mention| match claims.last_mut() {
            _ if mention.weight == Weight::Hint => {}
            Some(last) if last.range == mention.range && !last.readings.is_empty() => last.readings.push(mention.value),
            _ => claims.push(Claim::new(mention.range, vec![mention.value], mention.weight == Weight::Casual)),
        });
        claims.sort_by_key(|claim| claim.range.start);
        let code = code(text);
        for mut claim in claims {
            let start = claim.range.start;
            let is_code =
                code.get(code.partition_point(|span| span.end <= start)).is_some_and(|span| span.start <= start);
            if !is_code && draft.claims.last().is_none_or(|last| last.range.end <= start) {
                claim.sentence = draft.sentences.partition_point(|sentence| sentence.end <= start);
                draft.claims.push(claim);
            }
        }
        draft.place_claims();
        draft
    }

    pub fn written(&self, claim: &Claim) -> &'a str {
        &self.text[claim.range.clone()]
    }

    pub fn noun(&self, claim: &Claim) -> &'a str {
        noun(&self.text[claim.range.end..])
    }

    pub fn sentence(&self, claim: &Claim) -> &'a str {
        let near = around(self.text, claim.range.clone(), SENTENCE_REACH);
        let whole = &self.sentences[claim.sentence];
        &self.text[near.start.max(whole.start)..near.end.min(whole.end)]
    }

    /// Written as a year is: four bare digits.
    pub fn is_year(&self, claim: &Claim) -> bool {
        claim.range.len() == 4 && self.written(claim).parse().is_ok_and(|year: u32| (1500..2100).contains(&year))
    }

    fn place_claims(&mut self) {
        let mut start = 0;
        let mut next = 0;
        let mut table = None::<(usize, bool)>;
        for (row, line) in self.text.split_inclusive('\n').enumerate() {
            let line_start = start;
            let first = next;
            start += line.len();
            next += self.claims[first..].partition_point(|claim| claim.range.start < start);
            let separator = if self.style.is_csv_at(line_start) { ',' } else { '|' };
            let is_in_list = !line.contains(separator);
            if is_in_list && !is_item(line) && !(table.is_some_and(|table| table.1) && has_any(line, &TOTALS)) {
                // The items of a list may have empty lines between them.
                table = table.filter(|&(_, is_list)| is_list && line.trim().is_empty());
                continue;
            }
            let (number, _) = *table.insert(table.filter(|table| table.1 == is_in_list).unwrap_or((row, is_in_list)));
            let lead = line.len() - line.trim_start_matches(['|', ' ']).len();
            let label = line[lead..].split([separator, ':', '：']).next().unwrap_or_default();
            let label = line_start + lead..line_start + lead + label.floor_char_boundary(MAX_LABEL_BYTES);
            let mut column = (0, 0);
            let mut passed = line_start + lead;
            for claim in &mut self.claims[first..next] {
                let cells = self.text.get(passed..claim.range.start).map_or(0, |gap| gap.matches(separator).count());
                column = if cells > 0 { (column.0 + cells, 0) } else { column };
                claim.place = Some(Place { table: number, row, column, is_in_list, label: label.clone() });
                column.1 += 1;
                passed = claim.range.end;
            }
        }
    }
}

pub fn is_item(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", "•"].iter().any(|mark| line.starts_with(mark))
        || (after_number.len() < line.len() && [". ", ") ", "、"].iter().any(|mark| after_number.starts_with(mark)))
}

/// They cover the text. A table's row is one sentence.
fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    let mut start = 0;
    let mut is_row = false;
    for (at, mark) in text.char_indices() {
        let end = at + mark.len_utf8();
        is_row = mark == '|' || (is_row && mark != '\n');
        let ends = match mark {
            '\n' => true,
            '。' | '！' | '？' => !is_row,
            '.' | '!' | '?' if !is_row => {
                let word = last_word(&text[..at]);
                let is_short_form =
                    word.len() == 1 || is_any(word, &["vs", "mr", "ms", "mrs", "dr", "st", "approx", "mio", "mrd"]);
                !is_short_form
                    && text[end..].strip_prefix(' ').is_some_and(|next| !next.starts_with(char::is_lowercase))
            }
            _ => false,
        };
        if ends {
            all.push(start..end);
            start = end;
        }
    }
    all.push(start..text.len());
    all
}

/// Program text, whose numbers claim nothing: fences that name a language, and inline code that begins with a word.
fn code(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    let mut fence = None;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        if let Some(language) = line.trim().strip_prefix("```") {
            let is_data = is_any(
                language.trim_matches(['`', ' ']),
                &["", "json", "csv", "tsv", "text", "txt", "md", "markdown", "yaml"],
            );
            fence = if fence.is_some() { None } else { Some(!is_data) };
        } else if fence == Some(true) {
            spans.push(start..end);
        } else {
            let mut at = start;
            for (part, is_inside) in line.split('`').zip([false, true].into_iter().cycle()) {
                let is_figure =
                    !part.starts_with(|c: char| c.is_alphabetic() || "-./".contains(c)) || part.starts_with("http");
                if is_inside && !is_figure && at + part.len() < end {
                    spans.push(at..at + part.len());
                }
                at += part.len() + 1;
            }
        }
        start = end;
    }
    spans
}
