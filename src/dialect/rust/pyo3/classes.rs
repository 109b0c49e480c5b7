//! `#[pyclass]` and `#[pymethods]`.

use super::reader::{Export, Reader};
use crate::model::{Definition, Handle, Kind, MemberForm, Place, Qualified, Slot, Spelling};
use crate::syntax::rust::{self, Item};
use heck::{
    ToKebabCase, ToLowerCamelCase, ToShoutyKebabCase, ToShoutySnakeCase, ToSnakeCase,
    ToUpperCamelCase,
};
use std::sync::Arc;

/// The options of `#[pyclass]` that give a class methods.
const IMPLIED: [(&str, &[&str]); 5] = [
    ("eq", &["__eq__", "__ne__"]),
    ("ord", &["__lt__", "__le__", "__gt__", "__ge__"]),
    ("hash", &["__hash__"]),
    ("str", &["__str__"]),
    ("new", &["__new__"]),
];

/// The attributes that make a method a property, each with the start that its name loses.
const ACCESSORS: [(&str, &str); 3] =
    [("getter", "get_"), ("setter", "set_"), ("deleter", "delete_")];

/// A name under the rule of `rename_all = "…"`.
fn renamed(name: &str, rule: &str) -> String {
    match rule {
        "camelCase" => name.to_lower_camel_case(),
        "kebab-case" => name.to_kebab_case(),
        "lowercase" => name.to_lowercase(),
        "PascalCase" => name.to_upper_camel_case(),
        "SCREAMING-KEBAB-CASE" => name.to_shouty_kebab_case(),
        "SCREAMING_SNAKE_CASE" => name.to_shouty_snake_case(),
        "snake_case" => name.to_snake_case(),
        "UPPERCASE" => name.to_uppercase(),
        _ => name.to_owned(),
    }
}

/// The fields of a struct or a variant.
enum Fields {
    None,
    Named(Vec<Item>),
    Numbered(Vec<Item>),
}

impl<'a> Reader<'a> {
    pub(super) fn class(&mut self, item: &Item, owner: Handle) {
        let code = self.code;
        let at = item.keyword + 1;
        // `#[pyclass(extends = Base)]`
        let base =
            self.option(item, "pyclass", "extends").and_then(|option| code.path_end(option + 2));
        let qualified = |class: usize| Qualified::new(code.text(class), &self.scope);
        let classes = [at].into_iter().chain(base).map(qualified).collect();
        let export = self.export(item, "pyclass", Kind::Type, owner.clone());
        // The variants that have fields are classes which derive from their enum.
        let has_fields = |body: usize| {
            code.level(code.inside(body)).any(|at| matches!(code.text(at), "{" | "("))
        };
        let is_base = self.option(item, "pyclass", "subclass").is_some()
            || (code.is(item.keyword, "enum") && item.body.is_some_and(has_fields));
        let form = if is_base { MemberForm::Plain } else { MemberForm::Final };
        let class = owner.class(&self.define(Export { classes, form, ..export }));
        self.link(code.text(at), Slot::Type, class.clone());
        self.implied_methods(item, &class);

        let rule = self.option(item, "pyclass", "rename_all");
        let rule = rule.and_then(|option| code.string(option + 2..option + 3)).unwrap_or_default();
        let (Fields::Named(members) | Fields::Numbered(members)) = self.fields(item, at) else {
            return;
        };
        if code.is(item.keyword, "enum") {
            return self.variants(&members, code.text(at), &class, &rule);
        }
        let shows_all = self.has_option(item, "pyclass", ["get_all", "set_all"]);
        for field in &members {
            // A field of a tuple struct is shown only under a stated name.
            let has_name = item.body.is_some() || self.option(field, "pyo3", "name").is_some();
            if has_name && (shows_all || self.has_option(field, "pyo3", ["get", "set"])) {
                let is_set = self
                    .option(item, "pyclass", "set_all")
                    .or(self.option(field, "pyo3", "set"))
                    .is_some();
                let form = if is_set { MemberForm::Writable } else { MemberForm::ReadOnly };
                self.member(field, &renamed(code.text(field.keyword), &rule), form, &class);
            }
        }
    }

    /// The fields after the name at `at`: `{ width: u32 }` or `(u32, u32)`.
    fn fields(&self, item: &Item, at: usize) -> Fields {
        let code = self.code;
        let items = |open: usize| {
            let mut all = rust::items(code, code.inside(open), ",");
            all.retain(|it| !it.head.is_empty());
            all
        };
        let after = code.after_angles(at + 1);
        match item.body {
            Some(body) => Fields::Named(items(body)),
            None if code.is(after, "(") => Fields::Numbered(items(after)),
            None => Fields::None,
        }
    }

    fn member(&mut self, item: &Item, name: &str, form: MemberForm, class: &Handle) {
        let kind = if form == MemberForm::Enumerator { Kind::Constant } else { Kind::Field };
        let export = self.export(item, "pyo3", kind, class.clone());
        self.define(Export { at: item.keyword, name, form, ..export });
    }

    /// A plain variant is a constant. One with fields is a class that derives from the enum.
    fn variants(&mut self, variants: &[Item], rust_name: &str, class: &Handle, rule: &str) {
        let code = self.code;
        for variant in variants {
            let variant_name = code.text(variant.keyword);
            let name = &renamed(variant_name, rule);
            let fields: Vec<(String, Item)> = match self.fields(variant, variant.keyword) {
                Fields::None => {
                    self.member(variant, name, MemberForm::Enumerator, class);
                    continue;
                }
                Fields::Named(all) => {
                    all.into_iter().map(|it| (code.text(it.keyword).to_owned(), it)).collect()
                }
                Fields::Numbered(all) => {
                    (0..).map(|number| format!("_{number}")).zip(all).collect()
                }
            };
            let classes = [format!("{rust_name}::{variant_name}"), rust_name.to_owned()];
            let classes = classes.map(|written| Qualified::new(written, &self.scope)).into();
            let export = self.export(variant, "pyo3", Kind::Type, class.clone());
            let inner = class.class(&self.define(Export {
                at: variant.keyword,
                name,
                classes,
                form: MemberForm::Final,
                ..export
            }));
            for (name, field) in &fields {
                self.member(field, name, MemberForm::ReadOnly, &inner);
            }
        }
    }

    fn implied_methods(&mut self, item: &Item, class: &Handle) {
        for (option, names) in IMPLIED {
            let Some(at) = self.option(item, "pyclass", option) else { continue };
            let place = Place { spelling: Spelling::Alias, ..Place::at(self.code.tokens[at].span) };
            for name in names {
                self.add(
                    (*name).to_owned(),
                    Kind::Method,
                    class.clone(),
                    place.clone(),
                    Definition::default(),
                );
            }
        }
    }

    fn has_option(&self, item: &Item, attribute: &'static str, options: [&str; 2]) -> bool {
        options.iter().any(|option| self.option(item, attribute, option).is_some())
    }

    pub(super) fn methods(&mut self, block: &Item) {
        let code = self.code;
        let class = code.path_end(code.after_angles(block.keyword + 1));
        let (Some(class), Some(body)) = (class, block.body) else { return };
        for item in rust::items(code, code.inside(body), ";") {
            if !matches!(code.text(item.keyword), "fn" | "const") {
                continue;
            }
            let owner = self.symbol(code.text(class), Slot::Type);
            let mut export = self.export(&item, "pyo3", Kind::Method, owner);
            export.form = self.form_of_method(&item);
            if let Some(name) = self.property(&item) {
                (export.name, export.kind) = (name, Kind::Field);
            } else if self.has(&item, "classattr") {
                export.kind = Kind::Constant;
            } else {
                let is_new = self.has(&item, "new");
                let is_static =
                    (is_new || self.has(&item, "staticmethod")) && !self.has(&item, "classmethod");
                export.parameters = self.parameters(&item, "pyo3", usize::from(!is_static));
                if is_new {
                    export.name = "__new__";
                }
            }
            self.define(export);
            // `#[getter(host)]` states the name itself.
            let mut stated =
                ACCESSORS.iter().filter_map(|(it, _)| self.attributes(&item, it).pop());
            if let Some(given) = stated.find(|given| !given.is_empty())
                && let Some(fact) = self.facts.facts.last_mut()
            {
                Arc::make_mut(fact).place.echo = Some(code.tokens[given.start].inner_span());
            }
        }
    }

    fn form_of_method(&self, item: &Item) -> MemberForm {
        let forms = [
            ("getter", MemberForm::ReadOnly),
            ("setter", MemberForm::Setter),
            ("staticmethod", MemberForm::Static),
            ("classmethod", MemberForm::ClassMethod),
        ];
        let stated = forms.into_iter().find(|(attribute, _)| self.has(item, attribute));
        stated.map_or(MemberForm::Plain, |(_, form)| form)
    }

    /// The property of `#[getter] fn get_host` or `#[setter(host)] fn f`.
    fn property(&self, item: &Item) -> Option<&'a str> {
        let function = self.code.text(item.keyword + 1);
        for (attribute, start) in ACCESSORS {
            match self.attributes(item, attribute).pop() {
                Some(given) if given.is_empty() => {
                    return Some(function.strip_prefix(start).unwrap_or(function));
                }
                Some(given) => return Some(self.code.text(given.start).trim_matches('"')),
                None => {}
            }
        }
        None
    }
}
