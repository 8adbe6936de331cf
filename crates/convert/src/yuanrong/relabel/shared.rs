//! The labels of a pod that instances share.
//!
//! Each instance's labels are recorded in an annotation, its claim. A label stays while any claim lists it,
//! and then goes back to what it was before the first.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use podwright_document::{Entry, Quoted, Related};

use super::{Marks, State};
use crate::objects::copy;
use crate::rules::{IMPORT_CONFLICT, IMPORT_SURPRISE};
use crate::yuanrong::labels::{self, CLAIM_PREFIX, ORIGINALS, RESERVED};
use crate::yuanrong::record::{Instance, STRINGS};
use crate::yuanrong::report::Report;
use crate::yuanrong::strings::{Strings, compact_json, text};
use crate::yuanrong::{names, options};

pub(super) fn follow(marks: &mut Marks, instance: Instance<'_>, state: State, report: &mut Report) {
    if !report.requires(instance.id(), "to tell an instance's labels from those of others") {
        return;
    }
    let key = names::claim_key(instance.id().as_str());
    match state {
        State::Running => {
            let wanted = labels::when_running(instance.options(), report);
            if wanted.is_empty() {
                return;
            }
            let mut ledger = Ledger::read(marks, report);
            ledger.release(marks, |claim| claim == key);
            ledger.claim(marks, &wanted, report);
            ledger.write(marks);
            marks.annotations.set(&key, copy(instance.options().text(options::POD_LABELS)));
        }
        State::Failed | State::Deleted if marks.annotations.get(&key).is_some() => {
            let mut ledger = Ledger::read(marks, report);
            ledger.release(marks, |claim| claim == key);
            ledger.write(marks);
        }
        _ => return,
    }
    marks.pin();
}

/// Ends the claims of all but the `live` instances.
pub(super) fn sweep<'a>(marks: &mut Marks, live: impl Iterator<Item = &'a str>, report: &mut Report) {
    let live: HashSet<String> = live.map(names::claim_key).collect();
    let mut ledger = Ledger::read(marks, report);
    ledger.release(marks, |claim| !live.contains(claim));
    ledger.write(marks);
}

/// What a pod's annotations say about its labels.
struct Ledger {
    /// By the key of their annotation.
    claims: BTreeMap<String, Strings>,
    /// The values that the pod had before an instance claimed the label.
    originals: Strings,
}

impl Ledger {
    fn read(marks: &Marks, report: &mut Report) -> Self {
        let mut parse = |annotation: &Entry| {
            let mut labels =
                Strings::of(report.json_named(&annotation.key, &annotation.node, STRINGS).as_ref());
            // Whatever wrote the annotation, the platform's labels are not an instance's to remove.
            labels.retain(|label| !RESERVED.contains(&&*label.key));
            labels
        };
        let originals = marks.annotations.entry(ORIGINALS).map(&mut parse).unwrap_or_default();
        let claims =
            marks.annotations.entries().filter(|annotation| annotation.key.starts_with(CLAIM_PREFIX));
        Self { claims: claims.map(|claim| (claim.key.to_string(), parse(claim))).collect(), originals }
    }

    /// For each claimed label, a claim that has it: one that agrees with the pod, if any does.
    fn holders(&self, labels: &Strings) -> HashMap<String, (String, Entry)> {
        let mut holders = HashMap::default();
        for (claim, label) in
            self.claims.iter().flat_map(|(claim, all)| all.entries().map(move |label| (claim, label)))
        {
            if labels.get(&label.key) == Some(text(label)) || !holders.contains_key(&*label.key) {
                holders.insert(label.key.to_string(), (claim.clone(), label.clone()));
            }
        }
        holders
    }

    fn release(&mut self, marks: &mut Marks, has_ended: impl Fn(&str) -> bool) {
        let ended: Vec<_> = self.claims.extract_if(.., |claim, _| has_ended(claim)).collect();
        let holders = self.holders(&marks.labels);
        let mut keys = HashSet::default();
        for (claim, labels) in &ended {
            marks.annotations.remove(claim);
            keys.extend(labels.entries().map(|label| &*label.key));
        }
        for key in keys {
            match holders.get(key).map(|(_, label)| label.clone()).or_else(|| self.originals.remove(key)) {
                Some(label) => marks.labels.put(label),
                None => _ = marks.labels.remove(key),
            }
        }
    }

    fn claim(&mut self, marks: &mut Marks, wanted: &Strings, report: &mut Report) {
        let holders = self.holders(&marks.labels);
        for label in wanted.entries() {
            let (key, at) = (Quoted(&label.key), &label.node.origin);
            match (holders.get(&*label.key), marks.labels.entry(&label.key)) {
                (Some((claim, held)), _) if text(held) != text(label) => {
                    let holder = Quoted(claim.strip_prefix(CLAIM_PREFIX).unwrap_or(claim));
                    let message =
                        format!("the instance {holder} needs the label {key} to be {}", Quoted(text(held)));
                    let other = Related { origin: held.node.origin.clone(), label: "recorded here".into() };
                    report.error(IMPORT_CONFLICT, at, message).related.push(other);
                }
                (None, Some(original)) => {
                    if text(original) != text(label) {
                        let was = Quoted(text(original));
                        report.warning(
                            IMPORT_SURPRISE,
                            at,
                            format!("this covers the pod's own label {key}, {was}, until the instance ends"),
                        );
                    }
                    self.originals.put(original.clone());
                }
                _ => {}
            }
            marks.labels.put(label.clone());
        }
    }

    fn write(self, marks: &mut Marks) {
        marks.annotations.remove(ORIGINALS);
        if !self.originals.is_empty() {
            marks.annotations.set(ORIGINALS, compact_json(&self.originals.into()));
        }
    }
}
