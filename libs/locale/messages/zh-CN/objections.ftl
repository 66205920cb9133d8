### What code objects to in a draft, and what a source has in place of a figure.
### The translations are a model's.

## Rules and checks

draft-keeps-every-rule = 草稿符合所有规则
needs-one-of-headings = 草稿需要有标题为 "{ $heading }" 或 { $cause } 的章节
heading-or = "{ $heading }" 或 "{ $other }"
needs-text-under-heading = 以下标题下需要有内容：{ $cause }
check-failed = `{ $word }` 未通过：{ $text }
check-found = `{ $word }` 发现以下问题：{ $text }
saved-csv-so-needs = 内容将保存为 CSV，因此必须有且只有一个表格

## Figures without a source

listed-figure = - { $figure }（原文：{ $text }）
listed-figure-and-source = - { $figure }（原文：{ $text }）：{ $cause }
listed-more = - 其余从略
items-with-unsourced-figures = 以下条目的答案含有来源中没有的数字，需要照抄正确的数字、用 `calculate` 计算，或将其删去：{ $items }

## The source that contradicts a figure

row-has = “{ $row }”行的数值是 { $cause }
column-has = “{ $column }”列的数值是 { $cause }
call-has = { $word } { "{" }{ $arguments } 的结果中的数值是 { $cause }
failed-call-has = 失败的调用 { $word } { "{" }{ $arguments } 中的数值是 { $cause }
passage-has = 在 { $file } 中搜索到的数值是 { $cause }
first-rows-have = { $file } 开头几行中的数值是 { $cause }
input-has = 输入项 { $word } 中的数值是 { $cause }
goal-has = 目标中的数值是 { $cause }
first-goal-has = 最初目标中的数值是 { $cause }
follow-up-has = 追加要求中的数值是 { $cause }
brief-has = 说明中的数值是 { $cause }
target-brief-has = 发布对象的说明中的数值是 { $cause }
date-has = 今天的日期中的数值是 { $cause }
answer-has = 人工答复中的数值是 { $cause }
person-has = 审批意见中的数值是 { $cause }

## What that source has.
## A figure that begins an entry is one word, or two with its scale, so that it cannot hold the source.

rise-from = { $now }，由 { $base } 上升而来
fall-from = { $now }，由 { $base } 下降而来
rise-from-by = { $now }，由 { $base } 上升而来（{ $n }）
fall-from-by = { $now }，由 { $base } 下降而来（{ $n }）
rise-of = { $size } 的升幅
fall-of = { $size } 的降幅
which-is-above = { $word }，高于 { $base }
above-plan = { $word }，高于“{ $column }”列的 { $base }
above-plan-by = { $word }，高于“{ $column }”列的 { $base }（{ $n }）
which-is-below = { $word }，低于 { $base }
below-plan = { $word }，低于“{ $column }”列的 { $base }
below-plan-by = { $word }，低于“{ $column }”列的 { $base }（{ $n }）
below-other-row = { $word }，低于“{ $row }”的 { $base }
struck-out = { $word }，但只出现在已划掉的文字中
which-is-above-scaled = { $word } { $word_scale }，高于 { $base }
above-plan-scaled = { $word } { $word_scale }，高于“{ $column }”列的 { $base }
above-plan-by-scaled = { $word } { $word_scale }，高于“{ $column }”列的 { $base }（{ $n }）
which-is-below-scaled = { $word } { $word_scale }，低于 { $base }
below-plan-scaled = { $word } { $word_scale }，低于“{ $column }”列的 { $base }
below-plan-by-scaled = { $word } { $word_scale }，低于“{ $column }”列的 { $base }（{ $n }）
below-other-row-scaled = { $word } { $word_scale }，低于“{ $row }”的 { $base }
struck-out-scaled = { $word } { $word_scale }，但只出现在已划掉的文字中
also-struck-out = { $cause }，而 { $word } 只出现在已划掉的文字中

## Links, charts and tables

picture-cannot-shown-since = 图片 { $word } 无法显示，因为团队没有生成它
link-leads-nowhere-since = 指向 { $word } 的链接无效，因为团队没有生成该文件
files-made = { $cause }。团队已生成 { $files }。图表需要 `chart` 块，工作簿需要带 "file" 的 `table` 块；其他文件请用文字说明，或注明无法生成
no-file-made = { $cause }。团队没有生成任何文件。图表需要 `chart` 块，工作簿需要带 "file" 的 `table` 块；其他文件请用文字说明，或注明无法生成
in-block = 第 { $n } 个 `{ $word }` 块：{ $cause }
mend-block = { $cause }。请改正，或删去该块
no-result = 结果 `{ $name }` 不存在
the-results-are = 现有的结果有：{ $names }
result-no-column = `{ $result }` 没有 `{ $name }` 列
its-columns-are = 它的列有：{ $names }
no-results-so-type = 没有查询结果，请直接写出表格
no-results-chart-drawn = 没有查询结果，而图表只能根据查询结果绘制
person-edited-the-draft = 草稿在退回前经过人工修改，请保留这些改动
