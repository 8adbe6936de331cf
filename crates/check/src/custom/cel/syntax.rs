//! Parsing, and telling loops from calls.

use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, IdedExpr, LiteralValue, operators};
use cel::parser::pratt_parser::{Lexer, PrattParser, TokenKind};
use podwright_document::Printable;

use super::CompileError;
use super::expr::{Junction, LoopKind};

/// The server's limit.
const MOST_CHARACTERS: usize = 100_000;
/// A chain of operators makes a tree as deep as it is long, and dropping it must not overflow the stack.
const MOST_OPERATORS: usize = 2_000;
/// How deep an expression may nest. The server allows 250.
pub(super) const DEPTH: u16 = 100;

/// A loop as it was written.
pub(super) struct Macro<'e> {
    pub(super) kind: LoopKind,
    pub(super) range: &'e IdedExpr,
    pub(super) variables: Vec<&'e str>,
    pub(super) filter: Option<&'e IdedExpr>,
    pub(super) body: &'e IdedExpr,
}

pub(super) fn parse(source: &str) -> Result<IdedExpr, CompileError> {
    if source.chars().count() > MOST_CHARACTERS {
        return Err(CompileError::Invalid(format!(
            "it has more than the limit of {MOST_CHARACTERS} characters"
        )));
    }
    if operator_count(source) > MOST_OPERATORS {
        return Err(CompileError::Unsupported(format!(
            "has more than the limit of {MOST_OPERATORS} operators"
        )));
    }
    let parser =
        PrattParser::new().enable_optional_syntax(true).max_recursion_depth(DEPTH).error_recovery_limit(1);
    parser.parse(source).map_err(|errors| match errors.errors.first() {
        _ if errors.errors.iter().any(|error| error.msg.contains("recursion")) => too_deep(),

        Some(error) => {
            let ((line, column), message) = (error.pos, error.msg.trim_start_matches("Syntax error: "));
            let line = if line > 1 { format!("line {line}, ") } else { String::new() };
            CompileError::Invalid(format!("{} at {line}column {column}", Printable(message)))
        }
        None => CompileError::Invalid("it is malformed".into()),
    })
}

/// Counts brackets and dots too, but not what a long list of literals is made of.
fn operator_count(source: &str) -> usize {
    use TokenKind::{TokComma, TokEnd, TokError, TokIdent, TokInt, TokString, TokWhitespace};

    let mut lexer = Lexer::new(source);
    let tokens =
        std::iter::repeat_with(|| lexer.lex().kind).take(source.len()).take_while(|&kind| kind != TokEnd);
    tokens
        .filter(|kind| !matches!(kind, TokComma | TokError | TokIdent | TokInt | TokString | TokWhitespace))
        .count()
}

pub(super) fn too_deep() -> CompileError {
    CompileError::Unsupported(format!("nests deeper than the limit of {DEPTH}"))
}

pub(super) fn identifier(expr: &IdedExpr) -> Option<&str> {
    if let Expr::Ident(name) = &expr.expr { Some(name) } else { None }
}

/// `google.protobuf.Duration`, which parses as a variable and its fields.
pub(super) fn type_name(expr: &IdedExpr) -> Option<String> {
    let is_capital =
        matches!(&expr.expr, Expr::Select(select) if select.field.starts_with(char::is_uppercase));
    is_capital.then(|| dotted_name(expr, 2))?
}

fn dotted_name(expr: &IdedExpr, most_dots: usize) -> Option<String> {
    match &expr.expr {
        Expr::Select(select) if !select.test => {
            Some(format!("{}.{}", dotted_name(&select.operand, most_dots.checked_sub(1)?)?, select.field))
        }
        _ => identifier(expr).map(String::from),
    }
}

impl<'e> Macro<'e> {
    /// One of the standard loops, from the fold that the parser expands it to.
    pub(super) fn of_fold(fold: &'e ComprehensionExpr) -> Option<Self> {
        let appended = |step| match parts(step)? {
            (operators::ADD, [_, IdedExpr { expr: Expr::List(list), .. }]) => list.elements.first(),
            _ => None,
        };
        let (kind, filter, body) = match (parts(&fold.loop_step)?, &fold.accu_init.expr) {
            ((operators::LOGICAL_AND, [_, body]), _) => (LoopKind::Quantifier(Junction::All), None, body),
            ((operators::LOGICAL_OR, [_, body]), _) => (LoopKind::Quantifier(Junction::Any), None, body),
            ((_, [body, _, _]), Expr::Literal(LiteralValue::Int(_))) => (LoopKind::ExistsOne, None, body),
            ((_, [filter, step, _]), _) => (LoopKind::List, Some(filter), appended(step)?),
            _ => (LoopKind::List, None, appended(&fold.loop_step)?),
        };
        Some(Self { kind, range: &fold.iter_range, variables: vec![&fold.iter_var], filter, body })
    }

    /// One of the loops that the parser does not know, and leaves as a call.
    pub(super) fn of_call(call: &'e CallExpr) -> Option<Self> {
        let (kind, variables) = match (&*call.func_name, call.args.len()) {
            ("all", 3) => (LoopKind::Quantifier(Junction::All), 2),
            ("exists", 3) => (LoopKind::Quantifier(Junction::Any), 2),
            ("exists_one" | "existsOne", 3) => (LoopKind::ExistsOne, 2),
            ("transformList", 3 | 4) => (LoopKind::List, 2),
            ("transformMap", 3 | 4) => (LoopKind::Values, 2),
            ("transformMapEntry", 3 | 4) => (LoopKind::Entries, 2),
            ("sortBy", 2) => (LoopKind::Sort, 1),
            _ => return None,
        };
        let (variables, rest) = call.args.split_at(variables);
        let variables = variables.iter().map(identifier).collect::<Option<_>>()?;
        let (body, filter) = rest.split_last()?;
        Some(Self { kind, range: call.target.as_deref()?, variables, filter: filter.first(), body })
    }
}

fn parts(expr: &IdedExpr) -> Option<(&str, &[IdedExpr])> {
    if let Expr::Call(call) = &expr.expr { Some((&call.func_name, &call.args)) } else { None }
}
