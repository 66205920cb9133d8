//! The two output streams. What a model or a tool wrote never reaches a terminal as a control sequence.

use std::io::{self, IsTerminal, Write};

use console::style;
use guildhall::{Error, ErrorKind};
pub use guildhall_protocol::harmless;
use serde::Serialize;

use crate::Exit;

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
