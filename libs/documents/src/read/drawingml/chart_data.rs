//! The series of a chart, from either of its two schemas: the classic one, and that of Office 2016 for waterfalls,
//! funnels, tree maps and the like.

use std::collections::BTreeMap;

use super::chart_values::ValueFormat;
use super::text;
use crate::Error;
use crate::read::ooxml::grid::cell_text;
use crate::read::ooxml::{Part, children};
use crate::read::xml::Element;

pub struct Series {
    /// One column for each level, the outermost first.
    pub categories: Vec<Column>,
    pub values: Vec<Column>,
    /// The chart shows percentages of a whole, and not the values themselves.
    pub shows_shares: bool,
}

#[derive(Default, PartialEq)]
pub struct Column {
    pub name: String,
    /// By index. A point that is empty in the chart's sheet is missing here.
    pub points: BTreeMap<u32, String>,
}

pub fn series(part: &Part, area: &Element) -> Result<Vec<Series>, Error> {
    let mut all = Vec::new();
    for plot in &area.children {
        for series in children(plot) {
            match series.name.as_str() {
                "ser" => all.push(classic(part, area, plot, series, all.len() + 1)?),
                "series" if series.flag("hidden") != Some(true) => all.push(extended(part, series)?),
                _ => {}
            }
            part.package.check(0)?;
        }
    }
    Ok(all)
}

/// The words of a title, a series or a data label, which are typed in or taken from a cell.
pub fn label(part: &Part, owner: Option<&Element>) -> Result<String, Error> {
    let Some(source) = owner.and_then(|owner| owner.at(&["tx"])) else { return Ok(String::new()) };
    if let Some(rich) = source.at(&["rich"]) {
        return Ok(cell_text(&text::body(part, rich, &[])?));
    }
    let cells = source.descendants().filter(|element| element.name == "v");
    Ok(cell_text(&cells.map(|cell| cell.text.as_str()).collect::<Vec<_>>().join("\n")))
}

fn classic(part: &Part, area: &Element, plot: &Element, series: &Element, number: usize) -> Result<Series, Error> {
    let name = Some(label(part, Some(series))?).filter(|name| !name.is_empty());
    let name = name.unwrap_or_else(|| format!("Series {number}"));
    let labels = series.at(&["dLbls"]).or(plot.at(&["dLbls"]));
    let labels_show = |what| labels.is_some_and(|labels| labels.switch(&[what]) == Some(true));
    let is_pie = plot.name.to_lowercase().contains("pie") || plot.name == "doughnutChart";
    let labels_show_shares = is_pie && labels_show("showPercent");
    let axis_shows_shares = plot.setting(&["grouping"]) == Some("percentStacked");
    // A format for percent that is meant for the shares would make the values a hundred times too large.
    let format_of_labels = labels.filter(|_| labels_show("showVal") && !labels_show_shares).and_then(own_format);
    let format_of_axis = value_axis(area, plot).filter(|_| !axis_shows_shares).and_then(own_format);

    let mut values = Vec::new();
    if let Some(source) = series.at(&["val"]).or(series.at(&["yVal"])) {
        let mut column = cached(part, source, format_of_labels.or(format_of_axis))?.pop().unwrap_or_default();
        add_typed_labels(part, series, &mut column)?;
        values.push(Column { name: name.clone(), ..column });
    }
    let label_cells = series.at(&["extLst"]).and_then(|extensions| extensions.descendant("datalabelsRange"));
    for (source, what) in [(series.at(&["bubbleSize"]), "bubble size"), (label_cells, "label")] {
        if let Some(column) = source.map(|source| cached(part, source, None)).transpose()?.and_then(|mut all| all.pop())
        {
            values.push(Column { name: format!("{name}: {what}"), ..column });
        }
    }
    let mut categories = Vec::new();
    for (source, name) in [("cat", ""), ("xVal", "x")] {
        for column in series.at(&[source]).map(|source| cached(part, source, None)).transpose()?.unwrap_or_default() {
            categories.push(Column { name: name.into(), ..column });
        }
    }
    Ok(Series { categories, values, shows_shares: labels_show_shares || axis_shows_shares })
}

/// A plot names the axis of its categories or x values first, and that of its values second.
fn value_axis<'a>(area: &'a Element, plot: &Element) -> Option<&'a Element> {
    let id = plot.all("axId").nth(1)?.attribute("val");
    area.all("valAx").find(|axis| axis.setting(&["axId"]) == id)
}

/// The number format of an axis or of data labels, unless they take that of the values.
fn own_format(owner: &Element) -> Option<&str> {
    let format = owner.at(&["numFmt"]).filter(|format| format.flag("sourceLinked") != Some(true))?;
    format.attribute("formatCode").filter(|code| !code.eq_ignore_ascii_case("general"))
}

/// The copy of the cells that a series refers to. Categories may have several levels, and all else has one.
fn cached(part: &Part, source: &Element, shown_format: Option<&str>) -> Result<Vec<Column>, Error> {
    let is_cache = |element: &&Element| element.name.ends_with("Cache") || element.name.ends_with("Lit");
    let Some(cache) = source.descendants().find(is_cache) else { return Ok(Vec::new()) };
    if cache.name != "multiLvlStrCache" {
        let code = shown_format.or(cache.at(&["formatCode"]).map(|code| code.text.as_str()));
        return Ok(vec![column(part, cache, cache.name.starts_with("num").then(|| code.unwrap_or_default()))?]);
    }
    let mut levels = cache.all("lvl").map(|level| column(part, level, None)).collect::<Result<Vec<_>, _>>()?;
    // The innermost level comes first. An outer label is saved only for the first point of its group.
    if let Some((innermost, outer)) = levels.split_first_mut() {
        for level in outer {
            let labels = std::mem::take(&mut level.points);
            for index in innermost.points.keys() {
                let label = labels.range(..=index).next_back().map_or("", |(_, label)| label);
                part.package.count_repeat(label.len() + size_of::<String>())?;
                level.points.insert(*index, label.into());
            }
        }
    }
    levels.reverse();
    Ok(levels)
}

/// `code` is the number format, or `None` for text.
fn column(part: &Part, list: &Element, code: Option<&str>) -> Result<Column, Error> {
    let counts_from_1904 = part.root.switch(&["date1904"]) == Some(true);
    let format = code.map(|code| ValueFormat::new(code, counts_from_1904));
    let mut points = BTreeMap::new();
    for point in list.all("pt") {
        let value = &point.at(&["v"]).unwrap_or(point).text;
        let shown = match (point.attribute("formatCode"), &format) {
            (Some(code), Some(_)) => ValueFormat::new(code, counts_from_1904).show(value),
            (None, Some(format)) => format.show(value),
            (_, None) => cell_text(value),
        };
        part.package.count_repeat(shown.len().saturating_sub(value.len()))?;
        points.extend(point.number("idx").map(|index| (index, shown)));
    }
    Ok(Column { name: String::new(), points })
}

/// An author can type over a point's label, and the page then shows those words in place of the value.
fn add_typed_labels(part: &Part, series: &Element, column: &mut Column) -> Result<(), Error> {
    for data_label in series.all("dLbls").flat_map(|labels| labels.all("dLbl")) {
        // A label with fields is saved with their names, such as [VALUE], and shows what the table has anyway.
        if data_label.descendant("fld").is_some() {
            continue;
        }
        let words = label(part, Some(data_label))?;
        let index = data_label.at(&["idx"]).and_then(|index| index.number("val"));
        if let Some(value) = index.and_then(|index| column.points.get_mut(&index))
            && !words.is_empty()
            && words != *value
        {
            *value += &format!(" (labelled {words})");
        }
    }
    Ok(())
}

fn extended(part: &Part, series: &Element) -> Result<Series, Error> {
    let mut sets = part.root.all("chartData").flat_map(|sets| sets.all("data"));
    let data = sets.find(|data| data.attribute("id") == series.setting(&["dataId"]));
    let shown_format = series.at(&["dataLabels"]).and_then(own_format);
    let mut categories = Vec::new();
    let mut values = Vec::new();
    for dimension in data.iter().flat_map(|data| &data.children) {
        for level in dimension.all("lvl") {
            // Any number of series may refer to one set of data.
            part.package
                .count_repeat(level.children.iter().map(|point| point.text.len() + size_of::<String>()).sum())?;
            let code = level.attribute("formatCode").unwrap_or_default();
            let is_numeric = dimension.name == "numDim";
            if is_numeric && dimension.attribute("type") != Some("cat") {
                let column = column(part, level, shown_format.or(Some(code)))?;
                values.push(Column { name: label(part, Some(series))?, ..column });
            } else {
                categories.push(column(part, level, is_numeric.then_some(code))?);
            }
        }
    }
    categories.reverse();
    Ok(Series { categories, values, shows_shares: false })
}
