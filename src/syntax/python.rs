//! Python, by Ruff's parser, which recovers from errors.

use super::tables;
use crate::model::{Parameter, Passing, Signature};
use crate::source::{Span, limits};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{AnyParameterRef, Expr, ModModule, Parameters, PySourceType, Stmt};
use ruff_python_parser::{Mode, Parsed, lexer, parse_unchecked_source};
use ruff_text_size::{Ranged, TextRange, TextSize};

const SAFE_BYTES: usize = 1 << 20;

/// Parses `text`, or names the limit that it exceeds. The tree is as deep as a logical line is
/// long, so this, and whatever visits or drops the tree, needs a large stack.
pub fn parse(text: &str) -> Result<Parsed<ModModule>, String> {
    let text = &tables::without_lists(text);
    // Lexing twice would add a third to a parse. The tree of a smaller file is safe to drop, however deep it is.
    if text.len() > SAFE_BYTES || may_be_too_deep(text) {
        let mut lexer = lexer::lex(text, Mode::Module);
        check_limits(std::iter::repeat_with(|| lexer.next_token()))?;
    }
    let parsed = parse_unchecked_source(text, PySourceType::Python);
    if parsed.tokens().len() > limits::PYTHON_LINE_TOKENS {
        check_limits(parsed.tokens().iter().map(|token| token.kind()))?;
    }
    Ok(parsed)
}

/// A count of bytes, which closing brackets in strings can fool.
fn may_be_too_deep(text: &str) -> bool {
    let mut depth = 0usize;
    // Counting by chunks lets the compiler use vector instructions.
    let is_too_deep = |chunk: &[u8]| {
        let count = |[a, b, c]: [u8; 3]| {
            chunk
                .iter()
                .fold(0u8, |sum, &byte| sum + u8::from((byte == a) | (byte == b) | (byte == c)))
        };
        let deepest = depth + usize::from(count(*b"([{"));
        depth = deepest.saturating_sub(usize::from(count(*b")]}")));
        deepest > limits::NESTING
    };
    text.as_bytes().chunks(128).any(is_too_deep)
}

/// The length of a statement where an item in a bracket starts, and the most that one has ended at.
struct OpenBracket {
    start: usize,
    longest: usize,
}

fn check_limits(tokens: impl Iterator<Item = TokenKind>) -> Result<(), String> {
    let mut depth = 0usize;
    // The tokens of the statement that may nest in each other. The items in a bracket stand side by
    // side, so only the longest counts.
    let mut length = 0;
    let mut open: Vec<OpenBracket> = Vec::new();
    for token in tokens.take_while(|token| *token != TokenKind::EndOfFile) {
        match token {
            TokenKind::Indent => depth += 1,
            TokenKind::Dedent => depth = depth.saturating_sub(1),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                open.push(OpenBracket { start: length, longest: length })
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                length = open.pop().map_or(length, |it| it.longest.max(length))
            }
            // The commas of `lambda a, b: lambda c, d: …` end nothing.
            TokenKind::Lambda => open.last_mut().into_iter().for_each(|it| it.start = length + 1),
            TokenKind::Comma if let Some(bracket) = open.last_mut() => {
                bracket.longest = bracket.longest.max(length);
                length = bracket.start;
            }
            TokenKind::Newline | TokenKind::Def | TokenKind::Class => length = 0,
            _ => {}
        }
        length += 1;
        if depth + open.len() > limits::NESTING {
            return Err(limits::too_deep());
        } else if length > limits::PYTHON_LINE_TOKENS {
            return Err(format!(
                "has an expression beyond the limit of {} tokens",
                limits::PYTHON_LINE_TOKENS
            ));
        }
    }
    Ok(())
}

pub fn is_keyword(word: &str) -> bool {
    lexer::lex(word, Mode::Module).next_token().is_non_soft_keyword()
}

/// The call that a cursor stands in, which may be half typed.
pub struct OpenCall {
    /// Where the callee's last name ends.
    pub name_end: u32,
    /// The arguments before the cursor's, and the keyword of that one.
    pub arguments: usize,
    pub keyword: Option<String>,
    /// The keywords of the arguments before it.
    pub earlier_keywords: Vec<String>,
}

/// The innermost call that is still open at `offset`.
pub fn open_call(text: &str, offset: u32) -> Option<OpenCall> {
    let before = text.get(..offset as usize)?;
    let parsed = parse(before).ok()?;
    // One for each open bracket; nothing for one that is no call's.
    let mut open: Vec<Option<OpenCall>> = Vec::new();
    let mut previous = None::<(TokenKind, TextRange)>;
    for token in parsed.tokens().iter().filter(|token| !token.kind().is_trivia()) {
        let follows_name = previous.filter(|(kind, _)| *kind == TokenKind::Name);
        match (token.kind(), open.last_mut()) {
            (TokenKind::Lpar, _) if let Some((_, name)) = follows_name => {
                open.push(Some(OpenCall {
                    name_end: name.end().into(),
                    arguments: 0,
                    keyword: None,
                    earlier_keywords: Vec::new(),
                }));
            }
            (TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace, _) => open.push(None),
            (TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace, _) => _ = open.pop(),
            (TokenKind::Comma, Some(Some(call))) => {
                call.arguments += 1;
                call.earlier_keywords.extend(call.keyword.take());
            }
            (TokenKind::Equal, Some(Some(call))) => {
                call.keyword = follows_name.map(|(_, name)| before[name].to_owned())
            }
            _ => {}
        }
        previous = Some((token.kind(), token.range()));
    }
    open.into_iter().flatten().next_back()
}

/// The signature of a function or lambda. `text` is what is shown, and starts at the offset
/// `start` of the text that the nodes were parsed from.
pub fn signature(
    text: String,
    start: i64,
    parameters: Option<&Parameters>,
    returns: Option<&Expr>,
) -> Signature {
    let span = |range: TextRange| {
        let shifted = |offset: TextSize| (i64::from(offset.to_u32()) - start).max(0) as u32;
        Span { start: shifted(range.start()), end: shifted(range.end()) }
    };
    let optional = |part: Option<&Expr>| part.map(|part| span(part.range())).unwrap_or_default();
    let parameter = |parameter: AnyParameterRef, passing| Parameter {
        name: span(parameter.name().range()),
        stated_type: optional(parameter.annotation()),
        default: optional(parameter.default()),
        passing,
    };
    let mut all = Vec::with_capacity(parameters.map_or(0, Parameters::len));
    if let Some(list) = parameters {
        let named = AnyParameterRef::NonVariadic;
        let variadic = AnyParameterRef::Variadic;
        all.extend(list.posonlyargs.iter().map(|p| parameter(named(p), Passing::Position)));
        all.extend(list.args.iter().map(|p| parameter(named(p), Passing::PositionOrKeyword)));
        all.extend(list.vararg.iter().map(|p| parameter(variadic(p), Passing::OtherPositions)));
        all.extend(list.kwonlyargs.iter().map(|p| parameter(named(p), Passing::Keyword)));
        all.extend(list.kwarg.iter().map(|p| parameter(variadic(p), Passing::OtherKeywords)));
    }
    Signature { text, parameters: Some(all.into()), returns: optional(returns) }
}

/// A signature that native code states in Python's syntax: `def f(a: int, /) -> int`.
pub fn stated_signature(text: &str) -> Signature {
    let parsed = parse(&format!("{text}: ...")).ok();
    match parsed.as_ref().and_then(|parsed| parsed.syntax().body.first()) {
        Some(Stmt::FunctionDef(function)) => {
            signature(text.to_owned(), 0, Some(&function.parameters), function.returns.as_deref())
        }
        _ => Signature::without_parameters(text.to_owned()),
    }
}

/// A parameter that native code describes in words of its own.
pub struct Stated {
    /// As in Python: `n`, `*rest`, `**options`, or one of the marks `*` and `/`.
    pub name: String,
    pub stated_type: Option<String>,
    pub default: Option<String>,
}

impl Stated {
    /// A parameter of which only the name is known, or one of the marks.
    pub fn mark(name: &str) -> Stated {
        Stated { name: name.to_owned(), stated_type: None, default: None }
    }

    /// The signature `def name(…)`. Its types and defaults need not be Python.
    pub fn signature(name: &str, parameters: &[Stated]) -> Signature {
        let mut text = format!("def {name}(");
        let mut all = Vec::<Parameter>::new();
        let mut passing = Passing::PositionOrKeyword;
        for (number, stated) in parameters.iter().enumerate() {
            let mut add = |before: &str, part: Option<&str>| {
                let Some(part) = part else { return Span::default() };
                text.extend([before, part]);
                Span::new(text.len() - part.len(), text.len())
            };
            let bare = stated.name.trim_start_matches('*');
            let stars = &stated.name[..stated.name.len() - bare.len()];
            add(if number == 0 { "" } else { ", " }, Some(stars));
            let parameter = Parameter {
                name: add("", Some(bare)),
                stated_type: add(": ", stated.stated_type.as_deref()),
                default: add(
                    if stated.stated_type.is_some() { " = " } else { "=" },
                    stated.default.as_deref(),
                ),
                passing: match stars {
                    "" => passing,
                    "*" => Passing::OtherPositions,
                    _ => Passing::OtherKeywords,
                },
            };
            match bare {
                "" => {}
                "/" => all.iter_mut().for_each(|earlier| earlier.passing = Passing::Position),
                _ => all.push(parameter),
            }
            if !stars.is_empty() {
                passing = Passing::Keyword;
            }
        }
        Signature { text: text + ")", parameters: Some(all.into()), returns: Span::default() }
    }
}

/// What stands between the quotes of each string, and around the holes of each f-string.
pub fn strings(text: &str) -> Vec<Span> {
    let Ok(parsed) = parse(text) else { return Vec::new() };
    let mut spans = Vec::new();
    for token in parsed.tokens().iter() {
        let mut start = token.start().to_usize();
        let mut end = token.end().to_usize();
        if token.kind() == TokenKind::String {
            let literal = text[start..end].trim_start_matches(char::is_alphabetic);
            start = end - literal.trim_start_matches(['"', '\'']).len();
            end = start + text[start..end].trim_end_matches(['"', '\'']).len();
        }
        if matches!(token.kind(), TokenKind::String | TokenKind::FStringMiddle) {
            spans.push(Span::new(start, end));
        }
    }
    spans
}
