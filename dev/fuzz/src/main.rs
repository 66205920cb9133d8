//! libFuzzer on the target that `FUZZ` names.

#![no_main]

use std::sync::LazyLock;

use guildhall_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ").unwrap_or_default();
    TARGETS.iter().find(|(known, _)| *known == name).expect("FUZZ names no target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
