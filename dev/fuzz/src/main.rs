//! libFuzzer on the target that `FUZZ` names.

#![no_main]

use std::sync::LazyLock;

use guildhall_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ").unwrap_or_default();
    TARGETS.iter().find(|(known, _)| *known == name).expect("FUZZ names no target").1
});

/// libFuzzer stops at any panic. One in another project's crate is let pass, since the readers catch those; if one is
/// not caught, it still ends the run.
fn let_caught_panics_of_other_crates_pass() {
    let stop = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("/registry/")) {
            stop(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: let_caught_panics_of_other_crates_pass(), |bytes: &[u8]| TARGET(bytes));
