//! Keeps a conversation within its model's context. What is oldest goes first, and a call goes only with its result.

use guildhall_protocol::{MAX_PICTURES, Message, Picture, Speaker, Text};

/// A text is never cut below this, and a shorter one is not cut at all.
const SMALLEST_CUT: usize = 200;
const CUT_NOTE: &str = "\n[The rest is left out: it does not fit the context.]";
const GAP_NOTE: &str = "\n\n[Your first turns are left out: they do not fit the context.]";

/// Returns the size that is left. The first message is the opening.
pub fn fit(messages: &mut Vec<Message>, room_bytes: usize, goal: &Text) -> usize {
    drop_pictures_while(messages, |messages| picture_count(messages) > MAX_PICTURES);
    if size(messages) <= room_bytes {
        return size(messages);
    }
    // Going well below the limit keeps the next turns from cutting, storing and caching everything again.
    let excess = |messages: &[Message]| size(messages).saturating_sub(room_bytes * 3 / 4);
    let turn_starts = |messages: &[Message]| -> Vec<usize> {
        (1..messages.len()).filter(|place| messages[*place].role == Speaker::Assistant).collect()
    };

    let newest = turn_starts(messages).pop().unwrap_or(0);
    let newest_size = size(&messages[newest..]);
    drop_pictures_while(&mut messages[..newest], |older| size(older) + newest_size > room_bytes * 3 / 4);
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

    // Pictures may take half of the room. With the other half, texts are cut.
    drop_pictures_while(messages, |all| size(all) > room_bytes && picture_size(all) > room_bytes / 2);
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

fn picture_count(messages: &[Message]) -> usize {
    messages.iter().map(|message| message.pictures.len()).sum()
}

fn picture_size(messages: &[Message]) -> usize {
    messages.iter().flat_map(|message| &message.pictures).map(Picture::most_tokens).sum()
}

/// The oldest message's go first, and of one message's the last.
fn drop_pictures_while(messages: &mut [Message], are_too_many: impl Fn(&[Message]) -> bool) {
    for place in 0..messages.len() {
        while !messages[place].pictures.is_empty() && are_too_many(messages) {
            let message = &mut messages[place];
            let dropped = message.pictures.pop().map(|picture| picture.name).unwrap_or_default();
            message.parts.push(format!("\n[The picture `{dropped}` is left out: it does not fit the context.]").into());
        }
    }
}

/// Returns the bytes saved.
fn cut(text: &mut Text, keep: usize) -> usize {
    let before = text.len();
    if before > keep + CUT_NOTE.len() {
        *text = format!("{}{CUT_NOTE}", &text[..text.floor_char_boundary(keep)]).into();
    }
    before - text.len()
}

#[cfg(test)]
mod tests {
    use guildhall_protocol::ToolCall;

    use super::*;

    /// An opening, and then a turn for each of `pages`, whose result is that page as a picture.
    fn reading(pages: usize) -> Vec<Message> {
        let turn = |page: usize| {
            let mut result = Message::tool_result(&ToolCall::default(), "Shown.");
            result.pictures.push(Picture::new(page.to_string(), "image/png", (1_000, 1_800), [].into()));
            [Message::assistant("Next."), result]
        };
        [Message::user("Read.")].into_iter().chain((1..=pages).flat_map(turn)).collect()
    }

    fn pages_left(messages: &[Message]) -> Vec<&str> {
        messages.iter().flat_map(|message| &message.pictures).map(|picture| picture.name.as_str()).collect()
    }

    #[test]
    fn the_oldest_pictures_go_first_and_leave_a_note() {
        let mut messages = reading(5);

        let size = fit(&mut messages, 30_000, &Text::default());

        assert!(size <= 30_000);
        assert_eq!(pages_left(&messages), ["4", "5"]);
        assert!(messages[2].text().contains("The picture `1` is left out"));
    }

    #[test]
    fn no_request_has_more_pictures_than_providers_take() {
        let mut messages = reading(MAX_PICTURES + 2);

        fit(&mut messages, usize::MAX / 4, &Text::default());

        assert_eq!((pages_left(&messages).len(), pages_left(&messages)[0]), (MAX_PICTURES, "3"));
    }
}
