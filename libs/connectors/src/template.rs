//! `${VARIABLE}` and `{parameter}` in the configuration's strings. What is put in is never read as either.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use guildhall_tools::Secrets;
use guildhall_tools::credentials::names_a_secret;
use regex::Regex;

use crate::Fault;
use crate::sandbox::TOOLCHAIN_VARIABLES;

/// What every child process inherits.
const BASICS: [&str; 9] = ["PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"];

static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let variable = r"\$\{(?:env:)?(?<variable>[A-Za-z_][A-Za-z0-9_]*)(?::-(?<default>[^}]*))?\}";
    let name = "[A-Za-z_][A-Za-z0-9_-]*";
    Regex::new(&format!(r"{variable}|\{{(?<literal>\{{{name}\}})\}}|\{{(?<parameter>{name})\}}")).expect("a constant")
});

pub enum Piece {
    Text(String),
    Parameter(String),
}

/// The process's variables. Whatever is read from them is masked from then on.
pub struct Variables<'a>(pub &'a Secrets);

impl Variables<'_> {
    pub fn read(&self, name: &str, default: Option<&str>) -> Result<String, Fault> {
        let Some(value) = std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|v| !v.is_empty())
        else {
            let unset = || Fault::new(format!("the variable {name} is not set"), format!("set {name}"));
            return default.map(Into::into).ok_or_else(unset);
        };
        if !BASICS.contains(&name) {
            self.keep_secret(&value);
        }
        Ok(value)
    }

    /// Masking the path of a file would only hide it from the model that has to name it.
    fn keep_secret(&self, value: &str) {
        if !(Path::new(value).is_absolute() && Path::new(value).exists()) {
            self.0.add(value);
        }
    }

    /// For a string that has no parameters.
    pub fn expand(&self, written: &str) -> Result<String, Fault> {
        Ok(self.split(written, false)?.into_iter().map(|(Piece::Text(text) | Piece::Parameter(text))| text).collect())
    }

    /// For a string with parameters. Two texts never follow each other.
    pub fn pieces(&self, written: &str) -> Result<Vec<Piece>, Fault> {
        self.split(written, true)
    }

    fn split(&self, written: &str, has_parameters: bool) -> Result<Vec<Piece>, Fault> {
        let mut pieces = Vec::new();
        let mut text = String::new();
        let mut done = 0;
        for mark in MARKS.captures_iter(written) {
            let whole = mark.get_match();
            let part = |name| mark.name(name).map(|part| part.as_str());
            text += &written[done..whole.start()];
            done = whole.end();
            match (part("variable"), part("literal"), part("parameter")) {
                (Some(variable), ..) => text += &self.read(variable, part("default"))?,
                (_, Some(literal), _) if has_parameters => text += literal,
                (_, _, Some(parameter)) if has_parameters => {
                    pieces.extend([Piece::Text(std::mem::take(&mut text)), Piece::Parameter(parameter.into())]);
                }
                _ => text += whole.as_str(),
            }
        }
        pieces.push(Piece::Text(text + &written[done..]));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(pieces)
    }

    /// Headers or a child's variables. A key that was pasted in, as `.mcp.json` files often have it, is masked too.
    pub fn table(&self, written: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>, Fault> {
        let entry = |(name, value): (&String, &String)| {
            let value = self.expand(value)?;
            if names_a_secret(name) {
                self.keep_secret(value.rsplit(' ').next().unwrap_or_default());
            }
            Ok((name.clone(), value))
        };
        written.iter().map(entry).collect()
    }

    /// A child's whole environment.
    pub fn environment(&self, named: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>, Fault> {
        let basics = BASICS
            .iter()
            .chain(&TOOLCHAIN_VARIABLES)
            .filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?)));
        Ok(basics.chain(self.table(named)?).collect())
    }
}
