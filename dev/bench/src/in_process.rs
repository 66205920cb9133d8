//! Tasks on sled, with a model that answers at once from inside the process.

use std::path::PathBuf;

use futures::{StreamExt, TryStreamExt, stream};
use guildhall::model::{Model, ModelError, ModelReply, ModelRequest, Speaker};
use guildhall::{Config, Guildhall};
use guildhall_bench::{GOAL, NOTES, answer, final_draft};

use crate::Outcome;
use crate::figures::{Figures, Meter};
use crate::shapes::Shape;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 3000)]
    tasks: u64,
    /// How many run at a time
    #[arg(long, default_value_t = 50)]
    concurrency: usize,
    /// A data directory to add to, instead of a new one
    #[arg(long)]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    shape: Shape,
}

impl Model for Shape {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let has_result = request.messages.iter().any(|message| message.role == Speaker::Tool);
        let sees =
            |text: &str| request.messages.iter().flat_map(|message| &message.parts).any(|part| part.contains(text));
        let reply = self.answer(request, has_result).unwrap_or_else(|| answer(&request.role, has_result, sees));
        Ok(ModelReply::new(reply).with_usage(500, 100))
    }
}

pub async fn run(Args { tasks, concurrency, data_dir, shape }: Args) -> Outcome<Figures> {
    let folder = tempfile::tempdir_in(crate::target()?)?;
    let (workspace, data_dir) = (folder.path().join("workspace"), data_dir.unwrap_or(folder.path().join("data")));
    std::fs::create_dir(&workspace)?;
    std::fs::write(workspace.join("notes.md"), NOTES)?;
    let config = format!("model = 'bench/model'\nproviders.bench.max_concurrency = 4096\n{}", shape.limits());
    let builder = Guildhall::builder().config(Config::parse(&config)?).provider("bench", shape).workspace(workspace);
    let hall = shape.tool().into_iter().fold(builder, |builder, tool| builder.tool(tool)).open(&data_dir).await?;

    let (meter, draft) = (Meter::start(std::process::id())?, final_draft());
    let one_task = async |_| -> Outcome<()> {
        let task = hall.submit(GOAL).await?.wait().await?;
        let calls = (task.usage.model_calls, task.usage.tool_calls);
        let is_right = task.output()? == draft && calls == shape.calls() && !task.sources.is_empty();
        is_right.then_some(()).ok_or_else(|| format!("a task went wrong: {task:?}").into())
    };
    stream::iter(0..tasks).map(one_task).buffer_unordered(concurrency.max(1)).try_collect::<()>().await?;
    let figures = meter.read(tasks, &data_dir)?;
    hall.shutdown().await?;
    Ok(figures)
}
