### Why a gate is open, and why a decision is refused.

## Amounts

tokens = { $n } tokens
one-token = 1 token
turns = { $n } turns
one-turn = 1 turn
tool-calls = { $n } tool calls
one-tool-call = 1 tool call
seconds = { $n } seconds
one-second = 1 second
minutes = { $n } minutes
hours = { $n } hours

## Budget gates

task-worked = the task has worked for its { $cause } ({ $cap })
task-made = the task has made its { $cause } ({ $cap })
step-used = step `{ $step }` has used its { $cause } ({ $cap })
next-call-over-cap = of { $cause_cap } ({ $cap }), { $cause_used } is used, and the next call may need up to { $cause_needed }
forecast-over-cap = step `{ $step }` has done { $n } of { $n_total } items. At that rate the rest will need about { $cause_needed }, and of { $cause_cap } ({ $cap }) { $cause_used } is used
takes-grant-at-least = that takes a grant of at least { $cause }
grant-holds-every-task = a grant holds for every task today

## Tool calls, questions and plans

step-wants-call = step `{ $step }` wants to call `{ $word }`
call-done-before = step `{ $step }` wants to call `{ $tool }`, and such work has been done before
call-refused-before = step `{ $step }` wants to call `{ $tool }`, which a person has refused for this item before
call-could-leak = step `{ $step }` wants to call `{ $tool }` with an address that it composed after the task had read private data, so see that the address holds none
step-question = step `{ $step }` has a question
plan-ready = the plan is ready
effect-uncertain = step `{ $step }` called `{ $tool }`, and nobody knows whether it took effect or still will

## Reviews

faults-after-revisions = the work still has faults after { $n } revisions
faults-after-one-revision = the work still has faults after 1 revision
table-faults-name-no = the table has faults that name no item
rejecting-does-every-item = rejecting does every item again, unless the comment names some
approving-goes-on-though = { $cause }, and approving goes on though `{ $step }` has failed
approving-skips = { $cause }, and approving skips { $cause_steps }
two-names = { $word }` and `{ $cause }
person-accepts-each-draft = a person accepts each draft of this scenario

## Publishing

ready-go = this is ready to go to { $channels }
ready-to-go-again = this is ready to go to { $channels }, and an earlier version has gone out
withdrew-approval-nothing-gone = { $person } withdrew the approval, and nothing has gone out
import-withdrew-approval = the import withdrew the approval
was-due-at-too = this was due at { $time }, and it is too late to send what is left unasked

## Blocked tasks

step-had-effect-now = step `{ $step }` has had an effect, and now asks for something other than its recorded call { $call }
trying-again-starts-step = trying again starts the step afresh
task-was-resumed-times = the task was resumed { $n } times, and each time the process died first
task-workspace-gone = the task's workspace { $path } is gone
put-back-link-new = put it back or link it to its new place, then approve
lacks-agent = this process has no agent for the role `{ $role }`
lacks-model = this process has no model for the role `{ $role }`
lacks-price = this process has no price for `{ $model }`, which a money cap needs
lacks-provider = this process has no provider `{ $name }`
lacks-tool = this process has no tool `{ $name }`
lacks-channel = this process has no working channel `{ $name }`
approve-from-program-configuration = approve from the program or with the configuration that has it
    .shown = have an admin add it to the configuration, then approve
picture-cannot-read = a picture cannot be read from the store: { $cause }

## Clauses that follow a gate's reason

the-item-is = the item is { $item }
have-items-done-again = to have items done again, name them in the comment, as in `{ $text }` or `{ $step }/all`
task-was-restored = the task was restored from a backup, and may have done this since, so check before you approve
node-fell-silent-if = its node fell silent, and if that is only paused or cut off, the call may still fire late
chose-stop-there = { $person } chose to stop there.
chose-to-stop-and-said = { $person } chose to stop there. They said: { $comment }

## A gate by its kind

variant-plan-gate = plan gate { $word }
variant-tool-gate = tool gate { $word }
variant-review-gate = review gate { $word }
variant-question-gate = question gate { $word }
variant-budget-gate = budget gate { $word }
variant-uncertain-effect-gate = uncertain_effect gate { $word }
variant-blocked-gate = blocked gate { $word }
variant-publish-gate = publish gate { $word }
variant-proposal-gate = proposal gate { $word }

## Refused decisions

gate-closed-been-decided = gate { $gate } is closed: it has been decided or withdrawn, and the first decision stands
no-gate = there is no gate { $gate }
no-gate-as-written = there is no gate `{ $text }`
command-gates-lists-open = `guildhall gates` lists the open ones
    .shown = the Inbox lists the open ones
that-is-a-task = that is a task
did-you-mean-gate = did you mean its gate { $gate }?
gate-wants-answer = this { $word } gate wants an answer
use-answer-gate-text = use `answer GATE TEXT` or `reject`
    .shown = write an answer, or say that there is none
gate-takes-no-answer = this { $word } gate takes no answer
use-approve-reject = use `approve` or `reject`
    .shown = approve it or reject it
gate-got-empty-answer = this { $word } gate got an empty answer
give-answer-text-use = give the answer's text, or use `reject`
    .shown = write the answer's text, or say that there is none
gate-cannot-skipped = this { $word } gate cannot be skipped
only-publish-gate-can = only a publish gate can
gate-nothing-edit = this { $word } gate has nothing to edit
edit-goes-plan-tool = an edit goes with a plan, a tool call or a draft
gate-got-empty-edit = this { $word } gate got an empty edit
give-whole-new-version = give the whole new version
gate-cannot-decided-whole = this { $word } gate cannot be decided for the whole task
goes-approving-tool-call = that goes with approving a tool call
gate-cannot-decided-later = this { $word } gate cannot be decided for a later time
time-goes-approving-publish = a time goes with approving a publish gate
gate-cannot-take-amount = this { $word } gate cannot take that amount
amount-above-0-goes = an amount above 0 goes with approving a budget gate
edited-plan-faulty = the edited plan is faulty: { $cause }
edit-faulty = the edit is faulty: { $cause }
mend-approve-again = mend it and approve again
gate-still-open = the gate is still open
no-draft-accept-yet = there is no draft to accept yet
reject-gives-one-more = `reject` gives one more round, and `approve --edit FILE` delivers your own text
    .shown = send it back for one more round, or write your own text and approve that
result-check-cannot-edited = the result of a check cannot be edited
approve-goes-on-spite = `approve` goes on in spite of it, and `reject` gives one more round
    .shown = approving goes on in spite of it, and sending it back gives one more round

## The time to publish

edit-cannot-have-time = an edit cannot have a time
approve-edit-first-give = approve the edit first, and give the time at the gate that follows
time-has-passed = { $n_year }-{ $n_month }-{ $day_and_time } has passed
give-later-time-none = give a later time, or none to publish now
time-more-than-days = that time is more than { $n } days away
give-earlier-one = give an earlier one
no-time = `{ $text }` is no time
write-20-00-8pm = write it as 20:00, 8pm, "tomorrow 08:00", "2026-03-01 20:00" or "in 2h"
just-passed = `{ $time }` has just passed
leave-time-out-publish = leave the time out to publish now, or write "tomorrow { $time }"
task-been-published-already = task { $task } has been published already
task-no-publication-waits = task { $task } has no publication that waits for its time
command-schedules-lists-those = `guildhall schedules` lists those that do
    .shown = the Schedules page lists those that do
