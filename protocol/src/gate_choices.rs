//! What a person can decide at each kind of gate, and the words for it.
//!
//! Invariant: [`GateKind::choices`] is the only table of either. The Coordinator checks a decision against it, and the
//! command line words its questions from it. The console offers the same choices, in its reader's language.

use crate::{Choice, Gate, GateKind};

/// The choices at one kind of gate.
#[derive(Clone, Copy, Debug)]
pub struct Choices {
    pub shows: Shows,
    /// `None` if the gate cannot be approved.
    pub approve: Option<Wording>,
    /// `None` if the gate takes no answer.
    pub answer: Option<AnswerChoice>,
    pub reject: Wording,
    /// `None` if the task cannot go on without what the gate holds up.
    pub skip: Option<Wording>,
    /// What a person may give their own version of.
    pub editable: Option<Editable>,
    /// What else an approval may say.
    pub option: Option<ApprovalOption>,
}

/// The words for one choice.
#[derive(Clone, Copy, Debug)]
pub struct Wording {
    /// The text in the question on a terminal.
    pub prompt: &'static str,
    /// What the command does, as `guildhall gates` says it. [`Gate::effect_of`] fills `{grant}` in.
    effect: &'static str,
}

/// The choice of answering with a text.
#[derive(Clone, Copy, Debug)]
pub struct AnswerChoice {
    pub wording: Wording,
    /// The answer that is recorded if the person types none. `None` if they must type one.
    pub if_empty: Option<&'static str>,
}

/// The part of a gate's content that a person judges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shows {
    Plan,
    /// A tool's name and arguments.
    Call,
    Draft,
    Question,
    /// What would go to each channel.
    Parcels,
    /// The gate's reason says it all, with the preview if there is one.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Editable {
    Plan,
    Arguments,
    Draft,
}

/// An optional field of an approving [`Decision`](crate::Decision).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApprovalOption {
    /// `for_task`: such calls run unasked from now on.
    ForTask,
    /// `amount`: how much to add to the cap.
    Amount,
    /// `publish_at`: when to publish.
    Time,
}

impl GateKind {
    #[doc(hidden)]
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    #[doc(hidden)]
    pub fn choices(self) -> Choices {
        match self {
            Self::Plan => Choices {
                shows: Shows::Plan,
                approve: Some(Wording { prompt: "run it", effect: "runs it; --edit FILE runs your own" }),
                answer: None,
                reject: Wording { prompt: "plan again", effect: "plans again; say why with --comment" },
                skip: None,
                editable: Some(Editable::Plan),
                option: None,
            },
            Self::Tool => Choices {
                shows: Shows::Call,
                approve: Some(Wording { prompt: "run it", effect: "runs it once; --edit changes it" }),
                answer: None,
                reject: Wording {
                    prompt: "refuse",
                    effect: "refuses it: a model goes on, and a step with none fails unless it is optional",
                },
                skip: None,
                editable: Some(Editable::Arguments),
                option: Some(ApprovalOption::ForTask),
            },
            Self::Review => Choices {
                shows: Shows::Draft,
                approve: Some(Wording {
                    prompt: "accept it as it is",
                    effect: "accepts it; --edit FILE gives your own draft or plan",
                }),
                answer: None,
                reject: Wording { prompt: "one more round", effect: "gives one more round" },
                skip: None,
                editable: Some(Editable::Draft),
                option: None,
            },
            Self::Question => Choices {
                shows: Shows::Question,
                approve: None,
                answer: Some(AnswerChoice {
                    wording: Wording { prompt: "Your answer", effect: "answers" },
                    if_empty: None,
                }),
                reject: Wording { prompt: "there is no answer", effect: "says that there is no answer" },
                skip: None,
                editable: None,
                option: None,
            },
            Self::Budget => Choices {
                shows: Shows::Nothing,
                approve: Some(Wording { prompt: "grant it", effect: "adds {grant}; --amount names another" }),
                answer: None,
                reject: Wording { prompt: "fail the task", effect: "fails the task, and keeps its work" },
                skip: None,
                editable: None,
                option: Some(ApprovalOption::Amount),
            },
            Self::UncertainEffect => Choices {
                shows: Shows::Call,
                approve: Some(Wording { prompt: "run it again", effect: "runs it again" }),
                answer: Some(AnswerChoice {
                    wording: Wording { prompt: "it happened", effect: "records that it happened" },
                    if_empty: Some("It happened."),
                }),
                reject: Wording { prompt: "do not run it again", effect: "does not run it again" },
                skip: None,
                editable: None,
                option: None,
            },
            Self::Blocked => Choices {
                shows: Shows::Nothing,
                approve: Some(Wording { prompt: "try again", effect: "tries again" }),
                answer: None,
                reject: Wording { prompt: "fail the task", effect: "fails the task" },
                skip: None,
                editable: None,
                option: None,
            },
            Self::Publish => Choices {
                shows: Shows::Parcels,
                approve: Some(Wording {
                    prompt: "publish it now",
                    effect: "publishes it; see also --at TIME and --edit FILE",
                }),
                answer: None,
                reject: Wording {
                    prompt: "back to the Writer",
                    effect: "sends it back to the Writer; say why with --comment",
                },
                skip: Some(Wording {
                    prompt: "finish without publishing",
                    effect: "completes the task without publishing",
                }),
                editable: Some(Editable::Draft),
                option: Some(ApprovalOption::Time),
            },
            Self::Proposal => Choices {
                shows: Shows::Nothing,
                approve: Some(Wording { prompt: "apply it", effect: "applies it" }),
                answer: None,
                reject: Wording { prompt: "drop it", effect: "drops it" },
                skip: None,
                editable: None,
                option: None,
            },
        }
    }
}

impl Gate {
    /// What a choice would do at this gate, or `None` if the gate does not offer it.
    #[doc(hidden)]
    pub fn effect_of(&self, choice: Choice) -> Option<String> {
        let choices = self.kind.choices();
        let wording = match choice {
            Choice::Approve => choices.approve?,
            Choice::Answer => choices.answer?.wording,
            Choice::Reject => choices.reject,
            Choice::Skip => choices.skip?,
        };
        if choice == Choice::Approve
            && let Some(covered) = self.for_task_covers()
        {
            return Some(format!("runs it; --edit changes it, and --for-task allows {covered} from now on"));
        }
        let grant = self.content["grant"].as_f64().unwrap_or_default();
        Some(wording.effect.replace("{grant}", &grant.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{GateId, TaskId, Trust};

    /// The kinds come from the schema, so that a new one is tested without being listed here.
    fn all_kinds() -> Vec<GateKind> {
        let schema = schemars::schema_for!(GateKind).to_value();
        let variants = schema["oneOf"].as_array().unwrap();
        variants.iter().map(|variant| serde_json::from_value(variant["const"].clone()).unwrap()).collect()
    }

    fn gate(kind: GateKind, content: Value) -> Gate {
        let task = TaskId::default();
        Gate { id: GateId::new(task, 1), task, step: None, kind, reason: String::new(), content }
    }

    #[test]
    fn each_kind_offers_a_way_on_and_only_one_with_an_approval_takes_an_edit_or_an_option() {
        for kind in all_kinds() {
            let choices = kind.choices();
            if choices.approve.is_none() {
                assert!(choices.answer.is_some(), "{kind}");
                assert_eq!((choices.editable, choices.option), (None, None), "{kind}");
            }
        }
    }

    #[test]
    fn the_effect_of_approving_names_the_flags_that_the_gate_takes() {
        for kind in all_kinds() {
            let choices = kind.choices();
            let effect = gate(kind, json!({"for_task": Trust::Tool})).effect_of(Choice::Approve).unwrap_or_default();
            let flags = [
                ("--edit", choices.editable.is_some()),
                ("--for-task", choices.option == Some(ApprovalOption::ForTask)),
                ("--amount", choices.option == Some(ApprovalOption::Amount)),
                ("--at", choices.option == Some(ApprovalOption::Time)),
            ];
            for (flag, is_taken) in flags {
                assert_eq!(effect.contains(flag), is_taken, "{flag} at a {kind} gate");
            }
        }
    }

    #[test]
    fn an_effect_has_the_particulars_of_its_gate() {
        let approving = |kind, content| gate(kind, content).effect_of(Choice::Approve).unwrap();

        assert_eq!(approving(GateKind::Budget, json!({"grant": 2.5})), "adds 2.5; --amount names another");
        assert_eq!(approving(GateKind::Tool, json!({"for_task": Trust::Never})), "runs it once; --edit changes it");
        assert_eq!(
            approving(GateKind::Tool, json!({"for_task": Trust::Only("example.com".into())})),
            "runs it; --edit changes it, and --for-task allows example.com from now on"
        );
    }

    #[test]
    fn a_choice_that_is_not_offered_has_no_effect() {
        assert_eq!(gate(GateKind::Question, json!({})).effect_of(Choice::Approve), None);
        assert_eq!(gate(GateKind::Plan, json!({})).effect_of(Choice::Answer), None);
    }
}
