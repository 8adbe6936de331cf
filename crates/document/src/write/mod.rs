//! From trees to text.

mod json;
mod yaml;

pub use yaml::to_yaml;
