//! Messages on standard input and output. They are framed here, because `lsp-server` stops at bytes
//! that are not UTF-8 and allocates whatever a header asks for.

use crate::source::{keep_columns, limits};
use lsp_server::{ErrorCode, Message, RequestId};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{Receiver, channel};

pub enum Incoming {
    Request { id: RequestId, method: String, params: Value },
    Notification { method: String, params: Value },
    Malformed(String),
}

/// The next message's body, or why it is refused; nothing at the end of the input.
fn read_body(input: &mut impl BufRead) -> Option<Result<Vec<u8>, String>> {
    let (mut length, mut line) = (None, Vec::new());
    while length.is_none() || !line.trim_ascii().is_empty() {
        line.clear();
        input.by_ref().take(4096).read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
        let header = String::from_utf8_lossy(&line).to_lowercase();
        length = header
            .split_once("content-length:")
            .and_then(|(_, value)| value.trim().parse::<u64>().ok())
            .or(length);
    }
    let (mut body, length) = (Vec::new(), length?);
    if length > limits::REQUEST_BYTES as u64 {
        io::copy(&mut input.take(length), &mut io::sink()).ok()?;
        return Some(Err(format!("the message {}", limits::too_large(limits::REQUEST_BYTES))));
    }
    input.take(length).read_to_end(&mut body).ok()?;
    Some(Ok(body))
}

/// Replaces each escaped half of a surrogate pair that lacks the other half. It stays one UTF-16 unit wide.
fn without_lone_surrogates(json: &str) -> String {
    let half = |at: usize| {
        u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16)
            .ok()
            .map(|unit| unit & 0xFC00)
    };
    let (mut clean, mut at) = (String::with_capacity(json.len()), 0);
    while let Some(escape) = json[at..].find('\\').map(|found| at + found) {
        let (end, is_lone) = match (half(escape), half(escape + 6)) {
            (Some(0xD800), Some(0xDC00)) => (escape + 12, false),
            (Some(0xD800 | 0xDC00), _) => (escape + 6, true),
            _ => (json.ceil_char_boundary(escape + 2), false),
        };
        clean.extend(if is_lone { [&json[at..escape], "_"] } else { [&json[at..end], ""] });
        at = end;
    }
    clean + &json[at..]
}

fn parse(body: &[u8]) -> Result<Option<Incoming>, String> {
    let mut message: Value = serde_json::from_str(&without_lone_surrogates(&keep_columns(body)))
        .map_err(|error| error.to_string())?;
    // Without a method it is a response, and this server asks nothing.
    let Some(method) = message["method"].as_str().map(str::to_owned) else { return Ok(None) };
    let params = message["params"].take();
    Ok(Some(match message["id"].take() {
        Value::Null => Incoming::Notification { method, params },
        id => Incoming::Request {
            id: serde_json::from_value(id).map_err(|error| error.to_string())?,
            method,
            params,
        },
    }))
}

pub fn listen() -> io::Result<Receiver<Incoming>> {
    let (sender, receiver) = channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        let messages = std::iter::from_fn(|| read_body(&mut input)).map(|body| parse(&body?));
        messages
            .filter_map(|message| message.unwrap_or_else(|cause| Some(Incoming::Malformed(cause))))
            .try_for_each(|message| sender.send(message))
    })?;
    Ok(receiver)
}

pub fn send(message: Message) -> io::Result<()> {
    message.write(&mut io::stdout().lock())
}

/// Answers a message whose id cannot be known.
pub fn reject(cause: &str) -> io::Result<()> {
    let body = json!({"jsonrpc": "2.0", "id": null, "error": {"code": ErrorCode::ParseError as i32, "message": cause}})
        .to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
