### Why a call of a tool fails.

## Any tool

tool-timed-out = the tool gave no result within { $word }
tool-panicked = the tool panicked: { $fault }
call-stopped = the call was stopped
the-tools-are = the tools are: { $names }
the-schema-of-is-faulty = the schema of `{ $tool }` is faulty: { $cause }
earlier-results-have-no = the earlier results have no `{ $name }`
tool-step-failed = step { $n } (`{ $tool }`) failed, and the steps before it have run: { $cause }
cannot-calculate = cannot calculate this: { $cause }
divides-by-zero = it divides by zero

## Arguments that do not fit

bad-arguments = bad arguments: { $cause }
bad-arguments-for = bad arguments for `{ $tool }`: { $cause }
it-is-not-json = it is not JSON: { $fault }
text-not-json = not JSON: { $fault }
jsonschema-at = at /{ $word }: { $cause }
jsonschema-required = "{ $name }" is a required property
jsonschema-type = { $value } is not of type "{ $word }"
jsonschema-choice = { $word } is not one of { $choices }
jsonschema-extra = Additional properties are not allowed ({ $names } was unexpected)
jsonschema-extras = Additional properties are not allowed ({ $names } were unexpected)
jsonschema-minimum = { $n } is less than the minimum of { $n_least }
jsonschema-maximum = { $n } is greater than the maximum of { $n_most }

## Files

there-is-no-in-the-workspace = there is no `{ $path }` in the workspace
task-no-workspace = this task has no workspace
cannot-open-workspace = cannot open the workspace: { $cause }
outside-workspace = `{ $path }` is outside the workspace
name-file-workspace-lists = name a file as the workspace lists it, with no `/` or `..` in front
not-open-tools = `{ $path }` is not open to tools
closed-for-credentials = `{ $path }` is not open to tools: it may hold credentials
closed-for-key = `{ $path }` is not open to tools: it holds a private key
person-can-list-open = a person can list it in `open_files` in guildhall.toml
cannot-use-file = cannot use `{ $path }`: { $cause }
cannot-load-file = cannot load `{ $path }`: { $cause }
cannot-edit-file = cannot edit `{ $path }`: { $cause }
cannot-list = cannot list `{ $pattern }`: { $cause }
no-pattern-files = `{ $pattern }` is no pattern of files: { $fault }
folder-device-not-file = it is a folder or a device, not a file
larger-than-mb = it is larger than { $n } MB
ask-smaller-parts = ask for it in smaller parts
cannot-changed = `{ $path }` cannot be changed: { $cause }
not-a-plain-file = `{ $path }` cannot be changed: it is a folder, an attachment or the configuration
instructs-every-later-task = it instructs every later task, so only a person changes it
put-your-text-into = put your text into another file
ends-page = `{ $path }` ends with page { $n }
old-not = `old` is not in it
read-file-copy-text = read the file and copy the text exactly
old-occurs-times = `old` occurs { $n } times
add-text-around-one = add the text around the one to change
cannot-read-picture = cannot read `{ $name }`: it is a picture, and { $cause }
model-not-known-take = the model `{ $model }` is not known to take images
person-can-give-role = a person can give this role one that does, or set `image_input = true` in [models."{ $model }"]

## SQL

query-failed = the query failed: { $cause }
query-refused = the query is refused: { $cause }
only-one-statement-reads = only one statement that reads, such as SELECT, is allowed
query-stopped-after-seconds = the query was stopped after { $n } seconds
check-joins-narrow = check its joins, or narrow it
query-longer-than-kb = the query is longer than { $n } KB
no-such-table = no such table: { $name }
no-such-result = no such result: { $name }
sqlite-no-column = no such column: { $name }
sqlite-no-function = no such function: { $name }
sqlite-syntax = near "{ $sql }": syntax error
could-several-files-write = `{ $table }` could be several files; write { $names }
several-databases-write = `{ $table }` is in several databases; write { $names }
document-so-call-read = `{ $path }` is a document, so call read_file for it
no-database-leave-out = there is no database `{ $name }`. Leave `database` out for CSV and XLSX files.
database-may = `database` may be: { $names }
cannot-use-database = cannot use the database `{ $name }`: { $cause }
file-missing-may-not = its file is missing or may not be read
not-sqlite-file-encrypted = it is not a SQLite file, or it is encrypted
document-call-read-file = for a document, call read_file
server-does-not-answer = the server does not answer
person-must-set-restart = a person must set it and restart
url-cannot-used = the URL in { $word } cannot be used: { $cause }
write-database-url = write it as postgres://user:password@host:5432/database

## HTTP and the web

http-tool-url-out = HTTP { $status }: the tool's `url` is out of date
address-faulty = the address is faulty: { $fault }
part-path-so-cannot = `{ $name }` is part of a path, so it cannot be empty, `.` or `..`
http-status-from = HTTP { $n } { $status } from http{ $word }
only-address-begins-http = only an address that begins with http:// or https:// can be fetched
not-public-address-allow = { $word } is not a public address, and `allow_hosts` in [web] does not list it
page-redirects-more-than = the page redirects more than { $n } times
search-failed = the search failed: { $cause }
search-service-did-not = the search service did not answer in JSON
check-search-url = check `search_url`
searxng-refuses-answer-json = SearXNG refuses to answer in JSON
add-json-search-formats = add json to its `search.formats`
no-results-these-engines = no results, and these engines failed: { $names }

## Programs and projects

cannot-start = cannot start `{ $program }`: { $cause }
no-program = there is no program `{ $program }`
no-program-no-shell = there is no program `{ $program }` (no shell splits it, so give each argument by itself)
cannot-begin-would-taken = `{ $name }` cannot begin with `-`: it would be taken for an option
program-timed-out = `{ $program }` was ended after { $word }, its time limit
test-command-not = the test command `{ $program }` is not there
install-mend-test-project = install it, or mend `test` in [project]
no-git-repository = { $path } is no Git repository; name one with --workspace ({ $cause })
    .shown = { $path } is no Git repository; choose a workspace that is one ({ $cause })
no-commit-yet-make = { $path } has no commit yet; make a first one
give-git-repository = give it a Git repository
git-says = git says: { $text }

## MCP servers

mcp-cannot-start = the MCP server `{ $name }` cannot start: { $cause }
mcp-failed = the MCP server `{ $name }` failed: { $cause }
mend-mcp-server-set = mend [mcp.{ $name }] or the server, or set `disabled = true` there
gave-no-answer-within = it gave no answer within { $word }
listed-no-tools-within = it listed no tools within { $word }
still-not-up = it is still not up
closed-connection = it closed the connection
wants-authorization-headers = it wants authorization, in `headers`
its-answer-is-larger-than-mb = its answer is larger than { $n } MB
stderr-ends = its stderr ends: { $text }
tool-failed-gave-no = the tool failed, and gave no reason

## What an approval for the whole task covers

this-tool = this tool
fetching-dependencies = fetching dependencies
fetching-from = fetching from { $word }
editing-files-worktree = editing files in the worktree
sequence-fetching-from = `{ $word }` fetching from { $word_host }
sequence-fetching-dependencies = `{ $word }` fetching dependencies
sequence-editing = `{ $word }` editing files in the worktree
