use guildhall_protocol::template::fill_json;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Answer, InputKind};
use guildhall_tools::results::is_nothing;
use serde_json::{Map, Value};

use crate::{Agent, AgentError, Context, items};

/// Makes the one tool call that its step spells out. It calls no model.
pub struct Action;

impl Agent for Action {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let briefing = cx.briefing();
        let mut values = Map::new();
        values.insert("goal".into(), cx.goal().into());
        values.insert("date".into(), cx.today().split(' ').next().into());
        for input in &briefing.setup.scenario.inputs {
            let typed = |text: &str| match input.kind {
                InputKind::Number | InputKind::Integer | InputKind::Boolean => {
                    text.parse().ok().or_else(|| text.parse::<f64>().ok().map(Value::from)).unwrap_or(text.into())
                }
                _ => text.trim().into(),
            };
            values.insert(input.name.clone(), cx.input(&input.name).map_or(Value::Null, typed));
        }
        // A step that was skipped has no result.
        values.extend(briefing.step.depends_on.iter().map(|step| (step.clone(), Value::Null)));
        values.extend(cx.findings().map(|(step, text)| (step.into(), text.into())));
        for (step, text) in cx.findings() {
            let fields = serde_json::from_str::<Map<String, Value>>(text).unwrap_or_default();
            values.extend(fields.into_iter().map(|(field, value)| (format!("{step}.{field}"), value)));
        }
        let template = serde_json::from_str(&briefing.step.arguments)?;
        let arguments = match &briefing.item {
            Some(item) => items::arguments_for(cx, item, &template, values),
            None => fill_json(&template, &values),
        };
        let tool = briefing.step.tool.as_deref().unwrap_or_default();
        let result = cx.tool(tool, &arguments).await?;
        if briefing.step.must_find && is_nothing(&result) {
            let asked = excerpt(&arguments.to_string(), 300);
            return Err(AgentError::new(format!(
                "`{tool}` found nothing for {asked}, so there is nothing to write about; check the inputs"
            )));
        }
        if briefing.step.enters && !(result.starts_with('/') && result.trim().lines().count() == 1) {
            return Err(AgentError::new("its result is not the whole path of a folder"));
        }
        if briefing.item.is_some() {
            return items::result_as_answer(cx, result, cx.table_of_call(cx.last_call())).await.map(Answer::text);
        }
        Ok(briefing.step.answer(result))
    }
}
