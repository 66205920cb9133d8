//! Workflows, roles and skills as data.

mod branches;
mod catalogue;
mod files;
mod roles;
mod routing;
mod running;
mod skills;
mod tool_steps;

use guildhall::Guildhall;
use guildhall::harness::{Harness, Stage};

const LEARNING: [&str; 5] = ["brief", "finalize", "proposal", "reflect", "reflect_tools"];

/// Two steps and the reviews. `more` goes at its top.
fn memo(more: &str) -> String {
    let step = |id, role| format!("{{ id = '{id}', role = '{role}', description = 'Do the {id}.' }}");
    format!("description = 'A memo.'\nsteps = [{}, {}]\n{more}", step("research", "executor"), step("write", "writer"))
}

fn with_memo(more: &str) -> Stage {
    Harness::stage().host(Guildhall::builder().scenario("memo", memo(more)))
}
