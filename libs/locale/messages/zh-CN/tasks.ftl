### Submitting and changing tasks, and what a task says of itself.
### The translations are a model's.

## States

variant-pending = 排队中
variant-running = 运行中
variant-in-review = 审核中
variant-revising = 修改中
variant-approved = 已批准
variant-completed = 已完成
variant-failed = 失败
variant-needs-human = 等待人工处理
variant-cancelled = 已取消

## What a task waits for

turn-queue = 排队等候
time-published = 预定的发布时间 { $time }
someone-resume-since-was = 有人恢复运行（此任务是导入的）
free-slot-at-provider = 模型服务商 `{ $name }` 的空闲名额
turn-under-rate-limit = `{ $model }` 限流，排队等候
answer-from-which-was = `{ $model }` 的答复（此前曾中断服务）

## How a task stands, and how it ended

cancelled-by = 已由 { $person } 取消
nobody-knows-whether-took = 无法确定 `{ $tool }` { $text } 是否已经生效
message-was-being-sent = 当时正在向 { $channel } 发送消息，可能已经发出
call-was-under-way = 当时正在调用 `{ $tool }`，可能已经生效
task-failed = 任务 { $word } 失败：{ $cause }
task-was = 任务 { $word } { $cause }
task-waits = 任务 { $word } 正在等待：{ $cause }
task-is = 任务 { $word } 当前的状态：{ $cause }
see-log-board-retry = 任务页面上有经过和已完成的工作，点击“重试”可从中断处继续
command-board-shows-work = 已完成的工作见任务页面
command-gates-shows-what = 待决定的事项见“待办”页面
command-withdraw-takes-approval = 点击“撤回”可收回批准
nothing-lost-command-resume = 已完成的工作不会丢失
wait-for-it = 请稍候
if-nothing-runs-command = { "" }
withheld-task-attachments = 【已隐藏：此任务带有附件，仅其提交者、审批者和管理员可以查看】

## Steps that code adds

choose-scenario = 选择场景
plan-work = 制定计划
write-deliverable-goal-asks = 按目标撰写成果
trace-draft-figures = 核对草稿中数字的来源
check-lengths-sections-words = 检查篇幅、章节和用词
review-draft = 审核草稿
show-person-what-will = 展示即将发布的内容，经人工批准后发送

## Notes on figures

typed-by = 由 { $person } 手动输入
typed-by-and = 由 { $person } 手动输入，{ $cause }
from-model-reading-picture = 由模型从图片 { $name } 中读出
read-from-picture-and = 由模型从图片 { $name } 中读出，{ $cause }
from-model-reading-pictures = 由模型从 { $n } 张图片中读出
read-from-pictures-and = 由模型从 { $n } 张图片中读出，{ $cause }
cell-has = “{ $row }”行“{ $column }”列的数值是 { $cause }
its-source-has = 其来源中的数值是 { $cause }

## Submitting

goal-empty = 目标不能为空
say-what-team-should = 请写明需要团队交付什么，例如“总结 notes.md”
goal-too-large = 目标不能超过 1 MB
task-too-large = 目标、输入项和标签合计不能超过 1 MB
schema-too-large = 结构定义不能超过 1 MB
comment-too-large = 意见、答复或修改的内容不能超过 1 MB
file-too-large = 文件不能超过 1 MB
attach-long-texts-files = 较长的文字请作为附件上传
there-are-too-many = 输入项、标签和附件的数量过多
give-at-most = 最多 { $n } 个
name-input-label-attachment = 有输入项、标签或附件的名称为空或过长
give-each-name-1 = 每个名称的长度应为 1 到 { $n } 字节
cannot-name-attachment = { $name } 不能用作附件名
use-file-name-without = 请使用不带文件夹的文件名
attachments-are-larger = 附件合计超过 64 MB
put-large-files-into = 请把大文件放到工作区
idempotency-key-empty-too = 防重复提交的标识为空或过长
give-one-1-bytes = 其长度应为 1 到 { $n } 字节，例如一个 UUID
key-of-purged-task = 这次提交已创建过任务 { $task }，该任务已被清除
key-of-other-task = 这次提交已创建过任务 { $task }，但内容与本次不同
use-new-key-new = 如需新建任务，请重新打开表单
schema-faulty = 结构定义有误：{ $fault }
give-json-schema = 请提供 JSON Schema
scenario-no-sample = 场景 `{ $name }` 没有示例
give-goal-inputs-your = 请自行填写目标和输入项
scenario-no-plan-confirm = 场景 `{ $name }` 没有需要确认的计划
leave-out-use-scenario = 请去掉该选项，或改用带规划员的场景，例如 `report`
scenario-no-target = 场景 `{ $name }` 没有交付形式 `{ $target }`
none-leave-out = 此场景没有交付形式，请留空
queue-full-tasks-wait = 队列已满：有 { $n } 个任务在排队
try-again-later-raise = 请稍后再试，或请管理员调高 [queue] 中的 `max_waiting`

## Inputs

input-cannot = 输入项 `{ $name }` 不能是 `{ $text }`
give-number-such-1234 = 请填写数字，例如 1234.5，不要带逗号和单位
give-whole-number = 请填写整数，例如 1200，不要带逗号和单位
give-true-false = 请填写 true（是）或 false（否）
give-date-year-first = 请按年、月、日的顺序填写日期，例如 2026-03-01
scenario-no-input = 场景 `{ $name }` 没有输入项 `{ $input }`
inputs-are = 它的输入项有：{ $names }
input-given-twice = 输入项 `{ $name }` 填写了两次
give-once = 请只填写一次
scenario-needs = 场景 `{ $name }` 还需要填写 { $inputs }
give-each-input = 请逐项填写
did-you-mean = 你是指 `{ $name }` 吗？
use-one = 可选的有：{ $names }

## Cancelling, retrying, revising and forking

task-ended-already = 任务 { $task } 已经结束，状态：{ $cause }
nothing-cancel = 无需取消
cannot-retry = 任务 { $task } 的状态是“{ $cause }”，只有失败的任务或含有失败条目的任务才能重试
command-revise-text-asks = 如需改动，请点击“修订”
command-fork-at-seq = 点击“分支”可从取消之前的某个位置继续
command-gates-shows-what-waits = 它在等待的事项见“待办”页面
command-resume-carries = { "" }
cannot-revise = 任务 { $task } 的状态是“{ $cause }”，只有已完成的任务才能修订
command-show-says-what = 详情见任务页面
task-positions-1-not = 任务 { $task } 的日志位置是 1 到 { $n }，没有 { $position }
command-log-shows-them = 各个位置见任务的日志
there-task-worked-folder = 任务在该位置使用了自己专用的文件夹，分支无法共用
fork-at-1-use = 请从位置 1 创建分支，或使用“重试”“修订”
task-uses-role-no = 任务用到的某个角色已不在配置中
add-role-again = 请重新添加该角色
node-runs-task-not = 运行此任务的节点没有应答

## Looking things up

no-task = 任务 { $task } 不存在
command-list-shows-tasks = 现有任务见“任务”页面
not-id = `{ $text }` 不是有效的编号
several-tasks-end = 有多个任务的编号以 `{ $text }` 结尾
give-more-id = 请输入更完整的编号
task-no-record = 任务 { $task } 没有第 { $number } 条记录
command-log-shows-records = 全部记录见任务的日志
task-no-key = 任务 { $task } 的黑板上没有 `{ $text }`
blackboard-empty = 它的黑板是空的
task-no-such-picture = 任务 { $task } 没有这张图片
take-id-from-task = 请从任务页面打开图片
task-no-file-you = 任务 { $task } 没有可供你下载的文件 `{ $text }`
take-name-from-task = 请从任务页面打开文件
task-no-attachment = 任务 { $task } 没有附件 `{ $text }`
take-name-from-task-attachments = 请从任务页面打开附件
cannot-make-file = 无法生成 { $format } 文件：{ $cause }
choose-another-format = 请选择其他格式
task-no = 任务 { $word } 不属于 { $kinds }
name-one = 请指定一个符合要求的任务
command-list-shows-tasks-their = 各任务及其场景见“任务”页面
message-may-have-arrived = 无法确定发往 { $channel } 的消息是否已送达
