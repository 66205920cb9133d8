//! Every child has a process group of its own, which ends with the child, and with this process however that ends.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use guildhall_tools::ToolContext;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use parking_lot::Mutex;

use super::Launch;

/// How long a process has to leave by itself.
const GRACE: Duration = Duration::from_secs(2);

/// Its arguments are the paths that a sandboxed command may not create. Such a command dies with this process by itself,
/// which may take a moment, so they are looked for twice.
const WATCHDOG: &str = r#"trap '' HUP INT TERM; read _
    tidy() { for path; do if [ -e "$path" ] || [ -L "$path" ]; then mv -- "$path" "$path.refused-$$"; fi; done; }
    if [ $# -gt 0 ]; then kill -s TERM 0; tidy "$@"; sleep 1; tidy "$@"; fi
    kill -s KILL 0"#;

#[derive(Clone, Default)]
pub struct Children(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// The live groups, each with the call that it serves, unless it is a server.
    groups: BTreeMap<Pid, Option<ToolContext>>,
    is_stopping: bool,
    is_closed: bool,
}

impl Children {
    /// A child that serves one `call` has no input. A failure means that nothing was started.
    pub fn spawn(&self, launch: &Launch, call: Option<&ToolContext>) -> Result<Child, String> {
        launch.check_program()?;
        let Launch { program, args, env, folder, is_bubblewrap, forbidden } = launch;
        let path = if program.contains('/') { folder.join(program) } else { program.into() };
        let mut command = tokio::process::Command::new(path);
        command.args(args).env_clear().envs(env).current_dir(folder);
        command.stdin(if call.is_some() { Stdio::null() } else { Stdio::piped() });
        let mut state = self.0.lock();
        if state.is_closed {
            return Err("the runtime has shut down".into());
        }
        let unstarted = |error: io::Error| format!("cannot start `{program}`: {error}");
        let (watchdog, group) = start_watchdog(forbidden).map_err(unstarted)?;
        command.process_group(group.as_raw()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process = command.spawn().map_err(unstarted)?;
        state.groups.insert(group, call.cloned());
        Ok(Child { process, group, is_bubblewrap: *is_bubblewrap, _watchdog: watchdog, children: self.clone() })
    }

    /// From now on a halt is a clean stop, which lets a command finish. A command that was halted before is killed.
    pub fn let_finish(&self) {
        let mut state = self.0.lock();
        if !std::mem::replace(&mut state.is_stopping, true) {
            let is_halted = |call: &ToolContext| call.halted().now_or_never().is_some();
            let halted = state.groups.extract_if(.., |_, call| call.as_ref().is_some_and(is_halted));
            halted.for_each(|(group, _)| signal(group, Signal::SIGKILL));
        }
    }

    pub fn is_stopping(&self) -> bool {
        self.0.lock().is_stopping
    }

    /// Nothing starts after this.
    pub fn kill_all(&self) {
        let mut state = self.0.lock();
        state.is_closed = true;
        std::mem::take(&mut state.groups).into_keys().for_each(|group| signal(group, Signal::SIGKILL));
    }
}

/// Starts the leader of a new process group. It waits on a pipe that only this process holds open, and kills its group
/// when that closes, so not even `kill -9` leaves a command behind.
fn start_watchdog(forbidden: &[PathBuf]) -> io::Result<(tokio::process::Child, Pid)> {
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", WATCHDOG, "sh"]).args(forbidden).env_clear().current_dir("/").process_group(0);
    let watchdog = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let group = watchdog.id().ok_or_else(|| io::Error::other("it has no process id"))?;
    Ok((watchdog, Pid::from_raw(group.cast_signed())))
}

/// Dropping it kills its group.
pub struct Child {
    pub process: tokio::process::Child,
    group: Pid,
    is_bubblewrap: bool,
    _watchdog: tokio::process::Child,
    children: Children,
}

impl Child {
    /// Waits for the program, and ends what it left behind. `None` if it did not end by itself.
    pub async fn wait(&mut self) -> Option<ExitStatus> {
        let status = self.process.wait().await.ok();
        let was_left_alone = self.kill();
        status.filter(|_| was_left_alone)
    }

    /// The same, if it ends within a moment.
    pub async fn wait_briefly(&mut self) -> Option<ExitStatus> {
        tokio::time::timeout(GRACE, self.wait()).await.ok().flatten()
    }

    /// Asks the group to end, so that it can clean up, and then makes it.
    pub async fn terminate(&mut self) {
        for request in [Signal::SIGTERM, Signal::SIGKILL] {
            if self.children.0.lock().groups.contains_key(&self.group) {
                signal(self.sandboxed_group().unwrap_or(self.group), request);
                self.wait_briefly().await;
            }
        }
        self.kill();
    }

    /// The group of bubblewrap's only child. A signal to bubblewrap itself would kill all of them with no warning.
    fn sandboxed_group(&self) -> Option<Pid> {
        let id = self.process.id().filter(|_| self.is_bubblewrap)?;
        let child = std::fs::read_to_string(format!("/proc/{id}/task/{id}/children")).ok()?;
        child.trim().parse().ok().map(Pid::from_raw)
    }

    /// Only once, because the group's id is free afterwards. Returns whether this was the first time.
    fn kill(&self) -> bool {
        let listed = self.children.0.lock().groups.remove(&self.group);
        listed.inspect(|_| signal(self.group, Signal::SIGKILL)).is_some()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

fn signal(group: Pid, signal: Signal) {
    // It fails if the group is empty already.
    let _ = killpg(group, signal);
}
