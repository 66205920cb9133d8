mod forms;
mod numbering;
mod parts;
mod runs;
mod tables;

use crate::read::ooxml::tests::{DOCUMENT, File, line, paragraph, run, run_with};
use crate::tests::{assert_has, assert_lacks};

fn style(id: &str, based_on: &str, content: &str) -> String {
    format!("<w:style w:styleId='{id}'><w:name w:val='{id}'/><w:basedOn w:val='{based_on}'/>{content}</w:style>")
}

fn paragraph_with(properties: &str, runs: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>")
}

/// A field with its instruction, and with the runs of its result unless they are empty.
fn field(form: &str, instruction: &str, result: &str) -> String {
    let sign = |kind: &str, data: &str| format!("<w:r><w:fldChar w:fldCharType='{kind}'>{data}</w:fldChar></w:r>");
    let form = if form.is_empty() { String::new() } else { format!("<w:ffData>{form}</w:ffData>") };
    let result = if result.is_empty() { String::new() } else { sign("separate", "") + result };
    format!("{}<w:r><w:instrText> {instruction} </w:instrText></w:r>{result}{}", sign("begin", &form), sign("end", ""))
}
