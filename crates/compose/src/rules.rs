//! The rules that profiles, parameters, templates and admitted objects can break.

use podwright_document::Rule;

/// The profile itself is faulty.
pub const INVALID_PROFILE: Rule = Rule::new("invalid-profile");
/// A parameter is unknown, missing, or has a value that the profile does not take.
pub const INVALID_PARAMETER: Rule = Rule::new("invalid-parameter");
/// A template, overlay or request is not the sort of document that is needed.
pub const INVALID_TEMPLATE: Rule = Rule::new("invalid-template");
/// A template sets or uses something that the profile injects or reserves.
pub const RESERVED: Rule = Rule::new("reserved");
/// A value is outside the bounds that the profile sets, or a field that it requires is missing.
pub const PROFILE_BOUND: Rule = Rule::new("profile-bound");
/// A field of a template or overlay has no place in the result.
pub const IGNORED_FIELD: Rule = Rule::new("ignored-field");
/// The cluster changed a field that the platform owns, or one that bears on security.
pub const DRIFT: Rule = Rule::new("drift");
