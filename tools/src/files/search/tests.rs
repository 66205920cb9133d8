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
    assert!(!index_holds(&folder, "4f9a1c77"));
}

fn index_holds(folder: &Folder, word: &str) -> bool {
    let indexes = folder.call(|workspace, _| Ok(workspace.guarded.cache_folder()?.join(FOLDER).display().to_string()));
    let mut files = fs::read_dir(indexes).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    files.any(|bytes| String::from_utf8_lossy(&bytes).contains(word))
}

#[test]
fn the_words_of_a_deleted_or_changed_file_leave_the_index_file() {
    let folder = Folder::with(&[("a.txt", "tea quokka"), ("b.txt", "tea wombat"), ("c.txt", "tea")]);
    search_for(&folder, "tea", &|| false);
    assert!(index_holds(&folder, "quokka"));

    fs::remove_file(folder.context.workspace_root().join("a.txt")).unwrap();
    write_old(&folder, "b.txt", "tea again");

    assert!(search_for(&folder, "tea", &|| false).contains("in 2 files"));
    assert!(!index_holds(&folder, "quokka") && !index_holds(&folder, "wombat"));
}

#[test]
fn a_word_or_a_number_is_found_however_its_language_writes_it() {
    for (query, text) in [
        ("İstanbul", "İstanbul"),
        ("istanbul", "İSTANBUL"),
        ("1250", "It costs $1,250.00."),
        ("1,250", "It costs 1250."),
        ("1200000", "共计1,200,000元"),
        ("계약", "계약을 해지한다"),
        ("สัญญา", "ยกเลิกสัญญาเช่า"),
    ] {
        let found = search_for(&Folder::with(&[("a.txt", text)]), query, &|| false);
        assert!(found.starts_with("[Passage of `a.txt`"), "{query}: {found}");
    }
}

#[test]
fn the_lock_file_of_an_open_document_is_left_out() {
    let found = search_for(&Folder::with(&[("a.txt", "tea"), ("~$lease.docx", "\u{5}Owner")]), "tea", &|| false);
    assert!(!found.contains("lease.docx"), "{found}");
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
