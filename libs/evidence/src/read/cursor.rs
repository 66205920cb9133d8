use crate::words::{Lower, first_word, is_letter};

pub const DASHES: [&str; 7] = ["-", "–", "—", "‑", "−", "~", "～"];

/// A place in a text. Each method moves on only if it succeeds.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn before(&self) -> &'a str {
        &self.text[..self.at]
    }

    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut moved = *self;
        read(&mut moved).inspect(|_| *self = moved)
    }

    pub fn eat(&mut self, expected: &str) -> Option<()> {
        self.rest().starts_with(expected).then(|| self.at += expected.len())
    }

    /// The first option that comes next, in any case. One that ends in a letter must end a word. Inlined, so
    /// that the options become constants.
    #[inline(always)]
    pub fn eat_any(&mut self, options: &[&'static str]) -> Option<&'static str> {
        let rest = self.rest();
        let first = self.byte(0).to_ascii_lowercase();
        let option = options.iter().find(|option| {
            option.as_bytes()[0] == first
                && rest.get(..option.len()).is_some_and(|next| next.eq_ignore_ascii_case(option))
                && !(option.ends_with(is_letter) && rest[option.len()..].starts_with(is_letter))
        })?;
        self.at += option.len();
        Some(option)
    }

    /// Passes one space, if there is one.
    pub fn space(&mut self) -> &mut Self {
        match self.byte(0) {
            b' ' => self.at += 1,
            0x80.. => _ = self.eat_any(&["\u{a0}", "\u{202f}", "\u{2009}"]),
            _ => {}
        }
        self
    }

    /// The next word, if `meaning` knows it in lower case.
    pub fn word<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let word = Some(first_word(self.rest())).filter(|word| !word.is_empty())?;
        meaning(Lower::new(word).as_str()).inspect(|_| self.at += word.len())
    }

    pub fn count_digits(&self) -> usize {
        self.text.as_bytes()[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    /// A whole run of `fewest` to `most` digits.
    pub fn integer(&mut self, fewest: usize, most: usize) -> Option<u32> {
        let length = Some(self.count_digits()).filter(|length| (fewest..=most).contains(length))?;
        let digits = &self.text.as_bytes()[self.at..self.at + length];
        self.at += length;
        Some(digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0')))
    }

    /// What joins the ends of a range: `3-5`, `3 to 5`, `3 or 4`, `3到5`.
    pub fn range_mark(&mut self) -> Option<&'static str> {
        self.attempt(|here| {
            let words = ["to", "and", "or", "through", "until", "bis", "à", "到", "至"];
            let mark = here.space().eat_any(&DASHES).or_else(|| here.eat_any(&words))?;
            here.space();
            Some(mark)
        })
    }
}
