use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why a document cannot be used. The message reads on from "cannot read FILE: ".
#[derive(Clone, Debug, thiserror::Error)]
pub struct Error {
    subject: Subject,
    message: String,
}

/// The code that finds a fault serves many formats, so the format's name is added on the error's way out.
#[derive(Clone, Copy, Debug)]
enum Subject {
    /// The message is a whole sentence.
    InMessage,
    /// The message reads on from "it".
    Unnamed,
    /// The message reads on from a name such as "Word file".
    Format(&'static str),
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { subject: Subject::InMessage, message: message.into() }
    }

    /// `predicate` says what is wrong with the file and what to ask for, as in "has no columns; ask for a fresh copy".
    /// It does not name the format.
    pub(crate) fn fault(predicate: impl Into<String>) -> Self {
        Self { subject: Subject::Unnamed, message: predicate.into() }
    }

    pub(crate) fn damaged(cause: impl fmt::Display) -> Self {
        Self::fault(format!("is damaged ({cause:.200}); ask for a fresh copy", cause = cause.to_string()))
    }

    pub(crate) fn too_large(cause: impl fmt::Display) -> Self {
        Self::fault(format!("is too large ({cause}); ask for it in smaller parts"))
    }

    #[cfg(any(feature = "ooxml", feature = "parquet", feature = "pdf"))]
    pub(crate) fn encrypted() -> Self {
        Self::fault("is encrypted; ask for a copy without a password")
    }

    pub(crate) fn panicked() -> Self {
        Self::damaged("the parser gave up")
    }

    #[cfg(not(feature = "ooxml"))]
    pub(crate) fn no_ooxml() -> Self {
        Self::new("this build has no support for Office files; turn on the cargo feature `ooxml` or `office`")
    }

    #[cfg(not(feature = "parquet"))]
    pub(crate) fn no_parquet() -> Self {
        Self::new("this build has no support for Parquet; turn on the cargo feature `parquet`")
    }

    /// Turns "it is damaged" into "the Word file is damaged". The first name stays, since it is the most exact.
    pub(crate) fn in_format(mut self, format: &'static str) -> Self {
        if let Subject::Unnamed = self.subject {
            self.subject = Subject::Format(format);
        }
        self
    }
}

/// Runs a parser so that a panic in it is only an error, and names the format in any error.
pub fn guarded<T>(format: &'static str, parse: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let outcome = catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| Err(Error::panicked()));
    outcome.map_err(|error| error.in_format(format))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject {
            Subject::InMessage => f.write_str(&self.message),
            Subject::Unnamed => write!(f, "it {}", self.message),
            Subject::Format(format) => write!(f, "the {format} {}", self.message),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_names_its_format_once() {
        let error = Error::damaged("it breaks off").in_format("XLS workbook").in_format("Office file");
        assert_eq!(error.to_string(), "the XLS workbook is damaged (it breaks off); ask for a fresh copy");
        assert_eq!(Error::new("it has no page 3").in_format("PDF").to_string(), "it has no page 3");
    }

    #[test]
    fn a_panic_names_its_format() {
        let error = guarded::<()>("PDF", || panic!("a parser's fault")).unwrap_err();
        assert_eq!(error.to_string(), "the PDF is damaged (the parser gave up); ask for a fresh copy");
    }
}
