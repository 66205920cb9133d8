//! The words of notices and alerts.

use guildhall_config::{Notifier, Topic};
use guildhall_documents::Report;
use guildhall_locale::{Locale, Messages};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Notice, Occasion, State, TaskView};
use guildhall_tools::Post;

use super::alert_log::Alert;

static MESSAGES: Messages = Messages::new(&[include_str!("en.ftl")], &[include_str!("zh-CN.ftl")]);

pub fn alert_post(notifier: &Notifier, notice: &Notice, alert: &Alert, utc_offset: i32) -> Post {
    let locale = notifier.locale;
    let (event, headline) =
        if alert.cleared_at.is_some() { ("alert.cleared", "alert-cleared") } else { ("alert.fired", "alert-fired") };
    let link = format!("{}/dashboard", notifier.console);
    Post {
        report: Report::new(format!(
            "**{}**\n{}\n[{}]({link}){}",
            say(locale, headline, &[("name", &alert.name)]),
            quoted(&in_language(locale, &alert.text)),
            say(locale, "open-dashboard", &[]),
            repeat(locale, notice)
        )),
        event: event.into(),
        name: format!("alert-{}", notice.seq),
        at: notice.at,
        date: notice.at.date(utc_offset).chars().take(10).collect(),
        labels: [("alert".into(), alert.name.clone())].into(),
        link: Some(link),
        ..Post::default()
    }
}

/// `None` if it is not wanted, or is no news any more.
pub fn task_post(notifier: &Notifier, notice: &Notice, task: TaskView, utc_offset: i32) -> Option<Post> {
    let wants = |topic| notifier.topics.contains(&topic).then_some(());
    let locale = notifier.locale;
    let id = task.id.short();
    let (event, headline, detail) = match notice.about {
        Occasion::Gate(number) => {
            let gate = wants(Topic::Gate).and(task.gates.iter().find(|gate| gate.id.number() == number))?;
            (
                "gate.opened".into(),
                say(
                    locale,
                    "gate-opened",
                    &[("task", &id), ("kind", &gate.kind.to_string()), ("gate", &gate.id.short())],
                ),
                Some(&gate.reason),
            )
        }
        Occasion::Alert => return None,
        Occasion::End(state) => {
            let topic = match state {
                State::Completed => Topic::Completed,
                State::Cancelled => Topic::Cancelled,
                _ => Topic::Failed,
            };
            wants(Topic::End).or(wants(topic)).filter(|()| task.state == state)?;
            (format!("task.{state}"), say(locale, &format!("task-{state}"), &[("task", &id)]), task.error.as_ref())
        }
    };

    let detail = detail.map(|detail| format!("\n{}", quoted(&in_language(locale, detail)))).unwrap_or_default();
    let goal = say(locale, "goal", &[("goal", &quoted(task.title()))]);
    let (open, repeat) = (say(locale, "open-task", &[]), repeat(locale, notice));
    let link = format!("{}/tasks/{}", notifier.console, task.id);
    Some(Post {
        report: Report::new(format!("**{headline}**\n{goal}{detail}\n[{open}]({link}){repeat}")),
        event,
        name: format!("{id}-{}", notice.seq),
        at: notice.at,
        date: notice.at.date(utc_offset).chars().take(10).collect(),
        task: task.id,
        goal: excerpt(&task.goal, 300),
        scenario: task.scenario,
        target: task.target,
        labels: task.labels,
        link: Some(link),
    })
}

/// A goal must not be able to pass a link of its own off as ours.
fn quoted(text: &str) -> String {
    excerpt(text, 300).replace("](", "] (").replace("]:", "] :").replace('<', "＜")
}

fn repeat(locale: Locale, notice: &Notice) -> String {
    if notice.may_have_gone { format!("\n{}", say(locale, "may-be-a-repeat", &[])) } else { String::new() }
}

fn say(locale: Locale, id: &str, values: &[(&str, &str)]) -> String {
    let values: Vec<_> = values.iter().map(|(name, value)| (*name, (*value).into())).collect();
    MESSAGES.get(locale, id, &values).unwrap_or_else(|| id.into())
}

/// An operator who reads English keeps the commands that a message names.
fn in_language(locale: Locale, message: &str) -> String {
    if locale == Locale::English { message.into() } else { locale.translate(message) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_notice_is_translated() {
        assert_eq!(super::MESSAGES.faults(), Vec::<String>::new());
    }
}
