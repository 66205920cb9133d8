//! Logs, on stderr. Only the daemon has them unasked.

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::writer::BoxMakeWriter;

use crate::args::{Cli, LogFormat};
use crate::commands::{Command, hosting};

const DAEMON_FILTER: &str = "warn,guildhall=info,guildhall_agents=warn";
/// Past this, lines are dropped: a log that nobody reads must not hold tasks up.
const BUFFERED_LINES: usize = 16_384;

/// Dropping the guard writes what is left.
pub fn start(cli: &Cli) -> Option<WorkerGuard> {
    let (usual_filter, format, writer, guard) = match cli.command {
        Command::Hosting(hosting::Command::Serve { log_format, .. }) => {
            let (writer, guard) =
                NonBlockingBuilder::default().buffered_lines_limit(BUFFERED_LINES).finish(std::io::stderr());
            (
                DAEMON_FILTER,
                log_format.or(cli.global.json.then_some(LogFormat::Json)),
                BoxMakeWriter::new(writer),
                Some(guard),
            )
        }
        _ => ("off", None, BoxMakeWriter::new(std::io::stderr), None),
    };
    let filter = EnvFilter::try_from_env("GUILDHALL_LOG").unwrap_or_else(|_| EnvFilter::new(usual_filter));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer);
    match format {
        Some(LogFormat::Json) => logs.json().flatten_event(true).init(),
        _ => logs.with_ansi(console::colors_enabled_stderr()).init(),
    }
    guard
}
