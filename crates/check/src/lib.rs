//! The Kubernetes API server's verdict on a manifest, offline.
//!
//! - [`Checker`] decodes an object strictly and applies the server's validation for its [`Target`].
//! - [`manifest`] finds the objects in a document.
//! - [`api`] has typed views of every stable kind, and [`schema`] the table behind them.
//! - [`Quantity`], [`names`], [`selector`] and [`cron`] are Kubernetes' small languages.
//!
//! ```
//! use podwright_check::{Checker, Status, Target};
//! use podwright_document::parse_str;
//!
//! let text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: my_app}}";
//! let object = parse_str("app.yaml", text).remove(0).root.unwrap();
//!
//! let verdict = Checker::new(Target::default()).check(&object);
//! assert_eq!(verdict.status, Status::Invalid);
//! assert_eq!(verdict.findings[0].field.to_string(), "metadata.name");
//! ```

pub mod across;
pub mod annotations;
pub mod api;
mod checker;
mod context;
pub mod cron;
pub mod custom;
mod decode;
mod identify;
mod kinds;
pub mod manifest;
pub mod names;
pub mod pod_security;
mod quantity;
pub mod rules;
pub mod schema;
pub mod selector;
mod target;
mod url;
pub mod warnings;

pub use checker::{Checker, Status, Verdict};
pub use decode::bytes as decode_bytes;
pub use quantity::{Quantity, QuantityError};
pub use target::{Change, FeatureGates, Gate, Target, TargetError, Version};
