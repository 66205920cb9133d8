//! Times and time zones, as people type them.

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, Millis, read_date};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Span, ZonedDateTime};

/// Whoever types `20:00` at five past eight does not mean tomorrow.
const JUST_MISSED: SignedDuration = SignedDuration::from_hours(2);
const TIME_FORMS: [&str; 7] = ["%H:%M", "%H点%M", "%H:%M:%S", "%I:%M%p", "%I%p", "%H点%M分", "%H点"];

pub fn zone(written: &str) -> Result<TimeZone, Error> {
    let name = written.trim().replace(' ', "_");
    TimeZone::get(&name).ok().or_else(|| offset(&name).map(TimeZone::fixed)).ok_or_else(|| {
        Error::config(
            format!("there is no time zone `{}`", excerpt(written, 60)),
            "use a name such as Asia/Shanghai or Europe/Berlin",
        )
    })
}

/// `+08:00`, `UTC+8`.
fn offset(written: &str) -> Option<Offset> {
    let upper = written.to_uppercase();
    let signed =
        Some(upper.trim_start_matches("UTC").trim_start_matches("GMT")).filter(|rest| rest.starts_with(['+', '-']))?;
    let (hours, minutes) = signed[1..].split_once(':').unwrap_or((&signed[1..], "0"));
    let seconds = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
    Offset::from_seconds(if signed.starts_with('-') { -seconds } else { seconds }).ok()
}

pub fn name_of(zone: &TimeZone, now: Millis) -> String {
    zone.iana_name().map_or_else(|| format!("UTC{}", zone.to_offset(now.timestamp())), Into::into)
}

pub fn on_the_clock(moment: Millis, zone: &TimeZone) -> String {
    ZonedDateTime::new(moment.timestamp(), zone.clone()).strftime("%a %F %R").to_string()
}

fn time_of_day(written: &str) -> Option<Time> {
    TIME_FORMS.iter().find_map(|form| Time::strptime(form, written).ok())
}

/// The next time after `now` that `written` stands for: `20:00`, `tomorrow 8am`, `in 2h`.
pub fn read(written: &str, now: &ZonedDateTime) -> Result<Millis, Error> {
    let refuse = |why: &str, hint: &str| Error::invalid(format!("`{}` {why}", excerpt(written, 60)), hint);
    let unread =
        || refuse("is no time", "write it as 20:00, 8pm, \"tomorrow 08:00\", \"2026-03-01 20:00\" or \"in 2h\"");
    let typed =
        written.trim().to_lowercase().replace('：', ":").replace(" am", "am").replace(" pm", "pm").replace(" at ", " ");
    let typed = ["今天", "明天"].iter().fold(typed, |typed, day| typed.replace(day, &format!("{day} ")));
    if let Ok(exact) =
        written.trim().parse().or_else(|_| written.trim().parse().map(|zoned: ZonedDateTime| zoned.timestamp()))
    {
        return Ok(exact.into());
    }
    if let Some(span) = typed.strip_prefix("in ").or(typed.strip_prefix('+')) {
        let later = span.trim().parse::<Span>().and_then(|span| now.checked_add(span));
        return later.map(|later| later.timestamp().into()).map_err(|_| unread());
    }
    let (day, time) = match typed.parse::<DateTime>().ok().filter(|_| typed.contains(':') && !typed.contains('[')) {
        Some(whole) => (Some(whole.date()), whole.time()),
        None => {
            let (day, time) = typed.rsplit_once(' ').unwrap_or(("", &typed));
            let day: Option<Date> = match day.trim() {
                "" => None,
                "today" | "今天" => Some(now.date()),
                "tomorrow" | "明天" => now.date().tomorrow().ok(),
                date => Some(read_date(date.trim_end_matches(',')).ok_or_else(unread)?),
            };
            (day, time_of_day(time).ok_or_else(unread)?)
        }
    };
    let on = |day: Date| now.time_zone().to_timestamp(day.to_datetime(time)).map_err(|_| unread());
    let first = on(day.unwrap_or(now.date()))?;
    match now.timestamp().duration_since(first) {
        late if day.is_some() || late < SignedDuration::from_mins(1) => Ok(first.into()),
        late if late < JUST_MISSED => Err(refuse(
            "has just passed",
            &format!("leave the time out to publish now, or write \"tomorrow {}\"", written.trim()),
        )),
        _ => Ok(on(now.date().tomorrow().map_err(|_| unread())?)?.into()),
    }
}
