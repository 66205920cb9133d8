# The translations are a model's.

## Diff

nothing-changed = 没有任何改动。

## Layout

tasks = 任务
inbox = 待办
scenarios = 场景
schedules = 定时任务
learning = 经验
dashboard = 看板
admin = 管理
no-answer = 服务器没有响应，无法确定操作是否已完成。你输入的内容仍在，再次提交不会重复执行。
page-moved = 页面刚刚有变动，这次点击没有生效。请看清后再操作。
skip-to-content = 跳到正文
main-menu = 主菜单
offline = 服务器没有响应。恢复后，本页会自动继续更新。
times-are-in = 页面上的时间均为 { $zone } 时区。
signed-in-as = 当前用户：{ $name }（{ $role }）
switch-theme = 切换浅色和深色
sign-out = 退出登录
alerts-fire = { $count } 条告警
stalled = 模型服务商故障或拒绝请求，有 { $count } 个任务在等待。已完成的工作不会丢失。

## Problems

not-found = 找不到
not-allowed = 没有权限
not-available = 暂时无法使用
not-done = 操作未完成
all-tasks = 全部任务

## Prose

step-by-id = 步骤 `{ $id }`{ " " }
step-by-name = “{ $name }”步骤
full-stop = 。

## Session

signed-out = 你已退出登录。请在另一个标签页重新登录，然后再提交一次。
sign-in = 登录
token = 令牌
ask-for-token = 请向管理员索取。

## Titles

by-schedule = 定时任务 { $name }
by-file = { $name } 的配置文件
by-team = 智能体团队

## Words

held-up = 受阻
time-in-zone = { $time }（{ $zone } 时间）
milliseconds = { $count } 毫秒
seconds = { $count } 秒
minutes = { $minutes } 分 { $seconds } 秒
hours = { $hours } 小时 { $minutes } 分
tokens-estimated = 至多 { $count } 词元（估算）
tokens-counted = { $count } 词元
only-the-start = 全文共 { $count } 字节，这里只显示开头。

## Names

comma = 、
state-pending = 排队中
state-running = 进行中
state-in_review = 审核中
state-revising = 返工中
state-approved = 已批准
state-completed = 已完成
state-failed = 失败
state-needs_human = 待处理
state-cancelled = 已取消
access-viewer = 查看者
access-submitter = 提交者
access-approver = 审批者
access-admin = 管理员
role-planner = 规划员
role-executor = 执行员
role-writer = 撰稿员
role-reviewer = 审稿员
role-router = 分派员
role-coordinator = 协调员
role-analyst = 分析员
role-inspector = 检查员
role-briefer = 简报员
role-expert = 专家
role-person = 人工
role-checker = 核对程序
role-publisher = 发布程序
role-rules = 规则检查
role-join = 汇总
role-action = 工具调用
channel-customers = 顾客（customers）
channel-staff = 员工（staff）
step-plan = 规划
step-write = 撰写
step-figures = 核对数字
step-rules = 检查规则
step-approval = 人工审核
step-review = 审核
step-publish = 发布
step-route = 选择场景
