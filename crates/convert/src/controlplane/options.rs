//! What a caller can choose.

use std::fmt;
use std::str::FromStr;

use super::Protocol;

/// The choices that the input does not make.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The GVC that links name.
    pub gvc: Gvc,
    /// The protocol of every container port, in place of the one that is inferred.
    pub protocol: Option<Protocol>,
    /// How a workload without a volume set gets its type.
    pub workload_type: WorkloadType,
}

/// How a workload that is neither `stateful` nor `cron` gets its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WorkloadType {
    /// Always `standard`.
    #[default]
    Standard,
    /// `serverless` if each container has one port and no gRPC probe, and there are no rollout options.
    Auto,
}

/// The name of a GVC, the platform's group of workloads. The default is the placeholder `{{GVC}}`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gvc(Option<String>);

/// The text cannot be one step of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a GVC's name has no slashes, spaces or control characters")]
pub struct GvcError;

/// Empty text, as of a variable that is set to nothing, gives the default.
impl FromStr for Gvc {
    type Err = GvcError;

    fn from_str(name: &str) -> Result<Self, GvcError> {
        if name.contains(|c: char| c == '/' || c.is_whitespace() || c.is_control()) {
            return Err(GvcError);
        }
        Ok(Self((!name.is_empty()).then(|| name.to_owned())))
    }
}

impl fmt::Display for Gvc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_deref().unwrap_or("{{GVC}}"))
    }
}
