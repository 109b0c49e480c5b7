//! The members of a plain `struct` or `union` that take room in it.

use super::declarations::{self, Declaration};
use super::file::{File, REACH};
use super::program::Program;
use super::specifiers::{Base, ClassDefinition, after_attributes, is_class_key};
use crate::source::{find_word, is_macro_like};
use crate::syntax::Code;
use crate::syntax::cpp::{Marks, is_access};
use std::ops::Range;

pub enum ClassMember {
    Field(Declaration),
    /// As in `union { int a; float b; };`.
    Unnamed(ClassDefinition),
}

/// One declaration in the body of a class.
struct MemberStatement {
    /// Without a final `;`.
    tokens: Range<usize>,
    is_function: bool,
}

/// Nothing, if the class is not plain: it has a base, a virtual function, a bit-field, a macro that
/// may declare members, or members that only some builds have.
pub fn members(file: &File, class: &ClassDefinition) -> Option<Vec<ClassMember>> {
    let code = file.code();
    let inside = code.inside(class.body);
    if inside.len() > REACH {
        return None;
    }
    let includes_members = file.written(class.body..code.next(class.body)).contains("#include");
    if class.bases.is_some() || includes_members {
        return None;
    }

    let mut members = Vec::new();
    let mut at = inside.start;
    while at < inside.end {
        if code.is(at, ";") {
            at += 1;
        } else if is_access(code.text(at)) {
            at += 2;
        } else {
            let statement = MemberStatement::read(code, at..inside.end)?;
            at = statement.tokens.end;
            if statement.takes_room(file)? {
                if !file.is_same_branch(class.body, statement.tokens.start) {
                    return None;
                }
                members.extend(statement.members(file)?);
            }
        }
    }
    Some(members)
}

/// As after `#pragma pack(1)`, `_Pragma("pack(1)")` or `#include <pshpack1.h>`.
pub fn may_be_packed(program: &Program, file: &File) -> bool {
    let is_pragma = |at: usize| {
        let before = file.text[..at].trim_end();
        before.ends_with("pragma") || before.ends_with("Pragma(\"")
    };
    // A header that only says `#pragma pack(push, 1)` is meant for what follows its `#include`.
    let is_only_pragma = |header: &&File| header.code().end() == 0;
    find_word(file.text.as_bytes(), "pack").any(is_pragma)
        || file.unit.includes.iter().any(|path| path.contains("pack"))
        || program.files_with("pragma pack").iter().any(is_only_pragma)
}

impl MemberStatement {
    /// The first one of `rest`.
    fn read(code: &Code, rest: Range<usize>) -> Option<MemberStatement> {
        let mut is_function = false;
        let mut has_value = false;
        let mut has_colon = false;
        let mut at = after_attributes(code, rest.start);
        while at < rest.end && !code.is(at, ";") {
            let before = code.before(at, 1);
            match code.text(at) {
                "operator" => is_function = true,
                "=" => has_value = true,
                ":" => has_colon = true,
                "(" if !has_value && !is_function && before != "decltype" => {
                    // As in `FIELDS(a, b)` and `void (*callback)(int)`.
                    if is_macro_like(before) || matches!(code.text(at + 1), "*" | "&") {
                        return None;
                    }
                    is_function = true;
                }
                // In `Point() : x{0} {}`, the first braces are a member's.
                "{" if is_function && (!has_colon || matches!(before, ")" | "}")) => {
                    return Some(MemberStatement {
                        tokens: rest.start..code.next(at),
                        is_function,
                    });
                }
                _ => {}
            }
            let is_template = code.word(at).is_some() && !is_function && !has_value;
            at = if is_template { code.after_angles(at + 1) } else { code.next(at) };
            at = after_attributes(code, at);
        }
        Some(MemberStatement { tokens: rest.start..at.min(rest.end), is_function })
    }

    /// Nothing, if that cannot be told.
    fn takes_room(&self, file: &File) -> Option<bool> {
        let code = file.code();
        let is_head = |at: &usize| !matches!(code.text(*at), "=" | "{");
        let mut takes_room = !self.is_function;
        for at in code.level(self.tokens.clone()).take_while(is_head) {
            match code.text(at) {
                "virtual" => return None,
                "static" | "using" | "typedef" | "friend" | "template" => takes_room = false,
                // In `COMMON_FIELDS void reset();`, the macro may declare members.
                word if at == self.tokens.start && is_macro_like(word) && self.is_function => {
                    let is_qualifier = file.unit.qualifiers(at..at + 1).has(Marks::ON_DEVICE);
                    let is_result = code.is(at + 2, "(") || code.is(at + 1, "operator");
                    if !is_qualifier && !is_result {
                        return None;
                    }
                }
                _ => {}
            }
        }
        Some(takes_room)
    }

    fn members(&self, file: &File) -> Option<Vec<ClassMember>> {
        let code = file.code();
        let start = self.tokens.start;
        // A macro for a qualifier has no place on a field, so it stands for more.
        if file.unit.qualifiers(self.tokens.clone()) != Marks::NONE {
            return None;
        }
        if is_class_key(code.text(start)) {
            let (base, end) = Base::after_class_key(code, start)?;
            if end == self.tokens.end {
                return Some(Vec::from_iter(unnamed_member(code, base)));
            }
        }

        let mut members = Vec::new();
        for declarator in code.split(self.tokens.clone()) {
            let before_value = code.level(declarator).take_while(|&at| !code.is(at, "="));
            let field = before_value.filter_map(|at| declarations::made_at(file, at)).last()?;
            members.push(ClassMember::Field(field));
        }
        Some(members)
    }
}

/// The member that a class with no declarator is. One with a name, and an `enum`, is only a type.
fn unnamed_member(code: &Code, base: Base) -> Option<ClassMember> {
    let Base::Class(class) = base else { return None };
    let is_unnamed = after_attributes(code, class.key + 1) == class.body;
    (is_unnamed && !code.is(class.key, "enum")).then_some(ClassMember::Unnamed(class))
}
