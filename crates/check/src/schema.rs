//! The names, types and patch strategies of every built-in kind, for each supported release.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::HashSet;

use crate::{Gate, Version};

#[allow(non_upper_case_globals)]
pub(crate) mod table {
    use super::{FieldSchema, Gate, Kind, Object, Patch, Type};

    include!(concat!(env!("OUT_DIR"), "/schema.rs"));
}

/// A built-in kind at one API version.
#[derive(Debug)]
pub struct Kind {
    /// Such as `apps/v1`.
    pub api_version: &'static str,
    /// Such as `Deployment`.
    pub name: &'static str,
    /// Its name in URLs and roles, such as `deployments`.
    pub resource: &'static str,
    /// Whether its objects live in a namespace.
    pub namespaced: bool,
    /// Its fields.
    pub object: &'static Object,
    /// The releases that have it.
    pub minors: RangeInclusive<u8>,
}

/// A type with named fields.
pub struct Object {
    /// Such as `core_v1.Container`.
    pub name: &'static str,
    /// Its fields in every release, sorted by name.
    pub fields: &'static [FieldSchema],
}

/// A field of an [`Object`].
#[derive(Debug)]
pub struct FieldSchema {
    /// The field's name.
    pub name: &'static str,
    /// Its type.
    pub of: Type,
    /// How a strategic merge treats it.
    pub patch: Patch,
    /// Whether a patch may list the keys to keep, in this map or in the items of this list.
    pub retains_keys: bool,
    /// The gate without which the server drops it.
    pub gate: Option<Gate>,
    /// The releases that have it.
    pub minors: RangeInclusive<u8>,
}

/// The type of a field.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// `true` or `false`.
    Boolean,
    /// A 32-bit integer.
    Int32,
    /// A 64-bit integer.
    Int64,
    /// Any number.
    Number,
    /// Text.
    String,
    /// Base64.
    Bytes,
    /// An RFC 3339 time.
    Time,
    /// An RFC 3339 time with microseconds.
    MicroTime,
    /// A [`Quantity`](crate::Quantity), as text or a number.
    Quantity,
    /// A 32-bit integer or text.
    IntOrString,
    /// Anything.
    Any,
    /// A list.
    List(&'static Type),
    /// A map with free keys.
    Map(&'static Type),
    /// Named fields.
    Object(&'static Object),
}

/// How a strategic merge treats a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patch {
    /// Maps are merged; lists and scalars are replaced.
    Default,
    /// A list of scalars, merged as a set.
    Merge,
    /// A list of maps, whose items are merged where this field is equal.
    MergeBy(&'static str),
    /// A map that is replaced whole.
    Replace,
}

impl Kind {
    /// Every kind of every supported release.
    pub fn all() -> &'static [Self] {
        table::KINDS
    }

    /// The kind, if any supported release has it.
    pub fn find(api_version: &str, name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|kind| kind.name == name && kind.api_version == api_version)
    }

    /// Whether `version` has this kind.
    pub fn is_in(&self, version: Version) -> bool {
        self.minors.contains(&version.minor())
    }

    /// Whether servers have it on by default: it is neither alpha nor beta.
    pub fn is_stable(&self) -> bool {
        self.api_version.trim_end_matches(|character: char| character.is_ascii_digit()).ends_with('v')
    }

    /// The API group, which is empty for the core group.
    pub fn group(&self) -> &'static str {
        group_of(self.api_version)
    }
}

/// The `apps` of `apps/v1`.
pub fn group_of(api_version: &str) -> &str {
    api_version
        .bytes()
        .position(|byte| byte == b'/')
        .and_then(|end| api_version.get(..end))
        .unwrap_or_default()
}

/// Whether any supported release has a kind in this API group.
pub fn is_built_in_group(group: &str) -> bool {
    static GROUPS: LazyLock<HashSet<&str>> = LazyLock::new(|| Kind::all().iter().map(Kind::group).collect());
    GROUPS.contains(group)
}

impl Object {
    /// The type of this name, such as `core_v1.Container`.
    pub fn named(name: &str) -> Option<&'static Self> {
        table::OBJECTS.iter().copied().find(|object| object.name == name)
    }

    /// The field of this name, in any release.
    pub fn field(&self, name: &str) -> Option<&'static FieldSchema> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The field of this name in `version`.
    #[inline]
    pub fn field_in(&self, name: &str, version: Version) -> Option<&'static FieldSchema> {
        self.fields.iter().find(|field| field.name == name && field.minors.contains(&version.minor()))
    }

    /// The `Container` of `core_v1.Container`.
    pub fn short_name(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(_, name)| name)
    }
}

/// Only the name, since types can contain themselves.
impl std::fmt::Debug for Object {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
