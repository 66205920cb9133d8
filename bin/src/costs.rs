//! `guildhall costs`.

use clap::Args;
use guildhall::api::GetCosts;
use guildhall::{CostQuery, CostRow, Costs, Error, TaskId};
use guildhall_protocol::text::excerpt;

use crate::Exit;
use crate::args::{Global, Offering};
use crate::render::count;
use crate::show::show;

const COLUMNS: &[&str] = &["task", "role", "model", "scenario", "day", "label"];

#[derive(Args)]
pub struct Options {
    /// What to sum by, or label:NAME for one label. Commas join several
    #[arg(long, value_name = "WHAT", default_value = "day", value_parser = Offering(COLUMNS, str::parse::<String>))]
    by: Vec<String>,
    /// The first day, in UTC
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub async fn run(global: &Global, options: Options) -> Result<Exit, Error> {
    global.check_csv(options.csv)?;
    let mut query = CostQuery::default();
    for column in &options.by {
        query = query.by(column);
    }
    if let Some(since) = options.since {
        query = query.since(since);
    }
    if let Some(until) = options.until {
        query = query.until(until);
    }
    show(global, GetCosts(query), if options.csv { Costs::to_csv } else { table }).await
}

fn table(costs: &Costs) -> String {
    if costs.rows.is_empty() {
        return "Nothing has been spent in that time.".into();
    }
    let name = |column: &String, row: &CostRow| match row.group.get(column).map_or("", String::as_str) {
        "" => "(none)".into(),
        id if column == "task" => id.parse().map_or(id.into(), |id: TaskId| id.short()),
        value => excerpt(value, 60),
    };
    let sums = |CostRow { tasks, spent, .. }: &CostRow| {
        let about = if spent.estimated_tokens > 0 { "~" } else { "" };
        let counts = [*tasks, spent.calls, spent.failed_calls].map(count);
        let tokens = [spent.input_tokens, spent.output_tokens].map(|tokens| format!("{about}{}", count(tokens)));
        counts.into_iter().chain(tokens).chain([format!("{about}${:.4}", spent.dollars())])
    };
    let header = costs.by.iter().map(|column| column.to_uppercase());
    let mut rows = vec![
        header
            .chain(["TASKS", "CALLS", "FAILED", "TOKENS IN", "TOKENS OUT", "COST"].map(Into::into))
            .collect::<Vec<_>>(),
    ];
    rows.extend(
        costs.rows.iter().map(|row| costs.by.iter().map(|column| name(column, row)).chain(sums(row)).collect()),
    );
    let total = (0..costs.by.len()).map(|place| if place == 0 { "total" } else { "" }.to_owned());
    rows.push(total.chain(sums(&costs.total)).collect());
    let mut text = crate::render::aligned(&rows, costs.by.len());
    let total = costs.total.spent;
    if total.estimated_tokens > 0 {
        let tokens = count(total.estimated_tokens);
        let dollars = f64::from(total.estimated_usd);
        text += &format!(
            "\n\n~ includes an estimate: {tokens} tokens and ${dollars:.4} are the worst case of calls with no reported usage."
        );
    }
    if costs.rows.iter().any(|row| row.spent.dollars() == 0.0 && row.spent.tokens() > 0) {
        text += "\n\nA model with no price in [models] counts as free.";
    }
    text
}
