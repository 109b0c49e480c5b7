//! The Python in a template: literals, loops, conditions and plain functions.

use super::datum::Datum;
use crate::source::limits::TEMPLATE_STEPS;
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, Operator, Stmt, UnaryOp};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Calls that may be under way at once.
const CALLS: usize = 16;

/// The variables of the template, or of one call.
#[derive(Default)]
struct Variables<'a> {
    variables: FxHashMap<&'a str, Datum>,
    yielded: Vec<Datum>,
    returned: Option<Datum>,
}

#[derive(Default)]
pub struct Interpreter<'a> {
    frame: Variables<'a>,
    /// The frames around the current one, the template's first.
    outer: Vec<Variables<'a>>,
    functions: FxHashMap<&'a str, &'a ast::StmtFunctionDef>,
    spent: usize,
}

impl<'a> Interpreter<'a> {
    /// Counts steps, and tells whether they may be taken.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.spent += steps;
        self.spent <= TEMPLATE_STEPS
    }

    pub fn run(&mut self, body: &'a [Stmt]) {
        for statement in body {
            if self.frame.returned.is_some() || !self.spend(1) {
                return;
            }
            match statement {
                Stmt::Assign(assign) => {
                    let value = self.value(&assign.value);
                    assign.targets.iter().for_each(|target| self.bind(target, value.clone()));
                }
                Stmt::AugAssign(assign) => {
                    let sum = self.value(&assign.target).plus(&self.value(&assign.value));
                    let sum = if assign.op == Operator::Add { sum } else { None };
                    self.bind(&assign.target, sum.unwrap_or(Datum::Unknown));
                }
                Stmt::FunctionDef(function) => _ = self.functions.insert(&function.name, function),
                Stmt::For(repeat) => {
                    for item in self.value(&repeat.iter).items() {
                        self.bind(&repeat.target, item);
                        self.run(&repeat.body);
                    }
                }
                Stmt::If(choice) => {
                    let others = choice.elif_else_clauses.iter();
                    let others = others.map(|clause| (clause.test.as_ref(), &clause.body));
                    let mut branches =
                        [(Some(&*choice.test), &choice.body)].into_iter().chain(others);
                    if let Some((_, body)) = branches.find(|(test, _)| self.may_hold(*test)) {
                        self.run(body);
                    }
                }
                Stmt::Return(ast::StmtReturn { value, .. }) => {
                    self.frame.returned =
                        Some(value.as_ref().map_or(Datum::None, |value| self.value(value)));
                }
                Stmt::Expr(statement) => _ = self.value(&statement.value),
                _ => {}
            }
        }
    }

    /// Whether a branch is taken. One whose test is not known is, so that its names are seen.
    pub fn may_hold(&mut self, test: Option<&'a Expr>) -> bool {
        test.is_none_or(|test| self.value(test).truth() != Some(false))
    }

    pub fn bind(&mut self, target: &'a Expr, value: Datum) {
        match target {
            Expr::Name(name) => _ = self.frame.variables.insert(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                for (part, number) in elts.iter().zip(0..) {
                    self.bind(part, value.item(&Datum::Number(number)).unwrap_or(Datum::Unknown));
                }
            }
            _ => {}
        }
    }

    pub fn value(&mut self, expression: &'a Expr) -> Datum {
        let value = if self.spend(1) { self.compute(expression) } else { None };
        match value {
            Some(value) if self.spend(value.weight(TEMPLATE_STEPS)) => value,
            _ => Datum::Unknown,
        }
    }

    fn values(&mut self, expressions: &'a [Expr]) -> Vec<Datum> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn compute(&mut self, expression: &'a Expr) -> Option<Datum> {
        match expression {
            Expr::Name(name) => {
                let mut frames = [&self.frame].into_iter().chain(self.outer.iter().rev());
                frames.find_map(|frame| frame.variables.get(name.id.as_str())).cloned()
            }
            Expr::NoneLiteral(_) => Some(Datum::None),
            Expr::BooleanLiteral(literal) => Some(Datum::Bool(literal.value)),
            Expr::NumberLiteral(literal) => literal.value.as_int()?.as_i64().map(Datum::Number),
            Expr::StringLiteral(literal) => Some(Datum::text(literal.value.to_str())),
            Expr::FString(text) => self.f_string(text),
            Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::List(ast::ExprList { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => Some(Datum::list(self.values(elts))),
            Expr::Dict(dictionary) => {
                let pair = |item: &'a ast::DictItem| {
                    Some((self.value(item.key.as_ref()?), self.value(&item.value)))
                };
                dictionary.items.iter().map(pair).collect::<Option<_>>().map(Datum::Dict)
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                let mut items = Vec::new();
                self.generate(generators, elt, &mut items);
                Some(Datum::list(items))
            }
            Expr::Subscript(subscript) if let Expr::Slice(slice) = &*subscript.slice => {
                let mut bound = |bound: &'a Option<Box<Expr>>| {
                    bound.as_ref().map_or(Datum::None, |it| self.value(it))
                };
                let start = bound(&slice.lower);
                let end = bound(&slice.upper);
                self.value(&subscript.value).slice(&start, &end).filter(|_| slice.step.is_none())
            }
            Expr::Subscript(subscript) => {
                self.value(&subscript.value).item(&self.value(&subscript.slice))
            }
            Expr::BinOp(sum) if sum.op == Operator::Add => {
                self.value(&sum.left).plus(&self.value(&sum.right))
            }
            Expr::UnaryOp(operation) => match (operation.op, self.value(&operation.operand)) {
                (UnaryOp::Not, operand) => Some(Datum::Bool(!operand.truth()?)),
                (UnaryOp::USub, Datum::Number(number)) => number.checked_neg().map(Datum::Number),
                _ => None,
            },
            Expr::BoolOp(operation) => {
                let mut value = Datum::Unknown;
                for operand in &operation.values {
                    value = self.value(operand);
                    if value.truth()? == (operation.op == BoolOp::Or) {
                        break;
                    }
                }
                Some(value)
            }
            Expr::If(choice) => {
                let chosen =
                    if self.may_hold(Some(&choice.test)) { &choice.body } else { &choice.orelse };
                Some(self.value(chosen))
            }
            Expr::Compare(comparison) => self.compare(comparison).map(Datum::Bool),
            Expr::Yield(ast::ExprYield { value: Some(value), .. }) => {
                let value = self.value(value);
                self.frame.yielded.push(value);
                None
            }
            Expr::Call(call) => self.call(call),
            _ => None,
        }
    }

    fn f_string(&mut self, text: &'a ast::ExprFString) -> Option<Datum> {
        let mut whole = String::new();
        for element in text.value.elements() {
            match element {
                ast::InterpolatedStringElement::Literal(literal) => whole.push_str(&literal.value),
                ast::InterpolatedStringElement::Interpolation(hole) => {
                    whole.push_str(&self.value(&hole.expression).shown()?);
                }
            }
        }
        Some(Datum::text(&whole))
    }

    fn generate(
        &mut self,
        generators: &'a [ast::Comprehension],
        item: &'a Expr,
        into: &mut Vec<Datum>,
    ) {
        let Some((first, rest)) = generators.split_first() else {
            return into.push(self.value(item));
        };
        for value in self.value(&first.iter).items() {
            self.bind(&first.target, value);
            if first.ifs.iter().all(|test| self.may_hold(Some(test))) {
                self.generate(rest, item, into);
            }
        }
    }

    fn compare(&mut self, comparison: &'a ast::ExprCompare) -> Option<bool> {
        let mut left = self.value(&comparison.left);
        for (operator, right) in comparison.ops.iter().zip(&comparison.comparators) {
            let right = self.value(right);
            let order = || match (&left, &right) {
                (Datum::Number(left), Datum::Number(right)) => Some(left.cmp(right)),
                _ => None,
            };
            let holds = match operator {
                _ if left == Datum::Unknown || right == Datum::Unknown => return None,
                CmpOp::Eq | CmpOp::Is => left == right,
                CmpOp::NotEq | CmpOp::IsNot => left != right,
                CmpOp::In => right.contains(&left)?,
                CmpOp::NotIn => !right.contains(&left)?,
                CmpOp::Lt => order()?.is_lt(),
                CmpOp::LtE => order()?.is_le(),
                CmpOp::Gt => order()?.is_gt(),
                CmpOp::GtE => order()?.is_ge(),
            };
            if !holds {
                return Some(false);
            }
            left = right;
        }
        Some(true)
    }

    fn call(&mut self, call: &'a ast::ExprCall) -> Option<Datum> {
        let arguments = self.values(&call.arguments.args);
        if let Expr::Attribute(method) = &*call.func {
            if let (Expr::Name(list), "append") = (&*method.value, method.attr.as_str())
                && let Some(Datum::List(items)) = self.frame.variables.get_mut(list.id.as_str())
            {
                Rc::make_mut(items).extend(arguments);
                return None;
            }
            return self.value(&method.value).method(&method.attr, &arguments);
        }
        let name = call.func.as_name_expr()?.id.as_str();
        let Some(&function) = self.functions.get(name) else { return builtin(name, &arguments) };
        if self.outer.len() == CALLS {
            return None;
        }
        let mut frame = Variables::default();
        let parameters = function.parameters.iter().map(|parameter| parameter.name().as_str());
        frame
            .variables
            .extend(parameters.zip(arguments.into_iter().chain(std::iter::repeat(Datum::Unknown))));
        self.outer.push(std::mem::replace(&mut self.frame, frame));
        self.run(&function.body);
        let Variables { yielded, returned, .. } =
            std::mem::replace(&mut self.frame, self.outer.pop()?);
        if yielded.is_empty() { returned } else { Some(Datum::list(yielded)) }
    }
}

fn builtin(name: &str, arguments: &[Datum]) -> Option<Datum> {
    match (name, arguments) {
        ("list" | "tuple" | "sorted", [items]) => Some(Datum::list(items.items())),
        ("str", [value]) => Some(Datum::text(&value.shown()?)),
        ("range", [Datum::Number(end @ ..1000)]) => Some(Datum::list((0..*end).map(Datum::Number))),
        ("range", [Datum::Number(start @ 0..), Datum::Number(end @ ..1000)]) => {
            Some(Datum::list((*start..*end).map(Datum::Number)))
        }
        ("enumerate", [items]) => Some(Datum::list(
            (0..)
                .zip(items.items())
                .map(|(number, item)| Datum::list([Datum::Number(number), item])),
        )),
        ("zip", [left, right]) => Some(Datum::list(
            left.items().into_iter().zip(right.items()).map(|(a, b)| Datum::list([a, b])),
        )),
        _ => None,
    }
}
