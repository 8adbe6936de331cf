//! What the unit tests share.

use podwright_document::{Node, parse_str};

pub(crate) fn tree(yaml: &str) -> Node {
    let document = parse_str("test.yaml", yaml).remove(0);
    document.root.unwrap_or_else(|| panic!("{:?}", document.findings))
}
