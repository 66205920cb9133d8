//! Reading an export.

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_blackboard::{DayLedger, StoreError, pin};
use guildhall_protocol::{Account, Blob, Bytes, Day, Error, Event, FORMAT, Pinned, Record, TaskId};

use super::lines::Mark;

#[derive(Default)]
pub struct Parsed {
    pub tasks: BTreeMap<TaskId, Vec<Record>>,
    pub setups: BTreeMap<String, Pinned>,
    pub accounts: Vec<Account>,
    pub shared: BTreeMap<String, Vec<Bytes>>,
    pub days: Vec<(Day, DayLedger)>,
}

/// Reads one export, or several in a row.
pub fn parse(export: &str, is_readable: impl Fn(&str, &[u8]) -> bool) -> Result<Parsed, Error> {
    let faulty = |line: usize, fault: &str| {
        Error::invalid(format!("line {line} of the export {fault}"), "export it again; nothing was imported")
    };
    let cut_short = || Error::invalid("the export is empty or cut short", "export it again; nothing was imported");
    let mut lines = export.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let mut parsed = Parsed::default();
    let Parsed { tasks, setups, accounts, shared, days } = &mut parsed;
    let mut open = None;
    let mut blobs = BTreeMap::new();
    let mut others_read = 0;
    let mut has_ended = false;
    while let Some((line, number)) = lines.next() {
        let mark = serde_json::from_str(line).map_err(|error| {
            if error.is_eof() { cut_short() } else { faulty(number, &format!("is faulty: {error}")) }
        })?;
        others_read += usize::from(matches!(mark, Mark::Account { .. } | Mark::Shared { .. } | Mark::Day { .. }));
        match (mark, &mut open) {
            (Mark::Export { format }, None) if format > FORMAT => {
                let newer = Error::from(StoreError::Newer(format));
                return Err(Error::invalid(newer.message(), newer.hint()));
            }
            (Mark::Export { .. }, None) => open = Some(0),
            // Pinned anew, so that a name always stands for its content.
            (Mark::Setup { version, setup }, Some(_)) => {
                drop(setups.insert(version, pin(Arc::unwrap_or_clone(setup))?))
            }
            (Mark::Blob { content }, Some(_)) => {
                let blob = Blob::new(content.0);
                blobs.insert(blob.hash().to_owned(), blob);
            }
            (Mark::Task { id, records }, Some(count)) => {
                *count += 1;
                let mut journal = Vec::new();
                for seq in 1..=records.max(1) as u64 {
                    let (line, number) = lines.next().ok_or_else(cut_short)?;
                    let mut record: Record = serde_json::from_str(line).map_err(|error| {
                        if error.is_eof() { cut_short() } else { faulty(number, &format!("is no record: {error}")) }
                    })?;
                    if record.seq != seq || (seq == 1) != matches!(record.event, Event::Submitted { .. }) {
                        return Err(faulty(number, &format!("should be record {seq} of task {}", id.short())));
                    }
                    if let Some(pinned) = record.event.pinned_mut() {
                        *pinned = setups
                            .get(&pinned.version)
                            .cloned()
                            .ok_or_else(|| faulty(number, "names a missing configuration"))?;
                    }
                    for blob in record.event.blobs_mut().into_iter().filter(|blob| blob.content().is_none()) {
                        let found = blobs.get(blob.hash()).cloned();
                        *blob = found.ok_or_else(|| faulty(number, "names a missing attachment or result"))?;
                    }
                    journal.push(record);
                }
                tasks.insert(id, journal);
            }
            (Mark::Account { account }, Some(_)) if account.ended_at.is_some() => accounts.push(*account),
            (Mark::Shared { key, versions }, Some(_)) => {
                if guildhall_blackboard::is_setup_key(&key) || !versions.iter().all(|value| is_readable(&key, &value.0))
                {
                    return Err(faulty(number, "has a faulty part of the shared space"));
                }
                shared.insert(key, versions);
            }
            (Mark::Day { day, ledger }, Some(_)) => days.push((day, ledger)),
            (Mark::End { tasks, others }, Some(count)) if (tasks, others) == (*count, others_read) => {
                open = None;
                others_read = 0;
                has_ended = true;
            }
            _ => return Err(faulty(number, "is out of place")),
        }
    }
    if open.is_some() || !has_ended { Err(cut_short()) } else { Ok(parsed) }
}
