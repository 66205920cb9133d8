//! Numbers that number or name something, and so are no figures.

use super::{Cursor, Measure, Number, Reader, Unit, Weight};
use crate::words::{Lower, first_word, has_any, is_any, is_letter, last_word, noun};

/// How much the number from `start` to `end` counts, if at all.
pub fn weigh(start: Cursor, end: usize, number: Number, weight: Weight, reader: &mut Reader) -> Option<Weight> {
    let before = start.before();
    let written = &start.text[start.at..end];
    let after = &start.text[end..];
    let is_money = matches!(number.unit, Unit::Money(_));
    // The zeros of `$'000` state a scale.
    if written == "000" {
        return None;
    }
    if start.byte(0).is_ascii_digit() && !is_money {
        if is_code(before, after) {
            return None;
        }
        if is_in_name(before, after) {
            return (written.len() > 1 || !before.ends_with(is_letter)).then_some(Weight::Hint);
        }
    }
    if is_base_of_rate(before, number) {
        return Some(Weight::Hint);
    }
    let lead = before.strip_suffix([' ', '-']).unwrap_or(before);
    let is_top_of_scale = [5.0, 10.0, 100.0].contains(&number.value)
        && matches!(number.unit, Unit::Plain | Unit::Measure(Measure::Star))
        && !counts_things(lead, number, after)
        && (["/", "out of", "out of a possible", "scale of", "满分"].iter().any(|mark| lead.ends_with(mark))
            || ["-star scale", "-point scale"].iter().any(|mark| after.starts_with(mark)));
    if number.unit != Unit::Plain {
        let is_top = matches!(number.unit, Unit::Measure(_)) && is_any(last_word(lead), &["top"]);
        return Some(if is_top_of_scale || is_top { Weight::Hint } else { weight });
    }
    if is_rank(before, after, number, reader) {
        reader.last_list_number = number.value;
        return Some(Weight::Hint);
    }
    if is_reference(start, number, after, reader) {
        reader.last_reference_end = Some(end);
        return None;
    }
    if !number.is_spelled && is_list_number(before, written, after, number, reader) {
        reader.last_list_number = number.value;
        return None;
    }
    let is_chosen = || is_any(last_word(lead), &["top", "these", "those"]) || lead.ends_with('前');
    // German for `the 3rd quarter`, and Chinese for `January to March`.
    let is_name =
        after.strip_prefix(". ").is_some_and(|next| is_any(first_word(next), &["quartal", "halbjahr", "platz"]))
            || after
                .strip_prefix(['-', '–', '~', '至', '到'])
                .is_some_and(|next| next.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('月'));
    Some(match weight {
        // The length of a text is most often said of the draft itself.
        _ if is_top_of_scale || is_name || { Cursor { at: end, ..start } }
            .eat_any(&[" words", "-word", "字"])
            .is_some() =>
        {
            Weight::Hint
        }
        Weight::Figure if number.value <= 20.0 && is_chosen() => Weight::Casual,
        Weight::Figure
            if number.value <= 10.0 && number.is_spelled && is_any(last_word(lead), &["the", "die", "der", "den"]) =>
        {
            Weight::Casual
        }
        _ if before.ends_with('第') || lead.ends_with("ord count:") || lead.ends_with("ord Count:") => Weight::Hint,
        _ => weight,
    })
}

/// `per 100 nights`, `per $1,000` and `每10万人` are units.
fn is_base_of_rate(before: &str, number: Number) -> bool {
    let lead = before.strip_suffix(['$', '€', '£', '¥']).unwrap_or(before);
    let lead = lead.strip_suffix([' ', '-']).unwrap_or(lead);
    [1e2, 1e3, 1e4, 1e5, 1e6].contains(&number.value)
        && (is_any(last_word(lead), &["per", "every"]) || lead.ends_with('每'))
}

/// The 100 of `7 out of 100 stores`, but not the 5 of `a rating of 4 out of 5 suggests`.
fn counts_things(lead: &str, number: Number, after: &str) -> bool {
    let things = first_word(noun(after));
    let near = &lead[lead.ceil_char_boundary(lead.len().saturating_sub(40))..];
    lead.ends_with("out of")
        && !number.is_spelled
        && (things.ends_with('s') || things == "people")
        && !is_any(things, &["stars", "points", "marks"])
        && !has_any(near, &["rating", "ratings", "rated", "score", "scores", "scored", "average", "stars"])
}

/// The first cell of a table's row, where such cells count up.
fn is_rank(before: &str, after: &str, number: Number, reader: &Reader) -> bool {
    (number.value == 1.0 || number.value == reader.last_list_number + 1.0)
        && before.ends_with("\n| ")
        && after.trim_start_matches(' ').starts_with("| ")
}

/// Past the rest of a version or a code.
pub fn end_of_name(here: Cursor) -> usize {
    let rest = here.rest();
    here.at + rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len())
}

/// `1.2.3`, `9f86d0`, `&#39;`.
fn is_code(before: &str, after: &str) -> bool {
    let letters = first_word(after);
    let digit_follows = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    after.strip_prefix('.').is_some_and(digit_follows)
        || (!letters.is_empty() && letters != "x" && digit_follows(&after[letters.len()..]))
        || before.ends_with("&#")
}

/// `Q3`, `COVID-19`, `sales_2025`, `5G`, `#12`.
fn is_in_name(before: &str, after: &str) -> bool {
    let is_product = before.strip_suffix('x').is_some_and(|lead| lead.ends_with(|c: char| c.is_ascii_digit()));
    let joined = |mark| before.strip_suffix(mark).map(last_word).unwrap_or_default();
    (before.ends_with(is_letter) && !is_product)
        || joined('-').ends_with(char::is_uppercase)
        || !joined('_').is_empty()
        || before.ends_with('#')
        || (after.starts_with(|c: char| c.is_ascii_uppercase()) && first_word(after) != "X")
}

/// `step 3`, `passages 1 and 2`, `Table 2`, `[1]`, `第3章`.
fn is_reference(start: Cursor, number: Number, after: &str, reader: &Reader) -> bool {
    let before = start.before();
    let lead = before.strip_suffix(' ').unwrap_or(before);
    let word =
        last_word(lead.strip_suffix('.').filter(|lead| is_any(last_word(lead), &["fig", "p", "pp"])).unwrap_or(lead));
    let lower = Lower::new(word);
    let is_small = number.value < 100.0;
    #[rustfmt::skip]
    let is_named = match lower.as_str().strip_suffix('s').unwrap_or(lower.as_str()) {
        "page" | "line" | "p" | "pp" => {
            let is_bare = start.at + start.count_digits() + after.len() == start.text.len();
            is_small || (!word.ends_with('s') && is_bare && (number.value < 1e4 || noun(after).is_empty()))
        }
        "passage" | "step" | "section" | "chapter" | "paragraph" | "appendix" | "footnote" | "fig" | "option"
        | "method" | "schritt" | "abschnitt" | "étape" | "paso" => is_small,
        "table" | "figure" | "part" | "phase" | "item" | "source" | "question" | "note" | "tip" | "day" | "week"
        | "slide" | "finding" | "recommendation" | "review" | "reviewer" | "customer" | "example" | "priority"
        | "tier" | "rank" | "platz" | "rang" | "tabelle" | "woche" | "kw" => {
            let is_label = word.starts_with(char::is_uppercase) || (lower.as_str() == "week" && noun(after).is_empty());
            is_small && is_label && !word.ends_with('s') && !number.is_spelled
        }
        _ => false,
    };
    let goes_on = |end: usize| {
        is_small
            && is_any(
                &start.text[end.min(start.at)..start.at],
                &[", ", ",", " and ", ", and ", " & ", " or ", "-", "–", " to ", " of "],
            )
            && !after
                .strip_prefix(' ')
                .is_some_and(|next| start.text[end..].starts_with(", ") && !is_any(first_word(next), &["and", "or"]))
    };
    let is_citation = is_small && (before.ends_with("[^") || (before.ends_with('[') && after.starts_with(']')));
    is_named
        || is_citation
        || reader.last_reference_end.is_some_and(goes_on)
        || (before.ends_with(['图', '表'])
            && number.value < 10.0
            && !before.ends_with("代表")
            && !before.ends_with("发表"))
}

/// `1. `, `(2) `, `## 2.1 Costs`, and the same within a line when they count up.
fn is_list_number(before: &str, written: &str, after: &str, number: Number, reader: &Reader) -> bool {
    let is_closed = after.starts_with('、')
        || after.strip_prefix(['.', ')', '）']).is_some_and(|rest| !rest.starts_with(char::is_numeric));
    if number.value >= 1000.0 || !written.ends_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(24))..];
    let lead = near.trim_end_matches([' ', '\t', '#', '*', '_', '>', '-', '(', '（']);
    let marks = &near[lead.len()..];
    let has_text = after.chars().nth(1).is_some_and(|next| next != '\n' && next != '\r');
    if lead.ends_with('\n') || (lead.is_empty() && near.len() == before.len()) {
        let is_section = after.starts_with([' ', ':']) && number.value < 30.0;
        let is_title = after.get(1..).is_some_and(|title| !title.starts_with(char::is_lowercase));
        return (is_closed && has_text) || (marks.contains('#') && is_section && is_title);
    }
    let counts_up = number.value == 1.0 || number.value == reader.last_list_number + 1.0;
    let is_set_off = lead.ends_with(['.', ':', ';', '!', '?', '：', '；', '。'])
        || (after.starts_with([')', '）']) && !marks.is_empty());
    is_closed && has_text && counts_up && is_set_off
}
