## Diff

nothing-changed = Nothing changed.

## Layout

tasks = Tasks
inbox = Inbox
scenarios = Scenarios
schedules = Schedules
learning = Learning
dashboard = Dashboard
admin = Admin
no-answer = The server did not answer, so it is not known whether this was done. What you typed is kept, and sending it again does not do it twice.
page-moved = The page moved just then, so nothing was done. Look again, and then decide.
skip-to-content = Skip to the content
main-menu = Main
offline = The server does not answer. This page goes on when it is back.
times-are-in = Times are in { $zone }.
signed-in-as = Signed in as { $name }, { $role }
switch-theme = Switch light and dark
sign-out = Sign out
alerts-fire = { $count } alerts
stalled =
    { $count ->
        [one] One task waits
       *[other] { $count } tasks wait
    } for a model provider that is down or refuses. Nothing is lost.

## Problems

not-found = Not found
not-allowed = Not allowed
not-available = Not available now
not-done = That was not done
all-tasks = All tasks

## Prose

step-by-id = step `{ $id }`
step-by-name = step “{ $name }”
full-stop = .

## Session

signed-out = You are signed out. Sign in again in another tab, and then send this again.
sign-in = Sign in
token = Token
ask-for-token = Ask your admin for one.

## Titles

by-schedule = schedule { $name }
by-file = the files of { $name }
by-team = the team

## Words

held-up = Held up
time-in-zone = { $time }, { $zone } time
milliseconds = { $count } ms
seconds = { $count } s
minutes = { $minutes } min { $seconds } s
hours = { $hours } h { $minutes } min
tokens-estimated = at most { $count } tokens (estimated)
tokens-counted = { $count } tokens
only-the-start = This is the start of { $count } bytes.

## Names

comma = { ", " }
state-pending = Queued
state-running = Running
state-in_review = In review
state-revising = Revising
state-approved = Approved
state-completed = Completed
state-failed = Failed
state-needs_human = Needs you
state-cancelled = Cancelled
access-viewer = viewer
access-submitter = submitter
access-approver = approver
access-admin = admin
role-planner = planner
role-executor = executor
role-writer = writer
role-reviewer = reviewer
role-router = router
role-coordinator = coordinator
role-analyst = analyst
role-inspector = inspector
role-briefer = briefer
role-expert = expert
role-person = person
role-checker = checker
role-publisher = publisher
role-rules = rules
role-join = join
role-action = action
channel-customers = customers
channel-staff = staff
step-plan = plan
step-write = write
step-figures = figures
step-rules = rules
step-approval = approval
step-review = review
step-publish = publish
step-route = route
