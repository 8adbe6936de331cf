//! The reader, the writer and every rule. Definitions in the input apply to the documents after them.

#![no_main]

use podwright_check::across::{Facts, Inventory};
use podwright_check::pod_security::Level;
use podwright_check::{Checker, manifest};
use podwright_fuzz::{assert_showable, assert_writable, read};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut checker = Checker::default().with_pod_security(Some(Level::Restricted));
    let mut inventory = Inventory::default();
    for (id, object) in read(input).into_iter().flat_map(manifest::objects).enumerate() {
        assert!(object.root.is_some() || !object.findings.is_empty());
        assert_showable(&object.findings);
        let Some(root) = object.root else { continue };
        if root.as_map().is_some() {
            assert_writable(&root);
        }
        assert_showable(&checker.check(&root).findings);
        if let Some(facts) = Facts::of(&root) {
            inventory.add(id, facts);
        }
        checker.definitions_mut().add(root);
    }
    assert_showable(&inventory.finish().into_iter().map(|(_, finding)| finding).collect::<Vec<_>>());
});
