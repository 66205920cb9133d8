//! From the fields of the form to a new task.

use std::collections::BTreeSet;

use axum::extract::{FromRequest, Multipart, Request};
use axum::response::Redirect;
use guildhall::NewTask;
use guildhall::api::Submit;

use super::INPUT;
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::{Problem, incoming};

pub async fn submit(visitor: Visitor, request: Request) -> Result<Redirect, Problem> {
    visitor.require::<Submit>()?;
    let fields = fields(&visitor, request).await?;
    let text = |wanted: &str| {
        let field = fields.iter().find(|field| field.name == wanted);
        field
            .map(|field| String::from_utf8_lossy(&field.content).replace("\r\n", "\n"))
            .filter(|text| !text.trim().is_empty())
    };
    let priority = text("priority").map(|number| number.trim().parse()).transpose();
    let priority = priority.map_err(|_| Problem::invalid(t!(visitor, "priority-faulty"), ""))?;
    let mut task = NewTask::new(text("goal").unwrap_or_default()).priority(priority.unwrap_or(0));
    if let Some(key) = text("once") {
        task = task.idempotency_key(key);
    }
    if let Some(scenario) = text("scenario") {
        task = task.scenario(scenario);
    }
    if let Some(target) = text("target") {
        task = task.target(target);
    }
    let declared = fields.iter().filter_map(|field| Some((field.name.strip_prefix(INPUT)?, text(&field.name)?)));
    task = declared.fold(task, |task, (name, value)| task.input(name, value));
    let ticked =
        fields.iter().filter(|field| field.name == "channel").map(|field| String::from_utf8_lossy(&field.content));
    if text("has_channels").is_some() || ticked.clone().next().is_some() {
        task = task.channels(ticked);
    }
    if let Some(workspace) = text("workspace") {
        task = task.workspace(workspace);
    }
    if text("confirm_plan").is_some() {
        task = task.confirm_plan();
    }
    task = pairs(&visitor, text("inputs"))?.into_iter().fold(task, |task, (name, value)| task.input(name, value));
    task = pairs(&visitor, text("labels"))?.into_iter().fold(task, |task, (name, value)| task.label(name, value));
    let mut names = BTreeSet::new();
    for field in fields.into_iter().filter(|field| !field.file.is_empty()) {
        if !names.insert(field.file.clone()) {
            return Err(Problem::invalid(t!(visitor, "same-attachments", name = field.file), ""));
        }
        task = task.attach(field.file, field.content);
    }
    Ok(Redirect::to(&visitor.task_url(visitor.run(Submit(task)).await?.id, "")))
}

struct Field {
    name: String,
    /// Empty unless it is a file.
    file: String,
    content: axum::body::Bytes,
}

async fn fields(visitor: &Visitor, request: Request) -> Result<Vec<Field>, Problem> {
    let (parts, body) = request.into_parts();
    let body = visitor.body(Request::from_parts(parts.clone(), body), incoming::TASK_MB).await?;
    let faulty = |fault: String| incoming::malformed(t!(visitor, "form-unreadable", fault = fault), "");
    let form = Multipart::from_request(Request::from_parts(parts, body.into()), &()).await;
    let mut form = form.map_err(|fault| faulty(fault.body_text()))?;
    let mut fields = Vec::new();
    while let Some(field) = form.next_field().await.map_err(|fault| faulty(fault.body_text()))? {
        let [name, file] = [field.name(), field.file_name()].map(|text| text.unwrap_or_default().to_owned());
        fields.push(Field { name, file, content: field.bytes().await.map_err(|fault| faulty(fault.body_text()))? });
    }
    Ok(fields)
}

fn pairs(visitor: &Visitor, lines: Option<String>) -> Result<Vec<(String, String)>, Problem> {
    let mut names = BTreeSet::new();
    let pair = |line: &str| match line
        .split_once(['=', '＝'])
        .map(|(name, value)| (name.trim().to_owned(), value.trim().into()))
    {
        Some((name, _)) if !names.insert(name.clone()) => {
            Err(Problem::invalid(t!(visitor, "given-twice", name = name), ""))
        }
        Some(pair) => Ok(pair),
        None => Err(Problem::invalid(t!(visitor, "no-value", line = line.trim()), "")),
    };
    lines.unwrap_or_default().lines().filter(|line| !line.trim().is_empty()).map(pair).collect()
}
