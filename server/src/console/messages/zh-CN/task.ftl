# The translations are a model's.

## Board

keys = 条目
no-keys = 还没有条目。
version-number = 版本 { $number }
nothing-written = 这里还没有内容。
grade-a = A 级：一手资料
grade-b = B 级：由任务材料推导而来
grade-c = C 级：通用常识
grade-d = D 级：在信息不全时作出
written-by = 作者：{ $name }
changes-since = 与版本 { $number } 相比的改动
text = 全文

## Cost

cost = 用量
money = 费用
tokens = 词元
model-calls = 模型调用
tool-calls = 工具调用
revisions = 返工次数
elapsed = 历时
step = 步骤
no-prices = 所用模型免费，或配置中没有填写价格。
estimate = 带 ~ 的是估算值。其中 { $count } 词元来自没有报告用量的调用（例如中途取消的调用），按最高可能用量计算。

## Draft

unsourced = 有 { $count } 个数字找不到来源：
read-from-pictures = 有 { $count } 个数字是模型从图片里读出的，程序无法核对：
record-number = 记录 { $number }
open-attachment = 打开 { $name }
download = 下载
chart-number = 图表 { $number }

## Gist

line-call = 调用
line-submitted = 提交
line-gate = 审批
line-decision = 决定
line-sent-back = 退回
line-fault = 出错
line-board = 黑板
line-item = 条目
line-state = 状态
line-note = 备注
line-model = 模型
line-tool = 工具
line-read = 读取
line-waiting = 等待
line-message = 消息
with-an-edit = ，并作了修改
retried-by = { $name } 发起了重试
raised-to = { $cap } 已提高到 { $amount }
withdrawn-by = { $name } 撤回了发布批准
planning-again = 重新规划，原因：{ $reason }
recovering = 进程曾意外退出，正在恢复
wrote = 写入 { $keys }
failed-because = 失败：{ $reason }
took-over = 沿用了上一版已完成的 { $count } 个步骤
ignored = 忽略了一条过期或重复的消息
suspended = 已暂停
routed = 按“{ $scenario }”场景继续
listed = 共有 { $count } 个条目
items-reopened = 重做 { $count } 个条目
skipped = 已跳过
entered = 此后在 { $folder } 中工作
restarted = 重新开始
withdrew-gate = 第 { $number } 项审批已关闭
too-late = 已错过发布时间太久
restored = 从导出文件恢复，此后有副作用的调用都需人工确认
reconnected = 数据库已恢复
retried = 正在重试
forked = 在此处从任务 { $task } 分支
reconfigured = 改用配置版本 { $number }
another-attempt = 再次尝试
calls-tools = 调用 { $tools }
assigned-with-skills = 分派给{ $role }，附带技能 { $skills }
assigned = 分派给{ $role }
assigned-with-objections = 分派给{ $role }，附带修改意见
replied = { $role }回复：{ $reply }
told-to-stop = 已通知停止
stopped = 已停止
a-plan = 一份 { $count } 步的计划
a-list = 一份 { $count } 个条目的清单
a-dry-run = { $count } 条待发消息的预览
send-back = 退回：{ $objections }

## Graph

items-finished = { $finished }/{ $total }
items-with-failed = { $finished } · { $failed } 个失败
what-steps-do = 各步骤做什么

## Task

overview = 概览
timeline = 时间线
blackboard = 黑板
items-failed = 有 { $count } 个条目失败。重试只会重做这些条目。
waits-for = 正在等待：{ $what }。
change-asked = 修订：{ $change }
this-task = 本任务
config-version = 配置版本 { $number }
priority-is = 优先级 { $number }

## Overview

has-newer = 这个任务有更新的版本。
open-newest = 打开最新版本
plan = 计划
draft-number = 第 { $number } 稿
deliverable = 成果
ended-unwritten = 任务结束时还没有写出任何内容。
not-written-yet = 还没有内容。撰稿员动笔后，文字会显示在这里。
approved-and-ended = 这份草稿已获批准，但任务在发布完成之前就结束了。
approved-draft = 这份草稿已获批准。
draft-at-end = 任务已结束，这份草稿没有交付。
draft-in-work = 这份草稿还不是定稿。
original = 原始任务
fork-of = { $task } 的分支
versions = 版本
given = 任务输入

## Publication

to-channel = 发往 { $channel }
exactly = 实际发出的内容
sent-to = 已发往 { $channel }
goes-out = 定于 { $time }发布
being-sent = 正在发送……
published = 已发布
published-in-part = 部分已发布
not-published = 已完成，未发布

## Record

settings-and-tools = 设置，以及可用的 { $count } 个工具
settings = 设置
reply-schema = 回复的格式
arguments-of = { $tool } 的参数
reply-cut = 回复（被截断）
reply = 回复
it-calls = 调用 { $tool }
error = 错误
result = 结果
as-stored = 原始记录
as-edited = 人工修改后的参数
no-result = 没有结果
fork-from-here = 从这里建分支

## Timeline

only-step = 只显示步骤 { $step }。
open-record = 打开这条记录
nothing-recorded = 这里还没有记录。
later-records = 后面的记录

## Task commands

retry = 重试
resume = 继续执行
revise = 修订
what-differs = 需要改什么？
revise-about = 会新建一个任务，沿用本任务查到的资料和成果。
start-revision = 开始修订
fork = 建分支
start-again-from = 从哪里重新开始
fork-about = 会新建一个任务，保留到该处为止的工作，并按当前配置继续。
start-fork = 创建分支
cancel = 取消
cancel-about = 要结束这个任务吗？已完成的工作会保留。
cancel-too-late = 正在发送的消息无法拦下。
cancel-task = 取消任务
after-step = { $step } 之后（记录 { $number }）
the-beginning = 从头开始
withdraw-named = 撤回对 { $task } 的批准
withdraw = 撤回

## Names

standing-pending = 未开始
standing-running = 进行中
standing-waiting = 等待中
standing-needs_human = 待处理
standing-stopped = 已中止
standing-done = 已完成
standing-failed = 失败
decided-approve = { $name } 已批准
decided-reject = { $name } 已退回
decided-answer = { $name } 已回答
decided-skip = { $name } 选择完成但不发布
speaker-system = 系统提示
speaker-user = 输入
speaker-assistant = 模型
speaker-tool = 工具
argument-text = 正文
argument-content = 内容
argument-path = 路径
argument-subject = 主题
argument-to = 收件人
argument-files = 文件
