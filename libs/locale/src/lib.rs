//! Messages for people, in each language that the console has. The texts are [Fluent](https://projectfluent.org) files.
//!
//! Invariant: every language has every message, with the same variables. [`Messages::faults`] checks that.

mod messages;
mod runtime;
mod template;

pub use fluent_bundle::FluentValue as Argument;
pub use messages::Messages;
pub use template::Template;

/// A language that all messages exist in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Locale {
    #[default]
    English,
    Chinese,
}

impl Locale {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    /// The language tag, as in BCP 47.
    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-CN",
        }
    }

    /// What its own readers call it.
    pub fn own_name(self) -> &'static str {
        match self {
            Self::English => "English",
            Self::Chinese => "中文",
        }
    }

    /// The locale of a tag's language, whatever its script and region.
    pub fn of_tag(tag: &str) -> Option<Self> {
        let language = |tag: &str| tag.trim().split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        Self::ALL.into_iter().find(|locale| language(locale.tag()) == language(tag))
    }

    /// The best locale for an `Accept-Language` header.
    pub fn accepted(header: &str) -> Self {
        let weighted = header.split(',').filter_map(|range| {
            let (tag, weight) = range.split_once(';').unwrap_or((range, "q=1"));
            let weight: f64 = weight.trim().strip_prefix("q=")?.parse().ok()?;
            Some((Self::of_tag(tag)?, weight)).filter(|_| weight > 0.0)
        });
        weighted.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(locale, _)| locale).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::Locale::{self, Chinese, English};

    #[test]
    fn a_browser_gets_the_language_that_it_likes_best() {
        for (header, expected) in [
            ("zh-CN,zh;q=0.9,en;q=0.8", Chinese),
            ("en-US,en;q=0.9,zh-CN;q=0.8", English),
            ("ja, ZH-Hant-TW; q=0.7, en;q=0.3", Chinese),
            ("en;q=0.2,zh", Chinese),
            ("zh,en", Chinese),
            ("zh;q=0", English),
            ("de,*", English),
            ("", English),
        ] {
            assert_eq!(Locale::accepted(header), expected, "{header}");
        }
    }
}
