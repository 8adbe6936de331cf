//! One walk over a parsed expression that finds its type, estimates its cost and lowers it.

mod calls;
mod loops;

use std::sync::LazyLock;

use cel::common::ast::{self, EntryExpr, IdedExpr, ListExpr, LiteralValue, MapExpr};
use podwright_document::{Quoted, closest};

use super::cost::{NEW_LIST, NEW_MAP, Place, UNBOUNDED};
use super::expr::{Constant, Element, Expr, Member};
use super::library::{self, TYPE_NAMES, needed_change};
use super::syntax::{self, Macro};
use super::types::{Fields, Type, is_reserved, unescape};
use super::{CompileError, Needs, Program};
use crate::custom::schema::Schema;

/// Loops can double a type's size at each link of a chain.
const MOST_TYPE_PARTS: usize = 256;

/// The type whose fields are a policy's variables.
pub(super) const POLICY_VARIABLES: &str = "variables";

/// The names that an expression with no `self` has.
#[derive(Default)]
pub(super) struct Globals<'g, 's> {
    pub(super) names: Fields<'static, 's>,
    pub(super) policy_variables: Option<&'g Fields<'g, 's>>,
}

type Checked<'s> = Result<Typed<'s>, CompileError>;

struct Typed<'s> {
    expr: Expr,
    of: Type<'s>,
    /// The most that evaluating it can cost.
    cost: u64,
    place: Place<'s>,
    /// Its largest size, where the expression itself tells.
    size: Option<u64>,
    /// The same for its items or values.
    item_size: Option<u64>,
    /// The type of each item of a literal list.
    item_types: Vec<Type<'s>>,
}

struct Variable<'s> {
    name: String,
    of: Type<'s>,
    place: Place<'s>,
}

struct Checker<'g, 's> {
    root: &'s Schema,
    this: Option<Type<'s>>,
    globals: Globals<'g, 's>,
    has_optional_old_self: bool,
    variables: Vec<Variable<'s>>,
    depth: u16,
    /// Set inside the arguments of `format`, the one list whose items may differ in type.
    allows_mixed_items: bool,
    uses_old_self: bool,
    needs: Needs,
}

pub(super) fn program<'s>(
    tree: &IdedExpr,
    root: &'s Schema,
    has_optional_old_self: bool,
    wanted: &Type<'s>,
) -> Result<Program, CompileError> {
    let this =
        Type::of(root).ok_or_else(|| invalid("the schema of `self`, or of its items, has no `type`"))?;
    let mut checker = Checker { this: Some(this), has_optional_old_self, ..Checker::new(root) };
    let Typed { expr, of, cost, .. } = checker.check(tree)?;
    if of.is_unknown() || of.same(wanted).is_none() {
        return Err(invalid(format!("it must give a `{wanted}`, but gives `{of}`")));
    }
    Ok(Program { expr, estimate: cost, uses_old_self: checker.uses_old_self, needs: checker.needs })
}

/// The type of an expression that is never run here.
pub(super) fn type_of(
    tree: &IdedExpr,
    globals: Globals<'_, 'static>,
) -> Result<(Type<'static>, Needs), CompileError> {
    static NO_SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::default);
    let mut checker = Checker { globals, ..Checker::new(&NO_SCHEMA) };
    Ok((checker.check(tree)?.of, checker.needs))
}

impl<'s> Typed<'s> {
    fn new(expr: Expr, of: Type<'s>, cost: u64) -> Self {
        Self { expr, of, cost, place: Place::Nowhere, size: None, item_size: None, item_types: Vec::new() }
    }

    fn largest(&self) -> u64 {
        self.size.or(self.place.size()).unwrap_or(if self.of.has_fixed_size() { 1 } else { UNBOUNDED })
    }
}

impl<'s> Checker<'_, 's> {
    fn new(root: &'s Schema) -> Self {
        let (this, globals, has_optional_old_self, variables) = Default::default();
        let (depth, allows_mixed_items, uses_old_self, needs) = Default::default();
        Self {
            root,
            this,
            globals,
            has_optional_old_self,
            variables,
            depth,
            allows_mixed_items,
            uses_old_self,
            needs,
        }
    }

    fn check(&mut self, tree: &IdedExpr) -> Checked<'s> {
        self.depth += 1;
        let checked = match &tree.expr {
            _ if self.depth > syntax::DEPTH => Err(syntax::too_deep()),
            ast::Expr::Literal(value) => Ok(literal(value)),
            ast::Expr::Ident(name) => self.variable(name),
            ast::Expr::Select(select) => match syntax::type_name(tree).and_then(|name| type_named(&name)) {
                Some(named) => Ok(named),
                None if select.test => self.has(&select.operand, &select.field),
                None => self.select(&select.operand, &select.field, false),
            },
            ast::Expr::Call(call) => self.call(call),
            ast::Expr::List(list) => self.list(list),
            ast::Expr::Map(map) => self.map(map),
            ast::Expr::Comprehension(fold) => {
                Macro::of_fold(fold).ok_or_else(unknown_form).and_then(|it| self.repeat(&it))
            }
            ast::Expr::Struct(_) | ast::Expr::Unspecified => Err(unknown_form()),
        };
        self.depth -= 1;
        if checked.as_ref().is_ok_and(|typed| typed.of.parts() > MOST_TYPE_PARTS) {
            return Err(CompileError::Unsupported(format!(
                "has a type of more than the limit of {MOST_TYPE_PARTS} parts"
            )));
        }
        checked
    }

    fn condition(&mut self, tree: &IdedExpr) -> Checked<'s> {
        let typed = self.check(tree)?;
        match typed.of.join(&Type::Bool) {
            Some(_) => Ok(typed),
            None => Err(invalid(format!("a condition must be a `bool`, not `{}`", typed.of))),
        }
    }

    /// Notes the use of a function or loop that not every supported release has.
    fn uses(&mut self, name: &str) {
        self.needs.0.extend(needed_change(name).map(|change| (change, name.into())));
    }

    fn variable(&mut self, name: &str) -> Checked<'s> {
        let local = self.variables.iter().enumerate().rfind(|(_, variable)| variable.name == name);
        let (expr, of, place) = match (local, name, self.this.clone()) {
            (Some((index, variable)), ..) => (Expr::Local(index), variable.of.clone(), variable.place),
            (None, "self", Some(this)) => (Expr::This, this, Place::At(self.root)),
            (None, "oldSelf", Some(this)) => {
                self.uses_old_self = true;
                // Only a default is held to a rule that needs an old value, and is its own old value.
                match self.has_optional_old_self {
                    true => (Expr::Old, this.optional(), Place::At(self.root)),
                    false => (Expr::This, this, Place::At(self.root)),
                }
            }
            _ => match self.globals.names.get(name) {
                Some(of) => (Expr::This, of.clone(), Place::Nowhere),
                None => {
                    let names = self.globals.names.keys().copied();
                    return type_named(name).ok_or_else(|| absent("variable", name, names));
                }
            },
        };
        Ok(Typed { place, ..Typed::new(expr, of, 1) })
    }

    fn member(&self, outer: &Type<'s>, name: &str) -> Result<(Member, Type<'s>), CompileError> {
        let among = |fields: &Fields<'_, 's>| match fields.get(name) {
            Some(of) => Ok((Member::Key(name.into()), of.clone())),
            None => Err(absent("field", name, fields.keys().copied())),
        };
        match outer {
            Type::Optional(inner) => self.member(inner, name),
            Type::Map(_, value) => Ok((Member::Key(name.into()), Type::clone(value))),
            Type::Dyn | Type::Open => Ok((Member::Key(name.into()), Type::Dyn)),
            Type::Object(schema) => {
                let plain = unescape(name);
                let (index, field) = schema
                    .position(&plain)
                    .zip(schema.property(&plain))
                    .ok_or_else(|| absent("field", name, schema.names()))?;
                let untyped = || invalid(format!("rules cannot see {}, as it has no `type`", Quoted(name)));
                Ok((Member::Property(index), Type::of(field).ok_or_else(untyped)?))
            }
            Type::Opaque(POLICY_VARIABLES) => among(self.globals.policy_variables.unwrap_or(&Fields::new())),
            Type::Opaque(record) => among(&library::fields(record)),
            other => Err(invalid(format!("`{other}` has no fields, such as {}", Quoted(name)))),
        }
    }

    fn has(&mut self, operand: &IdedExpr, name: &str) -> Checked<'s> {
        let operand = self.check(operand)?;
        let expr = match (self.member(&operand.of, name)?.0, &operand.of) {
            (Member::Property(index), Type::Object(_)) => Expr::HasProperty(Box::new(operand.expr), index),
            (member, _) => Expr::Has(Box::new(operand.expr), member),
        };
        Ok(Typed::new(expr, Type::Bool, operand.cost))
    }

    /// `operand.name`, or with `is_optional`, `operand.?name`.
    fn select(&mut self, operand: &IdedExpr, name: &str, is_optional: bool) -> Checked<'s> {
        let Typed { expr, of: outer, cost, place, .. } = self.check(operand)?;
        let (member, of) = self.member(&outer, name)?;
        let cost =
            cost.saturating_add((is_optional || matches!(outer, Type::Object(_) | Type::Map(..))).into());
        let place = match is_optional {
            true => Place::Nowhere,
            // The server reads such a field without its escape, but then finds no size for it.
            false if is_reserved(name) => Place::Lost,
            false => place.part(self.root, |schema| schema.property(&unescape(name)).map(Place::At)),
        };
        let typed = match is_optional || matches!(outer, Type::Optional(_)) {
            true => Typed::new(Expr::SelectOptional(Box::new(expr), member), of.optional(), cost),
            false => Typed::new(expr.select(member), of, cost),
        };
        Ok(Typed { place, ..typed })
    }

    fn list(&mut self, list: &ListExpr) -> Checked<'s> {
        let mut items = Column::default();
        let elements = list.elements.iter().enumerate();
        let elements = elements
            .map(|(index, item)| self.element(item, list.optional_indices.contains(&index), &mut items));
        let expr = Expr::list(elements.collect::<Result<_, _>>()?);
        let typed = Typed::new(expr, items.of.list(), items.cost.saturating_add(NEW_LIST));
        Ok(Typed {
            size: Some(list.elements.len() as u64),
            item_size: Some(items.size),
            item_types: items.each,
            ..typed
        })
    }

    fn map(&mut self, map: &MapExpr) -> Checked<'s> {
        let (mut keys, mut values, mut entries) = (Column::default(), Column::default(), Vec::new());
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else { return Err(unknown_form()) };
            let key = self.element(&entry.key, false, &mut keys)?;
            entries.push((key.expr, self.element(&entry.value, entry.optional, &mut values)?));
        }
        let typed = Typed::new(
            Expr::Map(entries),
            Type::map(keys.of, values.of),
            total([keys.cost, values.cost, NEW_MAP]),
        );
        Ok(Typed { size: Some(map.entries.len() as u64), item_size: Some(values.size), ..typed })
    }

    fn element(
        &mut self,
        tree: &IdedExpr,
        is_optional: bool,
        column: &mut Column<'s>,
    ) -> Result<Element, CompileError> {
        let typed = self.check(tree)?;
        let of = if is_optional { inside_optional(&typed.of)? } else { typed.of.clone() };
        column.of = match column.of.same(&of) {
            Some(same) => same,
            None if self.allows_mixed_items => Type::Dyn,
            None => {
                return Err(invalid(format!("a list or map cannot hold both `{}` and `{of}`", column.of)));
            }
        };
        (column.cost, column.size) =
            (column.cost.saturating_add(typed.cost), column.size.max(typed.largest()));
        column.each.push(of);
        Ok(Element { expr: typed.expr, is_optional })
    }
}

/// The items, keys or values of a literal so far.
struct Column<'s> {
    of: Type<'s>,
    cost: u64,
    size: u64,
    each: Vec<Type<'s>>,
}

impl Default for Column<'_> {
    fn default() -> Self {
        Self { of: Type::Open, cost: 0, size: 0, each: Vec::new() }
    }
}

fn literal<'s>(value: &LiteralValue) -> Typed<'s> {
    let (constant, of, size) = match value {
        LiteralValue::Null => (Constant::Null, Type::Null, 1),
        LiteralValue::Boolean(flag) => (Constant::Bool(*flag.inner()), Type::Bool, 1),
        LiteralValue::Int(int) => (Constant::Int(*int.inner()), Type::Int, 1),
        LiteralValue::UInt(uint) => (Constant::Uint(*uint.inner()), Type::Uint, 1),
        LiteralValue::Double(double) => (Constant::Double(*double.inner()), Type::Double, 1),
        LiteralValue::String(text) => (Constant::Text(text.inner().into()), Type::Text, text.chars().count()),
        LiteralValue::Bytes(bytes) => (Constant::Bytes(bytes.inner().into()), Type::Bytes, bytes.len()),
    };
    Typed { size: Some(size as u64), ..Typed::new(Expr::Constant(constant), of, 0) }
}

fn type_named<'s>(name: &str) -> Option<Typed<'s>> {
    let name = TYPE_NAMES.iter().find(|&&known| known == name)?;
    // The server sizes any name that it cannot place as it does a number.
    Some(Typed { place: Place::Key, ..Typed::new(Expr::Constant(Constant::Type(name)), Type::Meta, 1) })
}

fn absent<'n>(sort: &str, name: &str, known: impl IntoIterator<Item = &'n str>) -> CompileError {
    let hint = closest(name, known).map(|similar| format!(", but there is {}", Quoted(similar)));
    invalid(format!("there is no {sort} {}{}", Quoted(name), hint.unwrap_or_default()))
}

fn inside_optional<'s>(of: &Type<'s>) -> Result<Type<'s>, CompileError> {
    match of {
        Type::Optional(inner) => Ok(Type::clone(inner)),
        Type::Dyn | Type::Open => Ok(Type::Dyn),
        other => Err(invalid(format!("an optional value is needed, not `{other}`"))),
    }
}

fn total(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

fn invalid(reason: impl Into<String>) -> CompileError {
    CompileError::Invalid(reason.into())
}

fn unknown_form() -> CompileError {
    CompileError::Unsupported("builds a message, which podwright cannot".into())
}
