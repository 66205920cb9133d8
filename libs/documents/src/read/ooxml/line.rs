//! The text of a paragraph, with struck, raised and lowered text marked.

use crate::font::{Font, Script};

/// Programs split text into runs anywhere, even within a number, so neighbours that look alike are joined.
#[derive(Default)]
pub struct Line(Vec<Span>);

struct Span {
    text: String,
    look: Font,
    is_equation: bool,
}

impl Line {
    pub fn push(&mut self, text: &str, look: Font) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.look == look && !last.is_equation => last.text += text,
            _ => self.0.push(Span { text: text.into(), look, is_equation: false }),
        }
    }

    pub fn push_plain(&mut self, text: &str) {
        self.push(text, Font::default());
    }

    pub fn push_equation(&mut self, text: String) {
        if !text.is_empty() {
            self.0.push(Span { text, look: Font::default(), is_equation: true });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finish(self) -> String {
        let mut line = String::new();
        for (index, span) in self.0.iter().enumerate() {
            let next = self.0.get(index + 1);
            let plain_next = next.filter(|next| next.look == Font::default());
            span.write(&mut line, plain_next.map_or("", |next| &next.text));
            // A 2 before the fraction 1/2 must not read as 21/2.
            if next.is_some_and(|next| (span.is_equation || next.is_equation) && touch(&line, &next.text)) {
                line.push(' ');
            }
        }
        line
    }
}

impl Span {
    fn write(&self, line: &mut String, following: &str) {
        let core = self.text.trim();
        if core.is_empty() || self.look == Font::default() {
            return line.push_str(&self.text);
        }
        let before = &self.text[..self.text.len() - self.text.trim_start().len()];
        let after = &self.text[self.text.trim_end().len()..];
        let runs_on = after.is_empty() && following.trim_start_matches(['.', ',']).starts_with(char::is_numeric);
        let (open, close) = if runs_on || core.contains(char::is_whitespace) { ("(", ")") } else { ("", "") };
        let strike = if self.look.is_struck { "~~" } else { "" };
        match self.look.script {
            Script::Normal => line.extend([before, strike, core, strike, after]),
            Script::Raised => line.extend([before, strike, "^", open, core, close, strike, after]),
            Script::Lowered => line.extend([before, strike, "_", open, core, close, strike, after]),
        }
    }
}

fn touch(left: &str, right: &str) -> bool {
    let is_part_of_term = |sign: char| sign.is_ascii_alphanumeric();
    left.ends_with(is_part_of_term) && right.starts_with(is_part_of_term)
}
