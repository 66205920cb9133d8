use std::fs::{self, File};
use std::time::SystemTime;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::files::fixture::{Folder, late_after};

fn search_for(folder: &Folder, query: &str, is_late: &dyn Fn() -> bool) -> String {
    let request = Search { query: query.into(), path: None, page: None };
    folder.call(|workspace, context| answer(&request, workspace, context, is_late))
}

/// Writes a file that was last changed long ago, as `cp -p` does.
fn write_old(folder: &Folder, name: &str, text: &str) {
    let path = folder.context.workspace_root().join(name);
    fs::write(&path, text).unwrap();
    File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[test]
fn indexing_goes_on_where_the_time_ran_out_and_reads_no_unchanged_file_again() {
    let folder = Folder::with(&[]);
    ["a.txt", "b.txt", "c.txt"].iter().for_each(|name| write_old(&folder, name, "tea"));

    let first = search_for(&folder, "tea", &late_after(2));
    assert!(
        first.contains("in 2 files") && first.contains("not yet indexed, and were not searched: 1 of 3"),
        "{first}"
    );
    let second = search_for(&folder, "tea", &late_after(1));
    assert!(second.contains("in 3 files") && !second.contains("not yet"), "{second}");

    write_old(&folder, "a.txt", "coffee");
    let stale = search_for(&folder, "tea", &late_after(0));
    assert!(!stale.contains("a.txt") && stale.contains("not searched: 1 of 3"), "{stale}");
}

#[test]
fn a_secret_that_is_learned_after_the_indexing_is_masked_and_no_longer_found() {
    let folder = Folder::with(&[("setup.txt", "The login is tulip4f9a1c77.")]);
    assert!(search_for(&folder, "login", &|| false).contains("tulip4f9a1c77"));

    folder.context.secrets.add("tulip4f9a1c77");

    assert!(search_for(&folder, "tulip4f9a1c77", &|| false).starts_with(NO_PASSAGE));
    assert!(search_for(&folder, "login", &|| false).contains("The login is [secret]."));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 32, ..Config::default() })]

    #[test]
    fn nothing_in_a_query_is_syntax(noise in r#"(NEAR\(|NOT |AND |terms:|["*^(){}:+\x00 -]|\PC){0,12}"#) {
        let folder = Folder::with(&[("a.txt", "tea")]);
        let found = search_for(&folder, &format!("{noise} tea {noise}"), &|| false);
        prop_assert!(found.starts_with("[Passage of `a.txt`"), "{}", found);
    }
}
