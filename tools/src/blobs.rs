//! A tool's way to the large content of its task: attachments, and the rows of results.

use std::sync::Arc;

use futures::future::BoxFuture;
use guildhall_protocol::Blob;

use crate::ToolError;

type Read = dyn Fn(Blob) -> BoxFuture<'static, Result<Arc<[u8]>, String>> + Send + Sync;

/// The default is that of a call outside any task, which has nothing stored.
#[derive(Clone, Default)]
pub struct Blobs(Option<Arc<Read>>);

impl Blobs {
    pub fn new(read: impl Fn(Blob) -> BoxFuture<'static, Result<Arc<[u8]>, String>> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(read)))
    }

    pub async fn read(&self, blob: &Blob) -> Result<Arc<[u8]>, String> {
        if let Some(content) = blob.content() {
            return Ok(content.clone());
        }
        let read = self.0.as_ref().ok_or("this call has no task to read that from")?;
        read(blob.clone()).await
    }

    /// For a thread of `spawn_blocking`.
    pub(crate) fn read_blocking(&self, blob: &Blob) -> Result<Arc<[u8]>, ToolError> {
        tokio::runtime::Handle::current().block_on(self.read(blob)).map_err(ToolError::failed)
    }
}
