## Actions

not-on-trial = Nothing was done, since version { $number } is no longer the one on trial. Look at the page again.
ends-rollout = This ends the rollout of version { $number }.
may-end-rollout = If the files change what version { $number } is trying, this ends its rollout. Otherwise the rollout goes on.
rollout-is-running = A rollout is running
go-ahead = Go ahead

## Editor

editor-about = What you change is stored on top of the files, as a new version that you can undo.
review-change = Review the change
overridden-by = Overridden by { $name }
what-it-replaced = What it replaced
review-again = Nothing is saved yet, since the change is no longer the one that you were shown. Look at it again.
name-is-taken = There is a scenario `{ $name }` already. Choose another name.

## Admin

configuration = Configuration
in-force = Version { $number } is in force. A task keeps the version that it began with.
reload = Reload the files
files-refused = The files were refused.
roll-back = Roll back
roll-back-about = New tasks get what version { $number } had.
see-the-change = See what would change
go-back-to = Go back to version { $number }
trial-ended = The trial of version { $number } is over.
overrides = Overrides
no-overrides = None. An edit made here is stored on top of the files, and shows in this list.
bring-back = Bring back
dropped = Dropped
drop = Drop
roles = Roles
tools = Tools

## Review

changes-nothing = That changes nothing. Change something first.
would-change = What would change
rollout-goes-on = The rollout of version { $number } goes on, with this change on both sides.
apply-and-end = Apply to all, and end the rollout
apply-to-all = Apply to all
roll-out = Roll out to
empty-prompt = The prompt is empty, so this role would work with no instructions.
someone = Someone
changed-meanwhile = { $name } has changed “{ $field }” since you opened this page. The lines above show what you would replace.
denied-but-needed = These scenarios use `{ $tool }`, and will fail or do without it: { $scenarios }.

## Rollout

on-trial = Version { $number } is on trial with { $percent }% of the new tasks that it covers
promote = Promote
measure = Measure
not-worse = It is not clearly worse so far.
too-few = Too few tasks have an outcome to tell.
no-outcomes = No task of these scenarios has had an outcome since the trial began.
rolls-back-itself = If it is clearly worse, it is rolled back by itself.
change-share = Change the share
covers-many = It covers { $count } scenarios.
covers = It covers these scenarios: { $scenarios }.
covers-nothing-used = None of them has run in the last { $days } days, so it may get no task.
does-not-cover = It does not reach those that have: { $scenarios }.
covers-share = They had { $covered } of the { $all } tasks of the last { $days } days.
percent-of-tasks = % of new tasks

## Versions

older-versions = Older versions
what-it-changed = What it changed
only-secrets = Nothing differs, but for any secret in the file.
going-back = What going back to it would change

## Names

version-state-in_force = In force
version-state-on_trial = On trial
version-state-replaced = Replaced
version-state-rolled_back = Rolled back
measure-first_pass_rate = First pass
measure-failure_rate = Failures
measure-cost_usd = Cost a task
measure-tokens = Tokens a task
measure-seconds = Time a task
editing-agents = The role { $name }
editing-scenarios = The scenario { $name }
editing-tools = The tool { $name }
editing-schedules = The schedule { $name }
field-prompt = Prompt
field-prompt-note = A scenario that gives this role a prompt of its own keeps that.
field-red_lines = More red lines
field-red_lines-note = One a line. They add to those of the files.
field-description = Description
field-description-note = What the Planner chooses it by.
field-model = Model
field-model-note = PROVIDER/MODEL, or a tier.
field-temperature = Temperature
field-temperature-note = The higher it is, the more its answers vary.
field-max_tokens = Most tokens of a reply
field-max_tokens-note = Left empty, the limit suits the model.
field-reasoning_effort = Reasoning effort
field-reasoning_effort-note = Left empty, it is the model's own default.
field-tools = Tools
field-tools-note = With commas between them. A name may end in *.
field-policy = Policy
field-policy-note = A stricter one also holds for tasks that have begun.
field-effect = Effect
field-effect-note = It decides what is done again after a crash.
field-enabled = Switched on
field-enabled-note = One that is off starts no task by itself.
field-toml = Its TOML
field-toml-note = An error names its line.
choice-auto = auto
choice-confirm = confirm
choice-deny = deny
choice-read_only = read_only
choice-idempotent = idempotent
choice-effectful = effectful
choice-true = yes
choice-false = no
choice-none = none
choice-minimal = minimal
choice-low = low
choice-medium = medium
choice-high = high
choice-xhigh = xhigh
choice-max = max
