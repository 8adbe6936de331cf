//! What the commands share: reading their input, writing their output and choosing an exit status.

#![allow(dead_code, reason = "the commands that use these are still to come")]

pub(crate) mod exit;
pub(crate) mod finding_json;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod profile;
pub(crate) mod target;
