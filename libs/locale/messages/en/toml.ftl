### The faults of a TOML file, most of them in the parser's words.

## Places, keys, values and syntax

at-line = { $file }:{ $n_line }:{ $n_column }: { $cause }
at-line-of-override = { $word }.toml (override):{ $n_line }:{ $n_column }: { $cause }
in-table = [{ $word }]: { $cause }
toml-unknown-key = unknown key `{ $key }`
toml-unknown-value = unknown value `{ $value }`
is-missing = `{ $key }` is missing
add-table-begins-there = add it to the table that begins there
mend-line = mend that line
markdown-fence-no-toml = a Markdown fence is no TOML
delete-lines-begin = delete the lines that begin with ```
line-no-break-wide = this line has a no-break or wide space
type-plain-spaces-their = type plain spaces in their place
line-curly-quotation-marks = this line has curly quotation marks
type-straight-ones-their = type straight ones in their place
toml-invalid-type = invalid type: { $text }, expected { $cause }
toml-invalid-value = invalid value: { $text }, expected { $cause }
whole-number-0-more = a whole number of 0 or more, without quotation marks
number-without-quotation-marks = a number, without quotation marks
a-table = a table
a-list-in = a list in [ ]
planned-steps-table-each = "planned", or a [[steps]] table for each step
table-each-name = a table for each name, such as [inputs.topic]
toml-string = a string
toml-boolean = a boolean
toml-duplicate-key = duplicate key
toml-unquoted = string values must be quoted, expected literal string
toml-open-string = invalid basic string, expected `"`
toml-open-array = unclosed array, expected `]`
toml-open-table = unclosed table, expected `]`
toml-no-value = key with no value, expected `=`
serde-missing-field = missing field `{ $key }`
serde-unknown-field = unknown field `{ $key }`, expected { $keys }

## What stands there in place of the right type

toml-wrong-integer = invalid type: integer `{ $value }`, expected { $cause }
toml-wrong-decimal = invalid type: floating point `{ $value }`, expected { $cause }
toml-wrong-boolean = invalid type: boolean `{ $value }`, expected { $cause }
toml-wrong-string = invalid type: string "{ $text }", expected { $cause }
toml-wrong-list = invalid type: sequence, expected { $cause }
toml-wrong-table = invalid type: map, expected { $cause }
toml-wrong-word = invalid type: a bare word, expected { $cause }
toml-out-of-range = invalid value: integer `{ $value }`, expected { $cause }
a-table-as-in = a table, as in `approve = { "{" }{ "}" }` or `{ "{" } crash = { "{" }{ "}" } { "}" }`
    .shown = a table, as in `{ "{" } crash = { "{" }{ "}" } { "}" }`
expected-table-exactly-one = expected a table with exactly one key here
give-each-step-story = give each step of the story a table of its own

## Further faults of syntax

toml-open-literal = invalid literal string, expected `'`
toml-open-lines = invalid multi-line basic string, expected `"`
toml-open-literal-lines = invalid multi-line literal string, expected `'`
toml-open-inline-table = unclosed inline table, expected `{ "}" }`
toml-open-array-table = unclosed array table, expected { $sign }
toml-after-value = unexpected key or value, expected newline, `#`
toml-escape = missing escaped value, expected { $signs }
toml-no-comma = missing comma between array elements, expected `,`
toml-extra-comma = extra comma in array, expected value
toml-no-comma-in-table = extra assignment between key-value pairs, expected `,`
toml-leading-zero = unexpected leading zero, expected nothing
toml-unquoted-key = invalid unquoted key, expected letters, numbers, `-`, `_`
toml-empty-key = unquoted keys cannot be empty, expected letters, numbers, `-`, `_`
toml-misspelt-boolean = invalid boolean, expected `{ $word }`
toml-dotted-key = cannot extend value of type { $kind } with a dotted key
