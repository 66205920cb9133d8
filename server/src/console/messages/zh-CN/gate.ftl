# The translations are a model's.

## Form

when = 发布时间（{ $zone } 时间，留空则立即发布）
your-answer = 你的回答
its-result = 执行结果或备注
comment = 意见
for-task = 本任务接下来不再询问：{ $calls }
admin-applies = 这会改动配置，只有管理员才能采纳。
edit-plan = 修改计划
edit-arguments = 修改参数
edit-draft = 修改草稿
plan-as-json = 以 JSON 格式增删步骤或调整顺序
edit-then-publish = 点“发布”会先显示你的版本将发出的内容，再请你确认一次。点“退回”则由撰稿员在你的版本上继续修改。
edit-then-approve = 批准即采用你的版本；退回则由智能体在你的版本上继续修改。
no-time = 无法识别这个时间。请按 2026-03-01 20:00 的格式填写。
two-edits = 步骤文字和 JSON 都被修改了。请只在其中一处修改。

## History

sent-back-by = { $name } 退回了上一版。
edited-by = 这是 { $name } 修改后的版本。
changed-since-edit = 在其修改稿基础上的改动
what-changed = 改动之处

## Gate

to-the-decision = 去做决定 ↓
approver-decides = 这项待办由审批者处理。

## Outcome

decided-by = { $name } 选择了“{ $choice }”。
edit-was-taken = 修改内容已采用。
nothing-was-sent = 没有发出任何内容。
closed-undecided = 任务已有新进展或已结束，这项待办未经处理就关闭了。
next-gate = 这个任务还在等待下一个决定。
open-task = 打开任务
typed-is-kept = 这项待办已经关闭。你输入的内容保留如下，可以复制。

## Subject

result-to-judge = 待审的结果
no-draft-yet = 还没有草稿。
whole-draft = 完整草稿及数字来源
after-steps = ，在 { $steps } 之后
look-at-channel = 请先查看 { $channel } 是否已经收到这条消息。如果已经收到，再执行一次会重复发送。
failed-calls = 失败的工具调用
would-do = 将要做的改动
objections = 审核意见
done-before = 此前已执行过：
no-definite-result = 结果不明

## Inbox

inbox-about = 只能由人来做的决定，最早的排在最前。
inbox-empty = 没有待办事项
inbox-empty-about = 任务需要有人做决定时，会显示在这里。
oldest-gates = 最早的待办
newer-gates = 更新的待办

## Choices

gate-plan = 批准计划
approve-plan = 批准
reject-plan = 退回重新规划
gate-tool = 是否允许这项操作
approve-tool = 批准
reject-tool = 拒绝
gate-review = 审核草稿
approve-review = 采用草稿
reject-review = 退回修改
gate-question = 回答问题
answer-question = 回答
reject-question = 无法回答
gate-budget = 提高上限
approve-budget = 同意追加
reject-budget = 终止任务
gate-uncertain_effect = 这项操作是否已经发生？
answer-uncertain_effect = 已经发生
approve-uncertain_effect = 再执行一次
reject-uncertain_effect = 不再执行
gate-blocked = 任务无法继续
approve-blocked = 再试一次
reject-blocked = 终止任务
gate-publish = 是否发布？
approve-publish = 发布
reject-publish = 退回撰稿员
skip-publish = 完成但不发布
gate-proposal = 是否采纳这项提议？
approve-proposal = 采纳
reject-proposal = 不采纳
grant-max_turns = 追加的轮数
grant-max_tool_calls = 追加的工具调用次数
grant-max_task_seconds = 追加的秒数
grant-max_task_tokens = 追加的词元数
grant-max_task_usd = 追加的金额（美元）
grant-max_daily_usd = 今天追加的金额（美元）
