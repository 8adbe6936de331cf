//! Typed views of every stable Kubernetes type, generated from the [`schema`](crate::schema) table.
//!
//! A view shows what the user wrote. Where the server has a default, the reader supplies it.
//!
//! ```
//! use podwright_check::api::apps_v1::Deployment;
//! use podwright_document::map;
//! use podwright_document::view::View;
//!
//! let object = map! { "kind" => "Deployment" };
//! assert_eq!(Deployment::of(&object).spec().replicas().or(1), 1);
//! ```

mod scalars;
mod workload;

pub use generated::*;
pub use scalars::{IntOrString, QuantityField};
pub use workload::Workload;

// A field's name decides its method's.
#[allow(clippy::should_implement_trait, clippy::wrong_self_convention)]
mod generated {
    use podwright_document::{view, view_type};

    use super::{IntOrString, QuantityField};
    use crate::schema::{Type, table};

    include!(concat!(env!("OUT_DIR"), "/api.rs"));
}
