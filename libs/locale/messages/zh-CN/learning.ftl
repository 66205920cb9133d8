### Lessons and proposals.
### The translations are a model's.

## Titles of proposals

deny-tools-no-task = 禁用 { $n } 个没有任务调用的工具
deny-one-tool = 禁用 1 个没有任务调用的工具
keep-lesson = 保留经验“{ $text }”
add-to-setting = 向 { $word_table }.{ $word_key } 添加：{ $text }
set-setting = 将 { $word_table }.{ $word_key } 设为 { $text }
declare-tool = 声明工具 { $word }

## A proposal's case

evidence = 依据：{ $cause }
cause = 原因：{ $cause }
files = 文件：{ $text }
no-files = 文件：无
risk = 风险：{ $cause }
verify = 验证方法：{ $cause }
lesson = + 经验：{ $text }
goals-about = + 适用的目标：{ $text }
none-was-named = 未说明
each-tool-on-offer = 每个可用的工具都会增加每次调用的费用，也更容易让模型混淆
work-done-less-often = 不常做的工作可能会用到其中某个工具
command-costs-by-role = “看板”上每次调用的输入词元应有所减少
was-drawn-from-outside = 它来自外部内容，其中可能夹带了误导后续任务的指令
read-lesson-journals-tasks = 请阅读这条经验及相关任务的日志
changes-every-new-task = 它会影响所有使用此设置的新任务
run-one-goals-again = 请重新运行其中一个目标
unused-tools-none-last = 未使用的工具：最近 { $n } 个任务都没有调用 { $tools }
times-models-called = 模型有 { $n } 次依次调用了 { $tools }
in-task = 在任务 { $word } 中：{ $text }
same-calls-follow-one = 同样的调用总是接连出现，每一次都可能多花模型一轮对话
only-reads-every-role = 它只读取数据。所有配置了 `*` 的角色都能使用它
changes-something-no-model = 它会作出改动，且进入下一步之前没有模型查看结果。所有配置了 `*` 的角色都能使用它
once-approved-guildhall-tools = 批准后，请运行一个会用到 `{ $tool }` 的任务

## Outcomes

applied-changes-nothing = 已应用，没有产生任何改动
applied = 已应用：{ $cause }
version-configuration-command-config = 已写入配置版本 { $n }，如需撤销，可在“管理”页面移除对应的覆盖项
lesson-command-lessons-forget = 已保存为经验 { $lesson }，可在“经验”页面删除
was-applied-configuration-no = 曾经应用，但配置中已不再包含
was-applied-lesson-no = 曾经应用，但其经验已不再使用

## Lessons

no-lesson-template = 经验或计划模板 `{ $name }` 不存在
command-lessons-lists-them = 全部内容见“经验”页面
workspace-lessons = 工作区已有 { $n } 条经验
command-lessons-forget-makes = 请在“经验”页面删除一些
then-retry-task = 然后重试此任务
