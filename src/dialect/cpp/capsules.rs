//! Dictionaries of capsules, by which an extension hands XLA the targets of its custom calls:
//!
//! ```cpp
//! targets[PLATFORM "blur_rows"] = nb::capsule(reinterpret_cast<void*>(BlurRows));
//! ```

use super::reader::Reader;
use crate::model::{Definition, Detail, Kind};
use crate::syntax::TokenKind;

const DIALECT: &str = "xla";

pub fn read(reader: &mut Reader) {
    let code = reader.code;
    let is_key = |open: &usize| {
        code.is_kind(open + 1, TokenKind::Text)
            && code.is(*open, "[")
            && code.is(code.next(*open), "=")
    };
    for open in (0..code.end()).filter(is_key) {
        let name = code.inside(open);
        let value = code.next(open) + 1;
        // XLA's guide has each project write a function that encapsulates a handler.
        let Some(maker) =
            code.path_end(value).filter(|last| code.text(*last).to_lowercase().contains("capsul"))
        else {
            continue;
        };
        let Some(text) = code.string(name.clone()) else { continue };
        let last = name.end - 1;
        let ending =
            (name.len() > 1 && reader.unit.is_spelled(last)).then(|| code.tokens[last].value());
        let bound = reader.binding(value..code.next(code.after_angles(maker + 1)));
        let tokens = if ending.is_some() { last..name.end } else { name };
        let definition = Definition {
            bindings: Vec::from_iter(bound),
            sign: ending,
            overrides: true,
            ..Definition::default()
        };
        let fact =
            reader.fact(text, Kind::Function, DIALECT, tokens, Detail::Definition(definition));
        reader.add(fact);
    }
}
