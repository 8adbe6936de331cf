//! Findings, as people and programs read them.

mod excerpt;

pub use excerpt::Excerpts;
