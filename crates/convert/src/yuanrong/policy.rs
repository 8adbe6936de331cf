//! What an instance may do, which is the platform's profile's to say.

use podwright_compose::Profile;
use podwright_document::{Finding, Origin};

use super::Platform;
use super::pod::Pod;
use super::report::Report;
use crate::rules::IMPORT_REFERENCE;

/// The name of the built-in profile, which refuses every power that its parameters do not grant.
pub const PROFILE: &str = "yuanrong";

/// Holds what a record `asked` for to the profile. The template is the platform's own, and is not judged.
pub(super) fn enforce(platform: &Platform<'_>, asked: Pod, report: &mut Report) {
    let inspect = |profile: &Profile| profile.inspect(&asked.into_template(), &platform.parameters);
    report.adopt(match platform.profile {
        Some(profile) => inspect(profile),
        None => match Profile::load(PROFILE) {
            Ok(built_in) => inspect(&built_in),
            Err(error) => vec![Finding::error(IMPORT_REFERENCE, Origin::GENERATED, error.to_string())],
        },
    });
}
