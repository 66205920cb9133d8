### The faults of a TOML file, most of them in the parser's words.
### The translations are a model's.

## Places, keys, values and syntax

at-line = { $file } 第 { $n_line } 行第 { $n_column } 列：{ $cause }
at-line-of-override = { $word }.toml（覆盖项）第 { $n_line } 行第 { $n_column } 列：{ $cause }
in-table = [{ $word }]：{ $cause }
toml-unknown-key = 未知的配置项 `{ $key }`
toml-unknown-value = 未知的取值 `{ $value }`
is-missing = 缺少 `{ $key }`
add-table-begins-there = 请把它加到从该处开始的表中
mend-line = 请修改该行
markdown-fence-no-toml = Markdown 的代码块标记不属于 TOML
delete-lines-begin = 请删除以 ``` 开头的行
line-no-break-wide = 该行含有不换行空格或全角空格
type-plain-spaces-their = 请改为半角空格
line-curly-quotation-marks = 该行含有中文引号
type-straight-ones-their = 请改为英文直引号
toml-invalid-type = 类型不对：写的是 { $text }，应为{ $cause }
toml-invalid-value = 取值不对：写的是 { $text }，应为{ $cause }
whole-number-0-more = 不带引号且不小于 0 的整数
number-without-quotation-marks = 不带引号的数字
a-table = 表
a-list-in = 写在 [ ] 中的列表
planned-steps-table-each = "planned"，或每个步骤一个 [[steps]] 表
table-each-name = 每个名称一个表，例如 [inputs.topic]
toml-string = 带引号的文字
toml-boolean = 布尔值 true 或 false
toml-duplicate-key = 配置项重复
toml-unquoted = 文字必须加引号
toml-open-string = 文字缺少结尾的 `"`
toml-open-array = 列表缺少结尾的 `]`
toml-open-table = 表名缺少结尾的 `]`
toml-no-value = 配置项缺少 `=` 和取值
serde-missing-field = 缺少字段 `{ $key }`
serde-unknown-field = 未知的字段 `{ $key }`，应为 { $keys }

## What stands there in place of the right type

toml-wrong-integer = 类型不对：写的是整数 `{ $value }`，应为{ $cause }
toml-wrong-decimal = 类型不对：写的是小数 `{ $value }`，应为{ $cause }
toml-wrong-boolean = 类型不对：写的是布尔值 `{ $value }`，应为{ $cause }
toml-wrong-string = 类型不对：写的是文字 "{ $text }"，应为{ $cause }
toml-wrong-list = 类型不对：写的是列表，应为{ $cause }
toml-wrong-table = 类型不对：写的是表，应为{ $cause }
toml-wrong-word = 类型不对：写的是单个词，应为{ $cause }
toml-out-of-range = 取值不对：写的是整数 `{ $value }`，应为{ $cause }
a-table-as-in = 表，例如 `{ "{" } crash = { "{" }{ "}" } { "}" }`
expected-table-exactly-one = 此处应为只有一个配置项的表
give-each-step-story = 请把测试情节的每一步各写成一个表

## Further faults of syntax

toml-open-literal = 文字缺少结尾的 `'`
toml-open-lines = 多行文字缺少结尾的 `"""`
toml-open-literal-lines = 多行文字缺少结尾的 `'''`
toml-open-inline-table = 行内表缺少结尾的 `{ "}" }`
toml-open-array-table = 表名缺少结尾的 { $sign }
toml-after-value = 取值后面有多余的内容，请换行，或用 `#` 开始注释
toml-escape = 反斜杠后面只能是 { $signs }；反斜杠本身请写成 `\\`
toml-no-comma = 列表的各项之间缺少 `,`
toml-extra-comma = 列表中有多余的逗号
toml-no-comma-in-table = 配置项之间缺少 `,`
toml-leading-zero = 数字不能以多余的 0 开头
toml-unquoted-key = 不带引号的配置项名称只能包含英文字母、数字、`-` 和 `_`
toml-empty-key = 配置项名称不能为空
toml-misspelt-boolean = 布尔值有误，应为 `{ $word }`
toml-dotted-key = 该配置项已有取值，不能再用 `.` 添加子项
