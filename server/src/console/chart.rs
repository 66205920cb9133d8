//! Bar charts, as plain elements, so that their text keeps its size on any screen.

use maud::{Markup, html};

use super::reader::{Reader, t};

/// A name, a tone of the style sheet, and a value for each column.
pub struct Series(pub String, pub &'static str, pub Vec<f64>);

#[derive(Clone, Copy, PartialEq)]
pub enum Bars {
    Stacked,
    /// Each series stands in front of the one before it.
    Overlaid,
}

/// The next round number, so that the half is one too.
fn ceiling(highest: f64, is_count: bool) -> f64 {
    let unit = 10_f64.powf(highest.log10().floor());
    let top = [1.0, 2.0, 4.0, 6.0, 8.0, 10.0].map(|times| times * unit).into_iter().find(|top| *top >= highest);
    top.unwrap_or(highest).max(if is_count { 2.0 } else { 0.0 })
}

pub fn columns(
    reader: &Reader,
    title: &str,
    dates: &[&str],
    series: &[Series],
    bars: Bars,
    written: &dyn Fn(f64) -> String,
) -> Markup {
    let values = |day: usize| {
        series.iter().map(move |Series(name, tone, values)| (name, *tone, values.get(day).copied().unwrap_or(0.0)))
    };
    let height = |day| {
        values(day).fold(0.0, |sum: f64, (.., value)| if bars == Bars::Stacked { sum + value } else { sum.max(value) })
    };
    let highest = (0..dates.len()).map(height).fold(0.0, f64::max);
    let top = ceiling(highest, series.iter().flat_map(|series| &series.2).all(|value| value.fract() == 0.0));
    let said = |day: usize| {
        values(day).fold(dates[day].to_owned(), |text, (name, _, value)| format!("{text}, {name} {}", written(value)))
    };
    html! {
        section.card {
            div.heading {
                h2 { (title) }
                @if series.len() > 1 { p.facts { @for Series(name, tone, _) in series { span class={ "key " (tone) } { (name) } } } }
            }
            @if highest > 0.0 {
                div.chart {
                    div.scale aria-hidden="true" { span { (written(top)) } span { (written(top / 2.0)) } span { "0" } }
                    div.plot.overlaid[bars == Bars::Overlaid] {
                        @for day in 0..dates.len() {
                            div role="img" aria-label=(said(day)) title=(said(day)) {
                                @for (_, tone, value) in values(day).filter(|(.., value)| *value > 0.0) {
                                    i class=(tone) style=(format!("height: {:.1}%", 100.0 * value / top)) {}
                                }
                            }
                        }
                    }
                    div.dates aria-hidden="true" { @for date in dates.first().into_iter().chain(dates.last()) { span { (date) } } }
                }
            } @else { p.muted { (t!(reader, "nothing-in-these-days")) } }
        }
    }
}

/// The largest first.
pub fn rows<'a>(counts: impl Iterator<Item = (String, &'a u64)>, tone: &str) -> Markup {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let most = counts.first().map_or(1, |(_, count)| **count);
    html! {
        div.ranking {
            @for (name, count) in counts {
                span { (name) }
                div { i class=(tone) style=(format!("width: {:.1}%", 100.0 * *count as f64 / most as f64)) {} }
                b { (super::words::count(*count)) }
            }
        }
    }
}
