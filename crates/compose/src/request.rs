//! What goes into a composition, and what comes out.

use podwright_document::{Document, Finding, Node, Origin, Quoted, parse_str};

use crate::merge::NodeAffinityPolicy;
use crate::rules::INVALID_TEMPLATE;
use crate::{Parameters, Refusal};

/// Everything that differs from one pod to the next.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A workload of any kind, or just a pod's `metadata` and `spec`.
    pub template: Node,
    /// Merged into the template in order, and held to the same rules.
    pub overlays: Vec<Node>,
    /// The operator's overlays: merged last, and free to set what the profile reserves.
    pub trusted: Vec<Node>,
    /// The values of the profile's parameters.
    pub parameters: Parameters,
    /// How an overlay's node affinity merges, if not as the profile says.
    pub node_affinity: Option<NodeAffinityPolicy>,
}

/// Objects that passed every check.
#[derive(Clone, Debug)]
pub struct Composition {
    /// In the order to create them: a profile's companions, then the workload.
    pub objects: Vec<Node>,
    /// The warnings, in reading order.
    pub findings: Vec<Finding>,
}

impl Request {
    /// A request with no overlays or parameters yet.
    pub fn new(template: Node) -> Self {
        Self { template, ..Self::default() }
    }

    /// A request for the template in `text`, which findings call `name`.
    ///
    /// # Errors
    ///
    /// Unless the text is exactly one well-formed document.
    pub fn parse(name: &str, text: &str) -> Result<Self, Refusal> {
        only_document(name, parse_str(name, text)).map(Self::new)
    }
}

/// The tree of a file that must hold one document, as a template and a profile must.
///
/// # Errors
///
/// If there is none, more than one, or one that is not well-formed.
pub fn only_document(name: &str, documents: Vec<Document>) -> Result<Node, Refusal> {
    let (mut roots, mut findings) = (Vec::new(), Vec::new());
    for document in documents {
        roots.extend(document.root);
        findings.extend(document.findings);
    }
    if let Some(second) = roots.get(1) {
        let message = format!("{} must hold one document, and this is a second", Quoted(name));
        findings.push(Finding::error(INVALID_TEMPLATE, second.origin.clone(), message));
    }
    Refusal::on_errors(findings)?;
    roots.pop().ok_or_else(|| {
        Finding::error(INVALID_TEMPLATE, Origin::GENERATED, format!("{} is blank", Quoted(name))).into()
    })
}
