//! Counts the input tokens of a chain of ten steps, against handing each agent the plan and all earlier results.
//!
//! Both runs use the real runtime with its default prompts and tools. For the baseline, each step depends on all the
//! steps before it, and the plan's tokens are added to each call of an Executor or the Writer.

use std::error::Error;

use guildhall::model::{Completion, Model, ModelError, ModelReply, ModelRequest, Speaker, ToolCall};
use guildhall::{Guildhall, Plan, Subtask};
use guildhall_bench::{NOTES, answer};
use serde_json::json;

const STEPS: usize = 10;

struct Chain {
    words_a_finding: usize,
    hands_on_everything: bool,
}

impl Chain {
    fn plan(&self) -> String {
        let step = |number: usize| {
            let first = if self.hands_on_everything { 1 } else { (number - 1).max(1) };
            let (role, job) = if number > STEPS {
                ("writer", "Write the report.".to_owned())
            } else {
                ("executor", format!("Read notes.md, and carry the analysis on to stage {number}."))
            };
            Subtask::new(format!("stage_{number}"), role, job).after((first..number).map(|n| format!("stage_{n}")))
        };
        json!(Plan::new((1..=STEPS + 1).map(step))).to_string()
    }

    fn finding(&self, step: &str) -> String {
        let words: Vec<&str> = NOTES.split_whitespace().cycle().take(self.words_a_finding).collect();
        format!("Result of {step}: {}", words.join(" "))
    }
}

fn tokens(text: &str) -> u32 {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len() as u32
}

impl Model for Chain {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let has_result = request.messages.iter().any(|message| message.role == Speaker::Tool);
        let reply = match request.role.as_str() {
            "planner" => Completion::text(self.plan()),
            "reviewer" => answer("reviewer", false, |_| true),
            "executor" if !has_result => {
                Completion::calls(vec![ToolCall::new("1", "read_file", r#"{"path":"notes.md"}"#)])
            }
            _ => Completion::text(self.finding(&request.step)),
        };
        let messages = request.messages.iter().map(|message| message.text());
        let tools = request.tools.iter().map(|tool| json!([tool.name, tool.description, tool.parameters]).to_string());
        let gets_plan = self.hands_on_everything && matches!(request.role.as_str(), "executor" | "writer");
        let plan = gets_plan.then(|| Self { hands_on_everything: false, ..*self }.plan());
        Ok(ModelReply::new(reply).with_usage(messages.chain(tools).chain(plan).map(|text| tokens(&text)).sum(), 1))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let workspace = tempfile::tempdir()?;
    std::fs::write(workspace.path().join("notes.md"), NOTES)?;
    let input_tokens = async |chain: Chain| {
        let builder = Guildhall::builder().provider("bench", chain).model("bench/model").workspace(workspace.path());
        let task = builder.open_in_memory().await?.submit("Analyse the projects in ten stages.").await?.wait().await?;
        task.output().map(|_| task.usage.input_tokens as f64)
    };
    println!("words a finding  baseline  Guildhall  fewer");
    for words_a_finding in [50, 150, 300, 600] {
        let baseline = input_tokens(Chain { words_a_finding, hands_on_everything: true }).await?;
        let own = input_tokens(Chain { words_a_finding, hands_on_everything: false }).await?;
        println!("{words_a_finding:>15}  {baseline:>8}  {own:>9}  {:>4.0}%", 100.0 * (1.0 - own / baseline));
    }
    Ok(())
}
