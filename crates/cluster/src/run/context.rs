//! What every part of a run has at hand.

use podwright_document::Node;

use super::{Output, RunError, RunOptions};
use crate::Cluster;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) options: &'a RunOptions,
    pub(super) output: &'a Output<'a>,
}

impl Context<'_> {
    pub(super) fn renew_nonces(self, _: &mut Node) {}
    pub(super) fn verify(self, _: &Node, _: &Node) -> Result<(), RunError> {
        Ok(())
    }
    pub(super) fn verify_pod_of_job(self, _: &Node, _: &Node, _: &Node) -> Result<(), RunError> {
        Ok(())
    }
}
