//! `guildhall schedules`.

use guildhall::Task;
use guildhall::api::{ScheduleInfo, Timetable};
use guildhall_protocol::text::excerpt;

use crate::render::table;

pub fn text(timetable: &Timetable, nothing_runs: bool) -> String {
    let Timetable { schedules, publications, .. } = timetable;
    let schedule = |schedule: &ScheduleInfo| {
        let next = schedule.next_local.clone().unwrap_or(if schedule.enabled { "never" } else { "off" }.into());
        let last = schedule.runs.first().map(|run| format!("{} {}", run.task.short(), run.state)).unwrap_or_default();
        [
            schedule.name.clone(),
            schedule.scenario.clone(),
            schedule.cron.clone(),
            schedule.time_zone.clone(),
            next,
            last,
        ]
    };
    let publication = |task: &Task| {
        let time = task.waiting_on.as_deref().and_then(|waiting| waiting.rsplit(", ").next());
        [task.id.short(), time.unwrap_or_default().into(), excerpt(&task.goal, 60)]
    };
    let mut sections = vec![if schedules.is_empty() {
        "No schedule. Add [schedules.NAME] to guildhall.toml.".into()
    } else {
        table(["SCHEDULE", "SCENARIO", "CRON", "TIME ZONE", "NEXT", "LAST TASK"], schedules.iter().map(schedule))
    }];
    sections.extend(
        schedules.iter().filter_map(|each| Some(format!("{} cannot start: {}", each.name, each.fault.as_ref()?))),
    );
    if !publications.is_empty() {
        sections.push(table(["TASK", "GOES OUT", "GOAL"], publications.iter().map(publication)));
    }
    if nothing_runs && (!publications.is_empty() || schedules.iter().any(|schedule| schedule.enabled)) {
        sections.push("(None of this happens until `guildhall serve` runs.)".into());
    }
    sections.join("\n\n")
}
