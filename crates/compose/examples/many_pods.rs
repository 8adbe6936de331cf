//! Loads a profile once and composes a notebook server for each user named on the command line.

use std::io::{Write, stdout};

use podwright_check::Checker;
use podwright_compose::{Profile, Request};
use podwright_document::to_yaml;

const TEMPLATE: &str =
    "spec: {containers: [{name: notebook, image: lab:4, resources: {limits: {memory: 2Gi}}}]}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (profile, checker) = (Profile::load("notebook")?, Checker::default());
    for user in std::env::args().skip(1) {
        let mut request = Request::parse("template.yaml", TEMPLATE)?;
        request.parameters.set("user", &user);
        for object in profile.compose(request, &checker)?.objects {
            write!(stdout(), "---\n{}", to_yaml(&object))?;
        }
    }
    Ok(())
}
