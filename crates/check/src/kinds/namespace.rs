//! Namespaces.

use super::metadata;
use crate::api::core_v1::Namespace;
use crate::context::Context;
use crate::rules;

pub(super) fn check(namespace: Namespace<'_>, cx: &mut Context<'_>) {
    namespace.spec().finalizers().iter().for_each(|name| metadata::finalizer(name, true, cx));
    for (key, value) in namespace.metadata().labels().iter() {
        match key.strip_prefix("pod-security.kubernetes.io/") {
            Some("enforce" | "audit" | "warn") => {
                _ = cx.required_choice(value, &["privileged", "baseline", "restricted"])
            }
            Some("enforce-version" | "audit-version" | "warn-version")
                if !is_standard_version(value.as_str()) =>
            {
                cx.error(
                    rules::INVALID_FORMAT,
                    value,
                    format!("{value} is not a version of the Pod Security Standards"),
                )
                .help("write `latest`, or a version like `v1.34`");
            }
            _ => {}
        }
    }
}

fn is_standard_version(version: &str) -> bool {
    version == "latest"
        || version
            .strip_prefix("v1.")
            .is_some_and(|minor| minor.parse::<u32>().is_ok_and(|number| number.to_string() == minor))
}
