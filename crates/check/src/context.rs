//! What every rule is given: the target, somewhere to report, and the checks that most fields need.

use std::hash::Hash;
use std::ops::{Deref, DerefMut, RangeInclusive};

use foldhash::HashMap;
use podwright_document::view::{Field, Int, Text, View};
use podwright_document::{Draft, Findings, Quoted, closest, one_of};

use crate::names::{Flaw, Name};
use crate::{Change, Gate, Target, Version, rules};

/// Keeps the search for a similar name from being quadratic in a huge list.
const MOST_CANDIDATES: usize = 100;

/// The checks here pass over an absent field, unless they say otherwise, and name it by its key.
pub(crate) struct Context<'c> {
    target: &'c Target,
    findings: &'c mut Findings,
    /// Whether the server refuses an unknown field here. Otherwise it drops it.
    pub(crate) is_strict: bool,
}

impl<'c> Context<'c> {
    pub(crate) fn new(target: &'c Target, findings: &'c mut Findings) -> Self {
        Self { target, findings, is_strict: true }
    }

    /// A context for another tree.
    pub(crate) fn reporting_to<'o>(&'o self, findings: &'o mut Findings) -> Context<'o> {
        Context::new(self.target, findings)
    }

    pub(crate) fn version(&self) -> Version {
        self.target.version
    }

    /// Whether the target is 1.`minor` or later.
    pub(crate) fn since(&self, minor: u8) -> bool {
        self.version().minor() >= minor
    }

    pub(crate) fn has(&self, change: Change) -> bool {
        self.version() >= change.since()
    }

    pub(crate) fn enabled(&self, gate: Gate) -> bool {
        self.target.enabled(gate)
    }

    /// `field`, if it is set and the server does not drop it for want of `gate`.
    pub(crate) fn gated<'a, V: View<'a>>(&self, gate: Gate, field: V) -> Option<V> {
        field.present().filter(|_| self.enabled(gate))
    }

    /// Runs checks that the server makes only once a controller creates pods, so their errors are warnings.
    pub(crate) fn deferred(&mut self, check: impl FnOnce(&mut Self)) {
        let kept = self.findings.len();
        check(self);
        self.findings.soften(kept, rules::PODS_REFUSED, "no pod will be created: ");
    }

    /// Reports that `field` must be set.
    pub(crate) fn missing<'a>(&mut self, field: impl View<'a>) -> &mut Draft {
        let (key, written) = (Quoted(field.key()), field.is_set());
        self.error(
            rules::REQUIRED,
            field,
            if written { format!("{key} must not be empty") } else { format!("{key} is required") },
        )
    }

    /// Reports text that is absent or empty, and otherwise returns it.
    #[inline]
    pub(crate) fn require<'a>(&mut self, text: Text<'a>) -> Option<Text<'a>> {
        if text.is_empty() {
            self.missing(text);
        }
        text.non_empty()
    }

    /// Reports `field` if it is set. `reason` reads on from "cannot be set".
    #[inline]
    pub(crate) fn forbid<'a>(&mut self, field: impl View<'a>, reason: &str) -> Option<&mut Draft> {
        let key = Quoted(field.present()?.key());
        Some(self.error(rules::CONFLICT, field, format!("{key} cannot be set {reason}")).on_key())
    }

    /// Like [`forbid`](Self::forbid), and marks the field that is the `cause`, with a label.
    #[inline]
    pub(crate) fn rule_out<'a, 'b>(
        &mut self,
        field: impl View<'a>,
        reason: &str,
        (cause, label): (impl View<'b>, &str),
    ) {
        if let Some(draft) = self.forbid(field, reason) {
            draft.see(cause, label);
        }
    }

    /// Checks text that is set, even if it is empty. Returns whether there was no flaw.
    #[inline]
    pub(crate) fn name(&mut self, text: Text<'_>, format: Name) -> bool {
        let Some(value) = text.get() else { return true };
        format.check(value).map_err(|flaw| self.flawed(text.field(), value, format, flaw)).is_ok()
    }

    /// Checks text unless it is empty.
    #[inline]
    pub(crate) fn optional_name(&mut self, text: Text<'_>, format: Name) -> bool {
        text.is_empty() || self.name(text, format)
    }

    /// Checks text that must be there, such as an item of a list, where null counts as empty.
    #[inline]
    pub(crate) fn required_name(&mut self, text: Text<'_>, format: Name) -> bool {
        self.require(text).is_some() && self.name(text, format)
    }

    /// Checks the key of a map's entry.
    #[inline]
    pub(crate) fn key_name<'a>(&mut self, value: impl View<'a>, format: Name) -> bool {
        let Err(flaw) = format.check(value.key()) else { return true };
        // A key with no value may be a secret that was typed without the space after its colon.
        let (key, suggestion) = if value.is_set() {
            (format!("the key {}", Quoted(value.key())), format.suggest(value.key()))
        } else {
            ("this key".into(), None)
        };
        self.error(rules::INVALID_NAME, value, format!("{key} is not valid: it {flaw}"))
            .on_key()
            .help(advice(format, suggestion));
        false
    }

    /// Reports that `field` is not a name, where `checked` is the part of it that has `flaw`.
    #[cold]
    pub(crate) fn flawed(&mut self, field: Field<'_>, checked: &str, format: Name, flaw: Flaw) {
        let (message, suggestion) = match field.origin().is_secret() {
            true => (format!("{field} is not valid for {}", Quoted(field.key())), None),
            false => (
                format!("{field} is not valid for {}: it {flaw}", Quoted(field.key())),
                format.suggest(checked),
            ),
        };
        self.error(rules::INVALID_NAME, field, message).help(advice(format, suggestion));
    }

    /// Checks text that is set, even if it is empty, against the values that its field allows.
    #[inline]
    pub(crate) fn choice(&mut self, text: Text<'_>, allowed: &[&str]) -> bool {
        let is_allowed = text.get().is_none_or(|value| allowed.contains(&value));
        if !is_allowed {
            self.unsupported(text, allowed);
        }
        is_allowed
    }

    /// Like [`choice`](Self::choice), for a field that has a default when it is empty.
    #[inline]
    pub(crate) fn optional_choice(&mut self, text: Text<'_>, allowed: &[&str]) -> bool {
        text.is_empty() || self.choice(text, allowed)
    }

    /// Like [`choice`](Self::choice), for a field that must be set.
    #[inline]
    pub(crate) fn required_choice(&mut self, text: Text<'_>, allowed: &[&str]) -> bool {
        if text.is_empty() {
            self.missing(text).help(format!("use {}", one_of(allowed.iter().copied())));
            return false;
        }
        self.choice(text, allowed)
    }

    #[cold]
    pub(crate) fn unsupported(&mut self, text: Text<'_>, allowed: &[&str]) -> &mut Draft {
        let choices = allowed.iter().copied().filter(|choice| !choice.is_empty());
        let help = match closest(text.as_str(), choices.clone()) {
            Some(choice) => format!("write `{choice}`"),
            None => format!("use {}", one_of(choices)),
        };
        self.error(rules::UNSUPPORTED_VALUE, text, format!("{} cannot be {text}", Quoted(text.key())))
            .help(help)
    }

    #[inline]
    pub(crate) fn at_least(&mut self, int: Int<'_>, least: i64) -> bool {
        self.within(int, least..=i64::MAX)
    }

    #[inline]
    pub(crate) fn within(&mut self, int: Int<'_>, range: RangeInclusive<i64>) -> bool {
        let fits = int.get().is_none_or(|value| range.contains(&value));
        if !fits {
            let bounds = match range.into_inner() {
                (least, i64::MAX) => format!("at least {least}"),
                (least, most) => format!("from {least} to {most}"),
            };
            self.error(
                rules::OUT_OF_RANGE,
                int,
                format!("{} must be {bounds}, not {int}", Quoted(int.key())),
            );
        }
        fits
    }

    /// Like [`within`](Self::within), for a field that is 0, and so out of range, when it is absent.
    #[inline]
    pub(crate) fn required_within(&mut self, int: Int<'_>, range: RangeInclusive<i64>) -> bool {
        if !int.is_set() {
            self.missing(int);
            return false;
        }
        self.within(int, range)
    }

    /// Reports a list or map of more than `most` items.
    pub(crate) fn at_most_items<'a>(&mut self, field: impl View<'a>, most: usize) {
        let count = field.field().items().len() + field.field().entries().len();
        if count > most {
            let message = format!("{} may have {most} items, but has {count}", Quoted(field.key()));
            self.error(rules::OUT_OF_RANGE, field, message);
        }
    }

    /// Reports text of more than `most` bytes.
    pub(crate) fn at_most_bytes(&mut self, text: Text<'_>, most: usize) {
        let length = text.as_str().len();
        if length > most {
            self.error(
                rules::OUT_OF_RANGE,
                text,
                format!("{} may have {most} bytes, but has {length}", Quoted(text.key())),
            );
        }
    }

    /// Reports each item whose identity an earlier one has. `what` names the identity.
    pub(crate) fn unique<'a, K: Hash + Eq, V: View<'a>>(
        &mut self,
        what: &str,
        items: impl Iterator<Item = (K, V)>,
    ) {
        let mut items = items.peekable();
        // Most lists have one item, which needs no table.
        let Some(first) = items.next().filter(|_| items.peek().is_some()) else { return };
        let mut seen = HashMap::from_iter([first]);
        for (identity, item) in items {
            if let Some(&first) = seen.get(&identity) {
                let shown = item.field().peek().filter(|node| node.is_scalar()).map(|_| item.field());
                let subject =
                    shown.map_or_else(|| format!("this {what}"), |value| format!("the {what} {value}"));
                self.error(rules::DUPLICATE, item, format!("{subject} is used twice"))
                    .see(first, "first used here");
            } else {
                seen.insert(identity, item);
            }
        }
    }

    /// Like [`unique`](Self::unique), for text that is not empty.
    pub(crate) fn unique_texts<'a>(&mut self, what: &str, texts: impl Iterator<Item = Text<'a>>) {
        self.unique(what, texts.filter_map(Text::non_empty).map(|text| (text.as_str(), text)));
    }

    /// Reports each field after the first that is set, and returns that first one.
    pub(crate) fn at_most_one<'a>(
        &mut self,
        fields: impl IntoIterator<Item = Field<'a>>,
    ) -> Option<Field<'a>> {
        let mut set = fields.into_iter().filter(|field| field.is_set());
        let first = set.next()?;
        for other in set {
            let message = format!("{} and {} cannot both be set", Quoted(first.key()), Quoted(other.key()));
            self.error(rules::CONFLICT, other, message)
                .on_key()
                .see(first, "the other one")
                .help("remove one of them");
        }
        Some(first)
    }

    /// Like [`at_most_one`](Self::at_most_one), and reports `parent` if none is set.
    pub(crate) fn exactly_one<'a>(
        &mut self,
        parent: impl View<'a>,
        fields: &[Field<'a>],
    ) -> Option<Field<'a>> {
        let first = self.at_most_one(fields.iter().copied());
        if first.is_none() {
            let choices = one_of(fields.iter().map(|field| field.key()));
            self.error(rules::REQUIRED, parent, format!("{} needs one of {choices}", Quoted(parent.key())));
        }
        first
    }

    /// Reports that `name` is not one of the `defined` ones, which are in `list`. `what` is what they name.
    #[cold]
    pub(crate) fn undefined<'a>(
        &mut self,
        name: Text<'_>,
        what: &str,
        list: impl View<'a>,
        defined: impl Iterator<Item = &'a str>,
    ) {
        let help = match closest(name.as_str(), defined.take(MOST_CANDIDATES)) {
            Some(similar) => format!("did you mean {}?", Quoted(similar)),
            None => format!("add it to {}", Quoted(list.key())),
        };
        self.error(rules::UNDEFINED_REFERENCE, name, format!("there is no {what} named {name}"))
            .given(list)
            .help(help);
    }
}

fn advice(format: Name, suggestion: Option<String>) -> String {
    match suggestion {
        Some(name) => format!("write {}", Quoted(&name)),
        None => format!("use {}", format.description()),
    }
}

impl Deref for Context<'_> {
    type Target = Findings;

    fn deref(&self) -> &Findings {
        self.findings
    }
}

impl DerefMut for Context<'_> {
    fn deref_mut(&mut self) -> &mut Findings {
        self.findings
    }
}
