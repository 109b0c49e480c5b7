//! A project's rules that are well formed, and yet can never match.

use super::python::is_standard;
use crate::model::{Binds, Effect, Key, Rule, Rules};
use crate::source::Language;

/// A warning for each of them.
pub fn idle_rules(rules: &Rules) -> Vec<String> {
    let mut warnings = Vec::new();
    for (number, rule) in rules.calls.iter().enumerate().filter(|(_, rule)| rule.is_own()) {
        let cause = match rule.language {
            _ if rule.on.is_some() && rule.call.iter().any(|call| Key::last_name(call) != call) => {
                Some("with `on`, `call` is a method's name alone".to_owned())
            }
            Language::Python => in_python(rule, rules),
            _ => in_cpp(rule, &rules.calls[..number]),
        };
        warnings.extend(
            cause.map(|cause| format!("{}: the rule can never match: {cause}", rule.place)),
        );
    }
    warnings
}

fn in_python(rule: &Rule, rules: &Rules) -> Option<String> {
    if let Some(call) = rule.call.iter().find(|call| call.contains("::")) {
        return Some(format!("`{call}` is no Python name"));
    }
    if let Some(on) = &rule.on {
        let mut makers =
            rules.named(Language::Python, on).filter(|it| it.role == Effect::Namespace);
        let is_made = makers.any(|maker| maker.call.iter().any(|call| Key::last_name(call) == on));
        return (!is_made)
            .then(|| format!("no rule with the role `namespace` has the call `{on}`"));
    }
    let standard = rule.call.iter().find(|call| is_standard(call) && rule.role != Effect::Library);
    standard
        .map(|call| format!("`{call}` is Python's own, and only the role `library` matches those"))
}

fn in_cpp(rule: &Rule, earlier: &[Rule]) -> Option<String> {
    if let Some(name) = rule.names().find(|name| name.contains('.')) {
        return Some(format!("`{name}` is no C++ name; a builder's method needs `on`"));
    }
    if let Some(Binds::Keyword(keyword)) = &rule.binds {
        return Some(format!("C++ has no keyword `{keyword}`; `binds` is a position"));
    }
    if rule.call.is_empty() {
        return None;
    }
    // Of the rules for one call in C++, the first is applied.
    let takes_all = |other: &&Rule| {
        let is_alike = other.language == rule.language && other.on == rule.on;
        is_alike && rule.call.iter().all(|call| other.matches(call))
    };
    earlier.iter().find(takes_all).map(|other| format!("the one at {} comes first", other.place))
}
