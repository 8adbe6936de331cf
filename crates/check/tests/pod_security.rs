//! Each Pod Security check on samples, and random mixtures of the samples against a real server.

#![cfg(test)]

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::process::{Command, Output};

use podwright_check::pod_security::{BASELINE, CHECKS, Level, RESTRICTED};
use podwright_check::{Checker, Target, Version};
use podwright_document::{Finding, Node, map, parse_str, to_yaml};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// A pod that meets both standards.
const HARDENED: &str = "
apiVersion: v1
kind: Pod
metadata: {name: sample}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  initContainers:
  - {name: first, image: 'app:1', restartPolicy: Always,
     securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
  containers:
  - {name: app, image: 'app:1', securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
";

/// Where a sample's fields go.
#[derive(Clone, Copy)]
enum At {
    Annotations,
    Spec,
    Container,
    PodContext,
    ContainerContext,
    EitherContext,
}

use At::{Annotations, Container, ContainerContext, EitherContext, PodContext, Spec};

/// Changes to [`HARDENED`], and the check that refuses the result in these minor versions.
type Sample = (&'static [(At, &'static str)], &'static str, RangeInclusive<u8>);

const ALWAYS: RangeInclusive<u8> = 0..=u8::MAX;
const NEVER: RangeInclusive<u8> = 0..=0;
const OWN_USERS: (At, &str) = (Spec, "hostUsers: false");
const UNMASKED: (At, &str) = (ContainerContext, "procMount: Unmasked");

#[rustfmt::skip]
const SAMPLES: &[Sample] = &[
    (&[(EitherContext, "appArmorProfile: {type: Unconfined}")], "AppArmor", ALWAYS),
    (&[(EitherContext, "appArmorProfile: {type: RuntimeDefault}")], "AppArmor", NEVER),
    (&[(Annotations, "container.apparmor.security.beta.kubernetes.io/app: unconfined")], "AppArmor", ALWAYS),
    (&[(Annotations, "container.apparmor.security.beta.kubernetes.io/app: localhost/x")], "AppArmor", NEVER),
    (&[(ContainerContext, "capabilities: {add: [NET_RAW]}")], "capabilities", ALWAYS),
    (&[(ContainerContext, "capabilities: {add: [CAP_CHOWN]}")], "capabilities", ALWAYS),
    (&[(ContainerContext, "capabilities: {add: [NET_BIND_SERVICE]}")], "capabilities", NEVER),
    (&[(Spec, "hostNetwork: true")], "host namespaces", ALWAYS),
    (&[(Spec, "hostPID: true")], "host namespaces", ALWAYS),
    (&[(Spec, "hostIPC: true")], "host namespaces", ALWAYS),
    (&[(Spec, "hostIPC: false")], "host namespaces", NEVER),
    (&[(Spec, "volumes: [{name: v, hostPath: {path: /srv}}]")], "host paths", ALWAYS),
    (&[(Spec, "volumes: [{name: v, hostPath: null}]")], "host paths", NEVER),
    (&[(Container, "ports: [{containerPort: 80, hostPort: 80}]")], "host ports", ALWAYS),
    (&[(Container, "ports: [{containerPort: 80, hostPort: 0}]")], "host ports", NEVER),
    (&[(Container, "livenessProbe: {httpGet: {host: db.example, port: 80}}")], "host probes", 34..=u8::MAX),
    (&[(Container, "startupProbe: {tcpSocket: {host: db.example, port: 80}}")], "host probes", 34..=u8::MAX),
    (&[(Container, "lifecycle: {preStop: {httpGet: {host: db.example, port: 80}}}")], "host probes", 34..=u8::MAX),
    (&[(Container, "readinessProbe: {httpGet: {host: '', port: 80}}")], "host probes", NEVER),
    (&[(EitherContext, "windowsOptions: {hostProcess: true}")], "host process", ALWAYS),
    (&[(EitherContext, "windowsOptions: {hostProcess: false}")], "host process", NEVER),
    (&[(ContainerContext, "privileged: true")], "privileged containers", ALWAYS),
    (&[(ContainerContext, "privileged: false")], "privileged containers", NEVER),
    (&[UNMASKED], "proc mount", 33..=u8::MAX),
    (&[UNMASKED, OWN_USERS], "proc mount", 33..=34),
    (&[UNMASKED, OWN_USERS], "proc mount in a user namespace", 35..=u8::MAX),
    (&[(ContainerContext, "procMount: Default")], "proc mount", NEVER),
    (&[(EitherContext, "seLinuxOptions: {type: spc_t}")], "SELinux", ALWAYS),
    (&[(EitherContext, "seLinuxOptions: {user: u}")], "SELinux", ALWAYS),
    (&[(EitherContext, "seLinuxOptions: {role: r}")], "SELinux", ALWAYS),
    (&[(EitherContext, "seLinuxOptions: {type: container_engine_t, level: s0}")], "SELinux", NEVER),
    (&[(EitherContext, "seccompProfile: {type: Unconfined}")], "seccomp", ALWAYS),
    (&[(EitherContext, "seccompProfile: {type: Localhost, localhostProfile: p}")], "seccomp", NEVER),
    (&[(Annotations, "seccomp.security.alpha.kubernetes.io/pod: unconfined")], "seccomp", NEVER),
    (&[(PodContext, "sysctls: [{name: kernel.msgmax, value: '1'}]")], "sysctls", ALWAYS),
    (&[(PodContext, "sysctls: [{name: net/ipv4/tcp_syncookies, value: '1'}]")], "sysctls", ALWAYS),
    (&[(PodContext, "sysctls: [{name: net.ipv4.tcp_notsent_lowat, value: '1'}]")], "sysctls", 0..=36),
    (&[(PodContext, "sysctls: [{name: net.ipv4.tcp_rmem, value: '1'}]")], "sysctls", NEVER),
    (&[(ContainerContext, "capabilities: null")], "dropped capabilities", ALWAYS),
    (&[(ContainerContext, "capabilities: {drop: [all]}")], "dropped capabilities", ALWAYS),
    (&[(ContainerContext, "capabilities: {add: [CHOWN, KILL]}")], "dropped capabilities", ALWAYS),
    (&[(ContainerContext, "capabilities: {drop: [KILL, ALL]}")], "dropped capabilities", NEVER),
    (&[(EitherContext, "runAsNonRoot: false")], "running as non-root", ALWAYS),
    (&[(PodContext, "runAsNonRoot: null")], "running as non-root", ALWAYS),
    (&[(PodContext, "runAsNonRoot: null"), (ContainerContext, "runAsNonRoot: true")], "running as non-root", ALWAYS),
    (&[(PodContext, "runAsNonRoot: null"), OWN_USERS], "running as non-root", 0..=34),
    (&[(EitherContext, "runAsUser: 0")], "non-root user", ALWAYS),
    (&[(EitherContext, "runAsUser: 0"), OWN_USERS], "non-root user", 0..=34),
    (&[(EitherContext, "{runAsUser: 1000, runAsGroup: 0}")], "non-root user", NEVER),
    (&[(ContainerContext, "allowPrivilegeEscalation: true")], "privilege escalation", ALWAYS),
    (&[(ContainerContext, "allowPrivilegeEscalation: null")], "privilege escalation", ALWAYS),
    (&[(PodContext, "seccompProfile: null")], "required seccomp", ALWAYS),
    (WINDOWS, "privilege escalation", NEVER),
    (WINDOWS, "required seccomp", NEVER),
    (WINDOWS, "dropped capabilities", NEVER),
    (&[(Spec, "volumes: [{name: v, nfs: {server: files.example, path: /}}]")], "volume types", ALWAYS),
    (&[(Spec, "volumes: [{name: v, gitRepo: {repository: r}}]")], "volume types", ALWAYS),
    (&[(Spec, "volumes: [{name: v}, {name: w, csi: {driver: d}}, {name: x, projected: {}}]")], "volume types", NEVER),
    (&[(Spec, "volumes: [{name: v, image: {reference: 'data:1'}}]")], "volume types", NEVER),
    // Changes that make valid pods of the samples above.
    (&[(ContainerContext, "{privileged: true, allowPrivilegeEscalation: null}")], "privileged containers", ALWAYS),
    (&[(PodContext, "windowsOptions: {hostProcess: true}"), (Spec, "hostNetwork: true")], "host process", ALWAYS),
];

const WINDOWS: &[(At, &str)] = &[
    (Spec, "{os: {name: windows}, initContainers: null, containers: [{name: app, image: 'app:1'}]}"),
    (PodContext, "seccompProfile: null"),
];

fn tree(text: &str) -> Node {
    // Without the marker, text that begins with `{` would be taken for JSON.
    parse_str("sample", &format!("# yaml\n{text}")).remove(0).root.unwrap()
}

fn overlay(base: &mut Node, change: &Node) {
    let Some(map) = base.as_map_mut().filter(|_| change.as_map().is_some()) else {
        return *base = change.clone();
    };
    for entry in change.entries() {
        match map.get_mut(&entry.key) {
            Some(node) => overlay(node, &entry.node),
            None => map.insert(&entry.key, &entry.node),
        }
    }
}

/// `variant` is 0 to 2, and picks between the places that `at` allows.
fn apply(pod: &mut Node, &(at, text): &(At, &str), variant: u8) {
    let context = map! { "securityContext" => tree(text) };
    let change = match (at, variant) {
        (Annotations, _) => {
            return overlay(pod, &map! { "metadata" => map! { "annotations" => tree(text) } });
        }
        (Spec, _) => return overlay(pod, &map! { "spec" => tree(text) }),
        (PodContext, _) | (EitherContext, 2) => return overlay(pod, &map! { "spec" => context }),
        (Container, _) => tree(text),
        (ContainerContext | EitherContext, _) => context,
    };
    let list = if variant == 0 { "initContainers" } else { "containers" };
    let containers = pod.get_mut("spec").and_then(|spec| spec.get_mut(list)).and_then(Node::as_list_mut);
    containers.into_iter().flatten().for_each(|container| overlay(container, &change));
}

fn violations(object: &Node, level: Level, target: Target) -> Vec<Finding> {
    let findings = Checker::new(target).with_pod_security(Some(level)).check(object).findings;
    findings.into_iter().filter(|finding| [BASELINE, RESTRICTED].contains(&finding.rule)).collect()
}

fn check_name(finding: &Finding) -> &str {
    finding.message.rsplit_once('(').unwrap().1.trim_end_matches(')')
}

#[test]
fn every_check_refuses_and_accepts_its_samples_in_every_release() {
    for check in CHECKS {
        let mut outcomes = BTreeSet::new();
        for (changes, _, refused_in) in SAMPLES.iter().filter(|(_, name, _)| *name == check.name) {
            for (minor, variant) in (Version::OLDEST.minor()..=Version::NEWEST.minor())
                .flat_map(|minor| (0..3).map(move |variant| (minor, variant)))
            {
                let mut pod = tree(HARDENED);
                changes.iter().for_each(|change| apply(&mut pod, change, variant));
                let version: Version = format!("1.{minor}").parse().unwrap();
                for level in Level::ALL {
                    let found = violations(&pod, level, version.into());
                    let is_refused = found.iter().any(|finding| check_name(finding) == check.name);
                    let expected = level >= check.level && refused_in.contains(&minor);
                    assert_eq!(
                        is_refused,
                        expected,
                        "{}, {level}, {version}:\n{}",
                        check.name,
                        to_yaml(&pod)
                    );
                    outcomes.extend((level == check.level).then_some(is_refused));
                }
            }
        }
        assert_eq!(outcomes.len(), 2, "{} needs an accepted and a refused sample", check.name);
    }
    assert!(SAMPLES.iter().all(|(_, name, _)| CHECKS.iter().any(|check| check.name == *name)));
}

#[test]
fn gates_change_what_admission_sees() {
    let count = |changes: &[(At, &str)], version: &str, gates: &str| {
        let mut pod = tree(HARDENED);
        changes.iter().for_each(|change| apply(&mut pod, change, 1));
        let target = Target { version: version.parse().unwrap(), gates: gates.parse().unwrap() };
        violations(&pod, Level::Restricted, target).len()
    };
    let root = [(PodContext, "runAsUser: 0"), OWN_USERS];
    assert_eq!(count(&root, "1.34", "UserNamespacesPodSecurityStandards=true"), 0);
    assert_eq!(count(&root, "1.35", "UserNamespacesSupport=false"), 1);
    let image = [(Spec, "volumes: [{name: v, image: {reference: 'data:1'}}]")];
    assert_eq!(count(&image, "1.32", "ImageVolume=true"), 1);
    assert_eq!(count(&image, "1.33", "ImageVolume=true"), 0);
}

#[test]
fn a_template_is_held_to_the_standard_and_each_fault_is_reported_once() {
    let mut pod = tree(HARDENED);
    apply(&mut pod, &(Spec, "volumes: [{name: v, hostPath: {path: /srv}}]"), 1);
    apply(&mut pod, &(ContainerContext, "capabilities: {add: [NET_RAW]}"), 1);
    let job = map! { "spec" => map! { "template" => map! { "spec" => pod.get("spec") } } };
    let cron_job =
        map! { "apiVersion" => "batch/v1", "kind" => "CronJob", "spec" => map! { "jobTemplate" => job } };

    let found = violations(&cron_job, Level::Restricted, Target::default());
    let mut fields: Vec<_> = found.iter().map(|finding| finding.field.to_string()).collect();
    fields.sort();
    let expected = ["containers[0].securityContext.capabilities.add[0]", "volumes[0].hostPath"];
    assert_eq!(fields, expected.map(|field| format!("spec.jobTemplate.spec.template.spec.{field}")));
}

fn kubectl(arguments: &[&str], objects: &[Node]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, objects.iter().map(to_yaml).collect::<Vec<_>>().join("---\n")).unwrap();
    Command::new("kubectl")
        .env("KUBECONFIG", std::env::var_os("PODWRIGHT_REFERENCE_KUBECONFIG").unwrap())
        .args(arguments)
        .stdin(file.reopen().unwrap())
        .output()
        .unwrap()
}

/// Words from the server's reason for each check.
const REASONS: [(&str, &str); 19] = [
    ("AppArmor", "forbidden AppArmor profile"),
    ("capabilities", "non-default capabilities"),
    ("capabilities", "unrestricted capabilities"),
    ("host namespaces", "host namespaces"),
    ("host paths", "hostPath volumes"),
    ("host paths", "\"hostPath\""),
    ("host ports", "hostPort ("),
    ("host probes", "probe or lifecycle host"),
    ("host process", "hostProcess ("),
    ("privileged containers", "privileged ("),
    ("proc mount", "procMount ("),
    ("SELinux", "seLinuxOptions ("),
    ("seccomp", "seccompProfile ("),
    ("sysctls", "forbidden sysctls"),
    ("running as non-root", "runAsNonRoot != true"),
    ("non-root user", "runAsUser=0 ("),
    ("privilege escalation", "allowPrivilegeEscalation != false"),
    ("volume types", "\"nfs\""),
    ("volume types", "\"gitRepo\""),
];

/// The server gives one reason for a baseline check and the restricted one that tightens it.
fn family(check: &str) -> &'static str {
    REASONS.iter().map(|&(name, _)| name).find(|name| check.contains(name)).unwrap()
}

#[test]
#[ignore = "needs the reference server"]
fn agrees_with_labelled_namespaces_on_generated_pods() {
    let namespace = |level: Level| format!("pod-security-{level}");
    let namespaces = Level::ALL.map(|level| {
        let labels = map! { "pod-security.kubernetes.io/enforce" => level.name() };
        let metadata = map! { "name" => namespace(level), "labels" => labels };
        map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata }
    });
    assert!(kubectl(&["apply", "-f", "-"], &namespaces).status.success());
    let about = tree(&String::from_utf8(kubectl(&["get", "--raw", "/version"], &[]).stdout).unwrap());
    let version: Version = format!("1.{}", about.get("minor").unwrap().as_str().unwrap()).parse().unwrap();

    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (levels, pods): (Vec<_>, Vec<_>) = (0..1300)
        .map(|number| {
            let level = *Level::ALL.choose(&mut random).unwrap();
            let mut pod = tree(HARDENED);
            for _ in 0..random.random_range(1..=3) {
                let variant = random.random_range(0..3);
                SAMPLES
                    .choose(&mut random)
                    .unwrap()
                    .0
                    .iter()
                    .for_each(|change| apply(&mut pod, change, variant));
            }
            let metadata = map! { "name" => format!("case-{number}"), "namespace" => namespace(level) };
            overlay(&mut pod, &map! { "metadata" => metadata });
            (level, pod)
        })
        .unzip();

    let output = kubectl(&["create", "--dry-run=server", "--validate=false", "-o", "name", "-f", "-"], &pods);
    let [accepted, refused] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    let accepted = accepted.lines().filter_map(|line| Some((line.strip_prefix("pod/")?, "")));
    let refused = refused
        .lines()
        .filter_map(|line| line.split_once("pods \"")?.1.split_once("\" is forbidden: violates"));
    // A mixture that is not a valid pod never reaches admission, and has no answer here.
    let answers: HashMap<&str, &str> = accepted.chain(refused).collect();
    assert!(answers.len() >= 1000, "only {} pods reached admission", answers.len());

    for (number, (level, pod)) in levels.into_iter().zip(&pods).enumerate() {
        let Some(answer) = answers.get(&*format!("case-{number}")) else { continue };
        let found = violations(pod, level, version.into());
        let ours: BTreeSet<_> = found.iter().map(|finding| family(check_name(finding))).collect();
        let mut theirs: BTreeSet<_> =
            REASONS.iter().filter(|(_, words)| answer.contains(words)).map(|&(name, _)| name).collect();
        // The host's network makes every port a host port. That is one fault, and is reported once.
        if answer.contains("hostNetwork=true") && !ours.contains("host ports") {
            theirs.remove("host ports");
        }
        assert_eq!((ours.is_empty(), ours), (answer.is_empty(), theirs), "{answer}\n{}", to_yaml(pod));
    }
}
