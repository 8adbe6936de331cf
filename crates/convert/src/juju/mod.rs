//! Juju pod specs (legacy, version 2 and version 3), as objects that need no Juju controller.
//!
//! ```
//! use podwright_check::Checker;
//! use podwright_convert::{Input, juju};
//!
//! let spec = Input::new("spec.yaml", "containers: [{name: web, image: nginx, ports: [{containerPort: 80}]}]");
//! let imported = juju::import(spec, None, &juju::Application::new("web", "shop"), Checker::default());
//!
//! let kinds: Vec<_> = imported.objects.iter().filter_map(|object| object.get("kind")?.as_str()).collect();
//! assert_eq!(kinds, ["Service", "Deployment"]);
//! ```

mod application;
mod beta;
mod case;
mod environment;
mod format;
mod read;
mod render;
mod secrets;
mod upgrade;
mod validate;

use podwright_check::Checker;
use podwright_document::view::Field;
use podwright_document::{Finding, Findings, Node};

pub use self::application::{Application, DeploymentType, ServiceSettings, ServiceType};
use self::read::Content;
use crate::imported::finish_traced;
use crate::rules::{IMPORT_FORMAT, IMPORT_SURPRISE};
use crate::{Imported, Input};

/// Makes the objects of a pod spec, or of a charm's raw manifests, in the order in which to create them.
///
/// `resources` is the charm's second file, with `kubernetesResources`. The `checker` learns the
/// definitions of the custom resources.
pub fn import(
    spec: Input,
    resources: Option<Input>,
    application: &Application,
    mut checker: Checker,
) -> Imported {
    let mut problems = Vec::new();
    let content = read::read(spec, resources, &checker, &mut problems);
    let objects = match &content {
        Some(Content::Spec(spec)) => render::spec(spec, application, &mut problems),
        Some(Content::Manifests(manifests)) => render::manifests(manifests, application, &mut problems),
        None => Vec::new(),
    };
    let is_definition = |object: &&Node| podwright_check::custom::is_definition(object);
    for definition in application.definitions.iter().flatten().chain(&objects).filter(is_definition) {
        checker.definitions_mut().add(definition.clone());
    }
    if let Some(Content::Manifests(manifests)) = &content {
        let mut findings = Findings::new();
        validate::unknown_manifests(Field::root(manifests), &checker, &mut findings);
        problems.extend(finish_traced(findings, manifests));
    }
    Imported::checked(objects, problems, &checker)
}

/// Gives the version 3 form of a pod spec, as the only object.
pub fn upgrade(spec: Input, resources: Option<Input>, checker: &Checker) -> Imported {
    let mut problems = Vec::new();
    let upgraded = match read::read(spec, resources, checker, &mut problems) {
        Some(Content::Spec(spec)) => {
            problems.extend(spec.omits_service.map(|origin| {
                Finding::warning(IMPORT_SURPRISE, origin, "version 3 cannot say that there is no Service")
                    .with_help("import the result with `--service-type omit`")
            }));
            vec![spec.root]
        }
        Some(Content::Manifests(manifests)) => {
            let message = "these are Kubernetes manifests, and only a pod spec can be upgraded";
            problems.push(Finding::error(IMPORT_FORMAT, manifests.origin, message));
            Vec::new()
        }
        None => Vec::new(),
    };
    Imported::new(upgraded, problems)
}
