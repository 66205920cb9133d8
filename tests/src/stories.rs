//! Stories told through the harness and the real binary.
//!
//! Invariant: no test sleeps, measures time, needs a model or reaches beyond loopback.

mod assistants;
mod calculate;
mod caps;
mod chatter;
mod clients;
mod command;
mod command_gates;
mod console;
mod conversations;
mod daemon;
mod declared;
mod documents;
mod doubts;
mod figures;
mod files;
mod gates;
mod grades;
mod holder;
mod injection;
mod kills;
mod large_results;
mod library;
mod mcp;
mod mcp_faults;
mod outages;
mod planning;
mod programs;
mod providers;
mod queue;
mod recovery;
mod review;
mod scenarios;
mod simulation;
mod sources;
mod sources_command;
mod sql;
mod stores;
mod support;
mod sweeps;
mod tables;
mod test_files;
mod time_travel;
mod web;
