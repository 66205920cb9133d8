//! From the runs of a sequence to a tool's table: what never changed is fixed, and the rest are its parameters.

use guildhall_config::{LoadedConfig, result_name};
use guildhall_protocol::json::as_text;
use guildhall_protocol::template::placeholders;
use guildhall_protocol::text::excerpt;
use guildhall_text::sql::{Dialect, Kind, Token, code_tokens};
use serde_json::{Map, Value, json};

use super::{MadeCall, Run};

pub struct Declared {
    /// The tool's declaration, in TOML.
    pub text: String,
    /// Arguments that would repeat the latest run.
    pub example: Value,
}

fn query(made: &MadeCall) -> Option<&str> {
    made.arguments.get("sql")?.as_str().filter(|_| made.tool == "sql_query")
}

/// A query's words around its values, and those values as they are written.
fn pieces(sql: &str) -> (Vec<&str>, Vec<&str>) {
    let mut words = Vec::new();
    let mut literals = Vec::new();
    let mut from = 0;
    for literal in values_in(sql) {
        words.push(&sql[from..literal.start]);
        literals.push(literal.text);
        from = literal.end();
    }
    words.push(&sql[from..]);
    (words, literals)
}

/// The plain strings and decimal numbers that a parameter could replace. The `2` of `ORDER BY 2` names a column.
fn values_in(sql: &str) -> Vec<Token<'_>> {
    let mut values = Vec::new();
    let mut is_in_by_list = false;
    let mut may_name_column = false;
    for token in code_tokens(sql, Dialect::guess(sql)) {
        let is_value = match token.kind {
            Kind::String => token.text.starts_with('\''),
            Kind::Number => !may_name_column && token.text.parse::<serde_json::Number>().is_ok(),
            _ => false,
        };
        if token.is("by") {
            is_in_by_list = true;
        } else if ["select", "from", "having", "limit"].iter().any(|clause| token.is(clause)) {
            is_in_by_list = false;
        }
        may_name_column = is_in_by_list && (token.is("by") || token.is(","));
        if is_value {
            values.push(token);
        }
    }
    values
}

/// Calls of one form differ only in their values.
pub fn form(made: &MadeCall) -> String {
    let mut keys: Vec<&String> = made.arguments.keys().collect();
    keys.sort();
    match query(made) {
        Some(sql) => {
            format!(
                "{:?} {}",
                made.arguments.get("database"),
                guildhall_protocol::words::plain(&pieces(sql).0.join("?"))
            )
        }
        None => format!("{} {keys:?}", made.tool),
    }
}

struct Parameters<'a> {
    runs: &'a [Run],
    /// Each parameter with its schema, and its value in each run.
    found: Vec<(String, Value, Vec<Value>)>,
}

impl Parameters<'_> {
    /// The name that stands for these values. There is none if a model has picked them from an earlier result.
    fn name_for(&mut self, step: usize, wanted: &str, schema: Option<&Value>, values: Vec<Value>) -> Option<String> {
        if let Some((name, ..)) = self.found.iter().find(|(.., own)| *own == values) {
            return Some(name.clone());
        }
        let with_runs = || self.runs.iter().zip(&values);
        for earlier in 0..step {
            let fields =
                |run: &Run| serde_json::from_str::<Map<String, Value>>(&run[earlier].result).unwrap_or_default();
            let field = fields(&self.runs[0])
                .into_iter()
                .map(|(field, _)| field)
                .find(|field| with_runs().all(|(run, value)| fields(run).get(field) == Some(value)));
            if field.is_some() || with_runs().all(|(run, value)| value.as_str() == Some(&run[earlier].result)) {
                return Some(result_name(earlier + 1, field.as_deref()));
            }
        }
        let is_picked = |(run, value): (&Run, &Value)| {
            let text = as_text(value);
            !run[0].told.to_lowercase().contains(&text.to_lowercase())
                && run[..step].iter().any(|made| made.result.contains(&text))
        };
        if with_runs().all(is_picked) {
            return None;
        }
        let wanted: String = wanted.chars().filter(|sign| sign.is_ascii_alphanumeric() || *sign == '_').collect();
        let wanted = if wanted.starts_with(char::is_alphabetic) && !wanted.starts_with("result") {
            wanted
        } else {
            "value".into()
        };
        let mut names = (1..).map(|number| if number == 1 { wanted.clone() } else { format!("{wanted}_{number}") });
        let name = names.find(|name| self.found.iter().all(|(own, ..)| own != name))?;
        let kind = match &values[0] {
            Value::Number(_) => "number",
            Value::Bool(_) => "boolean",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
            _ => "string",
        };
        // TOML has no null, and a reference would lead nowhere.
        let schema =
            schema.filter(|schema| toml::Value::try_from(schema).is_ok() && !schema.to_string().contains("$ref"));
        self.found.push((name.clone(), schema.cloned().unwrap_or(json!({"type": kind})), values));
        Some(name)
    }

    /// A path that differs only by another parameter, as `stock/{store}.csv` does.
    fn path_around(&self, values: &[Value]) -> Option<Value> {
        self.found.iter().find_map(|(name, _, own)| {
            let mut forms = values
                .iter()
                .zip(own)
                .map(|(path, own)| Some(path.as_str()?.replace(&as_text(own), &format!("{{{name}}}"))));
            let first = forms.next()??;
            forms.all(|form| form.as_ref() == Some(&first)).then(|| first.into())
        })
    }

    fn call(&mut self, step: usize, current: &LoadedConfig) -> Option<Value> {
        let first = &self.runs[0][step];
        let mut arguments = Map::new();
        let schema = &current.tools.get(&first.tool)?.spec().parameters;
        for (key, value) in &first.arguments {
            let values: Vec<Value> =
                self.runs.iter().map(|run| run[step].arguments.get(key).cloned()).collect::<Option<_>>()?;
            let is_fixed = values.iter().all(|other| other == value) && placeholders(value).is_empty();
            let path = (key == "path" && !is_fixed).then(|| self.path_around(&values)).flatten();
            let written = match path {
                _ if is_fixed && value.is_null() => continue,
                _ if is_fixed => value.clone(),
                Some(path) => path,
                None => format!("{{{}}}", self.name_for(step, key, schema["properties"].get(key), values)?).into(),
            };
            arguments.insert(key.clone(), written);
        }
        Some(json!({"tool": first.tool, "arguments": arguments}))
    }

    /// Declares a step's query. The values are bound, and never pasted in.
    fn query(&mut self, step: usize) -> Option<Value> {
        let all: Vec<_> = self.runs.iter().map(|run| query(&run[step]).map(pieces)).collect::<Option<_>>()?;
        let (words, literals) = &all[0];
        let mut sql = String::new();
        for (place, (before, literal)) in words.iter().zip(literals).enumerate() {
            let written: Vec<&str> =
                all.iter().map(|(_, literals)| literals.get(place).copied()).collect::<Option<_>>()?;
            sql += before;
            if written.iter().all(|other| other == literal) {
                sql += literal;
                continue;
            }
            let value = |written: &str| match written.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
                Some(text) => Some(text.replace("''", "'").into()),
                None => written.parse().ok(),
            };
            let before = before.to_lowercase();
            let mut names = before.rsplit(|sign: char| !sign.is_alphanumeric() && sign != '_');
            let column =
                names.find(|word| !["", "like", "in", "between", "and", "not"].contains(word)).unwrap_or_default();
            sql += &format!(
                ":{}",
                self.name_for(step, column, None, written.into_iter().map(value).collect::<Option<_>>()?)?
            );
        }
        let mut call = json!({"sql": sql + words.last()?});
        if let Some(database) =
            self.runs[0][step].arguments.get("database").filter(|name| guildhall_protocol::json::is_something(name))
        {
            call["database"] = database.clone();
        }
        Some(call)
    }
}

/// `None` if no tool could stand in for the model.
pub fn of(runs: &[Run], current: &LoadedConfig) -> Option<Declared> {
    let mut parameters = Parameters { runs, found: Vec::new() };
    let step = |(step, made): (usize, &std::sync::Arc<MadeCall>)| {
        if query(made).is_some() { parameters.query(step) } else { parameters.call(step, current) }
    };
    let steps: Vec<Value> = runs[0].iter().enumerate().map(step).collect::<Option<_>>()?;
    let found = || parameters.found.iter();
    // A tool that fixes nothing and shares nothing would be no easier to call than its parts.
    if found().count()
        >= runs[0]
            .iter()
            .map(|made| query(made).map_or(made.arguments.len(), |sql| pieces(sql).1.len() + 1))
            .sum::<usize>()
            .max(1)
        && steps.len() == 2
    {
        return None;
    }
    let told = |step: &Value| match step["sql"].as_str() {
        Some(sql) => format!("the query {}", excerpt(sql, 160)),
        None => format!("{} {}", as_text(&step["tool"]), excerpt(&step["arguments"].to_string(), 160)),
    };
    let table = json!({
        "description": format!("Does all this in one call, and returns each result: {}.", steps.iter().map(told).collect::<Vec<_>>().join("; then ")),
        "parameters": {
            "required": found().map(|(name, ..)| name).collect::<Vec<_>>(),
            "properties": found().map(|(name, schema, _)| (name.clone(), schema.clone())).collect::<Map<_, _>>(),
        },
        "steps": steps,
    });
    let example = found().map(|(name, _, values)| (name.clone(), values[0].clone())).collect();
    Some(Declared { text: toml::to_string(&table).ok()?, example: Value::Object(example) })
}
