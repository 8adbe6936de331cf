//! What the commands share: reading their input, writing their output and choosing an exit status.

#[cfg(feature = "cluster")]
pub(crate) mod cluster;
pub(crate) mod exit;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod profile;
#[cfg(feature = "cluster")]
pub(crate) mod signals;
pub(crate) mod target;
