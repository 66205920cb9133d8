//! States, numbers and times, as people read them.

use guildhall::{State, Task};
use guildhall_protocol::Millis;
use maud::{Markup, html};

pub fn state_name(state: State) -> String {
    match state {
        State::Pending => "Queued".into(),
        State::NeedsHuman => "Needs you".into(),
        other => capital(&other.to_string().replace('_', " ")),
    }
}

pub fn badge(task: &Task) -> Markup {
    let tone = match task.state {
        State::Completed => "good",
        State::Failed => "bad",
        State::NeedsHuman => "asks",
        State::Cancelled | State::Pending => "still",
        _ if task.publish_at.is_some() => "still",
        _ => "busy",
    };
    html! { span class={ "badge " (tone) } data-state=(task.state) { (state_name(task.state)) } }
}

/// A name from a file, as a label.
pub fn title(name: &str) -> String {
    capital(&name.replace(['_', '-'], " "))
}

pub fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The runtime's messages begin in lower case, and put names between backticks.
pub fn sentence(text: &str) -> Markup {
    let has_end = text.is_empty() || text.ends_with(['.', '?', '!', '…']);
    html! { (with_code(&capital(text))) @if !has_end { "." } }
}

pub fn with_code(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_paired {
            @for (place, part) in text.split('`').enumerate() {
                @if place % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (text) }
    }
}

/// The script puts it into the reader's time zone.
pub fn time(moment: Millis) -> Markup {
    let written = moment.to_string();
    html! { time datetime=(written) { (written.get(..16).unwrap_or_default().replace('T', " ")) " UTC" } }
}

pub fn duration(millis: u64) -> String {
    match millis / 1000 {
        0 => format!("{millis} ms"),
        1..60 => format!("{:.1} s", millis as f64 / 1000.0),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

pub fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// A model without a price costs nothing that is known.
pub fn money(dollars: f64) -> String {
    match dollars {
        0.0 => "–".into(),
        ..0.0001 => "< $0.0001".into(),
        ..1.0 => format!("${dollars:.4}"),
        _ => format!("${dollars:.2}"),
    }
}

/// JSON is indented, and anything else is left as it is.
pub fn pretty(text: &str) -> String {
    let parsed =
        serde_json::from_str::<serde_json::Value>(text).ok().filter(|json| json.is_object() || json.is_array());
    parsed.map_or_else(|| text.into(), |json| format!("{json:#}"))
}

/// A text that may be very long, under a heading.
pub fn block(heading: &str, text: &str) -> Markup {
    const SHOWN_BYTES: usize = 200_000;
    let shown = &text[..text.floor_char_boundary(SHOWN_BYTES)];
    html! {
        div.block {
            h4 { (heading) }
            pre tabindex="0" { (shown) }
            @if shown.len() < text.len() {
                p.muted.small { "This is the start of " (count(text.len() as u64)) " bytes. " code { "guildhall log --full" } " prints all." }
            }
        }
    }
}
