//! `guildhall models`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use guildhall::model::catalogue;
use guildhall::{Error, Millis};
use guildhall_protocol::ModelSpec;

use crate::args::Global;
use crate::setup::Settings;
use crate::{Exit, print};

pub async fn run(global: &Global, name: Option<&str>, notice: bool) -> Result<Exit, Error> {
    if notice {
        return print::out(catalogue::NOTICE).map(|()| Exit::Done);
    }
    let builder = Settings::of(global)?.builder;
    let name = name.unwrap_or_default().trim();
    if !name.is_empty()
        && let Some((model, spec)) = builder.unresolved().model_named(name).await?
    {
        if global.json {
            print::json(&spec)?
        } else {
            show(&model, &spec)?
        }
        return Ok(Exit::Done);
    }
    let models = builder.unresolved().models(name);
    if models.is_empty() {
        return Err(builder.unresolved().unknown_model(name));
    }
    if global.json {
        print::json(&models)?
    } else {
        list(&models)?
    }
    Ok(Exit::Done)
}

/// As a table of `guildhall.toml`, so that it can be pasted there and changed.
fn show(model: &str, spec: &ModelSpec) -> Result<(), Error> {
    let mut lines = vec![format!("[models.{}]", toml::Value::from(model))];
    let fields = toml::Table::try_from(spec).unwrap_or_default();
    lines.extend(fields.iter().map(|(key, value)| format!("{key} = {value}")));
    print::out(&lines.join("\n"))?;
    if let Some(notice) = spec.retirement_notice(Millis::from(SystemTime::now()).utc_date(), 0) {
        print::note(&format!("{model} {notice}."));
    }
    Ok(())
}

fn list(models: &BTreeMap<String, ModelSpec>) -> Result<(), Error> {
    let today = Millis::from(SystemTime::now()).utc_date();
    let width = models.keys().map(String::len).max().unwrap_or_default();
    let row = |[name, context, output, input_usd, output_usd, reasons, images, retirement]: [&str; 8]| {
        let figures = format!("{context:>8}  {output:>8}  {input_usd:>8}  {output_usd:>8}");
        format!("{name:width$}  {figures}  {reasons:7}  {images:6}  {retirement}").trim_end().to_owned()
    };
    let mut lines = vec![row(["MODEL", "CONTEXT", "OUTPUT", "$ IN", "$ OUT", "REASONS", "IMAGES", "RETIREMENT"])];
    for (name, spec) in models {
        let retirement =
            spec.retirement_date.map(|date| format!("{date}{}", if date <= today { " (retired)" } else { "" }));
        lines.push(row([
            name,
            &or_dash(spec.context_tokens),
            &or_dash(spec.max_output_tokens),
            &or_dash(spec.input_usd_per_mtok),
            &or_dash(spec.output_usd_per_mtok),
            &or_dash(spec.reasoning.map(yes_or_no)),
            &or_dash(spec.image_input.map(yes_or_no)),
            &retirement.unwrap_or_default(),
        ]));
    }
    print::out(&lines.join("\n"))?;
    print::note(&format!(
        "Sizes are tokens, prices are for a million, and - is not known. The catalogue is of {}.",
        catalogue::date()
    ));
    Ok(())
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

fn yes_or_no(is_so: bool) -> &'static str {
    if is_so { "yes" } else { "no" }
}
