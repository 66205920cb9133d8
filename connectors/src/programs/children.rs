//! Every child is the leader of a process group of its own, and the group ends with it.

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

/// How long a process has to leave by itself.
const GRACE: Duration = Duration::from_secs(2);

pub struct Launch {
    pub program: String,
    pub args: Vec<String>,
    /// The whole environment.
    pub env: BTreeMap<String, String>,
    pub folder: PathBuf,
}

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
        let Launch { program, args, env, folder } = launch;
        if !folder.is_dir() {
            return Err(format!("there is no folder {} to run `{program}` in", folder.display()));
        }
        let path = if program.contains('/') { folder.join(program) } else { program.into() };
        let mut command = tokio::process::Command::new(path);
        command.args(args).env_clear().envs(env).current_dir(folder).process_group(0);
        command.stdin(if call.is_some() { Stdio::null() } else { Stdio::piped() });
        let mut state = self.0.lock();
        if state.is_closed {
            return Err("the runtime has shut down".into());
        }
        let process =
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|error| match error.kind() {
                io::ErrorKind::NotFound if program.contains(' ') => {
                    format!("there is no program `{program}` (no shell splits it, so give each argument by itself)")
                }
                io::ErrorKind::NotFound => format!("there is no program `{program}`"),
                _ => format!("cannot start `{program}`: {error}"),
            })?;
        let group = Pid::from_raw(process.id().ok_or("the program has no process id")?.cast_signed());
        state.groups.insert(group, call.cloned());
        Ok(Child { process, group, children: self.clone() })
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

/// Dropping it kills its group.
pub struct Child {
    pub process: tokio::process::Child,
    group: Pid,
    children: Children,
}

impl Child {
    /// Waits for the leader, and ends what it left behind. `None` if it did not end by itself.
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
        if self.children.0.lock().groups.contains_key(&self.group) {
            signal(self.group, Signal::SIGTERM);
            self.wait_briefly().await;
            self.kill();
        }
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
