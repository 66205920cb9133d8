//! `guildhall init`.

use std::io::{self, Write};
use std::path::Path;

use guildhall::{Config, Error};
use guildhall_protocol::text::some;
use serde_json::json;

use crate::args::{Assistant, Global};
use crate::files::usage;
use crate::setup::{CONFIG_FILE, model_from_environment};
use crate::{Exit, print};

pub fn run(global: &Global, pack: Option<&str>) -> Result<Exit, Error> {
    let path = global.config.as_deref().unwrap_or(Path::new(CONFIG_FILE));
    // A sandbox keeps the name with an empty folder, which a crash leaves behind.
    let _ = std::fs::remove_dir(CONFIG_FILE);
    let model = global.model.clone().or_else(model_from_environment).unwrap_or_else(Config::example_model);
    let providers: Vec<&str> = Config::built_in_providers().map(|(name, _)| name).collect();
    let starter = include_str!("starter.toml").replace("@PROVIDERS@", &providers.join(", "));
    // A JSON string is a TOML string too.
    let starter = starter.replace("\"@MODEL@\"", &json!(model).to_string());
    if let Some(pack) = pack {
        return install(global, path, &starter, pack);
    }
    std::fs::File::create_new(path).and_then(|mut file| file.write_all(starter.as_bytes())).map_err(
        |error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                usage(format!("{} exists already", path.display()), "edit it, or name another with --config")
            }
            _ => usage(format!("cannot write {}: {error}", path.display()), "check the folder"),
        },
    )?;
    if global.json {
        print::json(&json!({"path": path.to_string_lossy()}))?;
    }
    print::note(&format!("Wrote {}, with the model {model}. `guildhall doctor` checks it.", path.display()));
    Ok(Exit::Done)
}

pub fn for_assistant(global: &Global, assistant: Assistant) -> Result<Exit, Error> {
    let skills = match assistant {
        Assistant::Claude => ".claude/skills",
        Assistant::Codex => ".agents/skills",
        Assistant::Trae => ".trae/skills",
    };
    let folder = Path::new(skills).join("guildhall-roundtable");
    let entry = include_str!("assistant_entry.md");
    let path = folder.join("SKILL.md");
    if std::fs::read(&path).is_ok_and(|found| found != entry.as_bytes()) {
        return Err(usage(
            format!("{} exists, with other content", path.display()),
            "keep it, or delete it and run this again",
        ));
    }
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(&path, entry))
        .map_err(|error| usage(format!("cannot write {}: {error}", path.display()), "check the folder"))?;
    if global.json {
        print::json(&json!({"path": path.to_string_lossy()}))?;
    }
    print::note(&format!("Wrote {}. Ask the assistant for a roundtable on a requirement.", path.display()));
    Ok(Exit::Done)
}

fn install(global: &Global, path: &Path, starter: &str, pack: &str) -> Result<Exit, Error> {
    let (written, kept) = Config::install_pack(path, starter, pack)?;
    if global.json {
        print::json(&json!({"path": path.to_string_lossy(), "written": written, "kept": kept}))?;
    }
    let kept = if kept.is_empty() { String::new() } else { format!(", and left {} as they were", kept.len()) };
    print::note(&format!(
        "Wrote {}{kept}: the pack's scenarios, its sample database, and its tools, channels and schedules in {}.\n\
         `guildhall scenarios` lists them, and `guildhall run --scenario NAME --sample` tries one.",
        some(written.len() as f64, "file"),
        path.display()
    ));
    Ok(Exit::Done)
}
