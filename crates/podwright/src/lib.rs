//! Checks, composes, converts and runs Kubernetes workloads.
//!
//! - [`pipeline`] is `podwright check`: files, folders and streams in, verdicts out.
//! - [`report`] writes verdicts and findings, and [`explain`] says what each rule checks.
//! - [`input`] turns paths into documents.
//! - [`document`], [`check`], [`compose`] and [`convert`] are the libraries underneath.
//!
//! ```
//! use podwright::check::Checker;
//! use podwright::document::parse_str;
//! use podwright::report::Excerpts;
//!
//! let text = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: my_shop\n";
//! let object = parse_str("shop.yaml", text).remove(0).root.unwrap();
//!
//! let verdict = Checker::default().check(&object);
//! let drawn = Excerpts::new(false).draw(&verdict.findings[0], None);
//! assert!(drawn.contains("--> shop.yaml:4:9"));
//! ```

pub mod explain;
pub mod input;
pub mod parallel;
pub mod pipeline;
pub mod report;
mod repository;

pub use podwright_check as check;
#[cfg(feature = "cluster")]
pub use podwright_cluster as cluster;
pub use podwright_compose as compose;
pub use podwright_convert as convert;
pub use podwright_document as document;
