use proptest::prelude::*;

use crate::tests::{assert_has, assert_lacks, office, seeded};
use crate::{attachment, is_converted, text};

const HEADERS: &str = "From: =?iso-8859-1?Q?J=FCrgen?= <j@a.invalid>\r\nTo: a@b.invalid, \"Li, Na\" <l@b.invalid>\r\n\
                       Cc: c@b.invalid\r\nDate: Tue, 25 Feb 2025 09:30:00 +0100\r\nSubject: =?utf-8?B?5oql5Lu3?=\r\n";

fn multipart(kind: &str, parts: &[&str]) -> String {
    let parts: String = parts.iter().map(|part| format!("--{kind}\r\n{part}\r\n")).collect();
    format!("Content-Type: multipart/{kind}; boundary={kind}\r\n\r\n{parts}--{kind}--\r\n")
}

fn mail(parts: &[&str]) -> String {
    format!("{HEADERS}{}", multipart("mixed", parts))
}

fn file(name: &str, kind: &str, bytes: &[u8]) -> String {
    let quoted: String = bytes.iter().map(|byte| format!("={byte:02X}")).collect();
    format!(
        "Content-Type: {kind}\r\nContent-Disposition: attachment; filename=\"{name}\"\r\n\
         Content-Transfer-Encoding: quoted-printable\r\n\r\n{quoted}"
    )
}

fn read(mail: &str) -> String {
    text("a.eml", mail.as_bytes()).unwrap()
}

#[test]
fn headers_and_body_are_decoded() {
    let mail = format!(
        "{HEADERS}Content-Type: text/plain; charset=gbk\r\nContent-Transfer-Encoding: base64\r\n\r\nNTDUqg==\r\n"
    );
    let expected = "From: Jürgen <j@a.invalid>\nTo: a@b.invalid, Li, Na <l@b.invalid>\nCc: c@b.invalid\n\
                    Date: 2025-02-25 09:30:00+01:00\nSubject: 报价\n\n50元";
    assert_eq!(read(&mail), expected);
    let flowed = format!("{HEADERS}Content-Type: text/plain; format=flowed; delsp=yes\r\n\r\n48 \r\n00\r\n");
    assert_has(read(&flowed), "\n4800");
}

#[test]
fn the_body_is_read_once_and_as_html_only_if_that_says_more() {
    let both = |html: &str| {
        let html = format!("Content-Type: text/html\r\n\r\n{html}");
        read(&format!("{HEADERS}{}", multipart("alternative", &["\r\nTea 5 4", &html])))
    };
    assert!(both("<b>Tea</b> 5 4").ends_with("报价\n\nTea 5 4"));
    assert!(both("Tea <s>5</s> 4").ends_with("报价\n\nTea ~~5~~ 4"));
    assert!(both("Tea 5 4 today").ends_with("报价\n\nTea 5 4 today"));
    assert!(both("<table><td>Tea<td>5<td>4</table>").ends_with("报价\n\n| Tea | 5 | 4 |\n| --- | --- | --- |"));
}

#[test]
fn each_attachment_is_read_or_named_with_the_cause() {
    let workbook = office::xlsx(&[("Q1", "item|price\nTea|4")]);
    let mail = mail(&[
        "\r\nSee these.",
        &file("broken.pdf", "application/pdf", b"Not found"),
        &file("../prices.xlsx", "text/plain; charset=iso-8859-1", &workbook),
        &file("a.csv", "text/csv", b"Gr\xF6\xDFe;Men\xFC"),
        &file("A.csv", "text/csv; charset=windows-1251", b"\xB9"),
        &file("smime.p7s", "application/pkcs7-signature", b"0"),
    ]);
    let text = read(&mail);
    assert_has(&text, "See these.\n\n## Attachment: broken.pdf\n\n[Not read: the PDF is damaged (it does not begin");
    assert_has(&text, "## Attachment: prices.xlsx\n\n## Sheet: Q1");
    assert_has(&text, "Größe;Menü\n[It is not valid UTF-8");
    assert!(text.ends_with("## Attachment: A (2).csv\n\n№"), "{text}");
    assert_eq!(attachment("a.eml", mail.as_bytes(), "prices.xlsx").unwrap(), workbook);
    assert_eq!(attachment("a.eml", mail.as_bytes(), "a.csv").unwrap(), b"Gr\xF6\xDFe;Men\xFC");
    let refusal = attachment("a.eml", mail.as_bytes(), "b").unwrap_err().to_string();
    assert_has(refusal, r#"it has "broken.pdf", "prices.xlsx", "a.csv", "A (2).csv""#);
    assert_has(attachment("a.txt", mail.as_bytes(), "a.csv").unwrap_err().to_string(), "not a mail");
}

#[test]
fn a_forwarded_mail_is_an_attachment_with_its_own() {
    let inner = multipart("related", &["\r\nOld text", &file("a.txt", "text/plain", b"4,800")]);
    let mail = mail(&["\r\nFYI", &format!("Content-Type: message/rfc822\r\n\r\nSubject: Q1/Q2\r\n{inner}"), "\r\nBye"]);
    assert!(read(&mail).ends_with(
        "FYI\n\nBye\n\n## Attachment: Q1 Q2.eml\n\nSubject: Q1/Q2\n\nOld text\n\n## Attachment: a.txt\n\n4,800"
    ));
    let forwarded = attachment("a.eml", mail.as_bytes(), "Q1 Q2.eml").unwrap();
    assert_eq!(attachment("Q1 Q2.eml", &forwarded, "a.txt").unwrap(), b"4,800");
    let nested = |depth| "Content-Type: message/rfc822\n\n".repeat(depth) + "Subject: a\n\nb";
    assert_has(read(&nested(9)), "[Not read: it has files within files");
    assert_has(text("a.eml", nested(9_000).as_bytes()).unwrap_err().to_string(), "mails within it");
}

#[test]
fn a_mail_that_is_encrypted_or_cut_says_so() {
    let refusal = |rest: &str| text("a.eml", format!("{HEADERS}{rest}").as_bytes()).unwrap_err().to_string();
    assert_has(refusal(&multipart("encrypted", &["\r\nVersion: 1"])), "encrypted with PGP");
    assert_has(
        refusal("Content-Type: application/pkcs7-mime; smime-type=enveloped-data\r\n\r\nMIAG"),
        "encrypted with S/MIME",
    );
    assert_has(read(&mail(&["\r\n-----BEGIN PGP MESSAGE-----"])), "[A part of the mail is encrypted");
    let whole = mail(&["\r\nHello", &file("a.csv", "text/csv", b"1000000")]);
    assert_lacks(read(&whole), "breaks off");
    let cut = read(&whole[..whole.len() - 22]);
    assert_has(&cut, "Hello\n\n## Attachment: a.csv\n\n[Not read: the attachment is damaged (it breaks off");
    assert_has(cut, "[The mail breaks off");
}

#[test]
fn a_mail_is_known_by_its_headers_only_where_its_name_says_nothing() {
    let mail = format!("From j@a.invalid Tue Feb 25 09:30:00 2025\n{HEADERS}\r\nHello");
    for name in ["offer", "a.b/offer", "1740472200.M1P2.host:2,S", "offer.EML"] {
        assert_has(text(name, mail.as_bytes()).unwrap(), "From: Jürgen");
    }
    for name in ["a.txt", "a.patch", "a.yaml"] {
        assert!(!is_converted(name, mail.as_bytes()));
    }
    assert!(!is_converted("memo", b"From: Ann\nTo: Bob\n\nHello"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn an_attachment_comes_back_as_it_was_sent(bytes in prop::collection::vec(any::<u8>(), 1..50), kind in "text/csv|image/png") {
        let mail = mail(&["\r\nHello", &file("a", &kind, &bytes)]);
        prop_assert_eq!(attachment("a.eml", mail.as_bytes(), "a").unwrap(), bytes);
    }
}
