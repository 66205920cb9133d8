//! The file tools: what they read and change, and what they leave alone.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::binary::{Home, Ran};
use crate::support::outside::*;
use crate::support::*;

/// "名称：北京的销售额增长了百分之十" and a line end.
const GBK: &[u8] = b"\xC3\xFB\xB3\xC6\xA3\xBA\xB1\xB1\xBE\xA9\xB5\xC4\xCF\xFA\xCA\xDB\xB6\xEE\xD4\xF6\xB3\xA4\xC1\xCB\xB0\xD9\xB7\xD6\xD6\xAE\xCA\xAE\n";

fn read(home: &Home, path: &str) -> Ran {
    call(home, "read_file", json!({"path": path}))
}

fn write(home: &Home, path: &str) -> Ran {
    call(home, "write_file", json!({"path": path, "content": "new\n"}))
}

fn edit(home: &Home, path: &str, old: &str, new: &str) -> Ran {
    call(home, "edit_file", json!({"path": path, "old": old, "new": new}))
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(order).collect()
}

#[test]
fn the_pages_of_a_long_file_hold_each_line_once_and_whole() {
    let (home, text) = (home(""), (1..=3000).map(|number| format!("Zeile {number} ist grün\n")).collect::<String>());
    home.write("long.txt", &text);
    let mut whole = String::new();
    for page in 1.. {
        let ran = call(&home, "read_file", json!({"path": "long.txt", "page": page})).exits(0);
        let (lines, footer) = ran.out.rsplit_once("\n[Page ").unwrap();
        assert!(lines.ends_with("grün\n"));
        whole += lines;
        if !footer.contains(&format!("read_file again with page {}", page + 1)) {
            let beyond = call(&home, "read_file", json!({"path": "long.txt", "page": page + 1}));
            beyond.exits(1).says(&format!("ends with page {page}"));
            break;
        }
    }
    assert_eq!(whole, text);
}

#[test]
fn text_reads_alike_in_each_encoding_and_with_each_line_end() {
    let (home, text) = (home(""), "名称：北京的销售额增长了百分之十\n");
    let saved = [
        text.into(),
        format!("\u{FEFF}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        GBK.to_vec(),
    ];
    for bytes in saved {
        let is_guessed = bytes == GBK;
        home.write("a.txt", bytes);
        let out = read(&home, "a.txt").exits(0).out;
        let shown = if is_guessed { out.split_once("saved as UTF-8.]\n").unwrap().1 } else { &out };
        assert_eq!(shown.trim_end(), text.trim_end());
        call(&home, "grep", json!({"pattern": "北京"})).exits(0).says("a.txt:1: 名称");
    }
    home.write("a.txt", b"Z\xC3\xBCrich\ncut \xE5\x8C here");
    read(&home, "a.txt").exits(0).says("not valid UTF-8");
}

#[test]
fn what_is_no_text_file_is_named_for_what_it_is() {
    let home = home("");
    home.write("empty.txt", "");
    home.write("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01");
    home.write("folder/a.txt", "a");
    make_pipe(&home.path("pipe"));
    std::fs::File::create(home.path("huge.txt")).unwrap().set_len(129 << 20).unwrap();
    read(&home, "empty.txt").exits(0).says("is empty");
    read(&home, "photo.png").exits(1).says("it is a picture");
    read(&home, "folder").exits(1).says("not a file");
    read(&home, "pipe").exits(1).says("not a file");
    read(&home, "huge.txt").exits(1).says("larger than 128 MB");
    read(&home, "missing.txt").exits(1).says("there is no `missing.txt`");
    call(&home, "grep", json!({"pattern": "^a$"})).exits(0).says("folder/a.txt:1: a").says("not searched: 2");
    call(&home, "grep", json!({"pattern": "("})).exits(1).says("the pattern is faulty");
}

#[test]
fn no_path_or_link_leads_out_of_the_workspace() {
    let (home, other) = (home("tools.delete_file.policy = 'confirm'"), Home::new(""));
    other.write("theirs.txt", "private");
    let beside = format!("../{}", other.path("").file_name().unwrap().display());
    symlink(other.path("theirs.txt"), home.path("link.txt")).unwrap();
    symlink(&beside, home.path("door")).unwrap();
    let whole = other.path("theirs.txt").display().to_string();
    for path in [&whole, &format!("{beside}/theirs.txt"), "link.txt", "door/theirs.txt", "door/new.txt"] {
        read(&home, path).exits(1).says("outside the workspace; name a file as the workspace lists it");
        write(&home, path).exits(1).says("outside the workspace");
        edit(&home, path, "private", "x").exits(1).says("outside the workspace");
        call(&home, "delete_file", json!({"path": path})).exits(1).says("outside the workspace");
    }
    call(&home, "grep", json!({"pattern": "private"})).exits(0).says("No line matches");
    assert_eq!((other.read("theirs.txt").unwrap().as_str(), other.read("new.txt")), ("private", None));
}

#[test]
fn a_link_within_the_workspace_is_followed() {
    let home = home("");
    home.write("real/a.txt", "inside");
    symlink("real/a.txt", home.path("near.txt")).unwrap();
    read(&home, "near.txt").exits(0).says("inside");
    write(&home, "near.txt").exits(0);
    assert_eq!(home.read("real/a.txt").unwrap(), "new\n");
    read(&home, home.path("real/a.txt").canonicalize().unwrap().to_str().unwrap()).exits(0).says("new");
}

#[test]
fn secrets_and_the_data_folder_are_closed_and_the_configuration_cannot_be_changed() {
    let config = "data_dir = 'state'";
    let home = home(config);
    let closed = [".env", ".env.local", "deploy/prod.env", "state/kept.txt", ".mcp.json", "sub/.git/config"];
    closed.iter().for_each(|path| home.write(path, "TOKEN=private"));
    symlink(".env", home.path("harmless.txt")).unwrap();
    symlink("guildhall.toml", home.path("settings.txt")).unwrap();
    for path in closed.into_iter().chain(["harmless.txt", "deploy/../.env", ".ENV"]) {
        read(&home, path).exits(1).says("not open to tools");
        write(&home, path).exits(1).says("not open to tools");
    }
    call(&home, "grep", json!({"pattern": "private"})).exits(0).says("No line matches");
    assert_eq!(call(&home, "list_files", json!({})).exits(0).out, "guildhall.toml\nnotes.md\nsettings.txt\n");
    for path in ["guildhall.toml", "settings.txt", "deploy/guildhall.toml"] {
        write(&home, path).exits(1).says("cannot be changed");
        edit(&home, path, "state", "x").exits(1).says("cannot be changed");
    }
    assert_eq!(home.read("guildhall.toml").unwrap(), config);
}

#[test]
fn an_ignore_file_can_show_what_git_ignores() {
    let home = home("");
    for (path, content) in [(".gitignore", "*.csv\n"), (".ignore", "!keep.csv\n"), ("keep.csv", ""), ("made.csv", "")] {
        home.write(path, content);
    }
    assert_eq!(call(&home, "list_files", json!({})).exits(0).out, "keep.csv\nnotes.md\n");
}

#[test]
fn an_edit_keeps_the_encoding_the_line_ends_and_the_mode() {
    let home = home("");
    home.write("a.txt", utf16("one\r\ntwo\r\nthree\r\n", u16::to_le_bytes));
    std::fs::set_permissions(home.path("a.txt"), PermissionsExt::from_mode(0o750)).unwrap();
    edit(&home, "a.txt", "one\ntwo", "1\n2").exits(0);
    assert_eq!(std::fs::read(home.path("a.txt")).unwrap(), utf16("1\r\n2\r\nthree\r\n", u16::to_le_bytes));
    assert_eq!(home.path("a.txt").metadata().unwrap().permissions().mode() & 0o777, 0o750);

    home.write("b.txt", GBK);
    edit(&home, "b.txt", "北京", "🙂").exits(1).says("GBK, cannot hold");
    edit(&home, "b.txt", "名称", "北京").exits(0);
    assert_eq!(std::fs::read(home.path("b.txt")).unwrap(), [&GBK[6..10], &GBK[4..]].concat());
}

#[test]
fn an_edit_needs_text_that_occurs_once() {
    let home = home("");
    home.write("a.txt", "tea and tea");
    edit(&home, "a.txt", "tea", "x").exits(1).says("occurs 2 times");
    edit(&home, "a.txt", "coffee", "x").exits(1).says("is not in it");
    edit(&home, "a.txt", "", "x").exits(1).says("is empty");
    assert_eq!(home.read("a.txt").unwrap(), "tea and tea");
}

#[test]
fn an_edit_waits_at_a_gate_that_shows_its_diff() {
    let server = model_calling("edit_file", json!({"path": "a.txt", "old": "two", "new": "2"}));
    let home = home(&server.config());
    home.write("a.txt", "one\ntwo\n");
    home.run(&["run", "Edit it"]).exits(3).says("-two\n    +2");
    assert_eq!(home.read("a.txt").unwrap(), "one\ntwo\n");
    home.run(&["approve", &home.gate_id()]).exits(0);
    assert_eq!(home.read("a.txt").unwrap(), "one\n2\n");
}

#[test]
fn a_file_is_written_with_its_folders_and_only_in_a_format_that_opens() {
    let home = home("");
    write(&home, "out/deep/a.md").exits(0);
    assert_eq!(home.read("out/deep/a.md").unwrap(), "new\n");
    write(&home, "a.docx").exits(0);
    assert!(std::fs::read(home.path("a.docx")).unwrap().starts_with(b"PK"));
    assert_eq!(read(&home, "a.docx").exits(0).out, "new\n");
    write(&home, "a.pdf").exits(1).says("save it as .md");
    write(&home, "out").exits(1).says("it is a folder");
}

#[test]
fn deleting_is_denied_until_the_configuration_allows_it() {
    let (home, notes) = (home(""), json!({"path": "notes.md"}));
    call(&home, "delete_file", notes.clone()).exits(2).says("denied by policy");
    assert!(home.path("notes.md").exists());

    home.write("guildhall.toml", "tools.delete_file.policy = 'confirm'");
    symlink("notes.md", home.path("link.md")).unwrap();
    call(&home, "delete_file", json!({"path": "link.md"})).exits(0);
    assert!(home.path("notes.md").exists() && !home.path("link.md").exists());
    call(&home, "delete_file", notes.clone()).exits(0).says("Deleted");
    assert_lacks(call(&home, "list_files", json!({})).out, "notes.md");
    call(&home, "delete_file", notes).exits(0).says("There is no `notes.md` now");
}

#[test]
fn the_tools_read_and_search_each_format_whatever_the_file_is_called() {
    let home = home("");
    for (name, bytes) in office::samples().into_iter().chain([("a.html", b"<html><p>Tea".into())]) {
        home.write(name, &bytes);
        home.write("download", &bytes);
        let read = |path| call(&home, "read_file", json!({"path": path})).exits(0).says("Tea").out;
        assert_eq!(read(name), read("download"));
        call(&home, "grep", json!({"pattern": "tea"})).exits(0).says(&format!("{name}:"));
    }
    call(&home, "read_file", json!({"path": "a.html", "source": true})).exits(0).says("<p>Tea");
    home.write("a.docx", office::compound_file("EncryptedPackage", b""));
    call(&home, "read_file", json!({"path": "a.docx"})).exits(1).says("cannot read `a.docx`: it is encrypted");
}
