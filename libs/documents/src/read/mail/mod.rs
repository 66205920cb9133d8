//! A mail as text: its headers, its body once, and each attachment under a heading.

mod archive;
mod parts;
#[cfg(all(test, feature = "ooxml", feature = "pdf"))]
mod tests;

use std::collections::HashSet;

use mail_parser::{Addr, Address, HeaderName, Message, MessagePart, MimeHeaders};

pub use self::archive::{SavedPage, archive_text, pages};
use self::parts::{Attachment, attachments, content, parse, subtype, written};
use super::{Budget, html, is_converted, nested, one_line, plain_text};
use crate::Error;
use crate::encoding::doubt_about;
use crate::error::guarded;
use crate::format::Format;

pub fn text(bytes: &[u8], budget: Budget) -> Result<String, Error> {
    let message = parse(bytes)?;
    check_is_open(&message)?;
    let mut text = format!("{}\n{}", headers(&message), body(&message, budget)?);
    for attachment in attachments(&message) {
        let read = guarded("attachment", || attachment_text(&message, &attachment, budget));
        let read = read.unwrap_or_else(|cause| format!("[Not read: {cause}.]"));
        text.extend(["\n\n## Attachment: ", &attachment.name, "\n\n", read.trim_end()]);
        budget.check(text.len())?;
    }
    if text.contains("-----BEGIN PGP MESSAGE-----")
        || message.parts.iter().any(|part| subtype(part).ends_with("pkcs7-mime"))
    {
        text += "\n\n[A part of the mail is encrypted, and cannot be read.]";
    }
    if is_cut(&message) {
        text += "\n\n[The mail breaks off, so text or attachments may be missing.]";
    }
    Ok(text)
}

/// The bytes of the attachment whose heading, in the [text](crate::text) of the mail `name`, has the name `wanted`.
pub fn attachment(name: &str, bytes: &[u8], wanted: &str) -> Result<Vec<u8>, Error> {
    if Format::of(name, bytes)? != Format::Mail {
        return Err(Error::new("it is not a mail, so it has no attachments"));
    }
    guarded(Format::Mail.name(bytes), || {
        let message = parse(bytes)?;
        check_is_open(&message)?;
        let all = attachments(&message);
        if let Some(found) = all.iter().find(|attachment| attachment.name.to_lowercase() == wanted.to_lowercase()) {
            return Ok(content(&message, found.part)?.into_owned());
        }
        let names: Vec<String> = all.iter().map(|attachment| format!("\"{}\"", attachment.name)).collect();
        let has = if names.is_empty() { "none".into() } else { names.join(", ") };
        Err(Error::new(format!("the mail has no attachment \"{wanted}\"; it has {has}")))
    })
}

fn attachment_text(message: &Message, attachment: &Attachment, budget: Budget) -> Result<String, Error> {
    let bytes = content(message, attachment.part)?;
    let doubt = if is_converted(&attachment.name, &bytes) { None } else { doubt_about(&bytes) };
    let text = nested(&attachment.name, bytes.into_owned(), budget)?;
    Ok(match doubt {
        _ if text.trim().is_empty() => "[It is empty.]".into(),
        Some(doubt) => format!("{}\n[{doubt}]", text.trim_end()),
        None => text,
    })
}

fn check_is_open(message: &Message) -> Result<(), Error> {
    let Some(root) = message.parts.first() else { return Ok(()) };
    let is_signed = root.content_type().and_then(|kind| kind.attribute("smime-type")) == Some("signed-data");
    let cause = match subtype(root).trim_start_matches("x-") {
        "pkcs7-mime" if is_signed => "is wrapped in its S/MIME signature",
        "pkcs7-mime" => "is encrypted with S/MIME",
        "encrypted" => "is encrypted with PGP",
        _ => return Ok(()),
    };
    Err(Error::fault(format!("{cause}; ask for its text and attachments, saved from a mail program")))
}

/// Whether the line that closes its parts is missing.
fn is_cut(message: &Message) -> bool {
    let root = message.parts.first().filter(|root| root.is_multipart());
    root.and_then(|root| root.content_type()?.attribute("boundary")).is_some_and(|boundary| {
        let closer = format!("--{boundary}--");
        !message.raw_message.rsplit(|byte| *byte == b'\n').any(|line| line.starts_with(closer.as_bytes()))
    })
}

fn headers(message: &Message) -> String {
    let people = |name: HeaderName<'static>| {
        let lists = message.header_values(name).filter_map(|value| value.as_address());
        lists.flat_map(Address::iter).map(person).collect::<Vec<_>>().join(", ")
    };
    let date = match message.date().filter(|date| date.is_valid()) {
        Some(date) => date.to_rfc3339().replacen('T', " ", 1),
        None => message.header_raw(HeaderName::Date).unwrap_or_default().into(),
    };
    let fields = [
        ("From", people(HeaderName::From)),
        ("To", people(HeaderName::To)),
        ("Cc", people(HeaderName::Cc)),
        ("Bcc", people(HeaderName::Bcc)),
        ("Date", date),
        ("Subject", message.subject().unwrap_or_default().into()),
    ];
    let line = |(name, value): (&str, String)| {
        let value = one_line(&value);
        (!value.is_empty()).then(|| format!("{name}: {value}\n"))
    };
    fields.into_iter().filter_map(line).collect()
}

fn person(person: &Addr) -> String {
    match (person.name(), person.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().into(),
    }
}

/// The plain text, which is shorter, unless the HTML has what it lacks.
fn body(message: &Message, budget: Budget) -> Result<String, Error> {
    let read = |ids: &[u32]| {
        let parts = ids.iter().filter_map(|id| message.part(*id)).filter(|part| part.is_text());
        parts.map(|part| body_part(message, part, budget)).collect::<Vec<_>>().join("\n\n")
    };
    let mut text = read(&message.text_body);
    if message.html_body != message.text_body {
        let rich = read(&message.html_body);
        if has_more(&rich, &text) {
            text = rich;
        }
    }
    budget.check(text.len())?;
    Ok(if text.trim().is_empty() { "[The mail has no text.]".into() } else { text })
}

fn body_part(message: &Message, part: &MessagePart, budget: Budget) -> String {
    let bytes = content(message, part).unwrap_or_else(|_| remains(message, part).into());
    let read = if subtype(part) == "html" {
        html::markdown(bytes.into_owned(), None, budget)
    } else {
        plain_text(&bytes).map(|text| unwrapped(part, text))
    };
    let text = read.unwrap_or_else(|cause| format!("[A part of the mail's text is not read: {cause}.]"));
    let note = if part.is_encoding_problem { "\n[This text breaks off, or its encoding is broken.]" } else { "" };
    format!("{}{note}", text.trim_matches('\n').trim_end())
}

/// What can be decoded of a part that breaks off.
fn remains(message: &Message, part: &MessagePart) -> Vec<u8> {
    use mail_parser::decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode};
    let written = written(message, part);
    let decoded = match part.content_transfer_encoding().unwrap_or_default().to_lowercase().as_str() {
        "base64" => base64_decode(written),
        "quoted-printable" => quoted_printable_decode(written),
        _ => None,
    };
    decoded.unwrap_or_else(|| written.into())
}

/// In flowed text with `delsp=yes`, a line may be broken within a word or a number, at a space that is not part of it.
fn unwrapped(part: &MessagePart, text: String) -> String {
    let is_set = |name, wanted: &str| {
        part.content_type()
            .and_then(|kind| kind.attribute(name))
            .is_some_and(|value| value.eq_ignore_ascii_case(wanted))
    };
    if !(is_set("format", "flowed") && is_set("delsp", "yes")) {
        return text;
    }
    let joined = |line| match str::strip_suffix(line, " \n") {
        Some(start) if start != "--" && !start.starts_with('>') => start,
        _ => line,
    };
    text.split_inclusive('\n').map(joined).collect()
}

/// Whether Markdown has a table, struck or raised text, or a word that the plain text lacks.
fn has_more(markdown: &str, plain: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let known: HashSet<&str> = words(plain).collect();
    ["| --- |", "~~", "^"].iter().any(|sign| markdown.contains(sign))
        || words(markdown).any(|word| !known.contains(word))
}
