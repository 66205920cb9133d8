//! Keeps a conversation within its model's context. What is oldest goes first, and a call goes only with its result.

use guildhall_protocol::{Message, Speaker, Text};

/// A text is never cut below this, and a shorter one is not cut at all.
const SMALLEST_CUT: usize = 200;
const CUT_NOTE: &str = "\n[The rest is left out: it does not fit the context.]";
const GAP_NOTE: &str = "\n\n[Your first turns are left out: they do not fit the context.]";

/// Returns the size that is left. The first message is the opening.
pub fn fit(messages: &mut Vec<Message>, room_bytes: usize, goal: &Text) -> usize {
    if size(messages) <= room_bytes {
        return size(messages);
    }
    // Going well below the limit keeps the next turns from cutting, storing and caching everything again.
    let excess = |messages: &[Message]| size(messages).saturating_sub(room_bytes * 3 / 4);
    let turn_starts = |messages: &[Message]| -> Vec<usize> {
        (1..messages.len()).filter(|place| messages[*place].role == Speaker::Assistant).collect()
    };

    let newest = turn_starts(messages).pop().unwrap_or(0);
    let mut over = excess(messages);
    for part in messages[..newest].iter_mut().skip(1).flat_map(|message| &mut message.parts) {
        over = over.saturating_sub(if over > 0 { cut(part, SMALLEST_CUT) } else { 0 });
    }

    if size(messages) > room_bytes {
        let starts = turn_starts(messages);
        let over = excess(messages);
        let first_kept = starts.iter().find(|start| size(&messages[1..**start]) >= over).or(starts.last());
        if let Some(first_kept) = first_kept.filter(|start| **start > 1) {
            messages.drain(1..*first_kept);
            messages[0].parts.retain(|part| part.as_str() != GAP_NOTE);
            messages[0].parts.push(GAP_NOTE.into());
        }
    }

    if size(messages) > room_bytes {
        let over = excess(messages);
        let mut parts: Vec<_> =
            messages.iter_mut().flat_map(|turn| &mut turn.parts).filter(|part| *part != goal).collect();
        let mut keep = room_bytes;
        while keep > SMALLEST_CUT && parts.iter().map(|part| part.len().saturating_sub(keep)).sum::<usize>() < over {
            keep = (keep * 7 / 8).max(SMALLEST_CUT);
        }
        parts.iter_mut().for_each(|part| _ = cut(part, keep));
    }
    size(messages)
}

fn size(messages: &[Message]) -> usize {
    messages.iter().map(Message::byte_len).sum()
}

/// Returns the bytes saved.
fn cut(text: &mut Text, keep: usize) -> usize {
    let before = text.len();
    if before > keep + CUT_NOTE.len() {
        *text = format!("{}{CUT_NOTE}", &text[..text.floor_char_boundary(keep)]).into();
    }
    before - text.len()
}
