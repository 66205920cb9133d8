use super::*;
use crate::tests::office::xlsx;

fn drawing(properties: &str, content: &str) -> String {
    let graphic = format!("<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>");
    format!("<w:drawing><wp:anchor><wp:docPr {properties}/>{graphic}</wp:anchor></w:drawing>")
}

fn object(program: &str, name: &str, content: impl Into<Vec<u8>>) -> String {
    let object =
        format!("<v:shape><v:imagedata r:id='icon'/></v:shape><o:OLEObject ProgID='{program}' r:id='{name}'/>");
    File::word(&format!("<w:p><w:r><w:object>{object}</w:object></w:r></w:p>"))
        .with(DOCUMENT, "package", name, content)
        .text()
}

#[test]
fn every_header_and_footer_is_read_once() {
    let margins = [
        ("header", "default", paragraph("In thousands")),
        ("header", "default", paragraph("In thousands")),
        ("header", "first", paragraph("Old draft")),
        ("header", "default", paragraph("Annex")),
        ("footer", "default", paragraph("4711")),
        ("footer", "default", paragraph_with("", &field("", "PAGE", &run("7")))),
    ];
    let section = |(number, (kind, pages, _)): (usize, &(&str, &str, String))| {
        paragraph_with(&format!("<w:sectPr><w:{kind}Reference w:type='{pages}' r:id='{number}.xml'/></w:sectPr>"), "")
    };
    let mut file = File::word(&margins.iter().enumerate().map(section).collect::<String>());
    for (number, (kind, _, content)) in margins.iter().enumerate() {
        file = file.with(DOCUMENT, kind, &format!("{number}.xml"), format!("<w:hdr>{content}</w:hdr>"));
    }
    let expected = "[Page header: In thousands]\n\n[Page header: Annex]\n\n\
                    [Page header that no page shows: Old draft]\n\n[Page footer: 4711]";
    assert_eq!(file.text(), expected);
}

#[test]
fn a_footnote_has_its_own_links_and_goes_with_its_mark() {
    let mark = |id: u8| format!("<w:r><w:footnoteReference w:id='{id}'/></w:r>");
    let body = paragraph_with("", &format!("{}{}<w:del>{}</w:del>", run("45"), mark(1), mark(2)));
    let link = format!("<w:p><w:hyperlink r:id='a'>{}</w:hyperlink></w:p>", run("Source"));
    let notes =
        format!("<w:footnote w:id='1'>{link}</w:footnote><w:footnote w:id='2'>{}</w:footnote>", paragraph("Gone"));
    let file = File::word(&body).with_side_part("footnotes", &notes);
    let file = file.link(DOCUMENT, "hyperlink", "a", "https://a.example").link(
        "word/footnotes.xml",
        "hyperlink",
        "a",
        "https://b.example",
    );
    assert_eq!(file.text(), "45[^footnote-1]\n\n[^footnote-1]: [Source](https://b.example)");
}

#[test]
fn a_text_box_is_read_once_and_breaks_no_sentence() {
    let content = format!("<w:txbxContent>{}</w:txbxContent>", paragraph("Save 20"));
    let modern = drawing("", &format!("<wps:wsp><wps:txbx>{content}</wps:txbx></wps:wsp>"));
    let old = format!("<w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict>");
    let branches = format!("<mc:Choice>{modern}</mc:Choice><mc:Fallback>{old}</mc:Fallback>");
    let both = format!("<w:r><mc:AlternateContent>{branches}</mc:AlternateContent></w:r>");
    assert_eq!(line(&[&run("Pay 1"), &both, &run("00")]), "Pay 100\n\nSave 20");
    assert_eq!(line(&["<w:r>", &old, "</w:r>"]), "Save 20");
    assert_eq!(line(&["<w:r><w:pict><v:shape><v:textpath string='DRAFT'/></v:shape></w:pict></w:r>"]), "DRAFT");
}

#[test]
fn a_picture_is_named_as_not_read() {
    let picture = |properties| line(&["<w:r>", &drawing(properties, "<pic:pic/>"), "</w:r>"]);
    assert_eq!(picture("descr='Sales&#10;by month'"), "[Picture not read: Sales by month]");
    assert_eq!(picture("name='Picture 1'"), "[Picture not read]");
    assert_eq!(picture("hidden='1'"), "");
    let old = "<w:r><w:pict><v:shape alt='Seal'><v:imagedata r:id='a'/></v:shape></w:pict></w:r>";
    assert_eq!(line(&[old]), "[Picture not read: Seal]");
}

#[test]
fn an_inserted_file_is_read_in_its_place() {
    let read = |name: &str, content: Vec<u8>| {
        let body = format!("{}<w:altChunk r:id='{name}'/>{}", paragraph("Offer"), paragraph("End"));
        File::word(&body).with(DOCUMENT, "aFChunk", name, content).text()
    };
    assert_eq!(read("a.html", "<p>Price 4,800</p>".into()), "Offer\n\nPrice 4,800\n\nEnd");
    assert_eq!(read("a.docx", File::word(&paragraph("Price 4,800")).bytes()), "Offer\n\nPrice 4,800\n\nEnd");
    assert_has(read("a.rtf", r"{\rtf1\fs24 5}".into()), "[Inserted part not read: it is RTF");
}

#[test]
fn an_embedded_object_is_read_or_named() {
    let workbook = object("Excel.Sheet.12", "a.xlsx", xlsx(&[("Costs", "item|sum\nTea|4800")]));
    assert_has(&workbook, "[Embedded object (Excel.Sheet.12), of which the page may show only a part:]");
    assert_has(&workbook, "| Tea | 4800 |");
    assert_lacks(workbook, "Picture");
    assert_eq!(object("Visio.Drawing.11", "a.bin", "x"), "[Embedded object (Visio.Drawing.11) not read]");
    assert_eq!(object("Equation.3", "a.bin", "x"), "[Equation in an old format not read]");
    assert_has(object("Word.Document.12", "a.docx", File::word("<w:p>").bytes()), "not read: the Word file is damaged");
}
