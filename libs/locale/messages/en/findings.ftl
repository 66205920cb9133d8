### What a look back or an audit finds, as a proposal's evidence gives it.

## The kinds of findings

finding-secret = leaked secret: { $cause }
finding-correction = a person's correction: { $cause }
finding-failed-call = failed call: { $cause }
finding-repeated-call = repeated call: { $cause }
finding-rejection = rejection: { $cause }
finding-retry = retry: { $cause }
finding-failed-step = failed step: { $cause }
finding-keeps-failing = a step that keeps failing: { $cause }
finding-overlap = overlapping roles: { $cause }
finding-unused-skills = unused skills: none of the last { $n } tasks was given { $skills }
finding-swollen = a swollen document: { $cause }
finding-stale = claims that no longer hold: in { $file }, { $cause }

## Where it was seen

seen-in = { $cause } (task { $cause_tasks })
seen-times = { $cause } ({ $n } times, task { $cause_tasks })
seen-with-role = { $cause } ({ $word }, task { $cause_tasks })
seen-with-role-times = { $cause } ({ $word }, { $n } times, task { $cause_tasks })
task-and-others = { $word }, task { $cause }

## A look back

secret-call-result = a secret was in the call or the result of { $call }
secret-goal-input = a secret was in the goal or an input
call-gave = { $word } { "{" }{ $arguments } gave: { $cause }.
call-gave-then = { $word } { "{" }{ $arguments } gave: { $cause }. Then { $mended } worked.
called-again = { $call } was called again, with the same result
call-had-made-again = a call had to be made again: { $cause }
reply-cut-off-by = a reply was cut off by `max_tokens`
sent-back = `{ $word }` sent it back: { $cause }
had-deliverable-changed = they had the deliverable changed: { $text }
refused-call = they refused a call of { $word }
they-refused-and-said = they refused a call of { $word }, and said: { $comment }
rejected-gate = they rejected it at a { $word } gate
they-rejected-and-said = they rejected it at a { $word } gate, and said: { $comment }
gate-changed = at a { $word } gate they changed it to { $text }
were-asked-said = they were asked “{ $text }”, and said: { $comment }

## An audit

failed-sent-back-tasks = it failed or was sent back in { $n } of { $n_tasks } `{ $scenario }` tasks, lastly for: { $cause }
planner-can-hardly-tell = a Planner can hardly tell `{ $other }` (“{ $text_other }”) from `{ $one }` (“{ $text }”)
document-swollen = { $word } has { $n } bytes; every prompt pays for it, and all documents together are cut to { $n_most }
prompt-bytes = the prompt of `{ $role }` has { $n } bytes
no-task-workspace = there is no task { $word } in this workspace
gate-not-open = gate { $word } is not open: { $cause }
says-but = it says “{ $text }”, but { $cause }
not-workspace = `{ $name }` is not in the workspace
program-not-installed = the program `{ $program }` is not installed
