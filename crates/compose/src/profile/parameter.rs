//! One declared parameter, and whether a value suits it.

use podwright_check::api::QuantityField;
use podwright_check::names::Name;
use podwright_document::view::{Field, Flag, Int, Text, View};
use podwright_document::{
    Entry, FieldPath, Finding, Map, Node, Origin, Quoted, Step, Value, mark_secret, one_of, parse_embedded,
};

use super::bounds::{Bounds, Limits};
use super::expr::{Condition, Expr, Reader, is_name};
use crate::rules::INVALID_PARAMETER;
use crate::text::{fits_any, one_or_many, scalar_text};

#[derive(Debug)]
pub(crate) struct Parameter {
    pub(super) name: String,
    pub(super) origin: Origin,
    pub(super) aliases: Vec<String>,
    pub(super) description: Option<String>,
    pub(super) default: Option<Expr>,
    pub(super) bounds: Bounds,
    pub(super) when: Condition,
    pub(super) when_origin: Origin,
    pub(super) is_optional: bool,
    pub(super) is_secret: bool,
    pub(super) expands: bool,
    sort: Sort,
    format: Option<Format>,
    example: Option<Node>,
    min_items: usize,
    contains: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sort {
    Text,
    Integer,
    Boolean,
    Quantity,
    List,
    Map,
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Name(Name),
    AbsolutePath,
}

impl Reader<'_> {
    pub(super) fn parameter(&mut self, entry: &Entry, field: Field<'_>) -> Parameter {
        let aliases = field.child("aliases").items().map(|alias| (alias, Text::new(alias).as_str()));
        for (at, name) in aliases.clone().chain([(field, &*entry.key)]) {
            if !is_name(name) {
                self.fault(at, "a parameter's name is a letter, then letters, digits, `_`, `.` or `-`");
            } else if self.parameters.iter().any(|earlier| earlier.answers_to(name)) {
                self.fault(at, format!("{} already names a parameter", Quoted(name)));
            }
        }
        let flag = |key| field.get::<Flag>(key).is_true();
        if flag("secret") {
            field.child("default").peek().into_iter().for_each(mark_secret);
        }
        Parameter {
            name: entry.key.to_string(),
            origin: entry.key_origin.clone(),
            aliases: aliases.map(|(_, alias)| alias.to_owned()).collect(),
            description: field.get::<Text>("description").get().map(str::to_owned),
            default: self.optional(field.child("default")),
            bounds: self.bounds(field),
            when: self.condition(field.child("when")),
            when_origin: field.child("when").origin().clone(),
            is_optional: flag("optional"),
            is_secret: flag("secret"),
            expands: flag("expand"),
            sort: match field.get::<Text>("type").as_str() {
                "integer" => Sort::Integer,
                "boolean" => Sort::Boolean,
                "quantity" => Sort::Quantity,
                "list" => Sort::List,
                "map" => Sort::Map,
                _ => Sort::Text,
            },
            format: field.get::<Text>("format").get().map(|format| match format {
                "dns-label" => Format::Name(Name::Label),
                "dns-subdomain" => Format::Name(Name::Subdomain),
                "label-value" => Format::Name(Name::LabelValue),
                _ => Format::AbsolutePath,
            }),
            example: field.child("example").peek().cloned(),
            min_items: field.get::<Int>("minItems").or(0).try_into().unwrap_or_default(),
            contains: field.child("contains").peek().cloned(),
        }
    }
}

impl Parameter {
    pub(super) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }

    /// The first of a condition's values that this parameter can never have.
    pub(super) fn never_taken<'n>(&self, values: &'n Node) -> Option<&'n Node> {
        let allowed = self.bounds.allowed.as_ref().and_then(Expr::constant);
        one_or_many(values).iter().find(|value| {
            scalar_text(value).is_none_or(|text| {
                self.sort == Sort::Boolean && !matches!(&*text, "true" | "false")
                    || allowed.is_some_and(|allowed| !fits_any(allowed, &text))
            })
        })
    }

    /// Free text is taken as it is. In any other value, space around it means nothing, nor does `""`.
    fn is_free_text(&self) -> bool {
        self.sort == Sort::Text && self.format.is_none() && self.bounds.allowed.is_none()
    }

    pub(super) fn is_unset_by(&self, given: &Node) -> bool {
        given.is_null() || !self.is_free_text() && given.as_str().is_some_and(|text| text.trim().is_empty())
    }

    pub(super) fn stand_in(&self) -> Node {
        let allowed = self.bounds.allowed.as_ref().and_then(Expr::constant).and_then(|it| it.items().first());
        let least = self.bounds.min.as_ref().and_then(Expr::constant);
        let value = match (self.sort, self.example.as_ref(), allowed.or(least)) {
            (_, Some(example), _) => example.clone(),
            (Sort::List, _, item) => item.into_iter().collect(),
            (Sort::Map, ..) => Map::default().into(),
            (_, _, Some(value)) => value.clone(),
            (Sort::Integer | Sort::Quantity, ..) => 1.into(),
            (Sort::Boolean, ..) => false.into(),
            (Sort::Text, ..) if matches!(self.format, Some(Format::AbsolutePath)) => "/stand-in".into(),
            (Sort::Text, ..) => "stand-in".into(),
        };
        value.at(&self.origin)
    }

    /// The value as this parameter's type, unless it is reported in `faults`.
    pub(super) fn accept(
        &self,
        given: &Node,
        limits: &Limits<'_>,
        faults: &mut Vec<Finding>,
    ) -> Option<Node> {
        let before = faults.len();
        let mut refuse = |at: &Node, demand: String, bound: &Origin| {
            let shown = Field::root(at);
            let message = match at.is_scalar() {
                true => format!("{} must {demand}, but is {shown}", Quoted(&self.name)),
                false => format!("{} must {demand}", Quoted(&self.name)),
            };
            faults.push(self.fault(at.origin.in_file(), message, bound));
        };
        let Some(value) = self.convert(given) else {
            refuse(given, format!("be {}", self.sort.description()), &self.origin);
            return None;
        };
        for item in value.children().chain(value.is_scalar().then_some(&value)) {
            if let Some(description) = self.format.and_then(|format| format.unmet_by(item)) {
                refuse(item, format!("be {description}"), &self.origin);
            } else if let Some(breach) = limits.breach(item) {
                refuse(item, breach.demand, breach.origin);
            }
        }
        if value.items().len() < self.min_items {
            refuse(&value, format!("have {} or more items", self.min_items), &self.origin);
        }
        if let Some(wanted) = &self.contains
            && !wanted.items().iter().any(|wanted| value.items().contains(wanted))
        {
            let choices: Vec<_> = wanted.items().iter().filter_map(scalar_text).collect();
            refuse(&value, format!("contain {}", one_of(choices.iter().map(|it| &**it))), &wanted.origin);
        }
        (faults.len() == before).then_some(value)
    }

    /// A finding whose field is this parameter.
    pub(super) fn fault(&self, at: &Origin, message: String, declared: &Origin) -> Finding {
        let field = FieldPath { steps: self.name.split('.').map(|key| Step::Key(key.into())).collect() };
        let finding = Finding { field, ..Finding::error(INVALID_PARAMETER, at.clone(), message) };
        if at == declared { finding } else { finding.with_related(declared.clone(), "declared here") }
    }

    fn convert(&self, given: &Node) -> Option<Node> {
        let text = given.as_str().map(|text| if self.is_free_text() { text } else { text.trim() });
        let value: Node = match (self.sort, text) {
            (Sort::Text, text) => text?.into(),
            (Sort::Integer, Some(text)) => text.parse::<i64>().ok()?.into(),
            (Sort::Integer, None) => given.as_int()?.into(),
            (Sort::Boolean, Some(text)) => text.parse::<bool>().ok()?.into(),
            (Sort::Boolean, None) => given.as_bool()?.into(),
            (Sort::Quantity, _) => QuantityField::of(given).get().and(scalar_text(given))?.trim().into(),
            (Sort::List, Some(text)) if !text.starts_with('[') => {
                vec![Node::from(text).at(&given.origin)].into()
            }
            (Sort::List | Sort::Map, Some(_)) => {
                let document =
                    parse_embedded(&self.name, given).filter(|document| document.findings.is_empty())?;
                let value = document.root.filter(|root| !root.is_scalar())?;
                if self.is_secret {
                    mark_secret(&value);
                }
                self.convert(&value)?
            }
            (Sort::List, None) => matches!(given.value, Value::List(_)).then(|| given.clone())?,
            (Sort::Map, None) => matches!(given.value, Value::Map(_)).then(|| given.clone())?,
        };
        Some(Node { value: value.value, origin: given.origin.clone() })
    }
}

impl Sort {
    fn description(self) -> &'static str {
        match self {
            Self::Text => "text, in quotes",
            Self::Integer => "a whole number",
            Self::Boolean => "`true` or `false`",
            Self::Quantity => "a quantity such as `500m` or `10Gi`",
            Self::List => r#"a list such as `["a", "b"]`"#,
            Self::Map => r#"a map such as `{"a": "b"}`"#,
        }
    }
}

impl Format {
    /// What the value should have been, if it is not.
    fn unmet_by(self, value: &Node) -> Option<&'static str> {
        let text = value.as_str();
        match self {
            Self::Name(name) => (!text.is_some_and(|text| name.accepts(text))).then(|| name.description()),
            Self::AbsolutePath => {
                (!text.is_some_and(|text| text.starts_with('/'))).then_some("an absolute path")
            }
        }
    }
}
