//! Reading the values back out of a text that was made from a template.

/// Fixed words, with a named value between each two.
#[derive(Debug, Default)]
pub struct Template {
    start: String,
    /// Each value's name, with the words that follow it.
    values: Vec<(String, String)>,
}

impl Template {
    /// From a text that has `{NAME}` for each value.
    pub fn parse(written: &str) -> Self {
        let mut template = Self::default();
        let mut rest = written;
        while let Some((words, (name, after))) =
            rest.split_once('{').and_then(|(words, rest)| Some((words, rest.split_once('}')?)))
        {
            template.add_words(words);
            template.add_value(name);
            rest = after;
        }
        template.add_words(rest);
        template
    }

    pub(crate) fn add_words(&mut self, words: &str) {
        self.values.last_mut().map_or(&mut self.start, |(_, after)| after).push_str(words);
    }

    pub(crate) fn add_value(&mut self, name: &str) {
        self.values.push((name.into(), String::new()));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|(name, _)| name.as_str())
    }

    /// The runs of fixed words, in their order.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        [&self.start].into_iter().chain(self.values.iter().map(|(_, after)| after)).map(String::as_str)
    }

    /// Each value by its name, if `text` fits. A value ends where the words behind it first stand, so this takes
    /// linear time.
    pub fn read<'a>(&'a self, text: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
        let mut rest = text.strip_prefix(&self.start)?;
        let Some(((last, end), others)) = self.values.split_last() else { return rest.is_empty().then(Vec::new) };
        rest = rest.strip_suffix(end)?;
        let mut values = Vec::new();
        for (name, after) in others {
            let (value, further) = rest.split_once(after)?;
            values.push((name.as_str(), value));
            rest = further;
        }
        values.push((last, rest));
        Some(values)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_text_with_other_words_does_not_fit() {
        let template = Template::parse("Write {count} posts for {store}.");

        assert_eq!(template.read("Write 3 posts for 滨江店."), Some(vec![("count", "3"), ("store", "滨江店")]));
        assert_eq!(template.read("Write 3 notes for 滨江店."), None);
        assert_eq!(template.read("Write 3 posts for 滨江店. Be brief"), None);
        assert_eq!(Template::parse("Brief me.").read("Brief me. Now."), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_values_that_are_read_give_the_text_again(a in ".{0,20}", b in ".{0,20}") {
            let (template, text) = (Template::parse("of {a}, {b} is used"), format!("of {a}, {b} is used"));
            let values = template.read(&text).unwrap();
            prop_assert_eq!(format!("of {}, {} is used", values[0].1, values[1].1), text.clone());
        }
    }
}
