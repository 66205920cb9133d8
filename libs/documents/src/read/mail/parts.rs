//! A MIME message's parts, with their bytes and names.

use std::borrow::Cow;
use std::collections::HashSet;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, Message, MessageParser, MessagePart, MimeHeaders, PartType};

use crate::Error;
use crate::format::Format;
use crate::unique::unique;

const MAX_PARTS: usize = 2_000;
/// The parser takes a hundred bytes for each part and header, however short. Real mail has far fewer short lines.
const MAX_SHORT_LINES: usize = 200_000;
/// The parser nests forwarded mails without a limit, and frees them by recursion.
const MAX_FORWARDED: usize = 500;
const MAX_NAME_CHARS: usize = 120;

pub struct Attachment<'a> {
    /// Unique within the mail, and without `/`.
    pub name: String,
    pub part: &'a MessagePart<'a>,
}

pub fn parse(bytes: &[u8]) -> Result<Message<'_>, Error> {
    let too_many =
        || Error::too_large(format!("it has more than {MAX_PARTS} parts or {MAX_FORWARDED} mails within it"));
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    let forwarded = bytes.windows(14).filter(|kind| {
        kind[7] == b'/'
            && (kind.eq_ignore_ascii_case(b"message/rfc822") || kind.eq_ignore_ascii_case(b"message/global"))
    });
    let is_short = |line: &&[u8]| line.len() < 8 && (line.starts_with(b"--") || line.contains(&b':'));
    if forwarded.count() > MAX_FORWARDED
        || bytes.split(|byte| *byte == b'\n').filter(is_short).count() > MAX_SHORT_LINES
    {
        return Err(too_many());
    }
    let message = MessageParser::default().parse(bytes).filter(|message| !message.is_empty());
    let message = message.ok_or_else(|| Error::damaged("it does not begin as one does"))?;
    if message.parts.len() > MAX_PARTS { Err(too_many()) } else { Ok(message) }
}

/// A part's bytes. Text is in UTF-8 if the part names its charset, since that name would otherwise be lost.
pub fn content<'a>(message: &'a Message, part: &'a MessagePart) -> Result<Cow<'a, [u8]>, Error> {
    let broken = || Error::damaged("it breaks off, or its encoding is broken");
    let converted = match &part.body {
        _ if part.is_encoding_problem => return Err(broken()),
        PartType::Binary(bytes) | PartType::InlineBinary(bytes) => return Ok(Cow::Borrowed(bytes)),
        PartType::Text(text) | PartType::Html(text) => Some(text),
        _ => None,
    };
    // The parser reads every part of type `text` as UTF-8 or in its charset, be it a workbook.
    let written = written(message, part);
    let original = match part.encoding {
        Encoding::None => Cow::Borrowed(written),
        Encoding::Base64 => base64_decode(written).ok_or_else(broken)?.into(),
        Encoding::QuotedPrintable => quoted_printable_decode(written).ok_or_else(broken)?.into(),
    };
    let charset = part.content_type().and_then(|kind| kind.attribute("charset"));
    let is_declared = charset.is_some_and(|name| !matches!(name.to_lowercase().as_str(), "us-ascii" | "utf-8"))
        && encoding_rs::Encoding::for_bom(&original).is_none()
        && Format::of("", &original).is_ok_and(|format| matches!(format, Format::Text | Format::Html));
    Ok(converted.filter(|_| is_declared).map_or(original, |text| text.as_bytes().into()))
}

/// A part's body before it is decoded.
pub fn written<'a>(message: &'a Message, part: &MessagePart) -> &'a [u8] {
    message.raw_message.get(part.offset_body as usize..part.offset_end as usize).unwrap_or_default()
}

/// Every part but the body's text and a signature.
pub fn attachments<'a>(message: &'a Message<'a>) -> Vec<Attachment<'a>> {
    let mut taken = HashSet::new();
    let mut attachments = Vec::new();
    for (id, part) in (0..).zip(&message.parts) {
        let is_body = part.is_text() && (message.text_body.contains(&id) || message.html_body.contains(&id));
        let is_signature = subtype(part).ends_with("-signature");
        if !(is_body || is_signature || part.is_multipart()) {
            let name = name(part);
            let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
            let stem: String = stem.chars().take(MAX_NAME_CHARS).collect();
            let name = unique(&stem, &format!("{extension:.20}"), |name| taken.contains(&name.to_lowercase()));
            taken.insert(name.to_lowercase());
            attachments.push(Attachment { name, part });
        }
    }
    attachments
}

pub fn subtype<'a>(part: &'a MessagePart) -> &'a str {
    part.content_type().and_then(|kind| kind.subtype()).unwrap_or("plain")
}

fn name(part: &MessagePart) -> String {
    let tidy = |name: &str| {
        let words = name.split(|sign: char| sign.is_whitespace() || sign.is_control() || matches!(sign, '/' | '\\'));
        Some(words.filter(|word| word.contains(|sign| sign != '.')).collect::<Vec<_>>().join(" "))
            .filter(|name| !name.is_empty())
    };
    let stated = part.attachment_name().and_then(tidy);
    if let Some(forwarded) = part.message() {
        let name = stated.or_else(|| tidy(forwarded.subject()?)).unwrap_or("forwarded".into());
        return if name.to_lowercase().ends_with(".eml") { name } else { name + ".eml" };
    }
    let extension = match subtype(part) {
        "plain" => "txt",
        "calendar" => "ics",
        short if short.len() <= 4 && short.chars().all(char::is_alphanumeric) => short,
        _ => "bin",
    };
    stated.unwrap_or_else(|| format!("attachment.{extension}"))
}
