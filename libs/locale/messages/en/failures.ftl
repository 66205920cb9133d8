### Why a step fails, and what goes wrong with a model or its provider.

## Steps

step-failed = step `{ $step }` failed: { $cause }
job-was = { $cause } (Its job was: { $text })
no-step-left-could = no step is left that could write `{ $key }`
returned-plan = it returned a plan, which only a planning step may
returned-items = it returned items, which only a step with `for_each` may
returned-dry-run = it returned a dry run, which only a publishing step may
task-cannot-go = the task cannot go on as `{ $scenario }`
no-scenario-was-picked = no scenario was picked, and `{ $scenario }` cannot stand in
command-doctor-says-why = `guildhall doctor` says why
    .shown = the Scenarios page says why
coordinator-panicked-on-task = the Coordinator panicked on this task, which is a fault in Guildhall
agent-panicked = its agent panicked: { $fault }
it-panicked = it panicked: { $fault }
process-stopped = the process stopped
step-ended-first = its step ended first
halted-before-started = halted before it started
found-nothing-so-nothing = `{ $tool }` found nothing for { $text }, so there is nothing to write about
check-inputs = check the inputs
result-not-whole-path = its result is not the whole path of a folder
plan-cannot-work = the plan cannot work: { $reason }
person-refused-call = a person refused this call
did-not-run = it did not run.
refused-and-said = it did not run. They said: { $comment }
nobody-knows-whether-call = nobody knows whether this call took effect, and a person chose not to run it again.
not-again-and-said = nobody knows whether this call took effect, and a person chose not to run it again. They said: { $comment }
dropped-by = Dropped by { $person }.
dropped-and-said = Dropped by { $person }. They said: { $comment }
tool-not-one-role = the tool `{ $tool }` is not one of this role's
tool-changes-something-role = the tool `{ $tool }` changes something, and this role may only read
tool-sends-only-what = the tool `{ $tool }` sends only what a person has approved
do-not-call-again = do not call it again

## Items

item-used = the item has used its { $cause } ({ $cap })
agent-gave-something-other = its agent gave something other than an answer
first-items-have-all = its first { $n } items have all failed, so the others were not begun
the-last = the last: { $cause }
step-no-result = the step `{ $step }` has no result
step-which-lists-items = the step `{ $step }`, which lists its items, has failed: { $cause }
failed-step = it has failed in the step `{ $step }`: { $cause }
more-than-items = it has more than { $n } items, which is the limit
split-them-over-several = split them over several tasks
items-have-more = its items have more than { $n } MB
select-only-columns-needs = select only the columns it needs
table-answers-more = the table of its answers has more than { $n } MB
split-items-over-several = split the items over several tasks
step-gave-rows-no = the step `{ $step }` gave rows, and no JSON list at `{ $field }`
write-each = write `for_each = "{ $word }"`
step-results-none-named = the step `{ $step }` has the results { $names }, and none is named `{ $step }`, so it is unclear which lists the items
step-gave-neither-rows = the step `{ $step }` gave neither rows (up to { $n }) nor one JSON list
no-list-at-field = the step `{ $step }` gave neither rows (up to { $n }) nor one JSON list at `{ $field }`
make-query-give-schema = make it a query, or give it a `schema`

## Plans

plan-faulty = its plan is faulty: { $cause }
no-plan = it is no plan: { $cause }
plan-no-subtasks = the plan has no subtasks
plan-subtasks = the plan has { $n } subtasks
the-limit-is = the limit is { $n }
id-used-more = the id `{ $step }` is used more than once
unknown-role = `{ $step }` has the unknown role `{ $role }`
roles-are = the roles are { $roles }
no-description = `{ $step }` has no description
depends-on-which-not = `{ $step }` depends on `{ $other }`, which is not the id of a subtask
cycle-depends-on-keeps = a cycle in depends_on keeps these from starting: { $steps }
no-id = { $name } is no id
no-id-and-remedy = { $name } is no id: { $cause }
use-up-characters = use up to { $n } characters on one line, without `/`

## What code objects to in a draft

too-few-words = It has { $n } words, and needs at least { $n_least }.
too-many-words = It has { $n } words, and may have at most { $n_most }.
too-many-characters = It has { $n } characters, and may have at most { $n_most }.
needs-section-heading = It needs a section with the heading { $text }.
must-not-say = It must not say "{ $text }".
these-figures-have-no = These figures have no source. Copy the right ones from the findings, work them out with `calculate`, or leave them out.
code-compared-draft-sources = Code has compared the draft with its sources, and doubts these figures. The check may be mistaken: mend what is wrong, and keep what is right.
draft-figures-without-source = The draft has figures without a source, and the step `{ $step }` got no data. It must look again, in another way. If the data is not there, the draft must say so.
data-not-enough-write = The data is not enough to write from: { $text }
person-would-not-publish = A person would not publish this. Write it anew.
cannot-published = It cannot be published: { $cause }.

## A model's replies

model-gave-no-usable = the model gave no usable reply in { $n } tries
model-reply-cannot-used = the model's reply cannot be used: { $cause }
it-is-empty = it is empty
holds-no-json = it holds no JSON
json-malformed = its JSON is malformed: { $fault }
tool-call-json-malformed = its tool call or its JSON is malformed
ended-reason-so-may = it ended with the reason `{ $reason }`, and so may be unfinished
model-reply-was-cut = the model's reply was cut off again
raise-max-tokens-agents = raise `max_tokens` in [agents.{ $role }], or leave it out
ask-less-set-lower = ask for less, or set a lower `reasoning_effort` or another `model` in [agents.{ $role }]
model-keeps-writing-tool = the model keeps writing tool calls as text, so they never run
turn-tool-calls = turn tool calls on in its server, or name another `model` in [agents.{ $role }]
model-kept-repeating-same = the model kept repeating the same call of `{ $tool }`
give-model-larger-context = give the model a larger context, or the role fewer tools
provider-content-filter-stopped = the provider's content filter stopped the reply
model-refused-answer = the model refused to answer: { $said }
reword-goal-name-another = reword the goal, or name another model
reply-over-tool-calls = the reply has over { $n } tool calls
reply-broke-off = the reply broke off: { $cause }
block-no-start = a block has no start
no-stop-reason = it has no stop reason
no-finish-reason = it has no finish reason
no-last-line = it has no last line
no-last-event = it has no last event
nothing-came-longer = nothing came for longer than `timeout_seconds`
chunk-no-json = a chunk is no JSON: { $fault }
larger-than-64-mb = it is larger than 64 MB

## Providers

provider = provider `{ $name }`: { $cause }
of-model = { $word_provider }/{ $word_model }: { $cause }
provider-unreachable = cannot reach { $word } ({ $cause })
start-check-base-url = start it, or check `base_url`
stayed-silent-longer = { $word } stayed silent for longer than `timeout_seconds`
connection-broke = the connection to { $word } broke ({ $cause })
server-sent-web-page = the server sent a web page
check-base-url = check `base_url`
provider-answered = { $word } answered { $n }: { $said }
server-answered = the server answered { $n }: { $said }
account-out-credit = the account is out of credit ({ $text })
top-up = top it up
refused-api-key = { $place } refused the API key ({ $text })
api-key-holds-characters = the API key holds characters that no key has
check-it = check it
check-variable = check { $word }
set-api-key-env = set `api_key_env` in [providers.{ $name }]
account-no-quota-model = the account has no quota for this model, so turn billing on or name another model
check-account-may-use = check that the account may use this model, from this region and for this content
check-ollama-list-fetch = check `ollama list`, or fetch the model with `ollama pull`
    .shown = have an admin check that Ollama has fetched the model
check-model-name-base = check the model's name and `base_url`
check-provider-kind = check the provider's `kind`
name-model-can-call = name a model that can call tools
no-answer-came = no answer came
provider-answers-other-requests = the provider answers other requests, and keeps failing on this one
was-retired = it was retired on { $date }
its-successor-is = its successor is { $model }
command-models-lists-current = `guildhall models` lists the current ones ({ $cause })
    .shown = name another model ({ $cause })
cannot-set-up-http = cannot set up HTTP: { $fault }

## The operating system's words

os-refused = Connection refused (os error { $n })
os-reset = Connection reset by peer (os error { $n })
os-denied = Permission denied (os error { $n })
os-missing = No such file or directory (os error { $n })
os-full = No space left on device (os error { $n })
