//! What a Word document needs around its body. Lengths are in twentieths of a point.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::escape;
use crate::Error;

pub const TEXT_WIDTH: usize = 9026;
pub const INDENT: usize = 480;
pub const LIST_LEVELS: usize = 9;

const WORD: &str = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main""#;
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const A4_PAGE: &str = r#"<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440"
    w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>"#;
/// Without this Word opens the file in its compatibility mode.
const SETTINGS: &str = r#"<w:compat><w:compatSetting w:name="compatibilityMode"
    w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#;
const SIDE_PARTS: [&str; 3] = ["styles", "numbering", "settings"];

pub fn package(body: &str, links: &[String], lists: &[(usize, Option<u64>)]) -> Result<Vec<u8>, Error> {
    let document = format!(r#"<w:document {WORD} xmlns:r="{RELATIONS}"><w:body>{body}{A4_PAGE}</w:body></w:document>"#);
    let side_parts = SIDE_PARTS.map(|part| relation(part, part, &format!("{part}.xml"))).concat();
    let links = links.iter().zip(1..).map(|(link, number)| relation(&format!("link{number}"), "hyperlink", link));
    let relations = |all: String| format!(r#"<Relationships xmlns="{PACKAGE}/relationships">{all}</Relationships>"#);
    let parts = [
        ("[Content_Types].xml", content_types()),
        ("_rels/.rels", relations(relation("main", "officeDocument", "word/document.xml"))),
        ("word/document.xml", document),
        ("word/_rels/document.xml.rels", relations(side_parts + &links.collect::<String>())),
        ("word/styles.xml", format!("<w:styles {WORD}>{}{}</w:styles>", include_str!("styles.xml"), headings())),
        ("word/numbering.xml", format!("<w:numbering {WORD}>{}</w:numbering>", numbering(lists))),
        ("word/settings.xml", format!("<w:settings {WORD}>{SETTINGS}</w:settings>")),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, SimpleFileOptions::DEFAULT).map_err(std::io::Error::from)?;
        write!(zip, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#)?;
    }
    Ok(zip.finish().map_err(std::io::Error::from)?.into_inner())
}

fn relation(id: &str, kind: &str, target: &str) -> String {
    let mode = if kind == "hyperlink" { r#" TargetMode="External""# } else { "" };
    format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{}"{mode}/>"#, escape(target))
}

fn content_types() -> String {
    let part = |name: &str, kind: &str| {
        let kind = format!("application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml");
        format!(r#"<Override PartName="/word/{name}.xml" ContentType="{kind}"/>"#)
    };
    let parts = part("document", "document.main") + &SIDE_PARTS.map(|name| part(name, name)).concat();
    format!(
        r#"<Types xmlns="{PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/>
        <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
        {parts}</Types>"#
    )
}

fn headings() -> String {
    let style = |(outline, half_points): (usize, u8)| {
        let level = outline + 1;
        format!(
            r#"<w:style w:type="paragraph" w:styleId="Heading{level}"><w:name w:val="heading {level}"/>
            <w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
            <w:pPr><w:keepNext/><w:spacing w:before="320" w:after="120"/><w:outlineLvl w:val="{outline}"/></w:pPr>
            <w:rPr><w:b/><w:color w:val="1F3550"/><w:sz w:val="{half_points}"/></w:rPr></w:style>"#
        )
    };
    [36, 30, 26, 24, 22, 22].into_iter().enumerate().map(style).collect()
}

/// Two kinds of list, bullets and numbers, and one instance for each list so that it counts from its own start.
fn numbering(lists: &[(usize, Option<u64>)]) -> String {
    let kind = |id: usize, format: &str| {
        let level = |depth: usize| {
            let text = if format == "bullet" { ["•", "◦"][depth % 2].into() } else { format!("%{}.", depth + 1) };
            format!(
                r#"<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/>
                <w:pPr><w:ind w:left="{}" w:hanging="360"/></w:pPr></w:lvl>"#,
                INDENT * (depth + 1)
            )
        };
        let levels: String = (0..LIST_LEVELS).map(level).collect();
        format!(r#"<w:abstractNum w:abstractNumId="{id}">{levels}</w:abstractNum>"#)
    };
    let instance = |(&(depth, first), id): (&(usize, Option<u64>), usize)| {
        format!(
            r#"<w:num w:numId="{id}"><w:abstractNumId w:val="{}"/>
            <w:lvlOverride w:ilvl="{depth}"><w:startOverride w:val="{}"/></w:lvlOverride></w:num>"#,
            usize::from(first.is_some()),
            first.unwrap_or(1)
        )
    };
    kind(0, "bullet") + &kind(1, "decimal") + &lists.iter().zip(1..).map(instance).collect::<String>()
}
