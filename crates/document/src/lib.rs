//! YAML and JSON as kubectl reads them, in a tree whose every node knows where it was written.
//!
//! - [`Sources`] cuts a stream into one [`Source`] for each document, and [`parse`] makes its tree.
//! - [`Node`] is the tree. [`map!`] builds one, and [`to_yaml`] and `serde` write it.
//! - [`view`] reads a tree through typed fields that may be absent.
//! - [`Findings`] collects what is wrong with those fields, and works out paths and positions.
//!
//! ```
//! use podwright_document::view::{Field, Int};
//! use podwright_document::{Findings, Rule, parse_str};
//!
//! let documents = parse_str("web.yaml", "spec:\n  replicas: -1\n");
//! let root = documents[0].root.as_ref().unwrap();
//!
//! let mut findings = Findings::new();
//! let replicas: Int = Field::root(root).child("spec").get("replicas");
//! if replicas.or(1) < 0 {
//!     findings.error(Rule::new("negative"), replicas, format!("{replicas} is negative"));
//! }
//!
//! let finding = &findings.finish(root)[0];
//! assert_eq!(finding.field.to_string(), "spec.replicas");
//! assert_eq!(finding.origin.to_string(), "web.yaml:2:13");
//! ```

mod bookmark;
mod finding;
mod findings;
mod map;
mod node;
mod origin;
mod path;
mod read;
mod secrets;
mod source;
mod trace;
pub mod view;
mod wording;
mod write;

pub use bookmark::Bookmark;
pub use finding::{Finding, Related, Rule, Severity, has_errors};
pub use findings::{Draft, Findings};
pub use map::{Entry, Map};
pub use node::{Node, NodeId, Value};
pub use origin::{Line, Origin, Position};
pub use path::{FieldPath, Lookup, Step};
pub use read::{
    Document, Sources, limits, parse, parse_embedded, parse_embedded_json, parse_str, plain_scalar, rules,
};
pub use secrets::mark_secret;
pub use source::Source;
pub use trace::trace_to_sources;
pub use wording::{Printable, Quoted, closest, one_of};
pub use write::to_yaml;
