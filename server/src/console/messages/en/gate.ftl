## Form

when = When, in { $zone } time (empty: now)
your-answer = Your answer
its-result = Its result, or a comment
comment = Comment
for-task = Let { $calls } run unasked for the rest of the task
admin-applies = This changes the configuration, so only an admin can apply it.
edit-plan = Edit the plan
edit-arguments = Edit the arguments
edit-draft = Edit the draft
plan-as-json = Add, remove or reorder steps, as JSON
edit-then-publish = Publishing shows you what your version would send, and asks again. Sending it back has the Writer go on from your version.
edit-then-approve = Approving takes your version. Rejecting has the agent go on from it.
no-time = That is no time. Give one such as 2026-03-01 20:00.
two-edits = Both a step's text and the JSON were changed. Make all changes in one of them.

## History

sent-back-by = { $name } sent the last version back.
edited-by = This is the version that { $name } edited.
changed-since-edit = What has changed since their own edit
what-changed = What has changed

## Gate

to-the-decision = Go to the decision ↓
approver-decides = An approver decides this.

## Outcome

decided-by = { $name } chose “{ $choice }”.
edit-was-taken = The edit was taken.
nothing-was-sent = Nothing was sent.
closed-undecided = This closed without a decision, since its task has moved on or ended.
next-gate = The task waits for another decision.
open-task = Open the task
typed-is-kept = This has closed, and what you had typed is kept here, to copy.

## Subject

result-to-judge = The result
no-draft-yet = There is no draft yet.
whole-draft = The whole draft, with its figures' sources
after-steps = , after { $steps }
look-at-channel = Look whether the message has reached { $channel }. If it has, running it again sends it twice.
failed-calls = Tool calls that failed
would-do = What it would do
objections = Objections
done-before = Done before:
no-definite-result = no definite result

## Inbox

inbox-about = Decisions that only a person may make, oldest first.
inbox-empty = Nothing waits for you
inbox-empty-about = When a task needs a decision, it shows here.
oldest-gates = Oldest gates
newer-gates = Newer gates

## Choices

gate-plan = Approve the plan
approve-plan = Approve
reject-plan = Reject and plan again
gate-tool = Allow this action
approve-tool = Approve
reject-tool = Reject
gate-review = Judge the draft
approve-review = Accept the draft
reject-review = Send it back once more
gate-question = Answer a question
answer-question = Answer
reject-question = There is no answer
gate-budget = Raise a limit
approve-budget = Grant
reject-budget = Stop the task
gate-uncertain_effect = Did this happen?
answer-uncertain_effect = It happened
approve-uncertain_effect = Run it again
reject-uncertain_effect = Do not run it again
gate-blocked = The task is blocked
approve-blocked = Try again
reject-blocked = Stop the task
gate-publish = Publish this?
approve-publish = Publish
reject-publish = Send it back to the Writer
skip-publish = Finish without publishing
gate-proposal = Apply this proposal?
approve-proposal = Apply
reject-proposal = Drop it
grant-max_turns = Turns to add
grant-max_tool_calls = Tool calls to add
grant-max_task_seconds = Seconds to add
grant-max_task_tokens = Tokens to add
grant-max_task_usd = US dollars to add
grant-max_daily_usd = US dollars to add for today
