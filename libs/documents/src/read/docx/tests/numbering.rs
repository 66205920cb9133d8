use super::*;

fn level(depth: usize, format: &str, pattern: &str, more: &str) -> String {
    let settings = format!("<w:start w:val='1'/><w:numFmt w:val='{format}'/><w:lvlText w:val='{pattern}'/>");
    format!("<w:lvl w:ilvl='{depth}'>{settings}{more}</w:lvl>")
}

fn definition(id: u32, content: &str) -> String {
    format!("<w:abstractNum w:abstractNumId='{id}'>{content}</w:abstractNum>")
}

fn list(id: u32, definition: u32, overrides: &str) -> String {
    format!("<w:num w:numId='{id}'><w:abstractNumId w:val='{definition}'/>{overrides}</w:num>")
}

/// The list 1, with clauses such as 1. and 1.a. `more` is added to the second level.
fn clauses(more: &str) -> String {
    definition(0, &(level(0, "decimal", "%1.", "") + &level(1, "lowerLetter", "%1.%2", more))) + &list(1, 0, "")
}

fn position(list: u32, depth: usize) -> String {
    format!("<w:numPr><w:ilvl w:val='{depth}'/><w:numId w:val='{list}'/></w:numPr>")
}

fn read(numbering: &str, styles: &str, body: &str) -> String {
    let text = File::word(body).with_side_part("numbering", numbering).with_side_part("styles", styles).text();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The markers of items, each of which is given by its list and its level.
fn markers(numbering: &str, items: &[(u32, usize)]) -> String {
    let body: String = items.iter().map(|(list, depth)| paragraph_with(&position(*list, *depth), &run("x"))).collect();
    read(numbering, "", &body).replace(" x", "")
}

#[test]
fn a_paragraph_takes_its_number_from_its_style() {
    let styles = [
        style("Clause", "", "<w:pPr><w:numPr><w:numId w:val='1'/></w:numPr></w:pPr>"),
        style("Key", "Clause", ""),
        style("Sub", "Clause", ""),
        style("heading 2", "Key", "<w:pPr><w:numPr><w:ilvl w:val='1'/></w:numPr></w:pPr>"),
    ];
    let styled = |id: &str, more: &str| paragraph_with(&format!("<w:pStyle w:val='{id}'/>{more}"), &run("x"));
    let body = [
        styled("Clause", ""),
        styled("Key", ""),
        styled("Sub", ""),
        styled("heading 2", ""),
        styled("Key", &position(0, 0)),
    ];
    assert_eq!(
        read(&clauses("<w:pStyle w:val='Sub'/>"), &styles.concat(), &body.concat()),
        "1. x 2. x 2.a x ## 2.b x x"
    );
}

#[test]
fn a_list_style_leads_to_its_definition() {
    let numbering = clauses("") + &definition(5, "<w:numStyleLink w:val='Outline'/>") + &list(2, 5, "");
    let styles = style("Outline", "", &format!("<w:pPr>{}</w:pPr>", position(1, 0)));
    let body = [1, 2].map(|list| paragraph_with(&position(list, 0), &run("x"))).concat();
    assert_eq!(read(&numbering, &styles, &body), "1. x 2. x");
}

#[test]
fn lists_of_one_definition_count_on_together_until_one_restarts() {
    let restart = "<w:lvlOverride w:ilvl='0'><w:startOverride w:val='8'/></w:lvlOverride>";
    let roman = format!("<w:lvlOverride w:ilvl='0'>{}</w:lvlOverride>", level(0, "upperRoman", "%1)", ""));
    let numbering = clauses("") + &list(2, 0, restart) + &list(3, 0, &roman);
    assert_eq!(markers(&numbering, &[(1, 0), (3, 0), (2, 0), (2, 0), (1, 0)]), "1. II) 8. 9. 10.");
}

#[test]
fn a_level_restarts_below_a_higher_one_unless_it_says_otherwise() {
    let items = [(1, 1), (1, 1), (1, 0), (1, 1)];
    assert_eq!(markers(&clauses(""), &items), "1.a 1.b 2. 2.a");
    assert_eq!(markers(&clauses("<w:lvlRestart w:val='0'/><w:isLgl/>"), &items), "1.1 1.2 2. 2.3");
}

#[test]
fn empty_and_hidden_items_count_and_deleted_ones_do_not() {
    let item = |mark: &str, runs: &str| paragraph_with(&format!("{}<w:rPr>{mark}</w:rPr>", position(1, 0)), runs);
    let body = [item("", ""), item("<w:vanish/>", ""), item("<w:del/>", ""), item("", &run("x"))];
    assert_eq!(read(&clauses(""), "", &body.concat()), "1. 3. x");
}

#[test]
fn markers_are_shown_in_their_format_or_with_a_doubt() {
    let one_level = |format, pattern, more| definition(0, &level(0, format, pattern, more)) + &list(1, 0, "");
    assert_eq!(markers(&one_level("chineseCountingThousand", "第%1条", ""), &[(1, 0); 2]), "第一条 第二条");
    assert_eq!(
        markers(&one_level("bullet", "\u{F0A8}", "<w:rPr><w:rFonts w:hAnsi='Wingdings'/></w:rPr>"), &[(1, 0)]),
        "- ☐"
    );
    assert_has(markers(&one_level("hebrew1", "%1.", ""), &[(1, 0)]), "1. [Some list numbers are given in digits");
    let file = File::word(&paragraph_with(&position(1, 0), &run("500 bolts")));
    assert_eq!(file.with_side_part("numbering", &one_level("decimal", "%1", "")).text(), "1\t500 bolts");
}
