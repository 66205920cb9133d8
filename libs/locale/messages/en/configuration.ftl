### Versions, overrides, rollouts and guildhall.toml.

## A version's note and outcome

the-first = the first
back-version = back to version { $n }
promoted-by = promoted by { $person }
rolled-back = rolled back by { $word }
ended-by-version = ended by version { $n }
trial-goes-on-version = its trial goes on as version { $n }
no-longer-works = it no longer works: { $cause }
same-but-any-secret = the same, but for any secret in the file
override = { $word } (override)
override-dropped = { $word } (override dropped)
override-and-others = { $word } (override), { $cause }
override-dropped-and-others = { $word } (override dropped), { $cause }
file-and-others = { $word }.toml, { $cause }
and-more = { $cause } and { $n } more
by-proposal = { $person }, by proposal { $word }

## Rollouts

rolled-back-provider = rolled back by itself: its provider `{ $name }` does not answer, and tasks that wait for it hold places in the queue
rolled-back-worse = rolled back by itself: { $cause }, on { $n } tasks against { $n_old }
first-pass-against = first pass { $n } against { $n_old }
failures-against = failures { $n } against { $n_old }
cost-task-against = cost a task { $n } against { $n_old }
tokens-task-against = tokens a task { $n } against { $n_old }
time-task-s-against = time a task { $n } s against { $n_old } s
version-was = Version { $n } was { $cause }.
no-version-on-trial = no version is on trial
command-config-rollout-file = `guildhall config rollout FILE --percent 10` starts a rollout
    .shown = a rollout starts on the Admin page
share-must-above-0 = the share must be above 0 and below 100
command-config-promote-gives = `guildhall config promote` gives a version every task
    .shown = Promote gives a version every task
version-on-trial = version { $n } is on trial
promote-roll-back-first = promote it or roll it back first
whole-file-can = a whole file can only be rolled out
give-share-save-guildhall = give a share, or save it as guildhall.toml
differs-which-holds-all = `{ $key }` differs, which holds for all tasks at once
make-same-guildhall-toml = make it the same in guildhall.toml and the new file
no-task-would-run = no task would run differently
rollout-tries-prompts-roles = a rollout tries prompts, roles, models, limits and changed scenarios, where no override hides them
ends-rollout-version = It ends the rollout of version { $n }.

## Refused changes

configuration-changed-meanwhile-version = the configuration has changed meanwhile, to version { $n }
look-at-again-then = look at it again, and then make your change
version-force-does-not = version { $n } is in force, and does not work on this node
give-one-same-files = give this one the same files, or `guildhall config rollback`
    .shown = give this one the same files, or use Roll back
changes-nothing = that changes nothing
change-something-first = change something first
no-earlier-version = there is no earlier version
no-version = there is no version { $n }
command-config-history-lists = `guildhall config history` lists them
    .shown = the Admin page lists them
what-version-holds-force = what version { $n } holds is in force already
name-another-version = name another version
version-stays-force = version { $n } stays in force: { $cause }
they-are-another-node = they are another node's, as version { $n }; here { $cause }
history-configuration = the history of the configuration: { $cause }
version-gone = version { $n } is gone
seems-half-saved = { $file } seems to be half saved
save-again-command-reload = save it again, or `guildhall reload` takes it as it is
    .shown = save it again, or Reload the files takes it as it is

## Warnings

files-differ-from-version = the files differ from version { $n }, and their next change or `guildhall reload` replaces it
    .shown = the files differ from version { $n }, and their next change or Reload the files replaces it
keep-make-them-match = to keep it, make them match `guildhall config show`
    .shown = to keep it, make them match that version
changes-only-restart = `{ $key }` changes only with a restart
store-changes-only-restart = the store changes only with a restart
tasks-older-than-days = tasks older than { $n } days will be purged, from a day after `retention_days` was changed

## Overrides

cannot-be = `{ $word }` cannot be `{ $text }`
override-declares-only-tool = an override declares only a tool with `steps`
use-auto-confirm-deny = use auto, confirm or deny
use-read-only-idempotent = use read_only, idempotent or effectful
give-number-such-0 = give a number, such as 0.3
give-a-whole-number = give a whole number
use-none-minimal-low = use none, minimal, low, medium, high, xhigh or max
not-overridden = `{ $key }` is not overridden
command-config-lists-overrides = `guildhall config` lists the overrides
    .shown = the Admin page lists the overrides
cannot-overridden = `{ $key }` cannot be overridden
write-agents-role-field = write agents.ROLE.FIELD, tools.NAME.policy, tools.NAME.effect, schedules.NAME.enabled or scenarios.NAME
larger-than-1-mb = { $path } is larger than 1 MB
override-too-large = `{ $key }` is larger than 1 MB
shorten-it = shorten it
may-secret = `{ $key }` may be a secret, so only the configuration's file can hold it
put-key-into-file = put that key into the file

## Providers and workspaces

no-model-configured = no model is configured
no-model-configured-role = no model is configured for the role `{ $role }`
name-a-model = pass --model PROVIDER/MODEL, such as { $model } or ollama/NAME, or set GUILDHALL_MODEL, or `model` in guildhall.toml
    .shown = have an admin set `model` in guildhall.toml, such as { $model }
name-the-model-of-the-key = { $word } is set, so run `export GUILDHALL_MODEL={ $model }` and try again, or pass --model { $text }
    .shown = { $word } is set, so have an admin set `model` in guildhall.toml to { $model }
provider-no-api-key = provider `{ $name }` has no API key
no-api-key = there is no API key
provider-no-address = provider `{ $name }` has no address
providers-no-base-url = [providers.{ $name }] has no `base_url`
add-one-such-base = add one, such as base_url = "http://127.0.0.1:8080/v1"
address-provider-faulty = the address of provider `{ $name }` is faulty: { $cause }
no-http-https-url = it is no http or https URL
give-base-url = give a `base_url` such as "http://127.0.0.1:8080/v1"
api-key-env-providers = `api_key_env` of [providers.{ $name }] is not the name of a variable
put-key-into-environment = put the key into an environment variable, and give that variable's name
no-provider-takes-key = there is no provider `{ $name }` that takes a key
workspace-not-folder = the workspace { $path } is not a folder
named-workspace-no-folder = the workspace `{ $name }`, { $path }, is not a folder
give-folder-name = give a folder, or a name from [workspaces]
name-one-workspace-workspace = name one with --workspace, or `workspace` in guildhall.toml
    .shown = name one with `workspace` in guildhall.toml
mend-workspaces = mend it in [workspaces]
