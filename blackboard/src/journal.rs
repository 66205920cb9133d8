//! Journals as records, on top of a store that holds them as bytes.

use std::collections::HashMap;
use std::sync::Arc;

use guildhall_protocol::{Blob, Event, Pinned, Record, Seq, Setup, TaskId};
use parking_lot::Mutex;

use crate::codec::{Decoder, Encoder, from_bytes, to_bytes};
use crate::{Append, NodeId, Rows, Store, StoreError, Tail};

const RECORDS_AT_ONCE: usize = 1_000;

#[derive(Clone)]
pub struct Blackboard {
    store: Arc<dyn Store>,
    /// Setups known to be on disk, so that all tasks of one version share one copy.
    setups: Arc<Mutex<HashMap<String, Arc<Setup>>>>,
}

/// Names a setup by its content.
pub fn pin(setup: Setup) -> Result<Pinned, StoreError> {
    let version = blake3::hash(&to_bytes(&setup)?).to_hex()[..20].to_owned();
    Ok(Pinned { version, setup: Arc::new(setup) })
}

impl Blackboard {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self { store, setups: Arc::default() }
    }

    pub fn store(&self) -> &Arc<dyn Store> {
        &self.store
    }

    /// Puts a setup into the shared space. This comes before any record that names it.
    pub async fn keep(&self, pinned: &Pinned) -> Result<(), StoreError> {
        if !self.setups.lock().contains_key(&pinned.version) {
            // Being fenced means that it is there already.
            let _ = self.store.share(vec![(setup_key(&pinned.version), 0, to_bytes(&pinned.setup)?)]).await?;
            self.setups.lock().insert(pinned.version.clone(), pinned.setup.clone());
        }
        Ok(())
    }

    async fn setup(&self, version: &str) -> Result<Arc<Setup>, StoreError> {
        if let Some(setup) = self.setups.lock().get(version) {
            return Ok(setup.clone());
        }
        let stored = self.store.shared(&setup_key(version)).await?.pop();
        let setup =
            from_bytes(&stored.ok_or_else(|| StoreError::damaged(format!("configuration {version} is gone")))?)?;
        Ok(self.setups.lock().entry(version.into()).or_insert(setup).clone())
    }

    /// The content of a blob that the task's journal names.
    pub async fn content(&self, task: TaskId, blob: &Blob) -> Result<Arc<[u8]>, StoreError> {
        if let Some(content) = blob.content() {
            return Ok(content.clone());
        }
        let stored = self.store.blob(task, blob.hash()).await?;
        let missing = || StoreError::damaged(format!("an attachment or a result of task {} is gone", task.short()));
        stored.map(Into::into).ok_or_else(missing)
    }

    /// Has the blobs of `event` carry their content from the task `owner`, so that another task can store them too.
    pub async fn load_blobs(&self, owner: TaskId, event: &mut Event) -> Result<(), StoreError> {
        for blob in event.blobs_mut() {
            *blob = Blob::new(self.content(owner, blob).await?);
        }
        Ok(())
    }

    pub fn cursor(&self, task: TaskId) -> Cursor {
        Cursor {
            blackboard: self.clone(),
            task,
            epoch: 0,
            position: 0,
            holder: None,
            decoder: Decoder::default(),
            unread: None,
        }
    }
}

/// Whether this key of the shared space holds a setup, which travels with the journals that name it.
pub fn is_setup_key(key: &str) -> bool {
    key.starts_with(&setup_key(""))
}

fn setup_key(version: &str) -> String {
    format!("setup/{version}")
}

/// A reader's place in a journal.
pub struct Cursor {
    blackboard: Blackboard,
    task: TaskId,
    epoch: u32,
    position: Seq,
    holder: Option<NodeId>,
    decoder: Decoder,
    /// What the store last gave, and how many of its bytes have been decoded, unless all have.
    unread: Option<(Tail, usize)>,
}

impl Cursor {
    /// The records committed since the last read. A task that does not exist has none.
    pub async fn read(&mut self) -> Result<Vec<Record>, StoreError> {
        self.read_up_to(usize::MAX).await
    }

    /// The next of those records. Decoded, a long journal takes many times the memory that it does as bytes.
    pub async fn read_some(&mut self) -> Result<Vec<Record>, StoreError> {
        self.read_up_to(RECORDS_AT_ONCE).await
    }

    /// Whether the last read has left records for the next.
    pub fn has_more(&self) -> bool {
        self.unread.is_some()
    }

    /// Shows `visit` each record that [`Self::read`] would give, without holding them all.
    pub async fn read_each(&mut self, mut visit: impl FnMut(Record)) -> Result<(), StoreError> {
        loop {
            self.read_some().await?.into_iter().for_each(&mut visit);
            if !self.has_more() {
                return Ok(());
            }
        }
    }

    async fn read_up_to(&mut self, most: usize) -> Result<Vec<Record>, StoreError> {
        let unread = match self.unread.take() {
            Some(unread) => Some(unread),
            None => self.blackboard.store.tail(self.task, self.position).await?.map(|tail| (tail, 0)),
        };
        let Some((tail, start)) = unread else { return Ok(Vec::new()) };
        let known = self.decoder.known();
        let mut rest = &tail.frames[start..];
        let mut records = self.decoder.take(self.position, &mut rest, most)?;
        let (position, end) = (self.position + records.len() as Seq, tail.frames.len() - rest.len());
        if rest.is_empty() && position != tail.position {
            return Err(StoreError::damaged(format!("the journal of task {} has a gap", self.task.short())));
        }
        for pinned in records.iter_mut().filter_map(|record| record.event.pinned_mut()) {
            // The read may be tried again.
            pinned.setup = self.blackboard.setup(&pinned.version).await.inspect_err(|_| self.decoder.rewind(known))?;
        }
        (self.epoch, self.position, self.holder) = (tail.epoch, position, tail.holder);
        self.unread = (end < tail.frames.len()).then_some((tail, end));
        Ok(records)
    }

    /// Another node that held the task at the last read.
    pub fn holder(&self) -> Option<NodeId> {
        self.holder
    }

    /// A writer that goes on from here.
    pub fn into_journal(self) -> Journal {
        Journal { task: self.task, epoch: self.epoch, position: self.position, encoder: self.decoder.into_encoder() }
    }
}

/// The writing end of a journal.
pub struct Journal {
    task: TaskId,
    epoch: u32,
    position: Seq,
    encoder: Encoder,
}

impl Journal {
    pub fn new(task: TaskId) -> Self {
        Self { task, epoch: 0, position: 0, encoder: Encoder::default() }
    }

    pub fn position(&self) -> Seq {
        self.position
    }

    pub fn append(&mut self, records: &[Record], rows: Rows) -> Result<Append, StoreError> {
        let mut frames = Vec::new();
        for record in records {
            self.encoder.encode(record, &mut frames)?;
        }
        let blobs = records.iter().flat_map(|record| record.event.blobs());
        let blobs = blobs.filter_map(|blob| Some((blob.hash().to_owned(), blob.content()?.clone()))).collect();
        let after = self.position;
        self.position += records.len() as Seq;
        Ok(Append { task: self.task, epoch: self.epoch, after, position: self.position, frames, blobs, rows })
    }
}
