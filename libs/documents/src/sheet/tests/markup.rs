//! HTML, MHTML and Excel 2003's XML, saved as `.xls`.

use proptest::prelude::*;

use super::{load, refusal};
use crate::tests::{assert_has, assert_lacks, seeded};
use crate::text;

const TABLE: &str =
    "<table><tr><th>shop<th>sales<tr><td><a href=q>Quay</a><img alt=Flag><td><b>1,200.5</b><tr><td>Hill<td>25</table>";
const SALES: &str = "shop|sales\n'Quay'|1200.5\n'Hill'|25";

#[test]
fn a_page_opens_as_sheets_with_or_without_its_outer_tags() {
    for start in ["", "<html><body>", "\u{FEFF}\n<meta charset=utf-8>", "<?xml version='1.0'?><html>"] {
        for name in ["a.xls", "a.html"] {
            let page = format!("{start}{TABLE}");
            assert_eq!(load(name, &page).unwrap(), format!("# Table 1\n{SALES}"));
            assert_has(text(name, page.as_bytes()).unwrap(), "| Hill | 25 |");
        }
    }
}

#[test]
fn separated_text_stays_so_even_with_tags_in_its_cells() {
    assert_eq!(load("a.xls", "shop\tsales\nQuay\t1200.5\nHill\t25").unwrap(), SALES);
    assert_has(load("a.xls", "item\ttext\nTea\t<table><tr><td>a</table>").unwrap(), "'Tea'|'<table>");
}

#[test]
fn each_table_is_a_sheet_but_not_one_that_wraps_or_is_a_menu() {
    let page = format!(
        "<table><td>Home<td>Help</table><table><tr><td>Menu<td><h2>North</h2>{TABLE}<h2>North</h2>{TABLE}</table>"
    );
    let title = "[Its title is \"North\".]";
    let notes = format!("{title}\n[Above it stands \"Home | Help | Menu\".]");
    assert_eq!(load("a.xls", page).unwrap(), format!("# North\n{SALES}\n{notes}\n# North (2)\n{SALES}\n{notes}"));
    assert_has(refusal("a.html", "<p>Hello"), "web page with no table");
    assert_has(refusal("a.xls", "<html><frameset><frame src=a_files/sheet001.htm>"), "in a folder beside it");
    assert_has(refusal("a.xls", "<?xml version='1.0'?><orders/>"), "XML, but no spreadsheet");
}

#[test]
fn the_text_above_a_table_is_named() {
    let notes = |above: &str| load("a.xls", format!("{above}{TABLE}")).unwrap();
    assert_has(notes("Report<br>in <b>thousands</b>"), "[Above it stands \"Report | in thousands\".]");
    assert_has(
        notes("<h1>In thousands</h1><p hidden>x</p><table><td>Account<td>123</table>"),
        "[Its title is \"In thousands\".]\n[Above it stands \"Account | 123\".]",
    );
    assert_has(
        notes(&format!("<h1>Sales</h1><p>In €<h2>North</h2><p>Draft</p>{TABLE}<h2>South</h2>")),
        "[Its title is \"South\".]\n[Above it stands \"Sales | In €\".]",
    );
    let long = notes(&format!("<html><p>In €{}<p>Net", "<p>Some words".repeat(500)));
    assert!(long.len() < 400 && long.contains("\"In € | ") && long.ends_with(" | Net\".]"), "{long}");
}

#[test]
fn a_table_that_breaks_off_says_so() {
    let tables = load("a.xls", format!("{TABLE}{}", TABLE.trim_end_matches("5</table>"))).unwrap();
    assert_has(&tables, "'Hill'|25\n[The file breaks off after this table.]");
    assert_has(tables, "'Hill'|2\n[The file breaks off within this table");
}

#[test]
fn a_cell_of_boxes_or_of_an_icon_is_no_number_and_not_empty() {
    let page =
        "<table><tr><th>a<th>b<tr><td><p style='display:flex'><b>12</b><b>500</b><td><svg width=9></svg></table>";
    assert_has(load("a.xls", page).unwrap(), "'12\n500'|'[Icon, not read]'");
}

#[test]
fn a_merged_label_is_in_each_row_and_a_merged_amount_in_one() {
    let page = "<table><tr><td>region<td>shop<td>rent<tr><td rowspan=2>North<td>Quay<td rowspan=2>900<tr><td>Hill
                <tr style='display:none'><td>South<td>Bay<td>5</table>";
    let table = load("a.xls", page).unwrap();
    assert_has(&table, "'North'|'Quay'|900\n'North'|'Hill'|null\n[Rows that the page hides are left out: 1.]");
    assert_has(table, "[rent: an amount that is merged over rows, as on line 2, is only in the first of them.]");
}

#[test]
fn the_exact_numbers_of_excels_page_count_where_they_agree_with_those_shown() {
    let page = "<table><tr><td>item<td>sum<td>share<td>zip<td>day<td>wide<tr><td>Tea<td x:num='1234.5'>$1,235<td x:num='0.1234'>12%
                <td x:num='1067'>01067<td x:num='45322'>1/31/2024<td x:num='98765'>###</table>";
    assert_has(load("a.xls", page).unwrap(), "'Tea'|1234.5|0.1234|'01067'|'2024-01-31'|98765");
}

#[test]
fn a_single_file_web_page_has_its_worksheets_names() {
    let part = |file: &str, html: &str| {
        format!(
            "--b\nContent-Location: file:///C:/a/{file}\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n{}\n",
            html.replace('=', "=3D")
        )
    };
    let list = "<!--<x:ExcelWorksheet><x:Name>P&amp;L</x:Name><x:WorksheetSource HRef=\"a/sheet001.htm\"/>--><frameset><frame>";
    let parts =
        part("a.htm", list) + &part("tabstrip.htm", "<table><td>P&amp;L</table>") + &part("sheet001.htm", TABLE);
    let archive = format!("MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n{parts}--b--\n");
    for name in ["a.xls", "a.mht"] {
        assert_eq!(load(name, &archive).unwrap(), format!("# P&L\n{SALES}"));
        assert!(text(name, archive.as_bytes()).unwrap().starts_with("## Sheet: P&L\n\n| shop | sales |"));
    }
}

fn workbook(styles: &[(&str, &str)], worksheets: &str) -> String {
    let styles: String = styles.iter().map(|(id, parts)| format!("<Style ss:ID='{id}'>{parts}</Style>")).collect();
    let space = "urn:schemas-microsoft-com:office:spreadsheet";
    format!(
        "<?xml version='1.0'?>\n<Workbook xmlns='{space}' xmlns:ss='{space}'><Styles>{styles}</Styles>{worksheets}</Workbook>"
    )
}

fn worksheet(name: &str, rows: &[String]) -> String {
    let rows: String = rows.iter().map(|cells| format!("<Row>{cells}</Row>\n")).collect();
    format!("<Worksheet ss:Name='{name}'>\n<Table>{rows}</Table></Worksheet>")
}

fn cell(attributes: &str, kind: &str, value: &str) -> String {
    format!("<Cell {attributes}><Data ss:Type='{kind}'>{value}</Data></Cell>")
}

fn labels(labels: &str) -> String {
    labels.split('|').map(|label| cell("", "String", label)).collect()
}

#[test]
fn an_xml_workbook_has_its_cells_in_their_columns() {
    let rows = [
        labels("region|shop|day|rent|open"),
        cell("ss:MergeDown='1'", "String", "R&amp;D & Co")
            + &cell("ss:MergeAcross='1'", "String", "Quay")
            + &cell("ss:MergeDown='1'", "Number", "1.234"),
        cell("ss:Index='3'", "DateTime", "2024-01-31T00:00:00.000") + &cell("ss:Index='5'", "Boolean", "1"),
    ];
    let hidden = worksheet("Old", &[labels("a|b")])
        .replace("</Table>", "</Table><WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>");
    let file = workbook(&[], &(hidden + &worksheet("Rent", &rows)));
    for name in ["a.xls", "a.xml"] {
        let table = load(name, &file).unwrap();
        assert!(table.starts_with("# Rent\nregion|shop|day|rent|open\n'R&D & Co'|'Quay'|null|1.234|null\n'R&D & Co'|null|'2024-01-31'|null|1\n"), "{table}");
        assert_has(
            text(name, file.as_bytes()).unwrap(),
            "| R&D & Co |  | 2024-01-31 | [merged with the cell above] | TRUE |\n\n## Sheet: Old (hidden)",
        );
    }
    assert_has(refusal("a.xls", &file[..file.len() - 60]), "the Excel 2003 XML file is damaged");
}

#[test]
fn an_xml_workbooks_number_formats_count() {
    let codes =
        ["Percent", "#,##0,", "\"$\"#,##0.00", "00000", "0.0\"%\"", "0 \"Dr\";0 \"Cr\"", "#,##0.00", "Standard"];
    let formats = codes.map(|code| format!("<NumberFormat ss:Format='{code}'/>"));
    let ids = ["a", "b", "c", "zip", "e", "f", "g", "h"];
    let values = ["0.125", "1234567", "4.5", "1067", "12.5", "-20", "1234.567", "7"];
    let row = ids.iter().zip(values).map(|(id, value)| cell(&format!("ss:StyleID='{id}'"), "Number", value)).collect();
    let styles: Vec<_> = ids.into_iter().zip(formats.iter().map(String::as_str)).collect();
    let file = workbook(&styles, &worksheet("A", &[labels(&ids.join("|")), row]));
    assert_has(
        text("a.xls", file.as_bytes()).unwrap(),
        "| 12.50% | 1,235 | $4.50 | 01067 | 12.5% | 20 Cr | 1,234.57 | 7.00 |",
    );
    let table = load("a.xls", &file).unwrap();
    assert_has(&table, "\n0.125|1234567|4.5|'01067'|12.5|-20|1234.567|7\n");
    assert_has(&table, "[b: SQL has the full values, but the sheet shows them in thousands (1234567 as \"1,235\")");
    assert_has(&table, "[e: holds percent, and no fractions");
    assert_lacks(table, "[g:");
}

#[test]
fn an_xml_workbook_marks_what_is_struck_raised_hidden_or_commented() {
    let commented = "<Cell><Data ss:Type='Number'>7</Data><Comment><Data><B>Ann:</B> a guess</Data></Comment></Cell>";
    let row = cell("ss:StyleID='s'", "Number", "5")
        + &cell("", "String", "12<Sup>1</Sup>")
        + commented
        + "<Cell ss:Formula='=R1C1'/>";
    let file = workbook(
        &[("s", "<Font ss:StrikeThrough='1'/>")],
        &worksheet("A", &[row]).replace("<Row>", "<Row ss:Index='4' ss:Hidden='1'>"),
    );
    let text = text("a.xls", file.as_bytes()).unwrap();
    assert_has(&text, "| [hidden row] ~~5~~ | 12^1 | 7 [Comment on C4: Ann: a guess] | =R1C1 |");
    assert_has(text, "[Some formulas were saved without their results.");
}

#[test]
fn an_xml_workbook_is_read_in_the_encoding_that_it_declares() {
    let file = workbook(&[], &(worksheet("Köln", &[labels("Größe")]) + &worksheet("B", &[labels("€")])));
    let file = file.replace("'1.0'", "'1.0' encoding='windows-1252'");
    let text = text("a.xls", &encoding_rs::WINDOWS_1252.encode(&file).0).unwrap();
    assert_eq!(text, "## Sheet: Köln\n\n| Größe |\n\n## Sheet: B\n\n| € |");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_indexes_or_spans_make_an_xml_workbooks_parser_panic(
        attributes in prop::collection::vec("((Index|Span|MergeDown|MergeAcross|Hidden)='(0|1|3|2000|4294967295)' ){0,3}", 6),
    ) {
        let row = |three: &[String]| {
            format!("<Row {}>{}{}</Row>", three[0], cell(&three[1], "Number", "5"), cell(&three[2], "String", "a"))
        };
        let table = format!("<Column {}/>{}", attributes[1], attributes.chunks(3).map(row).collect::<String>());
        let file = workbook(&[], &format!("<Worksheet><Table>{table}</Table></Worksheet>"));
        for error in [text("a.xls", file.as_bytes()).err(), load("a.xls", &file).err()].into_iter().flatten() {
            prop_assert!(!error.to_string().contains("gave up"), "{error}");
        }
    }
}
