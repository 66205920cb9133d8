### What code objects to in a draft, and what a source has in place of a figure.

## Rules and checks

draft-keeps-every-rule = The draft keeps every rule.
needs-one-of-headings = It needs a section with the heading "{ $heading }" or { $cause }.
heading-or = "{ $heading }" or "{ $other }"
needs-text-under-heading = it needs text under the heading { $cause }
check-failed = `{ $word }` failed: { $text }
check-found = `{ $word }` found this. { $text }
saved-csv-so-needs = it is saved as CSV, so it needs exactly one table

## Figures without a source

listed-figure = - { $figure } (in: { $text })
listed-figure-and-source = - { $figure } (in: { $text }): { $cause }
listed-more = - and more
items-with-unsourced-figures = Each of these items has answered with a figure that its sources lack. It must copy the right one, work it out with `calculate`, or leave it out: { $items }

## The source that contradicts a figure

row-has = row { $row } has { $cause }
column-has = column { $column } has { $cause }
call-has = { $word } { "{" }{ $arguments } has { $cause }
failed-call-has = the failed { $word } { "{" }{ $arguments } has { $cause }
passage-has = search in { $file } has { $cause }
first-rows-have = the first rows of { $file } has { $cause }
input-has = the input { $word } has { $cause }
goal-has = the goal has { $cause }
first-goal-has = the first goal has { $cause }
follow-up-has = a follow-up's goal has { $cause }
brief-has = the brief has { $cause }
target-brief-has = the target's brief has { $cause }
date-has = today's date has { $cause }
answer-has = a person's answer has { $cause }
person-has = a person, at a gate has { $cause }

## What that source has.
## A figure that begins an entry is one word, or two with its scale, so that it cannot hold the source.

rise-from = a rise from { $base } to { $now }
fall-from = a fall from { $base } to { $now }
rise-from-by = a rise from { $base } to { $now } ({ $n })
fall-from-by = a fall from { $base } to { $now } ({ $n })
rise-of = a rise of { $size }
fall-of = a fall of { $size }
which-is-above = { $word }, which is above { $base }
above-plan = { $word }, which is above the { $base } under { $column }
above-plan-by = { $word }, which is above the { $base } under { $column } ({ $n })
which-is-below = { $word }, which is below { $base }
below-plan = { $word }, which is below the { $base } under { $column }
below-plan-by = { $word }, which is below the { $base } under { $column } ({ $n })
below-other-row = { $word }, which is below the { $base } of { $row }
struck-out = { $word } only as struck-out text
which-is-above-scaled = { $word } { $word_scale }, which is above { $base }
above-plan-scaled = { $word } { $word_scale }, which is above the { $base } under { $column }
above-plan-by-scaled = { $word } { $word_scale }, which is above the { $base } under { $column } ({ $n })
which-is-below-scaled = { $word } { $word_scale }, which is below { $base }
below-plan-scaled = { $word } { $word_scale }, which is below the { $base } under { $column }
below-plan-by-scaled = { $word } { $word_scale }, which is below the { $base } under { $column } ({ $n })
below-other-row-scaled = { $word } { $word_scale }, which is below the { $base } of { $row }
struck-out-scaled = { $word } { $word_scale } only as struck-out text
also-struck-out = { $cause }, and { $word } only as struck-out text

## Links, charts and tables

picture-cannot-shown-since = the picture { $word } cannot be shown, since the team has not made it
link-leads-nowhere-since = the link to { $word } leads nowhere, since the team has not made that file
files-made = { $cause }. The team has made { $files }. A chart needs a `chart` block, and a workbook a `table` block with "file". Name any other file in plain words, or say that it could not be made
no-file-made = { $cause }. The team has made no file. A chart needs a `chart` block, and a workbook a `table` block with "file". Name any other file in plain words, or say that it could not be made
in-block = in { $word } block { $n }, { $cause }
mend-block = { $cause }. Mend that, or leave the block out
no-result = there is no result `{ $name }`
the-results-are = the results are: { $names }
result-no-column = `{ $result }` has no column `{ $name }`
its-columns-are = its columns are: { $names }
no-results-so-type = there are no results, so type the table yourself
no-results-chart-drawn = there are no results, and a chart is drawn only from one
person-edited-the-draft = A person edited the draft before sending it back, and the last draft is theirs. Keep their changes.
