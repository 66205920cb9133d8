//! Where people and programs keep credentials. All names here are in lower case.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::secrets::MASK;

/// Files, and folders with all that is in them, wherever they lie. A name may have several parts.
const PLACES: &str = "
    .ssh .gnupg .aws .azure .gcloud .kube .oci .doctl .minikube .terraform.d .pulumi/credentials.json .chef
    .password-store .secrets .mozilla .thunderbird .pki library/keychains .local/share/keyrings
    .config/gcloud .config/gh .config/glab-cli .config/hub .config/doctl .config/rclone .config/op .config/sops
    .config/google-chrome .config/chromium .config/github-copilot .config/containers/auth.json
    .docker/config.json .dockercfg .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .bundle/config
    .nuget/nuget/nuget.config .subversion/auth .dbt/profiles.yml .snowflake .snowsql .huggingface/token huggingface/token
    .netrc _netrc .git-credentials .npmrc .yarnrc .yarnrc.yml .pypirc .pgpass pgpass.conf .pg_service.conf .my.cnf
    .mylogin.cnf .htpasswd .s3cfg .boto .vault-token .vault_pass .terraformrc .databrickscfg .sentryclirc .dev.vars
    .mcp.json mcp.json .claude.json composer/auth.json .composer/auth.json .codex/auth.json token.json kaggle.json kubeconfig rclone.conf wp-config.php
    .bash_history .zsh_history .psql_history .mysql_history .python_history .node_repl_history fish_history";

/// The endings of key stores, and of files that hold secrets by design.
const ENDINGS: &str = ".env .key .p8 .pk8 .p12 .pfx .jks .keystore .ppk .kdbx .keytab .ovpn .kubeconfig
    .tfstate .tfstate.backup .tfvars .tfvars.json .publishsettings _accesskeys.csv _credentials.csv";

/// How the names of SSH keys begin.
const KEY_NAMES: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

/// These name a file of settings. With another ending, such as `secrets.py`, it is code or prose.
const TOPICS: &str =
    "secrets credentials client_secret client_secrets service-account service_account serviceaccountkey
    passwords api_keys apikeys";
const SETTINGS_ENDINGS: &str = "json yaml yml toml ini cfg conf properties xml txt csv";

/// All else in a folder named `secrets` or `credentials` is closed.
const CODE_ENDINGS: &str =
    "rs py pyi js jsx mjs ts tsx go java kt cs c h cc cpp rb php swift ex vue html css tf md rst pub";

/// What editors and people add to the name of a copy.
const COPY_ENDINGS: [&str; 6] = [".bak", ".backup", ".old", ".orig", ".save", "~"];

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Whether a path, relative to a workspace or a home folder, is one at which credentials are kept.
pub fn is_named_so(path: &Path) -> bool {
    static IN_A_PLACE: LazyLock<regex::Regex> = LazyLock::new(|| {
        let any = |list: &str| list.split_whitespace().map(regex::escape).collect::<Vec<_>>().join("|");
        regex::Regex::new(&format!(r"(?:(?:^|/)(?:{})|{})(?:/|$)", any(PLACES), any(ENDINGS))).expect("a constant")
    });
    let whole = path.to_string_lossy().to_lowercase();
    let original = COPY_ENDINGS.iter().find_map(|ending| whole.strip_suffix(ending)).unwrap_or(&whole);
    let mut parts = original.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let folder = parts.next().unwrap_or_default();
    IN_A_PLACE.is_match(original)
        || original.split('/').any(|part| part.starts_with(".env"))
        || (KEY_NAMES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".pub"))
        || holds_secret_settings(folder, name)
}

fn holds_secret_settings(folder: &str, name: &str) -> bool {
    let name = name.trim_start_matches('.');
    let stem = name.split('.').next().unwrap_or_default();
    let is_settings = name.rsplit_once('.').is_none_or(|(_, ending)| lists(SETTINGS_ENDINGS, ending));
    let is_about_secrets = lists(TOPICS, stem)
        || ["secret.yaml", "secret.yml", "secret.json"].iter().any(|ending| name.ends_with(ending))
        || stem.starts_with("client_secret_")
        || stem.ends_with("_default_credentials");
    let is_code = name.rsplit_once('.').is_some_and(|(_, ending)| lists(CODE_ENDINGS, ending));
    (is_settings && is_about_secrets) || (["secrets", "credentials"].contains(&folder) && !is_code)
}

/// Whether this is the name of an example, such as `.env.example`, whose values only show what to fill in.
pub fn is_a_template(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["example", "sample", "template", "dist"].iter().any(|own| ending == *own))
}

/// Whether a folder holds installed packages or a build's output: very many files, and none of the user's credentials.
pub fn is_installed(folder: &Path) -> bool {
    match folder.file_name().and_then(|name| name.to_str()) {
        Some("node_modules" | "site-packages" | "__pycache__") => true,
        Some("target") => ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|mark| folder.join(mark).exists()),
        _ => false,
    }
}

/// Whether a private key stands in these bytes, also within a JSON string. Code that only names the header has none.
pub fn holds_a_private_key(content: &[u8]) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        // Headers such as `Proc-Type` may stand between the first line and the Base64.
        let armoured = r"BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,}(?s:.){0,200}?[A-Za-z0-9+/]{40}";
        let putty = r"PuTTY-User-Key-File-\d: \S+\s+Encryption:";
        let others = r"AGE-SECRET-KEY-1[A-Z0-9]{58}|(?:client-key-data: |PrivateKey *= *)[A-Za-z0-9+/]{43}";
        Regex::new(&format!("(?-u){armoured}|{putty}|{others}")).expect("a constant")
    });
    KEY.is_match(content)
}

/// For what a program prints, which may have come from a file that tools cannot open.
pub fn without_private_keys(text: &str) -> Cow<'_, str> {
    static BLOCK: LazyLock<regex::Regex> = LazyLock::new(|| {
        // Output that is cut may lack the last line.
        let block = r"-+ ?BEGIN [A-Z0-9 ]*PRIVATE KEY(?s:.)*?(?:END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-+|\z)";
        regex::Regex::new(block).expect("a constant")
    });
    let masked =
        |block: &regex::Captures| String::from(if holds_a_private_key(block[0].as_bytes()) { MASK } else { &block[0] });
    BLOCK.replace_all(text, masked)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_known_by_their_names_at_any_depth_in_any_case_and_as_copies() {
        let names = ".ssh/config .aws/credentials .npmrc .pypirc .pgpass .kube/config .docker/config.json server.key id_rsa
            id_ed25519_work secrets.yaml secrets.prod.json credentials credentials.json terraform.tfstate prod.tfvars .env
            .env.local prod.env .envrc .netrc store.p12 .cargo/credentials.toml .config/gh/hosts.yml secrets/db.password
            k8s/db-secret.yaml client_secret_1.apps.json .streamlit/secrets.toml terraform.tfstate.backup";
        for name in names.split_whitespace() {
            for path in [name.into(), format!("a/b/{name}"), name.to_uppercase(), format!("{name}.bak")] {
                assert!(is_named_so(Path::new(&path)), "{path}");
            }
        }
    }

    #[test]
    fn ordinary_files_with_like_names_are_not() {
        let names =
            "secrets.py src/credentials.rs src/secrets/mod.rs trade-secrets.md id_rsa.pub keys.csv monkey hotkey.json
            config.json .docker/Dockerfile environment.yml cert.pem main.tf oauth.json tokens.csv sales.csv";
        for name in names.split_whitespace() {
            assert!(!is_named_so(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn a_private_key_is_known_by_its_content_and_a_mention_of_one_is_not() {
        let body = "QUJD".repeat(16);
        let dashes = "-".repeat(5);
        let key = |kind: &str, between: &str| format!("notes\n{dashes}BEGIN {kind}{dashes}{between}{body}");
        for text in [
            key("PRIVATE KEY", "\n"),
            key("OPENSSH PRIVATE KEY", "\r\n"),
            key("PRIVATE KEY", "\\n"),
            key("PGP PRIVATE KEY BLOCK", "\nVersion: 2\n\n"),
            key("RSA PRIVATE KEY", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n"),
            format!("[Interface]\nPrivateKey = {body}"),
        ] {
            assert!(holds_a_private_key(text.as_bytes()), "{text}");
        }
        for text in [key("CERTIFICATE", "\n"), key("PUBLIC KEY", "\n"), key("PRIVATE KEY", "").replace(&body, "\") {")]
        {
            assert!(!holds_a_private_key(text.as_bytes()), "{text}");
        }
    }
}
