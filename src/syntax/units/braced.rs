//! The units of C++ and Rust. Functions and classes get their names from the readers, which know macros.

use super::{Name, UnitKind, Units};
use crate::source::Language;
use crate::syntax::statements::braced_tokens;
use crate::syntax::{Token, cpp};

/// The names that a declaration gives, other than those of C++'s functions and classes.
fn names_in<'a>(language: Language, tokens: &[Token<'a>]) -> Vec<&'a str> {
    let is_name = |token: &&Token| token.is_word() && !cpp::is_keyword(token.text);
    let head = &tokens[..tokens.iter().position(|it| it.text == "{").unwrap_or(tokens.len())];
    let has = |word: &str| head.iter().any(|it| it.text == word);
    if language == Language::Rust {
        let declares = |word: &str| {
            matches!(
                word,
                "fn" | "struct"
                    | "enum"
                    | "const"
                    | "static"
                    | "type"
                    | "trait"
                    | "impl"
                    | "for"
                    | "!"
            )
        };
        return head
            .windows(2)
            .filter(|pair| declares(pair[0].text) && pair[1].is_word())
            .map(|pair| pair[1].text)
            .collect();
    }
    if has("enum") {
        return tokens.iter().filter(is_name).map(|it| it.text).collect();
    }
    if has("typedef") {
        return Vec::from_iter(tokens.iter().rfind(is_name).map(|it| it.text));
    }
    // `constexpr int kRows = 4;`, `template <class T = int> using Tile = Box<T>;` or `float table[4];`
    let mut angles = 0;
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "<" => angles += 1,
            ">" => angles -= 1,
            "(" if angles <= 0 => break,
            "=" | "[" | ";" | "{" if angles <= 0 => {
                return Vec::from_iter(tokens[..at].last().filter(is_name).map(|it| it.text));
            }
            _ => {}
        }
    }
    Vec::new()
}

fn add(units: &mut Units, kind: UnitKind, names: &[&str], tokens: &[Token]) {
    if let Some(first) = tokens.first() {
        let unit = units.start(kind, first);
        units.units[unit].names = names.iter().map(|name| Name::of(name)).collect();
        units.add_tokens(unit, tokens, false);
    }
}

fn add_declaration(language: Language, units: &mut Units, tokens: &[Token]) {
    let kind = match tokens {
        [first, second, ..]
            if (first.text == "using" && second.text == "namespace") || first.text == "use" =>
        {
            UnitKind::Directive
        }
        _ if tokens.iter().any(|it| it.text == "{") => UnitKind::Function,
        _ => UnitKind::Declaration,
    };
    add(units, kind, &names_in(language, tokens), tokens);
}

/// Whether the tokens before a brace open a scope, whose declarations are units of their own.
fn opens_scope(head: &[Token]) -> bool {
    let is_linkage = matches!(head, [.., keyword, text] if keyword.text == "extern" && text.text.starts_with('"'));
    is_linkage
        || head.iter().any(|it| it.text == "namespace")
        || matches!(head, [.., keyword, _] if keyword.text == "mod")
}

pub fn read(language: Language, text: &str, units: &mut Units) {
    let tokens = braced_tokens(language, text);
    let text_at = |at: usize| tokens.get(at).map_or("", |(token, _)| token.text);
    let mut current: Vec<Token> = Vec::new();
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(&(token, starts_line)) = tokens.get(at) {
        at += 1;
        if starts_line && token.text == "#" {
            let line: Vec<Token> =
                tokens[at..].iter().take_while(|(_, starts)| !starts).map(|(it, _)| *it).collect();
            at += line.len();
            match &line[..] {
                [keyword, name, ..] if keyword.text == "define" => {
                    add(units, UnitKind::Function, &[name.text], &line)
                }
                _ if depth == 0 => add(units, UnitKind::Directive, &[], &line),
                _ => current.extend(line.iter().filter(|it| it.is_word())),
            }
            continue;
        }
        match token.text {
            "{" if depth == 0 && opens_scope(&current) => {
                add(units, UnitKind::Directive, &[], &std::mem::take(&mut current));
                continue;
            }
            "}" if depth == 0 => continue,
            "{" | "(" => depth += 1,
            "}" | ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        current.push(token);
        // `struct A {…};`, `typedef struct {…} A;` and `A() : size{1} {…}` go on after a brace.
        let goes_on = matches!(text_at(at), ";" | "," | "{") || text_at(at + 1) == ";";
        if depth == 0 && (token.text == ";" || (token.text == "}" && !goes_on)) {
            add_declaration(language, units, &std::mem::take(&mut current));
        }
    }
    add_declaration(language, units, &current);
}
