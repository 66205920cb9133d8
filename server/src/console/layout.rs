//! What surrounds every page.
//!
//! The script keeps a page live by fetching it again. Inside an element with `data-live` it replaces only the children
//! that have changed, which it tells apart by `data-key`.

use axum::response::Html;
use guildhall::api::{GetConfig, GetStatus, ListAlerts, ListGates};
use guildhall_locale::Locale;
use maud::{DOCTYPE, Markup, html};

use super::reader::{Reader, t};
use super::session::Visitor;
use super::{Page, dashboard};

/// Counting more would make each page as slow as the inbox is long.
const COUNTED_GATES: usize = 99;
/// More are folded, or they would fill a phone's screen.
const ALERTS_SHOWN: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Tasks,
    Inbox,
    Scenarios,
    Schedules,
    Learning,
    Dashboard,
    Admin,
}

const SECTIONS: [(Section, &str, &str); 7] = [
    (Section::Tasks, "/", "tasks"),
    (Section::Inbox, "/inbox", "inbox"),
    (Section::Scenarios, "/scenarios", "scenarios"),
    (Section::Schedules, "/schedules", "schedules"),
    (Section::Learning, "/learning", "learning"),
    (Section::Dashboard, "/dashboard", "dashboard"),
    (Section::Admin, "/admin", "admin"),
];

/// What the script keeps up to date. It does so every few seconds.
pub enum Refresh {
    /// The page is a form, so only the inbox's count, the alerts and the outages around it.
    Frame,
    Whole,
    /// The whole, and also on each event from this address.
    On(String),
}

/// A nested router's own root has no slash at its end.
pub fn join(base: &str, path: &str) -> String {
    let is_root = !base.is_empty() && (path == "/" || path.starts_with("/?"));
    format!("{base}{}", if is_root { &path[1..] } else { path })
}

fn document(reader: &Reader, base: &str, title: &str, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang=(reader.locale.tag()) data-zone=(reader.zone_name())
            data-no-answer=(t!(reader, "no-answer"))
            data-moved=(t!(reader, "page-moved")) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Guildhall" }
                link rel="icon" href={ (base) "/assets/icon.svg" };
                link rel="stylesheet" href={ (base) "/assets/console.css" };
                link rel="stylesheet" href={ (base) "/assets/report.css" };
                script src={ (base) "/assets/preferences.js" } {}
                script type="module" src={ (base) "/assets/forms.js" } {}
            }
            (body)
        }
    };
    Html(page.into_string())
}

fn language_switch(reader: &Reader, base: &str) -> Markup {
    html! {
        form.language method="post" action={ (base) "/language" } data-native {
            @for other in Locale::ALL.into_iter().filter(|locale| *locale != reader.locale) {
                button name="language" value=(other.tag()) lang=(other.tag()) { (other.own_name()) }
            }
        }
    }
}

pub fn bare(reader: &Reader, base: &str, title: &str, content: Markup) -> Html<String> {
    document(reader, base, title, html! { body { main.alone { (content) (language_switch(reader, base)) } } })
}

/// A page with nothing in it, from which a form's page renews its frame.
pub async fn frame(visitor: Visitor) -> Page {
    page(&visitor, Section::Tasks, "", Refresh::Frame, html! {}).await
}

pub async fn page(visitor: &Visitor, section: Section, title: &str, refresh: Refresh, content: Markup) -> Page {
    let gates = visitor.run(ListGates { after: None, limit: COUNTED_GATES + 1 }).await?;
    let gates = gates.iter().filter(|gate| visitor.caller.decides(gate)).count();
    let events = if let Refresh::On(events) = &refresh { Some(events) } else { None };
    let frame = matches!(refresh, Refresh::Frame).then(|| visitor.url("/frame"));
    let sections = SECTIONS.iter().filter(|(own, ..)| *own != Section::Admin || visitor.may::<GetConfig>());
    let troubles = troubles(visitor).await?;
    let body = html! {
        body data-live data-events=[events] {
            a.skip href="#content" { (t!(visitor, "skip-to-content")) }
            header.bar data-live {
                a.brand href=(visitor.url("/")) {
                    img src=(visitor.url("/assets/icon.svg")) alt="" width="24" height="24";
                    span { "Guildhall" }
                }
                nav data-live aria-label=(t!(visitor, "main-menu")) {
                    @for (own, path, name) in sections {
                        a data-live href=(visitor.url(path)) aria-current=[(section == *own).then_some("page")] {
                            (t!(visitor, name))
                            @if *own == Section::Inbox && gates > 0 {
                                span.count { (gates.min(COUNTED_GATES)) @if gates > COUNTED_GATES { "+" } }
                            }
                        }
                    }
                }
                (language_switch(visitor, &visitor.base))
                (account(visitor))
            }
            p.offline role="status" hidden { (t!(visitor, "offline")) }
            div.troubles role="status" { (troubles) }
            // The script moves here the refusal of a form that has left the page.
            div.troubles data-refusals {}
            main #content data-live data-frame=[frame] tabindex="-1" { (content) }
            footer.muted.small { (t!(visitor, "times-are-in", zone = visitor.zone_name())) }
        }
    };
    Ok(document(visitor, &visitor.base, title, body))
}

fn account(visitor: &Visitor) -> Markup {
    let (name, role) = (&visitor.caller.name, visitor.name("access", &visitor.caller.role.to_string()));
    html! {
        details.menu.account {
            summary { (name) }
            div.popover.stack {
                p.muted { (t!(visitor, "signed-in-as", name = name, role = role)) }
                button type="button" data-theme-switch { (t!(visitor, "switch-theme")) }
                form method="post" action=(visitor.url("/sign-out")) { button { (t!(visitor, "sign-out")) } }
            }
        }
    }
}

/// An outage and the alerts that fire, which every page shows.
async fn troubles(visitor: &Visitor) -> Result<Markup, crate::Problem> {
    let stalled = visitor.run(GetStatus).await?.stalled;
    let alerts = visitor.run(ListAlerts).await?;
    let firing: Vec<_> =
        alerts.iter().filter(|alert| alert.is_firing()).map(|alert| dashboard::alert_line(visitor, alert)).collect();
    Ok(html! {
        @if stalled > 0 {
            p.notice.warn { (t!(visitor, "stalled", count = stalled)) }
        }
        @if firing.len() > ALERTS_SHOWN {
            details.notice.bad { summary { (t!(visitor, "alerts-fire", count = firing.len())) } @for line in firing { p { (line) } } }
        } @else {
            @for line in firing { p.notice.bad { (line) } }
        }
    })
}
