//! Packs: scenario files, the configuration that they need, and sample data.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use guildhall_protocol::Error;

use crate::settings::Config;
use crate::suggest::did_you_mean;

macro_rules! scenarios {
    ($pack:literal: $($name:ident)*) => {
        &[$((stringify!($name), include_str!(concat!("../../packs/", $pack, "/scenarios/", stringify!($name), ".toml")))),*]
    };
}

struct Pack {
    name: &'static str,
    /// The zone of its sample data and its schedules.
    time_zone: &'static str,
    tables: &'static str,
    sample: &'static str,
    scenarios: &'static [(&'static str, &'static str)],
}

const PACKS: [Pack; 1] = [Pack {
    name: "grocer",
    time_zone: "Asia/Shanghai",
    tables: include_str!("../../packs/grocer/guildhall.toml"),
    sample: include_str!("../../packs/grocer/sample.sql"),
    scenarios: scenarios!("grocer":
        batch_video bundle_meal community_daily competitor_monitor customer_service daily_report evening_clearance
        food_safety_response fresh_daily knowledge_faq last_stock_push leader_pack live_script loss_report
        member_daily member_touch multi_channel_listing new_store_launch overnight_loss seasonal_campaign
        sell_by_prompt staff_training store_clearance_script supply_plan trust_content trust_matrix ugc_remake
        weather_alert weekly_campaign
    ),
}];

impl Config {
    /// Installs a pack beside the configuration `file`, which begins as `starter` if there is none. It replaces no
    /// file, so it can be run again. Returns what it wrote, and what it found there already.
    #[doc(hidden)]
    pub fn install_pack(file: &Path, starter: &str, name: &str) -> Result<(Vec<PathBuf>, Vec<PathBuf>), Error> {
        let pack = PACKS.iter().find(|pack| pack.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            Error::invalid(format!("there is no pack `{name}`"), did_you_mean(name, PACKS.iter().map(|pack| pack.name)))
        })?;
        let mut old = if file.exists() { Self::load(file)? } else { Self::parse(starter)? };
        old.file = Some(file.into());
        let has_tables = old.databases.contains_key(pack.name);
        if !has_tables {
            check_room(&old, file, pack)?;
        }
        let mut written = Vec::new();
        let mut kept = Vec::new();
        let mut note = |path: PathBuf, result: io::Result<()>| {
            match result {
                Ok(()) => written.push(path),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists && path.is_file() => kept.push(path),
                Err(error) => {
                    return Err(Error::invalid(
                        format!("cannot write {}: {error}", path.display()),
                        "mend that, and run this again",
                    ));
                }
            }
            Ok(())
        };
        let folder = old.path(old.folders.first_for_scenarios());
        for (name, text) in pack.scenarios {
            let path = folder.join(format!("{name}.toml"));
            let made =
                fs::create_dir_all(&folder).and_then(|()| fs::File::create_new(&path)?.write_all(text.as_bytes()));
            note(path, made)?;
        }
        let database = old.path(Path::new(&format!("{}.db", pack.name)));
        note(
            database.clone(),
            std::path::absolute(database).and_then(|path| guildhall_tools::create_database(&path, pack.sample)),
        )?;
        let append = || {
            let own = if file.exists() { fs::read_to_string(file)? } else { starter.into() };
            // A zone would move the times of the schedules that the file has already.
            let sets_zone = old.time_zone.is_none() && old.schedules.is_empty();
            let own = if sets_zone { with_time_zone(&own, pack.time_zone) } else { own };
            // The text only grows, so nothing is cut off first.
            let mut file = fs::File::options().create(true).write(true).truncate(false).open(file)?;
            file.write_all(format!("{own}\n{}", pack.tables).as_bytes())
        };
        note(file.into(), if has_tables { Err(io::ErrorKind::AlreadyExists.into()) } else { append() })?;
        Ok((written, kept))
    }
}

/// A key of the whole configuration must stand above the first table, so it goes behind the opening comments.
fn with_time_zone(text: &str, zone: &str) -> String {
    let is_comment = |line: &&str| line.trim_start_matches('\u{feff}').starts_with('#') && line.ends_with('\n');
    let comments: usize = text.split_inclusive('\n').take_while(is_comment).map(str::len).sum();
    let (head, rest) = text.split_at(comments.max(text.len() - text.trim_start_matches('\u{feff}').len()));
    format!(
        "{head}\n# The zone of the schedules, and of the day that it is for a task.\ntime_zone = \"{zone}\"\n{rest}"
    )
}

/// Appending must leave the file sound.
fn check_room(old: &Config, file: &Path, pack: &Pack) -> Result<(), Error> {
    let refuse = |why: String, hint: &str| {
        Err(Error::invalid(format!("{} {why}", file.display()), format!("{hint}; nothing was written")))
    };
    if fs::read(file).is_ok_and(|bytes| str::from_utf8(&bytes).is_err()) {
        return refuse("is not UTF-8".into(), "save it as that");
    }
    let [had, added] = [old.source.as_str(), pack.tables].map(|text| text.parse::<toml::Table>().unwrap_or_default());
    let names = added
        .iter()
        .flat_map(|(kind, tables)| tables.as_table().into_iter().flatten().map(move |(name, _)| (kind, name)));
    if let Some((kind, name)) =
        names.into_iter().find(|(kind, name)| had.get(*kind).is_some_and(|own| own.get(*name).is_some()))
    {
        return refuse(
            format!("has [{kind}.{name}], and so has the pack"),
            "rename yours, or install the pack in another folder",
        );
    }
    match Config::parse(&format!("{}\n{}", old.source, pack.tables)) {
        Ok(_) => Ok(()),
        Err(error) => {
            refuse(format!("cannot take the pack's tables ({})", error.message()), "install the pack in another folder")
        }
    }
}
