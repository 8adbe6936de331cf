//! Exit statuses.

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use podwright::compose::Refusal;
use podwright::document::{Finding, has_errors};

use super::output;

/// The input has errors.
pub(crate) const INVALID: u8 = 1;
/// Bad usage, an unreadable path or nothing to read.
pub(crate) const UNUSABLE: u8 = 2;
/// What a shell reports for a program that SIGPIPE ended. The verdict is unknown, so it must not be 0.
const CLOSED_PIPE: u8 = 141;

/// Success, unless one of the findings is an error.
pub(crate) fn for_findings(findings: &[Finding]) -> ExitCode {
    if has_errors(findings) { INVALID.into() } else { ExitCode::SUCCESS }
}

/// Reports what stopped a command. A reader that has gone away, such as `head`, needs no report.
pub(crate) fn after(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return CLOSED_PIPE.into();
    }
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        output::print_findings(&refusal.findings);
        return INVALID.into();
    }
    output::print_error(error);
    UNUSABLE.into()
}
