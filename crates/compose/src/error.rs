//! Why a profile, parameter or template could not be used.

use std::path::PathBuf;
use std::{fmt, io};

use podwright_document::{Finding, has_errors, one_of};

/// Input that was refused, with everything that is wrong with it.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Refusal {
    /// The findings, of which at least one is an error.
    pub findings: Vec<Finding>,
}

/// Why [`Profile::load`](crate::Profile::load) failed.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The name is neither that of a built-in profile nor that of a readable file.
    #[error(
        "cannot read the profile {path:?}, which is not the built-in {}",
        one_of(crate::Profile::built_in_names())
    )]
    Unreadable {
        /// What was asked for.
        path: PathBuf,
        /// Why it could not be read.
        source: io::Error,
    },
    /// The file is not a valid profile.
    #[error(transparent)]
    Invalid(#[from] Refusal),
}

impl Refusal {
    /// The findings in reading order.
    ///
    /// # Errors
    ///
    /// With all of them, if any is an error.
    pub fn on_errors(mut findings: Vec<Finding>) -> Result<Vec<Finding>, Self> {
        Finding::sort(&mut findings);
        if has_errors(&findings) { Err(Self { findings }) } else { Ok(findings) }
    }
}

impl From<Finding> for Refusal {
    fn from(finding: Finding) -> Self {
        Self { findings: vec![finding] }
    }
}

/// One finding a line.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.findings.iter().map(Finding::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}
