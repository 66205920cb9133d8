## Chart

nothing-in-these-days = Nothing in these days.

## Dashboard

dashboard-about = Days are in UTC. Times are working time, without waits. Housekeeping counts only in the costs.
period = Period
days = { $count } days
success-rate = Success rate
out-of = of { $count }
median-time = Median time
open-gates = Open gates
oldest-gate = Oldest gate
where-tasks-fail = Where tasks fail
none-failed = None has failed in these days.
none-open = None is open.
costs = Costs
sum-by = Sum by
download-csv = Download as CSV
past-alerts = Past alerts
none-cleared = None has cleared yet.
no-alerts = None. Alerts are watched once an admin has configured them.
as-of = as of
has-cleared = { $name } has cleared
series-first-pass = first pass
series-revised = revised
series-failed = failed
series-cancelled = cancelled
series-p95 = 95th percentile
series-median = median
series-input = input
series-output = output
none = none
total-of-all = Total of all { $count }
total = Total

## Learning

learning-about = What the team has drawn from its tasks.
audit = Audit the set-up
look-back = Look back
proposals = Proposals
no-proposals = None. A change to a prompt, a tool or a policy waits here for a person.
lessons = Lessons
no-lessons = None. A look back draws them from the friction in the journals.
templates = Plan templates
no-templates = None. A look back keeps the plans that passed review.
drawn-from = From
kept-a-week = No task gets it. It can be brought back for a week.
forget = Forget
decide = Decide
open = Open
approved-by = Approved by { $name }
step-count =
    { $count ->
        [one] 1 step
       *[other] { $count } steps
    }
used-times =
    Used { $count ->
        [one] once
       *[other] { $count } times
    }
retired = Retired
retired-after = after

## New task

yes = Yes
no = No
optional = { $name } (optional)
no-choices = The choices could not be read, so type one.
see-other-scenarios = Other scenarios
fill-sample = Fill in the sample
goal = Goal
goal-hint = What should the team deliver?
deliver-as = Deliver as
attachments = Attachments
attachments-note = Documents and spreadsheets for this task, up to 64 MB together.
workspace = Workspace
default-workspace = The default
channels = Channels
publish-to = Publish to { $channel }, once a person approves
confirm-plan = Have a person approve the plan before it runs
more-options = More options
inputs = Inputs
inputs-note = One name=value on each line. Every agent sees them.
labels = Labels
labels-note = One name=value on each line. No model sees them.
priority = Priority
priority-note = In the queue, higher numbers go first.
start-task = Start the task
back = Back

## Submission

priority-faulty = The priority is not a whole number. Give one such as 0 or 5.
same-attachments = Two attachments are named `{ $name }`. Rename one.
form-unreadable = The form cannot be read ({ $fault }). Send it again.
given-twice = `{ $name }` is given twice. Give each line its own name.
no-value = The line `{ $line }` has no value. Write it as name=value.

## Scenarios

other-scenarios = Other
housekeeping = Housekeeping
scenarios-about = The kinds of work that the team knows.
new-scenario = New scenario
groups = Groups
search-scenarios = Search scenarios
no-scenario-matches = No scenario matches
show-all = Show all
publishes-to = Publishes to { $channels }, once a person approves.
not-set-up = An admin has yet to set this up.
its-steps = Its steps
start-named = Start { $name }
start = Start
edit = Edit
copy = Copy
name-of-new = Name of the new scenario
open-editor = Open the editor

## Schedules

schedules-about = What will go out, and what will start, by itself.
timed-publications = Timed publications
no-timed = None waits. Approve one with a time, and it shows here.
no-schedule = No schedule
no-schedule-about = An admin adds one to `guildhall.toml`, to start tasks at set times.
on = On
off = Off
next-run = Next:
missed-skip = Missed runs are skipped.
missed-all = Missed runs are all made up for.
missed-once = Missed runs are made up for once.
run-named = Run { $name } now
run-now = Run now
switch-off = Switch off
switch-on = Switch on
runs-failed =
    { $count ->
        [one] Its last run
       *[other] Its last { $count } runs
    } failed.
by-cron = By the cron pattern { $pattern }
from-to = { $first } to { $last }
daily = Every day at { $time }
weekly = Every { $days } at { $time }
monthly = On day { $day } of each month at { $time }
yearly =
    Each year on { $day } { $month ->
        [1] January
        [2] February
        [3] March
        [4] April
        [5] May
        [6] June
        [7] July
        [8] August
        [9] September
        [10] October
        [11] November
       *[12] December
    } at { $time }

## Tasks

all = All
load = { $running } running, { $queued } queued
new-task = New task
filter-by-state = Filter by state
search-hint = Words or a “phrase”
search-tasks = Search tasks
search = Search
no-tasks = No tasks yet
no-tasks-about = Give the team a goal, and watch it plan, gather, write and review.
no-task-matches = No task matches
older-tasks = Older tasks
unverified = { $count } unverified

## Names

weekday-sun = Sunday
weekday-mon = Monday
weekday-tue = Tuesday
weekday-wed = Wednesday
weekday-thu = Thursday
weekday-fri = Friday
weekday-sat = Saturday
proposal-open = Open
proposal-applied = Applied
proposal-dropped = Dropped
proposal-failed = Failed
proposal-rolled_back = Rolled back
proposal-forgotten = Forgotten
sum-role = Role
sum-model = Model
sum-scenario = Scenario
sum-label = Label
sum-task = Task
alert-failure_rate = Failure rate
alert-spending = Spending
alert-latency = Latency
alert-old_gate = Old gate
alert-provider = Provider
alert-mcp_server = MCP server
alert-disk = Disk
alert-configuration = Configuration
alert-rollout = Rollout
