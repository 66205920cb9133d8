### Versions, overrides, rollouts and guildhall.toml.
### The translations are a model's.

## A version's note and outcome

the-first = 初始版本
back-version = 回滚到版本 { $n }
promoted-by = 已由 { $person } 全量启用
rolled-back = 已由 { $word } 回滚
ended-by-version = 因版本 { $n } 而结束
trial-goes-on-version = 其灰度试用以版本 { $n } 继续
no-longer-works = 已无法使用：{ $cause }
same-but-any-secret = 内容相同，至多文件中的密钥有变
override = { $word }（覆盖项）
override-dropped = { $word }（已移除覆盖项）
override-and-others = { $word }（覆盖项）、{ $cause }
override-dropped-and-others = { $word }（已移除覆盖项）、{ $cause }
file-and-others = { $word }.toml、{ $cause }
and-more = { $cause }，另有 { $n } 项
by-proposal = { $person }（依据提议 { $word }）

## Rollouts

rolled-back-provider = 已自动回滚：其模型服务商 `{ $name }` 没有响应，等待它的任务占用了队列
rolled-back-worse = 已自动回滚：{ $cause }（新版本 { $n } 个任务，原版本 { $n_old } 个）
first-pass-against = 一次通过率 { $n }，原为 { $n_old }
failures-against = 失败率 { $n }，原为 { $n_old }
cost-task-against = 每个任务的费用 { $n }，原为 { $n_old }
tokens-task-against = 每个任务的词元数 { $n }，原为 { $n_old }
time-task-s-against = 每个任务的用时 { $n } 秒，原为 { $n_old } 秒
version-was = 版本 { $n } { $cause }
no-version-on-trial = 没有正在灰度试用的版本
command-config-rollout-file = 可在“管理”页面开始灰度试用
share-must-above-0 = 比例必须大于 0 且小于 100
command-config-promote-gives = 点击“全量启用”可让所有任务使用该版本
version-on-trial = 版本 { $n } 正在灰度试用
promote-roll-back-first = 请先将其全量启用或回滚
whole-file-can = 整个文件只能以灰度试用的方式提交
give-share-save-guildhall = 请填写比例，或将其保存为 guildhall.toml
differs-which-holds-all = `{ $key }` 有变化，而它对所有任务同时生效
make-same-guildhall-toml = 请让它在 guildhall.toml 和新文件中保持一致
no-task-would-run = 任务的运行方式不会有任何变化
rollout-tries-prompts-roles = 灰度试用适用于提示词、角色、模型、上限和场景的改动，且这些内容不能已被覆盖项取代
ends-rollout-version = 这会结束版本 { $n } 的灰度试用

## Refused changes

configuration-changed-meanwhile-version = 配置在此期间已变为版本 { $n }
look-at-again-then = 请重新查看后再修改
version-force-does-not = 版本 { $n } 生效中，但在此节点上无法使用
give-one-same-files = 请为此节点提供相同的文件，或点击“回滚”
changes-nothing = 没有任何改动
change-something-first = 请先作出修改
no-earlier-version = 没有更早的版本
no-version = 版本 { $n } 不存在
command-config-history-lists = 全部版本见“管理”页面
what-version-holds-force = 版本 { $n } 的内容已在生效中
name-another-version = 请选择其他版本
version-stays-force = 版本 { $n } 继续生效：{ $cause }
they-are-another-node = 这些文件来自另一个节点，即版本 { $n }；在此节点上，{ $cause }
history-configuration = 配置的历史记录：{ $cause }
version-gone = 版本 { $n } 已丢失
seems-half-saved = { $file } 似乎只保存了一半
save-again-command-reload = 请重新保存，或点击“重新加载文件”按现状采用

## Warnings

files-differ-from-version = 配置文件与版本 { $n } 不一致，文件再有改动或点击“重新加载文件”后，该版本会被取代
keep-make-them-match = 如需保留，请把文件改成与该版本一致
changes-only-restart = `{ $key }` 的改动要重启后才生效
store-changes-only-restart = 存储设置的改动要重启后才生效
tasks-older-than-days = 从修改 `retention_days` 的一天之后起，超过 { $n } 天的任务将被清除

## Overrides

cannot-be = `{ $word }` 不能是 `{ $text }`
override-declares-only-tool = 覆盖项只能声明带 `steps` 的工具
use-auto-confirm-deny = 请使用 auto（自动）、confirm（需确认）或 deny（禁用）
use-read-only-idempotent = 请使用 read_only（只读）、idempotent（可重复执行）或 effectful（有实际影响）
give-number-such-0 = 请填写数字，例如 0.3
give-a-whole-number = 请填写整数
use-none-minimal-low = 请使用 none、minimal、low、medium、high、xhigh 或 max
not-overridden = `{ $key }` 没有覆盖项
command-config-lists-overrides = 全部覆盖项见“管理”页面
cannot-overridden = `{ $key }` 不能设置覆盖项
write-agents-role-field = 请写成 agents.角色.字段、tools.名称.policy、tools.名称.effect、schedules.名称.enabled 或 scenarios.名称
larger-than-1-mb = { $path } 超过 1 MB
override-too-large = `{ $key }` 超过 1 MB
shorten-it = 请缩短内容
may-secret = `{ $key }` 可能是密钥，只能写在配置文件中
put-key-into-file = 请把该项写入文件

## Providers and workspaces

no-model-configured = 尚未配置模型
no-model-configured-role = 角色 `{ $role }` 尚未配置模型
name-a-model = 请管理员在 guildhall.toml 中设置 `model`，例如 { $model }
name-the-model-of-the-key = 已设置 { $word }，请管理员在 guildhall.toml 中把 `model` 设为 { $model }
provider-no-api-key = 模型服务商 `{ $name }` 没有 API 密钥
no-api-key = 没有 API 密钥
provider-no-address = 模型服务商 `{ $name }` 没有地址
providers-no-base-url = [providers.{ $name }] 缺少 `base_url`
add-one-such-base = 请添加，例如 base_url = "http://127.0.0.1:8080/v1"
address-provider-faulty = 模型服务商 `{ $name }` 的地址有误：{ $cause }
no-http-https-url = 它不是 http 或 https 网址
give-base-url = 请填写形如 "http://127.0.0.1:8080/v1" 的 `base_url`
api-key-env-providers = [providers.{ $name }] 的 `api_key_env` 不是环境变量的名称
put-key-into-environment = 请把密钥放入环境变量，并在此填写变量名
no-provider-takes-key = 没有需要密钥的模型服务商 `{ $name }`
workspace-not-folder = 工作区 { $path } 不是文件夹
named-workspace-no-folder = 工作区 `{ $name }`（{ $path }）不是文件夹
give-folder-name = 请填写文件夹，或 [workspaces] 中的名称
name-one-workspace-workspace = 请在 guildhall.toml 中用 `workspace` 指定
mend-workspaces = 请在 [workspaces] 中改正
