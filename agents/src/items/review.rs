//! The items' answers as the Reviewer reads them: each with its id, in as many pages as its turns allow.

use std::collections::BTreeSet;

use guildhall_protocol::text::head_and_tail;
use guildhall_protocol::{ResultTable, Row, item_id, record_of};
use serde_json::Value;

use crate::{AgentError, Context};

/// A page may take a second and a third try.
const TURNS_FOR_A_PAGE: u32 = 3;
const MAX_PAGES: usize = 8;
/// The longest parts of a prompt are cut first, and among so many a part of this share stays whole.
const SHARE_BESIDE_DRAFT: usize = 10;

struct Line {
    text: String,
    is_doubtful: bool,
}

/// The items as the Reviewer is shown them.
pub enum ItemsToReview {
    /// No model has answered any.
    None,
    /// So few that they fit beside the draft.
    Few(String),
    /// Each page is for a call of its own.
    Pages(Vec<String>),
}

pub async fn to_review(cx: &Context) -> Result<ItemsToReview, AgentError> {
    let setup = &cx.briefing().setup;
    let room = setup.room_bytes(&cx.settings().role);
    let page_bytes = room / 2;
    let mut lines = Vec::new();
    for call in &cx.briefing().results {
        let Some(table) = call.table.as_ref().filter(|table| table.answers.is_some()) else { continue };
        if cx.earlier_steps().any(|step| step.id == call.step && step.tool.is_none()) {
            lines.extend(lines_of(&call.step, table, &cx.rows_of(table).await?, page_bytes / 4));
        }
    }
    let most_pages = ((setup.limits.max_turns / TURNS_FOR_A_PAGE).saturating_sub(1) as usize).clamp(1, MAX_PAGES);
    let mut pages: Vec<Vec<&str>> = Vec::new();
    let mut left = 0;
    // A page is closed when the next line does not fit, so it may end a quarter short.
    for line in sample(&lines, page_bytes * most_pages - page_bytes * (most_pages - 1) / 4) {
        if line.len() > left {
            pages.push(Vec::new());
            left = page_bytes;
        }
        left = left.saturating_sub(line.len());
        pages.last_mut().into_iter().for_each(|page| page.push(line));
    }
    let told = |page: &Vec<&str>| format!("Here are {} of the {} items.\n{}", page.len(), lines.len(), page.concat());
    let mut pages: Vec<String> = pages.iter().take(most_pages).map(told).collect();
    Ok(match pages.as_slice() {
        [] => ItemsToReview::None,
        [only] if only.len() <= room / SHARE_BESIDE_DRAFT => ItemsToReview::Few(pages.remove(0)),
        _ => ItemsToReview::Pages(pages),
    })
}

fn lines_of(step: &str, table: &ResultTable, rows: &[Row], max_bytes: usize) -> Vec<Line> {
    let doubtful: BTreeSet<usize> = table.answers.iter().flat_map(|answers| &answers.doubtful_rows).copied().collect();
    let line = |(place, row): (usize, &Row)| {
        let mut fields = record_of(&table.columns, row);
        fields.retain(|_, value| !value.is_null());
        let is_doubtful = doubtful.contains(&(place + 1));
        let mark = if is_doubtful { " (with a figure that its sources lack)" } else { "" };
        let fields = head_and_tail(&Value::from(fields).to_string(), max_bytes.saturating_sub(200).max(100));
        Line { text: format!("{}{mark}: {fields}\n", item_id(step, place)), is_doubtful }
    };
    rows.iter().enumerate().map(line).collect()
}

/// All lines if they fit. Otherwise doubtful ones fill up to half the room, and the rest is spread evenly over the others.
fn sample(lines: &[Line], mut room: usize) -> Vec<&str> {
    let mut picked = BTreeSet::new();
    for (is_doubtful, share) in [(Some(true), 2), (None, 1)] {
        let is_candidate = |(place, line): &(usize, &Line)| {
            !picked.contains(place) && is_doubtful.is_none_or(|wanted| line.is_doubtful == wanted)
        };
        let candidates: Vec<(usize, &Line)> = lines.iter().enumerate().filter(is_candidate).collect();
        let bytes: usize = candidates.iter().map(|(_, line)| line.text.len()).sum();
        let (allowed, mut passed, mut taken) = (room / share, 0, 0);
        for (place, line) in candidates {
            passed += line.text.len();
            if (taken + line.text.len()) as u128 * bytes as u128 <= allowed as u128 * passed as u128 {
                taken += line.text.len();
                picked.insert(place);
            }
        }
        room -= taken;
    }
    picked.into_iter().map(|place| lines[place].text.as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_has_the_doubtful_lines_and_reaches_the_end_of_the_list() {
        let lines: Vec<Line> = (100..1000).map(|n| Line { text: format!("{n}\n"), is_doubtful: n == 101 }).collect();

        let some = sample(&lines, 40);

        assert_eq!((some.len(), some[0], some[9]), (10, "101\n", "999\n"));
        assert_eq!(sample(&lines, 3_600).len(), 900);
    }
}
