//! Reading an eval file. It goes on past a fault, so that all of them are named at once.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use guildhall_config::{LoadedConfig, NewTask, covers, did_you_mean, from_toml, place, toml_fault};
use guildhall_connectors::{PROJECT_TOOLS, RUN_COMMAND};
use guildhall_protocol::text::{excerpt, is_blank};
use guildhall_protocol::{Error, Step};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::case_form::{CaseForm, listed, read_checks};
use super::checks::Checks;
use super::written::{self, CHECKS, TEXT_KEYS};

/// A case may hold 64 MB of attachments, which Base64 makes a third larger.
const MAX_FILE_BYTES: u64 = 100 << 20;
const MAX_CASES: usize = 10_000;
const MAX_NAME_CHARS: usize = 100;

/// A table whose keys and values know their places.
type PlacedTable = BTreeMap<Spanned<String>, Spanned<toml::Value>>;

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
        let top: PlacedTable =
            from_toml(&source, &name).map_err(|error| match written::comma_in_any_number(&source) {
                Some((offset, fault)) => fault.within(&place(&source, &name, offset)),
                None => error,
            })?;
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
            let text = self.source.get(value.span()).unwrap_or_default();
            let mut value = value.into_inner();
            let mut fault = written::stray_check(&self.source, &key, &value);
            if TEXT_KEYS.contains(&key.get_ref().as_str()) {
                fault = written::comma_in_a_number(text);
                value = written::as_texts(value, text);
            }
            if let Some(fault) = fault {
                self.faults.push(fault.within(&self.place(key.span().start)));
                faulty.push(key.into_inner());
                continue;
            }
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
            Ok((scenario, _)) if scenario.setup.scenario.steps.iter().any(runs_commands) => {
                let why =
                    format!("the scenario `{}` runs commands, and an eval runs none", scenario.setup.scenario.name);
                Some(self.at(case, Error::invalid(why, "try it with `guildhall run`, or in a test file")))
            }
            Ok((_, task)) if config.config.closed_paths.iter().any(|closed| task.workspace.starts_with(closed)) => {
                let why = "its workspace lies in the folder of the logs or of the store, which tools cannot see";
                Some(self.at(case, Error::invalid(why, "give --logs a folder of its own")))
            }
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

/// Whether the step is one that cannot do without the project's commands.
fn runs_commands(step: &Step) -> bool {
    !step.optional && step.tool.as_deref().is_some_and(|tool| PROJECT_TOOLS.contains(&tool) || tool == RUN_COMMAND)
}
