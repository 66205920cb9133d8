### Why a call of a tool fails.
### The translations are a model's.

## Any tool

tool-timed-out = 工具在 { $word } 内没有返回结果
tool-panicked = 工具意外崩溃：{ $fault }
call-stopped = 调用已被中止
the-tools-are = 可用的工具有：{ $names }
the-schema-of-is-faulty = `{ $tool }` 的参数定义有误：{ $cause }
earlier-results-have-no = 之前的结果中没有 `{ $name }`
tool-step-failed = 第 { $n } 步（`{ $tool }`）失败，之前的步骤已经执行：{ $cause }
cannot-calculate = 无法计算：{ $cause }
divides-by-zero = 除数为零

## Arguments that do not fit

bad-arguments = 参数有误：{ $cause }
bad-arguments-for = `{ $tool }` 的参数有误：{ $cause }
it-is-not-json = 内容不是 JSON：{ $fault }
text-not-json = 不是 JSON：{ $fault }
jsonschema-at = /{ $word } 处：{ $cause }
jsonschema-required = 缺少必填项“{ $name }”
jsonschema-type = { $value } 的类型应为 { $word }
jsonschema-choice = { $word } 不在可选值 { $choices } 之中
jsonschema-extra = 不接受多余的项 { $names }
jsonschema-extras = 不接受多余的项 { $names }
jsonschema-minimum = { $n } 小于最小值 { $n_least }
jsonschema-maximum = { $n } 大于最大值 { $n_most }

## Files

there-is-no-in-the-workspace = 工作区中没有 `{ $path }`
task-no-workspace = 此任务没有工作区
cannot-open-workspace = 无法打开工作区：{ $cause }
outside-workspace = `{ $path }` 在工作区之外
name-file-workspace-lists = 请按工作区中列出的名称填写文件，开头不要带 `/` 或 `..`
not-open-tools = `{ $path }` 不对工具开放
closed-for-credentials = `{ $path }` 不对工具开放：其中可能含有凭据
closed-for-key = `{ $path }` 不对工具开放：其中含有私钥
person-can-list-open = 如需开放，请把它列入 guildhall.toml 的 `open_files`
cannot-use-file = 无法使用 `{ $path }`：{ $cause }
cannot-load-file = 无法加载 `{ $path }`：{ $cause }
cannot-edit-file = 无法编辑 `{ $path }`：{ $cause }
cannot-list = 无法列出 `{ $pattern }`：{ $cause }
no-pattern-files = `{ $pattern }` 不是有效的文件匹配模式：{ $fault }
folder-device-not-file = 它是文件夹或设备，不是文件
larger-than-mb = 它超过了 { $n } MB
ask-smaller-parts = 请将其拆分成较小的文件
cannot-changed = 不能修改 `{ $path }`：{ $cause }
not-a-plain-file = 不能修改 `{ $path }`：它是文件夹、附件或配置文件
instructs-every-later-task = 它会指导之后的所有任务，因此只能由人工修改
put-your-text-into = 请把内容写入其他文件
ends-page = `{ $path }` 只有 { $n } 页
old-not = 其中没有 `old` 指定的文字
read-file-copy-text = 请读取文件并原样复制文字
old-occurs-times = `old` 指定的文字出现了 { $n } 次
add-text-around-one = 请补上要修改之处的上下文
cannot-read-picture = 无法读取 `{ $name }`：它是图片，而{ $cause }
model-not-known-take = 无法确认模型 `{ $model }` 支持图片
person-can-give-role = 请为该角色换用支持图片的模型，或在 [models."{ $model }"] 中设置 `image_input = true`

## SQL

query-failed = 查询失败：{ $cause }
query-refused = 查询被拒绝：{ $cause }
only-one-statement-reads = 只允许一条只读语句，例如 SELECT
query-stopped-after-seconds = 查询运行 { $n } 秒后被中止
check-joins-narrow = 请检查表的连接，或缩小查询范围
query-longer-than-kb = 查询语句超过 { $n } KB
no-such-table = 表 { $name } 不存在
no-such-result = 结果 { $name } 不存在
sqlite-no-column = 列 { $name } 不存在
sqlite-no-function = 函数 { $name } 不存在
sqlite-syntax = "{ $sql }" 附近有语法错误
could-several-files-write = `{ $table }` 对应多个文件；请写成 { $names }
several-databases-write = 多个数据库中都有 `{ $table }`；请写成 { $names }
document-so-call-read = `{ $path }` 是文档，应使用 read_file 读取
no-database-leave-out = 数据库 `{ $name }` 不存在。查询 CSV 和 XLSX 文件时不必填写 `database`
database-may = `database` 可以是：{ $names }
cannot-use-database = 无法使用数据库 `{ $name }`：{ $cause }
file-missing-may-not = 其文件不存在或无权读取
not-sqlite-file-encrypted = 它不是 SQLite 文件，或已加密
document-call-read-file = 文档应使用 read_file 读取
server-does-not-answer = 服务器没有响应
person-must-set-restart = 请管理员设置后重启
url-cannot-used = { $word } 中的连接地址无法使用：{ $cause }
write-database-url = 请写成 postgres://user:password@host:5432/database

## HTTP and the web

http-tool-url-out = 对方返回 HTTP { $status }：工具的 `url` 已失效
address-faulty = 地址有误：{ $fault }
part-path-so-cannot = `{ $name }` 是路径的一部分，不能为空，也不能是 `.` 或 `..`
http-status-from = http{ $word } 返回 HTTP { $n } { $status }
only-address-begins-http = 只能获取以 http:// 或 https:// 开头的网址
not-public-address-allow = { $word } 不是公网地址，也没有列入 [web] 的 `allow_hosts`
page-redirects-more-than = 网页重定向超过 { $n } 次
search-failed = 搜索失败：{ $cause }
search-service-did-not = 搜索服务返回的不是 JSON
check-search-url = 请检查 `search_url`
searxng-refuses-answer-json = SearXNG 拒绝以 JSON 格式返回结果
add-json-search-formats = 请在其 `search.formats` 中加入 json
no-results-these-engines = 没有结果，以下搜索引擎出错：{ $names }

## Programs and projects

cannot-start = 无法启动 `{ $program }`：{ $cause }
no-program = 程序 `{ $program }` 不存在
no-program-no-shell = 程序 `{ $program }` 不存在（命令不经 shell 拆分，请逐个填写参数）
cannot-begin-would-taken = `{ $name }` 不能以 `-` 开头，否则会被当作选项
program-timed-out = `{ $program }` 达到时限 { $word }，已被终止
test-command-not = 找不到测试命令 `{ $program }`
install-mend-test-project = 请安装它，或修改 [project] 中的 `test`
no-git-repository = { $path } 不是 Git 仓库；请选择是 Git 仓库的工作区（{ $cause }）
no-commit-yet-make = { $path } 还没有任何提交；请先提交一次
give-git-repository = 请为它指定一个 Git 仓库
git-says = Git 返回：{ $text }

## MCP servers

mcp-cannot-start = MCP 服务器 `{ $name }` 无法启动：{ $cause }
mcp-failed = MCP 服务器 `{ $name }` 出错：{ $cause }
mend-mcp-server-set = 请修改 [mcp.{ $name }] 或修复该服务器，也可以在其中设置 `disabled = true`
gave-no-answer-within = { $word } 内没有响应
listed-no-tools-within = { $word } 内没有列出工具
still-not-up = 仍未启动
closed-connection = 对方关闭了连接
wants-authorization-headers = 需要在 `headers` 中提供授权信息
its-answer-is-larger-than-mb = 其响应超过 { $n } MB
stderr-ends = 其错误输出的结尾是：{ $text }
tool-failed-gave-no = 工具调用失败，且没有说明原因

## What an approval for the whole task covers

this-tool = 此工具
fetching-dependencies = 获取依赖
fetching-from = 从 { $word } 获取内容
editing-files-worktree = 编辑工作树中的文件
sequence-fetching-from = 通过 `{ $word }` 从 { $word_host } 获取内容
sequence-fetching-dependencies = 通过 `{ $word }` 获取依赖
sequence-editing = 通过 `{ $word }` 编辑工作树中的文件
