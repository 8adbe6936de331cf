//! One run: its names, and the objects that its Jobs share.

use podwright_check::annotations::RETAIN;
use podwright_check::names::Name;
use podwright_document::view::View;
use podwright_document::{Findings, Node, Origin, map};

use super::hooks::{self, Step};
use super::inputs::{Inputs, Setting, warn_of_unused};
use super::job::Template;
use super::secrets::{Recogniser, SecretData};
use super::variables::{self, Environment, Variable};
use super::{Caller, endpoints, sizes};
use crate::objects::{self, copy, derived, unless_empty};
use crate::random::Random;
use crate::rules::{IMPORT_CONFLICT, IMPORT_VALUE};

const DEFAULT_PLATFORM: &str = "StandaloneLinux64";
const JOB_PREFIX: &str = "unity-builder-job-";
/// A Job's name becomes a label of its pods.
const LONGEST_JOB_NAME: usize = 63;
/// Leaves room in a Job's name for a hyphen and the number of a step.
const LONGEST_GUID: usize = LONGEST_JOB_NAME - JOB_PREFIX.len() - "-9999".len();

pub(super) struct Run<'a> {
    inputs: Inputs<'a>,
    number: i64,
    platform: String,
    pub(super) guid: String,
    pub(super) log_id: String,
    pub(super) account: Option<Node>,
    pub(super) has_token: bool,
    /// The field of a pod's volume that gives its source, and that field's value.
    pub(super) volume: (&'static str, Node),
}

/// Every object of the run, in the order in which to create them.
pub(super) fn objects<'a>(inputs: Inputs<'a>, caller: &'a Caller, findings: &mut Findings) -> Vec<Node> {
    let mut run = Run::new(inputs, caller.seed, findings);
    let mut objects = run.add_account(findings);
    objects.extend(run.add_volume(findings));

    let defaults = [("BUILD_TARGET", DEFAULT_PLATFORM), ("BUILD_GUID", &*run.guid)];
    let common = variables::common(inputs, defaults, caller, findings);
    let hooks = hooks::hooks(inputs, caller, findings);
    let steps = hooks::steps(inputs, caller, findings);

    let own = hooks.iter().flat_map(|hook| &hook.secrets).chain(steps.iter().flat_map(|step| &step.secrets));
    let recogniser = Recogniser::new(common.iter().chain(own).filter_map(Variable::secret_value));
    inputs.node().into_iter().for_each(|root| recogniser.mark_in(root));
    let mut environment = Environment {
        secret_name: format!("build-credentials-{}", run.guid).into(),
        data: SecretData::default(),
        recogniser,
        endpoint_host: endpoints::host(inputs.get("endpointHost"), caller, findings),
    };

    let template = Template::new(inputs, &run, &hooks, &common, findings);
    let jobs: Vec<Node> = (steps.iter().zip(1..))
        .map(|(step, number)| {
            let name = run.job_name(step, (steps.len() > 1).then_some(number));
            template.job(name, step, &mut environment, findings)
        })
        .collect();
    objects.push(map! {
        "apiVersion" => "v1",
        "kind" => "Secret",
        "metadata" => run.metadata(environment.secret_name, None),
        "type" => "Opaque",
        "data" => unless_empty(derived(environment.data.into_map(), inputs.get("secrets"))),
    });
    objects.extend(jobs);
    objects
}

impl<'a> Run<'a> {
    fn new(inputs: Inputs<'a>, seed: Option<u64>, findings: &mut Findings) -> Self {
        let number = inputs.get("runNumber").count(findings).unwrap_or(0);
        let target = inputs.get("targetPlatform");
        let mut platform = target.or(DEFAULT_PLATFORM).to_lowercase().replace("standalone", "");
        let room = LONGEST_GUID - format!("{number}--xxxx").len();
        if platform.len() > room || !platform.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            let message =
                format!("{target} is part of names, so it must be at most {room} letters and digits");
            findings.error(IMPORT_VALUE, target, message);
            platform.clear();
        }
        let mut random = Random::new(seed);
        let guid = format!("{number}-{platform}-{}", random.text(4));
        let (log_id, volume) = (random.text(9), ("emptyDir", map! {}));
        Self { inputs, number, platform, guid, log_id, account: None, has_token: false, volume }
    }

    pub(super) fn labels(&self) -> Node {
        map! { "app" => "unity-builder", "buildGuid" => &*self.guid }
    }

    /// `switch` is an annotation that tells `podwright run` how to treat the object.
    pub(super) fn metadata(&self, name: Node, switch: Option<&str>) -> Node {
        map! {
            "name" => name,
            "namespace" => self.namespace(),
            "labels" => self.labels(),
            "annotations" => switch.map(|annotation| map! { annotation => "true" }),
        }
    }

    fn namespace(&self) -> Node {
        self.inputs.get("containerNamespace").copy().unwrap_or_else(|| "default".into())
    }

    fn job_name(&self, step: &Step<'_>, number: Option<usize>) -> Node {
        let mut name = format!("{JOB_PREFIX}{}", self.guid);
        if let Some(number) = number {
            let words = step.name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            name += &format!("-{number}-{}", words.collect::<Vec<_>>().join("-").to_lowercase());
            name.truncate(LONGEST_JOB_NAME);
        }
        name.trim_end_matches('-').into()
    }

    /// The account and its Role, as far as they are asked for.
    fn add_account(&mut self, findings: &mut Findings) -> Vec<Node> {
        let rules = unless_empty(copy(self.inputs.get("serviceAccountRules")));
        let token = self.inputs.get("serviceAccountToken");
        // Rules are of no use without a token.
        self.has_token = token.is_on(findings) || !token.is_set() && !rules.is_null();
        let (asked, is_needed) = (self.inputs.get("serviceAccount"), self.has_token || !rules.is_null());
        match (asked.is_on(findings), is_needed) {
            (false, false) => return Vec::new(),
            (false, true) if asked.is_set() => {
                findings.error(IMPORT_CONFLICT, asked, "a token and rules need an account");
            }
            _ => {}
        }
        let name = Node::from(format!("service-account-{}", self.guid));
        let metadata = self.metadata(name.clone(), None);
        let mut made = vec![objects::service_account(metadata.clone(), self.has_token.into())];
        if !rules.is_null() {
            made.push(objects::role("Role", metadata.clone(), rules));
            made.push(objects::binding("Role", &name, metadata, &name, &self.namespace()));
        }
        self.account = Some(name);
        made
    }

    /// Chooses the volume, and returns the claim if the run must make one.
    fn add_volume(&mut self, findings: &mut Findings) -> Option<Node> {
        const CLAIM: &str = "persistentVolumeClaim";
        let (host_path, existing) = (self.inputs.get("hostPath"), self.inputs.get("kubeVolume"));
        let path = host_path.switched("/data");
        self.volume = match (path, existing.copy()) {
            (None, None) => {
                let claim = self.claim(findings);
                self.volume = (CLAIM, map! { "claimName" => claim.get("metadata")?.get("name") });
                return Some(claim);
            }
            (None, Some(name)) => {
                check_claim_name(existing, findings);
                (CLAIM, map! { "claimName" => name })
            }
            (Some(path), name) => {
                if name.is_some() {
                    (findings.error(
                        IMPORT_CONFLICT,
                        host_path,
                        "the build has one volume, but two are given",
                    ))
                    .see(existing, "the other");
                }
                if !path.starts_with('/') {
                    host_path.absolute_path(findings);
                }
                ("hostPath", map! { "path" => derived(path, host_path), "type" => "Directory" })
            }
        };
        let unused = ["kubeVolumeSize", "kubeStorageClass", "maxRetainedWorkspaces", "workspaceName"];
        warn_of_unused(
            self.inputs,
            &unused,
            "with `kubeVolume` or `hostPath`, as no claim is made",
            findings,
        );
        None
    }

    fn claim(&self, findings: &mut Findings) -> Node {
        let named = self.inputs.get("workspaceName");
        let slots = self.inputs.get("maxRetainedWorkspaces").count(findings).unwrap_or(0);
        // Runs take the workspaces in turn, which needs no lock between them.
        let in_turn =
            self.number.checked_rem(slots).map(|slot| format!("workspace-{}-{slot}", self.platform));
        let workspace = named.text().or(in_turn.as_deref());
        let name = Node::from(format!("unity-builder-pvc-{}", workspace.unwrap_or(&self.guid)));
        let origin = named.given().map_or(&Origin::GENERATED, View::origin).clone();
        let size = sizes::volume(self.inputs.get("kubeVolumeSize"), findings);
        map! {
            "apiVersion" => "v1",
            "kind" => "PersistentVolumeClaim",
            "metadata" => self.metadata(name.at(&origin), workspace.map(|_| RETAIN)),
            "spec" => map! {
                "accessModes" => vec!["ReadWriteOnce"],
                "storageClassName" => self.inputs.get("kubeStorageClass").copy(),
                "resources" => map! { "requests" => map! { "storage" => size } },
            },
        }
    }
}

/// The server takes any text for a pod's claim, and the pod then waits for ever.
fn check_claim_name(name: Setting<'_>, findings: &mut Findings) {
    if let Err(flaw) = Name::Subdomain.check(name.or("")) {
        findings.error(IMPORT_VALUE, name, format!("no claim can be named {name}: it {flaw}"));
    }
}
