# The translations are a model's.

## Actions

not-on-trial = 版本 { $number } 已不是正在试用的版本，操作没有执行。请重新查看页面。
ends-rollout = 这会结束版本 { $number } 的灰度试用。
may-end-rollout = 如果配置文件改动了版本 { $number } 正在试用的内容，灰度试用会就此结束；否则试用照常继续。
rollout-is-running = 灰度试用正在进行
go-ahead = 仍然继续

## Editor

editor-about = 你的修改会叠加在配置文件之上，保存为一个可以撤销的新版本。
review-change = 预览改动
overridden-by = 已被 { $name } 覆盖
what-it-replaced = 覆盖之前的内容
review-again = 改动与你刚才预览的不同，所以还没有保存。请再看一遍。
name-is-taken = 已经有名为 `{ $name }` 的场景了。请换一个名称。

## Admin

configuration = 配置
in-force = 当前生效的是版本 { $number }。每个任务沿用它开始时的版本。
reload = 重新加载文件
files-refused = 配置文件未被采用。
roll-back = 回滚
roll-back-about = 新任务将恢复使用版本 { $number } 的内容。
see-the-change = 查看会有哪些改动
go-back-to = 回到版本 { $number }
trial-ended = 版本 { $number } 的灰度试用已结束。
overrides = 覆盖项
no-overrides = 暂无。在控制台所做的修改会叠加在配置文件之上，并列在这里。
bring-back = 恢复
dropped = 已移除
drop = 移除
roles = 角色
tools = 工具

## Review

changes-nothing = 没有任何改动。请先修改内容。
would-change = 将要生效的改动
rollout-goes-on = 版本 { $number } 的灰度试用会继续，试用组和对照组都会带上这项改动。
apply-and-end = 应用到全部任务，并结束试用
apply-to-all = 应用到全部任务
roll-out = 灰度试用于
empty-prompt = 提示词是空的，这个角色将在没有任何指示的情况下工作。
someone = 有人
changed-meanwhile = 你打开本页之后，{ $name } 修改过“{ $field }”。上面显示的就是你将覆盖的内容。
denied-but-needed = 这些场景要用到 `{ $tool }`，禁用后会失败或缺少这项能力：{ $scenarios }。

## Rollout

on-trial = 版本 { $number } 正在灰度试用，占所涉及场景新任务的 { $percent }%
promote = 全量启用
measure = 指标
not-worse = 目前没有明显变差。
too-few = 有结果的任务还太少，暂时无法判断。
no-outcomes = 试用开始以来，这些场景还没有任何任务出结果。
rolls-back-itself = 如果明显变差，会自动回滚。
change-share = 调整比例
covers-many = 涉及 { $count } 个场景。
covers = 涉及这些场景：{ $scenarios }。
covers-nothing-used = 最近 { $days } 天没有运行过这些场景，可能不会有任务用到它。
does-not-cover = 运行过的场景都不受影响：{ $scenarios }。
covers-share = 最近 { $days } 天的 { $all } 个任务中，有 { $covered } 个属于这些场景。
percent-of-tasks = % 的新任务

## Versions

older-versions = 更早的版本
what-it-changed = 这个版本的改动
only-secrets = 除文件中的密钥外，没有任何不同。
going-back = 回到这个版本会有哪些改动

## Names

version-state-in_force = 生效中
version-state-on_trial = 试用中
version-state-replaced = 已被替换
version-state-rolled_back = 已回滚
measure-first_pass_rate = 一次通过率
measure-failure_rate = 失败率
measure-cost_usd = 每个任务的费用
measure-tokens = 每个任务的词元
measure-seconds = 每个任务的用时
editing-agents = 角色：{ $name }
editing-scenarios = 场景：{ $name }
editing-tools = 工具：{ $name }
editing-schedules = 定时任务：{ $name }
field-prompt = 提示词
field-prompt-note = 如果场景为这个角色另写了提示词，则以场景的为准。
field-red_lines = 追加的红线
field-red_lines-note = 每行一条，追加在配置文件已有的红线之后。
field-description = 说明
field-description-note = 规划员据此决定是否选用这个角色。
field-model = 模型
field-model-note = 写成“服务商/模型”，或填一个档位。
field-temperature = 温度
field-temperature-note = 数值越大，回答越多变。
field-max_tokens = 单次回复的词元上限
field-max_tokens-note = 留空则按模型自动确定。
field-reasoning_effort = 推理强度
field-reasoning_effort-note = 留空则使用模型的默认值。
field-tools = 工具
field-tools-note = 用英文逗号分隔，名称可以用 * 结尾。
field-policy = 策略
field-policy-note = 收紧的策略对已经开始的任务同样生效。
field-effect = 副作用
field-effect-note = 决定程序崩溃后哪些调用可以重做。
field-enabled = 是否开启
field-enabled-note = 关闭后不会自动开始任务。
field-toml = TOML 定义
field-toml-note = 出错时会指出所在的行。
choice-auto = 自动执行
choice-confirm = 需人工确认
choice-deny = 禁用
choice-read_only = 只读
choice-idempotent = 可安全重复
choice-effectful = 有副作用
choice-true = 是
choice-false = 否
choice-none = 无
choice-minimal = 极低
choice-low = 低
choice-medium = 中
choice-high = 高
choice-xhigh = 很高
choice-max = 最高
