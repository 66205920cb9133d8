use proptest::prelude::*;

use crate::read::drawingml::tests::{chart_part, numbers};
use crate::read::ooxml::tests::File;
use crate::tests::{assert_has, seeded};

const MAIN: &str = "ppt/presentation.xml";
const SLIDE: &str = "ppt/slides/0.xml";
const CENTIMETRE: i64 = 360_000;

/// A presentation that shows its slides in the reverse order of their parts' names. The last has the name [`SLIDE`].
fn presentation(slides: &[String]) -> File {
    let names: Vec<String> = (0..slides.len()).rev().map(|number| format!("ppt/slides/{number}.xml")).collect();
    let list: String = names.iter().map(|name| format!("<p:sldId id='256' r:id='{name}'/>")).collect();
    let main = format!(
        "<p:presentation><p:sldIdLst>{list}</p:sldIdLst><p:sldSz cx='12192000' cy='6858000'/></p:presentation>"
    );
    let file = File::default().with("", "officeDocument", MAIN, main);
    names.iter().zip(slides).fold(file, |file, (name, slide)| file.with(MAIN, "slide", name, slide.as_str()))
}

fn slide(shapes: &[String]) -> String {
    format!("<p:sld><p:cSld><p:spTree>{}</p:spTree></p:cSld></p:sld>", shapes.concat())
}

#[track_caller]
fn read(shapes: &[String]) -> String {
    presentation(&[slide(shapes)]).text().strip_prefix("## Slide 1\n\n").unwrap().into()
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<a:p>{properties}<a:r><a:t>{text}</a:t></a:r></a:p>")
}

/// A box of 5 by 1 cm, at a place in centimetres.
fn place(x: i64, y: i64) -> String {
    format!("<a:off x='{}' y='{}'/><a:ext cx='{}' cy='{CENTIMETRE}'/>", x * CENTIMETRE, y * CENTIMETRE, 5 * CENTIMETRE)
}

fn shape(properties: &str, transform: &str, paragraphs: &str) -> String {
    let head = format!("<p:nvSpPr>{properties}</p:nvSpPr><p:spPr><a:xfrm>{transform}</a:xfrm></p:spPr>");
    format!("<p:sp>{head}<p:txBody>{paragraphs}</p:txBody></p:sp>")
}

fn text_box(text: &str, x: i64, y: i64) -> String {
    shape("", &place(x, y), &paragraph("", text))
}

fn placeholder(attributes: &str, transform: &str, text: &str) -> String {
    shape(&format!("<p:nvPr><p:ph {attributes}/></p:nvPr>"), transform, &paragraph("", text))
}

fn frame(x: i64, y: i64, content: &str) -> String {
    let graphic = format!("<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>");
    format!("<p:graphicFrame><p:xfrm>{}</p:xfrm>{graphic}</p:graphicFrame>", place(x, y))
}

#[test]
fn slides_come_in_the_order_of_the_presentation() {
    let hidden = slide(&[text_box("Backup", 1, 1)]).replace("<p:sld>", "<p:sld show='0'>");
    let file = presentation(&[slide(&[text_box("Start", 1, 1)]), hidden]);
    assert_eq!(file.text(), "## Slide 1\n\nStart\n\n## Slide 2 (hidden)\n\nBackup");
}

#[test]
fn the_title_comes_first_and_other_shapes_by_their_places() {
    let shapes = [
        text_box("Source", 1, 15),
        text_box("35", 8, 3),
        placeholder("type='title'", &place(1, 9), "Sales"),
        placeholder("type='sldNum'", &place(20, 17), "1"),
        text_box("Total", 1, 3),
        text_box("Scrap", 40, 3),
        shape("<p:cNvPr hidden='1'/>", &place(1, 5), &paragraph("", "Secret")),
        "<p:pic><p:nvPicPr><p:cNvPr descr='A map'/></p:nvPicPr></p:pic>".into(),
    ];
    let expected =
        "### Sales\n\nTotal\t35\n\nSource\n\n[Beside the slide, and not shown: Scrap]\n\n[Picture not read: A map]";
    assert_eq!(read(&shapes), expected);
}

#[test]
fn a_group_stays_together_at_its_place_on_the_slide() {
    let inner = place(100, 100).replace("a:off", "a:chOff").replace("a:ext", "a:chExt");
    let transform = format!("<p:grpSpPr><a:xfrm>{}{inner}</a:xfrm></p:grpSpPr>", place(1, 1));
    let group = format!("<p:grpSp>{transform}{}{}</p:grpSp>", text_box("12", 100, 101), text_box("Cost", 100, 100));
    assert_eq!(read(&[text_box("End", 1, 9), group]), "Cost\n12\n\nEnd");
}

#[test]
fn placeholders_take_places_and_bullets_from_the_layout_and_its_master() {
    let own = slide(&[placeholder("idx='1'", "", "Below"), placeholder("idx='2'", "", "Above")]);
    let prompts = [placeholder("idx='1'", &place(1, 9), "Click"), placeholder("idx='2'", &place(1, 3), "Click")];
    let styles =
        "<p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar char='•'/></a:lvl1pPr></p:bodyStyle></p:txStyles></p:sld>";
    let master = slide(&[text_box("In thousands", 1, 17)]).replace("</p:sld>", styles);
    let file = presentation(&[own]).with(SLIDE, "slideLayout", "layout.xml", slide(&prompts));
    let text = file.with("layout.xml", "slideMaster", "master.xml", master).text();
    assert_eq!(text, "## Slide 1\n\n- Above\n\n- Below\n\n[On the slide's layout: In thousands]");
}

#[test]
fn text_keeps_its_numbers_marks_symbols_and_equations() {
    let item =
        |level: u8, scheme: &str| paragraph(&format!("<a:pPr lvl='{level}'><a:buAutoNum {scheme}/></a:pPr>"), "x");
    let outer = item(0, "type='arabicPeriod' startAt='3'");
    let list = [outer.as_str(), &item(1, "type='alphaLcParenR'"), "<a:p/>", &outer].concat();
    assert_eq!(read(&[shape("", "", &list)]), "3. x\n  a) x\n4. x");

    let run = |properties: &str, text: &str| format!("<a:r><a:rPr {properties}</a:rPr><a:t>{text}</a:t></a:r>");
    let runs = [
        run("strike='sngStrike'>", "900"),
        run("strike='noStrike' baseline='0'>", "750"),
        run("baseline='30000'>", "1"),
        "<a:br/>".into(),
        run("><a:sym typeface='Wingdings'/>", "\u{F0E0} 2"),
        "<a14:m><m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>".into(),
        "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath></a14:m>".into(),
    ];
    let modern = shape("", "", &format!("<a:p>{}</a:p>", runs.concat()));
    let both = format!(
        "<mc:AlternateContent><mc:Choice>{modern}</mc:Choice><mc:Fallback><p:pic/></mc:Fallback></mc:AlternateContent>"
    );
    assert_eq!(read(&[both]), "~~900~~750^1\n→ 2 1/2");
}

#[test]
fn a_table_repeats_merged_labels_and_not_merged_amounts() {
    let cell = |(attributes, text): (&str, &str)| {
        format!("<a:tc {attributes}><a:txBody>{}</a:txBody></a:tc>", paragraph("", text))
    };
    let first = [("rowSpan='2'", "North"), ("", "Quay"), ("rowSpan='2'", "500")].map(cell).concat();
    let second = [("vMerge='1'", ""), ("", "Hill"), ("vMerge='1'", "stale")].map(cell).concat();
    let text = read(&[frame(1, 1, &format!("<a:tbl><a:tr>{first}</a:tr><a:tr>{second}</a:tr></a:tbl>"))]);
    assert_eq!(text, "| North | Quay | 500 |\n| --- | --- | --- |\n| North | Hill | [merged with the cell above] |");
}

#[test]
fn charts_side_by_side_each_follow_their_heading() {
    let part = |value| chart_part(&format!("<c:barChart><c:ser>{}</c:ser></c:barChart>", numbers("val", "0%", value)));
    let charts = [frame(1, 3, "<c:chart r:id='a.xml'/>"), frame(9, 3, "<c:chart r:id='b.xml'/>")].concat();
    let file = presentation(&[slide(&[charts, text_box("North", 1, 1), text_box("South", 9, 1)])]);
    let text = file.with(SLIDE, "chart", "a.xml", part("0.35")).with(SLIDE, "chart", "b.xml", part("0.4")).text();
    assert_has(&text, "North\n\n[Chart: Sales]");
    assert_has(text, "| 35% |\n\nSouth\n\n[Chart: Sales]");
}

#[test]
fn speaker_notes_and_comments_follow_their_slide() {
    let notes = slide(&[placeholder("type='body'", "", "Unaudited"), placeholder("type='sldNum'", "", "1")]);
    let body = |text| format!("<p188:txBody>{}</p188:txBody>", paragraph("", text));
    let reply = format!("<p188:replyLst><p188:reply>{}</p188:reply></p188:replyLst>", body("Yes"));
    let modern = format!("<p188:cmLst><p188:cm authorId='b'>{reply}{}</p188:cm></p188:cmLst>", body("Net?"));
    let file = presentation(&[slide(&[])])
        .with(SLIDE, "notesSlide", "notes.xml", notes)
        .with(SLIDE, "comments", "old.xml", "<p:cmLst><p:cm authorId='0'><p:text>Check</p:text></p:cm></p:cmLst>")
        .with(SLIDE, "comments", "new.xml", modern)
        .with(MAIN, "commentAuthors", "a.xml", "<p:cmAuthorLst><p:cmAuthor id='0' name='Ann'/></p:cmAuthorLst>")
        .with(MAIN, "authors", "b.xml", "<p188:authorLst><p188:author id='b' name='Bo'/></p188:authorLst>");
    let expected =
        "## Slide 1\n\n[Speaker notes: Unaudited]\n\n[Comment by Ann: Check]\n\n[Comment by Bo: Net?]\n\n[Reply: Yes]";
    assert_eq!(file.text(), expected);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn figures_stay_under_their_labels_however_they_are_stacked(order in Just(vec![0, 1, 2, 3, 4]).prop_shuffle()) {
        let boxes = [("Sales", 1, 3), ("Cost", 8, 3), ("Margin", 15, 3), ("12", 1, 4), ("35%", 15, 4)];
        let boxes = boxes.map(|(text, x, y)| text_box(text, x, y));
        let shapes: Vec<String> = order.iter().map(|index| boxes[*index].clone()).collect();
        prop_assert_eq!(read(&shapes), "| Sales | Cost | Margin |\n| 12 |  | 35% |");
    }

    #[test]
    fn every_shape_is_read_once_wherever_it_lies(places in prop::collection::vec((-9..40_i64, -3..22_i64), 1..30)) {
        let shapes = places.iter().zip(100..).map(|((x, y), number)| text_box(&number.to_string(), *x, *y));
        let text = read(&shapes.collect::<Vec<_>>());
        for number in 100..100 + places.len() {
            prop_assert_eq!(text.matches(&number.to_string()).count(), 1, "{}", text);
        }
    }
}
