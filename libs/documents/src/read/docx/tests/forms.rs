use super::*;

fn control(properties: &str, content: &str) -> String {
    format!("<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>")
}

#[test]
fn form_fields_show_their_answers() {
    let check_box = |state: &str| field(&format!("<w:checkBox>{state}</w:checkBox>"), "FORMCHECKBOX", "");
    let states =
        ["<w:default w:val='0'/>", "<w:checked/>", "<w:default w:val='1'/>", "<w:default/><w:checked w:val='0'/>"];
    assert_eq!(line(&[&states.map(check_box).concat()]), "☐☒☒☐");

    let entries = "<w:listEntry w:val='30 days'/><w:listEntry w:val='60 days'/>";
    let list =
        |choice: &str, result: &str| field(&format!("<w:ddList>{choice}{entries}</w:ddList>"), "FORMDROPDOWN", result);
    assert_eq!(line(&[&list("", "")]), "30 days");
    assert_eq!(line(&[&list("<w:result w:val='1'/>", &run("60 days"))]), "60 days");

    assert_eq!(line(&[&field("<w:textInput/>", "FORMTEXT", &run("1,200"))]), "1,200");
    assert_has(line(&[&field("<w:textInput/>", "FORMTEXT", &run("\u{2002}\u{2002}"))]), "[Not filled in]");
}

#[test]
fn content_controls_show_their_answers() {
    let check_box = |state: u8, sign: &str| {
        control(&format!("<w14:checkbox><w14:checked w14:val='{state}'/></w14:checkbox>"), sign)
    };
    assert_eq!(line(&[&check_box(1, &run("\u{F0FE}")), &check_box(0, &run("☐"))]), "☒☐");
    let list = "<w:dropDownList><w:listItem w:displayText='Gold'/><w:listItem w:displayText='Basic'/></w:dropDownList>";
    assert_eq!(line(&[&control(list, &run("Basic"))]), "Basic");
}

#[test]
fn a_placeholder_is_no_answer() {
    let empty = |content: &str| control("<w:showingPlcHdr/>", content);
    assert_eq!(line(&[&run("Fee: "), &empty(&run("0.00"))]), "Fee: [Not filled in: 0.00]");
    assert_eq!(File::word(&empty(&paragraph("0.00"))).text(), "[Not filled in: 0.00]");
    let cell = empty(&format!("<w:tc>{}</w:tc>", paragraph("0.00")));
    assert_has(File::word(&format!("<w:tbl><w:tr>{cell}</w:tr></w:tbl>")).text(), "| [Not filled in: 0.00] |");
}

#[test]
fn a_field_shows_its_result_and_not_what_it_was_worked_out_from() {
    let inner = field("", "MERGEFIELD total", &run("900"));
    let condition = field("", &format!("IF </w:instrText></w:r>{inner}<w:r><w:instrText> &gt; 5"), &run("high"));
    assert_eq!(line(&[&condition, &run("!")]), "high!");
    assert_eq!(line(&[&run("2"), &field("", r"EQ \f(1,2)", "")]), r"2[Equation in Word's field code: \f(1,2)]");
    assert_eq!(line(&["<w:fldSimple w:instr='=SUM(ABOVE)'/>"]), "[Formula with no saved result: =SUM(ABOVE)]");
}
