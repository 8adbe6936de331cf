//! The nodes that aliases copy, and the limit on those copies.

use foldhash::HashMap;

use crate::read::rules::SYNTAX;
use crate::read::{Fatal, limits};
use crate::{Entry, Finding, Node, Origin};

/// The anchors of one document so far.
pub(super) struct Anchors<'a> {
    /// `None` while the node is still being read.
    nodes: HashMap<&'a str, Option<Anchored>>,
    written_bytes: usize,
    copied_bytes: usize,
}

struct Anchored {
    node: Node,
    bytes: usize,
    height: usize,
}

impl<'a> Anchors<'a> {
    pub(super) fn new(written_bytes: usize) -> Self {
        Self { nodes: HashMap::default(), written_bytes, copied_bytes: 0 }
    }

    /// From here on, `name` no longer means what it did.
    pub(super) fn open(&mut self, name: &'a str) {
        self.nodes.insert(name, None);
    }

    pub(super) fn close(&mut self, name: &'a str, node: &Node) -> Result<(), Fatal> {
        let (bytes, height) = measure(node);
        self.charge(bytes, &node.origin)?;
        // An anchor of the same name inside the node is the later one.
        self.nodes.entry(name).or_default().get_or_insert_with(|| Anchored {
            node: node.clone(),
            bytes,
            height,
        });
        Ok(())
    }

    /// The copy for an alias `depth` levels down.
    pub(super) fn copy(&mut self, name: &str, at: Origin, depth: usize) -> Result<Node, Fatal> {
        let bytes = self.nodes.get(name).and_then(Option::as_ref).map_or(0, |anchored| anchored.bytes);
        self.charge(bytes, &at)?;
        match self.nodes.get(name) {
            Some(Some(anchored)) if depth + anchored.height > limits::DEPTH => Err(limits::too_deep(at)),
            Some(Some(anchored)) => Ok(anchored.node.clone()),
            Some(None) => Err(Finding::error(SYNTAX, at, "this alias is inside its own anchor").into()),
            None => Err(Finding::error(SYNTAX, at, "not valid YAML: no anchor has this name")
                .with_help("define the anchor earlier in the same document, or put text that starts with `*` in quotes")
                .into()),
        }
    }

    fn charge(&mut self, bytes: usize, at: &Origin) -> Result<(), Fatal> {
        self.copied_bytes += bytes;
        limits::admit_copies(self.copied_bytes, self.written_bytes, at)
    }
}

/// The memory that a copy of `node` takes, and how many levels lie below it.
fn measure(node: &Node) -> (usize, usize) {
    let keys: usize = node.entries().iter().map(|entry| entry.key.len()).sum();
    let own = size_of::<Entry>() + keys + node.as_str().map_or(0, str::len);
    node.children()
        .map(measure)
        .fold((own, 0), |(bytes, height), child| (bytes + child.0, height.max(child.1 + 1)))
}
