//! A scenario's typed inputs, and the check of what was given for them.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{excerpt, is_blank};
use crate::{Scenario, Text};

/// Those in which no number can be taken for another.
const DATE_FORMS: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d %B %Y",
    "%d %b %Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Input {
    pub name: String,
    pub description: String,
    #[serde(rename = "type")]
    pub kind: InputKind,
    /// If there are any, it is one of these.
    pub choices: Vec<String>,
    pub default: Option<String>,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InputKind {
    #[default]
    #[serde(alias = "string")]
    Text,
    Number,
    #[serde(alias = "int")]
    Integer,
    #[serde(alias = "bool")]
    Boolean,
    Date,
}

/// What is wrong, and the remedy.
pub type InputFault = (String, String);

impl Input {
    /// The value in its one spelling.
    pub fn read(&self, written: &str) -> Result<String, InputFault> {
        let value = written.trim();
        let (read, hint) = match self.kind {
            _ if !self.choices.is_empty() => {
                let choice = self.choices.iter().find(|choice| same_name(choice, value));
                (choice.cloned(), format!("use one of: {}", self.choices.join(", ")))
            }
            InputKind::Text => return Ok(written.into()),
            InputKind::Number => (
                value.parse().is_ok_and(f64::is_finite).then(|| value.into()),
                "give a number such as 1234.5, with no comma and no unit".into(),
            ),
            InputKind::Integer => (
                value.strip_suffix(".0").unwrap_or(value).parse::<i64>().ok().map(|number| number.to_string()),
                "give a whole number such as 1200, with no comma and no unit".into(),
            ),
            InputKind::Boolean => (flag(value).map(|flag| flag.to_string()), "give true or false".into()),
            InputKind::Date => (
                read_date(value).map(|date| date.to_string()),
                "give a date with its year first, such as 2026-03-01".into(),
            ),
        };
        read.ok_or_else(|| (format!("the input `{}` cannot be `{}`", self.name, excerpt(value, 60)), hint))
    }
}

/// Whether two names are the same but for letter case and the sign between their words.
pub fn same_name(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.trim().to_lowercase().replace(['-', ' '], "_");
    plain(a) == plain(b)
}

fn flag(value: &str) -> Option<bool> {
    match value.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" | "是" => Some(true),
        "false" | "no" | "n" | "off" | "0" | "否" => Some(false),
        _ => None,
    }
}

pub fn read_date(value: &str) -> Option<Date> {
    // A year of two digits may be a day.
    let read = |form: &&str| Date::strptime(form, value).ok().filter(|date| date.year() >= 1000);
    DATE_FORMS.iter().find_map(read)
}

impl Scenario {
    /// The inputs under their declared names, with the defaults. A blank one counts as not given.
    pub fn read_inputs(&self, given: &BTreeMap<String, Text>) -> Result<BTreeMap<String, Text>, InputFault> {
        if self.inputs.is_empty() {
            return Ok(given.clone());
        }
        let mut read = BTreeMap::new();
        for (name, value) in given {
            let Some(input) = self.inputs.iter().find(|input| same_name(&input.name, name)) else {
                let names: Vec<&str> = self.inputs.iter().map(|input| input.name.as_str()).collect();
                let fault = format!("the scenario `{}` has no input `{name}`", self.name);
                return Err((fault, format!("its inputs are: {}", names.join(", "))));
            };
            if !is_blank(value) && read.insert(input.name.clone(), input.read(value)?.into()).is_some() {
                return Err((format!("the input `{}` is given twice", input.name), "give it once".into()));
            }
        }
        for (input, default) in self.inputs.iter().filter_map(|input| Some((input, input.default.as_deref()?))) {
            read.entry(input.name.clone()).or_insert(default.into());
        }
        let missing: Vec<&Input> =
            self.inputs.iter().filter(|input| input.required && !read.contains_key(&input.name)).collect();
        let Some(first) = missing.first() else { return Ok(read) };
        let named = |input: &&Input| match input.description.trim_end_matches('.') {
            "" => format!("`{}`", input.name),
            description => format!("`{}` ({description})", input.name),
        };
        let fault =
            format!("the scenario `{}` needs {}", self.name, missing.iter().map(named).collect::<Vec<_>>().join(", "));
        Err((fault, format!("give each as an input, such as --input {}=…", first.name)))
    }
}
