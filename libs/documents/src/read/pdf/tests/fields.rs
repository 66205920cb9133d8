//! Form fields, check boxes and comments.

use super::*;

fn read_with(commands: &str, annotations: &str, catalog: &str) -> String {
    let look = stream("/Subtype /Form /BBox [0 0 80 14]", &at(2, 3, "1,250.00"));
    let page = &format!("/Annots [{annotations}]");
    Sheet { commands, page, catalog, objects: &[look], ..Sheet::default() }.text()
}

fn widget(y: i32, width: i32, entries: &str) -> String {
    format!("<< /Subtype /Widget /Rect [200 {} {} {}] {entries} >>", y - 3, 200 + width, y + 11)
}

#[test]
fn check_boxes_and_radio_buttons_show_their_state() {
    let radio = |look: &str| format!("/Parent << /FT /Btn /Ff 32768 /V /Year >> /AP << /N << /{look} 5 0 R >> >>");
    let fields = [
        widget(700, 14, "/FT /Btn /AS /Yes"),
        widget(680, 14, "/FT /Btn /AS /Off"),
        widget(660, 14, &radio("Month")),
        widget(640, 14, &radio("Year")),
    ];
    let labels = at(72, 700, "Insured") + &at(72, 680, "Paid") + &at(72, 660, "Monthly") + &at(72, 640, "Yearly");
    assert_eq!(read_with(&labels, &fields.concat(), ""), "Insured\t☒\nPaid\t☐\nMonthly\t☐\nYearly\t☒");
}

#[test]
fn a_field_reads_as_it_is_drawn_or_else_as_its_value() {
    let label = at(72, 700, "Sum");
    let field = |entries: &str, catalog: &str| read_with(&label, &widget(700, 80, entries), catalog);
    assert_eq!(field("/FT /Tx /V (1250) /AP << /N 5 0 R >>", ""), "Sum\t1,250.00");
    assert_eq!(field("/FT /Tx /V (99) /AP << /N 5 0 R >>", "/AcroForm << /NeedAppearances true >>"), "Sum\t99");
    assert_eq!(field(r"/FT /Tx /V (\2405\r6)", ""), "Sum\t€5 6");
    assert_eq!(field("/FT /Tx /V <FEFF53174EAC>", ""), "Sum\t北京");
    assert_eq!(field("/FT /Ch /V (g) /Opt [[(s) (Silver)] [(g) (Gold)]]", ""), "Sum\tGold");
    assert_eq!(field("/FT /Tx /V (secret) /Ff 8192", ""), "Sum");
    assert_eq!(field("/FT /Tx /V (hidden) /F 2", ""), "Sum");
}

#[test]
fn a_box_that_is_drawn_with_lines_is_a_check_box() {
    let labels = at(90, 700, "Yes") + &at(90, 686, "No") + &at(90, 672, "Later");
    let boxes = "76 699 9 9 re S 76 685 9 9 re S 76 671 9 9 re S 77 703 m 80 700 l 84 707 l S ";
    assert_eq!(read(&(labels + boxes + &at(77, 672, "X"))), "☒\tYes\n☐\tNo\n☒\tLater");
    assert_eq!(read(&(at(90, 700, "Sales") + "1 0 0 rg 76 699 9 9 re B")), "Sales");
}

#[test]
fn a_comment_names_its_author_and_its_text() {
    let page = lines(72, 700, &["Fee 900", "Tax 20"]);
    let quad = "/Rect [90 697 110 709] /QuadPoints [90 709 110 709 90 697 110 697]";
    let highlight = format!("<< /Subtype /Highlight {quad} /T (Ann) /Contents (Now 750) >>");
    let note = "<< /Subtype /Text /Rect [300 686 312 698] /Contents (Too\nlow) >>
                << /Subtype /Link /Rect [0 0 9 9] /Contents (x) >>";
    let expected = "Fee 900\nTax 20\n[Comment by Ann on \"900\": Now 750]\n[Comment beside \"Tax 20\": Too low]";
    assert_eq!(read_with(&page, &(highlight + note), ""), expected);
    assert_eq!(read_with(&page, &format!("<< /Subtype /StrikeOut {quad} >>"), ""), "Fee ~~900~~\nTax 20");
}

#[test]
fn an_xfa_form_and_attached_files_are_said_to_be_unread() {
    let catalog = "/AcroForm << /Fields [] /XFA [] >> /Names << /EmbeddedFiles << /Kids [5 0 R] >> >>";
    let objects = ["<< /Names [(a) << /F (factur-x.xml) >> (b) << /UF (rates.csv) >>] >>".to_owned()];
    let text = Sheet { commands: &at(50, 700, "Invoice"), catalog, objects: &objects, ..Sheet::default() }.text();
    assert!(text.starts_with("Invoice\n[The PDF has an XFA form, which is not read."), "{text}");
    assert!(text.ends_with("\n[Files that are attached to the PDF are not read: factur-x.xml, rates.csv.]"), "{text}");

    let circle = ["<< /Kids [5 0 R 5 0 R] >>".to_owned()];
    assert!(!Sheet { catalog, objects: &circle, ..Sheet::default() }.text().contains("attached"));
}
