//! A scenario file, as it is written.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use guildhall_protocol::{FigureMode, InputKind, Rules};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::flow::PERSON;
use super::labels::Labels;
use super::roles::RoleSpec;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// The file's name is what counts.
    pub name: Option<Spanned<String>>,
    pub description: String,
    pub title: Option<String>,
    #[serde(default)]
    pub group: String,
    /// It looks after the team itself, so it is listed apart and counts in no success rate.
    #[serde(default)]
    pub housekeeping: bool,
    #[serde(default)]
    pub languages: InOrder<Labels>,
    pub goal: Option<Spanned<String>>,
    #[serde(default)]
    pub brief: String,
    #[serde(default)]
    pub figures: FigureMode,
    /// `auto` never picks it.
    #[serde(default)]
    pub by_name_only: bool,
    #[serde(default)]
    pub inputs: InOrder<InputForm>,
    #[serde(default)]
    pub targets: InOrder<TargetForm>,
    #[serde(default)]
    pub roles: InOrder<RoleSpec>,
    pub steps: Steps,
    pub review: Option<Spanned<Review>>,
    pub limits: Option<Spanned<toml::Table>>,
    #[serde(default)]
    pub schemas: BTreeMap<String, Spanned<serde_json::Value>>,
    pub publish: Option<PublishForm>,
    pub sample: Option<Spanned<SampleForm>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PublishForm {
    pub channels: Option<Vec<Spanned<String>>>,
    pub append: Vec<Spanned<String>>,
    pub sections: InOrder<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SampleForm {
    pub goal: Option<String>,
    pub target: Option<String>,
    pub inputs: BTreeMap<String, toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InputForm {
    pub title: Option<String>,
    #[serde(default)]
    pub description: String,
    #[serde(default, rename = "type")]
    pub kind: InputKind,
    #[serde(default)]
    pub choices: Vec<toml::Value>,
    /// A tool whose first column a form offers.
    pub choices_from: Option<Spanned<String>>,
    pub default: Option<Spanned<toml::Value>>,
    pub required: Option<bool>,
}

/// Declares a table that holds rules beside fields of its own. serde cannot flatten one that refuses unknown keys.
macro_rules! with_rules {
    ($name:ident { $($field:ident: $kind:ty),* }) => {
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $(pub $field: $kind,)*
            rules: Vec<String>,
            min_words: Option<u32>,
            max_words: Option<u32>,
            max_chars: Option<u32>,
            sections: Vec<String>,
            forbidden: Vec<String>,
        }

        impl $name {
            /// Lists add up, and a length replaces the one below.
            pub fn over(&self, below: &Rules) -> Rules {
                let mut rules = below.clone();
                rules.judged.extend_from_slice(&self.rules);
                rules.min_words = self.min_words.or(below.min_words);
                rules.max_words = self.max_words.or(below.max_words);
                rules.max_chars = self.max_chars.or(below.max_chars);
                rules.sections.extend_from_slice(&self.sections);
                rules.forbidden.extend_from_slice(&self.forbidden);
                rules
            }
        }
    };
}

with_rules!(TargetForm { brief: String });
with_rules!(Review { by_model: Option<bool>, by_person: bool });

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StepForm {
    pub id: Spanned<String>,
    pub role: Option<Spanned<String>>,
    pub tool: Option<Spanned<String>>,
    pub arguments: Option<Spanned<serde_json::Value>>,
    /// What the user has to supply: the `tool`, or a skill for the `role`. With it, the scenario loads without one.
    pub needs: Option<String>,
    #[serde(default)]
    pub must_find: bool,
    pub code: Option<Spanned<String>>,
    pub schema: Option<Spanned<String>>,
    /// `"STEP.field"`, or a table of such names and the values that they must have.
    pub when: Option<Spanned<toml::Value>>,
    pub for_each: Option<Spanned<String>>,
    pub for_each_file: Option<Spanned<String>>,
    #[serde(default)]
    pub optional: bool,
    pub back_to: Option<Spanned<String>>,
    #[serde(default)]
    pub fails_on: Vec<String>,
    #[serde(default)]
    pub enters: bool,
    pub description: String,
    #[serde(default)]
    pub expected_output: String,
    /// The default is the step before it.
    pub depends_on: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    pub deliverable: bool,
}

impl StepForm {
    /// Unless code or a person does the step.
    pub fn model_role(&self) -> Option<&Spanned<String>> {
        self.role.as_ref().filter(|role| role.get_ref() != PERSON)
    }
}

pub enum Steps {
    Planned,
    Routed,
    Graph(Vec<StepForm>),
}

/// This is written by hand, since an untagged enum would lose the places of faults.
impl<'de> Deserialize<'de> for Steps {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct WordOrList;

        impl<'de> Visitor<'de> for WordOrList {
            type Value = Steps;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("\"planned\", or a [[steps]] table for each step")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<Steps, E> {
                match word.to_lowercase().as_str() {
                    "planned" => Ok(Steps::Planned),
                    "routed" => Ok(Steps::Routed),
                    _ => Err(E::unknown_variant(word, &["planned", "routed"])),
                }
            }

            fn visit_seq<A: SeqAccess<'de>>(self, steps: A) -> Result<Steps, A::Error> {
                Deserialize::deserialize(de::value::SeqAccessDeserializer::new(steps)).map(Steps::Graph)
            }
        }

        from.deserialize_any(WordOrList)
    }
}

/// Named tables, in the order of the file.
pub struct InOrder<T>(pub Vec<(Spanned<String>, T)>);

impl<T> Default for InOrder<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for InOrder<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Tables<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Tables<T> {
            type Value = InOrder<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a table for each name, such as [inputs.topic]")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut tables: A) -> Result<InOrder<T>, A::Error> {
                let mut all: Vec<(Spanned<String>, T)> =
                    std::iter::from_fn(|| tables.next_entry().transpose()).collect::<Result<_, _>>()?;
                all.sort_by_key(|(name, _)| name.span().start);
                Ok(InOrder(all))
            }
        }

        from.deserialize_map(Tables(PhantomData))
    }
}
