### Where a channel sends, its receipts and its errors.
### The translations are a model's.

## Destinations

the-folder = 文件夹 { $path }
the-tool = 工具 { $word }
a-webhook = Webhook 接口
webhook-at = 位于 { $word } 的 Webhook 接口
email-through = 通过 { $word } 发送的邮件

## Receipts

wrote-read-back = 已写入 { $path }，并已读回核对
wrote-been-taken = 已写入 { $path }，文件已被取走
with-files-beside = { $cause }，另附 { $n } 个文件
with-one-file-beside = { $cause }，另附 1 个文件
webhook-took = Webhook 接口已接收
webhook-took-it-and-said = Webhook 接口已接收，并回复：{ $text }
confirmed-it = { $word } 已确认收到
took-mail-said = { $word } 已接收邮件，并回复：{ $text }
no-channel-publish = 没有可发布的渠道

## Any channel

the-channel = 渠道 `{ $name }`：{ $cause }
for-the-channel = 对于渠道 `{ $name }`，{ $cause }
what-went-out-not = { $cause }（已发出的内容在重试时不会重复发送）
no-text = 没有文字内容
was-not-packed = 内容尚未打包
cannot-read-stored-file = 无法读取已保存的文件 { $name }：{ $cause }

## Folders

cannot-write-in-folder = 无法写入文件夹 { $path }：{ $cause }
mend-permissions-path = 请修改其权限或 `path`
cannot-write = 无法写入 { $path }：{ $cause }
cannot-made = 无法生成 { $file }：{ $cause }
no-name-inside-folder = { $file } 不是该文件夹内的文件名
exists-other-content = { $path } 已存在，且内容不同
move-away-set-overwrite = 请将其移走，或为该渠道设置 `overwrite = true`
does-not-read-back = { $path } 读回的内容与写入的不一致

## Webhooks and chat bots

http-status = 对方返回 HTTP { $n } { $said }
address-been-switched-off = 该地址已停用
channel-address-out-date = 渠道的地址已失效
host-unreachable = 无法连接 { $word }：{ $cause }
cannot-connect = 无法连接到 { $word }
check-address-server-runs = 请检查地址，并确认其服务器正在运行
connection-was-lost = 与 { $host } 的连接已断开：{ $cause }
server-packed-answer-unasked = 服务器擅自用 { $packing } 压缩了回复
answer-larger-than-mb = 回复超过 { $n } MB
answer-broke-off = 回复中断：{ $cause }
answer-gzip-damaged = 回复的 gzip 数据已损坏：{ $fault }
answer-holds-error = 对方的回复中含有错误：{ $said }
files-have-more = 所带文件超过 { $n } MB
name-fewer = 请减少文件
would-take-messages-most = 需要分成 { $n } 条消息，而最多只能发 { $n_most } 条
row-too-long = 表格中有一行超过了单条消息的长度
shorten-row = 请缩短以 { $row } 开头的那一行
refused-it = { $word } 拒收：{ $said }
not-how-answers = 这不像是 { $word } 的回复：{ $said }

## Email

may-have-mail = { $word } 可能已收到邮件：{ $cause }
mail-answered = 对方回复 { $n } { $said }
connection-was-lost-before = 对方回复之前连接已断开（{ $cause }）
did-not-answer-within = 对方在 { $n } 秒内没有回复
host-silent = { $word }:{ $n_port } 在 { $n } 秒内没有回复
refused-connection = { $word } 拒绝连接：{ $said }
refused-login = { $word } 拒绝登录：{ $said }
refused-sender = { $word } 拒绝了发件人：{ $said }
refused-recipient = { $word } 拒绝了收件人 { $address }：{ $said }
refused-mail = { $word } 拒收邮件：{ $said }
offers-no-starttls-mail = { $word } 不支持 STARTTLS，而邮件只能通过 TLS 发出
try-smtps = 请改用 smtps:// 试试
offers-no-login-password = { $word } 不支持密码登录（AUTH PLAIN 或 LOGIN）
check-settings = 请检查其设置
did-not-ask-mail = { $word } 没有索取邮件内容，并回复：{ $said }
cannot-reached-over-tls = 无法通过 TLS 连接 { $word }：{ $cause }
check-scheme-port-server = 请检查协议、端口和服务器证书
cannot-attached = 无法作为 { $format } 附件发送：{ $cause }
mail-would-hold-most = 邮件将达到 { $size }，而上限是 { $most }
make-files-fewer-smaller = 请减少或缩小所带的文件
fewer-files-and-largest = 请减少或缩小所带的文件（最大的是 { $file }，{ $size }）

## A channel that is not ready

no-channel = 渠道 `{ $name }` 不存在
add-channels-guildhall-toml = 请在 guildhall.toml 中添加 [channels.{ $name }]
scenario-gives-each-channel = 此场景为每个渠道分别准备内容，但没有 `{ $name }` 的那一份
point-one-own = 请把它自己的某个渠道（{ $names }）指向该处，或把 `{ $name }` 加入其 `sections`
variable-not-set = 环境变量 { $word } 未设置
set-variable = 请管理员在服务器上设置 { $word }
not-name-variable = `{ $key }` 不是环境变量的名称
put-value-into-environment = 请把值放入环境变量，并在此填写变量名
cannot-name-channel = 这不能用作渠道名
does-not-belong-here = `{ $key }` 不应写在这里
it-is-a-key = 它适用于：{ $kinds }
lacks-key = 缺少 `{ $word }`
name-folder = 请指定文件夹
name-one-command-tools = 请指定一个已配置的工具
name-recipients = 请指定收件人
name-sender = 请指定发件人
channel-cannot-read = 渠道不能是 `read_only`
use-idempotent-leave-effect = 请使用 `idempotent`，或删去 `effect`
needs-exactly-one-url = `url` 和 `url_env` 必须且只能填写一个
give-address-variable-holds = 请填写地址，或保存该地址的环境变量
not-web-address = `{ $key }` 不是网址
begin-http-https = 请以 http:// 或 https:// 开头
header-faulty = 请求头 `{ $name }` 有误
write-value-on-one = 请把它的值写在一行内
use-only-letters-digits = 名称只能使用字母、数字和连字符
unknown-placeholder = `{ $word }` 中含有未知的占位符 `{ "{" }{ $name }{ "}" }`
file-placeholders = 请使用 { "{" }date{ "}" }、{ "{" }scenario{ "}" }、{ "{" }target{ "}" } 或 { "{" }task{ "}" }
subject-placeholders = 请使用 { "{" }title{ "}" }、{ "{" }date{ "}" }、{ "{" }goal{ "}" }、{ "{" }scenario{ "}" }、{ "{" }target{ "}" } 或 { "{" }task{ "}" }
put-folder-into-path = 请把文件夹写在 `path` 中
secret-not-whsec-base64 = { $word } 中的密钥不是 `whsec_` 加 Base64 的格式
make-one-echo-whsec = 请管理员用 32 个随机字节生成一个
cannot-called-from-here = 不能从这里调用 `{ $tool }`
give-step-scenario = 请在场景中为它安排一个步骤
url-holds-password = `url` 中含有密码
put-into-variable-name = 请把密码放入环境变量，并在 `password_env` 中填写变量名
port-465-expects-tls = 465 端口要求全程使用 TLS
begin-address-smtps = 地址请以 smtps:// 开头
not-address-mail-server = `{ $key }` 不是邮件服务器的地址
write-smtp-host-port = 请写成 smtp://主机:端口 或 smtps://主机:端口，并通过 `password_env` 提供密码
user-no-password = 有用户名但没有密码
name-variable-password-env = 请在 `password_env` 中填写环境变量名
from-needs-exactly-one = `from` 必须且只能有一个地址
which-no-mail-address = `{ $key }` 中的 { $text } 不是邮箱地址
write-lee-example-com = 请写成 `lee@example.com` 或 `Lee <lee@example.com>`，地址本身只能用 ASCII 字符
build-cannot-send-email = 当前安装的程序不支持发送邮件
build-cannot-attach = 当前安装的程序不支持 { $word } 附件
turn-on-feature-email = 需要在构建 guildhall 时启用 `email` 功能
turn-on-feature-ooxml = 需要在构建 guildhall 时启用 `ooxml` 功能
