# The translations are a model's.

## Chart

nothing-in-these-days = 这段时间没有数据。

## Dashboard

dashboard-about = 按 UTC 日期统计。用时只算实际工作时间，不含等待。系统维护任务只计入费用。
period = 时间范围
days = { $count } 天
success-rate = 成功率
out-of = （共 { $count } 个）
median-time = 用时中位数
open-gates = 待办
oldest-gate = 最久的待办
where-tasks-fail = 任务在哪里失败
none-failed = 这段时间没有任务失败。
none-open = 没有待办。
costs = 费用明细
sum-by = 汇总方式
download-csv = 下载 CSV
past-alerts = 历史告警
none-cleared = 还没有已解除的告警。
no-alerts = 暂无。管理员配置告警后才会开始监测。
as-of = 截至
has-cleared = { $name }已恢复正常
series-first-pass = 一次通过
series-revised = 返工后完成
series-failed = 失败
series-cancelled = 取消
series-p95 = 第 95 百分位
series-median = 中位数
series-input = 输入
series-output = 输出
none = 无
total-of-all = 全部 { $count } 项合计
total = 合计

## Learning

learning-about = 团队从以往任务中总结出的经验。
audit = 检查配置
look-back = 复盘
proposals = 提议
no-proposals = 暂无。对提示词、工具或策略的修改提议会在这里等人决定。
lessons = 经验
no-lessons = 暂无。复盘会从任务遇到的问题中总结经验。
templates = 计划模板
no-templates = 暂无。复盘会保留通过审核的计划。
drawn-from = 来自
kept-a-week = 任务不会再用到它。一周内可以恢复。
forget = 删除
decide = 去处理
open = 查看
approved-by = 由 { $name } 批准
step-count = { $count } 个步骤
used-times = 已使用 { $count } 次
retired = 已停用
retired-after = 起因

## New task

yes = 是
no = 否
optional = { $name }（选填）
no-choices = 无法读取可选项，请手动填写。
see-other-scenarios = 其他场景
fill-sample = 填入示例
goal = 目标
goal-hint = 希望团队交付什么？
deliver-as = 交付形式
attachments = 附件
attachments-note = 本任务要用的文档和表格，合计不超过 64 MB。
workspace = 工作区
default-workspace = 默认
channels = 渠道
publish-to = 经人工批准后发布到 { $channel }
confirm-plan = 执行前先请人批准计划
more-options = 更多选项
inputs = 输入项
inputs-note = 每行一个“名称=值”。所有智能体都能看到。
labels = 标签
labels-note = 每行一个“名称=值”。模型看不到。
priority = 优先级
priority-note = 排队时数字大的先执行。
start-task = 开始任务
back = 返回

## Submission

priority-faulty = 优先级必须是整数，例如 0 或 5。
same-attachments = 有两个附件都叫 `{ $name }`。请给其中一个改名。
form-unreadable = 无法读取表单（{ $fault }）。请重新提交。
given-twice = `{ $name }` 出现了两次。每行的名称不能重复。
no-value = `{ $line }` 这一行缺少值。请写成“名称=值”。

## Scenarios

other-scenarios = 其他
housekeeping = 系统维护
scenarios-about = 团队会做的各类工作。
new-scenario = 新建场景
groups = 分组
search-scenarios = 搜索场景
no-scenario-matches = 没有符合条件的场景
show-all = 显示全部
publishes-to = 经人工批准后发布到 { $channels }。
not-set-up = 需要管理员先完成配置。
its-steps = 步骤
start-named = 开始：{ $name }
start = 开始
edit = 编辑
copy = 复制
name-of-new = 新场景的名称
open-editor = 打开编辑器

## Schedules

schedules-about = 到点会自动发布的内容，以及会自动开始的任务。
timed-publications = 定时发布
no-timed = 暂无。批准发布时填写时间，就会显示在这里。
no-schedule = 还没有定时任务
no-schedule-about = 管理员在 `guildhall.toml` 中添加后，任务就能按时自动开始。
on = 已开启
off = 已关闭
next-run = 下次运行：
missed-skip = 错过的不补跑。
missed-all = 错过的全部补跑。
missed-once = 错过的只补跑一次。
run-named = 立即运行 { $name }
run-now = 立即运行
switch-off = 关闭
switch-on = 开启
runs-failed = 最近 { $count } 次运行失败。
by-cron = 按 cron 规则 { $pattern } 运行
from-to = { $first }至{ $last }
daily = 每天 { $time }
weekly = 每{ $days } { $time }
monthly = 每月 { $day } 日 { $time }
yearly = 每年 { $month } 月 { $day } 日 { $time }

## Tasks

all = 全部
load = { $running } 个进行中，{ $queued } 个排队中
new-task = 新建任务
filter-by-state = 按状态筛选
search-hint = 关键词、“短语”或附件名
search-tasks = 搜索任务
search = 搜索
no-tasks = 还没有任务
no-tasks-about = 给团队一个目标，看它规划、查找资料、撰写和审核。
no-task-matches = 没有符合条件的任务
older-tasks = 更早的任务
unverified = { $count } 个数字未核实

## Names

weekday-sun = 周日
weekday-mon = 周一
weekday-tue = 周二
weekday-wed = 周三
weekday-thu = 周四
weekday-fri = 周五
weekday-sat = 周六
proposal-open = 待决定
proposal-applied = 已采纳
proposal-dropped = 未采纳
proposal-failed = 未能生效
proposal-rolled_back = 已回滚
proposal-forgotten = 已删除
sum-role = 角色
sum-model = 模型
sum-scenario = 场景
sum-label = 标签
sum-task = 任务
alert-failure_rate = 失败率
alert-spending = 费用
alert-latency = 任务用时
alert-old_gate = 待办积压
alert-provider = 模型服务商
alert-mcp_server = MCP 服务器
alert-disk = 磁盘
alert-configuration = 配置
alert-rollout = 灰度试用
