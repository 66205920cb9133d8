//! Roles from the agent files of Claude Code, opencode and the agency-agents collection.

use std::path::{Path, PathBuf};

use guildhall_protocol::{Error, same_name};
use serde_json::Value;

use super::folders;
use super::front_matter::Document;
use super::listing::AgentInfo;
use super::roles::RoleSpec;

const WRITES: &[&str] = &["write_file", "edit_file", "delete_file"];

pub struct AgentFile {
    /// The name in the header, which may differ from the file's.
    title: Option<String>,
    pub path: PathBuf,
    pub spec: RoleSpec,
}

#[derive(Default)]
pub struct AgentFiles {
    pub files: Vec<AgentFile>,
    pub warnings: Vec<Error>,
}

impl AgentFiles {
    pub fn load(paths: Vec<PathBuf>) -> Self {
        let mut all = Self::default();
        for path in paths {
            match read(&path) {
                Ok(file) => all.files.extend(file),
                Err(warning) => all.warnings.push(warning),
            }
        }
        all
    }

    /// Finds an agent by its file's name, or else by the name in its header.
    pub fn find(&self, name: &str) -> Option<&AgentFile> {
        let by_title =
            || self.files.iter().find(|file| file.title.as_ref().is_some_and(|title| same_name(title, name)));
        self.files.iter().find(|file| same_name(&folders::stem(&file.path), name)).or_else(by_title)
    }

    pub fn listed(&self) -> Vec<AgentInfo> {
        let info = |file: &AgentFile| AgentInfo {
            name: folders::stem(&file.path),
            description: file.spec.description.clone().unwrap_or_default(),
            path: file.path.display().to_string(),
        };
        self.files.iter().map(info).collect()
    }
}

/// `None` for one that is switched off, and for the READMEs that collections hold.
fn read(path: &Path) -> Result<Option<AgentFile>, Error> {
    let faulty = |fault: &str| {
        let hint = "give it a `description:` between two lines of `---`, and its prompt below";
        Error::config(format!("the agent file {} is left out: {fault}", path.display()), hint)
    };
    let document = Document::parse(&folders::read(path)?).map_err(faulty)?;
    let Some(document) = document.filter(|document| document.get("disable") != true) else { return Ok(None) };
    let is_unread = |key| document.get(key).as_str().is_some_and(|text| text.contains(": "));
    if ["tools", "permission"].into_iter().any(is_unread) {
        return Err(faulty("its `tools` or `permission` is no YAML, so what it forbids is not known"));
    }
    let tables = ["tools", "permission"].into_iter().filter_map(|key| document.get(key).as_object()).flatten();
    let (off, on): (Vec<_>, Vec<_>) =
        tables.partition(|(_, how)| **how == false || *how == "deny" || how["*"] == "deny");
    let is_closed = document.get("permission") == "deny" || off.iter().any(|(name, _)| *name == "*");
    let names = |entries: Vec<(&String, &Value)>| {
        entries.into_iter().map(|(name, _)| name.clone()).filter(|name| name != "*").collect::<Vec<_>>()
    };
    let denied = [names(off), document.list("disallowedtools").unwrap_or_default()].concat();
    let allowed = document.list("tools").or(is_closed.then(|| names(on)));
    let ours = |names: Vec<String>| names.iter().flat_map(|name| our_tools(name)).collect();
    let spec = RoleSpec {
        description: Some(document.text("description").ok_or_else(|| faulty("it has no description"))?),
        model: document.text("model"),
        temperature: document.get("temperature").as_f64().filter(|temperature| *temperature >= 0.0),
        tools: allowed.map(ours),
        without_tools: ours(denied),
        skills: document.list("skills").unwrap_or_default(),
        read_only: document.get("permissionmode") == "plan",
        prompt: Some(document.body.replace(|sign: char| sign.is_control() && !sign.is_whitespace(), ""))
            .filter(|prompt| !prompt.is_empty()),
        ..RoleSpec::default()
    };
    Ok(Some(AgentFile { title: document.text("name"), path: path.into(), spec }))
}

/// What another program's name for a tool stands for here.
fn our_tools(name: &str) -> Vec<String> {
    let known: &[&str] = match name.to_lowercase().as_str() {
        "read" => &["read_file"],
        "grep" => &["grep"],
        "glob" | "ls" | "list" => &["list_files"],
        "write" | "edit" | "multiedit" | "patch" => WRITES,
        "bash" => &["run_command"],
        "webfetch" => &["fetch_url"],
        "websearch" => &["web_search"],
        "skill" => &["load_skill"],
        "askuserquestion" | "question" => &["ask_human"],
        _ => match name.strip_prefix("mcp__") {
            Some(server) if !server.contains("__") => return vec![format!("{server}__*")],
            tool => &[tool.unwrap_or(name)],
        },
    };
    known.iter().map(|name| (*name).into()).collect()
}
