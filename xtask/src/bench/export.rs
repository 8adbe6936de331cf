//! The cases for `podwright export controlplane`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::case::Case;

const EXAMPLE: &str = include_str!("../../../examples/controlplane/shop.yaml");
const FILE: &str = "input.yaml";

/// `cpln convert` uploads its input unless it is told not to, so it also gets no network and no real home.
const OFFLINE: [&str; 8] = [
    "unshare",
    "-rn",
    "env",
    "--unset=XDG_CONFIG_HOME",
    "--unset=CPLN_HOME",
    "HOME=.",
    "SKIP_K8S_CONVERTER_LOGGING=true",
    "CPLN_SKIP_UPDATE_CHECK=true",
];

pub(super) fn cases() -> Vec<Case> {
    let many = |count| case(&format!("{count} workloads"), move |path| write_workloads(path, count));
    vec![case("one small file", |path| Ok(fs::write(path, EXAMPLE)?)), many(1_000), many(10_000)]
}

fn case(name: &str, write: impl Fn(&Path) -> Result<()> + 'static) -> Case {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let has_peer = std::env::split_paths(&path).any(|folder| folder.join("cpln").is_file());
    let case = Case::new(format!("export: {name}"), &format!("export controlplane {FILE}"), move |folder| {
        write(&folder.join(FILE))?;
        if has_peer { create_profile(folder) } else { Ok(()) }
    });
    if has_peer { case.peer("cpln", ["convert", "-f", FILE]).through(&OFFLINE) } else { case }
}

/// `cpln` needs a profile, though no login.
fn create_profile(folder: &Path) -> Result<()> {
    let [launcher, args @ ..] = OFFLINE;
    let mut command = Command::new(launcher);
    command.args(args).args(["cpln", "profile", "create", "offline", "--default", "--output", "yaml"]);
    ensure!(command.current_dir(folder).stdout(Stdio::null()).status()?.success(), "{command:?} failed");
    Ok(())
}

fn write_workloads(path: &Path, count: usize) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    (0..count).try_for_each(|number| file.write_all(workload(&format!("app-{number}")).as_bytes()))?;
    Ok(file.flush()?)
}

/// A Deployment with its Service, which gets a warning, and its Secret.
fn workload(name: &str) -> String {
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        tier: web
        app: {name}
    spec:
      containers:
        - name: web
          image: example.com/{name}:1.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: MODE
              value: production
            - name: TOKEN
              valueFrom:
                secretKeyRef:
                  name: {name}
                  key: token
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              cpu: 500m
              memory: 256Mi
          readinessProbe:
            httpGet:
              path: /ready
              port: http
---
apiVersion: v1
kind: Service
metadata:
  name: {name}
spec:
  selector:
    tier: web
    app: {name}
  ports:
    - port: 80
      targetPort: http
---
apiVersion: v1
kind: Secret
metadata:
  name: {name}
data:
  token: ZXhhbXBsZQ==
"
    )
}
