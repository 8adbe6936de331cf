//! The Job of one step.

use std::collections::BTreeMap;

use podwright_check::annotations::ALLOW_FAILURE;
use podwright_document::{Findings, Node, Printable, map};

use super::hooks::{AFTER_COMMAND, BEFORE_COMMAND, Hook, Step, shell_text, texts_at};
use super::inputs::Inputs;
use super::run::Run;
use super::shell::{Script, eval, quote};
use super::sizes;
use super::variables::{self, Environment, Variable};
use crate::objects::{derived, literal, unless_empty};
use crate::rules::IMPORT_VALUE;

const SHELL: &str = "/bin/sh";
const VOLUME: &str = "build-mount";
const SECONDS_KEPT: i64 = 9999;
const GRACE_SECONDS: i64 = 90;
const RETURN_LICENCE: &str = "/steps/return_license.sh || true";
/// Linux starts no program with a longer argument.
const LONGEST_ARGUMENT: usize = (128 << 10) - 1;

/// What all Jobs of a run have in common.
pub(super) struct Template<'a> {
    inputs: Inputs<'a>,
    run: &'a Run<'a>,
    hooks: &'a [Hook<'a>],
    variables: &'a [Variable<'a>],
    mount_dir: &'a str,
    working_dir: Option<&'a str>,
    resources: Node,
    deadline: Option<Node>,
    is_debugged: bool,
    tolerates_disk_pressure: bool,
}

impl<'a> Template<'a> {
    pub(super) fn new(
        inputs: Inputs<'a>,
        run: &'a Run<'a>,
        hooks: &'a [Hook<'a>],
        variables: &'a [Variable<'a>],
        findings: &mut Findings,
    ) -> Self {
        let deadline = inputs.get("activeDeadlineSeconds");
        Self {
            inputs,
            run,
            hooks,
            variables,
            mount_dir: inputs.get("mountDir").absolute_path(findings).unwrap_or("/data"),
            working_dir: inputs.get("workingDir").absolute_path(findings),
            resources: sizes::resources(inputs, findings),
            deadline: deadline.count(findings).filter(|&it| it > 0).map(|seconds| derived(seconds, deadline)),
            is_debugged: inputs.get("orchestratorDebug").is_on(findings),
            tolerates_disk_pressure: inputs.get("tolerateDiskPressure").is_on(findings),
        }
    }

    pub(super) fn job(
        &self,
        name: Node,
        step: &Step<'a>,
        environment: &mut Environment<'a>,
        findings: &mut Findings,
    ) -> Node {
        let toleration = || map! { "key" => "node.kubernetes.io/disk-pressure", "operator" => "Exists", "effect" => "NoSchedule" };
        let (source, volume) = &self.run.volume;
        let pod = map! {
            "restartPolicy" => "Never",
            "terminationGracePeriodSeconds" => GRACE_SECONDS,
            "serviceAccountName" => self.run.account.clone(),
            "automountServiceAccountToken" => self.run.has_token,
            "tolerations" => self.tolerates_disk_pressure.then(|| vec![toleration()]),
            "volumes" => vec![map! { "name" => VOLUME, *source => volume }],
            "containers" => vec![self.container(step, environment, findings)],
        };
        map! {
            "apiVersion" => "batch/v1",
            "kind" => "Job",
            "metadata" => self.run.metadata(name, step.may_fail.then_some(ALLOW_FAILURE)),
            "spec" => map! {
                "backoffLimit" => 0,
                "ttlSecondsAfterFinished" => SECONDS_KEPT,
                "activeDeadlineSeconds" => self.deadline.clone(),
                "template" => map! { "metadata" => map! { "labels" => self.run.labels() }, "spec" => pod },
            },
        }
    }

    fn container(&self, step: &Step<'a>, environment: &mut Environment<'a>, findings: &mut Findings) -> Node {
        let of_hooks = self.hooks.iter().filter(|hook| hook.runs_in(step)).flat_map(|hook| &hook.secrets);
        let variables =
            variables::distinct(self.variables.iter().chain(of_hooks).chain(&step.secrets), findings);
        let mut env: Vec<Node> = variables.into_iter().map(|variable| environment.entry(variable)).collect();

        let mut pasted = BTreeMap::new();
        let mut word = |text: String| environment.shell_word(&text, &mut pasted);
        let before = texts_at(BEFORE_COMMAND, self.hooks, step).into_iter().map(&mut word).collect();
        let command = word(shell_text(step.commands));
        let after = texts_at(AFTER_COMMAND, self.hooks, step).into_iter().map(&mut word).collect();
        // Kubernetes expands nothing in a lifecycle hook, so this text needs no escaping.
        let on_stop = self.inputs.get("stopHook").switched(RETURN_LICENCE).map(|text| {
            let quoted = word(text.to_owned());
            let text = if quoted == quote(text) { text.to_owned() } else { eval(&quoted) };
            map! { "preStop" => map! { "exec" => map! { "command" => vec![SHELL, "-c", &text] } } }
        });
        env.extend(pasted.into_values());

        let from_secret = env.iter().filter(|entry| entry.get("valueFrom").is_some());
        let secret_names = from_secret.filter_map(|entry| entry.get("name")?.as_str());
        let dump_hiding = self.is_debugged.then(|| secret_names.collect());
        let (title, log_id) = (&Printable(step.name).to_string(), &self.run.log_id);
        let script = Script { title, log_id, dump_hiding, before, command, after }.text();
        if script.len() > LONGEST_ARGUMENT {
            let message = "with its hooks, this is over the 128 KiB that Linux allows a program's argument";
            findings.error(IMPORT_VALUE, step.commands, message).help("put it in a file, and run that");
        }
        let mount_path = derived(self.mount_dir, self.inputs.get("mountDir"));
        map! {
            "name" => "main",
            "image" => step.image.clone(),
            "imagePullPolicy" => self.inputs.get("imagePullPolicy").copy().unwrap_or_else(|| "Always".into()),
            "workingDir" => self.working_dir(step),
            "volumeMounts" => vec![map! { "name" => VOLUME, "mountPath" => mount_path }],
            "resources" => &self.resources,
            "env" => unless_empty(env),
            "lifecycle" => on_stop,
            "command" => vec![SHELL],
            "args" => vec!["-c".to_owned(), literal(&script)],
        }
    }

    fn working_dir(&self, step: &Step<'_>) -> String {
        let mount = self.mount_dir.trim_end_matches('/');
        match (self.working_dir, self.inputs.get("projectPath").or(".").trim_matches('/')) {
            (Some(given), _) => given.to_owned(),
            _ if step.is_build => format!("{mount}/"),
            (_, "." | "") => format!("{mount}/{}/repo/", self.run.guid),
            (_, project) => format!("{mount}/{}/repo/{project}/", self.run.guid),
        }
    }
}
