//! Small PDF, DOCX and XLSX files. The stories in `tests` use this file too.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

pub const INVOICE: &str = "BT /F 12 Tf 72 700 Td (Invoice 17) Tj 0 -14 Td [(T) 80 (ea)] TJ 200 0 Td (4.50) Tj ET";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// One file of each format, with its name. Each has the word `Tea`.
pub fn samples() -> [(&'static str, Vec<u8>); 3] {
    [
        ("a.pdf", pdf(&[INVOICE], "")),
        ("a.docx", docx("<w:p><w:r><w:t>Tea</w:t></w:r></w:p>")),
        ("a.xlsx", xlsx(&[("Sales", "item|price\nTea|4.5")])),
    ]
}

/// The container of Office's old formats. An encrypted file has the stream `EncryptedPackage`.
pub fn compound_file(stream: &str, content: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream).unwrap().write_all(content).unwrap();
    file.into_inner().into_inner()
}

pub fn archive(parts: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(name.as_ref(), SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn docx(body: &str) -> Vec<u8> {
    archive(&[("word/document.xml", format!("<w:document xmlns:w='w'><w:body>{body}</w:body></w:document>"))])
}

/// Sheets by name. A line is a row, and `|` parts its cells. A number that ends in `d` is formatted as a date, and one
/// that ends in `z` as `00000`, in `$` or `€` as that currency, and in `_` with room for a sign. `=A1>5` is a formula
/// with the result 5. A line such as `merge A2:A3` merges cells.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let styles = r##"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>
        <numFmt numFmtId="165" formatCode="&quot;$&quot;#,##0"/><numFmt numFmtId="166" formatCode="#,##0\ [$€-407]"/>
        <numFmt numFmtId="167" formatCode="#,##0\ _€"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/>
        <xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="167"/></cellXfs></styleSheet>"##;
    let relation = |id: &str, kind: &str, to: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{to}"/>"#)
    };
    let (mut parts, mut list, mut relations) = (Vec::new(), String::new(), String::new());
    for ((name, rows), number) in sheets.iter().zip(1..) {
        list += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="s{number}"/>"#);
        relations += &relation(&format!("s{number}"), "worksheet", &format!("worksheets/sheet{number}.xml"));
        parts.push((format!("xl/worksheets/sheet{number}.xml"), sheet(rows)));
    }
    let root = relation("main", "officeDocument", "xl/workbook.xml");
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{list}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{relations}</Relationships>")),
        ("xl/styles.xml".into(), styles.into()),
    ]);
    archive(&parts)
}

fn sheet(text: &str) -> String {
    let (mut rows, mut merged) = (String::new(), String::new());
    for (line, number) in text.lines().zip(1..) {
        if let Some(range) = line.strip_prefix("merge ") {
            merged += &format!(r#"<mergeCell ref="{range}"/>"#);
            continue;
        }
        let cells = line.split('|').zip('A'..).filter(|(text, _)| !text.is_empty());
        let cells: String =
            cells.map(|(text, column)| format!(r#"<c r="{column}{number}"{}</c>"#, cell(text))).collect();
        rows += &format!(r#"<row r="{number}">{cells}</row>"#);
    }
    format!("<worksheet><sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells></worksheet>")
}

fn cell(text: &str) -> String {
    let styled = |(ending, style): (&str, u8)| {
        let number = text.strip_suffix(ending).filter(|number| number.parse::<f64>().is_ok())?;
        Some(format!(r#" s="{style}"><v>{number}</v>"#))
    };
    match text.strip_prefix('=').map(|formula| formula.split_once('>').ok_or(formula)) {
        Some(Ok((formula, result))) => format!("><f>{formula}</f><v>{result}</v>"),
        Some(Err(formula)) => format!("><f>{formula}</f>"),
        None => (["", "d", "z", "$", "€", "_"].into_iter().zip(0..).find_map(styled))
            .unwrap_or_else(|| format!(r#" t="inlineStr"><is><t>{text}</t></is>"#)),
    }
}

/// One page for each run of drawing commands, in which `/F` is Helvetica. `trailer` is added to the trailer.
pub fn pdf(pages: &[&str], trailer: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + 2 * page)).collect();
    let mut objects = vec![
        b"<< /Type /Catalog /Pages 2 0 R >>".to_vec(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 595 842] >>", pages.len()).into(),
    ];
    for commands in pages {
        let font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
        objects.push(format!("<< /Type /Page /Parent 2 0 R {font} /Contents {} 0 R >>", objects.len() + 2).into());
        let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(commands.as_bytes()).unwrap();
        let packed = packer.finish().unwrap();
        let head = format!("<< /Filter /FlateDecode /Length {} >>\nstream\n", packed.len());
        objects.push([head.as_bytes(), &packed, b"\nendstream"].concat());
    }
    let size = objects.len() + 1;
    let (mut file, mut index) = (b"%PDF-1.4\n".to_vec(), format!("xref\n0 {size}\n0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        index += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let end = format!("{index}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{}\n%%EOF\n", file.len());
    [file, end.into()].concat()
}
