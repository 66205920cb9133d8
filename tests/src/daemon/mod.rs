//! `guildhall serve`, over HTTP.

mod access;
mod events;
mod lifecycle;
mod refusals;
mod tasks;

use crate::support::binary::Home;
use crate::support::daemon::Daemon;
use crate::support::server::Server;

fn serving(model: &Server, config: &str) -> (Home, Daemon) {
    let home = Home::new(&(model.config() + config));
    let daemon = Daemon::start(&home);
    (home, daemon)
}
