use super::*;
use crate::tests::assert_has;

fn error(bytes: &[u8]) -> String {
    crate::text("file", bytes).unwrap_err().to_string()
}

#[test]
fn parts_are_found_through_relationships_whatever_they_are_called() {
    let body = format!("<w:document>{}</w:document>", paragraph("Offer"));
    let mut file = File::default().with("", "officeDocument", "text/main.xml", body);
    file.parts.push(("Margins/Foot one.xml".into(), format!("<w:ftr>{}</w:ftr>", paragraph("Net prices")).into()));
    assert_has(file.link("text/main.xml", "footer", "a", "../margins/foot%20one.xml").text(), "Net prices");
}

#[test]
fn a_damaged_file_is_named_by_its_format() {
    assert_has(File::word("<w:p>").error(), "the Word file is damaged (");
    assert_has(File::word("").with_side_part("styles", "<a>").error(), "the Word file is damaged (");
    assert_has(error(&File::word(&paragraph("Tea")).bytes()[..60]), "the Word file is damaged (");
    let slides = File::default().with("", "officeDocument", "ppt/presentation.xml", "<p:presentation>");
    assert_has(slides.error(), "the PowerPoint file is damaged (its XML breaks off); ask for a fresh copy");
    let gutted = archive(&[("[Content_Types].xml", ""), ("word/styles.xml", "")]);
    assert_has(error(&gutted), "the Word file is damaged (its main part is missing)");
}

#[test]
fn another_kind_of_archive_is_named_with_what_to_ask_for() {
    let text = archive(&[("mimetype", "application/vnd.oasis.opendocument.text")]);
    assert_eq!(error(&text), "it is an OpenDocument text (ODT), which is not read; ask for it as DOCX or PDF");
    let files: Vec<_> = (1..=7).map(|number| (format!("{number}.csv"), "a")).collect();
    let expected =
        "it is a ZIP archive that holds 1.csv, 2.csv, 3.csv, 4.csv, 5.csv and 2 more; ask for its files unpacked";
    assert_eq!(error(&archive(&files)), expected);
}

#[test]
fn a_small_file_cannot_grow_into_a_huge_text() {
    let link = format!("<w:p><w:hyperlink r:id='a'>{}</w:hyperlink></w:p>", run("a"));
    let links = File::word(&link.repeat(200)).link(DOCUMENT, "hyperlink", "a", &"a".repeat(100_000));
    assert_has(links.error(), "the Word file is too large (it repeats the same content");

    let chunk = "<w:altChunk r:id='a.txt'/>".repeat(200);
    assert_has(File::word(&chunk).with(DOCUMENT, "aFChunk", "a.txt", "a".repeat(100_000)).error(), "repeats");

    let row = |merge: &str, text: &str| {
        format!("<w:tr><w:tc><w:tcPr>{merge}</w:tcPr>{}</w:tc><w:tc/></w:tr>", paragraph(text))
    };
    let first = "<w:tr><w:tc/><w:tc/></w:tr>".to_owned() + &row("<w:vMerge w:val='restart'/>", &"a".repeat(100_000));
    assert_has(File::word(&format!("<w:tbl>{first}{}</w:tbl>", row("<w:vMerge/>", "").repeat(200))).error(), "repeats");

    assert_has(File::word(&"<a/>".repeat(400_000)).error(), "little but empty elements");
}

#[test]
fn documents_within_documents_end_with_a_note() {
    let wrap = |inner| File::word("<w:altChunk r:id='a.docx'/>").with(DOCUMENT, "aFChunk", "a.docx", inner).bytes();
    let file = (0..8).fold(File::word(&paragraph("Core")).bytes(), |inner, _| wrap(inner));
    assert_has(crate::text("file", &file).unwrap(), "[Inserted part not read: it has files within files");
}
