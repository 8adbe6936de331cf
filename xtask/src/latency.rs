//! `cargo xtask latency`: how soon `podwright run` returns, beside the four kubectl commands that it replaces.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

/// One line for each change to a pod: its Job's name, and the exit code once there is one.
const ENDS: &str =
    r#"jsonpath={.metadata.labels.job-name} {.status.containerStatuses[0].state.terminated.exitCode}{"\n"}"#;

/// Time `podwright run` beside kubectl, on a cluster that runs pods
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The cluster, on which Jobs are made and deleted in the context's namespace
    #[arg(long, env = "PODWRIGHT_TEST_KUBECONFIG")]
    kubeconfig: PathBuf,
    /// The binary to time
    #[arg(long, default_value = "target/release/podwright")]
    podwright: PathBuf,
    /// An image with `sh` and `seq`
    #[arg(long, default_value = "busybox:local")]
    image: String,
    /// How many lines the Job writes
    #[arg(long, default_value_t = 10)]
    lines: usize,
    /// How many Jobs each program runs
    #[arg(long, default_value_t = 9)]
    runs: usize,
}

/// A watch of its own, which notes when the server first reports each container's end.
struct Witness {
    kubectl: Child,
    ends: Receiver<(String, Instant)>,
    first_ends: HashMap<String, Instant>,
}

#[derive(Default)]
struct Times {
    after_end: Vec<Duration>,
    whole: Vec<Duration>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (folder, mut witness) = (tempfile::tempdir()?, Witness::start(args)?);
    let file = folder.path().join("job.json");
    let mut rows =
        [("podwright run", Times::default()), ("kubectl create, wait, logs, delete", Times::default())];
    for round in 0..args.runs {
        for (index, (_, times)) in rows.iter_mut().enumerate() {
            let name = format!("latency-{}-{round}-{index}", std::process::id());
            std::fs::write(&file, args.job(&name))?;
            let started = Instant::now();
            if index == 0 { args.with_podwright(&file) } else { args.with_kubectl(&file, &name) }?;
            let returned = Instant::now();
            times.after_end.push(returned.saturating_duration_since(witness.end_of(&name)?));
            times.whole.push(returned - started);
        }
    }

    let mut out = io::stdout().lock();
    writeln!(out, "| Program | After the end was reported: median | Slowest | Whole run: median |")?;
    writeln!(out, "| --- | ---: | ---: | ---: |")?;
    for (program, Times { mut after_end, mut whole }) in rows {
        after_end.sort_unstable();
        whole.sort_unstable();
        let middle = args.runs / 2;
        let figures = [after_end.get(middle), after_end.last(), whole.get(middle)];
        let [median, slowest, whole] = figures.map(|figure| figure.copied().unwrap_or_default());
        writeln!(out, "| {program} | {median:.1?} | {slowest:.1?} | {whole:.1?} |")?;
    }
    Ok(())
}

impl Args {
    fn job(&self, name: &str) -> String {
        let script = format!("seq {}; sleep 1", self.lines);
        let container = json!({"name": "main", "image": self.image, "command": ["sh", "-c", script]});
        let spec = json!({"backoffLimit": 0, "template": {"spec": {"restartPolicy": "Never", "containers": [container]}}});
        json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec}).to_string()
    }

    fn with_podwright(&self, file: &Path) -> Result<()> {
        succeed(Command::new(&self.podwright).arg("run").arg("--kubeconfig").arg(&self.kubeconfig).arg(file))
    }

    fn with_kubectl(&self, file: &Path, name: &str) -> Result<()> {
        let job = format!("job/{name}");
        succeed(self.kubectl().args(["create", "-f"]).arg(file))?;
        succeed(self.kubectl().args(["wait", "--for=condition=Complete", "--timeout=2m", &job]))?;
        succeed(self.kubectl().args(["logs", &job]))?;
        succeed(self.kubectl().args(["delete", "--wait=false", &job]))
    }

    fn kubectl(&self) -> Command {
        let mut kubectl = Command::new("kubectl");
        kubectl.arg("--kubeconfig").arg(&self.kubeconfig);
        kubectl
    }
}

impl Witness {
    fn start(args: &Args) -> Result<Self> {
        let mut watch = args.kubectl();
        watch.args(["get", "pods", "--watch", "-o", ENDS]).stdout(Stdio::piped());
        let mut kubectl = watch.spawn().context("cannot run kubectl")?;
        let lines = BufReader::new(kubectl.stdout.take().context("kubectl has no output")?).lines();
        let (sender, ends) = mpsc::channel();
        std::thread::spawn(move || {
            let mut ended =
                lines.map_while(Result::ok).filter_map(|line| line.strip_suffix(" 0").map(str::to_owned));
            ended.try_for_each(|job| sender.send((job, Instant::now())))
        });
        Ok(Self { kubectl, ends, first_ends: HashMap::new() })
    }

    fn end_of(&mut self, job: &str) -> Result<Instant> {
        loop {
            if let Some(&end) = self.first_ends.get(job) {
                return Ok(end);
            }
            let (ended, at) =
                self.ends.recv_timeout(Duration::from_secs(30)).context("the watch saw no end")?;
            self.first_ends.entry(ended).or_insert(at);
        }
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.kubectl.kill().and_then(|()| self.kubectl.wait());
    }
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
