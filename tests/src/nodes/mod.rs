//! Several daemons on one real PostgreSQL.

mod connecting;
mod faults;
mod moving;
mod serving;
mod sharing;
mod takeovers;

use guildhall::model::{Completion, ToolCall};
use serde_json::{Value, json};

use crate::support::binary::Home;
use crate::support::daemon::{Api, Daemon};
use crate::support::postgres::Postgres;
use crate::support::server::{self, Answer, Server};
use crate::support::site::Site;

/// So long that no busy machine lets it run out, and that a story which waited for it would fail.
const LONG_LEASE: &str = "lease_seconds = 600\n";
const SHORT_LEASE: &str = "lease_seconds = 3\n";
const PAY: &str = "description = 'Pays an invoice.'
steps = [{ id = 'pay', role = 'writer', description = 'Pay it.' }]
roles.writer = { tools = ['pay'], prompt = 'Pay the invoice.' }
review.by_model = false";

/// All nodes of a story run in it, as on one machine.
fn home(database: &Postgres, model: &Server, config: &str) -> Home {
    let mut home = Home::new(&format!("store_env = 'STORE'\n{}{config}", model.config()));
    home.env.push(("STORE", database.url()));
    home
}

/// With the scenario `pay`, whose effect is a request to `bank`.
fn paying_home(database: &Postgres, model: &Server, bank: &Site, config: &str) -> Home {
    let tool = format!(
        "tools.pay = {{ description = 'Pays.', url = '{}', body = {{ invoice = '{{invoice}}' }}, policy = 'auto', \
         parameters = {{ required = ['invoice'], properties = {{ invoice = {{ type = 'string' }} }} }} }}\n",
        bank.url
    );
    let home = home(database, model, &(tool + config));
    home.write("scenarios/pay.toml", PAY);
    home
}

fn invoice(name: impl std::fmt::Display) -> Value {
    json!({"scenario": "pay", "goal": format!("Pay <{name}>.")})
}

fn paying(request: &Value) -> Answer {
    let asked = request["messages"].to_string();
    let invoice = asked.split("Pay <").nth(1).and_then(|rest| rest.split('>').next()).unwrap_or("doctor's");
    server::say(match server::results(request) {
        0 => Completion::calls(vec![ToolCall::new("1", "pay", json!({"invoice": invoice}).to_string())]),
        _ => Completion::text("Paid."),
    })
}

fn nodes<const N: usize>(home: &Home) -> [Daemon; N] {
    std::thread::scope(|scope| [(); N].map(|()| scope.spawn(|| Daemon::start(home))).map(|node| node.join().unwrap()))
}

fn decide(api: &Api, task: &Value, decision: Value) {
    api.post(&format!("/v1/gates/{}", task["gates"][0]["id"].as_str().unwrap()), decision).json(200);
}
