//! The rules for Python: registrations, look-ups and exports.

use super::{Decorated, Literal};
use crate::dialect::python::scopes::ScopeKind;
use crate::dialect::python::{Reader, span};
use crate::model::python::{Export, Node};
use crate::model::{Binding, Effect, Fact, Kind, NameForm, Owner, Presence, Rule};
use ruff_python_ast::{self as ast, Arguments, Expr};

fn is_true(expression: Option<&Expr>) -> bool {
    expression
        .is_some_and(|value| value.as_boolean_literal_expr().is_none_or(|literal| literal.value))
}

/// The fixed start of a computed string, and the expression that follows it.
fn computed(expression: &Expr) -> Option<(&str, Option<&Expr>)> {
    match expression {
        Expr::StringLiteral(literal) => {
            Some((literal.value.to_str().split(['%', '{']).next()?, None))
        }
        Expr::BinOp(sum) => {
            computed(&sum.left).map(|(start, next)| (start, next.or(Some(&sum.right))))
        }
        Expr::Call(call) => computed(&call.func.as_attribute_expr()?.value)
            .map(|(start, _)| (start, call.arguments.args.first())),
        Expr::FString(text) => {
            let mut elements = text.value.elements();
            let start = &elements.next()?.as_literal()?.value;
            Some((
                start,
                elements
                    .next()
                    .and_then(ast::InterpolatedStringElement::as_interpolation)
                    .map(|hole| &*hole.expression),
            ))
        }
        _ => None,
    }
}

impl<'a> Reader<'a> {
    pub(super) fn apply(
        &mut self,
        rule: &'a Rule,
        arguments: &'a Arguments,
        decorated: Option<&Decorated<'a>>,
    ) {
        let by_keyword =
            || rule.keyword.iter().find_map(|name| Some(&arguments.find_keyword(name)?.value));
        let argument = arguments.find_positional(rule.argument).or_else(by_keyword);
        if rule.role == Effect::Reference {
            let is_lenient =
                rule.nullable && is_true(arguments.find_argument_value("allow_missing", 1));
            self.probes += usize::from(is_lenient);
            for name in argument.map(|argument| self.names_in(rule, argument)).unwrap_or_default() {
                let is_tolerated =
                    (is_lenient || self.is_guarded) && rule.presence() == Presence::Required;
                let fact = Fact {
                    owner: Owner::Prefix(rule.prefix.clone()),
                    ..name.fact(rule.site_role(), rule.kind, self.dialect(&rule.dialect))
                };
                self.add(
                    Fact {
                        presence: if is_tolerated { Presence::Tolerated } else { rule.presence() },
                        ..fact
                    },
                    None,
                );
            }
            return;
        }
        let overrides = is_true(arguments.find_argument_value("override", 2));
        let named_function = argument.filter(|argument| self.function_named(argument).is_some());
        let name = match argument {
            None => decorated.map(Decorated::literal),
            Some(Expr::Name(name)) if named_function.is_some() => {
                Some(Literal { text: name.id.to_string(), span: span(name), whole: span(name) })
            }
            Some(argument) => self.literal(argument),
        };
        let Some(name) = name else {
            return argument.into_iter().for_each(|argument| self.computed_name(rule, argument));
        };
        let count = self.facts.facts.len();
        self.register(rule, name, decorated, overrides);
        let bound = named_function
            .or(rule.binds.and_then(|number| arguments.find_argument_value("f", number)));
        let binding = bound.and_then(|bound| match bound {
            Expr::Lambda(lambda) => Some(Binding::Here {
                span: span(lambda),
                signature: lambda
                    .parameters
                    .as_deref()
                    .map(|list| format!("({})", span(list).of(self.text))),
            }),
            named => self.function_named(named),
        });
        if let Some(fact) = self.facts.facts.get_mut(count).and_then(std::sync::Arc::get_mut) {
            fact.bindings.extend(binding);
        }
    }

    pub(super) fn register(
        &mut self,
        rule: &'a Rule,
        name: Literal,
        decorated: Option<&Decorated<'a>>,
        overrides: bool,
    ) {
        // A registration in a function or a branch may never run, or run after the other is removed.
        let overrides =
            overrides || self.scopes.current != 0 || self.is_guarded || self.is_conditional;
        let fact = name.fact(rule.site_role(), rule.kind, self.dialect(&rule.dialect));
        self.add(Fact { owner: Owner::Prefix(rule.prefix.clone()), overrides, ..fact }, decorated);
    }

    /// The function of this file that a name is bound to.
    pub(super) fn function_named(&self, expression: &Expr) -> Option<Binding> {
        let Node::Function(callable) =
            self.get(self.scopes.look_up(&expression.as_name_expr()?.id)?.0.node)
        else {
            return None;
        };
        let function = self.facts.functions.get(callable as usize)?;
        let head = crate::source::Span { start: function.span.start, end: function.head_end }
            .of(self.text);
        Some(Binding::Here { span: function.span, signature: Some(format!("def {head}")) })
    }

    fn names_in(&self, rule: &Rule, argument: &Expr) -> Vec<Literal> {
        let dictionary = argument
            .as_dict_expr()
            .or_else(|| self.dictionaries.get(argument.as_name_expr()?.id.as_str()).copied());
        match rule.name {
            NameForm::DictKeys => dictionary
                .iter()
                .flat_map(|all| &all.items)
                .filter_map(|item| self.literal(item.key.as_ref()?))
                .collect(),
            _ => self.literal(argument).into_iter().collect(),
        }
    }

    /// A registration whose name is known only at run time. In a function that registers classes it
    /// makes that function a wrapper, such as `register_relay_node`.
    fn computed_name(&mut self, rule: &Rule, argument: &Expr) {
        let (start, next) = computed(argument).unwrap_or(("", Some(argument)));
        let outermost = self
            .scopes
            .around()
            .filter_map(
                |kind| if let ScopeKind::Function(callable) = kind { callable } else { None },
            )
            .last();
        match outermost.zip(next).filter(|_| rule.kind == Kind::Type) {
            Some((callable, next)) => {
                let wrapper =
                    self.facts.python.callables[callable as usize].wrapper.get_or_insert_default();
                let is_class_name = next
                    .as_attribute_expr()
                    .is_some_and(|attribute| attribute.attr.as_str() == "__name__");
                let before =
                    if is_class_name { &mut wrapper.before_class } else { &mut wrapper.before_key };
                *before = Some(format!("{}{start}", rule.prefix));
            }
            None if !start.is_empty() => {
                self.facts.open_prefixes.push(format!("{}{start}", rule.prefix))
            }
            None => {}
        }
    }

    pub(super) fn export(&mut self, rule: &'a Rule, arguments: &Arguments) {
        let Some(namespace) =
            arguments.find_positional(rule.argument).and_then(|argument| self.literal(argument))
        else {
            return;
        };
        let target = rule.module.and_then(|number| {
            arguments
                .find_positional(number)
                .or(arguments.keywords.first().map(|keyword| &keyword.value))
        });
        let module = match target {
            Some(target) => self.literal(target).map(|literal| literal.text),
            None => rule.module.map(|_| namespace.text.clone()),
        };
        let own_path = self
            .path
            .rsplit_once('.')
            .map_or(self.path, |(stem, _)| stem)
            .trim_end_matches("/__init__");
        let is_own = |module: &String| {
            own_path.strip_suffix(&module.replace('.', "/")).is_some_and(|rest| rest.ends_with('/'))
        };
        let name = rule
            .strip
            .iter()
            .find_map(|start| namespace.text.strip_prefix(start))
            .unwrap_or(&namespace.text);
        // TVM's `api` module holds the functions that have no prefix.
        let prefix = if name == "api" && !rule.strip.is_empty() {
            String::new()
        } else {
            format!("{}{name}.", rule.prefix)
        };
        let dialect = self.dialect(&rule.dialect).to_owned();
        self.facts.python.exports.push(Export {
            prefix,
            module: module.filter(|module| !is_own(module)),
            kind: rule.kind,
            dialect,
        });
    }
}
