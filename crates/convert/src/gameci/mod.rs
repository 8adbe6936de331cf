//! GameCI builds, as a series of Jobs that share a volume.
//!
//! ```
//! use podwright_check::{Checker, Target};
//! use podwright_convert::{Input, gameci};
//!
//! let input = Input::new("build.yaml", "image: gcc:15\nscript: make player\n");
//! let imported = gameci::import(input, &gameci::Caller::default(), &Checker::new(Target::default()));
//!
//! let kinds: Vec<_> = imported.objects.iter().filter_map(|object| object.get("kind")?.as_str()).collect();
//! assert_eq!(kinds, ["PersistentVolumeClaim", "Secret", "Job"]);
//! ```

mod endpoints;
mod gather;
mod hooks;
mod inputs;
mod job;
mod run;
mod secrets;
mod shell;
mod sizes;
mod variables;

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use podwright_check::Checker;
use podwright_document::Findings;
use podwright_document::view::View;

use self::inputs::Inputs;
use crate::imported::finish_traced;
use crate::{Imported, Input};

/// All that an import takes from outside its file. The default has no variables and no hook files.
#[derive(Clone, Default)]
pub struct Caller {
    /// The caller's environment variables.
    pub environment: HashMap<String, String>,
    /// Reads only the variables that a secret in the file names.
    pub named_variables_only: bool,
    /// The folder that holds `game-ci/command-hooks` and `game-ci/container-hooks`.
    pub repository: Option<PathBuf>,
    /// Makes the random parts of names repeatable.
    pub seed: Option<u64>,
}

/// Makes the objects of one run: an account if asked for, a claim, a Secret and a Job for each step.
pub fn import(input: Input, caller: &Caller, checker: &Checker) -> Imported {
    let mut problems = Vec::new();
    let Some(mut root) = input.into_root(&mut problems) else {
        return Imported::new(Vec::new(), problems);
    };
    gather::gather(&mut root, caller, &mut problems);

    let mut findings = Findings::new();
    let inputs = Inputs::of(&root);
    inputs.check(&mut findings);
    let objects =
        if root.as_map().is_some() { run::objects(inputs, caller, &mut findings) } else { Vec::new() };
    problems.extend(finish_traced(findings, &root));
    Imported::checked(objects, problems, checker)
}

impl Caller {
    /// A variable that the file asks for. Empty is the same as unset.
    fn named(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// A variable that the action reads unasked.
    fn ambient(&self, name: &str) -> Option<&str> {
        self.named(name).filter(|_| !self.named_variables_only)
    }
}

/// Leaves the environment out, since it holds secrets.
impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Caller").field("repository", &self.repository).field("seed", &self.seed))
            .finish_non_exhaustive()
    }
}
