//! Containers' logs: each line once, with secrets masked.

mod follow;
mod mask;
mod seen;
mod transcript;

pub(crate) use mask::Mask;
pub(crate) use transcript::Transcript;
