//! The API server whose verdict is wanted.

use std::fmt;
use std::str::FromStr;

use podwright_document::Quoted;

/// A Kubernetes release and its feature gates. The default is the newest release as it ships.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target {
    /// The release.
    pub version: Version,
    /// The gates that differ from the release's defaults.
    pub gates: FeatureGates,
}

/// A supported Kubernetes release, parsed from `1.34` or `v1.34.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u8);

/// Gate settings, parsed from `A=true,B=false` as the server's `--feature-gates` are.
///
/// Gates that have no bearing on a verdict are accepted, so that a server's flag can be copied whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FeatureGates(Vec<(Gate, bool)>);

/// Why text is not a [`Version`] or [`FeatureGates`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    /// Not a release that the table covers.
    #[error("{} is not a Kubernetes version from {} to {}", Quoted(.0), Version::OLDEST, Version::NEWEST)]
    Version(String),
    /// Not `NAME=true` or `NAME=false`.
    #[error("{} is not of the form `NAME=true` or `NAME=false`", Quoted(.0))]
    Setting(String),
    /// Nearly the name of a gate.
    #[error("there is no feature gate {}; did you mean `{}`?", Quoted(.0), .1.name())]
    Misspelt(String, Gate),
    /// A setting that stands for many gates.
    #[error("`{0}` is not supported; name each gate")]
    Group(String),
}

macro_rules! gates {
    ($($name:ident: $on_from:expr,)*) => {
        /// A feature gate that changes the verdict on a create.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Gate {
            $(#[doc = concat!("`", stringify!($name), "`.")] $name,)*
        }

        impl Gate {
            /// Every gate.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The name that the server knows it by.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            /// The first release in which it is on by default.
            pub fn on_from(self) -> Option<Version> {
                match self { $(Self::$name => $on_from,)* }.map(Version)
            }
        }
    };
}

macro_rules! changes {
    ($($name:ident: $minor:literal $description:literal,)*) => {
        /// A change to the verdict on a create that came without a feature gate.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Change {
            $(#[doc = $description] $name,)*
        }

        impl Change {
            /// The first release that has it.
            pub const fn since(self) -> Version {
                Version(match self { $(Self::$name => $minor,)* })
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/gates.rs"));

impl Target {
    /// Whether the server has `gate` on.
    pub fn enabled(&self, gate: Gate) -> bool {
        let setting = self.gates.0.iter().rfind(|(other, _)| *other == gate);
        setting.map_or_else(|| gate.on_from().is_some_and(|first| first <= self.version), |&(_, on)| on)
    }
}

impl From<Version> for Target {
    fn from(version: Version) -> Self {
        Self { version, gates: FeatureGates::default() }
    }
}

impl Version {
    /// The oldest supported release.
    pub const OLDEST: Self = Self(32);
    /// The newest supported release.
    pub const NEWEST: Self = Self(37);

    /// The 34 of 1.34.
    pub const fn minor(self) -> u8 {
        self.0
    }
}

impl Default for Version {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

impl FromStr for Version {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        let minor = text
            .trim_start_matches('v')
            .strip_prefix("1.")
            .and_then(|rest| rest.split('.').next()?.parse().ok());
        let supported = minor.map(Self).filter(|version| (Self::OLDEST..=Self::NEWEST).contains(version));
        supported.ok_or_else(|| TargetError::Version(text.into()))
    }
}

impl FromStr for FeatureGates {
    type Err = TargetError;

    fn from_str(text: &str) -> Result<Self, TargetError> {
        let settings = text.split(',').map(str::trim).filter(|setting| !setting.is_empty());
        settings.filter_map(|setting| parse_setting(setting).transpose()).collect::<Result<_, _>>().map(Self)
    }
}

fn parse_setting(setting: &str) -> Result<Option<(Gate, bool)>, TargetError> {
    let malformed = || TargetError::Setting(setting.into());
    let (name, value) = setting.split_once('=').ok_or_else(malformed)?;
    let on = match value.trim() {
        "true" | "True" | "TRUE" | "t" | "T" | "1" => true,
        "false" | "False" | "FALSE" | "f" | "F" | "0" => false,
        _ => return Err(malformed()),
    };
    let name = name.trim().trim_start_matches("kube:");
    let is_slip_for =
        |gate: &&Gate| strsim::osa_distance(&gate.name().to_lowercase(), &name.to_lowercase()) <= 1;
    match Gate::ALL.iter().find(|gate| gate.name() == name).or_else(|| Gate::ALL.iter().find(is_slip_for)) {
        Some(&gate) if gate.name() == name => Ok(Some((gate, on))),
        Some(&gate) => Err(TargetError::Misspelt(name.into(), gate)),
        None if matches!(name, "AllAlpha" | "AllBeta") => Err(TargetError::Group(name.into())),
        None => Ok(None),
    }
}

impl FromIterator<(Gate, bool)> for FeatureGates {
    fn from_iter<I: IntoIterator<Item = (Gate, bool)>>(settings: I) -> Self {
        Self(settings.into_iter().collect())
    }
}
