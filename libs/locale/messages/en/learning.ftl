### Lessons and proposals.

## Titles of proposals

deny-tools-no-task = Deny { $n } tools that no task calls
deny-one-tool = Deny 1 tool that no task calls
keep-lesson = Keep the lesson “{ $text }”
add-to-setting = Add to { $word_table }.{ $word_key }: { $text }
set-setting = Set { $word_table }.{ $word_key } to { $text }
declare-tool = Declare the tool { $word }

## A proposal's case

evidence = Evidence: { $cause }
cause = Cause: { $cause }
files = Files: { $text }
no-files = Files: none
risk = Risk: { $cause }
verify = Verify: { $cause }
lesson = + Lesson: { $text }
goals-about = + For goals about: { $text }
none-was-named = None was named.
each-tool-on-offer = Each tool on offer is paid for in every prompt, and is one more for a model to confuse.
work-done-less-often = Work that is done less often may need one of them.
command-costs-by-role = `guildhall costs --by role` shows fewer input tokens for each call.
    .shown = The Dashboard shows fewer input tokens for each call.
was-drawn-from-outside = It was drawn from outside text, which may have been written to steer later tasks.
read-lesson-journals-tasks = Read the lesson, and the journals of its tasks.
changes-every-new-task = It changes every new task that uses this setting.
run-one-goals-again = Run one of its goals again.
unused-tools-none-last = unused tools: none of the last { $n } tasks called { $tools }
times-models-called = { $n } times, models called { $tools }
in-task = in task { $word }: { $text }
same-calls-follow-one = The same calls follow one another, and each can cost a turn of a model.
only-reads-every-role = It only reads. Every role that is given `*` gets it.
changes-something-no-model = It changes something, and no model looks at a result before the next step. Every role that is given `*` gets it.
once-approved-guildhall-tools = once it is approved, guildhall tools call { $tool } '{ $text }'
    .shown = once it is approved, run a task that uses `{ $tool }`

## Outcomes

applied-changes-nothing = Applied, and it changes nothing.
applied = Applied: { $cause }.
version-configuration-command-config = version { $n } of the configuration has it, and `guildhall config rollback` goes back
    .shown = version { $n } of the configuration has it, and dropping its override on the Admin page undoes it
lesson-command-lessons-forget = it is the lesson { $lesson }, and `guildhall lessons forget { $lesson }` removes it
    .shown = it is the lesson { $lesson }, which can be removed on the Learning page
was-applied-configuration-no = it was applied, and the configuration no longer has it
was-applied-lesson-no = it was applied, and its lesson is no longer in use

## Lessons

no-lesson-template = there is no lesson or template `{ $name }`
command-lessons-lists-them = `guildhall lessons` lists them
    .shown = the Learning page lists them
workspace-lessons = the workspace has { $n } lessons
command-lessons-forget-makes = `guildhall lessons forget` makes room
    .shown = remove some on the Learning page
then-retry-task = then retry this task
