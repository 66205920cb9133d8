//! The ledger, summed.

use std::collections::BTreeMap;

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Account, Day, Error, LedgerLine, Millis, Spending, TaskId, read_date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::{Accounts, Engine};
use crate::tasks::Tasks;

const MAX_COLUMNS: usize = 8;

/// Which part of the ledger to sum, and by what. Days are in UTC, as the daily cap's are.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct CostQuery {
    by: Vec<String>,
    since: Option<String>,
    until: Option<String>,
}

impl CostQuery {
    /// `task`, `role`, `model`, `scenario`, `day`, `label` for all of a task's labels, or `label:NAME`. Several may be
    /// given. The default is `day`.
    pub fn by(mut self, what: &str) -> Self {
        self.by.extend(what.split(',').map(|part| part.trim().to_owned()));
        self
    }

    /// The first day, such as `2026-03-01`.
    pub fn since(self, date: impl Into<String>) -> Self {
        Self { since: Some(date.into()), ..self }
    }

    /// The last day.
    pub fn until(self, date: impl Into<String>) -> Self {
        Self { until: Some(date.into()), ..self }
    }
}

/// The ledger, in groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Costs {
    /// What it is grouped by.
    pub by: Vec<String>,
    /// Each attempt is in exactly one. They are in the order of their days if that is the first column, and otherwise
    /// the dearest come first.
    pub rows: Vec<CostRow>,
    /// All groups together.
    pub total: CostRow,
}

/// What one group has spent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CostRow {
    /// A value for each of `by`. That of a label which the tasks lack is empty.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub group: BTreeMap<String, String>,
    /// How many tasks are in it.
    pub tasks: u64,
    /// The tasks' calls, tokens and money.
    #[serde(flatten)]
    pub spent: Spending,
}

impl CostRow {
    fn add(&mut self, last_task: &mut Option<TaskId>, task: TaskId, spent: Spending) {
        self.tasks += u64::from(last_task.replace(task) != Some(task));
        self.spent += spent;
    }
}

fn column(written: &str) -> Result<String, Error> {
    let (kind, name) = written.split_once([':', '=']).map_or((written, None), |(kind, name)| (kind, Some(name.trim())));
    match (kind.trim().to_lowercase().trim_end_matches('s'), name) {
        (kind @ ("task" | "role" | "model" | "scenario" | "label" | "day"), None) => Ok(kind.into()),
        ("label", Some(name)) => Ok(format!("label:{name}")),
        _ => Err(Error::invalid(
            format!("costs cannot be summed by `{}`", excerpt(written, 60)),
            "use task, role, model, scenario, day, label or label:NAME",
        )),
    }
}

fn value(column: &str, account: &Account, line: &LedgerLine) -> String {
    match column {
        "task" => account.task.to_string(),
        "role" => line.role.clone(),
        "model" => line.model.clone(),
        "scenario" => account.scenario.clone(),
        "day" => date_of(line.day),
        _ if account.is_purged => "(purged)".into(),
        "label" => account.labels.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", "),
        _ => column.strip_prefix("label:").and_then(|name| account.labels.get(name)).cloned().unwrap_or_default(),
    }
}

pub(super) fn date_of(day: Day) -> String {
    Millis(u64::from(day) * Millis::IN_A_DAY).timestamp().strftime("%F").to_string()
}

fn day_of(written: &str) -> Result<Day, Error> {
    let faulty = || Error::invalid(format!("`{}` is no date", excerpt(written, 60)), "write it as 2026-03-01");
    let date = read_date(written.trim()).ok_or_else(faulty)?;
    let since_1970 = date.duration_since(jiff::civil::date(1970, 1, 1));
    Ok((since_1970.as_hours() / 24).max(0) as Day)
}

pub async fn costs(engine: &Engine, tasks: &Tasks, query: &CostQuery) -> Result<Costs, Error> {
    let mut by = Vec::new();
    for column in query.by.iter().map(|written| column(written)) {
        by.extend(Some(column?).filter(|column| !by.contains(column)));
    }
    if by.len() > MAX_COLUMNS {
        return Err(Error::invalid("there are too many columns", format!("sum by at most {MAX_COLUMNS}")));
    }
    if by.is_empty() {
        by.push("day".into());
    }
    let first = query.since.as_deref().map_or(Ok(0), day_of)?;
    let days = first..=query.until.as_deref().map_or(Ok(Day::MAX), day_of)?;
    let mut rows = BTreeMap::<Vec<String>, (CostRow, _)>::new();
    let mut total = (CostRow::default(), None);
    let mut accounts = Accounts::since(engine, Millis(u64::from(first) * Millis::IN_A_DAY));
    while let Some(account) = tasks.next_visible(&mut accounts).await? {
        for line in account.lines.iter().filter(|line| days.contains(&line.day)) {
            let row = rows.entry(by.iter().map(|column| value(column, &account, line)).collect()).or_default();
            for (row, last_task) in [row, &mut total] {
                row.add(last_task, account.task, line.spent);
            }
        }
    }
    let named = |(values, (row, _)): (Vec<String>, (CostRow, _))| CostRow {
        group: by.iter().cloned().zip(values).collect(),
        ..row
    };
    let mut rows: Vec<CostRow> = rows.into_iter().map(named).collect();
    if by[0] != "day" {
        rows.sort_by_key(|row| std::cmp::Reverse((row.spent.cost_usd, row.spent.tokens())));
    }
    Ok(Costs { by, rows, total: total.0 })
}

impl Costs {
    /// A header and the rows, with no total. A text that a spreadsheet would take for a formula gets a `'` in front.
    pub fn to_csv(&self) -> String {
        const SUMS: [&str; 9] = [
            "tasks",
            "calls",
            "failed_calls",
            "input_tokens",
            "output_tokens",
            "cached_tokens",
            "cost_usd",
            "estimated_tokens",
            "estimated_usd",
        ];
        // Every text is quoted, so that a `;` or a tab in it starts no cell under another separator.
        let mut csv = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
        let _ = csv.write_record(self.by.iter().map(|column| inert(column)).chain(SUMS.map(Into::into)));
        for CostRow { group, tasks, spent } in &self.rows {
            let counts =
                [*tasks, spent.calls, spent.failed_calls, spent.input_tokens, spent.output_tokens, spent.cached_tokens];
            let rest = [
                spent.dollars().to_string(),
                spent.estimated_tokens.to_string(),
                f64::from(spent.estimated_usd).to_string(),
            ];
            let texts = self.by.iter().map(|column| inert(group.get(column).map_or("", String::as_str)));
            let _ = csv.write_record(texts.chain(counts.map(|count| count.to_string())).chain(rest));
        }
        String::from_utf8_lossy(&csv.into_inner().unwrap_or_default()).into()
    }
}

/// A spreadsheet that splits at another sign than the comma ignores the quotes, so each piece is guarded.
fn inert(text: &str) -> String {
    let guarded = |piece: &str| {
        if piece
            .trim_start_matches(|sign: char| sign.is_whitespace() || sign == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        {
            format!("'{piece}")
        } else {
            piece.into()
        }
    };
    text.split_inclusive([';', '\t', '\r', '\n']).map(guarded).collect()
}
