//! An input, and the programs to time on it.

use std::path::Path;

use anyhow::Result;

/// Writes a case's input into the empty folder in which its programs will run.
type Prepare = Box<dyn Fn(&Path) -> Result<()>>;

pub(super) struct Case {
    pub(super) name: String,
    pub(super) prepare: Prepare,
    /// podwright's comes first.
    pub(super) runs: Vec<Run>,
}

pub(super) struct Run {
    pub(super) program: Program,
    /// A command that starts the program, such as `env A=1`.
    pub(super) launcher: &'static [&'static str],
    pub(super) args: Vec<String>,
    pub(super) stdin: Option<&'static str>,
    /// The highest exit status that means that the work was done.
    pub(super) worst_status: i32,
}

#[derive(Clone, Copy)]
pub(super) enum Program {
    Podwright,
    Stage(Stage),
    Peer(&'static str),
}

/// A part of the work, on one core. Each includes the reading, and the last two the parsing.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Syntax,
    Parse,
    Check,
    Write,
    Compose,
}

impl Case {
    /// `podwright ARGS`, which must succeed. `args` are cut at spaces.
    pub(super) fn new(
        name: impl Into<String>,
        args: &str,
        prepare: impl Fn(&Path) -> Result<()> + 'static,
    ) -> Self {
        let case = Self { name: name.into(), prepare: Box::new(prepare), runs: Vec::new() };
        case.beside(Program::Podwright, args.split_whitespace())
    }

    /// Also times `program`, if it is on `PATH`.
    pub(super) fn peer(self, program: &'static str, args: impl IntoIterator<Item: Into<String>>) -> Self {
        self.beside(Program::Peer(program), args)
    }

    /// Starts the program that was added last through `launcher`.
    pub(super) fn through(mut self, launcher: &'static [&'static str]) -> Self {
        self.runs.last_mut().into_iter().for_each(|run| run.launcher = launcher);
        self
    }

    /// Also times a stage on a file or folder.
    pub(super) fn stage(self, stage: Stage, path: &str) -> Self {
        self.beside(Program::Stage(stage), [stage.name(), path])
    }

    /// Gives every program so far this file as standard input.
    pub(super) fn stdin(mut self, file: &'static str) -> Self {
        self.runs.iter_mut().for_each(|run| run.stdin = Some(file));
        self
    }

    /// Lets every program so far exit with 1, for an input with errors.
    pub(super) fn may_find_errors(mut self) -> Self {
        self.runs.iter_mut().for_each(|run| run.worst_status = 1);
        self
    }

    fn beside(mut self, program: Program, args: impl IntoIterator<Item: Into<String>>) -> Self {
        let args = args.into_iter().map(Into::into).collect();
        self.runs.push(Run { program, launcher: &[], args, stdin: None, worst_status: 0 });
        self
    }
}

impl Stage {
    fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Parse => "parse",
            Self::Check => "check",
            Self::Write => "write",
            Self::Compose => "compose",
        }
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Syntax => "YAML parser alone",
            Self::Parse => "library: `parse`",
            Self::Check => "library: `parse`, `Checker::check`",
            Self::Write => "library: `parse`, `to_yaml`",
            Self::Compose => "library: `parse`, `Profile::compose`",
        }
    }
}
