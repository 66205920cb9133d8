//! Writing an export.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use futures::channel::mpsc;
use futures::{SinkExt, Stream, StreamExt, TryStreamExt, stream};
use guildhall_protocol::{Blob, Bytes, Error, ErrorKind, Event, FORMAT, Pinned, TaskId};
use serde::Serialize;

use super::Archive;
use super::lines::Mark;
use crate::engine::Accounts;
use crate::tasks::Tasks;

const PIECE_BYTES: usize = 64 << 10;

pub async fn write_export(pieces: impl Stream<Item = Result<Vec<u8>, Error>>, mut to: impl Write) -> Result<(), Error> {
    let unwritten =
        |error| Error::new(ErrorKind::Store, format!("cannot write the export: {error}"), "check where it goes");
    pieces.try_for_each(|piece| std::future::ready(to.write_all(&piece).map_err(unwritten))).await?;
    to.flush().map_err(unwritten)
}

struct Lines {
    piece: Vec<u8>,
    count: usize,
    reader: mpsc::Sender<Result<Vec<u8>, Error>>,
}

impl Lines {
    async fn add(&mut self, line: &impl Serialize) {
        let _ = serde_json::to_writer(&mut self.piece, line);
        self.piece.push(b'\n');
        self.count += 1;
        if self.piece.len() >= PIECE_BYTES {
            let _ = self.reader.send(Ok(std::mem::take(&mut self.piece))).await;
        }
    }
}

impl Archive {
    pub fn export_all(&self) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send + use<> {
        self.clone().pieces(None)
    }

    /// One task, with as much of its journal as `tasks` shows.
    pub fn export_task(&self, tasks: &Tasks, id: TaskId) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send + use<> {
        Self { tasks: tasks.clone(), ..self.clone() }.pieces(Some(id))
    }

    fn pieces(self, only: Option<TaskId>) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send + use<> {
        let (reader, pieces) = mpsc::channel(0);
        let writing = async move {
            let mut lines = Lines { piece: Vec::new(), count: 0, reader };
            let last = self.write_lines(only, &mut lines).await.map(|()| lines.piece);
            let _ = lines.reader.send(last).await;
        };
        stream::select(pieces, stream::once(writing).filter_map(|()| std::future::ready(None)))
    }

    async fn write_lines(&self, only: Option<TaskId>, lines: &mut Lines) -> Result<(), Error> {
        let mut setups = BTreeSet::new();
        let mut tasks = 0;
        lines.add(&Mark::Export { format: FORMAT }).await;
        for id in if let Some(id) = only { vec![id] } else { self.tasks.all_ids().await? } {
            let mut records = self.tasks.records(id).await?;
            // The task has been purged meanwhile.
            if records.is_empty() {
                continue;
            }
            // The import adds it again, so a store that was only moved exports what it was given.
            records.pop_if(|last| last.event == Event::Restored);
            let pinned: Vec<Pinned> =
                records.iter_mut().filter_map(|record| record.event.pinned_mut().cloned()).collect();
            for Pinned { version, setup } in pinned {
                if setups.insert(version.clone()) {
                    lines.add(&Mark::Setup { version, setup }).await;
                }
            }
            let blobs = records.iter().flat_map(|record| record.event.blobs());
            let blobs: BTreeMap<&str, &Blob> = blobs.map(|blob| (blob.hash(), blob)).collect();
            if !self.write_blobs(id, blobs.into_values().collect(), lines).await? {
                continue;
            }
            lines.add(&Mark::Task { id, records: records.len() }).await;
            for record in &records {
                lines.add(record).await;
            }
            tasks += 1;
        }
        let before = lines.count;
        if only.is_none() {
            self.write_the_rest(lines).await?;
        }
        let others = lines.count - before;
        lines.add(&Mark::End { tasks, others }).await;
        Ok(())
    }

    /// Returns false, having written nothing, if the task has been purged meanwhile.
    async fn write_blobs(&self, id: TaskId, blobs: Vec<&Blob>, lines: &mut Lines) -> Result<bool, Error> {
        let mut contents = Vec::new();
        for blob in blobs {
            match self.engine.blackboard().content(id, blob).await {
                Ok(content) => contents.push(Bytes(content)),
                Err(_) if self.engine.store().task(id).await?.is_none() => return Ok(false),
                Err(error) => return Err(error.into()),
            }
        }
        for content in contents {
            lines.add(&Mark::Blob { content }).await;
        }
        Ok(true)
    }

    async fn write_the_rest(&self, lines: &mut Lines) -> Result<(), Error> {
        let mut accounts = Accounts::ended(&self.engine);
        while let Some(account) = accounts.next().await? {
            if account.is_purged {
                lines.add(&Mark::Account { account: account.into() }).await;
            }
        }
        // A key that is made meanwhile may be named by one that is read later, so keys are listed until none is new.
        let mut written = BTreeSet::new();
        loop {
            let mut keys = self.engine.store().shared_keys().await?;
            keys.retain(|key| !guildhall_blackboard::is_setup_key(key) && written.insert(key.clone()));
            if keys.is_empty() {
                break;
            }
            for key in keys {
                let versions =
                    self.engine.store().shared(&key).await?.into_iter().map(|value| Bytes(value.into())).collect();
                lines.add(&Mark::Shared { key, versions }).await;
            }
        }
        let day = self.engine.now().day();
        lines.add(&Mark::Day { day, ledger: self.engine.store().day(day).await? }).await;
        Ok(())
    }
}
