### What is wrong with a scenario, a role or a skill.
### The translations are a model's.

## The file

no-scenario = 场景 `{ $name }` 不存在
cannot-name-scenario = `{ $name }` 不能用作场景名
use-letters-digits = 请使用字母、数字、`_` 和 `-`
file-names-scenario = 文件名已将此场景命名为 `{ $name }`
rename-file-remove-line = 请重命名文件，或删除该行
no-folder-scenarios = 没有存放场景的文件夹
name-one-folders = 请在 [folders] 中指定
edit-file-choose-another = 请编辑该文件，或换一个名称
not-folder = { $path } 不是文件夹
mend-folders = 请在 [folders] 中改正
cannot-read = 无法读取 { $path }：{ $cause }
check-permissions = 请检查其权限
none-scenario = 场景的 `{ $table }` 中没有 `{ $name }`

## Inputs, the goal and limits

cannot-name-input = `{ $name }` 不能用作输入项的名称
use-letters-digits-and = 请使用字母、数字和 `_`
input-both-choices-choices = 该输入项同时设置了 `choices` 和 `choices_from`
keep-one-two = 请只保留其中一个
name-tool-only-reads-needs = 请指定一个只读且不需要参数的工具
goal-not-every-task = 目标中用到了 `{ "{" }{ $name }{ "}" }`，但并非每个任务都有这个输入项
add-inputs-which-required = 请添加 [inputs.{ $name }]，并设为必填或给出默认值
mend-sample-inputs = 请改正示例的 `inputs`
sample-no-goal-neither = 示例和场景都没有目标
add-goal-either = 请为其中之一添加 `goal`
section-forbidden-word-empty = 有章节名或禁用词为空
remove-it = 请将其删除
no-draft-can-have = 任何草稿都无法满足这样的篇幅要求
raise-maximum-lower-min = 请调高上限，或调低 `min_words`
max-daily-usd-all = `max_daily_usd` 是所有场景共用的上限
set-guildhall-toml = 请在 guildhall.toml 中设置
mend-table = 请改正该表

## Steps

it-has-steps = 场景有 { $n } 个步骤
give-1 = 步骤数应为 1 到 { $n }
no-step = 步骤 `{ $step }` 不存在
id-used-twice = 标识 `{ $step }` 使用了两次
give-each-step-own = 请为每个步骤使用不同的标识
depends-on-which-no = `{ $step }` 依赖 `{ $other }`，但它前面没有这个步骤
put-step-above-one = 请把该步骤移到此步骤之前
no-step-above-one = 此步骤之前没有步骤 `{ $step }`
step-id-role-engine = 步骤 `{ $step }`（{ $role }）使用了系统保留的标识或角色
review-publish-add-those = [review] 和 [publish] 会自动添加这些步骤
planner-write-steps-planned = 如需规划员，请写 steps = "planned"
writer-step-schema = 撰稿员的步骤设置了 `schema`
give-role-like-executor = 请为它指定执行员一类的角色
second-step-writes-deliverable = 有第二个步骤也在撰写成果
keep-deliverable-true = 请只在一个步骤上保留 `deliverable = true`
only-step-writes-deliverable = 只有撰写成果的步骤可以叫 `draft`
choose-another-id = 请换一个标识
step-writes-deliverable-when = 撰写成果的步骤设置了 `when`、`optional` 或 `back_to`
mark-another-deliverable-true = 请把另一个步骤标为 `deliverable = true`，或用带 `code = "join"` 的步骤汇合各条路线
step-table-deliverable = 此步骤的表格就是成果，`{ $step }` 的工作因此会丢失
end-writer-step-one = 请以撰稿员的步骤或带 `code = "join"` 的步骤结尾
no-code = 代码步骤 `{ $name }` 不存在
no-schema = 结构定义 `{ $name }` 不存在
add-schemas = 请添加 [schemas.{ $name }]
write-json-schema = 请写成 JSON Schema
step-person-no-back = 步骤 `{ $step }` 由人工处理，但缺少 `back_to`
name-step-whose-result = 请指明要审批的是哪个步骤的结果
step-enters-no-tool = 步骤 `{ $step }` 有 `enters`，但没有 `tool`
only-tool-result-can = `enters` 只能用于工具的结果
step-cannot-optional = 步骤 `{ $step }` 不能设为 `optional`
later-steps-rely = 后面的步骤依赖它，请删去该设置
step-schema-no-model = 步骤 `{ $step }` 有 `schema`，但不使用模型
step-could-never-send = 步骤 `{ $step }` 永远不会退回工作
give-schema-whose-findings = 请为它设置 `schema`，让其中的问题带有 `severity`，并在 `fails_on` 中列出严重的级别
step-needs-no-tool = 步骤 `{ $step }` 有 `needs`，但没有 `tool`
make-optional-remove = 请将其设为 `optional`，或删去该设置

## Steps that call a tool

step-role-call = 步骤 `{ $step }` 同时设置了角色和调用
model-works-role-code = `role` 表示由模型处理，`tool` 和 `arguments` 表示由程序调用一次，请只保留一种
role-missing = 缺少 `role`
add-tool-code-call = 请添加它，或添加由程序调用的 `tool`
both-step-input = `{ "{" }{ $name }{ "}" }` 既是步骤又是输入项
rename-step = 请重命名该步骤
no-input-no-step = `{ "{" }{ $name }{ "}" }` 既不是输入项，也不是前面的步骤
this-scenario-needs = 此场景需要工具 `{ $tool }`：{ $needs }
declare-tools-guildhall-toml = 请在 guildhall.toml 中以 [tools.{ $tool }] 声明
no-tool = 工具 `{ $tool }` 不存在
tool-no-parameter = 工具 `{ $tool }` 没有参数 `{ $name }`
tool-needs = 工具 `{ $tool }` 需要参数 `{ $name }`
add-arguments = 请把它加入 `arguments`
arguments-no-table = `arguments` 不是表
write-name-value = 请写成 { "{" } 名称 = "值" { "}" }
name-service-search-web = 请在 [web] 中用 `search` 指定搜索服务

## Branches and items

when-compares-nothing-within = `when` 不能比较文字的内容
when-names-no-step = `when` 没有指定步骤
write-when-step-field = 请写成 `when = "步骤.字段"` 或 `when = { "{" } "步骤.字段" = "值" { "}" }`
needs-one-value-list = `{ $name }` 需要一个值或一组值
when-names-field = `when` 引用了 `{ $step }` 的字段，但该步骤没有 `schema`
give-step-one = 请为该步骤设置，使其结果为 JSON
answer-each-items = `{ $step }` 的每个条目各有一个答案
pick-among-them-write = 如需从中筛选，请写 `for_each = "{ $step }"` 和 `when = { "{" } "item.列名" = … { "}" }`
schema-no-field = `{ $step }` 的结构定义中没有字段 `{ $field }`
by-schema-never-gives = 按其结构定义，`{ $step }` 在该处不会给出 `{ $value }`
step-item-no-items = 步骤 `{ $step }` 用到了 `{ "{" }item.{ $column }{ "}" }`，但没有条目
add-for-each = 请添加 `for_each = "步骤"`
step-both-each-each = 步骤 `{ $step }` 同时设置了 `for_each` 和 `for_each_file`
keep-one = 请只保留一个
step-cannot-done-each = 步骤 `{ $step }` 不能按条目逐个执行
remove-back-enters-code = 请删去 `back_to`、`enters` 和 `code`，并为它指定角色或工具
step-empty-each-file = 步骤 `{ $step }` 的 `for_each_file` 为空
write-pattern-such-contracts = 请填写形如 "contracts/*.pdf" 的匹配规则
no-input = `{ "{" }{ $name }{ "}" }` 不是输入项
step-names-column = 步骤 `{ $step }` 引用了列 `{ $column }`，但其条目没有这一列

## Roles and skills

no-role = 角色 `{ $role }` 不存在
add-roles = { $cause }（也可以添加 [roles.{ $role }]）
role-your-own-needs = { $cause }（自定义角色需要有 `description`）
the-role = 角色 `{ $role }`：{ $cause }
step-code-name = 已有代码步骤使用这个名称
choose-another = 请另选一个
no-step-role = 没有步骤使用角色 `{ $role }`
give-step-remove = 请为它安排步骤，或将其删除
coordinator-cannot-role-coordinator = `coordinator` 不能用作角色：协调器是程序本身
choose-another-name = 请换一个名称
role-cannot-like = 角色不能以 `{ $kind }` 为原型
use-executor-writer = 请使用 executor（执行员）或 writer（撰稿员）
no-skill = 技能 `{ $name }` 不存在
put-into-agents-skills = 请把它放在 .agents/skills/名称/SKILL.md
no-agent-file = 智能体文件 `{ $name }` 不存在
put-into-claude-agents = 请把它放入 .claude/agents，或在 [folders] 中用 `agents` 指定其文件夹
agent-file-left-out = 已忽略智能体文件 { $path }：{ $cause }
give-description-between-two = 请在两行 `---` 之间写上 `description:`，并在下方写提示词
tools-permission-no-yaml = 其 `tools` 或 `permission` 不是有效的 YAML，无法得知它禁止什么
skill-left-out = 已忽略技能 { $path }：{ $cause }
begin-name-description-between = 请在开头的两行 `---` 之间写上 `name:` 和 `description:`
no-header = 缺少文件头
it-has-no-description = 缺少说明
header-no-closing = 文件头缺少结尾的 `---`
console-has-no-language = 控制台不支持语言 `{ $tag }`
