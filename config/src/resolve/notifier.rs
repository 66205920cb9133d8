//! Which channels get notices and alerts, and where their links lead.

use guildhall_locale::Locale;
use guildhall_protocol::Error;

use super::channels::Channels;
use crate::settings::{Config, Topic};

pub struct Notifier {
    /// The channel for notices about tasks.
    pub for_tasks: Option<String>,
    /// The channel for alerts.
    pub for_alerts: String,
    pub topics: Vec<Topic>,
    pub locale: Locale,
    /// The console's address, with no `/` at its end.
    pub console: String,
}

impl Notifier {
    /// `None` if the configuration asks for neither notices nor alerts on a channel.
    pub(super) fn of(config: &Config, channels: &Channels) -> Result<Option<Self>, Error> {
        let find = |name: &String, table| channels.find(name).map_err(|error| error.within(table));
        let for_tasks = config.notify.as_ref().map(|notify| find(&notify.channel, "[notify]")).transpose()?;
        let alerts_own = config.alerts.as_ref().and_then(|alerts| alerts.channel.as_ref());
        let alerts_own = alerts_own.map(|name| find(name, "[alerts]")).transpose()?;
        let Some(for_alerts) = alerts_own.or(for_tasks.clone()) else { return Ok(None) };
        let listen =
            config.server.listen.trim_start_matches(':').replace("0.0.0.0", "localhost").replace("[::]", "localhost");
        let host = if listen.parse::<u16>().is_ok() { "127.0.0.1:" } else { "" };
        let console = config.server.public_url.clone().unwrap_or(format!("http://{host}{listen}"));
        if !console.starts_with("http://") && !console.starts_with("https://") {
            return Err(Error::config("`public_url` is not a web address", "begin it with http:// or https://"));
        }
        let topics = config.notify.as_ref().and_then(|notify| notify.on.clone());
        let topics = topics.unwrap_or(vec![Topic::Gate, Topic::End]);
        let language = config.notify.as_ref().and_then(|notify| notify.language.as_deref()).unwrap_or("en");
        let unknown = || Error::config(format!("[notify]: there are no notices in `{language}`"), "use en or zh-CN");
        let locale = Locale::of_tag(language).ok_or_else(unknown)?;
        Ok(Some(Self { for_tasks, for_alerts, topics, locale, console: console.trim_end_matches('/').into() }))
    }
}
