//! The sandbox on macOS: `sandbox-exec`. It has not been run on a Mac.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Access, View};
use crate::programs::Launch;

const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// Of two rules for one path, the later holds.
const START: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (subpath "/dev") (subpath "/private/var/db/timezone") (subpath "/private/var/select"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network* (remote ip) (local ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
"#;

pub fn probe() -> Result<PathBuf, String> {
    let trial =
        Command::new(PROGRAM).args(["-p", "(version 1)(allow default)", "/usr/bin/true"]).stdin(Stdio::null()).output();
    if trial.is_ok_and(|ran| ran.status.success()) {
        Ok(PROGRAM.into())
    } else {
        Err("sandbox-exec cannot run here".into())
    }
}

/// There are no private mounts, so `scratch` serves as the temporary folder. Paths are parameters, which need no
/// quoting.
pub fn wrap(program: &Path, mut launch: Launch, view: &View, scratch: &Path) -> io::Result<Launch> {
    let scratch = scratch.canonicalize()?;
    let mut profile = START.to_owned();
    let mut args = Vec::<OsString>::new();
    profile += if view.has_network { NETWORK } else { "" };
    for (number, (path, access)) in view.rules.iter().chain([(&scratch, &Access::Write)]).enumerate() {
        let within = format!("(subpath (param \"P{number}\"))");
        let itself = format!("(literal (param \"P{number}\"))");
        profile += &match access {
            Access::Read => format!("(allow file-read* {within})\n(deny file-write* {within})\n"),
            Access::Write => format!("(allow file-read* file-write* {within})\n(deny file-write-unlink {itself})\n"),
            Access::Scratch => continue,
            Access::Hidden | Access::HiddenFromGitToo | Access::Replaced(_) => {
                format!("(deny file-read-data file-write* {within})\n")
            }
        };
        args.extend(["-D".into(), [format!("P{number}=").as_ref(), path.as_os_str()].into_iter().collect()]);
    }
    args.extend(["-p".into(), profile.into(), "--".into(), launch.program.clone().into()]);
    args.append(&mut launch.args);
    launch.env.insert("TMPDIR".into(), scratch.to_string_lossy().into());
    Ok(Launch { program: program.to_string_lossy().into(), args, ..launch })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_denies_by_default_and_has_each_exception_behind_its_folder() {
        let mut view = View::new(false);
        let rules = [("/w/\"x\".key", Access::Hidden), ("/w", Access::Write)];
        view.rules.extend(rules.map(|(path, access)| (path.into(), access)));
        let launch = Launch::new("make", ["test"], Default::default(), "/w".into());
        let args = wrap(Path::new(PROGRAM), launch, &view, &std::env::temp_dir()).unwrap().args;
        let line = args.join(" ".as_ref()).into_string().unwrap();
        assert!(line.starts_with("-D P0=/w -D P1=/w/\"x\".key ") && line.ends_with("-- make test"), "{line}");
        let place = |rule: &str| line.find(rule).expect(rule);
        assert!(place("(deny default)") < place("(allow file-read* file-write* (subpath (param \"P0\")))"));
        assert!(place("\"P0\"") < place("(deny file-read-data file-write* (subpath (param \"P1\")))"));
        assert!(!line.contains("network"));
    }
}
