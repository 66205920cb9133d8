### Submitting and changing tasks, and what a task says of itself.

## States

variant-pending = pending
variant-running = running
variant-in-review = in_review
variant-revising = revising
variant-approved = approved
variant-completed = completed
variant-failed = failed
variant-needs-human = needs_human
variant-cancelled = cancelled

## What a task waits for

turn-queue = its turn in the queue
time-published = its time to be published, { $time }
someone-resume-since-was = someone to resume it, since it was imported
free-slot-at-provider = a free slot at provider `{ $name }`
turn-under-rate-limit = its turn under the rate limit of `{ $model }`
answer-from-which-was = an answer from `{ $model }`, which was down

## How a task stands, and how it ended

cancelled-by = cancelled by { $person }
nobody-knows-whether-took = nobody knows whether `{ $tool }` { $text } took effect
message-was-being-sent = a message was being sent to { $channel }, and may have gone out
call-was-under-way = a call of `{ $tool }` was under way, and may have taken effect
task-failed = task { $word } failed: { $cause }
task-was = task { $word } was { $cause }
task-waits = task { $word } waits for { $cause }
task-is = task { $word } is { $cause }
see-log-board-retry = `guildhall log { $task }` shows what happened, `guildhall board { $task }` its work so far, and `guildhall retry { $task }` goes on from there
    .shown = the task's page shows what happened and its work so far, and Retry goes on from there
command-board-shows-work = `guildhall board { $task }` shows its work so far
    .shown = the task's page shows its work so far
command-gates-shows-what = `guildhall gates` shows what is being decided
    .shown = the Inbox shows what is being decided
command-withdraw-takes-approval = `guildhall withdraw { $task }` takes the approval back
    .shown = Withdraw takes the approval back
nothing-lost-command-resume = nothing is lost: `guildhall resume { $task }` carries it on
    .shown = nothing is lost
wait-for-it = wait for it
if-nothing-runs-command = if nothing runs it, `guildhall resume { $task }` carries it on
    .shown = { "" }
withheld-task-attachments = [Withheld: this task has attachments, which are for its owner, approvers and admins.]

## Steps that code adds

choose-scenario = Choose a scenario.
plan-work = Plan the work.
write-deliverable-goal-asks = Write the deliverable that the goal asks for.
trace-draft-figures = Trace the draft's figures.
check-lengths-sections-words = Check lengths, sections and words.
review-draft = Review the draft.
show-person-what-will = Show a person what will go out, and send it once they approve.

## Notes on figures

typed-by = typed by { $person }
typed-by-and = typed by { $person }, and { $cause }
from-model-reading-picture = from a model's reading of the picture { $name }
read-from-picture-and = from a model's reading of the picture { $name }, and { $cause }
from-model-reading-pictures = from a model's reading of { $n } pictures
read-from-pictures-and = from a model's reading of { $n } pictures, and { $cause }
cell-has = row { $row }, column { $column } has { $cause }
its-source-has = its source has { $cause }

## Submitting

goal-empty = the goal is empty
say-what-team-should = say what the team should deliver, such as "Summarise notes.md"
goal-too-large = the goal cannot be larger than 1 MB
task-too-large = the goal, the inputs and the labels cannot be larger than 1 MB
schema-too-large = the schema cannot be larger than 1 MB
comment-too-large = a comment, an answer or an edit cannot be larger than 1 MB
file-too-large = the file cannot be larger than 1 MB
attach-long-texts-files = attach long texts as files
there-are-too-many = there are too many inputs, labels and attachments
give-at-most = give at most { $n }
name-input-label-attachment = the name of an input, a label or an attachment is empty or too long
give-each-name-1 = give each a name of 1 to { $n } bytes
cannot-name-attachment = { $name } cannot name an attachment
use-file-name-without = use a file name without a folder
attachments-are-larger = the attachments are larger than 64 MB
put-large-files-into = put large files into the workspace
idempotency-key-empty-too = the idempotency key is empty or too long
give-one-1-bytes = give one of 1 to { $n } bytes, such as a UUID
key-of-purged-task = the idempotency key was used for task { $task }, which has been purged
key-of-other-task = the idempotency key was used for task { $task }, which differs
use-new-key-new = use a new key for a new task
    .shown = load the page again to start another
schema-faulty = the schema is faulty: { $fault }
give-json-schema = give a JSON Schema
scenario-no-sample = the scenario `{ $name }` has no sample
give-goal-inputs-your = give a goal and inputs of your own
scenario-no-plan-confirm = the scenario `{ $name }` has no plan to confirm
leave-out-use-scenario = leave that out, or use a scenario with a Planner, such as `report`
scenario-no-target = the scenario `{ $name }` has no target `{ $target }`
none-leave-out = it has none: leave it out
queue-full-tasks-wait = the queue is full: { $n } tasks wait for their turn
try-again-later-raise = try again later, or raise `max_waiting` in [queue]

## Inputs

input-cannot = the input `{ $name }` cannot be `{ $text }`
give-number-such-1234 = give a number such as 1234.5, with no comma and no unit
give-whole-number = give a whole number such as 1200, with no comma and no unit
give-true-false = give true or false
give-date-year-first = give a date with its year first, such as 2026-03-01
scenario-no-input = the scenario `{ $name }` has no input `{ $input }`
inputs-are = its inputs are: { $names }
input-given-twice = the input `{ $name }` is given twice
give-once = give it once
scenario-needs = the scenario `{ $name }` needs { $inputs }
give-each-input = give each as an input, such as --input { $name }=…
    .shown = fill in each
did-you-mean = did you mean `{ $name }`?
use-one = use one of: { $names }

## Cancelling, retrying, revising and forking

task-ended-already = task { $task } has ended already, as { $cause }
nothing-cancel = there is nothing to cancel
cannot-retry = task { $task } is { $cause }, and only a failed task can be retried, or one with failed items
command-revise-text-asks = `guildhall revise { $task } TEXT` asks for a change
    .shown = Revise asks for a change
command-fork-at-seq = `guildhall fork { $task } --at SEQ` goes on from a point before the cancel
    .shown = Fork goes on from a point before the cancel
command-gates-shows-what-waits = `guildhall gates` shows what it waits for
    .shown = the Inbox shows what it waits for
command-resume-carries = `guildhall resume { $task }` carries it on
    .shown = { "" }
cannot-revise = task { $task } is { $cause }, and only a completed task can be revised
command-show-says-what = `guildhall show { $task }` says what it needs
    .shown = the task's page says what it needs
task-positions-1-not = task { $task } has the positions 1 to { $n }, and not { $position }
command-log-shows-them = `guildhall log { $task }` shows them
    .shown = the task's journal shows them
there-task-worked-folder = there the task worked in a folder of its own, which a fork cannot share
fork-at-1-use = fork it with --at 1, or use `retry` or `revise`
    .shown = fork it at position 1, or use Retry or Revise
task-uses-role-no = the task uses a role that is no longer configured
add-role-again = add the role again
node-runs-task-not = the node that runs the task has not answered through it

## Looking things up

no-task = there is no task { $task }
command-list-shows-tasks = `guildhall list` shows the tasks of this data directory
    .shown = the Tasks page lists the tasks
not-id = `{ $text }` is not an id
several-tasks-end = several tasks end in `{ $text }`
give-more-id = give more of the id
task-no-record = task { $task } has no record { $number }
command-log-shows-records = `guildhall log { $task }` shows its records
    .shown = the task's journal shows its records
task-no-key = task { $task } has no key `{ $text }`
blackboard-empty = its blackboard is empty
task-no-such-picture = task { $task } has no such picture
take-id-from-task = take its id from the task's `unverified_notes`
    .shown = open it from the task's page
task-no-file-you = task { $task } has no file `{ $text }` for you
take-name-from-task = take its name from the task's `enclosures`
    .shown = open it from the task's page
task-no-attachment = task { $task } has no attachment `{ $text }`
take-name-from-task-attachments = take its name from the task's `attachments`
    .shown = open it from the task's page
cannot-make-file = cannot make the { $format } file: { $cause }
choose-another-format = choose another format
task-no = task { $word } is no { $kinds }
name-one = name one that is
command-list-shows-tasks-their = `guildhall list` shows the tasks with their scenarios
    .shown = the Tasks page shows the tasks with their scenarios
message-may-have-arrived = nobody knows whether the message to { $channel } arrived
