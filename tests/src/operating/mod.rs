//! Running a team for a long time.

mod alerts;
mod backup;
mod costs;
mod deletion;
mod monitoring;
mod reloading;
mod rollout;
mod versions;

use guildhall::harness::{Cue, Harness, Script};
use guildhall::{ConfigChange, ConfigStatus, Error, NewTask};

use crate::support::binary::Home;
use crate::support::server::{self, Server};

/// One model call.
fn question(goal: &str) -> NewTask {
    NewTask::new(goal).scenario("direct_answer")
}

fn answering(config: &str) -> Harness {
    Harness::stage().config(config).script(Script::new().otherwise(|_| Cue::text("An answer."))).start()
}

fn change(team: &mut Harness, change: ConfigChange) -> Result<ConfigStatus, Error> {
    team.with(async |hall| hall.change_config(change.clone()).await)
}

fn status(team: &mut Harness) -> ConfigStatus {
    team.with(async |hall| hall.config_status().await).unwrap()
}

/// With a scenario `note` of one Writer's step, and a model that repeats the end of what it is told.
pub fn echoing(more: &str) -> (Home, Server) {
    let model = Server::start(|request| {
        let told = request["messages"].to_string();
        server::draft_or_pass(
            request,
            told.split("SAY-").nth(1).map_or("Nothing.", |rest| rest.split(['.', '"']).next().unwrap()),
        )
    });
    let home = Home::new(&(model.config() + more));
    home.write("scenarios/note.toml", NOTE);
    (home, model)
}

const NOTE: &str = "description = 'A note.'\nfigures = 'off'\nreview.by_model = false
steps = [{ id = 'write', role = 'writer', description = 'Write.' }]\n";

pub fn note(home: &Home, goal: &str) -> String {
    home.run(&["run", "--scenario", "note", goal]).exits(0).out.trim().into()
}
