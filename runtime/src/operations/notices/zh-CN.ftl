# The translations are a model's.

alert-fired = 告警：{ $name }
alert-cleared = 告警已解除：{ $name }
open-dashboard = 打开看板
gate-opened = 任务 { $task } 等待处理（审批 { $gate }）
task-completed = 任务 { $task } 已完成
task-failed = 任务 { $task } 已失败
task-cancelled = 任务 { $task } 已取消
goal = 目标：{ $goal }
open-task = 打开任务
may-be-a-repeat = （这条通知可能是重复的。）
