//! Converts between Kubernetes objects and other systems' formats.

pub mod controlplane;
pub mod yuanrong;
