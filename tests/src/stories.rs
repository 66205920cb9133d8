//! Stories told through the harness and the real binary.
//!
//! Invariant: no test sleeps, measures time, needs a model or reaches beyond loopback.

mod caps;
mod clients;
mod command;
mod command_gates;
mod conversations;
mod files;
mod gates;
mod injection;
mod kills;
mod library;
mod outages;
mod planning;
mod recovery;
mod review;
mod simulation;
mod stores;
mod support;
mod sweeps;
mod test_files;
mod time_travel;
