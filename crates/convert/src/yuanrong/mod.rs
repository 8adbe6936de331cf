//! openYuanrong's function instances and pools as Kubernetes objects, and the life cycle of a pod's labels.
//!
//! ```
//! use podwright_check::Checker;
//! use podwright_convert::Input;
//! use podwright_convert::yuanrong::{self, Platform};
//!
//! let template = "
//! kind: Deployment
//! spec: {template: {spec: {containers: [{name: runtime-manager, image: 'manager:1'}]}}}";
//! let record = r#"{
//!     "instanceID": "job-7f3", "requestID": "r1",
//!     "resources": {"resources": {"CPU": {"scalar": {"value": 500}}, "Memory": {"scalar": {"value": 256}}}},
//!     "createOptions": {
//!         "DELEGATE_CONTAINER": "{\"image\": \"ocr:3\"}",
//!         "DELEGATE_DECRYPT": "{\"environment\": \"sealed\"}"
//!     }
//! }"#;
//!
//! let decrypt = |text: &str| (text == "sealed").then(|| r#"{"TOKEN": "open"}"#.to_owned());
//! let platform = Platform { decrypt: Some(&decrypt), ..Platform::new(Input::new("agent.yaml", template)) };
//! let imported = yuanrong::import(Input::new("job.json", record), &platform, &Checker::default());
//!
//! let kinds: Vec<_> = imported.objects.iter().filter_map(|object| object.get("kind")?.as_str()).collect();
//! assert_eq!(kinds, ["Secret", "Pod"]);
//! ```

mod affinity;
mod containers;
mod decrypt;
mod instance;
mod labels;
mod names;
mod options;
mod pod;
mod policy;
mod pool;
mod record;
mod relabel;
mod report;
mod resources;
mod strings;

pub use decrypt::Decrypt;
use podwright_check::Checker;
use podwright_check::rules::UNDEFINED_REFERENCE;
use podwright_compose::{Parameters, Profile};
use podwright_document::view::{Text, View};
use podwright_document::{Finding, Node, Origin, Severity, Step};
pub use policy::PROFILE;
pub use relabel::{Event, Outcome, Relabelled, relabel};

use self::instance::Built;
use self::pod::{Draft, Pod};
use self::pool::Pool;
use self::record::Instance;
use self::report::Report;
use crate::objects::derived;
use crate::rules::IMPORT_REFERENCE;
use crate::{Imported, Input};

/// All that an import needs besides the record.
pub struct Platform<'a> {
    /// The Deployment whose pod template and namespace are the start of every pod.
    pub template: Input,
    /// Rules for what an instance may add, beside those of the built-in [`PROFILE`]. A profile of that
    /// name takes the built-in one's place.
    pub profile: Option<&'a Profile>,
    /// The profiles' parameters. Those of the built-in one are what it grants.
    pub parameters: Parameters,
    /// The cipher for `DELEGATE_DECRYPT`. There is none by default: the text is taken as it is.
    pub decrypt: Option<&'a Decrypt<'a>>,
    /// Whether the data system is deployed, so that `runtime` is told its address.
    pub has_datasystem: bool,
    /// The Secret with the certificates that system functions need, if etcd is reached over TLS.
    pub etcd_secret: Option<&'a str>,
    /// The record of the pool that an instance names in `AFFINITY_POOL_ID`.
    pub pool: Option<Input>,
    /// Makes a pool's cloned pod of this number, from 1, in place of its Deployment.
    pub clone: Option<u32>,
    /// Makes the random part of a pod's name repeatable.
    pub seed: Option<u64>,
}

impl Platform<'_> {
    /// A platform with this template, a data system, and nothing else.
    pub fn new(template: Input) -> Self {
        let (profile, parameters, decrypt, etcd_secret, pool, clone, seed) = Default::default();
        Self { template, profile, parameters, decrypt, has_datasystem: true, etcd_secret, pool, clone, seed }
    }
}

/// Objects that have yet to be checked.
#[derive(Default)]
struct Made {
    objects: Vec<Node>,
    /// Whether the last is a Pod with the instance's own container.
    has_runtime: bool,
}

/// An instance's Pod, after the Secret of its decrypted variables; or a pool's Deployment and autoscaler.
pub fn import(record: Input, platform: &Platform<'_>, checker: &Checker) -> Imported {
    let mut report = Report::default();
    let record = report.root(record);
    let pod = Pod::from_template(platform.template.clone(), checker, &mut report);
    let made = record.and_then(|record| convert(&record, pod, platform, checker, &mut report));
    let Made { objects, has_runtime } = made.unwrap_or_default();
    let mut imported = Imported::checked(objects, report.finish(), checker);
    if let Some(pod) = imported.objects.last_mut().filter(|_| has_runtime) {
        containers::lead_with_runtime(pod);
    }
    if imported.findings.iter().any(loses_volumes) {
        imported.findings.retain(|finding| finding.rule != UNDEFINED_REFERENCE);
    }
    imported
}

/// Whether a record's whole list of volumes is unreadable, so that there is no telling what it may mount.
fn loses_volumes(finding: &Finding) -> bool {
    finding.severity == Severity::Error
        && matches!(&*finding.field.steps, [Step::Key(key)] | [_, Step::Key(key)] if key == options::VOLUMES || key == "volumes")
}

fn convert(
    record: &Node,
    pod: Option<Pod>,
    platform: &Platform<'_>,
    checker: &Checker,
    report: &mut Report,
) -> Option<Made> {
    if !Instance::recognises(record) {
        record::hide_secrets(record);
        let pool = Pool::read(record, report);
        let pod = pool_pod(pool, Draft::new(pod?, checker, report), platform);
        ignore_unused(platform.pool.is_some(), "--pool", report);
        let objects = match platform.clone {
            None => pool.objects(pod, report),
            number => vec![pool.clone_pod(pod, number, platform.seed, report)],
        };
        return Some(Made { objects, has_runtime: false });
    }
    let instance = Instance::read(record, report);
    report.requires(instance.request_id(), "to build a pod");
    instance.options().report_unknown(report);
    let later_labels = labels::when_running(instance.options(), report);

    let mut draft = Draft::new(pod?, checker, report);
    if let Some(id) = instance.options().text(options::POOL_ID).non_empty() {
        return Some(Made { objects: vec![clone_for(instance, id, draft, platform)?], has_runtime: false });
    }
    ignore_unused(platform.pool.is_some(), "--pool", draft.report);
    ignore_unused(platform.clone.is_some(), "--clone", draft.report);
    let protectable = policy::Sources::of(&draft.pod);
    let Built { name, secret, has_runtime } = instance::build(instance, platform, &mut draft);
    draft.asked.labels.extend(later_labels);
    policy::enforce(platform, draft.asked, &protectable, draft.report);
    let pod = draft.pod.into_object(derived(name, instance.id()));
    Some(Made { objects: secret.into_iter().chain([pod]).collect(), has_runtime })
}

fn ignore_unused(is_given: bool, option: &str, report: &mut Report) {
    if is_given {
        let message = format!("`{option}` is ignored, as the record has no `{}`", options::POOL_ID);
        report.ignored(&Origin::GENERATED, message);
    }
}

fn pool_pod(pool: Pool<'_>, mut draft: Draft<'_>, platform: &Platform<'_>) -> Pod {
    pool.shape(&mut draft);
    policy::enforce(platform, draft.asked, &policy::Sources::default(), draft.report);
    draft.pod
}

/// The pod of an instance that names a pool, which alone shapes it.
fn clone_for(
    instance: Instance<'_>,
    id: Text<'_>,
    draft: Draft<'_>,
    platform: &Platform<'_>,
) -> Option<Node> {
    let Draft { pod, checker, report, .. } = draft;
    for option in
        options::SHAPING.into_iter().filter_map(|option| instance.options().text(option).non_empty())
    {
        report.ignored(
            option.origin(),
            format!("`{}` is ignored, as the pod is cloned from a pool", option.key()),
        );
    }
    let Some(input) = platform.pool.clone() else {
        let finding =
            report.error(IMPORT_REFERENCE, id.origin(), format!("the record of the pool {id} is not given"));
        finding.help = Some("pass it with `--pool`".into());
        return None;
    };
    let record = report.root(input)?;
    let pool = Pool::read(&record, report);
    if pool.id() != id.as_str() {
        report.error(
            IMPORT_REFERENCE,
            id.origin(),
            format!("the pool that is given is {}, not {id}", pool.id()),
        );
    }
    let pod = pool_pod(pool, Draft::new(pod, checker, report), platform);
    Some(pool.clone_pod(pod, platform.clone, platform.seed, report))
}
