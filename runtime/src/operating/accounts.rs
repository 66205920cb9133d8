//! Reading the ledger a page at a time, so that a long read holds up no commit.

use std::collections::BTreeSet;

use guildhall_protocol::{Account, AccountPlace, Error, Millis, TaskId};

use crate::hall::Guildhall;

const READ_AT_ONCE: usize = 200;

/// The unfinished tasks, and then those that have ended, the latest first.
pub(crate) struct Accounts {
    hall: Guildhall,
    before: AccountPlace,
    since: Millis,
    page: std::vec::IntoIter<Account>,
    /// One that ends meanwhile would come a second time.
    unfinished: BTreeSet<TaskId>,
}

impl Accounts {
    /// Without those that ended before this moment.
    pub fn since(hall: &Guildhall, since: Millis) -> Self {
        let before = (Account::UNFINISHED, TaskId::from_bytes([0xff; 16]));
        Self { hall: hall.clone(), before, since, page: Default::default(), unfinished: BTreeSet::new() }
    }

    pub fn all(hall: &Guildhall) -> Self {
        Self::since(hall, Millis(0))
    }

    pub fn unfinished(hall: &Guildhall) -> Self {
        Self::since(hall, Account::UNFINISHED)
    }

    pub fn ended(hall: &Guildhall) -> Self {
        Self { before: (Account::UNFINISHED, TaskId::default()), ..Self::all(hall) }
    }

    /// The next one that the handle's caller may see.
    pub async fn next_visible(&mut self) -> Result<Option<Account>, Error> {
        while let Some(account) = self.next().await? {
            if self.hall.sees_account(&account).await? {
                return Ok(Some(account));
            }
        }
        Ok(None)
    }

    pub async fn next(&mut self) -> Result<Option<Account>, Error> {
        loop {
            if self.page.len() == 0 {
                self.page = self.hall.store().accounts(self.before, READ_AT_ONCE).await?.into_iter();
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
