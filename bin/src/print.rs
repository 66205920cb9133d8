//! The two output streams. What a model or a tool wrote never reaches a terminal as a control sequence.

use std::io::{self, IsTerminal, Write};

use console::style;
use guildhall::{Error, ErrorKind};
pub use guildhall_protocol::text::harmless;
use serde::Serialize;

use crate::Exit;
use crate::args::Global;

/// A result, with one line end. In a pipe it is exactly what was stored.
pub fn out(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    let text = text.strip_suffix('\n').unwrap_or(text);
    let written =
        if stdout.is_terminal() { writeln!(stdout, "{}", harmless(text)) } else { writeln!(stdout, "{text}") };
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            ErrorKind::Store,
            format!("cannot write the output: {error}"),
            "check where it goes; the store is unharmed",
        )),
        _ => Ok(()),
    }
}

pub fn json(value: &impl Serialize) -> Result<(), Error> {
    out(&serde_json::to_string_pretty(value).unwrap_or_default())
}

/// Prints a command's result: `value` with `--json`, and otherwise the text that `render` makes of it.
pub fn result<T: Serialize>(global: &Global, value: &T, render: impl FnOnce(&T) -> String) -> Result<Exit, Error> {
    if global.json {
        json(value)?;
    } else {
        out(&render(value))?;
    }
    Ok(Exit::Done)
}

pub fn note(text: &str) {
    styled_note(&harmless(text));
}

/// For text that is harmless already.
pub fn styled_note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// The one place that reports a fault, and picks its exit status.
pub fn error(error: &Error) -> Exit {
    let label = match error.kind() {
        ErrorKind::NeedsHuman | ErrorKind::Unfinished => style("waiting:").yellow(),
        _ => style("error:").red(),
    };
    styled_note(&format!("{} {}", label.bold().for_stderr(), harmless(error.message())));
    styled_note(&format!("{} {}", style("next:").bold().for_stderr(), harmless(error.hint())));
    error.into()
}

/// Stdout, for a result that is too large to hold. As in [`out`], a reader may leave early.
#[derive(Default)]
pub struct Stream {
    is_unread: bool,
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stdout = io::stdout().lock();
        let shown = stdout.is_terminal().then(|| harmless(&String::from_utf8_lossy(bytes)));
        let written =
            if self.is_unread { Ok(()) } else { stdout.write_all(shown.as_ref().map_or(bytes, String::as_bytes)) };
        self.is_unread |= written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        if self.is_unread { Ok(bytes.len()) } else { written.map(|()| bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.is_unread { Ok(()) } else { io::stdout().flush() }
    }
}
