//! Whether a name is written anywhere in an expression or a block.

use crate::syntax::ast::{Binder, Block, Call, Expr, ExprKind, StatementKind};

pub fn mentions(expr: &Expr, name: &str) -> bool {
    let has = |expr: &Expr| mentions(expr, name);
    match &expr.kind {
        ExprKind::Int(_)
        | ExprKind::Decimal { .. }
        | ExprKind::Bool(_)
        | ExprKind::None
        | ExprKind::Picture(_) => false,
        ExprKind::Name(written) => written == name,
        ExprKind::Call(call) => call.name.text == name || in_arguments(call, name),
        ExprKind::Index(of, keys) => has(of) || keys.iter().any(has),
        ExprKind::Field(a, _) | ExprKind::Not(a) | ExprKind::Negate(a) | ExprKind::IsSome(a, _) => {
            has(a)
        }
        ExprKind::Binary(_, a, b) => has(a) || has(b),
        ExprKind::If(a, b, c) => has(a) || has(b) || has(c),
        ExprKind::Set(members) => members.iter().any(has),
        ExprKind::Filter(binder, condition) => has(&binder.among) || has(condition),
        ExprKind::Fold { binders, condition, body, .. } => {
            in_binders(binders, name) || condition.as_deref().is_some_and(has) || has(body)
        }
    }
}

pub fn in_binders(binders: &[Binder], name: &str) -> bool {
    binders.iter().any(|binder| mentions(&binder.among, name))
}

/// Whether a block runs what it overrides.
pub fn runs_super(block: &Block) -> bool {
    block.statements.iter().any(|statement| match &statement.kind {
        StatementKind::Action(call) => call.name.text == "super",
        StatementKind::If { then, otherwise, .. } => {
            runs_super(then) || otherwise.as_ref().is_some_and(runs_super)
        }
        StatementKind::For { body, .. }
        | StatementKind::Repeat { body, .. }
        | StatementKind::While { body, .. } => runs_super(body),
        _ => false,
    })
}

fn in_arguments(call: &Call, name: &str) -> bool {
    call.arguments.iter().any(|argument| mentions(argument, name))
}
