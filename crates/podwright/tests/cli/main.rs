//! Tests that run the binary as a user does. They share one executable, so that it is linked once.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod check;
#[cfg(feature = "cluster")]
mod cluster;
mod compose;
mod custom;
mod docs;
mod export;
mod import;
mod kinds;
mod reference;
mod sturdiness;
mod support;
mod workloads;
mod yuanrong;
