### What is wrong with a scenario, a role or a skill.

## The file

no-scenario = there is no scenario `{ $name }`
cannot-name-scenario = `{ $name }` cannot name a scenario
use-letters-digits = use letters, digits, `_` and `-`
file-names-scenario = the file names the scenario `{ $name }`
rename-file-remove-line = rename the file, or remove this line
no-folder-scenarios = there is no folder for scenarios
name-one-folders = name one in [folders]
edit-file-choose-another = edit that file, or choose another name
not-folder = { $path } is not a folder
mend-folders = mend it in [folders]
cannot-read = cannot read { $path }: { $cause }
check-permissions = check its permissions
none-scenario = `{ $name }` is none of the scenario's `{ $table }`

## Inputs, the goal and limits

cannot-name-input = `{ $name }` cannot name an input
use-letters-digits-and = use letters, digits and `_`
input-both-choices-choices = the input has both `choices` and `choices_from`
keep-one-two = keep one of the two
name-tool-only-reads-needs = name a tool that only reads, and that needs no arguments
goal-not-every-task = the goal has `{ "{" }{ $name }{ "}" }`, and not every task has such an input
add-inputs-which-required = add [inputs.{ $name }], which is required or has a default
mend-sample-inputs = mend the sample's `inputs`
sample-no-goal-neither = the sample has no goal, and neither has the scenario
add-goal-either = add `goal` to either
section-forbidden-word-empty = a section or a forbidden word is empty
remove-it = remove it
no-draft-can-have = no draft can have these lengths
raise-maximum-lower-min = raise the maximum, or lower `min_words`
max-daily-usd-all = `max_daily_usd` is for all scenarios together
set-guildhall-toml = set it in guildhall.toml
mend-table = mend that table

## Steps

it-has-steps = it has { $n } steps
give-1 = give 1 to { $n }
no-step = there is no step `{ $step }`
id-used-twice = the id `{ $step }` is used twice
give-each-step-own = give each step its own
depends-on-which-no = `{ $step }` depends on `{ $other }`, which is no step above it
put-step-above-one = put that step above this one
no-step-above-one = `{ $step }` is no step above this one
step-id-role-engine = the step `{ $step }` ({ $role }) has an id or a role that the engine keeps for itself
review-publish-add-those = [review] and [publish] add those steps for you
planner-write-steps-planned = for a Planner, write steps = "planned"
writer-step-schema = a writer's step has a `schema`
give-role-like-executor = give it a role that is like the executor
second-step-writes-deliverable = a second step writes the deliverable
keep-deliverable-true = keep `deliverable = true` on one
only-step-writes-deliverable = only the step that writes the deliverable may be called `draft`
choose-another-id = choose another id
step-writes-deliverable-when = the step that writes the deliverable has `when`, `optional` or `back_to`
mark-another-deliverable-true = mark another with `deliverable = true`, or end the branches in a step with `code = "join"`
step-table-deliverable = this step's table is the deliverable, so the work of `{ $step }` would be lost
end-writer-step-one = end in a writer's step, or in one with `code = "join"`
no-code = there is no code `{ $name }`
no-schema = there is no schema `{ $name }`
add-schemas = add [schemas.{ $name }]
write-json-schema = write a JSON Schema
step-person-no-back = the step `{ $step }` is a person's, and has no `back_to`
name-step-whose-result = name the step whose result they approve
step-enters-no-tool = the step `{ $step }` has `enters`, and no `tool`
only-tool-result-can = only a tool's result can be entered
step-cannot-optional = the step `{ $step }` cannot be `optional`
later-steps-rely = later steps rely on it, so remove that
step-schema-no-model = the step `{ $step }` has a `schema`, and no model
step-could-never-send = the step `{ $step }` could never send work back
give-schema-whose-findings = give it a `schema` whose findings have a `severity`, and list the grave ones in `fails_on`
step-needs-no-tool = the step `{ $step }` has `needs`, and no `tool`
make-optional-remove = make it `optional`, or remove that

## Steps that call a tool

step-role-call = the step `{ $step }` has a role and a call
model-works-role-code = a model works with `role`, and code makes one call with `tool` and `arguments`: keep one
role-missing = `role` is missing
add-tool-code-call = add it, or a `tool` for code to call
both-step-input = `{ "{" }{ $name }{ "}" }` is both a step and an input
rename-step = rename the step
no-input-no-step = `{ "{" }{ $name }{ "}" }` is no input, and no step above
this-scenario-needs = this scenario needs `{ $tool }`: { $needs }
declare-tools-guildhall-toml = declare it as [tools.{ $tool }] in guildhall.toml
no-tool = there is no tool `{ $tool }`
tool-no-parameter = the tool `{ $tool }` has no parameter `{ $name }`
tool-needs = the tool `{ $tool }` needs `{ $name }`
add-arguments = add it to `arguments`
arguments-no-table = `arguments` is no table
write-name-value = write it as { "{" } name = "value" { "}" }
name-service-search-web = name a service with `search` in [web]

## Branches and items

when-compares-nothing-within = `when` compares nothing within a text
when-names-no-step = `when` names no step
write-when-step-field = write `when = "STEP.field"`, or `when = { "{" } "STEP.field" = "value" { "}" }`
needs-one-value-list = `{ $name }` needs one value, or a list of them
when-names-field = `when` names a field of `{ $step }`, which has no `schema`
give-step-one = give that step one, so that its result is JSON
answer-each-items = `{ $step }` has an answer for each of its items
pick-among-them-write = to pick among them, write `for_each = "{ $step }"` and `when = { "{" } "item.COLUMN" = … { "}" }`
schema-no-field = the schema of `{ $step }` has no field `{ $field }`
by-schema-never-gives = by its schema, `{ $step }` never gives `{ $value }` there
step-item-no-items = the step `{ $step }` has `{ "{" }item.{ $column }{ "}" }`, and no items
add-for-each = add `for_each = "STEP"`
step-both-each-each = the step `{ $step }` has both `for_each` and `for_each_file`
keep-one = keep one
step-cannot-done-each = the step `{ $step }` cannot be done for each item
remove-back-enters-code = remove `back_to`, `enters` and `code`, and give it a role or a tool
step-empty-each-file = the step `{ $step }` has an empty `for_each_file`
write-pattern-such-contracts = write a pattern such as "contracts/*.pdf"
no-input = `{ "{" }{ $name }{ "}" }` is no input
step-names-column = the step `{ $step }` names the column `{ $column }`, which its items do not have

## Roles and skills

no-role = there is no role `{ $role }`
add-roles = { $cause } (Or add [roles.{ $role }].)
role-your-own-needs = { $cause } (A role of your own needs a `description`.)
the-role = the role `{ $role }`: { $cause }
step-code-name = a step that is code has this name
choose-another = choose another
no-step-role = no step has the role `{ $role }`
give-step-remove = give it a step, or remove it
coordinator-cannot-role-coordinator = `coordinator` cannot be a role: the Coordinator is code
choose-another-name = choose another name
role-cannot-like = a role cannot be like `{ $kind }`
use-executor-writer = use executor or writer
no-skill = there is no skill `{ $name }`
put-into-agents-skills = put it into .agents/skills/NAME/SKILL.md
no-agent-file = there is no agent file `{ $name }`
put-into-claude-agents = put it into .claude/agents, or name its folder with `agents` in [folders]
agent-file-left-out = the agent file { $path } is left out: { $cause }
give-description-between-two = give it a `description:` between two lines of `---`, and its prompt below
tools-permission-no-yaml = its `tools` or `permission` is no YAML, so what it forbids is not known
skill-left-out = the skill { $path } is left out: { $cause }
begin-name-description-between = begin it with `name:` and `description:` between two lines of `---`
no-header = it has no header
it-has-no-description = it has no description
header-no-closing = its header has no closing `---`
console-has-no-language = the console has no language `{ $tag }`
