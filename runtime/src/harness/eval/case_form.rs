//! The keys of a case, and the checks that they stand for.

use guildhall_config::as_written;
use guildhall_protocol::Error;
use guildhall_protocol::text::excerpt;
use guildhall_tools::folded;
use serde::Deserialize;
use serde_json::Value;

use super::checks::{Checks, ExpectedJson};
use crate::harness::written_task::{Json, with_task};

with_task! {
    pub struct CaseForm {
        pub name: Option<String>,
        pub answers: Option<Texts>,
        pub contains: Option<Texts>,
        pub lacks: Option<Texts>,
        pub figures: Option<toml::Value>,
        pub json: Option<Json>,
        pub judge: Option<Texts>,
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotation marks, or a list of them")]
pub enum Texts {
    One(String),
    Several(Vec<String>),
}

pub fn listed(texts: Option<Texts>) -> Vec<String> {
    match texts {
        Some(Texts::One(text)) => vec![text],
        Some(Texts::Several(texts)) => texts,
        None => Vec::new(),
    }
}

/// Takes the checks out of `form`, and adds to `faults` for each that could never pass or never fail.
pub fn read_checks(form: &mut CaseForm, faults: &mut Vec<Error>) -> Checks {
    let [contains, lacks, judged] = [form.contains.take(), form.lacks.take(), form.judge.take()].map(listed);
    for (key, texts) in [("contains", &contains), ("lacks", &lacks), ("judge", &judged)] {
        if texts.iter().any(|text| folded(text).is_empty()) {
            faults.push(Error::invalid(format!("`{key}` has a text without words"), "fill it in, or remove it"));
        }
    }
    let written_figures = match form.figures.take() {
        Some(toml::Value::Array(figures)) => figures,
        one => Vec::from_iter(one),
    };
    let mut figures = Vec::new();
    for written in written_figures.iter().map(as_written) {
        match written.parse() {
            Ok(figure) => figures.push(figure),
            Err(fault) => faults.push(Error::invalid(
                format!("`figures` has \"{}\", but {fault}", excerpt(&written, 60)),
                "write one such as 1234.5, \"12.5%\" or \"1.2 million\"; a date belongs in `contains`",
            )),
        }
    }
    let json = match form.json.take().map(|json| json.value()) {
        None => None,
        Some(Value::Bool(true)) => Some(ExpectedJson::Any),
        Some(value @ (Value::Object(_) | Value::Array(_))) => Some(ExpectedJson::With(value)),
        Some(Value::String(text)) if text.trim_start().starts_with(['{', '[']) => {
            let why = serde_json::from_str::<Value>(&text).err().map(|why| why.to_string()).unwrap_or_default();
            faults
                .push(Error::invalid(format!("`json` cannot be read: {why}"), "mend it, or write it as a TOML table"));
            None
        }
        Some(_) => {
            let hint = "give the expected values as a table, a list or a string of JSON, or `true` for any JSON";
            faults.push(Error::invalid("`json` is no object and no list", hint));
            None
        }
    };
    Checks { contains, lacks, figures, json, judged }
}
