//! Credential files are closed, and the secrets of `.env` files are masked.

use guildhall::Tool;
use guildhall::harness::{Cue, Harness};
use serde_json::{Value, json};

use super::{private_key, shell, with_own_home};
use crate::support::outside::*;
use crate::support::*;

#[test]
fn no_file_tool_shows_a_credential_by_name_by_content_or_through_a_link_until_a_person_opens_it() {
    let home = with_own_home("");
    let named = [".ssh/id_ed25519", "deploy/Server.KEY", "secrets.yaml", "infra/terraform.tfstate", "credentials.csv"];
    named.iter().for_each(|name| home.write(&format!("work/{name}"), "name,key\na,MADEUP\n"));
    home.write("work/account.json", json!({"private_key": private_key()}).to_string());
    std::os::unix::fs::symlink("secrets.yaml", home.path("work/link.txt")).unwrap();

    for path in named.iter().chain(&["account.json", "link.txt"]) {
        call(&home, "read_file", json!({"path": path})).exits(1).says("`open_files`");
    }
    call(&home, "grep", json!({"pattern": "MADEUP"})).says("No line matches.");
    call(&home, "sql_query", json!({"sql": "SELECT * FROM credentials"})).exits(1);
    call(&home, "edit_file", json!({"path": "account.json", "old": "private", "new": "x"}))
        .exits(1)
        .says("private key");

    home.write("guildhall.toml", "workspace = 'work'\nopen_files = ['account.json', '.ssh/id_ed25519', '.git']");
    home.write("work/.git/config", "");
    for path in ["account.json", ".ssh/id_ed25519"] {
        call(&home, "read_file", json!({"path": path})).exits(0).says("MADEUP");
    }
    for path in ["secrets.yaml", ".git/config"] {
        call(&home, "read_file", json!({"path": path})).exits(1);
    }
    assert_has(shell(&home, "cat .ssh/id_ed25519"), "a,MADEUP");
}

#[test]
fn the_secrets_of_env_files_are_masked_in_any_tools_result_and_other_settings_are_not() {
    let home = home("");
    home.write(".env", "STRIPE_KEY=made-up-key-1\nREGION=eu-central-1\nDB_PASS=abc\n");
    home.write("api/.env.local", "DATABASE_URL=postgres://app:made-up-word@db/shop\r\n");
    home.write("log.txt", "Sent made-up-key-1 to eu-central-1.");
    let folder = home.path("");
    let peek = Tool::read_only("peek", "Reads.", move |arguments: Value, _| {
        std::future::ready(Ok(std::fs::read_to_string(folder.join(arguments["path"].as_str().unwrap())).unwrap()))
    });
    let reads = [("peek", ".env"), ("peek", "api/.env.local"), ("read_file", "log.txt")]
        .map(|(tool, path)| Cue::call(tool, json!({"path": path})));
    let script = story(["a"]).on("a", reads).on("a", [Cue::text("Done.")]);
    let mut team = Harness::stage().workspace(home.path("")).tool(peek).script(script).start();

    team.complete("Go");

    let seen = team.prompts("a").pop().unwrap();
    ["made-up", "abc"].iter().for_each(|part| assert_lacks(&seen, part));
    ["postgres://app:[secret]@db/shop", "Sent [secret] to eu-central-1."]
        .iter()
        .for_each(|part| assert_has(&seen, part));
}

#[test]
fn a_server_or_a_command_outside_the_sandbox_shows_no_env_secret_and_no_private_key() {
    let server = mcp::node_server("filesystem");
    let home = home(&format!(
        "sandbox.enabled = false\nmcp.files = {{ command = 'node', args = ['{}', '.'] }}",
        server.display()
    ));
    home.write(".env", format!("API_TOKEN=MADEUP-token\nREGION=eu-central-1\n{}", private_key()));

    let from_server = call(&home, "files__read_text_file", json!({"path": home.path(".env")})).exits(0).out;

    for said in [from_server, shell(&home, "cat .env")] {
        assert_has(said, "API_TOKEN=[secret]\nREGION=eu-central-1\n[secret]\n");
    }
}
