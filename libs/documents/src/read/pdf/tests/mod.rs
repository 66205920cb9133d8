//! Each test draws its own page.

mod blocks;
mod charts;
mod columns;
mod damage;
mod fields;
mod layout;
mod limits;
mod pictures;
mod scripts;
mod symbols;
mod visibility;

use super::Content;
use crate::read::Budget;

fn budget() -> Budget {
    Budget::start()
}

/// One page of A4. Its fonts are `/F` (Helvetica), `/M` (Courier) and `/Z` (ZapfDingbats), and `/Half` makes paint
/// translucent.
#[derive(Default)]
struct Sheet<'a> {
    commands: &'a str,
    /// Further entries of the page, the fonts and the catalog.
    page: &'a str,
    fonts: &'a str,
    catalog: &'a str,
    /// Further objects, which are numbered from 5.
    objects: &'a [String],
}

impl Sheet<'_> {
    fn bytes(&self) -> Vec<u8> {
        let Self { page, fonts, catalog, .. } = self;
        let font = |name: &str| format!("<< /Type /Font /Subtype /Type1 /BaseFont /{name} >>");
        let fonts = format!("/F {} /M {} /Z {} {fonts}", font("Helvetica"), font("Courier"), font("ZapfDingbats"));
        let resources = format!("/Font << {fonts} >> /ExtGState << /Half << /ca 0.5 >> >> /XObject << /X 5 0 R >>");
        let objects = [
            format!("<< /Type /Catalog /Pages 2 0 R {catalog} >>"),
            "<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 595 842] >>".into(),
            format!("<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << {resources} >> {page} >>"),
            stream("", self.commands),
        ];
        let size = objects.len() + self.objects.len() + 1;
        let (mut file, mut index) = (String::from("%PDF-1.7\n"), format!("xref\n0 {size}\n0000000000 65535 f \n"));
        for (object, number) in objects.iter().chain(self.objects).zip(1..) {
            index += &format!("{:010} 00000 n \n", file.len());
            file += &format!("{number} 0 obj\n{object}\nendobj\n");
        }
        format!("{file}{index}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len()).into()
    }

    fn content(&self) -> Content {
        super::text(self.bytes(), budget()).unwrap()
    }

    /// The page's text, without the line that names the page.
    fn text(&self) -> String {
        self.content().text.strip_prefix("[PDF page 1]\n").unwrap().into()
    }
}

fn stream(entries: &str, data: &str) -> String {
    format!("<< {entries} /Length {} >>\nstream\n{data}\nendstream", data.len())
}

fn read(commands: &str) -> String {
    Sheet { commands, ..Sheet::default() }.text()
}

/// Draws text of 10 points in Helvetica, whose digits are 5.56 points wide.
fn at(x: impl Into<f64>, y: impl Into<f64>, text: &str) -> String {
    format!("BT /F 10 Tf {} {} Td ({text}) Tj ET\n", x.into(), y.into())
}

fn sized(size: i32, x: i32, y: i32, text: &str) -> String {
    format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n")
}

/// Draws lines 12 points apart.
fn lines(x: i32, top: i32, lines: &[&str]) -> String {
    lines.iter().zip(0..).map(|(line, number)| at(x, top - 12 * number, line)).collect()
}

fn rule(x0: i32, y0: i32, x1: i32, y1: i32) -> String {
    format!("{x0} {y0} m {x1} {y1} l S\n")
}

fn grid(xs: &[i32], ys: &[i32]) -> String {
    let upright = xs.iter().map(|x| rule(*x, ys[0], *x, ys[ys.len() - 1]));
    upright.chain(ys.iter().map(|y| rule(xs[0], *y, xs[xs.len() - 1], *y))).collect()
}

/// Draws a picture of one grey pixel.
fn image(x: i32, y: i32, width: i32, height: i32) -> String {
    format!("q {width} 0 0 {height} {x} {y} cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n")
}
