//! Times with zones, dates of digits alone, months and quarters.

use proptest::prelude::*;

use super::{assert_loads, csv, load};
use crate::tests::seeded;

#[track_caller]
fn assert_column(name: &str, cells: &[&str], values: &[&str], note: &str) {
    let file: String = cells.iter().map(|cell| format!("a,\"{cell}\"\n")).collect();
    let rows: String = values.iter().map(|value| format!("\na|{value}")).collect();
    assert_loads(&format!("name,{name}\n{file}"), &format!("name|{name}{rows}"), note);
}

#[test]
fn a_time_with_one_offset_keeps_its_day() {
    for written in [
        "2025-02-25 00:34:56 +0100",
        "2025-02-25T00:34:56+01:00",
        "2025-02-25 00:34:56+01",
        "2025-02-25T00:34:56+01:00[Europe/Paris]",
        "2025-02-25 00:34:56 +0100 CET",
        "2025-02-25 00:34:56 IST",
        "2025-02-25 00:34:56 Europe/Paris",
        "Tue, 25 Feb 2025 00:34:56 -0800",
        "25/Feb/2025:00:34:56 +0530",
        "Tue Feb 25 00:34:56 CET 2025",
        "Tue Feb 25 00:34:56 2025 +0100",
        "Tue Feb 25 2025 00:34:56 GMT+0100 (Central European Standard Time)",
        "February 25, 2025 at 12:34:56 AM PST",
        "20250225T003456+0100",
    ] {
        assert_column("at", &[written], &["2025-02-25 00:34:56"], "without their zone");
    }
    let utc = ["2025-02-25T00:34:56Z", "2025-02-25 00:34:56.5 +0000"];
    assert_column("at", &utc, &["2025-02-25 00:34:56.0Z", "2025-02-25 00:34:56.5Z"], "");
}

#[test]
fn times_with_several_offsets_are_given_in_utc_and_as_written() {
    let rows = "n|at|at_local\n1|2025-02-24 23:30:00Z|2025-02-25 00:30:00\n5|2025-02-25 01:00:00Z|2025-02-24 20:00:00";
    assert_loads("n,at\n1,2025-02-25 00:30 +0100\n5,2025-02-24 20:00 EST", rows, "can change the day");
    let unknown = ["2025-02-25 10:00 CST", "2025-02-25 11:00 IST"];
    assert_column("at", &unknown, &["2025-02-25 10:00:00", "2025-02-25 11:00:00"], "may sort wrongly: line 3");
}

#[test]
fn eight_digits_are_a_date_where_the_column_says_so() {
    for name in ["date", "created_at", "DateKey", "BIRTHDATE"] {
        assert_column(name, &["20250225"], &["2025-02-25"], "digits are read as dates");
    }
    assert_column("date", &["20250225", "20250301", "0"], &["2025-02-25", "2025-03-01", "0"], "not a date");
    assert_column("date", &["25022025", "01032025"], &["2025-02-25", "2025-03-01"], "digits are read");
    assert_column("time", &["20250225123456"], &["2025-02-25 12:34:56"], "digits are read");
    let spread = ["20241130", "20250102", "20250225"];
    assert_column("x", &spread, &["2024-11-30", "2025-01-02", "2025-02-25"], "digits are read");
    for name in ["id", "Invoice No", "amount", "Sales to date"] {
        assert_column(name, &spread, &spread, "");
    }
    assert_column("x", &["20250101", "20250102"], &["20250101", "20250102"], "their digits spell dates");
    assert_column("x", &["20250225", "20251399"], &["20250225", "20251399"], "");
}

#[test]
fn months_and_quarters_sort() {
    for written in ["Nov 2024", "November 2024", "2024年11月", "11/2024", "2024M11", "2024 Nov", "nov. 2024"] {
        assert_column("x", &[written], &["2024-11"], "is read as 2024-11.");
    }
    assert_column("x", &["2024-11", "2011-12"], &["2024-11", "2011-12"], "");
    assert_column("x", &["Q4 2024", "2025Q1"], &["2024-Q4", "2025-Q1"], "is read as 2024-Q4");
    assert_column("x", &["2009-10", "2010-11"], &["2009-10", "2010-11"], "is text");
    assert_column("x", &["Set 10", "Set 11"], &["Set 10", "Set 11"], "");
}

#[test]
fn the_column_decides_between_a_month_and_a_day() {
    assert_column("x", &["Nov-24", "Dec-24", "Jan-25"], &["2024-11", "2024-12", "2025-01"], "could be a day");
    assert_column("month", &["Nov-24"], &["2024-11"], "could be a day");
    assert_column("born", &["Nov-99", "Nov-04"], &["1999-11", "2004-11"], "is read as 1999-11. The century is a guess");
    for days in [["Nov-24", "Nov-25", "Nov-26"], ["24 Nov", "25 Nov", "1 Dec"], ["Nov 24", "Dec 24", "Jan 3"]] {
        assert_column("x", &days, &days, "may be days with no year");
    }
}

#[test]
fn a_short_year_needs_a_name_or_a_run_of_months() {
    let codes = ["MAR-10", "MAR-45", "DEC-50", "SEP-77"];
    assert_column("part", &codes, &codes, "");
    let genes = ["MAR-01", "SEP-09", "DEC-01", "OCT-04"];
    assert_column("gene", &genes, &genes, "may be days");
    let births = ["Nov-58", "Jan-65", "Mar-72"];
    assert_column("birth month", &births, &births, "their century is not written");
    assert_column("x", &["Sep-44", "Dec-44", "Mar-45"], &["2044-09", "2044-12", "2045-03"], "The century is a guess");
}

#[test]
fn times_of_day_and_order_numbers_need_no_warning() {
    assert_column("start", &["09:30:00", "14:00:00"], &["09:30:00", "14:00:00"], "");
    assert_column("order", &["#1001", "#1002"], &["#1001", "#1002"], "");
    assert_column("hours", &["09:30", "08:00"], &["09:30", "08:00"], "is text, so arithmetic");
    assert_column("time", &["00:41:10", "01:02:55"], &["00:41:10", "01:02:55"], "is text, so arithmetic");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn times_sort_as_their_instants_do(times in prop::collection::vec((0..200_000_i64, -12..=14_i8), 2..6)) {
        let written = |(seconds, hours): &(i64, i8)| {
            let instant = jiff::Timestamp::from_second(1_740_000_000 + seconds).unwrap();
            format!("{}\n", instant.display_with_offset(jiff::tz::offset(*hours)))
        };
        let (rows, _) = load(&mut csv(&format!("at\n{}", times.iter().map(written).collect::<String>())), "");
        let loaded: Vec<&str> = rows.lines().skip(1).map(|row| row.split('\'').nth(1).unwrap()).collect();
        prop_assert_eq!(loaded[0].cmp(loaded[1]), times[0].0.cmp(&times[1].0));
    }
}
