### What a look back or an audit finds, as a proposal's evidence gives it.
### The translations are a model's.

## The kinds of findings

finding-secret = 密钥泄露：{ $cause }
finding-correction = 人工纠正：{ $cause }
finding-failed-call = 调用失败：{ $cause }
finding-repeated-call = 重复调用：{ $cause }
finding-rejection = 退回：{ $cause }
finding-retry = 重试：{ $cause }
finding-failed-step = 步骤失败：{ $cause }
finding-keeps-failing = 反复失败的步骤：{ $cause }
finding-overlap = 职责重叠的角色：{ $cause }
finding-unused-skills = 未使用的技能：最近 { $n } 个任务都没有用到 { $skills }
finding-swollen = 过长的文档：{ $cause }
finding-stale = 已过时的说法：在 { $file } 中，{ $cause }

## Where it was seen

seen-in = { $cause }（任务 { $cause_tasks }）
seen-times = { $cause }（{ $n } 次，任务 { $cause_tasks }）
seen-with-role = { $cause }（{ $word }，任务 { $cause_tasks }）
seen-with-role-times = { $cause }（{ $word }，{ $n } 次，任务 { $cause_tasks }）
task-and-others = { $word }、{ $cause }

## A look back

secret-call-result = { $call } 的调用或结果中出现了密钥
secret-goal-input = 目标或输入项中出现了密钥
call-gave = { $word } { "{" }{ $arguments } 返回：{ $cause }
call-gave-then = { $word } { "{" }{ $arguments } 返回：{ $cause }。之后改用 { $mended } 成功
called-again = 再次调用了 { $call }，结果相同
call-had-made-again = 有一次调用不得不重试：{ $cause }
reply-cut-off-by = 有一次回复因 `max_tokens` 被截断
sent-back = 被 `{ $word }` 退回：{ $cause }
had-deliverable-changed = 有人要求修改交付物：{ $text }
refused-call = 有人拒绝了对 { $word } 的调用
they-refused-and-said = 有人拒绝了对 { $word } 的调用，意见是：{ $comment }
rejected-gate = 有人在审批时将其退回
they-rejected-and-said = 有人在审批时将其退回，意见是：{ $comment }
gate-changed = 有人在审批时将其改为 { $text }
were-asked-said = 对于提问“{ $text }”，答复是：{ $comment }

## An audit

failed-sent-back-tasks = 在 { $n_tasks } 个 `{ $scenario }` 任务中有 { $n } 个失败或被退回，最近一次的原因是：{ $cause }
planner-can-hardly-tell = 规划员难以区分 `{ $other }`（“{ $text_other }”）和 `{ $one }`（“{ $text }”）
document-swollen = { $word } 有 { $n } 字节；每次调用都要为它付费，且所有文档合计只保留 { $n_most } 字节
prompt-bytes = `{ $role }` 的提示词有 { $n } 字节
no-task-workspace = 此工作区中没有任务 { $word }
gate-not-open = 审批 { $word } 已不在等待处理：{ $cause }
says-but = 文中写着“{ $text }”，但{ $cause }
not-workspace = `{ $name }` 不在工作区中
program-not-installed = 程序 `{ $program }` 尚未安装
