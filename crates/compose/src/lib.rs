//! Composes a user's pod template with what a platform owns.
//!
//! - A [`Profile`] is one YAML file: a platform's parameters, what it injects and what else it forbids.
//! - [`Profile::compose`] turns a [`Request`] into checked objects, and [`Profile::check`] gives the
//!   verdict on a template before the [`Parameters`] are known.
//! - [`Profile::drift`] tells what a cluster changed that it should not have.
//! - [`plain`] applies overlays with no profile, by the strategic merge in [`merge`].
//!
//! ```
//! use podwright_check::Checker;
//! use podwright_compose::{Profile, Request};
//!
//! let profile = Profile::load("notebook")?;
//! let template = "
//! spec:
//!   automountServiceAccountToken: true
//!   containers: [{name: notebook, image: lab:4, resources: {limits: {memory: 2Gi}}}]
//! ";
//! let mut request = Request::parse("mine.yaml", template)?;
//! request.parameters.set("user", "ada");
//!
//! let refusal = profile.compose(request, &Checker::default()).unwrap_err();
//! assert_eq!(refusal.findings[0].field.to_string(), "spec.automountServiceAccountToken");
//! assert_eq!(refusal.findings[0].origin.to_string(), "mine.yaml:3:3");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compose;
mod drift;
mod error;
mod inject;
mod layout;
pub mod merge;
mod overlay;
mod ownership;
mod parameters;
mod plain;
mod profile;
mod provenance;
mod request;
pub mod rules;
mod slot;
mod template;
mod text;

pub use error::{LoadError, Refusal};
pub use parameters::Parameters;
pub use plain::plain;
pub use profile::{Profile, json_schema};
pub use provenance::provenance;
pub use request::{Composition, Request, only_document};
pub use text::escape_references;
