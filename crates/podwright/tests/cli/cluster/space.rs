//! A namespace of its own for each test.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::list;
use crate::support::{Folder, Outcome, command, path_from_env};

/// Far longer than anything takes. It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);
const KINDS: &str = "jobs,pods,secrets,configmaps,serviceaccounts,persistentvolumeclaims";
/// What the cluster puts into every namespace.
const FURNITURE: [&str; 2] = ["configmap/kube-root-ca.crt", "serviceaccount/default"];

pub(super) struct Space {
    pub(super) name: String,
    pub(super) folder: Folder,
    /// The one that podwright is given.
    pub(super) kubeconfig: PathBuf,
    /// Objects outside the namespace to delete with it.
    others: Vec<String>,
}

/// A program in the background, writing to files.
pub(super) struct Background {
    child: Child,
    folder: Folder,
}

/// kubectl, for the test cluster and no other.
pub(super) fn kubectl() -> Command {
    let mut kubectl = Command::new("kubectl");
    kubectl.arg("--kubeconfig").arg(path_from_env("PODWRIGHT_TEST_KUBECONFIG"));
    kubectl
}

#[track_caller]
pub(super) fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(state) => assert!(started.elapsed() < PATIENCE, "gave up waiting: {state}"),
        }
        std::thread::sleep(started.elapsed().clamp(Duration::from_millis(20), Duration::from_millis(500)));
    }
}

impl Space {
    pub(super) fn new() -> Self {
        let name = format!("podwright-test-{:08x}", rand::random::<u32>());
        let kubeconfig = path_from_env("PODWRIGHT_TEST_KUBECONFIG");
        let space = Self { name, folder: Folder::with(&[]), kubeconfig, others: Vec::new() };
        space.kubectl(&["create", "namespace", &space.name]);
        space.holds_only(&[]);
        space
    }

    #[track_caller]
    pub(super) fn kubectl(&self, args: &[&str]) -> String {
        let mut kubectl = kubectl();
        kubectl.args(["--namespace", &self.name]).args(args);
        Outcome::of(&mut kubectl.into()).exits(0).stdout
    }

    #[track_caller]
    pub(super) fn apply(&self, manifests: &str) {
        self.kubectl(&["apply", "-f", self.folder.write("applied.yaml", manifests).to_str().unwrap()]);
    }

    #[track_caller]
    pub(super) fn get(&self, reference: &str) -> Value {
        serde_json::from_str(&self.kubectl(&["get", reference, "-o", "json"])).unwrap()
    }

    /// Makes a volume for claims of the class that has this namespace's name; there may be no provisioner.
    pub(super) fn add_volume(&mut self) {
        let name = &self.name;
        let spec = json!({
            "storageClassName": name, "capacity": {"storage": "100Gi"}, "accessModes": ["ReadWriteOnce"],
            "hostPath": {"path": format!("/var/lib/{name}"), "type": "DirectoryOrCreate"},
        });
        self.add_other(&json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}));
    }

    /// Makes an object that has no namespace, and is named as this one.
    pub(super) fn add_other(&mut self, object: &Value) {
        self.apply(&object.to_string());
        self.others.push(format!("{}/{}", object["kind"].as_str().unwrap(), self.name));
    }

    /// From now on, podwright talks to this server.
    pub(super) fn connect_to(&mut self, cluster: &Value, user: &Value) {
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": cluster}], "users": [{"name": "test", "user": user}],
        });
        self.kubeconfig = self.folder.write("kubeconfig", kubeconfig.to_string());
    }

    /// From now on, podwright has the rights of this service account.
    pub(super) fn act_as(&mut self, account: &str) {
        let config: Value =
            serde_json::from_str(&self.kubectl(&["config", "view", "--minify", "--flatten", "-o", "json"]))
                .unwrap();
        let token = self.kubectl(&["create", "token", account]);
        self.connect_to(&config["clusters"][0]["cluster"], &json!({"token": token.trim()}));
    }

    /// `podwright run` on these objects.
    pub(super) fn run(&self, objects: &[Value], args: &[&str]) -> Outcome {
        self.start(objects, args).finish()
    }

    pub(super) fn start(&self, objects: &[Value], args: &[&str]) -> Background {
        self.spawn(&list(objects), &[&["run", "-"], args].concat())
    }

    pub(super) fn podwright(&self, args: &[&str]) -> Outcome {
        self.spawn("", args).finish()
    }

    pub(super) fn spawn(&self, stdin: &str, args: &[&str]) -> Background {
        Background::start(&mut self.command(args), stdin)
    }

    pub(super) fn command(&self, args: &[&str]) -> Command {
        let mut podwright = Command::new(command().get_program());
        podwright.arg(args[0]).arg("--kubeconfig").arg(&self.kubeconfig).args(["--namespace", &self.name]);
        podwright.args(&args[1..]).env("NO_COLOR", "1").current_dir(self.folder.path());
        podwright
    }

    /// Waits until the namespace holds these objects and no others, since pods go in the background.
    #[track_caller]
    pub(super) fn holds_only(&self, expected: &[&str]) {
        let mut expected = [expected, &FURNITURE].concat();
        expected.sort_unstable();
        eventually(|| {
            let listing = self.kubectl(&["get", KINDS, "-o", "name"]);
            let mut found: Vec<_> = listing.lines().collect();
            found.sort_unstable();
            if found == expected { Ok(()) } else { Err(listing) }
        });
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        let namespace = format!("namespace/{}", self.name);
        // A failure here must not hide the test's own.
        let _ = kubectl().args(["delete", "--wait=false", &namespace]).args(&self.others).output();
    }
}

impl Background {
    pub(super) fn start(command: &mut Command, stdin: &str) -> Self {
        let folder = Folder::with(&[]);
        let file = |name| fs::File::create(folder.path().join(name)).unwrap();
        let mut child =
            command.stdin(Stdio::piped()).stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        Self { child, folder }
    }

    /// Waits for a phrase on either stream, and returns all output so far.
    #[track_caller]
    pub(super) fn wait_for(&mut self, phrase: &str) -> String {
        eventually(|| {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let output = self.read("stdout") + &self.read("stderr");
            assert!(!has_ended || output.contains(phrase), "it ended without `{phrase}`:\n{output}");
            if output.contains(phrase) { Ok(output) } else { Err(output) }
        })
    }

    pub(super) fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    pub(super) fn finish(mut self) -> Outcome {
        let status = eventually(|| self.child.try_wait().unwrap().ok_or_else(|| self.read("stderr")));
        Outcome {
            status: status.code().unwrap_or(-1),
            stdout: self.read("stdout"),
            stderr: self.read("stderr"),
        }
    }

    fn read(&self, stream: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join(stream)).unwrap()).into_owned()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
