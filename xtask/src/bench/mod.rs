//! `cargo xtask bench`: times every command, beside the peers that are on `PATH`.
//!
//! Each command has a module whose `cases` function lists its [`Case`]s. Name a new one in `cases` below.

mod case;
mod check;
mod compose;
mod custom;
mod export;
mod import;
mod manifests;
mod measure;
mod status;
mod yuanrong;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use self::case::{Case, Program, Run};
use self::measure::{Cost, measure};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Time every command beside its peers
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the cases whose name contains one of these
    filters: Vec<String>,
    /// Make the streams and trees for `check` from the YAML files of this folder
    #[arg(long)]
    folder: Option<PathBuf>,
    /// kubeconform's strict schemas, as `KIND-GROUP-VERSION.json`; without them it is left out
    #[arg(long)]
    peer_schemas: Option<PathBuf>,
    /// A folder that holds `podwright` and perhaps `stages`, in place of a release build
    #[arg(long)]
    binaries: Option<PathBuf>,
    /// How often to run each program at least; the median is reported
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

fn cases(args: &Args) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    cases.extend(check::cases(args)?);
    cases.extend(import::cases());
    cases.extend(yuanrong::cases());
    cases.extend(status::cases());
    cases.extend(compose::cases());
    cases.extend(export::cases());
    cases.extend(custom::cases());
    Ok(cases)
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut cases = cases(args)?;
    cases.retain(|case| args.filters.is_empty() || args.filters.iter().any(|part| case.name.contains(part)));
    ensure!(!cases.is_empty(), "no case has such a name");
    let binaries = args.binaries.as_ref().map_or_else(build, |folder| Ok(folder.canonicalize()?))?;

    let mut out = io::stdout().lock();
    writeln!(out, "| Case | Program | Wall | CPU | Peak memory | Wall / podwright | CPU / podwright |")?;
    writeln!(out, "| --- | --- | ---: | ---: | ---: | ---: | ---: |")?;
    for case in &cases {
        let folder = tempfile::tempdir()?;
        (case.prepare)(folder.path())?;
        let mut own = None;
        for run in &case.runs {
            let Some(cost) = measure(run, &binaries, folder.path(), args.runs)? else {
                ensure!(own.is_some(), "there is no podwright in {}", binaries.display());
                continue;
            };
            let name = if own.is_none() { &case.name } else { "" };
            write_row(&mut out, name, run, cost, *own.get_or_insert(cost))?;
        }
    }
    Ok(())
}

fn build() -> Result<PathBuf> {
    let target = Path::new(ROOT).join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(ROOT).args(["build", "--release", "-p", "podwright", "-p", "xtask"]);
    cargo.args(["--features", "xtask/stages", "--bin", "podwright", "--bin", "stages"]);
    ensure!(cargo.arg("--target-dir").arg(&target).status()?.success(), "the release build failed");
    Ok(target.join("release"))
}

fn write_row(out: &mut impl Write, case: &str, run: &Run, cost: Cost, own: Cost) -> io::Result<()> {
    let program = match run.program {
        Program::Podwright => "podwright",
        Program::Stage(stage) => stage.label(),
        Program::Peer(name) => name,
    };
    let Cost { wall, cpu, peak_bytes } = cost;
    write!(out, "| {case} | {program} | {wall:.1?} | {cpu:.1?} | {} MB ", peak_bytes / 1_000_000)?;
    writeln!(out, "| {:.2} | {:.2} |", wall.div_duration_f64(own.wall), cpu.div_duration_f64(own.cpu))
}
