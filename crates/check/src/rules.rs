//! The rules that a built-in kind can break, grouped by what a user has to understand to mend them.

use podwright_document::Rule;

/// The object does not say what it is, or names a kind or version that the server lacks.
pub const UNKNOWN_KIND: Rule = Rule::new("unknown-kind");
/// The API version was removed, or is off by default.
pub const API_VERSION: Rule = Rule::new("api-version");
/// The type has no such field.
pub const UNKNOWN_FIELD: Rule = Rule::new("unknown-field");
/// The value is of another type than its field.
pub const WRONG_TYPE: Rule = Rule::new("wrong-type");
/// The server drops the field, because its feature gate is off.
pub const FEATURE_GATE: Rule = Rule::new("feature-gate");
/// A field that must be set is not.
pub const REQUIRED: Rule = Rule::new("required");
/// A name, key or label value has the wrong characters or length.
pub const INVALID_NAME: Rule = Rule::new("invalid-name");
/// Text is not in the format of its field: an address, a path, a time, base64.
pub const INVALID_FORMAT: Rule = Rule::new("invalid-format");
/// The value is not among those that the field allows.
pub const UNSUPPORTED_VALUE: Rule = Rule::new("unsupported-value");
/// A number or a size is too small or too large.
pub const OUT_OF_RANGE: Rule = Rule::new("out-of-range");
/// Two items share what must be unique.
pub const DUPLICATE: Rule = Rule::new("duplicate");
/// Two fields rule each other out, or the field is not allowed here.
pub const CONFLICT: Rule = Rule::new("conflict");
/// A name refers to nothing in the same object.
pub const UNDEFINED_REFERENCE: Rule = Rule::new("undefined-reference");
/// A selector does not match the labels of its own template.
pub const SELECTOR_MISMATCH: Rule = Rule::new("selector-mismatch");
/// An amount is malformed.
pub const INVALID_QUANTITY: Rule = Rule::new("invalid-quantity");
/// Requests and limits do not fit together, or name no resource.
pub const RESOURCES: Rule = Rule::new("resources");
/// A cron schedule or its time zone is malformed.
pub const SCHEDULE: Rule = Rule::new("schedule");
/// The workload is accepted, but the pods that it makes will be refused.
pub const PODS_REFUSED: Rule = Rule::new("pods-refused");
/// Whether the object is accepted depends on the cluster.
pub const CLUSTER_STATE: Rule = Rule::new("cluster-state");
