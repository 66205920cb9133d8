//! Text that is raised, lowered or struck through, in whole or in part.

use crate::font::{Font, Script};

/// A whole cell that is raised is a footnote's mark if it is this short. Longer text is raised only to make it small.
const MAX_MARK_CHARS: usize = 3;

#[derive(Clone, Default)]
pub struct Run {
    pub text: String,
    /// It is `None` for the font of the cell.
    pub font: Option<Font>,
}

/// A text in parts, each in another font than the one before it.
pub struct Rich(Vec<(String, Font)>);

impl Rich {
    pub fn new(runs: &[Run], of_cell: Font) -> Self {
        let mut parts: Vec<(String, Font)> = Vec::new();
        for run in runs {
            match (parts.last_mut(), run.font.unwrap_or(of_cell)) {
                (Some((text, last)), font) if *last == font || run.text.trim().is_empty() => *text += &run.text,
                _ if run.text.trim().is_empty() => {}
                (_, font) => parts.push((run.text.clone(), font)),
            }
        }
        if let [(text, font)] = &mut parts[..]
            && text.trim().chars().count() > MAX_MARK_CHARS
        {
            font.script = Script::Normal;
        }
        Self(parts)
    }

    pub fn whole(text: String, font: Font) -> Self {
        Self::new(&[Run { text, font: None }], font)
    }

    /// Such as `420^1` and `~~200~~`. Lowered text is marked only where it would run into a number, so CO2 stays whole.
    pub fn marked(&self) -> String {
        let is_digit = |sign: char| sign.is_ascii_digit();
        let mut marked = String::new();
        let mut is_in_mark = false;
        for (text, font) in &self.0 {
            let core = text.trim();
            let (lead, trail) = text.split_once(core).unwrap_or_default();
            let sign = match font.script {
                Script::Raised if !is_ordinal(&marked, core) => "^",
                Script::Lowered if marked.ends_with(is_digit) && core.starts_with(is_digit) => "_",
                _ => "",
            };
            let gap = if is_in_mark && text.starts_with(char::is_alphanumeric) { " " } else { "" };
            let line = if font.is_struck { "~~" } else { "" };
            marked.extend([gap, lead, line, sign, core, line, trail]);
            is_in_mark = !sign.is_empty() && trail.is_empty();
        }
        marked
    }

    /// Takes footnote marks off both ends, and gives them. A power, as in m² or 10³, is no such mark.
    pub fn take_marks(&mut self) -> Vec<String> {
        let mut marks = Vec::new();
        if let [.., (base, _), (mark, Font { script: Script::Raised, .. })] = &self.0[..]
            && !is_power(base, mark.trim())
            && !is_ordinal(base, mark.trim())
        {
            marks.extend(self.0.pop());
        }
        // A fraction may be typed as a raised 1, a stroke and a lowered 2.
        if let [(_, Font { script: Script::Raised, .. }), (rest, _), ..] = &self.0[..]
            && !rest.starts_with(['/', '⁄'])
        {
            marks.insert(0, self.0.remove(0));
        }
        marks.into_iter().map(|(mark, _)| mark.trim().into()).collect()
    }
}

fn is_ordinal(base: &str, raised: &str) -> bool {
    base.ends_with(|sign: char| sign.is_ascii_digit()) && ["st", "nd", "rd", "th"].contains(&raised)
}

/// Whether a whole number is raised behind a ten, or behind a short symbol such as m, km or R.
fn is_power(base: &str, raised: &str) -> bool {
    let exponent = raised.trim_start_matches(['-', '−', '–']);
    if exponent.is_empty() || !exponent.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let symbol = base.chars().rev().take_while(|sign| sign.is_alphabetic()).count();
    let is_ten =
        base.strip_suffix("10").is_some_and(|rest| !rest.ends_with(|sign| matches!(sign, '0'..='9' | '.' | ',')));
    let has_minus = exponent.len() < raised.len();
    is_ten || has_minus || ((1..=2).contains(&symbol) && ["2", "3"].contains(&exponent))
}
