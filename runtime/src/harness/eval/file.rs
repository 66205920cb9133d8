//! Reading an eval file. It goes on past a fault, so that all of them are named at once.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use guildhall_config::{LoadedConfig, NewTask, as_written, covers, did_you_mean, from_toml, place, toml_fault};
use guildhall_protocol::Error;
use guildhall_protocol::text::{excerpt, is_blank};
use guildhall_protocol::words::plain;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;

use super::checks::{Checks, ExpectedJson};
use crate::harness::written_task::{Json, with_task};

/// A case may hold 64 MB of attachments, which Base64 makes a third larger.
const MAX_FILE_BYTES: u64 = 100 << 20;
const MAX_CASES: usize = 10_000;
const MAX_NAME_CHARS: usize = 100;
const CHECKS: [&str; 5] = ["contains", "lacks", "figures", "json", "judge"];

/// A table whose keys know their places.
type PlacedTable = BTreeMap<Spanned<String>, toml::Value>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FileForm {
    workspace: Option<PathBuf>,
    scenarios: BTreeMap<String, String>,
    #[serde(rename = "cases")]
    _cases: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct OnlyCases {
    #[serde(default)]
    cases: Vec<Spanned<PlacedTable>>,
}

with_task! {
    pub struct CaseForm {
        name: Option<String>,
        answers: Option<Texts>,
        contains: Option<Texts>,
        lacks: Option<Texts>,
        figures: Option<toml::Value>,
        json: Option<Json>,
        judge: Option<Texts>,
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotation marks, or a list of them")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

fn listed(texts: Option<Texts>) -> Vec<String> {
    match texts {
        Some(Texts::One(text)) => vec![text],
        Some(Texts::Several(texts)) => texts,
        None => Vec::new(),
    }
}

/// A task, and what is expected of its deliverable.
pub struct Case {
    pub name: String,
    pub(super) checks: Checks,
    /// What a person would say to the task's questions, in order.
    pub(super) answers: Vec<String>,
    form: CaseForm,
    folder: PathBuf,
    /// Where it begins in the file, in bytes.
    offset: usize,
    /// Whether a key of its task could not be read, so that any further fault of the task may follow from that one.
    lacks_a_key: bool,
}

impl Case {
    /// Attachments are read anew each time, so that only one case's are in memory.
    fn task_and_faults(&self) -> (NewTask, Vec<Error>) {
        let (task, faults) = self.form.attach.add_to(self.form.bare_task(), &self.folder);
        let task = match &self.form.workspace {
            Some(none) if none.as_os_str().is_empty() => task.workspace(""),
            Some(folder) => task.workspace(self.folder.join(folder)),
            None => task,
        };
        (task, faults)
    }

    pub(super) fn task(&self) -> Result<NewTask, Error> {
        let (task, faults) = self.task_and_faults();
        faults.into_iter().next().map_or(Ok(task), Err)
    }
}

/// An eval file, with the faults that show without a configuration.
pub struct EvalFile {
    path: PathBuf,
    source: String,
    scenarios: BTreeMap<String, String>,
    cases: Vec<Case>,
    faults: Vec<Error>,
}

impl EvalFile {
    /// The error is that of a file in which no case can be read at all.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|error| Error::invalid(format!("cannot read {}: {error}", path.display()), "check the path"))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::invalid(format!("{} is larger than 100 MB", path.display()), "split it"));
        }
        Self::parse(&guildhall_tools::decode(&bytes), path)
    }

    pub(super) fn parse(source: &str, path: &Path) -> Result<Self, Error> {
        // The parser keeps a carriage return inside a long string.
        let source = source.replace("\r\n", "\n");
        let name = path.display().to_string();
        let top: PlacedTable = from_toml(&source, &name)?;
        let OnlyCases { cases } = from_toml(&source, &name)
            .map_err(|error| Error::invalid(error.message(), "begin each case with a line [[cases]]"))?;
        if cases.len() > MAX_CASES {
            return Err(Error::invalid(format!("{name} has more than {MAX_CASES} cases"), "split it"));
        }
        let mut file =
            Self { path: path.into(), source, scenarios: BTreeMap::new(), cases: Vec::new(), faults: Vec::new() };
        let (form, _): (FileForm, _) = file.read_keys(top)?;
        file.scenarios = form.scenarios;
        if cases.is_empty() {
            file.faults.push(Error::invalid(format!("{name} has no case"), "begin each with a line [[cases]]"));
        }
        let mut names = BTreeSet::new();
        for table in cases {
            let mut case = file.read_case(table)?;
            case.form.workspace = case.form.workspace.or(form.workspace.clone());
            if !names.insert(case.name.clone()) {
                file.faults.push(file.at(&case, Error::invalid("an earlier case has this name", "rename one")));
            }
            file.cases.push(case);
        }
        Ok(file)
    }

    /// The table without its faulty keys, and those keys.
    fn read_keys<T: DeserializeOwned>(&mut self, table: PlacedTable) -> Result<(T, Vec<String>), Error> {
        let mut entries = Vec::from_iter(table);
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut sound = toml::Table::new();
        let mut faulty = Vec::new();
        for (key, value) in entries {
            let alone = toml::Table::from_iter([(key.get_ref().clone(), value.clone())]);
            match alone.try_into::<T>() {
                Ok(_) => drop(sound.insert(key.into_inner(), value)),
                Err(error) => {
                    self.faults.push(toml_fault(&self.place(key.span().start), error.message()));
                    faulty.push(key.into_inner());
                }
            }
        }
        let form = sound.try_into().map_err(|error: toml::de::Error| toml_fault(&self.place(0), error.message()))?;
        Ok((form, faulty))
    }

    fn read_case(&mut self, table: Spanned<PlacedTable>) -> Result<Case, Error> {
        let offset = table.span().start;
        let (mut form, faulty_keys): (CaseForm, _) = self.read_keys(table.into_inner())?;
        let name = form.name.take().unwrap_or_else(|| format!("case-{}", self.cases.len() + 1));
        let mut faults = Vec::new();
        if is_blank(&name) || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
            faults.push(Error::invalid("that is no name", format!("use 1 to {MAX_NAME_CHARS} characters on a line")));
        }
        let checks = read_checks(&mut form, &mut faults);
        let Checks { contains, lacks, figures, json, judged } = &checks;
        let has_none = json.is_none() && figures.is_empty() && [contains, lacks, judged].iter().all(|c| c.is_empty());
        if has_none && faults.is_empty() && !faulty_keys.iter().any(|key| CHECKS.contains(&key.as_str())) {
            faults.push(Error::invalid("it checks nothing", "add `contains`, `lacks`, `figures`, `json` or `judge`"));
        }
        let case = Case {
            name,
            checks,
            answers: listed(form.answers.take()),
            lacks_a_key: faulty_keys.iter().any(|key| ["goal", "scenario", "inputs"].contains(&key.as_str())),
            form,
            folder: self.path.parent().unwrap_or(Path::new("")).into(),
            offset,
        };
        faults.extend(case.task_and_faults().1);
        let placed: Vec<Error> = faults.into_iter().map(|fault| self.at(&case, fault)).collect();
        self.faults.extend(placed);
        Ok(case)
    }

    /// Keeps the cases that have one of these names, or all if none is given. A name may end in `*`.
    pub fn choose(&mut self, names: &[String]) {
        let known = || self.cases.iter().map(|case| case.name.as_str());
        for name in names.iter().filter(|name| !known().any(|known| covers(name, known))) {
            self.faults.push(Error::invalid(format!("there is no case `{name}`"), did_you_mean(name, known())));
        }
        self.cases.retain(|case| names.is_empty() || names.iter().any(|name| covers(name, &case.name)));
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn scenarios(&self) -> &BTreeMap<String, String> {
        &self.scenarios
    }

    pub(super) fn faults(&self) -> &[Error] {
        &self.faults
    }

    /// Why cases cannot begin under `config`. `under` is its name, where there are two.
    pub(super) fn faults_under(&self, config: &LoadedConfig, under: Option<&str>) -> Vec<Error> {
        let fault_of = |case: &Case| match config.submission(case.task_and_faults().0) {
            // A missing model or key is no fault of one case.
            Ok((scenario, _)) => scenario.check_ready(&config.no_key.lock()).err(),
            Err(fault) => Some(self.at(case, fault)),
        };
        let faults = self.cases.iter().filter(|case| !case.lacks_a_key).filter_map(fault_of);
        let under = under.map(|name| format!(" (under {name})")).unwrap_or_default();
        faults.map(|fault| Error::invalid(format!("{}{under}", fault.message()), fault.hint())).collect()
    }

    fn place(&self, offset: usize) -> String {
        place(&self.source, &self.path.display().to_string(), offset)
    }

    fn at(&self, case: &Case, fault: Error) -> Error {
        fault.within(&format!("{}: case `{}`", self.place(case.offset), excerpt(&case.name, MAX_NAME_CHARS)))
    }
}

/// Takes the checks out of `form`, and adds to `faults` for each that could never pass or never fail.
fn read_checks(form: &mut CaseForm, faults: &mut Vec<Error>) -> Checks {
    let [contains, lacks, judged] = [form.contains.take(), form.lacks.take(), form.judge.take()].map(listed);
    for (key, texts) in [("contains", &contains), ("lacks", &lacks), ("judge", &judged)] {
        if texts.iter().any(|text| plain(text).is_empty()) {
            faults.push(Error::invalid(format!("`{key}` has a text without words"), "fill it in, or remove it"));
        }
    }
    let written_figures = match form.figures.take() {
        Some(toml::Value::Array(figures)) => figures,
        one => Vec::from_iter(one),
    };
    let mut figures = Vec::new();
    for written in written_figures.iter().map(as_written) {
        match written.parse() {
            Ok(figure) => figures.push(figure),
            Err(fault) => faults.push(Error::invalid(
                format!("`figures` has \"{}\", but {fault}", excerpt(&written, 60)),
                "write one such as 1234.5, \"12.5%\" or \"1.2 million\"; a date belongs in `contains`",
            )),
        }
    }
    let json = match form.json.take().map(|json| json.value()) {
        None => None,
        Some(Value::Bool(true)) => Some(ExpectedJson::Any),
        Some(value @ (Value::Object(_) | Value::Array(_))) => Some(ExpectedJson::With(value)),
        Some(_) => {
            let hint = "give the expected values as a table, a list or a string of JSON, or `true` for any JSON";
            faults.push(Error::invalid("`json` is no object and no list", hint));
            None
        }
    };
    Checks { contains, lacks, figures, json, judged }
}
