//! One part of the work of `podwright check`, on one core, for the benchmark to time.

use std::fs::File;
use std::hint::black_box;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use podwright_check::Checker;
use podwright_compose::{Profile, Request};
use podwright_document::{Node, Sources, parse, to_yaml};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Args {
    stage: Stage,
    path: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Stage {
    Syntax,
    Parse,
    Check,
    Write,
    Compose,
}

fn main() -> Result<()> {
    let (Args { stage, path }, checker) = (Args::parse(), Checker::default());
    for entry in ignore::Walk::new(path) {
        let entry = entry?;
        if entry.file_type().is_some_and(|sort| sort.is_file()) {
            match stage {
                Stage::Syntax => syntax(entry.path()),
                Stage::Parse => for_each_tree(entry.path(), |_| ()),
                Stage::Check => for_each_tree(entry.path(), |root| checker.check(root)),
                Stage::Write => for_each_tree(entry.path(), to_yaml),
                Stage::Compose => compose(entry.path(), &checker),
            }?;
        }
    }
    Ok(())
}

/// The floor: the parser's own tree of each document, thrown away.
fn syntax(path: &Path) -> Result<()> {
    let mut arena = oxc_yaml_parser::Allocator::default();
    for source in Sources::new("input", File::open(path)?) {
        arena.reset();
        black_box(oxc_yaml_parser::Parser::new(&arena, source?.text()).parse()?);
    }
    Ok(())
}

/// Each line is a `template` and its `parameters`, for the `kandev` profile.
fn compose(path: &Path, checker: &Checker) -> Result<()> {
    let profile = Profile::load("kandev")?;
    for source in Sources::new("input", File::open(path)?) {
        let line = parse(&source?).and_then(|document| document.root).unwrap_or_default();
        let mut request = Request::new(line.get("template").into());
        request.parameters.set_all(line.get("parameters").unwrap_or(&line))?;
        black_box(profile.compose(request, checker)?);
    }
    Ok(())
}

fn for_each_tree<T>(path: &Path, work: impl Fn(&Node) -> T) -> Result<()> {
    for source in Sources::new("input", File::open(path)?) {
        black_box(parse(&source?).and_then(|document| document.root).as_ref().map(&work));
    }
    Ok(())
}
