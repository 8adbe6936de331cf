//! The options that say which API server to answer as.

use podwright::check::{Checker, FeatureGates, Target, Version};

// Flatten this into any command that checks objects.
#[derive(Debug, clap::Args)]
pub(crate) struct TargetArgs {
    /// The Kubernetes release to check for, from 1.32 [default: the newest]
    #[arg(short = 'k', long, value_name = "VERSION")]
    kubernetes_version: Option<Version>,

    /// Feature gates, as the API server takes them
    #[arg(long, value_name = "NAME=BOOL,...")]
    feature_gates: Option<FeatureGates>,
}

impl TargetArgs {
    pub(crate) fn target(&self) -> Target {
        self.or(Target::default())
    }

    pub(crate) fn checker(&self) -> Checker {
        Checker::new(self.target())
    }

    /// The target, with `fallback` for what the user did not give.
    pub(crate) fn or(&self, fallback: Target) -> Target {
        Target {
            version: self.kubernetes_version.unwrap_or(fallback.version),
            gates: self.feature_gates.clone().unwrap_or(fallback.gates),
        }
    }
}
