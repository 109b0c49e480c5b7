//! The name that Python has for a declaration.

use crate::model::Qualified;
use crate::source::spelling::snake_case;
use crate::syntax::swig::{Declaration, Name, Renaming, Shape};
use rustc_hash::FxHashMap;

/// An interface's `%rename`s and `%ignore`s, by the last names of their targets.
pub struct Renamings<'i>(FxHashMap<&'i str, Vec<&'i Renaming>>);

impl<'i> Renamings<'i> {
    pub fn new(all: &'i [Renaming]) -> Renamings<'i> {
        let mut by_name = FxHashMap::<&str, Vec<&Renaming>>::default();
        for renaming in all {
            by_name.entry(Qualified::name_in(&renaming.target)).or_default().push(renaming);
        }
        Renamings(by_name)
    }

    /// Nothing, if the declaration is ignored. The directives before the token `position` count.
    pub fn python_name(&self, declaration: &Declaration, position: usize) -> Option<Name> {
        let own = &declaration.name;
        let listed =
            [own.text.as_str(), ""].into_iter().filter_map(|name| self.0.get(name)).flatten();
        let applying = listed.filter(|it| it.position <= position && applies(it, declaration));
        // The most exact one wins, and then the latest.
        let best =
            applying.max_by_key(|it| (it.target.len(), it.parameters.is_some(), it.position));
        let text = match best.map(|it| &it.to) {
            None => own.text.clone(),
            Some(None) => return None,
            Some(Some(to)) => formatted(&to.text, &own.text)?,
        };
        let text = match &declaration.shape {
            Shape::Constructor => "__init__".to_owned(),
            Shape::Enumerator(Some(enumeration)) => format!("{enumeration}_{text}"),
            _ if let Some(symbol) =
                text.strip_prefix("operator").filter(|it| !it.starts_with(['_', 's'])) =>
            {
                format!("__{}__", special_method(symbol)?)
            }
            _ if crate::syntax::python::is_keyword(&text) => format!("_{text}"),
            _ => text,
        };
        Some(Name { is_spelled: own.is_spelled && text == own.text, text, ..own.clone() })
    }
}

fn applies(renaming: &Renaming, declaration: &Declaration) -> bool {
    let path = declaration.path();
    let is_named = match renaming.target.as_str() {
        "" => true,
        target if target.starts_with("*::") => !declaration.scope.is_empty(),
        target if let Some(global) = target.strip_prefix("::") => path == global,
        target => {
            path.strip_suffix(target).is_some_and(|outer| outer.is_empty() || outer.ends_with("::"))
        }
    };
    let has_parameters = |count: usize| match &declaration.shape {
        Shape::Function { signature, .. } => signature.parameters().len() == count,
        _ => false,
    };
    let is_met = |condition: &String| {
        matches!(
            (condition.as_str(), &declaration.shape),
            ("isfunction", Shape::Function { .. })
                | ("isvariable", Shape::Variable { .. })
                | ("isenumitem", Shape::Enumerator(_))
                | ("isclass", Shape::Class { .. })
                | ("ismember" | "isglobal" | "ispublic", _)
        )
    };
    is_named
        && renaming.parameters.is_none_or(has_parameters)
        && renaming.conditions.iter().all(is_met)
}

/// What a format makes of a name: `heat_up` for `%(undercase)s` and `HeatUp`. Nothing, if it is not understood.
fn formatted(format: &str, name: &str) -> Option<String> {
    let Some((before, rest)) = format.split_once('%') else { return Some(format.to_owned()) };
    if let Some(after) = rest.strip_prefix('s') {
        return Some([before, name, after].concat());
    }
    let (function, after) = rest.strip_prefix('(')?.split_once(")s")?;
    let upper_first = |word: &str| word.get(..1).map(|first| first.to_uppercase() + &word[1..]);
    let lower_first = |word: &str| word.get(..1).map(|first| first.to_lowercase() + &word[1..]);
    let camel_case = || name.split('_').filter_map(upper_first).collect::<String>();
    let made = match function {
        "upper" | "uppercase" => name.to_uppercase(),
        "lower" | "lowercase" => name.to_lowercase(),
        "undercase" | "utitle" => snake_case(name),
        "camelcase" | "ctitle" => camel_case(),
        "lowercamelcase" | "lctitle" => lower_first(&camel_case())?,
        "firstuppercase" => upper_first(name)?,
        "firstlowercase" => lower_first(name)?,
        _ => {
            let prefix = function.strip_prefix("strip:[")?.strip_suffix(']')?;
            name.strip_prefix(prefix).unwrap_or(name).to_owned()
        }
    };
    Some([before, &made, after].concat())
}

/// The method that Python calls for an operator, without its underscores.
fn special_method(symbol: &str) -> Option<&'static str> {
    #[rustfmt::skip]
    const METHODS: [(&str, &str); 15] = [
        ("()", "call"), ("+", "add"), ("-", "sub"), ("*", "mul"), ("/", "truediv"), ("+=", "iadd"), ("-=", "isub"),
        ("*=", "imul"), ("==", "eq"), ("!=", "ne"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge"), (" bool", "bool"),
    ];
    METHODS.iter().find(|(known, _)| *known == symbol).map(|(_, method)| *method)
}
