//! What every client of an outside service needs to agree on.

use std::error::Error;
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

/// Whether a URL's host is this machine, and so must not be asked through a proxy.
pub fn is_local(host: Option<&str>) -> bool {
    let is_loopback = |host: &str| host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    host.is_some_and(|host| host == "localhost" || is_loopback(host))
}

pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

/// A `Retry-After` header: seconds, or a date.
pub fn retry_after(written: &str, now: SystemTime) -> Option<Duration> {
    let seconds = written.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.or_else(|| httpdate::parse_http_date(written.trim()).ok()?.duration_since(now).ok())
}
