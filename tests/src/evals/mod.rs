//! `guildhall eval`, and the ways from a stored task to a case.

mod checking;
mod comparing;
mod example;
mod exporting;
mod leaving_alone;

use guildhall::model::{Completion, ToolCall};
use serde_json::Value;

use crate::support::binary::Home;
use crate::support::server::{Answer, Server, results, say};

/// One step with every tool, and no Reviewer.
const ACT: &str = "description = 'Acts.'\nreview.by_model = false\n\
                   [[steps]]\nid = 'act'\nrole = 'executor'\ndescription = 'Do it.'\n";

/// A folder with this `cases.toml`, and with the scenario `act`. `config` goes before the server's own.
fn home(server: &Server, config: &str, cases: &str) -> Home {
    let home = Home::new(&format!("{config}\n{}", server.config()));
    home.write("cases.toml", cases);
    home.write("scenarios/act.toml", ACT);
    home
}

/// A case of one model call. [`echo`] answers it with `reply`.
fn case(name: &str, reply: &str, checks: &str) -> String {
    format!("[[cases]]\nname = '{name}'\nscenario = 'direct_answer'\ngoal = '''Say «{reply}»'''\n{checks}\n")
}

fn seen(request: &Value) -> String {
    request["messages"].as_array().unwrap().iter().filter_map(|message| message["content"].as_str()).collect()
}

/// Says what stands between « and » in the prompt.
fn echo(request: &Value) -> Answer {
    let seen = seen(request);
    say(Completion::text(seen.split(['«', '»']).nth(1).unwrap_or("Nothing.")))
}

/// Makes these calls, one a turn, and then says all their results.
fn calling(calls: Vec<(&'static str, Value)>) -> Server {
    Server::start(move |request| match calls.get(results(request)) {
        Some((tool, arguments)) => {
            say(Completion::calls(vec![ToolCall::new(format!("c{}", results(request)), *tool, arguments.to_string())]))
        }
        None => {
            let of_tools = request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool");
            say(Completion::text(of_tools.map(|message| format!("Got {}\n", message["content"])).collect::<String>()))
        }
    })
}
