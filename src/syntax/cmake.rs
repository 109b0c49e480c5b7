//! CMake: a row of commands, each with its arguments.

use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"[ \t\r\n]+")]
enum Lexeme {
    #[token("#", comment)]
    Comment,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    Quoted,
    #[regex(r##"[^ \t\r\n()#"]+"##)]
    Bare,
}

/// Passes over the rest of the line, or over `[[ … ]]`.
fn comment(lexer: &mut Lexer<Lexeme>) {
    let rest = lexer.remainder();
    let end =
        if rest.starts_with("[[") { rest.find("]]").map(|at| at + 2) } else { rest.find('\n') };
    lexer.bump(end.unwrap_or(rest.len()));
}

pub struct CmakeCommand<'t> {
    pub name: &'t str,
    /// Without their quotes.
    pub arguments: Vec<&'t str>,
}

/// A command that is never closed is left out.
pub fn commands(text: &str) -> Vec<CmakeCommand<'_>> {
    let mut commands = Vec::new();
    let mut depth = 0usize;
    let mut name = "";
    let mut arguments = Vec::new();
    for (lexeme, range) in Lexeme::lexer(text).spanned() {
        match (lexeme, depth) {
            (Ok(Lexeme::Bare), 0) => name = &text[range],
            (Ok(Lexeme::Bare), _) => arguments.push(&text[range]),
            (Ok(Lexeme::Quoted), 1..) => arguments.push(&text[range.start + 1..range.end - 1]),
            (Ok(Lexeme::Open), _) => depth += 1,
            (Ok(Lexeme::Close), 1) => {
                commands.push(CmakeCommand { name, arguments: std::mem::take(&mut arguments) });
                depth = 0;
            }
            (Ok(Lexeme::Close), _) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    commands
}
