//! A native method of Java, or its function, that the JVM will not join with the other.

use super::fault::Fault;
use crate::catalog::Catalog;
use crate::dialect::jni;
use crate::index::Index;
use crate::model::{FileId, Key, Linkage, Role, Site};
use crate::sema::{Located, Sema};
use crate::source::{Language, is_macro_like, words};
use crate::syntax::cpp::scan_includes;

pub fn faults(index: &Index, sema: &Sema, file: FileId) -> Vec<Fault> {
    if index.language(file) == Language::Java {
        let methods = sema.resolver.fact_sites_in(file, Role::Definition);
        return methods
            .iter()
            .filter_map(|method| without_function(index, sema, method, &methods))
            .collect();
    }
    let functions = index.facts(file).callables.iter().map(|callable| Located { file, callable });
    functions.filter_map(|code| of_function(index, sema, code, code.jvm_site()?)).collect()
}

/// `all` are the methods of its file. One of its class must have a function, or else that class's
/// library is not in the workspace.
fn without_function(index: &Index, sema: &Sema, method: &Site, all: &[Site]) -> Option<Fault> {
    if !sema.exports.jvm_partners(method).is_empty() {
        return None;
    }
    let class = Key::owner_name(&method.key.name);
    let siblings = all.iter().filter(|it| Key::owner_name(&it.key.name) == class);
    let partners: Vec<Site> = siblings.flat_map(|it| sema.exports.jvm_partners(it)).collect();
    let partner = partners.iter().find(|it| !it.is_guess())?;
    let function = jni::mangled(&method.key.name, None);
    let message =
        format!("nothing defines {function}, or registers the native method {}", method.key.name);
    let fault = Fault::error(method.clone(), "unresolved-key", message)
        .noting(partner, "another method of its class is here");
    // A macro or a table that was not understood may make the function of the method's name.
    let name = Key::last_name(&method.key.name);
    let may_be_made =
        partners.iter().any(|it| it.origin.is_some() || index.text(it.file).text.contains("##"))
            || [Language::Cpp, Language::Rust].iter().any(|it| index.has_word(*it, name));
    Some(if may_be_made { fault.into_warning() } else { fault })
}

fn of_function(index: &Index, sema: &Sema, code: Located, site: Site) -> Option<Fault> {
    let Some(method) = sema.exports.jvm_partners(&site).into_iter().next() else {
        let class = Key::owner_name(&site.key.name);
        let other = sema.exports.first_in_java_class(class)?;
        let message =
            format!("the class {class} has no native method {}", Key::last_name(&site.key.name));
        return Some(
            Fault::error(site, "orphan-implementation", message)
                .noting(&other, "the class's first is here")
                .into_warning(),
        );
    };
    let may_be_c = code.callable.linkage != Linkage::External
        || !sema.exports.c_function(code.callable.name()).is_empty()
        || may_get_linkage(index, code, &site.key)
        || !sema.exports.registrations_of(code).is_empty();
    let message = format!(
        "{} has no C linkage, so the JVM does not find it; add `extern \"C\"`",
        code.callable.name()
    );
    (!may_be_c).then(|| {
        Fault::error(site, "missing-c-linkage", message).noting(&method, "Java declares it here")
    })
}

/// Whether something that was not read may give a function C linkage: a macro, or a header that `javac -h` writes.
fn may_get_linkage(index: &Index, code: Located, key: &Key) -> bool {
    let source = index.text(code.file);
    let is_others = |word: &str| is_macro_like(word) && !matches!(word, "JNIEXPORT" | "JNICALL");
    let opens_block = |word: &str| {
        is_macro_like(word) && ["EXTERN", "DECLS", "BEGIN"].iter().any(|it| word.contains(it))
    };
    let class = Key::last_name(Key::owner_name(&key.name));
    let is_generated = |file: FileId| {
        let text = &index.text(file).text;
        let mut absent =
            scan_includes(text).filter(|path| index.tree().find_include(file, path).is_none());
        absent.any(|path| {
            path != "jni.h" && (path.contains(class) || text.contains(&format!("\"{path}\"")))
        })
    };
    let signature = &code.callable.signature;
    words(signature.returns.of(&signature.text)).any(is_others)
        || words(&source.text).any(opens_block)
        || Language::is_header(&index.tree().file(code.file).name)
        || index.included(code.file).into_iter().any(is_generated)
}
