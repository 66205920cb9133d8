### Why a gate is open, and why a decision is refused.
### The translations are a model's.

## Amounts

tokens = { $n } 个词元
one-token = 1 个词元
turns = { $n } 轮对话
one-turn = 1 轮对话
tool-calls = { $n } 次工具调用
one-tool-call = 1 次工具调用
seconds = { $n } 秒
one-second = 1 秒
minutes = { $n } 分钟
hours = { $n } 小时

## Budget gates

task-worked = 任务的运行时间已达上限 { $cause }（`{ $cap }`）
task-made = 任务已用完上限内的 { $cause }（`{ $cap }`）
step-used = 步骤 `{ $step }` 已用完上限内的 { $cause }（`{ $cap }`）
next-call-over-cap = 上限为 { $cause_cap }（`{ $cap }`），已用 { $cause_used }，下一次调用最多还需要 { $cause_needed }
forecast-over-cap = 步骤 `{ $step }` 已完成 { $n_total } 个条目中的 { $n } 个。照此估算，其余条目约需 { $cause_needed }，而上限为 { $cause_cap }（`{ $cap }`），已用 { $cause_used }
takes-grant-at-least = 至少需要追加 { $cause }
grant-holds-every-task = 追加的额度对今天的所有任务都有效

## Tool calls, questions and plans

step-wants-call = 步骤 `{ $step }` 请求调用 `{ $word }`
call-done-before = 步骤 `{ $step }` 请求调用 `{ $tool }`，同类操作此前已经执行过
call-refused-before = 步骤 `{ $step }` 请求调用 `{ $tool }`，此前已有人针对该条目拒绝过这个调用
call-could-leak = 步骤 `{ $step }` 请求调用 `{ $tool }`，所用网址是在任务读取私密数据之后拼出来的，请确认网址中不含私密数据
step-question = 步骤 `{ $step }` 有一个问题需要回答
plan-ready = 计划已拟好
effect-uncertain = 步骤 `{ $step }` 调用了 `{ $tool }`，无法确定是否已经生效，或之后还会不会生效

## Reviews

faults-after-revisions = 修改 { $n } 次后仍有问题
faults-after-one-revision = 修改 1 次后仍有问题
table-faults-name-no = 表格有问题，但没有指明是哪些条目
rejecting-does-every-item = 退回后所有条目都会重做，除非在意见中指明条目
approving-goes-on-though = { $cause }，批准后即使 `{ $step }` 未通过也会继续
approving-skips = { $cause }，批准后将跳过 { $cause_steps }
two-names = { $word }`、`{ $cause }
person-accepts-each-draft = 此场景的每份草稿都需要人工审核

## Publishing

ready-go = 已准备好发布到 { $channels }
ready-to-go-again = 已准备好发布到 { $channels }，此前已发出过一个较早的版本
withdrew-approval-nothing-gone = { $person } 撤回了批准，内容尚未发出
import-withdrew-approval = 导入数据时撤回了批准
was-due-at-too = 原定于 { $time } 发布，现已超时太久，尚未发出的内容需要重新批准

## Blocked tasks

step-had-effect-now = 步骤 `{ $step }` 已经执行过实际操作，而现在的请求与记录中的第 { $call } 次调用不一致
trying-again-starts-step = 再试一次会从头执行该步骤
task-was-resumed-times = 任务已恢复 { $n } 次，但每次程序都中途退出
task-workspace-gone = 任务的工作区 { $path } 已不存在
put-back-link-new = 请将其放回原处或链接到新位置，然后批准
lacks-agent = 当前程序没有担任角色 `{ $role }` 的智能体
lacks-model = 角色 `{ $role }` 没有可用的模型
lacks-price = 尚未配置 `{ $model }` 的价格，无法执行金额上限
lacks-provider = 当前配置中没有模型服务商 `{ $name }`
lacks-tool = 当前配置中没有工具 `{ $name }`
lacks-channel = 渠道 `{ $name }` 当前不可用
approve-from-program-configuration = 请先让管理员补全配置，然后批准
picture-cannot-read = 无法从存储中读取图片：{ $cause }

## Clauses that follow a gate's reason

the-item-is = 涉及的条目是 { $item }
have-items-done-again = 如需重做条目，请在意见中写明，例如 `{ $text }` 或 `{ $step }/all`
task-was-restored = 此任务是从备份恢复的，备份之后可能已经执行过这项操作，请核实后再批准
node-fell-silent-if = 所在节点已失去响应，如果它只是暂停或断网，这次调用之后仍可能执行
chose-stop-there = { $person } 选择就此停止
chose-to-stop-and-said = { $person } 选择就此停止，意见是：{ $comment }

## A gate by its kind

variant-plan-gate = 计划审批 { $word }
variant-tool-gate = 工具调用审批 { $word }
variant-review-gate = 草稿审核 { $word }
variant-question-gate = 提问 { $word } 的答复
variant-budget-gate = 额度审批 { $word }
variant-uncertain-effect-gate = 操作结果确认 { $word }
variant-blocked-gate = 受阻处理 { $word }
variant-publish-gate = 发布审批 { $word }
variant-proposal-gate = 提议审批 { $word }

## Refused decisions

gate-closed-been-decided = 审批 { $gate } 已关闭：已有人处理或已被撤回，以最先作出的决定为准
no-gate = 审批 { $gate } 不存在
no-gate-as-written = 审批 `{ $text }` 不存在
command-gates-lists-open = 未处理的审批见“待办”页面
that-is-a-task = 这是任务的编号
did-you-mean-gate = 你要找的是它的审批 { $gate } 吗？
gate-wants-answer = 此审批需要填写答复
use-answer-gate-text = 请填写答复，或选择没有答案
gate-takes-no-answer = 此审批不接受答复
use-approve-reject = 请批准或退回
gate-got-empty-answer = 答复不能为空
give-answer-text-use = 请填写答复的内容，或选择没有答案
gate-cannot-skipped = 此审批不能跳过
only-publish-gate-can = 只有发布审批可以跳过
gate-nothing-edit = 此审批没有可修改的内容
edit-goes-plan-tool = 只有计划、工具调用和草稿可以修改
gate-got-empty-edit = 修改后的内容不能为空
give-whole-new-version = 请提交修改后的完整内容
gate-cannot-decided-whole = 此审批的决定不能用于整个任务
goes-approving-tool-call = 只有批准工具调用时才可以这样做
gate-cannot-decided-later = 此审批不能指定时间
time-goes-approving-publish = 只有批准发布时才可以指定时间
gate-cannot-take-amount = 此审批不接受这个额度
amount-above-0-goes = 只有批准追加额度时才可以填写，且必须大于 0
edited-plan-faulty = 修改后的计划有误：{ $cause }
edit-faulty = 修改后的内容有误：{ $cause }
mend-approve-again = 请改正后重新批准
gate-still-open = 此审批仍在等待处理
no-draft-accept-yet = 目前还没有可采用的草稿
reject-gives-one-more = 可以退回再改一轮，也可以自己写好内容后批准
result-check-cannot-edited = 检查结果不能修改
approve-goes-on-spite = 批准则照常继续，退回则再改一轮

## The time to publish

edit-cannot-have-time = 修改内容时不能同时指定发布时间
approve-edit-first-give = 请先批准修改，再在随后的审批中指定时间
time-has-passed = { $n_year }-{ $n_month }-{ $day_and_time } 已经过去
give-later-time-none = 请指定更晚的时间，或留空以立即发布
time-more-than-days = 该时间距今超过 { $n } 天
give-earlier-one = 请指定更早的时间
no-time = 无法识别时间 `{ $text }`
write-20-00-8pm = 请写成“20:00”或“2026-03-01 20:00”这样的格式
just-passed = `{ $time }` 刚刚过去
leave-time-out-publish = 留空可立即发布，如果是指明天的 { $time }，请写上日期
task-been-published-already = 任务 { $task } 已经发布
task-no-publication-waits = 任务 { $task } 没有等待定时发布的内容
command-schedules-lists-those = 等待发布的内容见“定时任务”页面
