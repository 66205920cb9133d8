//! `cancel` and `retry` for every task that has some labels.

use guildhall::api::{Cancel, ListTasks, Needs, Retry};
use guildhall::{Error, ErrorKind, Filter, Task};
use guildhall_server::link::Link;

use crate::args::Global;
use crate::session::Session;
use crate::{Exit, print, work};

type Labels = [(String, String)];

/// The newest go first, so that a queued task does not start in the place of one that was just cancelled.
pub async fn cancel(global: &Global, labels: &Labels) -> Result<Exit, Error> {
    let session = Session::begin(global, &Needs::Store).await?;
    let cancelling = async {
        let mut tally = Tally::default();
        for task in matching(&session.link, labels).await? {
            if task.state.has_ended() {
                tally.passed_over += 1;
                continue;
            }
            match session.link.call(Cancel { task: task.id.to_string() }).await {
                // It has ended since it was listed.
                Err(error) if error.kind() == ErrorKind::Conflict => tally.passed_over += 1,
                outcome => tally.add(&task, outcome)?,
            }
        }
        Ok::<_, Error>(tally)
    };
    let tally = Box::pin(cancelling).await;
    let closed = session.end().await;
    let tally = tally?;
    closed?;
    print::result(global, &tally.done, |_| tally.summary("Cancelled", "had ended already"))?;
    Ok(tally.exit())
}

/// The oldest go first. The retried tasks are then followed, as `resume` follows its tasks.
pub async fn retry(global: &Global, labels: &Labels) -> Result<Exit, Error> {
    let mut tally = Tally::default();
    let retry_each = async |link: &Link| {
        for task in matching(link, labels).await?.into_iter().rev() {
            if task.can_be_retried() {
                tally.add(&task, link.call(Retry { task: task.id.to_string() }).await)?;
            } else {
                tally.passed_over += 1;
            }
        }
        print::note(&tally.summary("Retried", "had nothing to retry"));
        Ok(tally.done.iter().map(|task| task.id).collect())
    };
    let followed = Box::pin(work::follow_many(global, retry_each)).await?;
    Ok(followed.max(tally.exit()))
}

/// All of them, the newest first.
async fn matching(link: &Link, labels: &Labels) -> Result<Vec<Task>, Error> {
    let filter = labels.iter().fold(Filter::default(), |filter, (name, value)| filter.label(name, value));
    link.call(ListTasks { filter, before: None, limit: usize::MAX }).await
}

/// What became of the matching tasks.
#[derive(Default)]
struct Tally {
    done: Vec<Task>,
    passed_over: usize,
    refused: usize,
}

impl Tally {
    /// A task's own refusal is reported, and the command goes on. A fault that every other task would meet ends it.
    fn add(&mut self, task: &Task, outcome: Result<Task, Error>) -> Result<(), Error> {
        match outcome {
            Ok(task) => self.done.push(task),
            Err(error)
                if matches!(error.kind(), ErrorKind::Store | ErrorKind::Unavailable | ErrorKind::Unauthorized) =>
            {
                print::note(&format!("Stopped at task {}, with {} done.", task.id.short(), self.done.len()));
                return Err(error);
            }
            Err(error) => {
                self.refused += 1;
                print::note(&format!("task {}: {}; {}", task.id.short(), error.message(), error.hint()));
            }
        }
        Ok(())
    }

    fn summary(&self, verb: &str, why_passed_over: &str) -> String {
        let all = self.done.len() + self.passed_over + self.refused;
        if all == 0 {
            return "No task matches.".into();
        }
        let mut text =
            format!("{verb} {} of {all} matching {}.", self.done.len(), if all == 1 { "task" } else { "tasks" });
        for (count, what) in [(self.passed_over, why_passed_over), (self.refused, "refused")] {
            if count > 0 {
                text += &format!(" {count} {what}.");
            }
        }
        text
    }

    fn exit(&self) -> Exit {
        if self.refused > 0 { Exit::Failed } else { Exit::Done }
    }
}
