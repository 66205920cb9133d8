use super::*;

const RAISED: &str = "<w:vertAlign w:val='superscript'/>";

fn font(name: &str) -> String {
    format!("<w:rFonts w:ascii='{name}' w:hAnsi='{name}'/>")
}

fn symbol(font: &str, code: &str) -> String {
    format!("<w:r><w:sym w:font='{font}' w:char='{code}'/></w:r>")
}

#[test]
fn tracked_changes_are_accepted() {
    let changes =
        "<w:del><w:r><w:delText>10</w:delText></w:r></w:del><w:ins><w:r><w:t>12 &amp; more</w:t></w:r></w:ins>";
    assert_eq!(line(&[&run("Pay "), changes]), "Pay 12 & more");
    let joined = paragraph_with("<w:rPr><w:del/></w:rPr>", &run("Pay ")) + "<w:bookmarkEnd/>" + &paragraph("now");
    assert_eq!(File::word(&joined).text(), "Pay now");
}

#[test]
fn symbol_fonts_are_read_as_what_they_draw() {
    assert_eq!(line(&[&symbol("Symbol", "F02D"), &run("20 "), &symbol("Symbol", "6D"), &run("g")]), "−20 μg");
    assert_eq!(line(&[&run_with(&font("Symbol"), "£ 5 \u{F06D}m ³ ≠")]), "≤ 5 μμ ≥ ≠");
    assert_eq!(line(&[&run_with(&font("Wingdings"), "þý¨oüûJŸ")]), "☑☒☐☐✓✗☺•");
    assert_eq!(line(&[&symbol("Wingdings 2", "0052"), &symbol("Wingdings 2", "00A3")]), "☑☐");
    assert_eq!(line(&[&run_with(&font("Wingdings 3"), "pq"), &run_with(&font("Segoe UI Symbol"), "pq")]), "▲▼pq");
    assert_eq!(line(&[&symbol("Arial", "2264"), &field("", r#"SYMBOL 177 \f "Symbol" \s 10"#, "")]), "≤±");
}

#[test]
fn an_unknown_symbol_is_marked() {
    let runs = [run("1"), symbol("Webdings", "F021"), run("2"), symbol("House Font", "F041"), run("3\u{F0B1}")];
    assert_eq!(line(&[&runs.concat()]), "1[unknown Webdings symbol]2[unknown symbol]3[unknown symbol]");
    assert_eq!(line(&[&run_with(&font("Webdings"), "!a !")]), "[unknown Webdings symbol]✓ �");
}

#[test]
fn styles_strike_hide_raise_and_set_fonts_through_their_ancestors() {
    let styles = [
        style("Old", "", "<w:rPr><w:strike/></w:rPr>"),
        style("Older", "Old", ""),
        style("Restored", "Older", "<w:rPr><w:strike w:val='0'/></w:rPr>"),
        style("Secret", "Circle", "<w:rPr><w:vanish/></w:rPr>"),
        style("Circle", "Secret", ""),
        style("Mark", "", &format!("<w:rPr>{RAISED}</w:rPr>")),
        style("Greek", "", &format!("<w:rPr>{}</w:rPr>", font("Symbol"))),
    ];
    let styled = |id: &str, own: &str, text| run_with(&format!("<w:rStyle w:val='{id}'/>{own}"), text);
    let read = |properties: &str, runs: &[String]| {
        File::word(&paragraph_with(properties, &runs.concat())).with_side_part("styles", &styles.concat()).text()
    };
    let runs = [
        styled("Older", "", "900"),
        styled("Restored", "", "750"),
        styled("Circle", "", "00"),
        styled("Mark", "", "1"),
    ];
    assert_eq!(read("", &runs), "~~900~~750^1");
    assert_eq!(
        read("", &[styled("Greek", "", "m"), styled("Greek", "<w:rFonts w:asciiTheme='minorHAnsi'/>", "m")]),
        "μm"
    );
    let runs = [run("1"), styled("Old", "", "2"), run("3"), run_with("<w:strike w:val='false'/>", "4")];
    assert_eq!(read("<w:pStyle w:val='Older'/>", &runs), "~~1~~2~~3~~4");
}

#[test]
fn the_defaults_and_a_tables_style_count_too() {
    let defaults = "<w:docDefaults><w:rPrDefault><w:rPr><w:vanish/></w:rPr></w:rPrDefault></w:docDefaults>\
                    <w:style w:type='paragraph' w:default='1' w:styleId='Normal'><w:rPr><w:dstrike/></w:rPr></w:style>";
    let body = paragraph_with("", &(run("1") + &run_with("<w:vanish w:val='0'/>", "2")));
    assert_eq!(File::word(&body).with_side_part("styles", defaults).text(), "~~2~~");
    let table = format!(
        "<w:tbl><w:tblPr><w:tblStyle w:val='Void'/></w:tblPr><w:tr><w:tc>{}</w:tc></w:tr></w:tbl>",
        paragraph("5")
    );
    let file = File::word(&(table + &paragraph("6")))
        .with_side_part("styles", &style("Void", "", "<w:rPr><w:strike/></w:rPr>"));
    assert_eq!(file.text(), "| ~~5~~ |\n| --- |\n\n6");
}

#[test]
fn raised_and_struck_figures_have_a_clear_start_and_end() {
    assert_eq!(line(&[&run("10"), &run_with(RAISED, "1"), &run_with(RAISED, "2"), &run(" m")]), "10^12 m");
    assert_eq!(line(&[&run_with(RAISED, "1"), &run("500")]), "^(1)500");
    assert_eq!(line(&[&run_with("<w:strike/>", "1,2"), &run_with("<w:strike/>", "00 "), &run("900")]), "~~1,200~~ 900");
    let shifted = |text| run_with("<w:position w:val='6'/>", text);
    assert_eq!(line(&[&run("45"), &shifted("2")]), "45^2");
    assert_eq!(line(&[&shifted("A whole "), &shifted("line")]), "A whole line");
}

#[test]
fn a_phonetic_guide_follows_its_word() {
    let ruby =
        format!("<w:r><w:ruby><w:rt>{}</w:rt><w:rubyBase>{}</w:rubyBase></w:ruby></w:r>", run("えん"), run("円"));
    assert_eq!(line(&[&ruby]), "円(えん)");
}
