//! What one run of a program costs.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::case::{Program, Run};

/// A quick program is repeated for this long, since one run of it is mostly noise.
const LEAST_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) wall: Duration,
    pub(super) cpu: Duration,
    /// The system counts from this process's own peak, so inputs must be written without being held.
    pub(super) peak_bytes: u64,
}

/// The median of each figure, or `None` if the program is not installed.
pub(super) fn measure(run: &Run, binaries: &Path, folder: &Path, least_runs: usize) -> Result<Option<Cost>> {
    let program = match run.program {
        Program::Podwright => binaries.join("podwright"),
        Program::Stage(_) => binaries.join("stages"),
        Program::Peer(name) => name.into(),
    };
    let (started, mut costs) = (Instant::now(), Vec::new());
    while costs.len() < least_runs || started.elapsed() < LEAST_TIME {
        let Some(cost) = run_once(&program, run, folder)? else { return Ok(None) };
        costs.push(cost);
    }
    Ok(Some(Cost {
        wall: median(costs.iter().map(|cost| cost.wall)),
        cpu: median(costs.iter().map(|cost| cost.cpu)),
        peak_bytes: median(costs.iter().map(|cost| cost.peak_bytes)),
    }))
}

fn run_once(program: &Path, run: &Run, folder: &Path) -> Result<Option<Cost>> {
    let stdin = run.stdin.map(|file| File::open(folder.join(file))).transpose()?;
    let log = folder.join(".stderr");
    let mut words = run.launcher.iter().map(Path::new).chain([program]);
    let mut command = Command::new(words.next().unwrap_or(program));
    command.args(words);
    command.args(&run.args).current_dir(folder).stdin(stdin.map_or_else(Stdio::null, Stdio::from));
    command.stdout(Stdio::null()).stderr(File::create(&log)?);

    let started = Instant::now();
    let ended = match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        child => child?.wait4()?,
    };
    let wall = started.elapsed();
    let is_done = ended.status.code().is_some_and(|status| status <= run.worst_status);
    ensure!(is_done, "{command:?} ended with {}:\n{:.2000}", ended.status, fs::read_to_string(&log)?);
    Ok(Some(Cost { wall, cpu: ended.rusage.utime + ended.rusage.stime, peak_bytes: ended.rusage.maxrss }))
}

fn median<T: Ord + Copy + Default>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or_default()
}
