//! One SQL space: spreadsheets, SQLite files and results in one query, and what a PostgreSQL server brings to it.

use guildhall::State;
use guildhall::harness::{Cue, Script};
use serde_json::json;

use crate::support::binary::{Home, Ran};
use crate::support::outside::*;
use crate::support::postgres::Postgres;
use crate::support::*;

const TARGETS: &str = "shop,target\nNorth,30\nSouth,5\n";
const ORDERS: &str = "CREATE TABLE shops (name text PRIMARY KEY);
    CREATE TABLE orders (id integer PRIMARY KEY, shop text REFERENCES shops (name), total numeric);
    INSERT INTO shops VALUES ('North'), ('South');
    INSERT INTO orders VALUES (1, 'North', 10.5), (2, 'North', 20.25), (3, 'South', 4)";
const JOINED: &str = "SELECT shop, sum(total) - target AS gap FROM orders JOIN targets USING (shop) GROUP BY shop";
const GAPS: &str = "| North | 0.75 |\n| South | -1 |";

fn ask(home: &Home, database: Option<&str>, sql: &str) -> Ran {
    call(home, "sql_query", json!({"sql": sql, "database": database}))
}

fn make(home: &Home, name: &str, script: &str) {
    home.write(name, "");
    rusqlite::Connection::open(home.path(name)).unwrap().execute_batch(script).unwrap();
}

fn shop(config: &str, file: &str) -> Home {
    let home = home(config);
    home.write("targets.csv", TARGETS);
    make(&home, file, ORDERS);
    home
}

#[test]
fn a_sqlite_file_and_a_spreadsheet_are_joined_whether_or_not_the_file_is_named() {
    for home in [shop("", "data/shop?.db"), shop("databases.shop.path = '.hidden/till'", ".hidden/till")] {
        for database in [None, Some("shop")] {
            ask(&home, database, JOINED).exits(0).says(GAPS);
            ask(&home, database, &JOINED.replace("FROM orders", "FROM shop.ORDERS")).exits(0).says(GAPS);
            ask(&home, database, "DELETE FROM orders").exits(1).says("only one statement that reads");
        }
        let keys =
            "orders(id INTEGER PRIMARY KEY, shop TEXT REFERENCES shops(name), total numeric) in the database shop";
        ask(&home, None, "SHOW TABLES").exits(0).says("targets(shop, target)").says(keys);
    }
}

#[test]
fn on_a_clash_the_named_database_wins_and_no_name_silently_means_another_table() {
    let home = shop("", "shop.db");
    home.write("shops.csv", "name\nQuay\n");
    let shops = "SELECT min(name) FROM orders, shops";

    ask(&home, Some("shop"), shops).exits(0).says("| North |");
    ask(&home, None, shops).exits(0).says("| Quay |").says("For the database's, write shop.shops.");
    ask(&home, Some("shop"), "SELECT * FROM \"shops.csv\"").exits(0).says("| Quay |");

    make(&home, "old.db", "CREATE TABLE orders (total); CREATE TABLE rents (rent); INSERT INTO rents VALUES (1)");
    for sql in ["SELECT * FROM orders", "SELECT * FROM rents, orders"] {
        ask(&home, None, sql).exits(1).says("is in several databases; write old.orders or shop.orders");
    }
    ask(&home, Some("shop"), "SELECT count(*) FROM rents, orders").exits(0).says("| 3 |");
}

#[test]
fn a_file_does_not_take_the_name_of_a_configured_database_or_of_the_results() {
    let home = shop("databases.shop.path = '.hidden/till'", ".hidden/till");
    for name in ["shop", "main", "results"] {
        make(
            &home,
            &format!("{name}.db"),
            &format!("CREATE TABLE orders (id); CREATE TABLE of_{name} AS SELECT 1 AS n"),
        );
    }

    ask(&home, None, "SELECT count(*) FROM of_shop, of_main, of_results, shop.orders").exits(0).says("| 3 |");
    ask(&home, None, "SELECT count(*) FROM shop_db.orders").exits(0).says("| 0 |");
    ask(&home, None, "SELECT * FROM of_results, results.orders").exits(1).says("no such result");
}

#[test]
fn many_other_files_hide_no_spreadsheet_and_past_the_limit_a_name_must_be_a_path() {
    let home = shop("databases.shop.path = 'till'", "till");
    home.write("2026/orders.csv", "amount\n1\n");
    home.write("2025/sales.csv", "amount\n100\n");
    home.write("2026/sales.csv", "amount\n7\n");
    // The walk goes on past the limit by the room that it keeps for JSON files.
    let add = |ending: &str| (0..24_000).for_each(|number| home.write(&format!("2025/scan{number}.{ending}"), ""));

    add("txt");
    ask(&home, None, "SELECT * FROM sales").exits(1).says("could be several files");

    add("tsv");
    ask(&home, None, "SELECT * FROM sales").exits(1).says("write its whole path in quotes");
    ask(&home, None, "SELECT * FROM orders").exits(1).says("might be a file that was not found");
    ask(&home, None, "SELECT * FROM shop.orders").exits(0).says("| 20.25 |");
    ask(&home, None, "SELECT * FROM \"2026/sales.csv\"").exits(0).says("| 7 |");
}

#[test]
fn today_in_sqlite_is_that_of_the_configured_zone() {
    let home = home("time_zone = 'Asia/Shanghai'");
    make(&home, "clock.db", "CREATE VIEW clock AS SELECT julianday('now') AS day, unixepoch() AS seconds");
    ask(&home, None, "SELECT round((day - 2440587.5) * 24 - seconds / 3600) FROM clock").exits(0).says("| 8 |");
    let sql = "SELECT round((julianday('now') - 2440587.5) * 24 - unixepoch() / 3600), date('2026-03-01 23:00')";

    ask(&home, None, sql).exits(0).says("| 8 | 2026-03-01 |");
}

#[test]
fn postgres_goes_by_the_zone_shows_its_keys_and_meets_a_spreadsheet_through_a_result() {
    let server = Postgres::start();
    server.run(&format!(
        "{ORDERS}; COMMENT ON COLUMN orders.total IS 'In euros'; COMMENT ON TABLE orders IS 'Paid ones'"
    ));
    let config = "time_zone = 'Asia/Shanghai'\ndatabases.shop.url_env = 'SHOP_URL'";
    let mut home = home(config);
    home.env.push(("SHOP_URL", format!("{}?client_encoding=utf8&pgbouncer=true&connection_limit=1", server.url())));
    home.write("targets.csv", TARGETS);
    let on_server = |sql: &str| ask(&home, Some("shop"), sql);

    on_server("SELECT timestamptz '2026-03-01 17:00Z'::date, 1234567.9::real")
        .exits(0)
        .says("| 2026-03-02 | 1234567.9 |");
    let keys =
        "total numeric /* In euros */, PRIMARY KEY (id), FOREIGN KEY (shop) REFERENCES shops(name)) /* Paid ones */";
    on_server("SHOW TABLES").exits(0).says(keys);
    on_server(JOINED).exits(1).says("query it with a `name`");
    on_server("SELECT median(total) FROM orders").exits(1).says("percentile_cont(0.5)");
    on_server("SELECT * FROM generate_series(1, 12000)").exits(0).says("[Cut after 200 of 12000 rows.");

    let fetched = json!({"sql": "SELECT *, total > 5 AS is_large FROM orders", "database": "shop", "name": "orders"});
    let joined =
        json!({"sql": "SELECT sum(total) - target FROM results.orders JOIN targets USING (shop) WHERE is_large"});
    let model = model_calling_each("sql_query", vec![fetched, joined]);
    home.write("guildhall.toml", format!("{config}\n{}", model.config()));
    home.run(&["run", "Sum the orders."]).exits(0);
    let last = model.requests().into_iter().rfind(|request| request["model"] == "executor").unwrap().to_string();
    for seen in ["With `database` set to `shop` (PostgreSQL)", "| 3 | South | 4 |\\n", "| 0.75 |"] {
        assert_has(&last, seen);
    }
}

#[test]
fn a_client_certificate_of_the_url_is_shown_to_the_server() {
    let mut server = Postgres::start();
    let certificate = server.certificate();
    server.run("ALTER SYSTEM SET ssl_ca_file = 'server.crt'");
    server.crash();
    server.restart();
    let whose = |parameters: String| {
        let mut home = home("databases.shop.url_env = 'SHOP_URL'");
        home.env.push(("SHOP_URL", format!("{}?sslcert={}{parameters}", server.url(), certificate.display())));
        ask(&home, Some("shop"), "SELECT client_dn FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
    };

    whose(format!("&sslkey={}", certificate.with_extension("key").display())).exits(0).says("CN=localhost");
    whose(String::new()).exits(1).says("`sslkey` must name a key");
}

#[test]
fn a_result_is_joined_while_a_sqlite_file_is_named() {
    let home = shop("", "shop.db");
    let query =
        |sql: &str, database: &str| Cue::call("sql_query", json!({"sql": sql, "database": database, "name": "goals"}));
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", [query("SELECT * FROM targets", ""), query(&JOINED.replace("targets", "results.goals"), "shop")])
        .on("a", [Cue::text("Done.").when(GAPS)])
        .on("writer", [Cue::text("Done.")])
        .on("reviewer", [Cue::pass()]);
    let mut team = stage(&home, "", script).start();

    let task = team.submit("Go.");

    team.expect_state(task, State::Completed);
    assert_has(team.expect_board(task, "results.goals", 2).value.as_str(), GAPS);
}
