//! What a draft may say of a fetch that failed: the address that was asked, and the status that came back.

use std::collections::HashMap;

use crate::draft::{Claim, Draft};
use crate::laundering::requested_address;
use crate::read::{self, Unit, Value};
use crate::words::{first_word, has_any, is_any};
use crate::{How, Source, Trace};

/// Each of these says that something could not be fetched.
#[rustfmt::skip]
const FETCH_FAILURES: [&str; 22] = [
    "unreachable", "inaccessible", "timed out", "timeout", "dead link", "broken link", "is dead", "is broken", "is down",
    "was down", "not respond", "not load", "n't load", "not be reached", "not be opened", "无法访问", "无法打开", "打不开",
    "无法获取", "无法读取", "超时", "失效",
];
/// These say so only together with one of the `FETCH_WORDS`.
#[rustfmt::skip]
const FAILURES: [&str; 15] = [
    "fail", "could not", "couldn't", "cannot", "unable", "unavailable", "not available", "not found", "not exist",
    "error", "refused", "blocked", "失败", "错误", "未能",
];
#[rustfmt::skip]
const FETCH_WORDS: [&str; 24] = [
    "fetch", "fetched", "fetching", "load", "loaded", "open", "read", "access", "accessed", "retrieve", "retrieved",
    "page", "link", "url", "site", "website", "server", "request", "访问", "抓取", "获取", "页面", "链接", "请求",
];
#[rustfmt::skip]
const STATUS_WORDS: [&str; 10] =
    ["http", "status", "returned", "returns", "answered", "responded", "error", "errors", "返回", "状态"];
/// The words that can follow a status. Any other noun makes the number a count.
#[rustfmt::skip]
const AFTER_STATUS: [&str; 19] = [
    "", "error", "errors", "status", "response", "page", "code", "forbidden", "unauthorized", "gone", "service", "bad",
    "internal", "too", "gateway", "twice", "again", "instead", "both",
];

pub fn trace(draft: &mut Draft, sources: &[Source]) {
    let mut addresses = HashMap::new();
    let mut statuses = HashMap::new();
    for (at, source) in sources.iter().enumerate() {
        let (Some(error), Some(address)) = (source.error, requested_address(source)) else { continue };
        let status = status(error);
        let outcome = status.map_or("No answer".into(), |status| format!("HTTP {status}"));
        let excerpt = format!("{outcome} from {}", &address[..address.floor_char_boundary(200)]);
        let trace = Trace { source: at, excerpt: excerpt.replace(char::is_control, " "), how: How::Exact, cell: None };
        if let Some(Value::Link(link)) = read::mentions(&address).first().map(|mention| mention.value) {
            addresses.insert(link, (trace.clone(), status));
        }
        statuses.extend(status.map(|status| (status, trace)));
    }
    if addresses.is_empty() {
        return;
    }
    for at in 0..draft.claims.len() {
        let claim = &draft.claims[at];
        if claim.trace.is_some() || claim.is_copied {
            continue;
        }
        let found = match claim.readings.first() {
            Some(Value::Link(link)) => addresses.get(link).and_then(|(trace, status)| {
                let prose = prose(claim, draft);
                let gives_status = status.is_some_and(|status| gives_status(&prose, status));
                (gives_status || says_it_failed(&prose)).then_some(trace)
            }),
            Some(Value::Number(number)) if number.unit == Unit::Plain => {
                let status = draft.written(claim).parse().ok();
                status.and_then(|status| statuses.get(&status)).filter(|_| is_status(claim, draft))
            }
            _ => None,
        };
        if let Some(trace) = found {
            draft.claims[at].trace = Some(trace.clone());
            draft.claims[at].contradiction = None;
        }
    }
}

/// The status in an error such as `HTTP 404 Not Found from https://…`.
fn status(error: &str) -> Option<u16> {
    let (_, after) = error.split_once("HTTP ")?;
    let digits = after.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|status| (300..600).contains(status))
}

/// The claim's sentence in lower case, without its addresses, whose words say nothing.
fn prose(claim: &Claim, draft: &Draft) -> String {
    let sentence = draft.sentence(claim);
    let mut prose = String::new();
    let mut copied = 0;
    for link in read::mentions(sentence).iter().filter(|mention| matches!(mention.value, Value::Link(_))) {
        prose += sentence.get(copied..link.range.start).unwrap_or_default();
        copied = link.range.end;
    }
    (prose + &sentence[copied..]).to_lowercase()
}

fn says_it_failed(prose: &str) -> bool {
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| prose.contains(phrase));
    has(&FETCH_FAILURES) || (has(&FAILURES) && has_any(prose, &FETCH_WORDS))
}

fn gives_status(prose: &str, status: u16) -> bool {
    let digits = status.to_string();
    prose.match_indices(&digits).any(|(at, _)| {
        let after = &prose[at + digits.len()..];
        !prose[..at].ends_with(|c: char| c.is_ascii_digit() || "$€£¥.,".contains(c)) && may_follow_status(after)
    })
}

fn may_follow_status(after: &str) -> bool {
    let is_count = after.starts_with(|c: char| c.is_ascii_digit() || "%个家人件名元万".contains(c));
    !is_count && is_any(first_word(crate::words::noun(after)), &AFTER_STATUS)
}

fn is_status(claim: &Claim, draft: &Draft) -> bool {
    let prose = prose(claim, draft);
    let is_about_fetch =
        has_any(&prose, &STATUS_WORDS) || says_it_failed(&prose) || draft.sentence(claim).contains("://");
    is_about_fetch && may_follow_status(&draft.text[claim.range.end..])
}
