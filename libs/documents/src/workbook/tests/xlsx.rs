use std::io::Cursor;

use super::{rows_and_notes, text};
use crate::table::Spreadsheet;
use crate::tests::office::archive;
use crate::tests::{assert_has, assert_lacks};

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const RAISED: &str = r#"<rPr><vertAlign val="superscript"/></rPr>"#;
pub const DRAWING: &str = r#"<wsDr><twoCellAnchor><from><col>5</col><row>1</row></from><to><col>8</col><row>4</row></to>
    <sp><txBody><p><r><t>Draft</t></r></p></txBody></sp></twoCellAnchor><absoluteAnchor><pic/></absoluteAnchor></wsDr>"#;
/// Plain, in thousands, percent, struck through, a date, indented, raised.
const STYLES: &str = r##"<numFmts><numFmt numFmtId="164" formatCode="#,##0,"/><numFmt numFmtId="165" formatCode="0.0%"/></numFmts>
    <fonts><font/><font><strike/></font><font><vertAlign val="superscript"/></font></fonts>
    <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
    <cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="165"/><xf fontId="1"/><xf numFmtId="14"/>
    <xf><alignment horizontal="left" indent="2"/></xf><xf fontId="2"/></cellXfs>
    <dxfs><dxf><font><strike val="0"/></font></dxf><dxf><font><strike/></font></dxf></dxfs>"##;

/// From the kind and the target of each. Their ids are `r0`, `r1` and so on.
pub fn relations(targets: &[(&str, &str)]) -> String {
    let relation =
        |(id, (kind, target))| format!(r#"<Relationship Id="r{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#);
    let list: String = targets.iter().copied().enumerate().map(relation).collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{list}</Relationships>"#
    )
}

/// One sheet, with the parts that hang on it by their kinds.
pub fn workbook(styles: &str, strings: &str, sheet: &str, attached: &[(&str, &str)]) -> Vec<u8> {
    let list =
        format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets><sheet name="Farms" r:id="r0"/></sheets></workbook>"#);
    let targets: Vec<_> = attached.iter().map(|(kind, _)| format!("../{kind}.xml")).collect();
    let hung: Vec<_> = attached.iter().zip(&targets).map(|((kind, _), target)| (*kind, target.as_str())).collect();
    let mut parts: Vec<(String, String)> = vec![
        ("_rels/.rels".into(), relations(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml".into(), list),
        ("xl/_rels/workbook.xml.rels".into(), relations(&[("worksheet", "/xl/worksheets/sheet1.xml")])),
        ("xl/styles.xml".into(), format!("<styleSheet>{styles}</styleSheet>")),
        ("xl/sharedStrings.xml".into(), format!("<sst>{strings}</sst>")),
        ("xl/worksheets/sheet1.xml".into(), format!("<worksheet>{sheet}</worksheet>")),
        ("xl/worksheets/_rels/sheet1.xml.rels".into(), relations(&hung)),
    ];
    parts.extend(attached.iter().map(|(kind, part)| (format!("xl/{kind}.xml"), (*part).into())));
    archive(&parts)
}

pub fn number(style: usize, value: f64) -> String {
    format!(r#"<c s="{style}"><v>{value}</v></c>"#)
}

fn label(style: usize, text: &str) -> String {
    format!(r#"<c s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>"#)
}

/// Text in which each part between `^` and `^` is raised.
fn raised(text: &str) -> String {
    let run = |(at, part)| format!("<r>{}<t>{part}</t></r>", if at % 2 == 1 { RAISED } else { "" });
    format!(r#"<c t="inlineStr"><is>{}</is></c>"#, text.split('^').enumerate().map(run).collect::<String>())
}

pub fn data(rows: &[String]) -> String {
    format!("<sheetData>{}</sheetData>", rows.iter().map(|cells| format!("<row>{cells}</row>")).collect::<String>())
}

fn comments(list: &[(String, String)]) -> String {
    let comment =
        |(cell, text): &(String, String)| format!(r#"<comment ref="{cell}"><text><t>{text}</t></text></comment>"#);
    format!("<comments><commentList>{}</commentList></comments>", list.iter().map(comment).collect::<String>())
}

fn simple(rows: &[String]) -> Vec<u8> {
    workbook(STYLES, "", &data(rows), &[])
}

pub fn sample() -> Vec<u8> {
    let rows = [
        ["farm", "hens", "share", "staff"].map(|name| label(0, name)).concat(),
        label(0, "North") + &number(1, 48_200.0) + &number(2, 0.075) + r#"<c t="s"><v>1</v></c>"#,
        "<c/>".to_owned() + &number(1, 7_100.0) + &number(3, 12.0) + &number(4, 45_322.0),
        label(0, "Old") + &number(1, 1_000.0),
        label(5, "Barn"),
    ];
    let rows = data(&rows).replace(&format!("<row>{}", rows[3]), &format!(r#"<row hidden="1">{}"#, rows[3]));
    let sheet = format!(
        r#"<cols><col min="4" max="4" hidden="1"/></cols>{rows}<mergeCells><mergeCell ref="A2:A3"/></mergeCells>"#
    );
    let strings = format!("<si><t>unused</t></si><si><r><t>420</t></r><r>{RAISED}<t>1</t></r><rPh><t>9</t></rPh></si>");
    workbook(
        STYLES,
        &strings,
        &sheet,
        &[("comments", &comments(&[("B2".into(), "Disputed".into())])), ("drawing", DRAWING)],
    )
}

#[test]
fn a_clean_sheet_gets_no_notes() {
    let file = simple(&[label(0, "loan") + &label(0, "rate"), label(0, "Van") + &number(2, 0.075)]);
    assert_eq!(text(&file), "## Sheet: Farms\n\n| loan | rate |\n| Van | 7.5% |");
    assert_eq!(rows_and_notes(&file).1, "");
}

#[test]
fn a_footnote_mark_is_taken_off_for_sql_and_a_power_is_kept() {
    for (typed, as_text, for_sql, mark) in [
        ("1,420^2,3^", "1,420^2,3", "1,420", Some("2,3")),
        ("^r^420", "^r 420", "420", Some("r")),
        ("^1^420", "^1 420", "420", Some("1")),
        ("110^2^", "110^2", "110", Some("2")),
        ("Germany^2^", "Germany^2", "Germany", Some("2")),
        ("12 km^2^", "12 km^2", "12 km^2", None),
        ("10^3^", "10^3", "10^3", None),
        ("2.5×10^-6^", "2.5×10^-6", "2.5×10^-6", None),
        ("21^st^", "21st", "21st", None),
        ("4^1^5", "4^1 5", "4^1 5", None),
    ] {
        let file = simple(&[raised(typed)]);
        assert_has(text(&file), &format!("| {as_text} |"));
        let (rows, notes) = rows_and_notes(&file);
        assert_eq!(rows, format!("'{for_sql}'"));
        match mark {
            Some(mark) => assert_has(notes, &format!("the raised mark \"{mark}\"")),
            None => assert_eq!(notes, ""),
        }
    }
}

#[test]
fn a_run_without_a_font_has_that_of_its_cell() {
    let corrected = r#"<c s="3" t="inlineStr"><is><r><t>200</t></r><r><rPr><b/></rPr><t>250</t></r></is></c>"#;
    let file = simple(&[corrected.to_owned() + &number(6, 1.0) + &label(6, "Small print") + &number(6, 1_234.0)]);
    assert_has(text(&file), "| ~~200~~250 | ^1 | Small print | 1234 |");
    assert_eq!(rows_and_notes(&file).0, "'~~200~~250'|'^1'|'Small print'|1234");
}

#[test]
fn a_heading_has_one_name_before_and_after_its_sheet_is_surveyed() {
    let file = simple(&[label(0, "site") + &raised("Staff^1^"), label(0, "Quay") + &number(0, 3.0)]);
    let mut file = Spreadsheet::open("a.xlsx", Cursor::new(file)).unwrap();
    assert_eq!(file.sheets().unwrap()[0].1, ["site", "Staff"]);
    assert_eq!(file.table("Farms").unwrap().columns[1].name, "Staff");
}

#[test]
fn spaces_and_alignment_both_set_a_label_in() {
    let file = simple(&[label(0, "All"), label(0, "  Part"), number(0, 7.0) + &label(5, "Detail")]);
    assert_eq!(rows_and_notes(&file).0, "'All'\n..'Part'\n......7|'Detail'");
    assert_has(text(&file), "|   Part |\n| 7 |       Detail |");
}

#[test]
fn a_value_under_a_merged_cell_is_not_read() {
    let rows = data(&[number(0, 5.0) + &number(0, 6.0), number(0, 7.0) + &number(0, 8.0) + &number(0, 9.0)]);
    let file = workbook(STYLES, "", &format!(r#"{rows}<mergeCells><mergeCell ref="A1:B2"/></mergeCells>"#), &[]);
    assert_eq!(rows_and_notes(&file).0, "5\n''|''|9");
}

#[test]
fn a_thread_replaces_its_stand_in_and_an_empty_cell_keeps_its_comment() {
    let plain = comments(&[("A1".into(), "Your version of Excel".into()), ("B3".into(), "Not published".into())]);
    let threads = r#"<ThreadedComments><threadedComment ref="A1" done="1"><text>Net?</text></threadedComment>
        <threadedComment ref="A1"><text>Yes &amp; final</text></threadedComment></ThreadedComments>"#;
    let file = workbook(STYLES, "", &data(&[number(0, 5.0)]), &[("threadedComment", threads), ("comments", &plain)]);
    let rows = "| 5 [Comment on A1: (resolved) Net? Reply: Yes & final] |\n|  | [Comment on B3: Not published] |";
    assert_eq!(text(&file), format!("## Sheet: Farms\n\n{rows}"));
    assert_has(rows_and_notes(&file).1, "1: has the comment \"Not published\": B3.");
}

#[test]
fn many_comments_are_summed_up() {
    let rows: Vec<_> = (1..=600).map(|row| label(0, &format!("site {row}")) + &number(0, 1.0)).collect();
    let words = |row| if row % 2 == 0 { "Unreliable".into() } else { format!("Remark {row}") };
    let list: Vec<_> = (1..=600).map(|row| (format!("B{row}"), words(row))).collect();
    let file = workbook(STYLES, "", &data(&rows), &[("comments", &comments(&list))]);
    assert_has(
        text(&file),
        "[Comment 1, on 300 cells: Unreliable]\n| site 1 | 1 [Comment on B1: Remark 1] |\n| site 2 | 1 [comment 1] |",
    );
    let notes = rows_and_notes(&file).1;
    assert_has(&notes, "\"Unreliable\": B2 (\"site 2\"), B4 (\"site 4\"), B6 (\"site 6\") and 297 more.");
    assert_has(&notes, "has other comments on 295 more cells");
    assert_eq!(notes.lines().count(), 7);
}

#[test]
fn a_chart_is_named_once_and_its_fallback_is_not_read() {
    let drawing = r#"<wsDr><AlternateContent><Choice><graphicData uri="http://a/2014/chartex"/></Choice>
        <Fallback><sp><t>This chart is not available</t></sp></Fallback></AlternateContent></wsDr>"#;
    let shown = text(&workbook(STYLES, "", &data(&[]), &[("drawing", drawing)]));
    assert_eq!(shown, "## Sheet: Farms\n\n[Not read: 1 chart.]");
}

#[test]
fn only_a_conditional_format_that_changes_the_meaning_is_named() {
    let with_rule = |id: u8| {
        let rule = format!(r#"<conditionalFormatting sqref="A1"><cfRule dxfId="{id}"/></conditionalFormatting>"#);
        text(&workbook(STYLES, "", &(data(&[number(0, 1.0)]) + &rule), &[]))
    };
    assert_lacks(with_rule(0), "conditional");
    assert_has(with_rule(1), "[Its conditional formats are not applied");
}

#[test]
fn print_headers_and_footers_that_are_in_use_are_shown() {
    let printed = "<headerFooter differentFirst='1'><oddHeader>&amp;C&amp;BIn thousands</oddHeader>\
                   <oddFooter>Page &amp;P</oddFooter><evenHeader>Unused</evenHeader>\
                   <firstFooter>CONFIDENTIAL</firstFooter></headerFooter>";
    let file = workbook(STYLES, "", &(data(&[number(0, 5.0)]) + printed), &[]);
    assert_eq!(text(&file), "## Sheet: Farms\n\n[Print header: In thousands]\n[Print footer: CONFIDENTIAL]\n| 5 |");
    assert_has(rows_and_notes(&file).1, "Print header: In thousands");
}

#[test]
fn a_merged_amount_stands_once_and_a_merged_year_in_each_row() {
    let rows = [number(0, 2024.0) + &label(0, "Quay") + &number(0, 900.0), format!("<c/>{}", label(0, "Hill"))];
    let merged = "<mergeCells><mergeCell ref='A1:A2'/><mergeCell ref='C1:C2'/></mergeCells>";
    let file = workbook(STYLES, "", &(data(&rows) + merged), &[]);
    assert_has(text(&file), "| 2024 | Hill | [merged with the cell above] |");
    let (rows, notes) = rows_and_notes(&file);
    assert_eq!(rows, "2024|'Quay'|900\n2024|'Hill'");
    assert_has(notes, "2: an amount that is merged over rows, as on line 1,");
}

#[test]
fn two_figures_on_lines_of_their_own_do_not_run_together() {
    assert_has(text(&simple(&[label(0, "100\n200") + &label(0, "Net\nsales")])), "| 100<br>200 | Net sales |");
}

#[test]
fn a_struck_cell_has_one_note_in_sql() {
    let file = simple(&[
        label(0, "farm") + &label(0, "hens"),
        label(0, "North") + &number(3, 12.0),
        label(0, "South") + &number(0, 7.0),
    ]);
    let table = Spreadsheet::open("a.xlsx", Cursor::new(file)).unwrap().table("Farms").unwrap();
    assert_eq!(table.columns[1].notes.iter().filter(|note| note.contains("struck")).count(), 1);
}

#[test]
fn an_amount_under_several_headings_is_marked_and_one_that_is_only_wide_is_not() {
    let rows = [
        ["Client", "Jan", "Feb", "Year"].map(|name| label(0, name)).concat(),
        format!("{}{}<c/>{}", label(0, "Acme"), number(0, 900.0), number(0, 70.0)),
    ];
    let merged = "<mergeCells><mergeCell ref='B2:C2'/><mergeCell ref='D2:E2'/></mergeCells>";
    let file = workbook(STYLES, "", &(data(&rows) + merged), &[]);
    assert_has(text(&file), "| Acme | 900 [merged over 2 columns] |  | 70 |");
    assert_has(
        rows_and_notes(&file).1,
        "1: an amount that is merged over this column and the next ones, as on line 2,",
    );
    let page =
        b"<table><tr><td>Client<td>Jan<td>Feb<td colspan=2>Year<tr><td>Acme<td colspan=2>900<td colspan=2>70</table>";
    assert_has(crate::text("a.html", page).unwrap(), "| Acme | 900 [merged over 2 columns] |  | 70 |");
}
