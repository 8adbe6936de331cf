//! Composes a user's pod template with what a platform owns.

pub mod merge;
