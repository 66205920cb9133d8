//! Writes Markdown front to back. Breaks and marks wait for the next word, so an empty element leaves no trace.
//!
//! The text is searched and quoted, not rendered, so nothing is escaped: R&D must not become R\&D.

use std::rc::Rc;

use super::element::PIXELS_A_SPACE;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Page,
    /// One line of Markdown.
    Cell,
    /// A cell for SQL, where bold type and links would spoil a number.
    Value,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Gap {
    None,
    Space,
    Line,
    Paragraph,
}

/// The edge of an element. Digits on its two sides are two numbers, and a space would not show that: 12 500.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Edge {
    None,
    /// The element may be a box, or only a stretch of a word.
    Doubtful,
    Box,
}

#[derive(Clone, PartialEq)]
pub enum Mark {
    Bold,
    Italic,
    Code,
    /// Unmarked, an old price would run into the new, and 10² would read as 102.
    Struck,
    Raised,
    Lowered,
    Link(Rc<str>),
    /// A link that goes on in a further paragraph, where its address is not repeated.
    Spent,
}

impl Mark {
    fn signs(&self) -> (&'static str, &'static str) {
        match self {
            Self::Bold => ("**", "**"),
            Self::Italic => ("*", "*"),
            Self::Code => ("`", "`"),
            Self::Struck => ("~~", "~~"),
            Self::Raised => ("^", ""),
            Self::Lowered => ("_", ""),
            Self::Link(_) => ("[", "]"),
            Self::Spent => ("", ""),
        }
    }

    fn is_shift(&self) -> bool {
        matches!(self, Self::Raised | Self::Lowered)
    }
}

/// What begins the lines of a list's item, a quotation or a heading.
struct Prefix {
    first: Option<String>,
    later: String,
}

/// How many marks and prefixes were open.
#[derive(Clone, Copy)]
pub struct Level(usize, usize);

pub struct Writer {
    pub target: Target,
    pub text: String,
    pub is_preformatted: bool,
    /// How far the first word is set in, in pixels.
    pub indent: usize,
    gap: Gap,
    edge: Edge,
    wanted: Vec<Mark>,
    written: Vec<Mark>,
    prefixes: Vec<Prefix>,
}

impl Writer {
    pub fn new(target: Target) -> Self {
        let (wanted, written, prefixes) = Default::default();
        Self {
            target,
            text: String::new(),
            is_preformatted: false,
            indent: 0,
            gap: Gap::None,
            edge: Edge::None,
            wanted,
            written,
            prefixes,
        }
    }

    pub fn finish(&mut self) -> String {
        self.close_marks(0);
        std::mem::take(&mut self.text)
    }

    pub fn level(&self) -> Level {
        Level(self.wanted.len(), self.prefixes.len())
    }

    pub fn return_to(&mut self, Level(marks, prefixes): Level) {
        self.wanted.truncate(marks);
        self.prefixes.truncate(prefixes);
    }

    pub fn mark(&mut self, mark: Mark) {
        let is_shown = match mark {
            Mark::Struck | Mark::Raised | Mark::Lowered => true,
            Mark::Link(_) => self.target != Target::Value,
            _ => self.target != Target::Value && !self.is_preformatted,
        };
        if is_shown && !self.wanted.contains(&mark) {
            self.wanted.push(mark);
        }
    }

    pub fn prefix(&mut self, first: String, later: String) {
        self.prefixes.push(Prefix { first: Some(first), later });
    }

    pub fn gap(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    pub fn edge(&mut self, edge: Edge) {
        // Code is coloured piece by piece, and has all of its spaces.
        if edge > self.edge && !self.is_preformatted {
            self.edge = edge;
        }
    }

    /// Ends a bracket straight after the last word.
    pub fn close_bracket(&mut self) {
        self.close_marks(0);
        self.text.push(']');
    }

    pub fn line_break(&mut self) {
        if self.is_preformatted {
            self.words("\n");
        } else {
            self.gap(if self.gap >= Gap::Line { Gap::Paragraph } else { Gap::Line });
        }
    }

    pub fn words(&mut self, text: &str) {
        if self.is_preformatted {
            return self.preformatted(text);
        }
        for (place, piece) in text.split(|letter: char| letter.is_ascii_whitespace()).enumerate() {
            // A no-break space stays within a word, where it may set thousands apart.
            let padding = &piece[..piece.len() - piece.trim_start().len()];
            if self.text.is_empty() {
                self.indent += padding.chars().count() * usize::from(PIXELS_A_SPACE);
            }
            if place > 0 || !padding.is_empty() {
                self.gap(Gap::Space);
            }
            self.word(piece.trim());
            if piece.ends_with(char::is_whitespace) {
                self.gap(Gap::Space);
            }
        }
    }

    fn preformatted(&mut self, text: &str) {
        for (place, line) in text.split('\n').enumerate() {
            if place > 0 {
                if self.gap >= Gap::Line {
                    self.text.push('\n');
                }
                self.close_marks(0);
                self.gap = Gap::Line;
            }
            self.word(line);
        }
    }

    pub fn word(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }
        let edge = std::mem::replace(&mut self.edge, Edge::None);
        let is_at_edge = edge == Edge::Box || (edge == Edge::Doubtful && self.gap == Gap::None);
        let parts_numbers = is_at_edge && self.text.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        if edge == Edge::Box {
            self.gap(Gap::Space);
        }
        let gap = std::mem::replace(&mut self.gap, Gap::None);
        let mut kept = 0;
        if gap < Gap::Line {
            // Raised text has no closing sign, so a space ends it.
            let stays =
                |(written, wanted): &(&Mark, &Mark)| written == wanted && !(gap == Gap::Space && written.is_shift());
            kept = self.written.iter().zip(&self.wanted).take_while(stays).count();
        }
        let ends_shift = self.written[kept..].iter().any(Mark::is_shift) && !self.wanted.iter().any(Mark::is_shift);
        self.close_marks(kept);
        if gap >= Gap::Line || self.text.is_empty() {
            self.begin_line(gap);
        } else if parts_numbers && !self.wanted[kept..].iter().any(Mark::is_shift) {
            self.text += if self.target == Target::Value { "\n" } else { " | " };
        } else if gap == Gap::Space || (ends_shift && word.starts_with(|letter: char| letter.is_ascii_digit())) {
            self.text.push(' ');
        }
        for mark in &self.wanted[kept..] {
            self.text += mark.signs().0;
            self.written.push(mark.clone());
        }
        self.text += word;
    }

    fn close_marks(&mut self, kept: usize) {
        for (place, mark) in self.written.drain(kept..).enumerate().rev() {
            self.text += mark.signs().1;
            if let Mark::Link(address) = &mark {
                self.text.extend(["(", address, ")"]);
                // The next link may have the same address.
                let is_same = |wanted: &&mut Mark| matches!(wanted, Mark::Link(other) if Rc::ptr_eq(other, address));
                if let Some(wanted) = self.wanted.get_mut(kept + place).filter(is_same) {
                    *wanted = Mark::Spent;
                }
            }
        }
    }

    fn begin_line(&mut self, gap: Gap) {
        if !self.text.is_empty() {
            self.text += match (self.target, gap) {
                (Target::Page, Gap::Paragraph) => "\n\n",
                (Target::Page | Target::Value, _) => "\n",
                (Target::Cell, _) => "<br>",
            };
        }
        for prefix in &mut self.prefixes {
            self.text += prefix.first.take().as_ref().unwrap_or(&prefix.later);
        }
    }

    /// Begins a block that the caller writes straight into the text, with no marks or prefixes.
    pub fn begin_block(&mut self) {
        self.close_marks(0);
        if !self.text.is_empty() {
            self.text += "\n\n";
        }
        self.gap = Gap::Paragraph;
    }
}
