//! Which file of a crate uses which, read from its source.
//!
//! Each path is followed through imports and re-exports to the file that defines what it names. A
//! `pub use` makes no use by itself, so a `mod.rs` may offer what its files define.
//!
//! Types are not inferred. A call on `self` is matched by its type; any other method call is
//! matched only if one method of the crate has that name and number of arguments, and the caller
//! can reach the method's type.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

/// As in `["lsp", "server"]`; the crate's root is empty.
type ModulePath = Vec<String>;

/// A longer chain of imports is taken for a loop.
const MOST_IMPORTS: usize = 12;
/// Globs are followed only this early in a chain, since each multiplies the work.
const MOST_GLOBS: usize = 4;

/// Files are named as below `src`, as in `lsp/server.rs`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub from: String,
    pub to: String,
    pub name: String,
}

pub struct Uses {
    /// The uses of items and methods.
    pub of_items: BTreeSet<Use>,
    /// Re-exports, and the imports of whole modules.
    pub mentions: BTreeSet<Use>,
}

impl Uses {
    /// `sources` holds each file's text by its name.
    pub fn read(sources: &BTreeMap<String, String>) -> Uses {
        let mut krate = Crate::default();
        for (file, text) in sources {
            let syntax = syn::parse_file(text).unwrap_or_else(|error| panic!("{file}: {error}"));
            let mut reader =
                Reader { krate: &mut krate, file, module: module_of(file), self_type: None };
            reader.module();
            reader.visit_file(&syntax);
        }
        let mut uses = Uses { of_items: BTreeSet::new(), mentions: BTreeSet::new() };
        krate.add_paths(&mut uses);
        krate.add_calls(&mut uses);
        uses
    }

    /// The shortest chain of uses that leads from one file to another, or back to itself.
    pub fn route(&self, from: &str, to: &str) -> Option<Vec<&Use>> {
        let mut seen = BTreeSet::new();
        let mut routes = std::collections::VecDeque::from([Vec::<&Use>::new()]);
        while let Some(route) = routes.pop_front() {
            let end = route.last().map_or(from, |step| &step.to);
            for step in self.of_items.iter().filter(|step| step.from == end) {
                let longer = [&route[..], &[step]].concat();
                if step.to == to {
                    return Some(longer);
                }
                if seen.insert(&step.to) {
                    routes.push_back(longer);
                }
            }
        }
        None
    }
}

fn module_of(file: &str) -> ModulePath {
    let parts = file.trim_end_matches(".rs").split('/');
    parts.filter(|part| !matches!(*part, "mod" | "lib")).map(str::to_owned).collect()
}

#[derive(Default)]
struct Module {
    file: String,
    items: BTreeSet<String>,
    /// The written path of each name that a `use` brings in.
    imports: BTreeMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
}

/// A path, and the module that it is written in.
#[derive(Clone)]
struct Written {
    module: ModulePath,
    segments: Vec<String>,
}

/// A function or constant in an `impl` without a trait.
struct Member {
    owner: Written,
    name: String,
    /// Without `self`; nothing if it takes no `self`.
    arguments: Option<usize>,
    is_private: bool,
}

struct Call {
    module: ModulePath,
    /// The type of `self`, if that is the receiver.
    receiver: Option<Written>,
    name: String,
    arguments: usize,
}

#[derive(PartialEq)]
struct Item {
    module: ModulePath,
    name: String,
}

enum Target {
    Module(ModulePath),
    /// The member is `new` in `Engine::new`.
    Item {
        item: Item,
        member: Option<String>,
    },
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<ModulePath, Module>,
    paths: Vec<Written>,
    exports: Vec<Written>,
    members: Vec<Member>,
    calls: Vec<Call>,
}

impl Crate {
    fn file(&self, module: &ModulePath) -> &str {
        &self.modules[module].file
    }

    /// What a path names, if that is in this crate.
    fn resolve(&self, module: &[String], path: &[String], imports: usize) -> Option<Target> {
        let Some((first, rest)) = path.split_first() else {
            return Some(Target::Module(module.to_vec()));
        };
        match first.as_str() {
            _ if imports > MOST_IMPORTS => return None,
            "crate" => return self.resolve(&[], rest, imports),
            "self" => return self.resolve(module, rest, imports),
            "super" => return self.resolve(module.split_last()?.1, rest, imports),
            _ => {}
        }
        let scope = self.modules.get(module)?;
        let child = [module, std::slice::from_ref(first)].concat();
        let is_child = self.modules.contains_key(&child);
        // After `mod f; pub use f::f;`, `f::x` is in the module and `f` is the function.
        if is_child && !rest.is_empty() {
            return self.resolve(&child, rest, imports);
        }
        if let Some(imported) = scope.imports.get(first) {
            return self.resolve(module, &[imported, rest].concat(), imports + 1);
        }
        if scope.items.contains(first) {
            let item = Item { module: module.to_vec(), name: first.clone() };
            return Some(Target::Item { item, member: rest.first().cloned() });
        }
        if is_child {
            return Some(Target::Module(child));
        }
        if imports >= MOST_GLOBS {
            return None;
        }
        let through_glob = |glob: &Vec<String>| {
            // The glob's own path, as in `use std::io::*`, is not looked up through globs.
            let Target::Module(source) = self.resolve(module, glob, MOST_GLOBS)? else {
                return None;
            };
            self.resolve(&source, path, imports + 1)
        };
        scope.globs.iter().find_map(through_glob)
    }

    fn item(&self, path: &Written) -> Option<Item> {
        match self.resolve(&path.module, &path.segments, 0)? {
            Target::Item { item, .. } => Some(item),
            Target::Module(_) => None,
        }
    }

    fn member(&self, owner: &Item, name: &str) -> Option<&Member> {
        let mut named = self.members.iter().filter(|member| member.name == name);
        named.find(|member| self.item(&member.owner).as_ref() == Some(owner))
    }

    fn record(&self, uses: &mut BTreeSet<Use>, from: &ModulePath, to: &ModulePath, name: &str) {
        let (from, to) = (self.file(from), self.file(to));
        if from != to {
            uses.insert(Use { from: from.to_owned(), to: to.to_owned(), name: name.to_owned() });
        }
    }

    fn add_paths(&self, uses: &mut Uses) {
        for Written { module, segments } in &self.paths {
            match self.resolve(module, segments, 0) {
                Some(Target::Item { item, member }) => {
                    self.record(&mut uses.of_items, module, &item.module, &item.name);
                    if let Some(member) = member.and_then(|name| self.member(&item, &name)) {
                        self.record(&mut uses.of_items, module, &member.owner.module, &member.name);
                    }
                }
                Some(Target::Module(to)) => {
                    self.record(&mut uses.mentions, module, &to, &to.join("::"))
                }
                None => {}
            }
        }
        for Written { module, segments } in &self.exports {
            let to = match self.resolve(module, segments, 0) {
                Some(Target::Item { item, .. }) => item.module,
                Some(Target::Module(to)) => to,
                None => continue,
            };
            self.record(&mut uses.mentions, module, &to, segments.last().unwrap());
        }
    }

    fn add_calls(&self, uses: &mut Uses) {
        let mut found = BTreeSet::new();
        for call in &self.calls {
            let method = match &call.receiver {
                Some(receiver) => {
                    self.item(receiver).and_then(|owner| self.member(&owner, &call.name))
                }
                None => self.guess_method(call, uses),
            };
            if let Some(method) = method {
                self.record(&mut found, &call.module, &method.owner.module, &method.name);
            }
        }
        uses.of_items.extend(found);
    }

    /// The method of `x.name(…)`, if it is defined apart from its type. One that stands with its
    /// type adds nothing, since the caller got `x` through a chain of uses that ends there.
    fn guess_method(&self, call: &Call, uses: &Uses) -> Option<&Member> {
        let fits = |member: &&Member| {
            let is_visible = !member.is_private || call.module.starts_with(&member.owner.module);
            member.name == call.name && member.arguments == Some(call.arguments) && is_visible
        };
        let [method] = self.members.iter().filter(fits).collect::<Vec<_>>()[..] else {
            return None;
        };
        let type_file = self.file(&self.item(&method.owner)?.module);
        if type_file == self.file(&method.owner.module) {
            return None;
        }
        let caller = self.file(&call.module);
        if caller == type_file || uses.route(caller, type_file).is_some() {
            Some(method)
        } else {
            None
        }
    }
}

/// Fills a [`Crate`] from one file. What a function's body declares counts for its whole module.
struct Reader<'a> {
    krate: &'a mut Crate,
    file: &'a str,
    module: ModulePath,
    self_type: Option<Written>,
}

fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

fn is_private(visibility: &syn::Visibility) -> bool {
    matches!(visibility, syn::Visibility::Inherited)
}

impl Reader<'_> {
    fn module(&mut self) -> &mut Module {
        let new = || Module { file: self.file.to_owned(), ..Module::default() };
        self.krate.modules.entry(self.module.clone()).or_insert_with(new)
    }

    fn written(&self, segments: Vec<String>) -> Written {
        Written { module: self.module.clone(), segments }
    }

    fn add_path(&mut self, mut segments: Vec<String>) {
        if let Some(self_type) = &self.self_type
            && segments[0] == "Self"
        {
            segments.splice(..1, self_type.segments.clone());
        }
        self.krate.paths.push(self.written(segments));
    }

    fn add_imports(
        &mut self,
        mut path: Vec<String>,
        tree: &syn::UseTree,
        visibility: &syn::Visibility,
    ) {
        let (last, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_imports(path, &step.tree, visibility);
            }
            syn::UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_imports(path.clone(), tree, visibility);
                }
                return;
            }
            syn::UseTree::Glob(_) => {
                self.module().globs.push(path.clone());
                return self.add_path(path);
            }
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        if last != "self" {
            path.push(last.to_string());
        }
        let name = alias.unwrap_or_else(|| path.last().unwrap().clone());
        self.module().imports.insert(name, path.clone());
        if is_private(visibility) {
            self.add_path(path);
        } else {
            self.krate.exports.push(self.written(path));
        }
    }

    /// Finds `a::b` in the arguments of a macro that are no expressions, as in `vec![a::b; 2]`.
    fn add_paths_among(&mut self, tokens: TokenStream) {
        let mut paths: Vec<Vec<String>> = Vec::new();
        let mut colons = 0;
        for token in tokens {
            match (&token, paths.last_mut()) {
                (TokenTree::Punct(punct), _) if punct.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                (TokenTree::Ident(name), Some(path)) if colons == 2 => path.push(name.to_string()),
                (TokenTree::Ident(name), _) => paths.push(vec![name.to_string()]),
                (TokenTree::Group(group), _) => self.add_paths_among(group.stream()),
                _ => {}
            }
            colons = 0;
        }
        for path in paths {
            self.add_path(path);
        }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        let name = match item {
            syn::Item::Const(item) => Some(&item.ident),
            syn::Item::Enum(item) => Some(&item.ident),
            syn::Item::Fn(item) => Some(&item.sig.ident),
            syn::Item::Macro(item) => item.ident.as_ref(),
            syn::Item::Static(item) => Some(&item.ident),
            syn::Item::Struct(item) => Some(&item.ident),
            syn::Item::Trait(item) => Some(&item.ident),
            syn::Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.module().items.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.content.is_some() {
            self.module.push(item.ident.to_string());
            self.module();
            visit::visit_item_mod(self, item);
            self.module.pop();
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        // `pub(crate) use name;` only gives a path to the macro `name` above it.
        if !matches!(item.tree, syn::UseTree::Name(_)) {
            self.add_imports(Vec::new(), &item.tree, &item.vis);
        }
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        let syn::Type::Path(self_type) = &*block.self_ty else {
            return visit::visit_item_impl(self, block);
        };
        let owner = self.written(segments(&self_type.path));
        if block.trait_.is_none() {
            self.krate.members.extend(block.items.iter().filter_map(|item| member(&owner, item)));
        }
        let outer = self.self_type.replace(owner);
        visit::visit_item_impl(self, block);
        self.self_type = outer;
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_path(segments(path));
        visit::visit_path(self, path);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let is_on_self =
            matches!(&*call.receiver, syn::Expr::Path(receiver) if receiver.path.is_ident("self"));
        self.krate.calls.push(Call {
            module: self.module.clone(),
            receiver: if is_on_self { self.self_type.clone() } else { None },
            name: call.method.to_string(),
            arguments: call.args.len(),
        });
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        match call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated) {
            Ok(arguments) => arguments.iter().for_each(|argument| self.visit_expr(argument)),
            Err(_) => self.add_paths_among(call.tokens.clone()),
        }
    }

    /// The path in `pub(super)` uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn member(owner: &Written, item: &syn::ImplItem) -> Option<Member> {
    let (name, arguments, visibility) = match item {
        syn::ImplItem::Const(constant) => (&constant.ident, None, &constant.vis),
        syn::ImplItem::Fn(function) => {
            let arguments = function.sig.receiver().map(|_| function.sig.inputs.len() - 1);
            (&function.sig.ident, arguments, &function.vis)
        }
        _ => return None,
    };
    Some(Member {
        owner: owner.clone(),
        name: name.to_string(),
        arguments,
        is_private: is_private(visibility),
    })
}
