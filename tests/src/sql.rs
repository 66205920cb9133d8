//! `sql_query` on spreadsheets, SQLite files and a real PostgreSQL server.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use guildhall::harness::{Cue, Harness};
use guildhall::{NewTask, State};
use guildhall_tools::{DatabaseConfig, Databases, Secrets};
use serde_json::{Value, json};

use crate::support::binary::{Home, Ran};
use crate::support::office::*;
use crate::support::outside::*;
use crate::support::postgres::{PASSWORD, Postgres};
use crate::support::*;

const SALES: &str = "region,amount\nNorth,0.10\nNorth,0.20\nSouth,1200.00\n";
const ORDERS: &str = "CREATE TABLE orders (id integer, total numeric); INSERT INTO orders VALUES (1, 10.5), (2, 20.25)";
/// A lock that is free within this time was not freed by the query's own limit.
const BELOW_THE_CAP: Duration = Duration::from_secs(20);
const ON_SERVER: &str = "databases.shop.url_env = 'SHOP_URL'\n";

fn query(home: &Home, sql: &str) -> Ran {
    call(home, "sql_query", json!({"sql": sql}))
}

fn query_in(home: &Home, database: &str, sql: &str) -> Ran {
    call(home, "sql_query", json!({"sql": sql, "database": database}))
}

fn with_sales(config: &str) -> Home {
    let home = home(config);
    home.write("sales.csv", SALES);
    home
}

fn make_orders(home: &Home, name: &str) {
    rusqlite::Connection::open(home.path(name)).unwrap().execute_batch(ORDERS).unwrap();
}

fn with_url(url: &str) -> Home {
    let mut home = home(ON_SERVER);
    home.env.push(("SHOP_URL", url.into()));
    home
}

/// Declares `sql` as a tool whose parameters are the keys of `arguments`, and calls it. A null is left out.
fn declared(home: &Home, database: Option<&str>, sql: &str, mut arguments: Value) -> Ran {
    let given = arguments.as_object_mut().unwrap();
    let properties: serde_json::Map<_, _> = given.keys().map(|name| (name.clone(), json!({}))).collect();
    given.retain(|_, value| !value.is_null());
    let mut tool = json!({"description": "Asks.", "sql": sql, "parameters": {"properties": properties}});
    if let Some(database) = database {
        tool["database"] = database.into();
    }
    let config = json!({"databases": {"shop": {"url_env": "SHOP_URL"}}, "tools": {"ask": tool}});
    home.write("guildhall.toml", toml::to_string(&config).unwrap());
    call(home, "ask", arguments)
}

/// Gives up on an endless query, and runs `then` while the runtime lives on.
fn abandon(database: DatabaseConfig, url: &str, sql: &str, then: impl FnOnce() + Send + 'static) {
    let databases = [("shop".to_owned(), database)].into();
    let databases = Databases::new(&databases, Path::new(""), &Secrets::default(), |_| Some(url.into())).unwrap();
    let tool = databases.tool().unwrap();
    let builder = guildhall::Guildhall::builder().tool(tool.timeout(SECOND / 2));
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let hall = builder.open_in_memory().await.unwrap();
        let call = hall.call_tool("sql_query", json!({"sql": sql, "database": "shop"})).await;
        assert_has(call.unwrap_err().to_string(), "no result within");
        tokio::task::spawn_blocking(then).await.unwrap();
    });
}

#[test]
fn spreadsheets_are_tables_that_can_be_joined() {
    let home = with_sales("");
    let targets = "region|target\nNorth|1\nSouth|1000";
    home.write("plans/Plan 2024.xlsx", xlsx(&[("Cover", "Our plan"), ("Targets", targets), ("Staff", "a|n\nx|4")]));
    let sql = "SELECT region, sum(amount) - target AS gap FROM sales JOIN plan_2024_targets USING (region) GROUP BY 1";
    assert_eq!(query(&home, sql).exits(0).out, "| region | gap |\n| --- | --- |\n| North | -0.7 |\n| South | 200 |\n");
    query(&home, "SELECT * FROM \"plans/Plan 2024.xlsx\"").exits(0).says("only the table \"Targets\"");

    let months: Vec<String> = (1..=12).map(|month| format!("SELECT * FROM m{month}")).collect();
    (1..=12).for_each(|month| home.write(&format!("m{month}.tsv"), format!("a\tn\nx\t{month}\n")));
    query(&home, &format!("SELECT sum(n) FROM ({})", months.join(" UNION ALL "))).exits(0).says("| 78 |");
}

#[test]
fn an_attachment_is_a_table_too() {
    let ask = Cue::call("sql_query", json!({"sql": "SELECT sum(amount) FROM sales"}));
    let script = story(["a"]).on("a", [ask, Cue::text("Done.")]);
    let mut team = Harness::stage().real_clock().script(script).start();
    let task = team.submit(NewTask::from("Add up").attach("sales.csv", SALES));
    team.expect_state(task, State::Completed);
    assert_has(&team.prompts("a")[1], "| 1200.3 |");
}

#[test]
fn the_schema_comes_when_asked_for_and_with_each_wrong_name() {
    let home = with_sales("");
    home.write("broken.xlsx", compound_file("EncryptedPackage", b""));
    for sql in ["SHOW TABLES;", ".schema", "SELECT name FROM sqlite_master"] {
        query(&home, sql).exits(0).says("sales(region, amount)").says("broken: unreadable: it is encrypted");
    }
    for sql in ["DESCRIBE sales", "PRAGMA table_info(sales)", "```sql\nSELECT * FROM Sales;\n```"] {
        query(&home, sql).exits(0).says("| North | 0.1 |");
    }
    query(&home, "SELECT * FROM sale").exits(1).says("no such table: sale").says("sales(region, amount)");
    query(&home, "SELECT \"amont\" FROM sales").exits(1).says("sales(region TEXT, amount REAL)");
    query(&home, "SELECT * FROM broken").exits(1).says("cannot load `broken.xlsx`: it is encrypted");
    home.write("old/sales.csv", SALES);
    query(&home, "SELECT * FROM sales").exits(1).says("could be several files").says("old_sales for");
}

#[test]
fn each_table_can_be_queried_by_the_name_that_the_schema_gives_it() {
    let home = home("");
    let paths =
        ["sales.csv", "old/sales.csv", "sales.tsv", "2024 Q1.csv", "order.csv", "销售.csv", "a-b.csv", "a_b.csv"];
    paths.iter().zip(1..).for_each(|(path, number)| home.write(path, format!("a,n\nx,{number}\n")));
    let schema = query(&home, "SHOW TABLES").exits(0).out;
    let names = schema.lines().filter_map(|line| line.strip_suffix("(a, n)"));
    let mut numbers: Vec<String> =
        names.map(|name| query(&home, &format!("SELECT n FROM {name}")).exits(0).out).collect();
    numbers.sort();
    assert_eq!(numbers, (1..=paths.len()).map(|n| format!("| n |\n| --- |\n| {n} |\n")).collect::<Vec<_>>());
}

#[test]
fn an_answer_carries_the_doubts_about_the_columns_that_it_uses() {
    let home = home("");
    home.write("a.csv", "day,n\n01/02/2024,7\n03/04/2024,2\n05/06/2024,some\n");
    assert_lacks(query(&home, "SELECT sum(n) FROM a").exits(0).says("| 9 |").says("Incomplete").out, "ambiguous");
    query(&home, "SELECT max(day) FROM a").exits(0).says("a.csv, column day: line 2");
}

#[test]
fn data_that_git_ignores_is_a_table_but_installed_packages_are_not() {
    let home = home("");
    home.write(".git/HEAD", "");
    home.write(".gitignore", "data/\nnode_modules/\n");
    home.write("data/sales.csv", SALES);
    home.write("node_modules/a/sales.csv", SALES);
    assert_lacks(call(&home, "list_files", json!({})).out, "sales");
    query(&home, "SELECT sum(amount) FROM sales").exits(0).says("| 1200.3 |");
}

#[test]
fn sums_of_money_are_exact() {
    let home = home("");
    home.write("ledger.csv", format!("a,n\n{}y,-100.00\n", "x,0.10\n".repeat(1000)));
    query(&home, "SELECT sum(n), sum(n) = 0 FROM ledger").exits(0).says("| 0 | 1 |");
}

#[test]
fn a_spreadsheet_is_loaded_once_and_again_when_it_changes() {
    let home = with_sales("data_dir = 'state'");
    std::fs::create_dir(home.path("state")).unwrap();
    let loaded = || {
        let files = std::fs::read_dir(home.path("state/tables")).unwrap().map(|entry| entry.unwrap().path());
        let tables = files.filter(|path| path.extension().is_some_and(|extension| extension == "sqlite"));
        tables
            .map(|path| path.metadata().unwrap())
            .map(|file| (file.ino(), file.modified().unwrap()))
            .collect::<Vec<_>>()
    };
    query(&home, "SELECT sum(amount) FROM sales").exits(0).says("1200.3");
    let first = loaded();
    query(&home, "SELECT count(*) FROM \"sales.csv\"").exits(0).says("| 3 |");
    assert_eq!((first.len(), &first), (1, &loaded()));

    home.write("sales.csv", SALES.replace("1200", "1300"));
    query(&home, "SELECT sum(amount) FROM sales").exits(0).says("1300.3");
    assert_eq!(loaded().len(), 1);
}

#[test]
fn sqlite_files_are_found_in_the_workspace_or_by_the_configuration() {
    let elsewhere = Home::new("");
    let home = home(&format!("databases.books.path = '{}'", elsewhere.path("books.db").display()));
    make_orders(&home, "shop.sqlite");
    query_in(&home, "books", "SELECT 1").exits(1).says("its file is missing");
    make_orders(&elsewhere, "books.db");
    query(&home, "SHOW TABLES").exits(0).says("`books`, `shop.sqlite`");
    for database in ["shop", "shop.sqlite", "books"] {
        query_in(&home, database, "SELECT sum(total) FROM orders").exits(0).says("| 30.75 |");
        query_in(&home, database, "SHOW TABLES").exits(0).says("orders(id INTEGER, total numeric)");
    }
    query_in(&home, elsewhere.path("books.db").to_str().unwrap(), "SELECT 1").exits(1).says("there is no database");
    query_in(&home, "notes.md", "SELECT 1").exits(1).says("not a SQLite file").says("call read_file");
}

#[test]
fn a_document_that_is_taken_for_a_table_is_named_with_the_tool_that_reads_it() {
    let home = home("");

    for table in ["notes", "\"notes.md\""] {
        query(&home, &format!("SELECT * FROM {table}")).exits(1).says("`notes.md` is a document, so call read_file");
    }
}

#[test]
fn sqlite_lets_no_statement_write() {
    let home = with_sales("");
    make_orders(&home, "shop.db");
    let before = std::fs::read(home.path("shop.db")).unwrap();
    for (database, table) in [("shop.db", "orders"), ("", "sales")] {
        for sql in [
            "DELETE FROM TABLE_NAME",
            "WITH a AS (SELECT 1) DELETE FROM TABLE_NAME RETURNING *",
            "SELECT * FROM TABLE_NAME; DROP TABLE TABLE_NAME",
            "CREATE TEMP TABLE t (a)",
            "ATTACH 'new.db' AS new",
            "VACUUM INTO 'new.db'",
            "PRAGMA query_only = OFF",
        ] {
            query_in(&home, database, &sql.replace("TABLE_NAME", table)).exits(1).says("only one statement that reads");
        }
    }
    assert!(std::fs::read(home.path("shop.db")).unwrap() == before && !home.path("new.db").exists());
    query(&home, "SELECT count(*) FROM sales").exits(0).says("| 3 |");
}

#[test]
fn a_runaway_query_is_cut_or_stopped() {
    let (home, endless) = (home(""), "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)");
    query(&home, &format!("{endless} SELECT i FROM n")).exits(0).says("| 200 |\n\n[Cut after 200 rows.");
    query(&home, "SELECT hex(zeroblob(5000))").exits(0).says("… [cut]");
    query(&home, "SELECT zeroblob(1e9)").exits(1).says("too big");

    make_orders(&home, "shop.db");
    let sql = format!("{endless} SELECT count(*) FROM orders, n");
    let path = home.path("shop.db");
    abandon(DatabaseConfig { path: Some(path.clone()), url_env: None }, "", &sql, move || {
        let writer = rusqlite::Connection::open(&path).unwrap();
        writer.busy_timeout(BELOW_THE_CAP).unwrap();
        writer.execute("DELETE FROM orders", []).expect("the query still holds its lock");
    });
}

#[test]
fn postgres_answers_and_lets_no_statement_write() {
    let server = Postgres::start();
    server.run(&format!("{ORDERS}; CREATE SEQUENCE ids"));
    server.run("CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM orders'");
    let home = with_url(&server.url());
    let ask = |sql: &str| query_in(&home, "shop", sql);
    ask("SELECT sum(total), true, NULL, date '2024-01-31', 0.1::float8 + 0.2, '北|京' FROM orders;")
        .exits(0)
        .says("| 30.75 | true | NULL | 2024-01-31 | 0.3 | 北\\|京 |");
    ask("SELECT 1 / 2").exits(0).says("drops the remainder");
    ask("SHOW TABLES").exits(0).says("orders(id integer, total numeric)");
    ask("SELECT totl FROM orders").exits(1).says("does not exist").says("orders(id integer");
    ask("SELECT generate_series(1, 100000)").exits(0).says("[Cut after 200 of 100000 rows.");
    for sql in [
        "DELETE FROM orders",
        "WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
        "SELECT 1; COMMIT; DELETE FROM orders",
        "SELECT * INTO copied FROM orders",
        "SELECT wipe()",
        "COPY orders TO STDOUT",
    ] {
        ask(sql).exits(1).says("only one statement that reads");
    }
    server.run(
        "CREATE VIEW ending AS SELECT pg_cancel_backend(0); CREATE FUNCTION half(n int) RETURNS int RETURN n / 2;
        CREATE FUNCTION tell() RETURNS void LANGUAGE plpgsql AS 'BEGIN PERFORM * FROM ending; END';
        CREATE FUNCTION run(code text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE code; END'",
    );
    for call in [
        "nextval('ids')",
        "set_config('transaction_read_only', 'off', true), wipe()",
        "pg_catalog.\"pg_terminate_backend\"(0)",
        "U&\"pg_terminate_b\\0061ckend\"(0)",
        "pg_read_file('PG_VERSION')",
        "* FROM pg_ls_dir('.')",
        "* FROM pg_hba_file_rules",
        "pg_advisory_lock(1)",
        "query_to_xml('SELECT pg_no' || 'tify(''a'', ''b'')', true, true, '')",
        "(0).pg_terminate_backend",
        "* FROM ending",
        "tell()",
        "run('SELECT 1')",
    ] {
        ask(&format!("SELECT {call}")).exits(1).says("the query is refused");
    }
    let harmless = "SELECT half(8), random() < 2, pg_table_size('orders') > 0, 'nextval' AS lastval, count(*) > 0
        FROM pg_stat_activity, information_schema.columns, pg_locks";
    ask(harmless).exits(0).says("| 4 | true | true | nextval | true |");
    assert_eq!(server.run("SELECT count(*), nextval('ids') FROM orders GROUP BY ()"), "2|1");

    ask("SELECT current_setting('statement_timeout')").exits(0).says("| 30s |");
    let (url, config) = (server.url(), DatabaseConfig { path: None, url_env: Some("SHOP_URL".into()) });
    abandon(config, &url, "SELECT pg_sleep(600) FROM orders", move || {
        server.run(&format!("SET lock_timeout = {}; DROP TABLE orders", BELOW_THE_CAP.as_millis()));
    });
}

#[test]
fn a_declared_query_may_quote_its_names_in_any_way_that_sqlite_takes() {
    let home = home("");
    home.write("sales.csv", "Buyer's name,at:shop,kind\nAda,O'Hare,retail\nBo,O'Hare,trade\nCy,sqlite_master,retail\n");
    let ask = |sql: &str, shop: &str| declared(&home, None, sql, json!({"shop": shop}));
    for columns in [
        "[Buyer's name] FROM sales WHERE [at:shop]",
        "`Buyer's name` FROM sales WHERE `at:shop`",
        "\"Buyer's name\" /* it's :not */ FROM sales -- it's :not\n WHERE x'27' <> 'it''s :not' AND \"at:shop\"",
    ] {
        let sql = format!("SELECT {columns} = :shop AND kind = 'retail'");
        assert_eq!(ask(&sql, "O'Hare").exits(0).out, "| Buyer's name |\n| --- |\n| Ada |\n");
        ask(&sql, "sqlite_master").exits(0).says("| Cy |");
    }
    ask("SELECT [Buyer's name FROM sales", "").exits(2).says("[tools.ask]: `sql` never closes [Buyer's name");
    ask("SELECT * FROM sales WHERE kind = ?", "").exits(2).says("write each argument as :name");
}

#[test]
fn postgres_binds_each_value_of_a_declared_query_with_the_type_that_its_place_asks_for() {
    let server = Postgres::start();
    server.run(
        "CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE TABLE visits (id int, code text, day date, mood mood, paid numeric, tags text[]);
        INSERT INTO visits VALUES (1, '2', '2024-01-31', 'glad', 0.1, '{a,b}'), (2, '9', '2024-02-01', 'sad', 7, '{c}')",
    );
    let home = with_url(&server.url());
    let count = |condition: &str| format!("SELECT count(*) FROM visits WHERE {condition}");
    let hostile = r"\'); DROP TABLE visits; -- $1 :a";
    for (sql, arguments, row) in [
        (count("day = :a AND mood = :b AND paid = :c"), json!({"a": "2024-01-31", "b": "glad", "c": 0.1}), "| 1 |"),
        (count("id = :a OR code = :a"), json!({"a": "2"}), "| 2 |"),
        (count("id < :a AND :b"), json!({"a": 1.5, "b": true}), "| 1 |"),
        (count("(:a IS NULL OR day = :a) AND (:b IS NULL OR id = :b)"), json!({"a": null, "b": 2}), "| 1 |"),
        (count("mood IN (:a) OR id IN (:b)"), json!({"a": ["glad", "sad"], "b": []}), "| 2 |"),
        (count("id NOT IN (:a) AND NOT mood IN (:a)"), json!({"a": []}), "| 2 |"),
        (count("id NOT IN (:a, 1) AND id NOT IN (:a, :a)"), json!({"a": []}), "| 1 |"),
        (count("(:a IS NULL OR id IN (:a))"), json!({"a": [2, 3]}), "| 1 |"),
        (count("day > :a::date - interval :b"), json!({"a": "2024-02-01", "b": "1 day"}), "| 1 |"),
        ("SELECT tags[:a], tags[1:id] FROM visits ORDER BY id LIMIT:a".into(), json!({"a": 1}), "| a | {a} |"),
        ("SELECT concat(:a, :b), :a".into(), json!({"a": "x", "b": null}), "| x | x |"),
        (
            "SELECT to_char(day, :a), count(*) FROM visits GROUP BY to_char(day, :a)".into(),
            json!({"a": "YYYY"}),
            "| 2024 | 2 |",
        ),
        (
            r"SELECT E'\':b', $$':b$$ /* /* */ it's :b */, :a".into(),
            json!({"a": hostile}),
            &*format!("| ':b | ':b | {hostile} |"),
        ),
    ] {
        declared(&home, Some("shop"), &sql, arguments).exits(0).says(row);
    }
    declared(&home, Some("shop"), &count("day = :a"), json!({"a": "soon"})).exits(1).says("for type date");
}

#[test]
fn a_postgres_url_sets_the_trust_and_its_password_is_never_shown() {
    let server = Postgres::start();
    let is_encrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    let ask = |url: String| query_in(&with_url(&url), "shop", is_encrypted);
    let (url, trusted) = (server.url(), format!("sslmode=verify-full&sslrootcert={}", server.certificate().display()));
    ask(url.clone()).exits(0).says("| true |");
    ask(format!("{url}?sslmode=disable")).exits(0).says("| false |");
    ask(format!("{}?hostaddr=127.0.0.1&{trusted}", url.replace("127.0.0.1", "localhost"))).exits(0).says("| true |");
    ask(format!("{url}?{trusted}")).exits(1).says("not valid for name");
    ask(format!("{url}?sslmode=verify-full")).exits(1).says("certificate");
    ask(url.replace(PASSWORD, "wrong-password")).exits(1).says("password authentication failed");
    assert_lacks(ask(url.replace("postgres://", "mysql://")).exits(1).says("write it as postgres://").err, PASSWORD);

    let home = with_url(&url);
    home.write("logins.csv", format!("user,password\nowner,{PASSWORD}\n"));
    assert_lacks(query(&home, "SELECT upper(password) FROM logins").exits(0).out.to_lowercase(), PASSWORD);
    assert_lacks(query_in(&home, "shop", &format!("SELECT '{PASSWORD}'")).exits(0).out, PASSWORD);
}

#[test]
fn a_database_that_is_not_set_up_says_what_is_missing() {
    let home = with_sales(ON_SERVER);
    query_in(&home, "shop", "SELECT 1").exits(1).says("SHOP_URL is not set");
    query(&home, "SELECT count(*) FROM sales").exits(0);
    home.write("guildhall.toml", format!("databases.shop.url_env = 'postgres://a:{PASSWORD}@db.invalid/b'"));
    assert_lacks(query(&home, "SELECT 1").exits(2).says("not the name of a variable").err, PASSWORD);
    home.write("guildhall.toml", "[databases.shop]");
    query(&home, "SELECT 1").exits(2).says("exactly one of `url_env` and `path`");
}
