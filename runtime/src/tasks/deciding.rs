//! A person's decision, and the checks of it that the Coordinator cannot make.

use guildhall_config::check_size;
use guildhall_coordinator::machine::{self, Input};
use guildhall_protocol::{Choice, Decision, Error, ErrorKind, Gate, GateKind, Subject, TaskId};
use guildhall_tools::Schema;

use super::Tasks;

/// A gate's id, whole or short, as its task's and its number.
pub(crate) fn split_gate(written: &str) -> (&str, Option<u32>) {
    written.trim().split_once('.').map_or((written, None), |(task, number)| (task, number.parse().ok()))
}

impl Tasks {
    pub async fn decide(&self, written: &str, mut decision: Decision) -> Result<TaskId, Error> {
        let not_found = |hint: String| Error::new(ErrorKind::NotFound, format!("there is no gate `{written}`"), hint);
        let inbox = || not_found("`guildhall gates` lists the open ones".into());
        let (task, number) = split_gate(written);
        let task = self
            .id_of(task)
            .await
            .map_err(|error| if error.kind() == ErrorKind::NotFound { inbox() } else { error })?;
        let Some(number) = number else {
            let open = self.status(task).await?.gates.first().map(|gate| gate.id.short());
            return Err(
                open.map_or_else(inbox, |gate| not_found(format!("that is a task; did you mean its gate {gate}?")))
            );
        };
        for text in decision.comment.iter_mut().chain(&mut decision.edit) {
            check_size("a comment, an answer or an edit", text.len())?;
            *text = self.engine.secrets().mask(&*text);
        }
        let is_publication = |gate: &Gate| gate.id.number() == number && gate.kind == GateKind::Publish;
        if decision.edit.is_some() || self.status(task).await?.gates.iter().any(is_publication) {
            self.check_decision(&self.rebuild(task).await?, number, &decision).await?;
        }
        self.engine.coordinator().give(task, Input::Decide { gate: number, decision }).await?;
        Ok(task)
    }

    async fn check_decision(&self, task: &machine::Task, gate: u32, decision: &Decision) -> Result<(), Error> {
        // What goes back to an agent need not be finished.
        let Some(gate) = task.gate(gate).filter(|_| decision.decision != Choice::Reject) else { return Ok(()) };
        let publishes = decision.decision == Choice::Approve && gate.subject.kind() == GateKind::Publish;
        if let (Subject::Publish { parcels, .. }, true) = (&gate.subject, publishes) {
            self.engine.current_config().channels.check_ready(parcels.iter().map(|parcel| &parcel.channel))?;
        }
        let Some(edit) = &decision.edit else { return Ok(()) };
        // A person's own arguments or draft must fit the same schema as a model's.
        let schema = match &gate.subject {
            Subject::Tool { call, .. } => task.setup().tools.get(&call.tool).map(|tool| Schema::new(&tool.parameters)),
            Subject::Review { .. } | Subject::Publish { .. } => task.submission().schema.as_deref().map(Schema::parse),
            _ => None,
        };
        let mut checked = schema.map_or(Ok(()), |schema| schema?.check_text(edit).map(drop));
        if matches!(gate.subject, Subject::Review { .. } | Subject::Publish { .. }) {
            checked = checked.and_then(|()| guildhall_agents::check_edit(edit));
        }
        let briefing = gate.step.as_deref().and_then(|step| task.briefing(step));
        if let Some(mut briefing) = briefing.filter(|_| checked.is_ok() && publishes) {
            // The edit's own figures are checked only once it is the draft.
            briefing.figures = Default::default();
            let resources = self.engine.team().resources();
            let now = (task.id(), Default::default());
            checked = guildhall_agents::dry_run(&briefing, edit, &resources.channels, now, &self.blobs(task.id()))
                .await
                .map(drop);
        }
        checked.map_err(|fault| {
            Error::invalid(format!("the edit is faulty: {fault}"), "mend it and approve again; the gate is still open")
        })
    }
}
