//! States, numbers, times and texts, as people read and type them.

use guildhall::{State, Task};
use guildhall_protocol::Millis;
use maud::{Markup, html};

use super::reader::{Reader, t};

impl Reader {
    pub fn state_name(&self, state: State) -> String {
        t!(self, format!("state-{state}"))
    }

    pub fn state_badge(&self, state: State) -> Markup {
        let tone = match state {
            State::Completed => "good",
            State::Failed => "bad",
            State::NeedsHuman => "asks",
            State::Cancelled | State::Pending => "still",
            _ => "busy",
        };
        html! { span class={ "badge " (tone) } data-state=(state) { (self.state_name(state)) } }
    }

    /// A task that is held up does not pass for a running one.
    pub fn badge(&self, task: &Task) -> Markup {
        html! {
            @if task.wait_cause.is_some() && task.state != State::NeedsHuman {
                span.badge.asks data-state=(task.state) { (t!(self, "held-up")) }
            } @else if task.publish_at.is_some() {
                span.badge.still data-state=(task.state) { (self.state_name(task.state)) }
            } @else {
                (self.state_badge(task.state))
            }
        }
    }

    fn clock(&self, moment: Millis) -> String {
        let local = self.zone.to_datetime(moment.timestamp());
        local.strftime("%F %R").to_string()
    }

    /// The foot of every page names the zone.
    pub fn time(&self, moment: Millis) -> Markup {
        html! { time datetime=(moment) title=(self.zone_name()) { (self.clock(moment)) } }
    }

    /// For a time at which something will happen.
    pub fn time_with_zone(&self, moment: Millis) -> String {
        t!(self, "time-in-zone", time = self.clock(moment), zone = self.zone_name())
    }

    pub fn duration(&self, millis: u64) -> String {
        match millis / 1000 {
            0 => t!(self, "milliseconds", count = millis),
            1..60 => t!(self, "seconds", count = format!("{:.1}", millis as f64 / 1000.0)),
            all @ 60..3600 => t!(self, "minutes", minutes = all / 60, seconds = all % 60),
            all => t!(self, "hours", hours = all / 3600, minutes = all / 60 % 60),
        }
    }

    pub fn tokens(&self, tokens: u64, is_estimated: bool) -> String {
        if is_estimated {
            return t!(self, "tokens-estimated", count = count(tokens));
        }
        t!(self, "tokens-counted", count = count(tokens))
    }

    /// A text that may be very long, under a heading.
    pub fn block(&self, heading: &str, text: &str) -> Markup {
        const SHOWN_BYTES: usize = 200_000;
        let shown = &text[..text.floor_char_boundary(SHOWN_BYTES)];
        html! {
            div.block {
                h4 { (heading) }
                pre tabindex="0" { (shown) }
                @if shown.len() < text.len() {
                    p.muted.small { (t!(self, "only-the-start", count = count(text.len() as u64))) }
                }
            }
        }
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

/// Marks a figure that has calls in it whose usage no provider reported.
pub fn about(figure: String, is_estimated: bool) -> String {
    if is_estimated && figure != money(0.0) { format!("~{figure}") } else { figure }
}

/// JSON is indented, and anything else is left as it is.
pub fn pretty(text: &str) -> String {
    let parsed =
        serde_json::from_str::<serde_json::Value>(text).ok().filter(|json| json.is_object() || json.is_array());
    parsed.map_or_else(|| text.into(), |json| format!("{json:#}"))
}

/// Browsers send every line end as CRLF.
pub fn typed(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// With this field, a form that is sent twice makes one task.
pub fn once_field() -> Markup {
    html! { input type="hidden" name="once" value=(uuid::Uuid::now_v7()); }
}

/// Enter in a field presses a form's first button. With this as the first, it presses none.
pub fn no_default_button() -> Markup {
    html! { button hidden disabled {} }
}

pub fn query(fields: impl serde::Serialize) -> String {
    serde_html_form::to_string(fields).unwrap_or_default()
}
