//! Converts between Kubernetes objects and other systems' formats.
//!
//! Each format has a module. An importer takes an [`Input`] and gives an [`Imported`]: objects that have
//! passed `podwright check`, or every problem at the line of the input that caused it.

pub mod controlplane;
pub mod gameci;
pub mod juju;
pub mod yuanrong;

mod imported;
mod input;
mod objects;
mod random;
pub mod rules;
mod shape;

pub use imported::Imported;
pub use input::Input;
