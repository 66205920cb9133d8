//! The URL, TLS, and the schema's version.

use super::*;
use crate::support::postgres::PASSWORD;
use crate::support::*;

fn with_store(url: &str) -> Home {
    Home::new(&format!("store = '{url}'"))
}

#[test]
fn tls_is_used_and_checked_as_the_url_says() {
    let database = Postgres::start();
    database.run(
        "COPY (SELECT 'hostssl all all 127.0.0.1/32 scram-sha-256') TO PROGRAM 'cat > pg_hba.conf'; SELECT pg_reload_conf()",
    );
    let (url, root) = (database.url(), database.certificate().display().to_string());
    let by_name = url.replace("127.0.0.1", "localhost").replace("postgres://", " PostgreSQL://");
    until(|| with_store(&format!("{url}?sslmode=disable")).run(&["list"]).code == Some(1));

    with_store(&url).run(&["list"]).exits(0);
    with_store(&format!("{by_name}?sslmode=verify-full&sslrootcert={root}")).run(&["list"]).exits(0);
    with_store(&format!("{url}?sslmode=verify-full&sslrootcert={root}")).run(&["list"]).exits(1).says("not valid for");
}

#[test]
fn a_faulty_store_is_named_with_a_next_step_and_never_with_its_password() {
    let (database, (_socket, nowhere)) = (Postgres::start(), server::dead_end());
    let (url, nowhere) = (database.url(), nowhere.trim_start_matches("http://").to_owned());
    for (config, code, says) in [
        (format!("store = '{}'", url.replace(PASSWORD, &format!("{PASSWORD}x"))), 1, "password authentication failed"),
        (format!("store = 'postgres://owner:{PASSWORD}@{nowhere}'"), 1, "check that PostgreSQL runs"),
        (format!("store = '{url}_other'"), 1, "does not exist"),
        (format!("store = '{}'", url.replace("owner:", "owner:a@")), 2, "percent-encoded"),
        (format!("store = '{url}?{PASSWORD}=1'"), 2, "unknown option"),
        (format!("store = '{url}?schema=public'"), 2, "unknown option `schema`"),
        (format!("store = 'postgres://owner:a?{PASSWORD}=1@host:port'"), 2, "cannot be read"),
        (format!("store = 'host=db password={PASSWORD}'"), 2, "write it as postgres://"),
        (format!("store = {url}"), 2, "guildhall.toml:1:"),
        (format!("store_env = '{url}'"), 2, "a URL goes into `store`"),
        (format!("store = '{url}'\nstore_env = 'STORE'"), 2, "keep one"),
        ("store_env = 'STORE'".into(), 2, "STORE, which `store_env` names, is not set"),
    ] {
        let home = Home::new(&format!("{config}\nmodel = 'mock/any'\nproviders.mock.base_url = 'http://{nowhere}'"));
        for command in [&["list"][..], &["serve", "--listen", "0"]] {
            let ran = home.run(command).exits(code).says(says);
            assert_lacks(ran.out + &ran.err, PASSWORD);
        }
    }
}

#[test]
fn a_password_in_the_file_reaches_no_stored_version_and_no_tool() {
    let (database, model) = (Postgres::start(), Server::standard());
    let home = Home::new(&format!("store = '{}'\n{}", database.url(), model.config()));
    home.write("notes.md", format!("{} {}", guildhall_bench::NOTES, database.url()));

    home.run(&["run", guildhall_bench::GOAL]).exits(0);

    let shown = [&["export"][..], &["config", "show"], &["doctor"]].map(|command| home.run(command).out).concat();
    assert_lacks(shown + &json!(model.requests()).to_string(), PASSWORD);
}

#[test]
fn a_password_that_is_an_everyday_word_is_masked_only_in_a_url() {
    let database = Postgres::start();
    database.run("CREATE ROLE plain LOGIN SUPERUSER PASSWORD 'postgres'");
    let url = database.url().replace(&format!("owner:{PASSWORD}"), "plain:postgres");
    let model = Server::start(|_| server::say(Completion::text("Use postgres, as plain:postgres@db.")));
    let home = Home::new(&format!("store = '{url}'\n{}", model.config()));

    let ran = home.run(&["run", "--scenario", "direct_answer", "Which?"]).exits(0);

    assert_eq!(ran.out.trim(), "Use postgres, as plain[secret]db.");
}

#[test]
fn a_schema_from_a_newer_release_is_refused_untouched_and_stops_a_node_that_runs() {
    let (database, model) = (Postgres::start(), Server::standard());
    let home = home(&database, &model, LONG_LEASE);
    let running = Daemon::start(&home);

    database.run("INSERT INTO guildhall.formats VALUES (99)");

    assert_eq!(running.exit_code(), Some(1));
    let state = "SELECT (SELECT last_value FROM guildhall.node_ids), (SELECT count(*) FROM guildhall.tasks)";
    let before = database.run(state);
    home.run(&["run", "Anything"]).exits(1).says("format 99").says("upgrade Guildhall");
    assert_eq!(database.run(state), before);
}

#[test]
fn a_user_with_few_rights_is_told_what_it_lacks_and_can_work_in_a_schema_made_for_it() {
    let database = Postgres::start();
    database.run(&format!("CREATE ROLE plain LOGIN PASSWORD '{PASSWORD}'"));
    let home = with_store(&database.url().replace("owner", "plain"));

    home.run(&["list"]).exits(1).says("permission denied").says("schema `guildhall`");
    database.run("CREATE SCHEMA guildhall AUTHORIZATION plain");
    home.run(&["tokens", "add", "maria", "--role", "admin"]).exits(0);
}

#[test]
fn the_errors_that_a_pooler_in_transaction_mode_brings_about_name_it() {
    let database = Postgres::start();
    let home = with_store(&database.url());
    home.run(&["list"]).exits(0);
    for statements in ["EXECUTE prepared_elsewhere", "PREPARE twice AS SELECT 1; PREPARE twice AS SELECT 1"] {
        database.run(&format!(
            "CREATE OR REPLACE FUNCTION mix() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN EXECUTE '{statements}'; END $$;
             CREATE OR REPLACE TRIGGER mixed BEFORE INSERT ON guildhall.shared EXECUTE FUNCTION mix()"
        ));
        home.run(&["tokens", "add", "maria", "--role", "viewer"]).exits(1).says("PgBouncer").says("`pool_mode`");
    }
}
