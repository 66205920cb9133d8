//! What the words of a label say about its row.

const TOTAL_WORDS: [&str; 27] = [
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "sum",
    "grand total",
    "overall",
    "average",
    "mean",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "insgesamt",
    "zwischensumme",
    "totale",
    "totaal",
    "totalt",
    "sous-total",
    "suma",
    "Итого",
    "Всего",
    "合计",
    "总计",
    "小计",
    "合計",
    "합계",
];
const REMARK_STARTS: [&str; 7] = ["*", "#", "(", "```", "©", "source", "note"];
/// As a whole label, or as its first word, these stand for all the other rows.
const ALL_WORDS: &str = "all both whole entire combined alle tous toutes ensemble todos todas tutti tutte все";
/// These do so only as a whole label: World Bank is one row among others.
const WHOLE_NAMES: &str =
    "world worldwide global national nationwide everyone consolidated welt monde 全国 全体 全部 总数 総数 計 전체";
const PART_STARTS: [&str; 7] = ["of which", "thereof", "davon", "darunter", "dont ", "其中", "うち"];
/// What people write where a number is still to come.
const PLACEHOLDERS: &str = "tbd tbc tba pending unknown missing closed open none absent cancelled yes no true false x";
const DITTO_MARKS: [&str; 14] =
    ["\"", "''", "〃", "”", "“", "„", "″", "-\"-", "-„-", "ditto", "dito", "do.", "idem", "同上"];

/// `list` is parted by spaces.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// In lower case, and parted also where a name such as `orderDate` has a capital.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let words = spaced.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

pub fn is_total_word(text: &str) -> bool {
    let text = text.trim_matches([':', '：', '*', ' ']);
    TOTAL_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Such as "Total 2024" or "North Total".
pub fn mentions_total(text: &str) -> bool {
    match (text.split_once(' '), text.rsplit_once(' ')) {
        (Some((first, _)), Some((_, last))) => is_total_word(first) || is_total_word(last),
        // Chinese, Japanese and Korean need no space.
        _ => is_total_word(text) || TOTAL_WORDS.iter().any(|word| !word.is_ascii() && text.ends_with(word)),
    }
}

pub fn is_remark(text: &str) -> bool {
    let lower = text.to_lowercase();
    REMARK_STARTS.iter().any(|start| lower.starts_with(start))
        || text.contains([':', '：'])
        || text.split(' ').count() > 5
}

/// Such as "All regions", "World" or "Gesamtumsatz". It takes the figures to show that the row is a total.
pub fn suggests_total(text: &str) -> bool {
    let lower = text.to_lowercase();
    let first = lower.split(' ').next().unwrap_or_default();
    mentions_total(text)
        || is_among(ALL_WORDS, first)
        || is_among(WHOLE_NAMES, &lower)
        || lower.starts_with("gesamt")
        || lower.ends_with("summe")
}

/// What a total is of, such as "North" for "North Total". It is empty for "Total" and for "All".
pub fn subject_of_total(text: &str) -> &str {
    let subject = match (text.split_once(' '), text.rsplit_once(' ')) {
        _ if is_total_word(text) || is_among(ALL_WORDS, &text.to_lowercase()) => "",
        (Some((first, rest)), _) if is_total_word(first) => rest.trim_start_matches("for "),
        (_, Some((rest, last))) if is_total_word(last) => rest,
        _ => {
            TOTAL_WORDS.iter().filter(|word| !word.is_ascii()).find_map(|word| text.strip_suffix(word)).unwrap_or(text)
        }
    };
    subject.trim_matches([':', '：', ',', '-', '–', ' '])
}

/// Such as "of which exports".
pub fn names_a_part(text: &str) -> bool {
    let start = text.trim_start_matches(['-', '–', '.', '(', ' ']);
    PART_STARTS.iter().any(|part| start.get(..part.len()).is_some_and(|start| start.eq_ignore_ascii_case(part)))
}

/// Also a formula with no result, or its error.
pub fn is_placeholder(text: &str) -> bool {
    text.starts_with(['=', '#']) || is_among(PLACEHOLDERS, &text.to_lowercase())
}

/// The label without the dots that lead the eye to its figures, as in "March . . . .". An ellipsis is shorter.
pub fn before_dot_leader(text: &str) -> Option<&str> {
    const SHORTEST: &str = ". . . .";
    let label = text.trim_end_matches(['.', '…', ' ']);
    (!label.is_empty() && text.len() - label.len() >= SHORTEST.len()).then_some(label)
}

pub fn is_ditto(text: &str) -> bool {
    DITTO_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

/// A workbook's struck text arrives as `~~200~~`.
pub fn is_struck(text: &str) -> bool {
    text.contains('~') && text.matches("~~").count() > 1
}
