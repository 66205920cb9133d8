//! How two versions differ.

use std::collections::BTreeSet;
use std::time::Duration;

use super::content::Content;

const NAMED_IN_A_SUMMARY: usize = 4;
/// Past this the difference is coarser.
const TIME_FOR_DIFF: Duration = Duration::from_secs(1);

/// The name of each part that differs, with both texts.
fn parts<'a>(old: &'a Content, new: &'a Content) -> Vec<(String, &'a str, &'a str)> {
    let mut parts = vec![("guildhall.toml".to_owned(), old.text.as_str(), new.text.as_str())];
    for name in old.scenarios.keys().chain(new.scenarios.keys()).collect::<BTreeSet<_>>() {
        let [before, after] = [old, new].map(|content| content.scenarios.get(name).map_or("", String::as_str));
        parts.push((format!("scenarios/{name}.toml"), before, after));
    }
    for key in old.overrides.keys().chain(new.overrides.keys()).collect::<BTreeSet<_>>() {
        parts.extend(match (old.overrides.get(key), new.overrides.get(key)) {
            (before, Some(after)) => Some((
                format!("{key} (override)"),
                before.map_or(&*after.instead_of, |edit| &edit.value),
                &*after.value,
            )),
            (before, None) => before.map(|edit| (format!("{key} (override dropped)"), &*edit.value, &*edit.instead_of)),
        });
    }
    parts.retain(|(_, before, after)| before != after);
    parts
}

pub fn summary(old: &Content, new: &Content) -> String {
    let names: Vec<String> = parts(old, new).into_iter().map(|(name, ..)| name).collect();
    match names.len() {
        0 => "the same, but for any secret in the file".into(),
        1..=NAMED_IN_A_SUMMARY => names.join(", "),
        count => format!("{} and {} more", names[..NAMED_IN_A_SUMMARY].join(", "), count - NAMED_IN_A_SUMMARY),
    }
}

pub fn unified((from, old): (&str, &Content), (to, new): (&str, &Content)) -> String {
    let part = |(name, before, after): (String, &str, &str)| {
        let [before, after] =
            [before, after].map(|text| text.lines().flat_map(|line| [line, "\n"]).collect::<String>());
        guildhall_text::diff::unified(
            [&format!("{name}, {from}"), &format!("{name}, {to}")],
            &before,
            &after,
            TIME_FOR_DIFF,
        )
    };
    parts(old, new).into_iter().map(part).collect()
}
