### Why a step fails, and what goes wrong with a model or its provider.
### The translations are a model's.

## Steps

step-failed = 步骤 `{ $step }` 失败：{ $cause }
job-was = { $cause }（该步骤的工作是：{ $text }）
no-step-left-could = 已没有可以写出 `{ $key }` 的步骤
returned-plan = 它返回了计划，但只有规划步骤可以这样做
returned-items = 它返回了条目，但只有带 `for_each` 的步骤可以这样做
returned-dry-run = 它返回了发布预览，但只有发布步骤可以这样做
task-cannot-go = 任务无法按场景 `{ $scenario }` 继续
no-scenario-was-picked = 没有选出合适的场景，默认场景 `{ $scenario }` 也不可用
command-doctor-says-why = 原因见“场景”页面
coordinator-panicked-on-task = 协调器处理此任务时崩溃，这是 Guildhall 自身的故障
agent-panicked = 智能体崩溃：{ $fault }
it-panicked = 程序崩溃：{ $fault }
process-stopped = 程序已停止
step-ended-first = 所属步骤已先行结束
halted-before-started = 尚未开始即被中止
found-nothing-so-nothing = `{ $tool }` 按条件 { $text } 没有查到任何数据，因此没有内容可写
check-inputs = 请检查输入项
result-not-whole-path = 其结果不是文件夹的完整路径
plan-cannot-work = 计划行不通：{ $reason }
person-refused-call = 这次调用已被人工拒绝
did-not-run = 调用没有执行
refused-and-said = 调用没有执行，意见是：{ $comment }
nobody-knows-whether-call = 无法确定这次调用是否生效，已有人选择不再执行
not-again-and-said = 无法确定这次调用是否生效，已有人选择不再执行，意见是：{ $comment }
dropped-by = 已由 { $person } 放弃
dropped-and-said = 已由 { $person } 放弃，意见是：{ $comment }
tool-not-one-role = 此角色不能使用工具 `{ $tool }`
tool-changes-something-role = 工具 `{ $tool }` 会作出改动，而此角色只能读取
tool-sends-only-what = 工具 `{ $tool }` 只发送经人工批准的内容
do-not-call-again = 请勿再次调用

## Items

item-used = 该条目已用完上限内的 { $cause }（`{ $cap }`）
agent-gave-something-other = 智能体没有给出答案
first-items-have-all = 前 { $n } 个条目全部失败，其余条目因此没有开始
the-last = 最后一次的原因：{ $cause }
step-no-result = 步骤 `{ $step }` 没有结果
step-which-lists-items = 负责列出条目的步骤 `{ $step }` 失败：{ $cause }
failed-step = 该条目已在步骤 `{ $step }` 中失败：{ $cause }
more-than-items = 条目数超过上限 { $n }
split-them-over-several = 请分成多个任务
items-have-more = 条目的数据超过 { $n } MB
select-only-columns-needs = 请只选取需要的列
table-answers-more = 答案表格超过 { $n } MB
split-items-over-several = 请把条目分到多个任务中
step-gave-rows-no = 步骤 `{ $step }` 给出的是数据行，`{ $field }` 处没有 JSON 列表
write-each = 请写成 `for_each = "{ $word }"`
step-results-none-named = 步骤 `{ $step }` 的结果有 { $names }，但没有一个名为 `{ $step }`，无法确定哪个是条目列表
step-gave-neither-rows = 步骤 `{ $step }` 既没有给出数据行（最多 { $n } 行），也没有给出一个 JSON 列表
no-list-at-field = 步骤 `{ $step }` 既没有给出数据行（最多 { $n } 行），也没有在 `{ $field }` 处给出一个 JSON 列表
make-query-give-schema = 请把它改为查询，或为它设置 `schema`

## Plans

plan-faulty = 计划有误：{ $cause }
no-plan = 这不是有效的计划：{ $cause }
plan-no-subtasks = 计划中没有步骤
plan-subtasks = 计划有 { $n } 个步骤
the-limit-is = 上限是 { $n }
id-used-more = 标识 `{ $step }` 重复使用
unknown-role = `{ $step }` 使用了未知的角色 `{ $role }`
roles-are = 现有角色：{ $roles }
no-description = `{ $step }` 缺少说明
depends-on-which-not = `{ $step }` 依赖 `{ $other }`，但计划中没有这个步骤
cycle-depends-on-keeps = 以下步骤因 `depends_on` 循环依赖而无法开始：{ $steps }
no-id = { $name } 不能用作标识
no-id-and-remedy = { $name } 不能用作标识：{ $cause }
use-up-characters = 最多 { $n } 个字符，不能换行，也不能含 `/`

## What code objects to in a draft

too-few-words = 草稿有 { $n } 个词，至少需要 { $n_least } 个
too-many-words = 草稿有 { $n } 个词，最多只能有 { $n_most } 个
too-many-characters = 草稿有 { $n } 个字符，最多只能有 { $n_most } 个
needs-section-heading = 草稿需要有标题为 { $text } 的章节
must-not-say = 草稿中不能出现“{ $text }”
these-figures-have-no = 以下数字没有来源，应照抄查到的数据、用 `calculate` 算出，或者删去
code-compared-draft-sources = 程序将草稿与来源比对后，对以下数字存疑。检查可能有误：错的应改正，对的可保留
draft-figures-without-source = 草稿中有数字没有来源，而步骤 `{ $step }` 没有取得数据，需要换一种方式再查。如果确实没有数据，草稿必须说明
data-not-enough-write = 数据不足，无法撰写：{ $text }
person-would-not-publish = 审批者不同意发布，请重写
cannot-published = 无法发布：{ $cause }

## A model's replies

model-gave-no-usable = 模型尝试 { $n } 次都没有给出可用的回复
model-reply-cannot-used = 模型的回复无法使用：{ $cause }
it-is-empty = 内容为空
holds-no-json = 其中没有 JSON
json-malformed = 其中的 JSON 格式有误：{ $fault }
tool-call-json-malformed = 其中的工具调用或 JSON 格式有误
ended-reason-so-may = 回复因 `{ $reason }` 而结束，可能不完整
model-reply-was-cut = 模型的回复再次被截断
raise-max-tokens-agents = 请调高或删去 [agents.{ $role }] 中的 `max_tokens`
ask-less-set-lower = 请减少要求的内容，或在 [agents.{ $role }] 中调低 `reasoning_effort` 或更换 `model`
model-keeps-writing-tool = 模型总是把工具调用写成普通文字，调用因此无法执行
turn-tool-calls = 请在模型服务器上开启工具调用，或在 [agents.{ $role }] 中更换 `model`
model-kept-repeating-same = 模型反复以相同方式调用 `{ $tool }`
give-model-larger-context = 请加大模型的上下文，或减少该角色的工具
provider-content-filter-stopped = 回复被模型服务商的内容过滤拦截
model-refused-answer = 模型拒绝回答：{ $said }
reword-goal-name-another = 请换一种说法描述目标，或更换模型
reply-over-tool-calls = 回复中的工具调用超过 { $n } 次
reply-broke-off = 回复中断：{ $cause }
block-no-start = 有一段内容缺少开头
no-stop-reason = 缺少结束原因
no-finish-reason = 缺少结束原因
no-last-line = 缺少最后一行
no-last-event = 缺少结束事件
nothing-came-longer = 超过 `timeout_seconds` 仍未收到内容
chunk-no-json = 有一段数据不是 JSON：{ $fault }
larger-than-64-mb = 内容超过 64 MB

## Providers

provider = 模型服务商 `{ $name }`：{ $cause }
of-model = { $word_provider }/{ $word_model }：{ $cause }
provider-unreachable = 无法连接 { $word }（{ $cause }）
start-check-base-url = 请启动该服务，或检查 `base_url`
stayed-silent-longer = { $word } 超过 `timeout_seconds` 仍无响应
connection-broke = 与 { $word } 的连接中断（{ $cause }）
server-sent-web-page = 服务器返回的是网页
check-base-url = 请检查 `base_url`
provider-answered = { $word } 返回 { $n }：{ $said }
server-answered = 服务器返回 { $n }：{ $said }
account-out-credit = 账户余额不足（{ $text }）
top-up = 请充值
refused-api-key = { $place } 拒绝了 API 密钥（{ $text }）
api-key-holds-characters = API 密钥中含有不应出现的字符
check-it = 请检查密钥
check-variable = 请检查 { $word }
set-api-key-env = 请在 [providers.{ $name }] 中设置 `api_key_env`
account-no-quota-model = 账户没有此模型的配额，请开通付费或更换模型
check-account-may-use = 请确认账户有权在本地区、就此类内容使用该模型
check-ollama-list-fetch = 请让管理员确认 Ollama 已下载该模型
check-model-name-base = 请检查模型名称和 `base_url`
check-provider-kind = 请检查模型服务商的 `kind`
name-model-can-call = 请改用能调用工具的模型
no-answer-came = 没有收到答复
provider-answers-other-requests = 模型服务商能响应其他请求，唯独这个请求一直失败
was-retired = 该模型已于 { $date } 停用
its-successor-is = 接替它的是 { $model }
command-models-lists-current = 请更换模型（{ $cause }）
cannot-set-up-http = 无法初始化 HTTP：{ $fault }

## The operating system's words

os-refused = 连接被拒绝，系统错误 { $n }
os-reset = 连接被对方重置，系统错误 { $n }
os-denied = 没有权限，系统错误 { $n }
os-missing = 文件或文件夹不存在，系统错误 { $n }
os-full = 磁盘空间不足，系统错误 { $n }
