//! Spreadsheets as people save them. Each gives the rows of a clean file, or a note that names the doubt.

use std::io::Cursor;

use proptest::prelude::*;

use super::office::*;
use super::{assert_has, seeded};
use crate::Error;
use crate::table::{Spreadsheet, Value};

const CLEAN: &str =
    "city,zip,day,amount\nKöln,01067,2024-01-31,1234.5\nBern,80331,2024-02-01,-20\nWien,10115,2024-03-15,7\n";
const ROWS: &str = "city|zip|day|amount\n'Köln'|'01067'|'2024-01-31'|1234.5\n'Bern'|'80331'|'2024-02-01'|-20\n\
                    'Wien'|'10115'|'2024-03-15'|7";

/// The header and the rows, with text in quotes, and then the notes.
fn load(bytes: impl AsRef<[u8]>) -> Result<(String, String), Error> {
    let mut file = Spreadsheet::open("a.csv", Cursor::new(bytes.as_ref()))?;
    let sheet = file.sheets()?.first().map(|(name, _)| name.clone()).unwrap_or_default();
    let table = file.table(&sheet)?;
    let mut lines = vec![table.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join("|")];
    let shown = |value: &Value| match value {
        Value::Null => "NULL".into(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => format!("'{text}'"),
    };
    file.rows(&table, |values| {
        lines.push(values.iter().map(shown).collect::<Vec<_>>().join("|"));
        Ok(())
    })?;
    let notes = table.notes.iter().chain(table.columns.iter().flat_map(|column| &column.notes));
    Ok((lines.join("\n"), notes.cloned().collect::<Vec<_>>().join("\n")))
}

/// An empty `note` means that there must be none.
#[track_caller]
fn assert_loads(bytes: impl AsRef<[u8]>, rows: &str, note: &str) {
    let (loaded, notes) = load(&bytes).unwrap();
    assert_eq!(loaded, rows, "from:\n{}", String::from_utf8_lossy(bytes.as_ref()));
    if note.is_empty() { assert_eq!(notes, "") } else { assert_has(notes, note) }
}

/// The cells as one column of a table, and the values that they must give.
#[track_caller]
fn assert_column(cells: &[&str], values: &[&str], note: &str) {
    let file: String = cells.iter().map(|cell| format!("a,\"{cell}\"\n")).collect();
    let rows: String = values.iter().map(|value| format!("\n'a'|{value}")).collect();
    assert_loads(format!("name,value\n{file}"), &format!("name|value{rows}"), note);
}

#[test]
fn separators_line_ends_padding_and_encodings_make_no_difference() {
    let quoted: String = CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\", \""))).collect();
    let texts = [
        CLEAN.into(),
        quoted,
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ";").replace('.', ","),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace("01067", "=\"01067\"").replace('ö', "o\u{308}"),
        format!("\u{FEFF}{}", CLEAN.trim_end()),
    ];
    texts.iter().for_each(|text| assert_loads(text, ROWS, ""));
    assert_loads(format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), ROWS, "");
    assert_loads(CLEAN.chars().map(|letter| letter as u8).collect::<Vec<_>>(), ROWS, "guessed to be");
}

#[test]
fn titles_totals_and_footnotes_are_left_out_and_named() {
    assert_loads(format!("Sales 2024\nExported:,2024-04-01\n\n{CLEAN}"), ROWS, "above the header: \"Sales 2024\"");
    assert_loads(format!("{CLEAN}Total,,,1221.5\n"), ROWS, "Left out as a total, which would double a sum: line 5");
    assert_loads(format!("{CLEAN},,,1221.5\n"), ROWS, "Left out as a total");
    assert_loads(CLEAN.replace("Wien", "Subtotal,,,1214.5\nWien"), ROWS, "Left out as a total");
    assert_loads(CLEAN.replace("Wien", "city,zip,day,amount\nWien"), ROWS, "repeat of the header: line 4");
    assert_loads(format!("{CLEAN}\nSource: our books\n"), ROWS, "note below the table: line 6");
    assert_loads(format!("{CLEAN}\nname,post,since,pay\nAda,1,2020-01-01,5\n"), ROWS, "_2 for line 6 to 7");
}

#[test]
fn a_row_that_only_resembles_a_total_is_kept() {
    assert_loads("firm,sales\nShell,5\nTotal,9\nBP,2\n", "firm|sales\n'Shell'|5\n'Total'|9\n'BP'|2", "may be a total");
    assert_loads("a,n\nx,1\ny,2\nz,3\nw,6\n", "a|n\n'x'|1\n'y'|2\n'z'|3\n'w'|6", "equals the sum of the rows above");
}

/// Each line but the header must be a row.
#[track_caller]
fn assert_keeps_all(text: &str, note: &str) {
    let (rows, notes) = load(text).unwrap();
    assert_eq!(rows.lines().count(), text.lines().filter(|line| !line.is_empty()).count(), "{rows}");
    if note.is_empty() { assert_eq!(notes, "") } else { assert_has(notes, note) }
}

#[test]
fn a_row_that_adds_up_in_one_column_is_named_whatever_its_label_and_place() {
    assert_keeps_all("a,n,share\nN,100,10%\nS,200,12%\nW,350,9%\nNorway,650,10.2%", "line 5 (\"Norway");
    assert_keeps_all("a;n;Marge\nUlm;100,5;10%\nBonn;200,5;12%\nUmsatz;301,0;11%", "rows above: line 4");
    assert_keeps_all("a,n\nGoods,100\nWork,50\nIn,150\nRent,7\nTax,5\nOut,12", "line 4 (\"In | 150\"), line 7");
    assert_keeps_all("a,n,growth\nAsia,650,1.1\nA,100,1\nB,200,1.2\nC,350,1.3", "rows below: line 2");
    assert_keeps_all("id,a,n\n1,x,0\n2,y,50\n3,z,50", "");
    let rows = "区|n|m|group_1\n'东'|100|1|'华东'\n'南'|200|2|'华南'\n'北'|50|5|'华南'";
    assert_loads("区,n,m\n东,100,1\n华东小计,100,1\n南,200,2\n北,50,5\n华南小计,250,7", rows, "as a total");
}

#[test]
fn a_row_that_may_be_data_is_never_dropped() {
    assert_keeps_all("firm,sales\nShell,380\nBP,240\nTotal,200", "may be a total: line 4");
    assert_keeps_all("item,price\nColgate,5\nColgate Total,5\nCrest,4", "may be a total: line 3");
    assert_keeps_all("area,n,,m\nN,10,,5\nS,20,,6\nTotal,30,,7", "a total: line 4");
    assert_keeps_all("name,q1,q2\nAnn,TBD,pending\nBo,1,3\nCy,2,4", "kept as text");
    assert_keeps_all("name,hours\nAnn,10\nAl,20\n\nBo,sick\nCy,5", "may begin another table: line 5");
}

#[test]
fn years_below_merged_names_are_part_of_the_header() {
    let sheet = "Area|Actual||Budget\n|2023|2024|2023|2024\nN|5|6|7|8\nmerge A1:A2\nmerge B1:C1\nmerge D1:E1";
    assert_loads(xlsx(&[("a", sheet)]), "Area|Actual 2023|Actual 2024|Budget 2023|Budget 2024\n'N'|5|6|7|8", "");
}

#[test]
fn text_that_resembles_a_number_is_named_and_codes_stay_apart() {
    assert_column(&["7:30", "8:45"], &["'7:30'", "'8:45'"], "is text, so arithmetic");
    assert_column(&["$1.5M", "$900K"], &["'$1.5M'", "'$900K'"], "is text, so arithmetic");
    assert_column(&["12 Station Road", "A7"], &["'12 Station Road'", "'A7'"], "");
    assert_loads("account,n\n4000.10,5\n4000.1,6", "account|n\n'4000.10'|5\n'4000.1'|6", "is text");
    assert_loads("month,n\n2024.10,5\n2024.11,6", "month|n\n'2024.10'|5\n'2024.11'|6", "is text");
    assert_column(&["4000.10", "4000.1"], &["4000.1", "4000.1"], "has both 4000.1 and 4000.10");
}

#[test]
fn a_currency_is_named_however_it_is_saved() {
    assert_loads(b"a,price\nx,\xA35\ny,\xA312\n", "a|price\n'x'|5\n'y'|12", "its encoding is guessed");
    assert_column(&["₴5", "₴12"], &["5", "12"], "its unit is ₴");
    assert_loads(xlsx(&[("a", "a|n\nx|1.125€\ny|2€")]), "a|n\n'x'|1.125\n'y'|2", "its unit is €");
    assert_loads(xlsx(&[("a", "a|n\nx|-100$\ny|200€")]), "a|n\n'x'|'-$100'\n'y'|'200 €'", "its units differ");
    assert_loads(xlsx(&[("a", "a|n\nx|100_")]), "a|n\n'x'|100", "");
}

#[test]
fn headers_may_be_missing_repeated_years_or_two_rows() {
    assert_loads("a,1.5\nb,2.5\n", "column_1|column_2\n'a'|1.5\n'b'|2.5", "no header");
    assert_loads("a,n,N\nx,1,2\n", "a|n|N_2\n'x'|1|2", "further column");
    assert_loads("city,2023,2024\nBern,5,6\n", "city|2023|2024\n'Bern'|5|6", "");
    assert_loads(",Q1,,Q2,\ncity,in,out,in,out\nBern,1,2,3,4\n", "city|Q1 in|Q1 out|Q2 in|Q2 out\n'Bern'|1|2|3|4", "");
}

#[test]
fn numbers_are_read_as_they_are_meant() {
    assert_column(&["1,234.50", "12,34,567", "(20)", "5-", "−3"], &["1234.5", "1234567", "-20", "-5", "-3"], "");
    assert_column(&["1.234,50", "2.000", "1 000,5", "1'000"], &["1234.5", "2000", "1000.5", "1000"], "");
    assert_column(&["$1,200.00", "-$5.10", "$ -"], &["1200", "-5.1", "NULL"], "its unit is $");
    assert_column(&["12.5%", "7 %"], &["0.125", "0.07"], "percentages are fractions");
    assert_column(&["1.5E+03", "N/A", ""], &["1500", "NULL", "NULL"], "read as NULL: line 3");
    assert_column(&["007", "12"], &["'007'", "'12'"], "is text, so arithmetic");
    assert_column(&["12345678901234567890", "1"], &["'12345678901234567890'", "'1'"], "is text, so arithmetic");
}

#[test]
fn true_and_false_are_those_of_sql() {
    assert_column(&["TRUE", "false", "N/A"], &["1", "0", "NULL"], "true is 1");
    assert_column(&["true", "maybe"], &["'true'", "'maybe'"], "");
}

#[test]
fn dates_become_iso_text() {
    let days = ["31.01.2024", "Jan 31, 2024", "31-Jan-2024", "2024/1/31", "2024年1月31日", "2024-01-31 00:00:00"];
    assert_column(&days, &["'2024-01-31'"; 6], "");
    assert_column(&["3 Okt 2024", "3 out 2024", "3 ottobre 2024"], &["'2024-10-03'"; 3], "");
    assert_column(&["01/02/2024", "13/02/2024"], &["'2024-02-01'", "'2024-02-13'"], "");
    assert_column(&["01/02/2024", "2/13/2024 1:05 PM"], &["'2024-01-02'", "'2024-02-13 13:05:00'"], "");
    assert_loads("name,date\na,45322\n", "name|date\n'a'|'2024-01-31'", "serial dates");
    let names = "a,Sales to date,Day rate,OrderDate";
    let rows = format!("{}\n'x'|45322|45322|'2024-01-31'", names.replace(',', "|"));
    assert_loads(format!("{names}\nx,45322,45322,45322"), &rows, "serial dates");
    assert_column(&["01.02.2024"], &["'2024-02-01'"], "");
    assert_column(&["01.02.2024", "01.15.2024"], &["'2024-01-02'", "'2024-01-15'"], "");
    assert_column(&["24/01/15"], &["'2015-01-24'"], "though it could be first");
}

#[test]
fn a_value_in_doubt_is_named_with_its_line() {
    assert_column(
        &["01/02/2024"],
        &["'2024-01-02'"],
        "line 2 (\"01/02/2024\") is ambiguous: read with the month first",
    );
    assert_column(&["1,234", "5"], &["1234", "5"], "line 2 (\"1,234\") is ambiguous");
    assert_column(&["1.5", "2,5"], &["1.5", "2.5"], "mixes a decimal point on line 2");
    assert_column(&["1", "2", "about 3"], &["1", "2", "'about 3'"], "sorts above all numbers: line 4");
    assert_column(&["$5", "€6"], &["'$5'", "'€6'"], "its units differ");
    assert_column(&["North", "north"], &["'North'", "'north'"], "count as different values");
    assert_has(load(CLEAN.replace("Bern", "Bern, CH")).unwrap().1, "wrong columns: line 3");
}

#[test]
fn a_workbook_gives_the_same_rows() {
    let rows = "city|zip|day|amount\nKöln|1067z|45322d|1234.5\nBern|80331z|45323d|=A1>-20\nWien|10115z|45366d|7";
    assert_loads(xlsx(&[("Sales", rows)]), ROWS, "");
    let indented: String = rows.lines().map(|row| format!("|{row}\n")).collect();
    assert_loads(xlsx(&[("Sales", &format!("Sales\n\n{indented}|Total|||=SUM(E4:E6)>1221.5"))]), ROWS, "as a total");
    assert_loads(xlsx(&[("Sales", "area|n\nNorth|1\n|2\nmerge A2:A3")]), "area|n\n'North'|1\n'North'|2", "");
    assert_loads(xlsx(&[("Sales", "a|n\nx|1,000.5\ny\nmerge B2:B3")]), "a|n\n'x'|1000.5\n'y'|NULL", "merged over rows");
    assert_has(load(xlsx(&[("Sales", "a|n\nx|=1+1")])).unwrap().1, "saved without their results");
}

#[test]
fn what_is_no_table_is_refused_with_its_cause() {
    let refusals = [
        (Vec::new(), "it is empty"),
        (CLEAN.replace("Bern", "\"Bern").into(), "line 3 opens a quote that is never closed"),
        ("a,".repeat(3000).into(), "more than 2000 columns"),
        (b"<html><table>".into(), "not a spreadsheet"),
        (compound_file("WordDocument", b""), "old Office format"),
        (docx(""), "it is a Word file, not a spreadsheet"),
    ];
    for (bytes, why) in refusals {
        assert_has(load(bytes).unwrap_err().to_string(), why);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_amount_survives_each_way_of_writing_it(cents in -99_999_999_999_i64..99_999_999_999, way in 0..5_usize) {
        let (group, decimal) = [("", "."), (",", "."), (".", ","), ("\u{A0}", ","), ("'", ".")][way];
        let digits = (cents.abs() / 100).to_string();
        let groups: Vec<&str> = digits.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
        let sign = if cents < 0 { "-" } else { "" };
        let written = format!("{sign}{}{decimal}{:02}", groups.join(group), cents.abs() % 100);
        assert_column(&[&written], &[&(cents as f64 / 100.0).to_string()], "");
    }

    #[test]
    fn any_text_gives_a_table_or_a_plain_refusal(text in "([,;\t\n\r\"=.:/ %$€(-]|[0-9]{1,4}|Total|Jan|é){0,60}") {
        if let Err(error) = load(&text) {
            prop_assert!(["empty", "never closed"].iter().any(|why| error.to_string().contains(why)), "{error}");
        }
    }
}
