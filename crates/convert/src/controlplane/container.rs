//! One container.

use podwright_check::Quantity;
use podwright_check::api::QuantityField;
use podwright_check::api::core_v1::{Container, LifecycleHandler};
use podwright_document::view::{Text, View};
use podwright_document::{Node, Value, map};

use super::context::Context;
use super::mounts::Volumes;
use super::ports::Ports;
use super::probes;
use super::secrets::Secrets;
use super::values::{caused_by, text};
use super::workload::Workload;

/// What the containers of one pod share while they are converted.
pub(super) struct Pod<'p, 'a> {
    pub(super) workload: &'p Workload<'a>,
    pub(super) secrets: &'p Secrets<'a>,
    pub(super) ports: Ports<'a>,
    pub(super) volumes: Volumes<'a>,
    pub(super) uses: Uses<'a>,
}

/// The resources that a pod's containers turned out to use.
#[derive(Default)]
pub(super) struct Uses<'a> {
    /// The names of secrets in the output, in order of use.
    pub(super) secrets: Vec<String>,
    /// The claims that are objects of their own.
    pub(super) claims: Vec<Text<'a>>,
    pub(super) has_volume_set: bool,
}

impl<'a> Pod<'_, 'a> {
    pub(super) fn convert(&mut self, container: Container<'a>, cx: &mut Context<'a>) -> Node {
        let (limits, requests) = (container.resources().limits(), container.resources().requests());
        let most = |resource, default: &str| {
            amount(limits.get(resource)).or_else(|| amount(requests.get(resource))).unwrap_or(default.into())
        };
        let args: Vec<_> =
            container.command().iter().skip(1).chain(container.args().iter()).map(text).collect();
        let lifecycle = container.lifecycle().present().and_then(|hooks| {
            let converted =
                map! { "postStart" => hook(hooks.post_start(), cx), "preStop" => hook(hooks.pre_stop(), cx) };
            let is_all_skipped = converted.entries().is_empty() && hooks.field().entries().len() > 0;
            (!is_all_skipped).then_some(converted)
        });
        map! {
            "name" => text(container.name()),
            "image" => text(container.image()),
            "cpu" => most("cpu", "50m"),
            "memory" => most("memory", "128Mi"),
            "minCpu" => amount(requests.get("cpu")),
            "minMemory" => amount(requests.get("memory")),
            "command" => container.command().first().map(text),
            "args" => (container.args().is_set() || !args.is_empty()).then_some(args),
            "workingDir" => container.working_dir().non_empty().map(text),
            "ports" => self.ports.convert(container, cx),
            "env" => self.env(container, cx),
            "volumes" => self.mounts(container, cx),
            "lifecycle" => lifecycle,
            "livenessProbe" => probes::convert(container.liveness_probe(), container, cx),
            "readinessProbe" => probes::convert(container.readiness_probe(), container, cx),
        }
    }
}

/// The amount as text, spelt as the user did unless only YAML could read that, as with `0x10`.
fn amount(field: QuantityField<'_>) -> Option<Node> {
    let quantity = field.get()?;
    let node = field.node()?;
    let spelling = match &node.value {
        Value::Text(text) => Some(text.trim()),
        _ => node.origin.spelling().filter(|typed| typed.parse::<Quantity>() == Ok(quantity)),
    };
    Some(caused_by(field, spelling.map_or_else(|| quantity.to_string(), str::to_owned)))
}

fn hook<'a>(handler: LifecycleHandler<'a>, cx: &mut Context<'a>) -> Option<Node> {
    let exec = probes::exec(handler.present()?.exec());
    if exec.is_none() {
        cx.skip(
            handler,
            format!("the `{}` hook is left out: Control Plane has only `exec` hooks", handler.key()),
        );
    }
    Some(map! { "exec" => exec? })
}
