### Access, requests, the store, alerts and schedules.

## Roles

variant-viewer = viewer
variant-submitter = submitter
variant-approver = approver
variant-admin = admin
use-viewer-submitter-approver = use viewer, submitter, approver or admin
role-needs = `{ $name }` has the role { $cause }, and this needs { $cause_needed }
ask-admin-token-role = ask an admin for a token with that role
limited-some-workspaces-about = `{ $name }` is limited to some workspaces, and this is about all
use-admin-token-no = use an admin's token that has no such limit
sees-only-some-tasks = `{ $name }` sees only some tasks, and { $what } are about all
use-viewer-token-not = use a viewer's token that is not limited to workspaces
task-someone-else = task { $task } is someone else's
ask-whoever-submitted-approver = ask whoever submitted it, or an approver
task-ran-workspace-not = task { $task } ran in a workspace that is not configured
ask-admin-submit-new = ask an admin, or submit a new task
not-name-configured-workspace = that is not the name of a configured workspace that this token may use
leave-out-add-workspaces = leave it out, or add it to [workspaces]
leave-out-use-one = leave it out, or use one of: { $names }

## Tokens

token-not-known-been = the token is not known, or has been revoked
check-have-admin-make = check it, or have an admin make one with `guildhall tokens add NAME --role ROLE`
    .shown = check it, or ask an admin for one
request-no-token = the request has no token
send-authorization-bearer-token = send `Authorization: Bearer TOKEN`
    .shown = sign in again
commands-read-from-guildhall = commands read it from GUILDHALL_TOKEN
    .shown = { "" }
no-workspace = there is no workspace `{ $text }`
add-workspaces-guildhall-toml = add it to [workspaces] in guildhall.toml
cannot-name-token = that cannot name a token
use-up-ascii-letters = use up to { $n } ASCII letters, digits, `.`, `_`, `@` and `-`, and begin with a letter or a digit
there-token-already = there is a token `{ $name }` already
there-are-tokens = there are { $n } tokens
revoke-one-choose-another = revoke one, or choose another name
no-token = there is no token `{ $name }`
none-stored = none is stored
no-random-numbers = no random numbers: { $fault }
try-again = try again

## Requests

no-such-route = there is no such route
openapi-json-lists-routes = /openapi.json lists the routes
    .shown = { "" }
route-does-not-take = the route does not take this method
see-allow-header = see the Allow header
    .shown = { "" }
request-came-too-slowly = the request came too slowly
request-body-broke-off = the request's body broke off
send-again = send it again
nothing-was-done = nothing was done
request-larger-than-mb = the request is larger than { $n } MB
body-not-declared-json = the body is not declared as JSON
send-content-type-application = send `Content-Type: application/json`
    .shown = { "" }
body-not-json = the body is not JSON: { $fault }
send-one-json-object = send one JSON object, in UTF-8
    .shown = { "" }
body-not-json-object = the body is not a JSON object
body-does-not-fit = the body does not fit: { $cause }
the-body-does-not-fit = the body does not fit at { $field }: { $cause }
openapi-json-describes-body = /openapi.json describes the body
    .shown = { "" }
parameter-does-not-fit = a parameter does not fit: { $cause }
mend-parameter-leave-out = mend that parameter, or leave it out
server-not-known = this server is not known as `{ $text }`
use-address-add-name = use its address, or add the name to `hosts` in [server]
request-from-another-site = the request is from another site
open-console-do-there = open the console and do it there
programs-use-api-token = programs use the API with a token
    .shown = { "" }

## The store

guildhall-stopping-stopped = Guildhall is stopping, or has stopped
nothing-recorded-lost = nothing recorded is lost
try-again-once-been = try again once it has been started anew
database-out-reach = the database is out of reach: { $cause }
try-again-when-back = try again when it is back, and look whether a change on its way was made
database-refuses = the database refuses: { $fault }
check-user-may-create = check that its user may create and use the schema `guildhall`, and see its log
cannot-use-store = cannot use the store: { $cause }
check-disk-free-space = check the disk's free space and the permissions, then `guildhall resume` goes on
    .shown = have an admin check the disk's free space and the permissions
store-damaged = the store is damaged: { $cause }
keep-copy-data-directory = keep a copy of the data directory, and restore a backup or `import` an export into a new one
    .shown = have an admin keep a copy of the data directory, and restore a backup
command-doctor-checks-store = `guildhall doctor` checks the store
    .shown = have an admin check the store
another-writer-taken-over = another writer has taken over the task

## Alerts

no-longer-watched = It is no longer watched.
alert-failures = { $n } of the last { $n_tasks } tasks failed. The limit is { $n_limit }%.
alert-slow = The 95th percentile of the last { $n } tasks' working time is { $cause }. The limit is { $cause_limit }.
no-gate-open = No gate is open.
alert-old-gate = The oldest gate, of the kind { $kind }, has waited for { $cause }. The limit is { $cause_limit }.
alert-spending = Today's spending (UTC) is ${ $n }. The limit is ${ $n_limit }.
alert-disk = The data directory's disk is { $n }% full. The limit is { $n_limit }%.
alert-provider-down = For { $cause }, tasks have waited for `{ $name }`, which does not answer. `guildhall doctor` says more.
    .shown = For { $cause }, tasks have waited for `{ $name }`, which does not answer.
alert-provider-refuses = For { $cause }, tasks have waited for `{ $name }`, which refuses the key or the account. `guildhall doctor` says more.
    .shown = For { $cause }, tasks have waited for `{ $name }`, which refuses the key or the account.
answers-again = It answers again.
alert-mcp-server = The MCP server `{ $name }` has not started, so tasks that would get its tools are refused. It is being tried again. `guildhall doctor` says more.
    .shown = The MCP server `{ $name }` has not started, so tasks that would get its tools are refused. It is being tried again.
it-has-started = It has started.
files-were-refused = The files were refused, and { $cause }
files-have-been-taken = The files have been taken.

## Schedules and tools

no-schedule = there is no schedule `{ $name }`
add-schedules-name-guildhall = add [schedules.NAME] to guildhall.toml
cron-faulty = `cron` is faulty: { $fault }
cron-names-day-there = `cron` names a day that there never is
write-minute-hour-day = write minute, hour, day, month and weekday, such as "30 7 * * MON-FRI"
no-time-zone = there is no time zone `{ $name }`
use-name-such-asia = use a name such as Asia/Shanghai or Europe/Berlin
tool-denied-by-policy = the tool `{ $tool }` is denied by policy
set-another-policy-tools = set another `policy` in [tools.{ $tool }]
its-schema-is = its schema is { $text }
mend-cause-call-again = mend the cause and call it again
may-have-taken-effect = it may have taken effect, so find out before you call it again
cannot-list-choices = `{ $tool }` cannot list choices
name-tool-only-reads = name a tool that only reads, and whose policy is auto
have-return-table-json = have it return a table or a JSON list, of at most 5,000 rows
