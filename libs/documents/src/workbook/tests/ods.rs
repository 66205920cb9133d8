use super::{rows_and_notes, text};
use crate::tests::assert_has;
use crate::tests::office::archive;

const STYLES: &str = r#"
    <number:number-style style:name="N1">
        <number:number number:decimal-places="0" number:min-integer-digits="1" number:grouping="true" number:display-factor="1000"/>
    </number:number-style>
    <number:percentage-style style:name="N2">
        <number:number number:decimal-places="1" number:min-integer-digits="1"/><number:text>%</number:text>
    </number:percentage-style>
    <number:number-style style:name="N3P0"><number:number/><number:text> Dr</number:text></number:number-style>
    <number:number-style style:name="N3"><number:number/><number:text> Cr</number:text>
        <style:map style:condition="value()&gt;=0" style:apply-style-name="N3P0"/></number:number-style>
    <number:number-style style:name="N4"><number:number/><number:text>%</number:text></number:number-style>
    <style:style style:name="Thousands" style:family="table-cell" style:data-style-name="N1"/>
    <style:style style:name="scaled" style:family="table-cell" style:parent-style-name="Thousands"/>
    <style:style style:name="share" style:family="table-cell" style:data-style-name="N2"/>
    <style:style style:name="ledger" style:family="table-cell" style:data-style-name="N3"/>
    <style:style style:name="points" style:family="table-cell" style:data-style-name="N4"/>
    <style:style style:name="ring" style:family="table-cell" style:parent-style-name="ring"/>
    <style:style style:name="struck" style:family="table-cell"><style:text-properties style:text-line-through-style="solid"/></style:style>
    <style:style style:name="inner" style:family="table-cell"><style:paragraph-properties fo:margin-left="0.706cm"/></style:style>
    <style:style style:name="raised" style:family="text"><style:text-properties style:text-position="33% 58%"/></style:style>"#;

pub fn package(kind: &str, manifest: &str, content: &str) -> Vec<u8> {
    archive(&[
        ("mimetype", format!("application/vnd.oasis.opendocument.{kind}")),
        ("META-INF/manifest.xml", format!("<manifest:manifest>{manifest}</manifest:manifest>")),
        ("styles.xml", format!("<office:document-styles>{STYLES}</office:document-styles>")),
        ("content.xml", format!("<office:document-content>{content}</office:document-content>")),
    ])
}

pub fn workbook(table: &str) -> Vec<u8> {
    package("spreadsheet", "", &format!(r#"<table:table table:name="Farms">{table}</table:table>"#))
}

pub fn row(attributes: &str, cells: &[String]) -> String {
    format!("<table:table-row {attributes}>{}</table:table-row>", cells.concat())
}

pub fn cell(attributes: &str, content: &str) -> String {
    format!("<table:table-cell {attributes}>{content}</table:table-cell>")
}

pub fn label(attributes: &str, text: &str) -> String {
    cell(&format!("office:value-type='string' {attributes}"), &format!("<text:p>{text}</text:p>"))
}

fn number(style: &str, value: f64) -> String {
    cell(&format!("table:style-name='{style}' office:value-type='float' office:value='{value}'"), "")
}

pub fn sample() -> Vec<u8> {
    let comment = "<office:annotation><dc:date>2024-01-01</dc:date><text:p>Disputed</text:p></office:annotation>";
    let shape = "<draw:custom-shape><text:p>Draft</text:p></draw:custom-shape><draw:frame><draw:image/></draw:frame>";
    let columns = "<table:table-column/><table:table-column table:default-cell-style-name='scaled'/><table:table-column/>\
                   <table:table-column table:visibility='collapse'/>";
    let second = [
        label("table:number-rows-spanned='2'", "North"),
        cell("office:value-type='float' office:value='48200'", comment),
        number("share", 0.075),
        label("", "420<text:span text:style-name='raised'>1</text:span>"),
        cell("", ""),
        cell("", shape),
    ];
    let day = cell("office:value-type='date' office:date-value='2024-01-31T00:00:00'", "");
    let rows = [
        row("", &["farm", "hens", "share", "staff"].map(|name| label("", name))),
        row("", &second),
        row("", &["<table:covered-table-cell/>".into(), number("scaled", 7_100.0), number("struck", 12.0), day]),
        row("table:visibility='filter'", &[label("", "Old"), number("scaled", 1_000.0)]),
        row("", &[label("table:style-name='inner'", "Barn")]),
        row("table:number-rows-repeated='1048571'", &[cell("table:number-columns-repeated='16384'", "")]),
    ];
    workbook(&format!("{columns}{}", rows.concat()))
}

#[test]
fn number_styles_keep_their_meaning() {
    let cells = [
        number("ledger", -5.0),
        number("points", 12.5),
        number("ring", 3.0),
        cell("office:value-type='percentage' office:value='0.125'", ""),
        cell("office:value-type='currency' office:currency='EUR' office:value='4'", ""),
        cell("office:value-type='time' office:time-value='PT36H30M00S'", ""),
    ];
    let file = workbook(&row("", &cells));
    assert_has(text(&file), "| 5 Cr | 12.5% | 3 | 12.5% | 4 EUR | 36:30:00 |");
    assert_eq!(rows_and_notes(&file).0, "-5|12.5<percent>|3|0.125<%>|4<EUR>|'36:30:00'");
}

#[test]
fn a_repeated_cell_has_the_style_of_each_of_its_columns() {
    let columns = "<table:table-column/><table:table-column table:default-cell-style-name='share'/>";
    let repeated = cell("table:number-columns-repeated='2' office:value-type='float' office:value='1'", "");
    let file = workbook(&format!("{columns}{}", row("table:number-rows-repeated='2'", &[repeated])));
    assert_has(text(&file), "| 1 | 100.0% |\n| 1 | 100.0% |");
}

#[test]
fn a_shape_does_not_run_into_the_text_of_its_cell() {
    let both = cell("office:value-type='string'", "<text:p>12</text:p><draw:rect><text:p>34</text:p></draw:rect>");
    assert_has(text(&workbook(&row("", &[both]))), "| 12 |\n[Text box at A1: 34]");
}

#[test]
fn a_collapsed_group_is_hidden_and_a_formula_without_a_result_is_named() {
    let rows = row("", &[cell("table:formula='of:=1+1'", "")]);
    let file = workbook(&format!("<table:table-row-group table:display='false'>{rows}</table:table-row-group>"));
    assert_has(text(&file), "| [hidden row] =1+1 |\n[Some formulas were saved without their results.");
}
