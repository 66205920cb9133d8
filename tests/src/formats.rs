//! The formats of files, as the tools name and read them. `libs/documents` tests each reader by itself.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::binary::{Home, Ran};
use crate::support::outside::call;
use crate::support::*;

const RECORDS: &str = r#"[{"shop": "Quay", "sales": 10}, {"shop": "Hill", "sales": 25}]"#;

fn query(home: &Home, sql: &str) -> Ran {
    call(home, "sql_query", json!({"sql": sql}))
}

fn mail_with(name: &str, content: &str) -> String {
    format!(
        "From: ana@example.com\nSubject: Offer\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n\
         --b\nContent-Type: text/plain\n\nSee the file.\n\
         --b\nContent-Type: application/octet-stream\nContent-Disposition: attachment; filename=\"{name}\"\n\
         Content-Transfer-Encoding: base64\n\n{}\n--b--\n",
        BASE64_STANDARD.encode(content)
    )
}

#[test]
fn json_and_a_page_are_tables_and_a_programs_settings_are_not_listed() {
    let home = Home::new("");
    home.write("shops.json", RECORDS);
    home.write("days.jsonl", "{\"sales\": 1}\n{\"sales\": 2}\n");
    home.write("page.html", "<table><tr><th>shop<th>sales<tr><td>Quay<td>7<tr><td>Hill<td>9</table>");
    home.write("package.json", r#"{"name": "app", "contributors": [{"name": "Ana", "url": "none"}]}"#);
    home.write("word.json", "\"hello\"");

    query(&home, "SELECT sum(sales) FROM shops").exits(0).says("| 35 |");
    query(&home, "SELECT sum(sales) FROM days").exits(0).says("| 3 |");
    query(&home, r#"SELECT sum(sales) FROM "page.html""#).exits(0).says("| 16 |");
    let listed = query(&home, "SHOW TABLES").says("shops(shop, sales)").says("days(sales)").out;
    ["package", "word", "page"].iter().for_each(|name| assert_lacks(&listed, name));
}

#[test]
fn a_spreadsheet_and_a_databases_table_keep_a_name_that_a_json_file_also_has() {
    let home = Home::new("");
    home.write("shops.csv", "shop,sales\nMill,1\n");
    let database = rusqlite::Connection::open(home.path("shop.db")).unwrap();
    database.execute_batch("CREATE TABLE orders (sales); INSERT INTO orders VALUES (2)").unwrap();
    ["shops.json", "orders.json"].iter().for_each(|name| home.write(name, RECORDS));

    for (table, sum) in [("shops", 1), ("orders", 2), ("shops_json", 35), ("orders_json", 35)] {
        query(&home, &format!("SELECT sum(sales) FROM {table}")).exits(0).says(&format!("| {sum} |"));
        query(&home, "SHOW TABLES").says(&format!("{table}("));
    }
    home.write("plan.xlsx", office::xlsx(&[("East", "shop|sales\nMill|3"), ("West", "shop|sales\nFen|4")]));
    ["plan_west.json", "plan_south.json"].iter().for_each(|name| home.write(name, RECORDS));
    query(&home, "SELECT sum(sales) FROM plan_west").exits(0).says("| 4 |");
    query(&home, "SELECT sum(sales) FROM plan_south").exits(0).says("| 35 |");
}

#[test]
fn a_second_block_of_rows_is_a_table_of_its_own() {
    let home = Home::new("");
    home.write("year.csv", "shop,sales\nQuay,10\nHill,25\n\ndepot,vans,staff\nNorth,3,8\nSouth,4,9\n");

    query(&home, "SHOW TABLES").says("year(shop, sales)").says("year_2(depot, vans, staff)");
    query(&home, "SELECT sum(sales) FROM year").exits(0).says("| 35 |").says("_2");
    query(&home, "SELECT sum(vans) FROM year_2").exits(0).says("| 7 |");
    query(&home, "SELECT * FROM year_2024").exits(1).says("no such table");
}

#[test]
fn a_mails_attachment_is_read_with_it_and_is_a_table_by_its_path() {
    let home = Home::new("");
    home.write("offer.eml", mail_with("prices.csv", "item,price\nDesk,500\nLamp,200\n"));

    call(&home, "read_file", json!({"path": "offer.eml"})).exits(0).says("Desk,500").says("`offer.eml/NAME`");
    query(&home, r#"SELECT sum(price) FROM "offer.eml/prices.csv""#).exits(0).says("| 700 |");
    call(&home, "grep", json!({"pattern": "lamp", "path": "offer.eml/prices.csv"})).exits(0).says("Lamp,200");
    call(&home, "read_file", json!({"path": "offer.eml/other.csv"})).exits(1).says("prices.csv");
}

#[test]
fn no_credential_comes_out_of_a_mail_or_a_table() {
    let home = Home::new("");
    let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
    let key = format!("-----BEGIN {0}-----\n{body}\n{body}\n-----END {0}-----\n", "PRIVATE KEY");
    home.write("keys.eml", mail_with("server.txt", &key));

    for path in ["keys.eml", "keys.eml/server.txt"] {
        call(&home, "read_file", json!({"path": path})).exits(1).says("it holds a private key");
    }
    assert_lacks(call(&home, "grep", json!({"pattern": "MIIE"})).out, body);
    let record = json!({"name": "robot", "key": key});
    home.write("account.json", record.to_string());
    home.write("late.jsonl", format!("{}{record}\n", "{\"name\": \"a\", \"key\": \"b\"}\n".repeat(50_000)));
    for table in ["account", "late"] {
        query(&home, &format!("SELECT key FROM {table} WHERE name = 'robot'")).exits(1).says("holds a private key");
    }
    home.write("setup.eml", mail_with("prod.env", "PASSWORD=tulip"));
    let mail = call(&home, "read_file", json!({"path": "setup.eml"})).exits(0).says("it may hold credentials");
    assert_lacks(mail.out, "tulip");
    call(&home, "grep", json!({"pattern": "tulip"})).says("other parts that were not searched: 1");
}

#[test]
fn grep_says_when_it_has_guessed_an_encoding() {
    let home = Home::new("");
    home.write("debts.txt", ["Müller owes 1,200.\n".as_bytes(), b"\xa0\n"].concat());

    for pattern in ["Müller", "owes"] {
        call(&home, "grep", json!({"pattern": pattern})).exits(0).says("`debts.txt`: It is not valid UTF-8");
    }
}
