//! The rows that have been committed and not yet filed under their own keys. They hide the filed ones.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::keyed::{Batch, Key, Order};
use crate::layout::journal_of;

/// sled keeps every page that a filing touches in memory until its end, and commits wait for it.
const MAX_ROWS: usize = 1024;
/// It bounds the memory that is held here, and what opening has to read.
const MAX_COMMITTED_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Recent {
    rows: BTreeMap<Key, Option<Vec<u8>>>,
    committed_bytes: usize,
}

impl Recent {
    pub fn has_room_for(&self, batch: &Batch) -> bool {
        self.rows.len() + batch.len() <= MAX_ROWS && self.committed_bytes + size(batch) <= MAX_COMMITTED_BYTES
    }

    /// A journal's new row is joined to its last one, so that most journals are filed as one value.
    pub fn add(&mut self, batch: Batch) {
        self.committed_bytes += size(&batch);
        for (key, value) in batch {
            let last = journal_of(&key).and_then(|journal| self.rows.range_mut(journal).next_back());
            match (last, value) {
                (Some((earlier, Some(run))), Some(more)) if *earlier < key => run.extend(more),
                (_, value) => drop(self.rows.insert(key, value)),
            }
        }
    }

    /// The inner `None` is a row that has been removed.
    pub fn get(&self, key: &[u8]) -> Option<&Option<Vec<u8>>> {
        self.rows.get(key)
    }

    /// The rows of a range, with those of `filed` that they do not hide. Both are in the given order.
    pub fn over<'a, V: 'a, E: 'a>(
        &'a self,
        filed: impl Iterator<Item = Result<(Key, V), E>> + 'a,
        read: impl Fn(&[u8], V) -> Result<Vec<u8>, E> + 'a,
        (range, order): (Range<Key>, Order),
    ) -> impl Iterator<Item = Result<(Key, Vec<u8>), E>> + 'a {
        let mut recent = order.of(self.rows.range(range)).peekable();
        let mut filed = filed.peekable();
        std::iter::from_fn(move || {
            loop {
                let is_next = |(key, _): &(&Key, _)| match filed.peek() {
                    Some(Ok((other, _))) if order == Order::Rising => *key <= other,
                    Some(Ok((other, _))) => *key >= other,
                    other => other.is_none(),
                };
                let Some((key, value)) = recent.next_if(is_next) else {
                    return Some(filed.next()?.and_then(|(key, value)| read(&key, value).map(|value| (key, value))));
                };
                filed.next_if(|row| row.as_ref().is_ok_and(|(other, _)| other == key));
                if let Some(value) = value {
                    return Some(Ok((key.clone(), value.clone())));
                }
            }
        })
    }

    pub fn take(&mut self) -> impl Iterator<Item = (Key, Option<Vec<u8>>)> + use<> {
        std::mem::take(self).rows.into_iter()
    }
}

fn size(batch: &Batch) -> usize {
    batch.iter().map(|(key, value)| key.len() + value.as_ref().map_or(0, Vec::len)).sum()
}
