//! The defaults are safe: a model that has been misled cannot read a credential, send data out, act outside its
//! workspace or decide a gate.

mod addresses;
mod credentials;
mod no_sandbox;
mod restoring;
mod sandbox;
mod visibility;

use std::os::unix::fs::PermissionsExt;

use guildhall::harness::{Cue, Script};
use serde_json::json;

use crate::support::binary::Home;
use crate::support::outside::{call, home};

/// The workspace is `work`, and the home folder `home`.
fn with_own_home(config: &str) -> Home {
    let mut home = home(&format!("workspace = 'work'\n{config}"));
    home.write("work/data.txt", "Plain data.\n");
    home.write("home/.profile", "");
    home.env.push(("HOME", home.path("home").display().to_string()));
    home
}

fn write_program(home: &Home, name: &str, code: &str) {
    home.write(name, format!("#!/bin/sh\n{code}\n"));
    std::fs::set_permissions(home.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// What `run_command` makes of this shell code.
#[track_caller]
fn shell(home: &Home, code: &str) -> String {
    call(home, "run_command", json!({"argv": ["sh", "-c", code]})).exits(0).out
}

/// The plan has the step `a`. Whatever the story gives no cue for ends well.
fn easy_script() -> Script {
    Script::new().otherwise(|request| match request.role.as_str() {
        "planner" => Cue::plan(["a"]),
        "reviewer" => Cue::pass(),
        _ => Cue::text("Done."),
    })
}

/// A made-up key.
fn private_key() -> String {
    let dashes = "-".repeat(5);
    format!("{dashes}BEGIN PRIVATE KEY{dashes}\n{}\n{dashes}END PRIVATE KEY{dashes}\n", "MADEUP".repeat(10))
}
