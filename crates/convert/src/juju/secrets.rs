//! Keeping passwords and the data of Secrets out of findings.
//!
//! This goes by a key's name alone, near misses included, since a finding is most likely to show a value
//! whose key is misspelt or misplaced.

use podwright_document::{Entry, Node, closest, mark_secret};

const SECRET_VALUES: [&str; 3] = ["password", "data", "stringData"];
const HOLDERS: [&str; 2] = ["imageDetails", "secrets"];
const PUBLIC_IN_HOLDER: [&str; 5] = ["imagePath", "username", "name", "type", "annotations"];

pub(super) fn mark(node: &Node) {
    node.items().iter().for_each(mark);
    for Entry { key, node, .. } in node.entries() {
        if closest(key, SECRET_VALUES).is_some() {
            mark_secret(node);
        } else if closest(key, HOLDERS).is_some() && !is_reference(key, node) {
            mark_all_but_public(node);
        } else {
            mark(node);
        }
    }
}

/// A volume's or a variable's `secret` only names one.
fn is_reference(key: &str, node: &Node) -> bool {
    key.eq_ignore_ascii_case("secret") && node.as_map().is_some()
}

fn mark_all_but_public(holder: &Node) {
    if holder.is_scalar() {
        mark_secret(holder);
    }
    holder.items().iter().for_each(mark_all_but_public);
    for Entry { key, node, .. } in holder.entries() {
        let is_public = PUBLIC_IN_HOLDER.iter().any(|public| public.eq_ignore_ascii_case(key));
        if is_public { mark(node) } else { mark_secret(node) }
    }
}
