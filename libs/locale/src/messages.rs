//! One set of Fluent messages, in every language.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use fluent_syntax::ast::{Entry, Message};

use crate::{Argument, Locale};

pub struct Messages {
    /// The files of each locale, in the order of [`Locale::ALL`].
    files: [&'static [&'static str]; Locale::ALL.len()],
    bundles: [OnceLock<FluentBundle<FluentResource>>; Locale::ALL.len()],
}

impl Messages {
    pub const fn new(english: &'static [&'static str], chinese: &'static [&'static str]) -> Self {
        Self { files: [english, chinese], bundles: [const { OnceLock::new() }; Locale::ALL.len()] }
    }

    /// The message with this id, or the attribute that `ID.ATTRIBUTE` names. `None` if there is no such one, or if it
    /// needs an argument that is not given.
    pub fn get(&self, locale: Locale, id: &str, arguments: &[(&str, Argument)]) -> Option<String> {
        let bundle = self.bundle(locale);
        let pattern = match id.split_once('.') {
            Some((id, attribute)) => bundle.get_message(id)?.get_attribute(attribute)?.value(),
            None => bundle.get_message(id)?.value()?,
        };
        let arguments = FluentArgs::from_iter(arguments.iter().cloned());
        let mut errors = Vec::new();
        let text = bundle.format_pattern(pattern, Some(&arguments), &mut errors).into_owned();
        errors.is_empty().then_some(text)
    }

    fn bundle(&self, locale: Locale) -> &FluentBundle<FluentResource> {
        self.bundles[locale as usize].get_or_init(|| {
            let mut bundle = FluentBundle::new_concurrent(locale.tag().parse().into_iter().collect());
            // Both languages run from left to right, and the marks would be copied along with the text.
            bundle.set_use_isolating(false);
            for file in self.files[locale as usize] {
                let resource = FluentResource::try_new((*file).into()).unwrap_or_else(|(sound_part, _)| sound_part);
                bundle.add_resource_overriding(resource);
            }
            bundle
        })
    }

    /// The messages of one locale, as they are written.
    pub(crate) fn parsed(&self, locale: Locale) -> impl Iterator<Item = Message<&'static str>> {
        let entries = self.files[locale as usize]
            .iter()
            .flat_map(|file| fluent_syntax::parser::parse(*file).unwrap_or_else(|(sound_part, _)| sound_part).body);
        entries.filter_map(|entry| if let Entry::Message(message) = entry { Some(message) } else { None })
    }

    /// The ids of the English messages.
    pub fn ids(&self) -> impl Iterator<Item = &'static str> {
        self.parsed(Locale::English).map(|message| message.id.name)
    }

    /// What is wrong with the files: their syntax, an id that is there twice, a missing translation, or a variable
    /// that the English message is not given.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let [english, others @ ..] = Locale::ALL.map(|locale| self.variables(locale, &mut faults));
        for (translated, locale) in others.iter().zip(&Locale::ALL[1..]) {
            let tag = locale.tag();
            for id in english.keys().chain(translated.keys()).collect::<BTreeSet<_>>() {
                match (english.get(id), translated.get(id)) {
                    (Some(given), Some(used)) if used.is_subset(given) => {}
                    (Some(_), Some(_)) => faults.push(format!("`{id}` has a variable in {tag} that English lacks")),
                    (Some(_), None) => faults.push(format!("`{id}` is not translated into {tag}")),
                    (None, _) => faults.push(format!("`{id}` is only in {tag}")),
                }
            }
        }
        faults
    }

    /// By id, the variables that each message uses.
    fn variables(&self, locale: Locale, faults: &mut Vec<String>) -> BTreeMap<&str, BTreeSet<String>> {
        for (_, errors) in
            self.files[locale as usize].iter().filter_map(|file| fluent_syntax::parser::parse(*file).err())
        {
            faults.extend(errors.iter().map(|error| format!("{}, byte {}: {error}", locale.tag(), error.pos.start)));
        }
        let mut all = BTreeMap::new();
        for message in self.parsed(locale) {
            let id = message.id.name;
            let alone = fluent_syntax::ast::Resource { body: vec![Entry::Message(message)] };
            let written = fluent_syntax::serializer::serialize(&alone);
            let name = |rest: &str| rest.chars().take_while(|sign| sign.is_alphanumeric() || *sign == '_').collect();
            if all.insert(id, written.split("{ $").skip(1).map(name).collect()).is_some() {
                faults.push(format!("`{id}` is in {} twice", locale.tag()));
            }
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_or_unfit_translation_is_a_fault() {
        let messages = Messages::new(
            &["fine = Hi, { $name }\nmissing = Bye\nunfit = Save"],
            &["fine = 你好，{ $name }\nunfit = 保存{ $what }\nspare = 多余"],
        );

        assert_eq!(
            messages.faults(),
            [
                "`missing` is not translated into zh-CN",
                "`spare` is only in zh-CN",
                "`unfit` has a variable in zh-CN that English lacks"
            ]
        );
        assert_eq!(messages.get(Locale::Chinese, "fine", &[("name", "Lee".into())]).unwrap(), "你好，Lee");
        assert_eq!(messages.get(Locale::Chinese, "fine", &[]), None);
    }
}
