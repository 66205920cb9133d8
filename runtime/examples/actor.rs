//! A host's own actix actor serves a role, and the host prints the messages on Guildhall's bus.
//!
//! ```text
//! cargo run --example actor
//! ```
//!
//! No step needs a model, so it runs with no network and no key.

use std::collections::BTreeMap;

use actix::{Actor, Addr, Handler};
use futures::StreamExt;
use guildhall::{Agent, AgentError, Answer, Context, Guildhall, NewTask};

const SCENARIO: &str = r#"
description = "Says how much of a product is in stock."
goal = "How many {product} are left?"
figures = "off"
inputs.product = {}
steps = [{ id = "count", role = "stockkeeper", description = "Count the product." }]
review.by_model = false
"#;

/// The host's own actor. It knows nothing of Guildhall.
struct Warehouse {
    stock: BTreeMap<&'static str, u32>,
}

impl Actor for Warehouse {
    type Context = actix::Context<Self>;
}

/// Asks how much of a product there is.
struct Count(String);

impl actix::Message for Count {
    type Result = u32;
}

impl Handler<Count> for Warehouse {
    type Result = u32;

    fn handle(&mut self, Count(product): Count, _: &mut Self::Context) -> u32 {
        self.stock.get(product.as_str()).copied().unwrap_or(0)
    }
}

/// Plays the role by asking the actor.
struct Stockkeeper(Addr<Warehouse>);

impl Agent for Stockkeeper {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let product = cx.input("product").unwrap_or_default().to_owned();
        let warehouse = self.0.clone();
        // The stock changes, so the look at it is recorded: after a crash, the step gets the same answer. A message
        // that changes the actor's state belongs in a tool instead.
        let look = async move {
            match warehouse.send(Count(product.clone())).await {
                Ok(count) => format!("There are {count} {product} left."),
                Err(error) => format!("The warehouse does not answer: {error}."),
            }
        };
        Ok(Answer::text(cx.remember("stock", look).await?))
    }
}

async fn run() -> Result<(), guildhall::Error> {
    let warehouse = Warehouse { stock: [("apples", 120), ("pears", 45)].into() }.start();
    let hall = Guildhall::builder()
        .agent("stockkeeper", "Counts what is in stock.", Stockkeeper(warehouse))
        .scenario("stock", SCENARIO)
        .workspace("")
        .open_in_memory()
        .await?;

    // The stream ends at the shutdown.
    let printing = hall.messages().for_each(async |message| {
        println!("{} -> {}: {} `{}`", message.from, message.to, message.name, message.step);
    });
    let printer = actix::spawn(printing);

    let task = hall.submit(NewTask::new("").scenario("stock").input("product", "pears")).await?;
    let ended = task.wait().await?;
    hall.shutdown().await?;
    let _ = printer.await;
    println!("{}", ended.output()?);
    Ok(())
}

fn main() -> Result<(), guildhall::Error> {
    actix::System::new().block_on(run())
}
