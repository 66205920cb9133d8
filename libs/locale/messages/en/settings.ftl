### What is wrong with the settings of guildhall.toml.

## The file, numbers and notices

check-path = check the path
guildhall-init-writes-starter = `guildhall init` writes a starter file
    .shown = or have an admin make the file
give-number-above-0 = give a number above 0
give-0-more = give 0 or more
notify-no-notices = [notify]: there are no notices in `{ $language }`
use-en-zh-cn = use en or zh-CN
build-cannot-send-traces = this build cannot send [traces]
turn-on-crate-feature = turn on the crate's feature `otlp`
turn-on-feature-sql = turn on the cargo feature `sql`
turn-on-feature-postgres = turn on the cargo feature `postgres`

## Models

model-names-no-provider = the model `{ $model }` names no provider
write-provider-model-such = write PROVIDER/MODEL, such as { $example }, or the name of a tier from [tiers]
add-providers = { $cause } (Or add [providers.{ $name }] with a `base_url` to guildhall.toml.)
money-cap-set-but = a money cap is set, but `{ $model }` has no price
set-input-usd-per = set `input_usd_per_mtok` and `output_usd_per_mtok` in [models."{ $model }"]
zero-is-a-price = 0 is a price too
holds-no-web-address = { $word } holds no web address
mend-unset = mend it, or unset it

## The store

both-store-store-env = both `store` and `store_env` are set
store-env-not-name = `store_env` is not the name of a variable
give-name-such-guildhall = give a name such as GUILDHALL_STORE, without `$`
    .shown = give the variable's name, without `$`
url-goes-into-store = a URL goes into `store`
variable-which-store-env = the variable { $word }, which `store_env` names, is not set
set-url = set it to the URL
    .shown = have an admin set it to the URL on the server
store-url-not-one = the store's URL is not one of PostgreSQL
store-url-more-than = the store's URL has more than one @
write-store-url = write it as postgres://user:password@host:5432/database, with any of @ / ? % in the password percent-encoded
leave-out-keep-tasks = or leave it out, to keep tasks in the data directory

## Databases

no-database = there is no database `{ $word }`
add-databases-leave-database = add [databases.{ $name }], or leave `database` out for CSV and XLSX files
url-env-databases-not = `url_env` of [databases.{ $name }] is not the name of a variable
put-url-environment-variable = put the URL in an environment variable, and give its name: url_env = "DATABASE_URL"
databases-needs-exactly-one = [databases.{ $name }] needs exactly one of `url_env` and `path`
give-url-env-postgresql = give `url_env` for PostgreSQL, or `path` for SQLite
build-lacks-sql = this build has no support for SQL
build-lacks-postgresql = this build has no support for PostgreSQL
build-lacks-mcp = this build has no support for MCP

## The project, the web and the sandbox

no-test-command = there is no test command
add-guildhall-toml-such = add it to guildhall.toml, such as test = "cargo test" under [project]
no-search-service-named = no search service is named
add-search-searxng-brave = add search = "searxng", "brave" or "tavily"
searxng-no-search-url = SearXNG has no `search_url`
add-one-such-search = add one, such as search_url = "http://127.0.0.1:8888"
allow-hosts-cannot-hold = `allow_hosts` cannot hold { $host }
write-host-such-wiki = write a host, such as "wiki.internal", "*.internal", "10.0.0.5:8080" or "[::1]"
sandbox-names-which-does = [sandbox] names { $path }, which does not exist
make-take-out = make it, or take it out

## Declared tools

tool-already = there is a tool `{ $name }` already
give-yours-another-name = give yours another name
providers-would-refuse-tool = providers would refuse the tool name `{ $name }`
use-up-64-letters = use up to 64 letters, digits, `_` and `-`, and begin with a letter
arguments-tool-not-object = the arguments of the tool `{ $name }` are not an object
give-struct-named-fields = give it a struct with named fields, or `struct NoArguments { "{" }{ "}" }`
steps-faulty = `steps` is faulty
give-tool-steps = give 1 to { $n } of { "{" } tool, arguments { "}" } or { "{" } sql, database { "}" }
no-parameter = there is no parameter `{ $name }`
add-parameters-properties = add it to `parameters.properties`
add-parameter-or-escape = add it to `parameters.properties`, or write { "{" }{ "{" }{ $name }{ "}" }{ "}" } for the text itself
add-sentence-tells-model = add a sentence that tells a model what the tool does
parameters-no-properties = `parameters` has no `properties`
parameters-faulty = `parameters` is faulty: { $cause }
write-parameters-schema = write a JSON Schema, such as { "{" } properties = { "{" } id = { "{" } type = "string" { "}" } { "}" }, required = ["id"] { "}" }
cannot-left-out-where = `{ $name }` cannot be left out where it is used
list-parameters-required-give = list it in `parameters.required`, or give it a `default`
command-must-name-one = `command` must name one program
put-arguments-into-args = put its arguments into `args`
parameter-not-used = the parameter `{ $name }` is not used
put-into-args = put "{ "{" }{ $name }{ "}" }" into `args`
no-method = there is no method `{ $name }`
use-get-post-put = use GET, POST, PUT, PATCH or DELETE
parameter-url-could-change = a parameter in `url` could change its host
write-host-out-use = write the host out, and use parameters in the path or the query
sql-never-closes = `sql` never closes { $sql }
close-quote-within-quotes = close it; a quote within quotes is written twice
sql-placeholder = `sql` has the placeholder `{ $name }`
write-each-argument-name = write each argument as :name
allow-empty-prefix = `allow` has an empty prefix
policy-auto-allows-everything = policy = "auto" allows everything
key-of-url-tool = it is a key of a tool with a `url`
key-of-command-tool = it is a key of a tool with a `command`
key-of-wrapper = it is a key of a tool with a `tool`
key-of-no-url = it is a key of a tool without a `url`
key-of-no-url-or-command = it is a key of a tool without a `url` or a `command`
key-of-undeclared = it is a key of a tool without `url`, `command` or `sql`
key-of-existing = it is a key of a tool without `url`, `command`, `sql` or `tool`
key-of-programs = it is a key of run_command, or a tool with a `command`
key-of-timed = it is a key of [mcp.NAME], run_command, fetch_url, web_search, or a tool with a `url` or a `command`
sandbox-settings-others = [sandbox] has the settings of the others
key-of-query = it is a key of a tool with `sql`
key-of-declared-tool = it is a key of a tool with a `url`, a `command`, `sql`, `steps` or a `tool`

## MCP servers

mend-file-mcp-json = mend that file, or `mcp_json`
no-command-no-url = it has no `command` and no `url`
give-one-them = give it one of them
mixes-two-kinds-server = it mixes two kinds of server
give-either-command-args = give either `command` with `args`, `env`, `cwd` and `sandbox`, or `url` with `headers`
server-not-object = the server `{ $name }` is not an object
server-wrong-type = `{ $key }` of the server `{ $name }` has the wrong type
tools-mcp-servers-would = the tools of the MCP servers `{ $other }` and `{ $name }` would both be named { $prefix }*
rename-one-them = rename one of them
turn-on-cargo-feature = turn on the cargo feature `mcp`, or set `disabled = true`
only-stdio-streamable-http = only stdio and Streamable HTTP are supported
use-server-streamable-http = use the server's Streamable HTTP address, which often ends in /mcp
