//! The Pod Security Standards.

use crate::api::Workload;
use crate::context::Context;

/// A standard.
#[derive(Clone, Copy, Debug)]
pub enum Level {}

pub(crate) fn check(_level: Level, _workload: Workload<'_>, _cx: &mut Context<'_>) {}
