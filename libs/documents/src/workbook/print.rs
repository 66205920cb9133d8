//! The headers and footers of printed pages, which may say "Confidential" or "in thousands".

use crate::read::one_line;

/// Excel allows 255 characters, codes included.
const MAX_CHARS: usize = 300;
/// Stands for a page's number, the number of pages, the date, the time, or the name of the file or the sheet.
const FIELD: char = '…';
/// The words with which programs surround a page's number by default.
const PAGE_WORDS: [&str; 16] =
    ["page", "of", "seite", "von", "sur", "página", "pagina", "de", "di", "van", "第", "页", "頁", "共", "ページ", "p"];

/// The left, middle and right parts without their codes. It is `None` if they do no more than number the pages.
pub fn text(code: &str) -> Option<String> {
    let mut parts = Vec::new();
    let mut part = String::new();
    let mut signs = code.chars().peekable();
    while let Some(sign) = signs.next() {
        if sign != '&' {
            part.push(sign);
            continue;
        }
        match signs.next() {
            Some('&') => part.push('&'),
            Some('L' | 'C' | 'R') => parts.push(std::mem::take(&mut part)),
            Some('P' | 'N' | 'D' | 'T' | 'F' | 'Z' | 'A') => part.push(FIELD),
            // A font's name, size and colour.
            Some('"') => drop(signs.find(|sign| *sign == '"')),
            Some('0'..='9') => drop(signs.next_if(char::is_ascii_digit)),
            Some('K') => drop(signs.nth(5)),
            // A raised or lowered figure must not run into the one before it.
            Some('X' | 'Y') => part.push(' '),
            _ => {}
        }
    }
    parts.push(part);
    let telling: Vec<String> = parts.iter().filter(|part| is_telling(part)).map(|part| one_line(part)).collect();
    (!telling.is_empty()).then(|| format!("{:.MAX_CHARS$}", telling.join(" / ")))
}

fn is_telling(part: &str) -> bool {
    let mut words = part.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
    words.any(|word| !PAGE_WORDS.contains(&word.to_lowercase().as_str()))
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn codes_are_left_out() {
        let code = "&L&\"Arial,Bold\"&14&KFF0000R&&D, in thousands&CPage &P of &N&R&BDraft of &D";
        assert_eq!(text(code).unwrap(), "R&D, in thousands / Draft of …");
        assert_eq!(text("&122024 budget").unwrap(), "2024 budget");
    }

    #[test]
    fn names_and_page_numbers_alone_say_nothing() {
        for code in ["", "&", "&C&\"Times New Roman,Regular\"&12&A", "&CPage &P", "&L&F&R第 &P 页，共 &N 页", "- &P -"]
        {
            assert_eq!(text(code), None, "{code}");
        }
    }
}
