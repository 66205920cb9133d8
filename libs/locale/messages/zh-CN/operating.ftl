### Access, requests, the store, alerts and schedules.
### The translations are a model's.

## Roles

variant-viewer = 查看者
variant-submitter = 提交者
variant-approver = 审批者
variant-admin = 管理员
use-viewer-submitter-approver = 请使用 viewer（查看者）、submitter（提交者）、approver（审批者）或 admin（管理员）
role-needs = `{ $name }` 的角色是{ $cause }，而此操作需要{ $cause_needed }
ask-admin-token-role = 请向管理员申请具有该角色的令牌
limited-some-workspaces-about = `{ $name }` 仅限于部分工作区，而此操作涉及全部工作区
use-admin-token-no = 请使用不受此限制的管理员令牌
sees-only-some-tasks = `{ $name }` 只能查看部分任务，而这些数据涉及全部任务
use-viewer-token-not = 请使用不限工作区的查看者令牌
task-someone-else = 任务 { $task } 是其他人提交的
ask-whoever-submitted-approver = 请联系其提交者或审批者
task-ran-workspace-not = 任务 { $task } 所用的工作区不在配置中
ask-admin-submit-new = 请联系管理员，或提交新任务
not-name-configured-workspace = 该工作区未配置，或此令牌无权使用
leave-out-add-workspaces = 请留空，或把它加入 [workspaces]
leave-out-use-one = 请留空，或从中选择：{ $names }

## Tokens

token-not-known-been = 令牌无效或已被吊销
check-have-admin-make = 请检查令牌，或向管理员索取
request-no-token = 请求没有携带令牌
send-authorization-bearer-token = 请重新登录
commands-read-from-guildhall = { "" }
no-workspace = 工作区 `{ $text }` 不存在
add-workspaces-guildhall-toml = 请把它加入 guildhall.toml 的 [workspaces]
cannot-name-token = 这不能用作令牌名
use-up-ascii-letters = 最多 { $n } 个字符，只能使用英文字母、数字、`.`、`_`、`@` 和 `-`，并以字母或数字开头
there-token-already = 令牌 `{ $name }` 已存在
there-are-tokens = 令牌已有 { $n } 个
revoke-one-choose-another = 请吊销一个，或换一个名称
no-token = 令牌 `{ $name }` 不存在
none-stored = 目前没有保存任何令牌
no-random-numbers = 无法生成随机数：{ $fault }
try-again = 请再试一次

## Requests

no-such-route = 此页面不存在
openapi-json-lists-routes = { "" }
route-does-not-take = 此页面不支持这种请求方式
see-allow-header = { "" }
request-came-too-slowly = 请求传输太慢
request-body-broke-off = 请求的内容传输中断
send-again = 请重新提交
nothing-was-done = 没有执行任何操作
request-larger-than-mb = 请求超过 { $n } MB
body-not-declared-json = 请求的内容未声明为 JSON
send-content-type-application = { "" }
body-not-json = 请求的内容不是 JSON：{ $fault }
send-one-json-object = { "" }
body-not-json-object = 请求的内容不是 JSON 对象
body-does-not-fit = 请求的内容不符合要求：{ $cause }
the-body-does-not-fit = 请求中的 { $field } 不符合要求：{ $cause }
openapi-json-describes-body = { "" }
parameter-does-not-fit = 有参数不符合要求：{ $cause }
mend-parameter-leave-out = 请改正或去掉该参数
server-not-known = 此服务器不接受通过 `{ $text }` 访问
use-address-add-name = 请使用服务器的地址，或把该名称加入 [server] 的 `hosts`
request-from-another-site = 请求来自其他网站
open-console-do-there = 请打开控制台，在其中操作
programs-use-api-token = { "" }

## The store

guildhall-stopping-stopped = Guildhall 正在停止或已经停止
nothing-recorded-lost = 已记录的内容不会丢失
try-again-once-been = 请在它重新启动后再试
database-out-reach = 无法连接数据库：{ $cause }
try-again-when-back = 请在数据库恢复后再试，并查看刚才的改动是否已经生效
database-refuses = 数据库拒绝了请求：{ $fault }
check-user-may-create = 请确认数据库用户有权创建和使用模式 `guildhall`，并查看数据库的日志
cannot-use-store = 无法使用存储：{ $cause }
check-disk-free-space = 请管理员检查磁盘剩余空间和权限
store-damaged = 存储已损坏：{ $cause }
keep-copy-data-directory = 请管理员保留数据目录的副本，并从备份恢复
command-doctor-checks-store = 请管理员检查存储
another-writer-taken-over = 任务已被另一个节点接管

## Alerts

no-longer-watched = 已不再监控此项
alert-failures = 最近 { $n_tasks } 个任务中有 { $n } 个失败，上限是 { $n_limit }%
alert-slow = 最近 { $n } 个任务运行时间的第 95 百分位是 { $cause }，上限是 { $cause_limit }
no-gate-open = 没有待处理的审批
alert-old-gate = 最早的一项审批已等待 { $cause }，上限是 { $cause_limit }
alert-spending = 今天（UTC）已花费 ${ $n }，上限是 ${ $n_limit }
alert-disk = 数据目录所在的磁盘已用 { $n }%，上限是 { $n_limit }%
alert-provider-down = 模型服务商 `{ $name }` 没有响应，任务已等待 { $cause }
alert-provider-refuses = 模型服务商 `{ $name }` 拒绝了密钥或账户，任务已等待 { $cause }
answers-again = 已恢复响应
alert-mcp-server = MCP 服务器 `{ $name }` 未能启动，需要其工具的任务会被拒绝。系统正在重试
it-has-started = 已启动
files-were-refused = 配置文件未被采用，{ $cause }
files-have-been-taken = 配置文件已被采用

## Schedules and tools

no-schedule = 定时任务 `{ $name }` 不存在
add-schedules-name-guildhall = 请在 guildhall.toml 中添加 [schedules.名称]
cron-faulty = `cron` 有误：{ $fault }
cron-names-day-there = `cron` 指定的日期不存在
write-minute-hour-day = 请依次写出分、时、日、月和星期，例如 "30 7 * * MON-FRI"
no-time-zone = 时区 `{ $name }` 不存在
use-name-such-asia = 请使用 Asia/Shanghai 或 Europe/Berlin 这样的名称
tool-denied-by-policy = 工具 `{ $tool }` 已被策略禁用
set-another-policy-tools = 请修改 [tools.{ $tool }] 中的 `policy`
its-schema-is = 其参数结构是 { $text }
mend-cause-call-again = 请排除原因后再次调用
may-have-taken-effect = 调用可能已经生效，请查明后再调用
cannot-list-choices = `{ $tool }` 无法提供选项
name-tool-only-reads = 请指定一个只读且策略为 auto 的工具
have-return-table-json = 请让它返回表格或 JSON 列表，最多 5000 行
