//! What an edit would do, shown before it is live.

use guildhall::ConfigStatus;
use guildhall::api::{ChangePreview, PreviewChange};
use guildhall_protocol::text::is_blank;
use maud::{Markup, html};

use super::editor::{self, Value};
use super::rollout;
use crate::Problem;
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::{diff, prose};

pub struct Review {
    pub preview: ChangePreview,
    /// Changes with all that the admin is shown, so that only a change that was seen is made.
    pub fingerprint: String,
}

impl Review {
    pub async fn of(visitor: &Visitor, edited: &[&Value]) -> Result<Self, Problem> {
        let set = edited.iter().map(|value| (value.key.clone(), value.typed.clone())).collect();
        let preview = visitor.run(PreviewChange { set, ..PreviewChange::default() }).await?;
        if preview.diff.is_empty() {
            return Err(Problem::invalid(t!(visitor, "changes-nothing"), ""));
        }
        let shown = format!("{} {}", preview.ends_trial, preview.diff);
        Ok(Self { preview, fingerprint: uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_OID, shown.as_bytes()).to_string() })
    }

    pub async fn card(
        &self,
        visitor: &Visitor,
        edited: &[&Value],
        status: &ConfigStatus,
        percent: f64,
    ) -> Result<Markup, Problem> {
        let preview = &self.preview;
        // A new scenario has no earlier tasks to be compared with.
        let is_new = edited.iter().any(|value| value.key.starts_with("scenarios.") && value.now.is_empty());
        let changes_tasks = !preview.scenarios.is_empty() && !is_new;
        let coverage = if changes_tasks {
            rollout::coverage(visitor, &preview.scenarios).await?
        } else {
            html! {}
        };
        Ok(html! {
            div.stack {
                input type="hidden" name="reviewed" value=(self.fingerprint);
                h2 { (t!(visitor, "would-change")) }
                (diff::of_configuration(visitor, &preview.diff))
                @for warning in self.warnings(visitor, edited, status) { p.notice.bad { (prose::with_code(&warning)) } }
                (coverage)
                @if let Some(trial) = preview.on_trial.filter(|_| !preview.ends_trial) {
                    p.notice { (t!(visitor, "rollout-goes-on", number = trial)) }
                }
                div.inline {
                    button.primary[!preview.ends_trial].danger[preview.ends_trial] name="do" value="apply" formnovalidate {
                        @if preview.ends_trial { (t!(visitor, "apply-and-end")) } @else { (t!(visitor, "apply-to-all")) }
                    }
                    @if changes_tasks && preview.on_trial.is_none() {
                        span.inline {
                            button name="do" value="roll_out" { (t!(visitor, "roll-out")) }
                        (rollout::share_field(visitor, percent))
                        }
                    }
                }
            }
        })
    }

    fn warnings(&self, visitor: &Visitor, edited: &[&Value], status: &ConfigStatus) -> Vec<String> {
        let mut warnings = Vec::new();
        for value in edited {
            if value.key.ends_with(".prompt") && is_blank(&value.typed) {
                warnings.push(t!(visitor, "empty-prompt"));
            }
            if value.was.trim() != value.now.trim() {
                let by = status
                    .overrides
                    .get(&value.key)
                    .map(|edit| edit.by.clone())
                    .unwrap_or_else(|| t!(visitor, "someone"));
                let field = editor::label_of(visitor, &value.key);
                warnings.push(t!(visitor, "changed-meanwhile", name = by, field = field));
            }
        }
        for (tool, scenarios) in &self.preview.denied {
            warnings.push(t!(
                visitor,
                "denied-but-needed",
                tool = tool,
                scenarios = rollout::titles(visitor, scenarios)
            ));
        }
        let ended = self.preview.on_trial.filter(|_| self.preview.ends_trial);
        warnings.extend(ended.map(|trial| t!(visitor, "ends-rollout", number = trial)));
        warnings
    }
}
