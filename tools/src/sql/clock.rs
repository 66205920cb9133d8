//! SQLite's date functions, with the configured time zone in place of UTC and of the machine's own.
//!
//! `'now'` is the time on the zone's clocks, and `'localtime'` and `'utc'` convert to and from that zone. A stored time
//! is never shifted unasked. The arithmetic stays SQLite's, on a second connection that has the built-in functions.

use std::sync::{Arc, LazyLock};

use jiff::ZonedDateTime;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use regex::Regex;
use rusqlite::functions::Context;
use rusqlite::types::Value;
use rusqlite::{Connection, Result, params_from_iter};

use super::maths::PURE;

const FULL_TIME: &str = "%Y-%m-%d %H:%M:%f";
const ANY_NUMBER: i32 = -1;

struct Clock {
    now: ZonedDateTime,
    /// Opened by the first call.
    built_in: Mutex<Option<Connection>>,
}

/// Whether a query, a view or a value may ask for the time or for a zone. Any other is left to SQLite's own functions,
/// which are several times as fast.
pub fn may_be_needed_by(text: &str) -> bool {
    static ASKING: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\b(now|localtime|utc|current_\w+)\b|(date|time|day|epoch)\s*\(\s*\)|strftime\s*\(\s*'(?u:[^'])*'\s*\)").ok()
    });
    ASKING.as_ref().is_none_or(|asking| asking.is_match(text))
}

pub fn install(connection: &Connection, now: &ZonedDateTime) -> Result<()> {
    let clock = Arc::new(Clock { now: now.clone(), built_in: Mutex::default() });
    let functions = ["date", "time", "datetime", "julianday", "unixepoch", "strftime"].map(|name| (name, name));
    let keywords = [("current_date", "date"), ("current_time", "time"), ("current_timestamp", "datetime")];
    for (name, function) in functions.into_iter().chain(keywords) {
        let clock = clock.clone();
        connection.create_scalar_function(name, ANY_NUMBER, PURE, move |row| clock.call(function, arguments(row)?))?;
    }
    connection.create_scalar_function("timediff", 2, PURE, move |row| {
        let on_the_clock = |time: Value| if is(&time, "now") { written(clock.now.datetime()) } else { time };
        clock.built_in("timediff", &arguments(row)?.into_iter().map(on_the_clock).collect::<Vec<_>>())
    })
}

fn arguments(row: &Context) -> Result<Vec<Value>> {
    (0..row.len()).map(|place| row.get(place)).collect()
}

fn is(value: &Value, word: &str) -> bool {
    matches!(value, Value::Text(text) if text.eq_ignore_ascii_case(word))
}

fn written(time: DateTime) -> Value {
    Value::Text(time.strftime("%Y-%m-%d %H:%M:%S%.3f").to_string())
}

impl Clock {
    fn call(&self, function: &str, arguments: Vec<Value>) -> Result<Value> {
        let mut arguments = arguments.into_iter();
        let format = if function == "strftime" { Some(arguments.next().unwrap_or(Value::Null)) } else { None };
        let given = arguments.next().filter(|time| !is(time, "now"));
        let mut is_local = given.is_none();
        // Seconds since 1970 name a moment, which is the same in every zone.
        let mut ends_in_utc =
            is_local && (function == "unixepoch" || format.as_ref().is_some_and(|text| is(text, "%s")));
        let has_offset =
            matches!(&given, Some(Value::Text(text)) if text.len() > 16 && text.parse::<jiff::Timestamp>().is_ok());
        let mut is_utc = has_offset;
        // A time, and the modifiers that are yet to be applied to it.
        let mut time = vec![given.unwrap_or_else(|| written(self.now.datetime()))];
        for modifier in arguments {
            if is(&modifier, "localtime") {
                if !is_local {
                    time = self.converted(time, &TimeZone::UTC, self.now.time_zone())?;
                }
                (is_local, is_utc, ends_in_utc) = (true, false, false);
            } else if is(&modifier, "utc") {
                if !is_utc {
                    time = self.converted(time, self.now.time_zone(), &TimeZone::UTC)?;
                }
                (is_local, is_utc, ends_in_utc) = (false, true, false);
            } else {
                time.push(modifier);
            }
        }
        if ends_in_utc {
            let wants_fraction = time.iter().any(|modifier| is(modifier, "subsec") || is(modifier, "subsecond"));
            time = self.converted(time, self.now.time_zone(), &TimeZone::UTC)?;
            time.extend(wants_fraction.then(|| Value::Text("subsec".into())));
        }
        self.built_in(function, &format.into_iter().chain(time).collect::<Vec<_>>())
    }

    /// What the clocks of `to` show when those of `from` show `time`. What is no time becomes NULL.
    fn converted(&self, time: Vec<Value>, from: &TimeZone, to: &TimeZone) -> Result<Vec<Value>> {
        let arguments: Vec<Value> = [Value::Text(FULL_TIME.into())].into_iter().chain(time).collect();
        let Value::Text(text) = self.built_in("strftime", &arguments)? else { return Ok(vec![Value::Null]) };
        let moment = text.parse().and_then(|time| from.to_timestamp(time));
        Ok(vec![moment.map_or(Value::Null, |moment| written(to.to_datetime(moment)))])
    }

    fn built_in(&self, function: &str, arguments: &[Value]) -> Result<Value> {
        let mut slot = self.built_in.lock();
        let connection = match &mut *slot {
            Some(connection) => connection,
            empty => empty.insert(Connection::open_in_memory()?),
        };
        let sql = format!("SELECT {function}({})", vec!["?"; arguments.len()].join(","));
        connection.prepare_cached(&sql)?.query_row(params_from_iter(arguments), |row| row.get(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_shanghai(expression: &str) -> String {
        let connection = Connection::open_in_memory().unwrap();
        let now: jiff::Timestamp = "2026-03-01T17:30:00Z".parse().unwrap();
        install(&connection, &now.to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(8)))).unwrap();
        connection.query_row(&format!("SELECT ifnull(({expression}) || '', 'NULL')"), [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn now_is_the_time_of_the_zone_in_every_spelling() {
        for today in ["current_date", "date()", "date('NOW')", "date('now', 'localtime')", "strftime('%F')"] {
            assert_eq!(in_shanghai(today), "2026-03-02", "{today}");
            assert!(may_be_needed_by(today), "{today}");
        }
        assert_eq!(in_shanghai("current_timestamp"), "2026-03-02 01:30:00");
        assert_eq!(in_shanghai("date('now', 'start of month', '-1 day')"), "2026-02-28");
        assert_eq!(in_shanghai("(julianday('now') - julianday('2026-03-02')) * 24"), "1.5");
        assert_eq!(in_shanghai("timediff('now', '2026-03-02')"), "+0000-00-00 01:30:00.000");
    }

    #[test]
    fn a_stored_time_is_shifted_only_when_the_query_asks() {
        assert_eq!(in_shanghai("date('2026-03-01 23:00')"), "2026-03-01");
        assert_eq!(in_shanghai("datetime('2026-03-01 23:00', 'localtime')"), "2026-03-02 07:00:00");
        assert_eq!(in_shanghai("date(1772386200, 'unixepoch', 'localtime', '+1 day')"), "2026-03-03");
        assert_eq!(in_shanghai("datetime('now', 'utc')"), "2026-03-01 17:30:00");
        assert_eq!(in_shanghai("datetime('2026-03-01T10:00:00Z', 'utc')"), "2026-03-01 10:00:00");
        assert_eq!(in_shanghai("date('soon', 'localtime')"), "NULL");
        assert_eq!(in_shanghai("date(NULL)"), "NULL");
        assert!(!may_be_needed_by("SELECT strftime('%Y-%m', day), date(known) FROM t"));
    }

    #[test]
    fn seconds_since_1970_are_those_of_the_moment() {
        assert_eq!([in_shanghai("unixepoch()"), in_shanghai("strftime('%s', 'now')")], ["1772386200"; 2]);
        assert_eq!(in_shanghai("unixepoch('now') - unixepoch('now', 'start of day')"), "5400");
    }
}
