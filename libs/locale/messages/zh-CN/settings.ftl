### What is wrong with the settings of guildhall.toml.
### The translations are a model's.

## The file, numbers and notices

check-path = 请检查路径
guildhall-init-writes-starter = 也可以请管理员创建配置文件
give-number-above-0 = 请填写大于 0 的数字
give-0-more = 请填写不小于 0 的数字
notify-no-notices = [notify]：通知不支持语言 `{ $language }`
use-en-zh-cn = 请使用 en（英文）或 zh-CN（简体中文）
build-cannot-send-traces = 当前程序不支持发送 [traces]
turn-on-crate-feature = 请在编译时启用 `otlp` 功能
turn-on-feature-sql = 请在编译时启用 `sql` 功能
turn-on-feature-postgres = 请在编译时启用 `postgres` 功能

## Models

model-names-no-provider = 模型 `{ $model }` 没有指明模型服务商
write-provider-model-such = 请写成“服务商/模型”，例如 { $example }，或填写 [tiers] 中的档位名称
add-providers = { $cause }（也可以在 guildhall.toml 中添加带 `base_url` 的 [providers.{ $name }]）
money-cap-set-but = 已设置金额上限，但尚未配置 `{ $model }` 的价格
set-input-usd-per = 请在 [models."{ $model }"] 中设置 `input_usd_per_mtok` 和 `output_usd_per_mtok`
zero-is-a-price = 价格可以是 0
holds-no-web-address = { $word } 的值不是网址
mend-unset = 请改正或删除该环境变量

## The store

both-store-store-env = 同时设置了 `store` 和 `store_env`
store-env-not-name = `store_env` 不是环境变量的名称
give-name-such-guildhall = 请填写变量名，不要带 `$`
url-goes-into-store = 连接地址应写在 `store` 中
variable-which-store-env = `store_env` 指定的环境变量 { $word } 尚未设置
set-url = 请管理员在服务器上把它设为连接地址
store-url-not-one = 存储的连接地址不是 PostgreSQL 地址
store-url-more-than = 存储的连接地址含有多个 @
write-store-url = 请写成 postgres://user:password@host:5432/database，密码中的 @ / ? % 需用百分号编码
leave-out-keep-tasks = 也可以不设置，任务将保存在数据目录中

## Databases

no-database = 数据库 `{ $word }` 不存在
add-databases-leave-database = 请添加 [databases.{ $name }]；查询 CSV 和 XLSX 文件时不必填写 `database`
url-env-databases-not = [databases.{ $name }] 的 `url_env` 不是环境变量的名称
put-url-environment-variable = 请把连接地址放入环境变量，并填写变量名，例如 url_env = "DATABASE_URL"
databases-needs-exactly-one = [databases.{ $name }] 必须设置 `url_env` 和 `path` 中的一个，且只能设置一个
give-url-env-postgresql = PostgreSQL 请填写 `url_env`，SQLite 请填写 `path`
build-lacks-sql = 当前程序不支持 SQL
build-lacks-postgresql = 当前程序不支持 PostgreSQL
build-lacks-mcp = 当前程序不支持 MCP

## The project, the web and the sandbox

no-test-command = 尚未配置测试命令
add-guildhall-toml-such = 请在 guildhall.toml 的 [project] 下添加，例如 test = "cargo test"
no-search-service-named = 尚未指定搜索服务
add-search-searxng-brave = 请添加 search = "searxng"、"brave" 或 "tavily"
searxng-no-search-url = SearXNG 缺少 `search_url`
add-one-such-search = 请添加，例如 search_url = "http://127.0.0.1:8888"
allow-hosts-cannot-hold = `allow_hosts` 不能包含 { $host }
write-host-such-wiki = 请填写主机，例如 "wiki.internal"、"*.internal"、"10.0.0.5:8080" 或 "[::1]"
sandbox-names-which-does = [sandbox] 中的 { $path } 不存在
make-take-out = 请创建它，或删除该项

## Declared tools

tool-already = 工具 `{ $name }` 已存在
give-yours-another-name = 请为你的工具换一个名称
providers-would-refuse-tool = 模型服务商不接受工具名称 `{ $name }`
use-up-64-letters = 请使用字母、数字、`_` 和 `-`，以字母开头，最多 64 个字符
arguments-tool-not-object = 工具 `{ $name }` 的参数不是对象
give-struct-named-fields = 请使用带命名字段的结构体，或 `struct NoArguments { "{" }{ "}" }`
steps-faulty = `steps` 有误
give-tool-steps = 请填写 1 到 { $n } 项，每项为 { "{" } tool, arguments { "}" } 或 { "{" } sql, database { "}" }
no-parameter = 参数 `{ $name }` 不存在
add-parameters-properties = 请把它加到 `parameters.properties` 中
add-parameter-or-escape = 请把它加到 `parameters.properties` 中；如果只是普通文字，请写成 { "{" }{ "{" }{ $name }{ "}" }{ "}" }
add-sentence-tells-model = 请添加一句话，告诉模型该工具的用途
parameters-no-properties = `parameters` 缺少 `properties`
parameters-faulty = `parameters` 有误：{ $cause }
write-parameters-schema = 请填写 JSON Schema，例如 { "{" } properties = { "{" } id = { "{" } type = "string" { "}" } { "}" }, required = ["id"] { "}" }
cannot-left-out-where = 在用到 `{ $name }` 的位置不能省略它
list-parameters-required-give = 请把它列入 `parameters.required`，或为它设置 `default`
command-must-name-one = `command` 只能填写一个程序
put-arguments-into-args = 请把它的参数写入 `args`
parameter-not-used = 参数 `{ $name }` 没有被用到
put-into-args = 请把 "{ "{" }{ $name }{ "}" }" 写入 `args`
no-method = 请求方法 `{ $name }` 不存在
use-get-post-put = 请使用 GET、POST、PUT、PATCH 或 DELETE
parameter-url-could-change = `url` 中的参数可能改变其主机
write-host-out-use = 请写明主机，只在路径或查询部分使用参数
sql-never-closes = `sql` 中的 { $sql } 没有闭合
close-quote-within-quotes = 请将其闭合；引号内的引号要连写两次
sql-placeholder = `sql` 含有占位符 `{ $name }`
write-each-argument-name = 请把每个参数写成 :名称
allow-empty-prefix = `allow` 含有空的前缀
policy-auto-allows-everything = 如需全部允许，请设置 policy = "auto"
key-of-url-tool = 它适用于带 `url` 的工具
key-of-command-tool = 它适用于带 `command` 的工具
key-of-wrapper = 它适用于带 `tool` 的工具
key-of-no-url = 它适用于不带 `url` 的工具
key-of-no-url-or-command = 它适用于不带 `url` 和 `command` 的工具
key-of-undeclared = 它适用于不带 `url`、`command` 和 `sql` 的工具
key-of-existing = 它适用于不带 `url`、`command`、`sql` 和 `tool` 的工具
key-of-programs = 它适用于 run_command 或带 `command` 的工具
key-of-timed = 它适用于 [mcp.名称]、run_command、fetch_url、web_search，以及带 `url` 或 `command` 的工具
sandbox-settings-others = 其他工具的相应设置在 [sandbox] 中
key-of-query = 它适用于带 `sql` 的工具
key-of-declared-tool = 它适用于带 `url`、`command`、`sql`、`steps` 或 `tool` 的工具

## MCP servers

mend-file-mcp-json = 请修改该文件或 `mcp_json`
no-command-no-url = 既没有 `command` 也没有 `url`
give-one-them = 请填写其中一个
mixes-two-kinds-server = 混用了两种服务器的设置
give-either-command-args = 请填写 `command`（可带 `args`、`env`、`cwd` 和 `sandbox`），或填写 `url`（可带 `headers`）
server-not-object = 服务器 `{ $name }` 的配置不是对象
server-wrong-type = 服务器 `{ $name }` 的 `{ $key }` 类型不对
tools-mcp-servers-would = MCP 服务器 `{ $other }` 和 `{ $name }` 的工具都会被命名为 { $prefix }*
rename-one-them = 请为其中一个改名
turn-on-cargo-feature = 请在编译时启用 `mcp` 功能，或设置 `disabled = true`
only-stdio-streamable-http = 只支持 stdio 和 Streamable HTTP
use-server-streamable-http = 请使用该服务器的 Streamable HTTP 地址，通常以 /mcp 结尾
