//! The language and the time zone of whoever reads a page.

use axum::http::HeaderMap;
use guildhall_locale::{Argument, Locale, Messages};
use jiff::tz::TimeZone;

use super::session::cookie;
use crate::guard;

/// Set by the language switch.
pub const LANGUAGE_COOKIE: &str = "guildhall_language";
/// Set by the script, from the browser's clock.
const ZONE_COOKIE: &str = "guildhall_zone";

macro_rules! files {
    ($tag:literal) => {
        &[
            include_str!(concat!("../messages/", $tag, "/admin.ftl")),
            include_str!(concat!("../messages/", $tag, "/common.ftl")),
            include_str!(concat!("../messages/", $tag, "/gate.ftl")),
            include_str!(concat!("../messages/", $tag, "/pages.ftl")),
            include_str!(concat!("../messages/", $tag, "/task.ftl")),
        ]
    };
}

static MESSAGES: Messages = Messages::new(files!("en"), files!("zh-CN"));

/// A message in the reader's language: `t!(reader, "version", number = 3)`.
macro_rules! t {
    ($reader:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $reader.say(&$id, &[$((stringify!($name), guildhall_locale::Argument::from($value))),*])
    };
}

pub(crate) use t;

pub struct Reader {
    pub locale: Locale,
    pub zone: TimeZone,
}

impl Reader {
    /// A browser that has not told its zone gets `usual_zone`.
    pub fn of(headers: &HeaderMap, usual_zone: &str) -> Self {
        let accepted = || Locale::accepted(guard::text(headers, "accept-language").unwrap_or_default());
        let zones = cookie(headers, ZONE_COOKIE).into_iter().chain([usual_zone]);
        Self {
            locale: cookie(headers, LANGUAGE_COOKIE).and_then(Locale::of_tag).unwrap_or_else(accepted),
            zone: zones.filter_map(zone_named).next().unwrap_or(TimeZone::UTC),
        }
    }

    pub fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }

    /// A message that does not exist shows as its id between marks, which the browser tests look for.
    pub fn say(&self, id: &str, arguments: &[(&str, Argument)]) -> String {
        MESSAGES.get(self.locale, id, arguments).unwrap_or_else(|| format!("⟪{id}⟫"))
    }

    /// The word for a name that may be built in, such as a role. A user's own stays as it is.
    pub fn name(&self, kind: &str, name: &str) -> String {
        let id = format!("{kind}-{name}");
        MESSAGES.get(self.locale, &id, &[]).unwrap_or_else(|| name.into())
    }

    pub fn list(&self, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let items: Vec<String> = items.into_iter().map(|item| item.as_ref().into()).collect();
        items.join(&t!(self, "comma"))
    }
}

pub fn zone_named(name: &str) -> Option<TimeZone> {
    TimeZone::get(name).ok().filter(|zone| zone.iana_name().is_some())
}

#[cfg(test)]
mod tests;
