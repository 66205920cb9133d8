use crate::read::ooxml::tests::{DOCUMENT, File};
use crate::tests::assert_has;

/// The text of a Word document that shows one part through `reference`.
fn shown(reference: &str, part: &str) -> String {
    let body = format!("<w:p><w:r><w:drawing><a:graphicData>{reference}</a:graphicData></w:drawing></w:r></w:p>");
    File::word(&body).with(DOCUMENT, "chart", "part.xml", part).text()
}

fn chart(area: &str) -> String {
    shown("<c:chart r:id='part.xml'/>", &chart_part(area))
}

pub fn chart_part(area: &str) -> String {
    format!("<c:chartSpace><c:chart>{}<c:plotArea>{area}</c:plotArea></c:chart></c:chartSpace>", title("Sales"))
}

fn rich(text: &str) -> String {
    format!("<c:tx><c:rich><a:p><a:r><a:t>{text}</a:t></a:r></a:p></c:rich></c:tx>")
}

fn title(text: &str) -> String {
    format!("<c:title>{}</c:title>", rich(text))
}

/// `|` parts the values, and an empty one has no point.
fn points(values: &str) -> String {
    let values = values.split('|').enumerate().filter(|(_, value)| !value.is_empty());
    values.map(|(index, value)| format!("<c:pt idx='{index}'><c:v>{value}</c:v></c:pt>")).collect()
}

pub fn numbers(role: &str, code: &str, values: &str) -> String {
    let cache = format!("<c:numCache><c:formatCode>{code}</c:formatCode>{}</c:numCache>", points(values));
    format!("<c:{role}><c:numRef>{cache}</c:numRef></c:{role}>")
}

fn words(role: &str, values: &str) -> String {
    format!("<c:{role}><c:strRef><c:f>A1</c:f><c:strCache>{}</c:strCache></c:strRef></c:{role}>", points(values))
}

fn plot(kind: &str, series: &[&[&str]], more: &str) -> String {
    let series: String = series.iter().map(|parts| format!("<c:ser>{}</c:ser>", parts.concat())).collect();
    format!("<c:{kind}>{series}{more}<c:axId val='1'/><c:axId val='2'/></c:{kind}>")
}

fn value_axis(content: &str) -> String {
    format!("<c:valAx><c:axId val='2'/>{content}</c:valAx>")
}

#[test]
fn a_chart_is_the_table_of_its_values() {
    let shops = words("cat", "Quay|Hill|Park");
    let bars =
        plot("barChart", &[&[&words("tx", "2024"), &shops, &numbers("val", "General", "4.4000000000000004||7")]], "");
    let line = plot("lineChart", &[&[&words("tx", "Margin"), &shops, &numbers("val", "0%", "0.125|-0.017|0.07")]], "");
    let axis = value_axis(&(title("EUR") + "<c:dispUnits><c:builtInUnit val='thousands'/></c:dispUnits>"));
    let expected = "[Chart: Sales]\n\n|  | 2024 | Margin |\n| --- | --- | --- |\n| Quay | 4.4 | 12.5% |\n\
                    | Hill |  | -1.7% |\n| Park | 7 | 7% |\n[Vertical axis: EUR]\n\
                    [Vertical axis: drawn in units of thousands. The table has the full values.]";
    assert_eq!(chart(&(bars + &line + &axis)), expected);
}

#[test]
fn a_value_has_the_meaning_of_its_format_and_all_its_digits() {
    for (code, value, expected) in [
        ("#,##0", "1234.56", "1234.56"),
        ("\"$\"#,##0", "1200", "$1,200"),
        ("0.0,,\"M\"", "1234567", "1234567 (shown as 1.2M)"),
        ("#,##0,", "1234567", "1234567 (shown as 1,235)"),
        ("0\"%\"", "12", "12%"),
        ("0\\%", "12", "12%"),
        ("0;0", "-5", "-5 (shown as 5)"),
        ("[$-409]mmm\\-yy;@", "45322", "2024-01-31"),
        ("h:mm", "0.5", "12:00:00"),
        ("0%", "#N/A", "#N/A"),
    ] {
        assert_has(chart(&plot("barChart", &[&[&numbers("val", code, value)]], "")), &format!("| {expected} |"));
    }
}

#[test]
fn a_percent_format_counts_only_if_it_is_meant_for_the_values() {
    let percent = "<c:numFmt formatCode='0%' sourceLinked='0'/>";
    let values = numbers("val", "General", "0.4");
    let labels = |what: &str| format!("<c:dLbls>{percent}<c:{what} val='1'/></c:dLbls>");
    assert_has(chart(&(plot("barChart", &[&[&values]], "") + &value_axis(percent))), "| 40% |");
    assert_has(chart(&plot("barChart", &[&[&labels("showVal"), &values]], "")), "| 40% |");
    let stacked = plot("barChart", &[&[&values]], "<c:grouping val='percentStacked'/>") + &value_axis(percent);
    for shares in [stacked, plot("pieChart", &[&[&values]], &labels("showPercent"))] {
        assert_has(chart(&shares), "| 0.4 |\n[The chart shows these values as shares of their sum.]");
    }
}

#[test]
fn values_stay_with_their_own_categories_and_labels() {
    let levels = format!("<c:lvl>{}</c:lvl><c:lvl>{}</c:lvl>", points("Q3|Q4|Q1"), points("2023||2024"));
    let quarters = format!(
        "<c:cat><c:multiLvlStrRef><c:multiLvlStrCache>{levels}</c:multiLvlStrCache></c:multiLvlStrRef></c:cat>"
    );
    let label = format!("<c:dLbls><c:dLbl><c:idx val='2'/>{}</c:dLbl></c:dLbls>", rich("30"));
    let text = chart(&plot("barChart", &[&[&label, &quarters, &numbers("val", "", "1|2|3")]], ""));
    assert_has(text, "| 2023 | Q4 | 2 |\n| 2024 | Q1 | 3 (labelled 30) |");

    let dot = |x, y| numbers("xVal", "", x) + &numbers("yVal", "", y);
    let text = chart(&plot("scatterChart", &[&[&dot("1", "10")], &[&dot("2", "20")]], ""));
    assert_has(text, "| 1 | 10 |\n\n| x | Series 2 |\n| --- | --- |\n| 2 | 20 |");
}

#[test]
fn a_waterfall_chart_is_read_too() {
    let data = "<cx:data id='0'><cx:strDim type='cat'><cx:lvl><cx:pt idx='0'>Costs</cx:pt></cx:lvl></cx:strDim>\
                <cx:numDim type='val'><cx:lvl formatCode='0%'><cx:pt idx='0'>-0.3</cx:pt></cx:lvl></cx:numDim></cx:data>";
    let series = "<cx:series><cx:tx><cx:txData><cx:v>Change</cx:v></cx:txData></cx:tx><cx:dataId val='0'/></cx:series>";
    let area = format!("<cx:plotArea><cx:plotAreaRegion>{series}</cx:plotAreaRegion></cx:plotArea>");
    let part = format!("<cx:chartSpace><cx:chartData>{data}</cx:chartData><cx:chart>{area}</cx:chart></cx:chartSpace>");
    assert_has(shown("<cx:chart r:id='part.xml'/>", &part), "|  | Change |\n| --- | --- |\n| Costs | -30% |");
}

#[test]
fn a_chart_that_cannot_be_read_says_so() {
    assert_has(
        chart(&plot("barChart", &[&["<c:val><c:numRef><c:f>A1:A9</c:f></c:numRef></c:val>"]], "")),
        "No values are saved",
    );
    assert_eq!(shown("<c:chart r:id='other'/>", ""), "[Chart not read: it is missing from the file]");
    assert_has(shown("<c:chart r:id='part.xml'/>", "<c:chartSpace>"), "[Chart not read: it is damaged");
}

#[test]
fn smart_art_is_a_nested_list() {
    let point = |name: &str| {
        format!("<dgm:pt modelId='{name}'><dgm:t><a:p><a:r><a:t>{name}</a:t></a:r></a:p></dgm:t></dgm:pt>")
    };
    let points = ["Sales", "Loose", "Board", "Works"].map(point).concat() + "<dgm:pt modelId='root' type='doc'/>";
    let link = |(parent, child, order)| format!("<dgm:cxn srcId='{parent}' destId='{child}' srcOrd='{order}'/>");
    let links = [("root", "Board", 0), ("Board", "Sales", 1), ("Board", "Works", 0), ("Sales", "Board", 0)].map(link);
    let part = format!(
        "<dgm:dataModel><dgm:ptLst>{points}</dgm:ptLst><dgm:cxnLst>{}</dgm:cxnLst></dgm:dataModel>",
        links.concat()
    );
    let text = shown("<dgm:relIds r:dm='part.xml'/>", &part);
    assert_eq!(text, "[Diagram]\n- Board\n  - Works\n  - Sales\n- Loose");
}
