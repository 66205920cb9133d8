//! Whom a Writer asks for more data, when items would be dear to do again.

use std::collections::BTreeSet;

use guildhall_protocol::Step;

/// What to send back for a Writer that says `words` and names none of the `upstream` steps, which come nearest first.
///
/// That is an item that the words name, or else a model's step that no item depends on. The error is for the Writer.
pub fn to_ask_for_data<'a>(upstream: &[&'a Step], words: &'a str) -> Result<&'a str, String> {
    let with_items = || upstream.iter().filter(|step| step.for_each.is_some());
    let named_item = with_items().find_map(|step| {
        let start = words.find(&format!("{}/", step.id))?;
        words[start..].split_whitespace().next()
    });
    let mut before_items: BTreeSet<&String> = with_items().map(|step| &step.id).collect();
    let mut unvisited = Vec::from_iter(with_items());
    while let Some(step) = unvisited.pop() {
        unvisited.extend(upstream.iter().filter(|it| step.depends_on.contains(&it.id) && before_items.insert(&it.id)));
    }
    let other_step = upstream.iter().find(|step| step.tool.is_none() && !before_items.contains(&step.id));
    named_item.or(other_step.map(|step| step.id.as_str())).ok_or_else(|| {
        let id = with_items().next().map_or("", |step| &step.id);
        format!(
            "it asks for data ({words}) and names no item to do again. Write from what there is, and say what is missing. \
             If answers must change, name each item in the reason as `{id}/` and its first cell, or write `{id}/all`"
        )
    })
}
