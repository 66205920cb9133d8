//! Stories told through the harness and the real binary.
//!
//! Invariant: no test sleeps, measures time, needs a model or reaches beyond loopback.

mod caps;
mod clients;
mod command;
mod command_gates;
mod conversations;
mod declared;
mod figures;
mod files;
mod gates;
mod injection;
mod kills;
mod library;
mod mcp;
mod mcp_faults;
mod outages;
mod planning;
mod programs;
mod recovery;
mod review;
mod simulation;
mod stores;
mod support;
mod sweeps;
mod test_files;
mod time_travel;
mod web;
