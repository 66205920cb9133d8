//! The secrets in files of `NAME=value` lines, such as `.env`.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{is_a_template, is_installed};
use crate::Secrets;
use crate::secrets::MIN_SECRET_BYTES;

/// How many entries of a workspace are looked at, the shallow ones first.
const MAX_ENTRIES: usize = 50_000;
const MAX_FILE_BYTES: u64 = 1 << 20;

const SECRET_WORDS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "AUTHORIZATION", "COOKIE"];
/// These count too where a file is known to hold secrets.
const MORE_SECRET_WORDS: [&str; 13] = [
    "EXTRAHEADER",
    "PASS",
    "PASSWD",
    "PASSPHRASE",
    "PWD",
    "PW",
    "AUTH",
    "CREDENTIAL",
    "CREDENTIALS",
    "SECRETS",
    "SALT",
    "DSN",
    "WEBHOOK",
];
/// A name that ends so is about a secret, and holds none.
const ABOUT: [&str; 12] =
    ["FILE", "PATH", "DIR", "NAME", "TYPE", "TTL", "EXPIRY", "DOMAIN", "HEADER", "PROVIDER", "ALGORITHM", "USER"];
/// Passwords of development set-ups, which are everyday words in code and data too.
const EVERYDAY: [&str; 8] =
    ["password", "postgres", "changeme", "development", "production", "localhost", "database", "required"];

static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"://(?:[^\s:/@"']*:(?<password>[^\s"']+)|(?<token>[\w\-]{20,}))@"#).expect("a constant")
});

/// For the name of a header or a variable.
pub fn names_a_secret(name: &str) -> bool {
    name.to_uppercase().split(['_', '-']).any(|part| SECRET_WORDS.iter().any(|word| part.ends_with(word)))
}

fn is_secret_setting(name: &str) -> bool {
    let name = name.to_uppercase();
    let words: Vec<&str> = name.split(|sign: char| !sign.is_alphanumeric()).collect();
    words.iter().any(|word| names_a_secret(word) || MORE_SECRET_WORDS.contains(word))
        && !words.last().is_some_and(|last| ABOUT.contains(last))
}

/// The values under secret-like names, and the passwords in URLs. A short or everyday one comes with the text around
/// it, so that it is masked only there.
pub fn secrets_in(text: &str) -> Vec<String> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        // A line that is commented out still holds its secret.
        let name = r"(?mR)^[ \t#]*(?:export[ \t]+|set[ \t]+)?(?<whole>(?<name>[\w.\-]+|//\S+?)[ \t]*(?:=|:[ \t])[ \t]*";
        let value =
            r#"(?:"(?<double>(?:\\.|[^"\\])*)"|'(?<single>[^']*)'|(?<bare>[^\r\n]*?))(?:[ \t]+#[^\r\n]*)?)[ \t\r]*$"#;
        // Any space counts, such as the no-break one of a pasted line.
        Regex::new(&format!("{name}{value}").replace(r"[ \t", r"[\p{Zs}\t")).expect("a constant")
    });
    let stands_alone = |value: &str| value.len() >= MIN_SECRET_BYTES && !EVERYDAY.contains(&&*value.to_lowercase());
    let mut found = Vec::new();
    for setting in SETTING.captures_iter(text).filter(|setting| is_secret_setting(&setting["name"])) {
        let value =
            ["double", "single", "bare"].iter().find_map(|kind| setting.name(kind)).map_or("", |value| value.as_str());
        if stands_alone(value) {
            found.push(value.to_owned());
            if value.contains('\\') {
                found.push(value.replace("\\n", "\n").replace("\\\"", "\""));
            }
        } else if !["", "true", "false"].contains(&value) {
            found.push(setting["whole"].to_owned());
        }
    }
    for login in LOGIN.captures_iter(text) {
        let password = login.name("password").or(login.name("token")).map_or("", |password| password.as_str());
        if stands_alone(password) {
            let decoded = percent_encoding::percent_decode_str(password).decode_utf8_lossy();
            // A secret is known in its escaped forms too.
            found.push(if stands_alone(&decoded) { decoded.into() } else { password.into() });
        } else {
            found.push(login[0].to_owned());
        }
    }
    // One that names another variable is no secret itself.
    found.retain(|secret| !secret.contains("${"));
    found
}

/// Settings without the logins in their URLs, and without the lines that hold any other secret. `None` if there is
/// none.
pub fn without_secrets(text: &str) -> Option<String> {
    let secrets = Some(secrets_in(text)).filter(|secrets| !secrets.is_empty())?;
    let text = LOGIN.replace_all(text, "://");
    let kept: String = text.split_inclusive('\n').filter(|line| secrets_in(line).is_empty()).collect();
    // One of several lines is not found line by line.
    Some(if secrets.iter().any(|secret| secret.contains('\n') && kept.contains(secret)) { String::new() } else { kept })
}

/// Adds the secrets of the `.env` files under `workspace`, and the passwords in the addresses of its Git remotes.
pub fn learn_from(workspace: &Path, secrets: &Secrets) {
    let learn = |file: &Path| {
        if file.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_FILE_BYTES) {
            let text = crate::decode(&fs::read(file).unwrap_or_default());
            secrets_in(&text).iter().for_each(|secret| secrets.add(secret));
        }
    };
    let mut folders = VecDeque::from([workspace.to_owned()]);
    let mut seen = 0;
    while let Some(folder) = folders.pop_front().filter(|_| seen < MAX_ENTRIES) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            seen += 1;
            let path = entry.path();
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if name == ".git" {
                learn(&path.join("config"));
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !is_installed(&path) {
                    folders.push_back(path);
                }
            } else if (name.starts_with(".env") || name.ends_with(".env")) && !is_a_template(&path) {
                learn(&path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{secrets_in, without_secrets};

    #[test]
    fn settings_keep_all_but_their_secrets() {
        let text =
            "[remote]\n\turl = https://me:abc@git.example/a\n[http]\n\textraheader = AUTHORIZATION: basic bWU=\n";
        assert_eq!(without_secrets(text).unwrap(), "[remote]\n\turl = https://git.example/a\n[http]\n");
        assert_eq!(without_secrets("[user]\nname = Lee\n"), None);
    }

    #[test]
    fn a_secret_is_found_however_its_line_is_written() {
        for line in [
            "API_KEY=s3cr3t-value",
            "export api_key = s3cr3t-value  # the live one",
            "DB_PASS=\"s3cr3t-value\"\r",
            "  Stripe.Secret: 's3cr3t-value'",
            "C=3\rAPI_KEY\u{a0}=\u{a0}s3cr3t-value\rD=4",
            "# OLD_TOKEN=s3cr3t-value",
            "//registry.example/:_authToken=s3cr3t-value",
            "DATABASE_URL=postgres://app:s3cr3t-value@db:5432/shop",
            "CACHE=redis://:s3cr3t%2Dvalue@db",
        ] {
            assert_eq!(secrets_in(&format!("A=1\n{line}\nB=2")), ["s3cr3t-value"], "{line}");
        }
        assert_eq!(secrets_in("KEY=\"first line\nsecond line\""), ["first line\nsecond line"]);
    }

    #[test]
    fn a_short_or_everyday_secret_is_one_only_in_its_place() {
        assert_eq!(secrets_in("PIN_CODE=1\nDB_PASSWORD=postgres"), ["DB_PASSWORD=postgres"]);
        assert_eq!(secrets_in("URL=mysql://root:abc@db/shop"), ["://root:abc@"]);
    }

    #[test]
    fn ordinary_settings_are_no_secrets() {
        let text =
            "REGION=eu-central-1\nMAX_TOKENS=12345678\nKEY_FILE=keys/a.pem\nAPI_KEY=\nAUTH=true\nTOKEN=${OTHER_ONE}
            URL=https://shop.example:8443/orders\nREMOTE=ssh://git@host.example/a";
        assert_eq!(secrets_in(text), [""; 0]);
    }
}
