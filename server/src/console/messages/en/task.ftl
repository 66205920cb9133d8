## Board

keys = Keys
no-keys = No keys yet.
version-number = Version { $number }
nothing-written = Nothing is written here yet.
grade-a = Grade A: seen at first hand
grade-b = Grade B: derived from the task's material
grade-c = Grade C: general knowledge
grade-d = Grade D: made with information missing
written-by = by { $name }
changes-since = Changes since version { $number }
text = Text

## Cost

cost = Cost
money = Money
tokens = Tokens
model-calls = Model calls
tool-calls = Tool calls
revisions = Revisions
elapsed = Elapsed
step = Step
no-prices = Its models are free, or have no price in the configuration.
estimate = ~ is an estimate. { $count } of the tokens are the worst case of calls that reported no usage, such as one that was cancelled.

## Draft

unsourced =
    { $count ->
        [one] 1 figure
       *[other] { $count } figures
    } without a source:
read-from-pictures =
    { $count ->
        [one] 1 figure
       *[other] { $count } figures
    } that a model read from a picture, which code cannot check:
record-number = Record { $number }
open-attachment = Open { $name }
download = Download
chart-number = Chart { $number }

## Gist

line-call = Call
line-submitted = Submitted
line-gate = Gate
line-decision = Decision
line-sent-back = Sent back
line-fault = Fault
line-board = Board
line-item = Item
line-state = State
line-note = Note
line-model = Model
line-tool = Tool
line-read = Read
line-waiting = Waiting
line-message = Message
with-an-edit = , with an edit
retried-by = retried by { $name }
raised-to = { $cap } raised to { $amount }
withdrawn-by = { $name } withdrew the approval to publish
planning-again = planning again, because { $reason }
recovering = the process had died; recovering
wrote = wrote { $keys }
failed-because = failed: { $reason }
took-over =
    took over { $count ->
        [one] 1 finished step
       *[other] { $count } finished steps
    } from its parent
ignored = a message that came late or twice was ignored
suspended = suspended
routed = goes on as { $scenario }
listed =
    has { $count ->
        [one] 1 item
       *[other] { $count } items
    }
items-reopened =
    does { $count ->
        [one] 1 item
       *[other] { $count } items
    } again
skipped = skipped
entered = works in { $folder } from here on
restarted = starts afresh
withdrew-gate = gate { $number } withdrawn
too-late = the time to publish passed too long ago
restored = restored from an export, so each effectful call goes to a person
reconnected = the database is back
retried = is retried
forked = forked here from task { $task }
reconfigured = now under configuration { $number }
another-attempt = another attempt
calls-tools = calls { $tools }
assigned-with-skills = assigned to the { $role }, with the skills { $skills }
assigned = assigned to the { $role }
assigned-with-objections = assigned to the { $role }, with objections
replied = the { $role } replied: { $reply }
told-to-stop = told to stop
stopped = stopped
a-plan =
    a plan of { $count ->
        [one] 1 step
       *[other] { $count } steps
    }
a-list =
    a list of { $count ->
        [one] 1 item
       *[other] { $count } items
    }
a-dry-run =
    a dry run of { $count ->
        [one] 1 message
       *[other] { $count } messages
    }
send-back = send back: { $objections }

## Graph

items-finished = { $finished } of { $total }
items-with-failed = { $finished } · { $failed } failed
what-steps-do = What each step does

## Task

overview = Overview
timeline = Timeline
blackboard = Blackboard
items-failed =
    { $count ->
        [one] 1 item
       *[other] { $count } items
    } failed. A retry does only those again.
waits-for = It waits for { $what }.
change-asked = Revision: { $change }
this-task = This task
config-version = configuration { $number }
priority-is = priority { $number }

## Overview

has-newer = This task has a newer version.
open-newest = Open the newest
plan = Plan
draft-number = Draft { $number }
deliverable = Deliverable
ended-unwritten = The task ended before anything was written.
not-written-yet = Nothing is written yet. The text appears here as the Writer works.
approved-and-ended = This draft was approved. The task ended before publishing was complete.
approved-draft = This draft is approved.
draft-at-end = The task ended before this draft was delivered.
draft-in-work = This draft is not final yet.
original = The original
fork-of = Fork of { $task }
versions = Versions
given = Given

## Publication

to-channel = To { $channel }
exactly = Exactly what is sent
sent-to = Sent to { $channel }
goes-out = Goes out { $time }
being-sent = Being sent…
published = Published
published-in-part = Published in part
not-published = Finished without publishing

## Record

settings-and-tools =
    Settings, and { $count ->
        [one] 1 tool
       *[other] { $count } tools
    } on offer
settings = Settings
reply-schema = Schema of the reply
arguments-of = Arguments of { $tool }
reply-cut = Reply, cut off
reply = Reply
it-calls = It calls { $tool }
error = Error
result = Result
as-stored = The record, as it is stored
as-edited = As a person changed them
no-result = No result
fork-from-here = Fork from here

## Timeline

only-step = Only the step { $step }.
open-record = Open this record
nothing-recorded = Nothing is recorded here yet.
later-records = Later records

## Task commands

retry = Retry
resume = Resume
revise = Revise
what-differs = What should be different?
revise-about = A new task starts from this one's findings and deliverable.
start-revision = Start the revision
fork = Fork
start-again-from = Start again from
fork-about = A new task keeps the work up to there, and goes on under today's configuration.
start-fork = Start the fork
cancel = Cancel
cancel-about = End this task? Its work so far is kept.
cancel-too-late = A message that is being sent cannot be stopped.
cancel-task = Cancel the task
after-step = After { $step } (record { $number })
the-beginning = The beginning
withdraw-named = Withdraw the approval of { $task }
withdraw = Withdraw

## Names

standing-pending = to do
standing-running = running
standing-waiting = waiting
standing-needs_human = needs you
standing-stopped = stopped
standing-done = done
standing-failed = failed
decided-approve = approved by { $name }
decided-reject = rejected by { $name }
decided-answer = answered by { $name }
decided-skip = finished without publishing by { $name }
speaker-system = System
speaker-user = User
speaker-assistant = Assistant
speaker-tool = Tool
argument-text = text
argument-content = content
argument-path = path
argument-subject = subject
argument-to = to
argument-files = files
