//! Reading the ledger a page at a time, so that a long read holds up no commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use guildhall_blackboard::Store;
use guildhall_protocol::{Account, AccountPlace, Error, Millis, TaskId};

use super::Engine;

const READ_AT_ONCE: usize = 200;

/// The unfinished tasks, and then those that have ended, the latest first.
pub(crate) struct Accounts {
    store: Arc<dyn Store>,
    before: AccountPlace,
    since: Millis,
    page: std::vec::IntoIter<Account>,
    /// The unfinished tasks so far. One that ends meanwhile would come a second time.
    unfinished: BTreeSet<TaskId>,
}

impl Accounts {
    /// Leaves out the tasks that ended before this moment.
    pub fn since(engine: &Engine, since: Millis) -> Self {
        let before = (Account::UNFINISHED, TaskId::from_bytes([0xff; 16]));
        Self { store: engine.store().clone(), before, since, page: Default::default(), unfinished: BTreeSet::new() }
    }

    pub fn all(engine: &Engine) -> Self {
        Self::since(engine, Millis(0))
    }

    pub fn unfinished(engine: &Engine) -> Self {
        Self::since(engine, Account::UNFINISHED)
    }

    pub fn ended(engine: &Engine) -> Self {
        Self { before: (Account::UNFINISHED, TaskId::default()), ..Self::all(engine) }
    }

    pub async fn next(&mut self) -> Result<Option<Account>, Error> {
        loop {
            if self.page.len() == 0 {
                self.page = self.store.accounts(self.before, READ_AT_ONCE).await?.into_iter();
            }
            let Some(account) = self.page.next().filter(|account| account.place().0 >= self.since) else {
                return Ok(None);
            };
            self.before = account.place();
            let is_new = if account.ended_at.is_none() {
                self.unfinished.insert(account.task)
            } else {
                !self.unfinished.contains(&account.task)
            };
            if is_new {
                return Ok(Some(account));
            }
        }
    }
}
