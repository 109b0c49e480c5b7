//! The C++ that an interface writes out, and that is compiled into its module.

/// The text with only what stands in `%{ … %}` and in `%extend`. All of it keeps its place.
pub fn as_cpp(text: &str) -> String {
    let blank = |byte: u8| if byte == b'\n' { byte } else { b' ' };
    let mut kept: Vec<u8> = text.bytes().map(blank).collect();
    let mut keep = |start: usize, piece: &str| {
        kept[start..start + piece.len()].copy_from_slice(piece.as_bytes())
    };
    let mut at = 0;
    while let Some(sign) = text[at..].find('%').map(|found| at + found) {
        let rest = &text[sign..];
        at = sign + 1;
        if let Some(inside) = rest.strip_prefix("%{") {
            let block = inside.split("%}").next().unwrap_or(inside);
            // The block of a typemap or of `%pythoncode` has no functions in C++.
            let line = text[..sign].trim_end().rsplit('\n').next().unwrap_or("").trim_start();
            let is_other = line.starts_with("%python")
                || (line.starts_with("%typemap") && !line.ends_with([';', '}']));
            if !is_other {
                keep(sign + 2, block);
            }
            at += block.len();
        } else if let Some(block) = rest.strip_prefix("%extend").and_then(up_to_closing_brace)
            && !block.contains("%python")
        {
            keep(sign, "struct");
            keep(sign + "%extend".len(), &block.replace("$self", " this"));
            at += block.len();
        }
    }
    String::from_utf8_lossy(&kept).into_owned()
}

/// ` Oven { … }` of a text that starts so.
fn up_to_closing_brace(text: &str) -> Option<&str> {
    let mut depth = 0;
    let is_last = |character: char| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == '}' && depth == 0
    };
    text.find(is_last).map(|close| &text[..=close])
}
