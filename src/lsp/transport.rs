//! Messages on standard input and output. They are framed here, because `lsp-server` stops at bytes
//! that are not UTF-8 and allocates whatever a header asks for.

use crate::query::Interrupter;
use crate::source::{keep_columns, limits};
use lsp_server::{ErrorCode, Message, Notification, RequestId, Response, ResponseError};
use serde::Serialize;
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{Receiver, channel};

/// A longer line in a header is read in pieces.
const HEADER_BYTES: u64 = 4096;

pub enum Incoming {
    Request { id: RequestId, method: String, params: Value },
    Notification { method: String, params: Value },
    Malformed(String),
}

/// The number in `Content-Length: 52`. Stray bytes may stand before it.
fn content_length(line: &[u8]) -> Option<u64> {
    let line = String::from_utf8_lossy(line).to_lowercase();
    let (_, number) = line.split_once("content-length:")?;
    number.trim().parse().ok()
}

/// Reads up to the blank line after a length, and gives that length; nothing at the input's end.
fn read_header(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(HEADER_BYTES).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        if length.is_some() && line.trim_ascii().is_empty() {
            return length;
        }
        length = content_length(&line).or(length);
    }
}

/// The next message's body, or why it is refused; nothing at the end of the input.
fn read_body(input: &mut impl BufRead) -> Option<Result<Vec<u8>, String>> {
    let length = read_header(input)?;
    if length > limits::REQUEST_BYTES as u64 {
        io::copy(&mut input.take(length), &mut io::sink()).ok()?;
        return Some(Err(format!("the message {}", limits::too_large(limits::REQUEST_BYTES))));
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(Ok(body))
}

/// Replaces each escaped half of a surrogate pair that lacks the other half, as in `"a\ud800b"`. It
/// stays one UTF-16 unit wide.
fn without_lone_surrogates(json: &str) -> String {
    const HIGH: u16 = 0xD800;
    const LOW: u16 = 0xDC00;
    const ESCAPE_BYTES: usize = r"\ud800".len();
    let half_at = |at: usize| {
        let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix("\\u")?;
        Some(u16::from_str_radix(digits, 16).ok()? & 0xFC00)
    };
    let mut clean = String::with_capacity(json.len());
    let mut at = 0;
    while let Some(distance) = json[at..].find('\\') {
        let escape = at + distance;
        let end = match (half_at(escape), half_at(escape + ESCAPE_BYTES)) {
            (Some(HIGH), Some(LOW)) => escape + 2 * ESCAPE_BYTES,
            (Some(HIGH | LOW), _) => {
                clean.push_str(&json[at..escape]);
                clean.push('_');
                at = escape + ESCAPE_BYTES;
                continue;
            }
            // The escaped character is passed too, since it may be a backslash.
            _ => json.ceil_char_boundary(escape + 2),
        };
        clean.push_str(&json[at..end]);
        at = end;
    }
    clean + &json[at..]
}

/// Gives nothing for a message without a method: that is a response, and this server needs none.
fn parse(body: &[u8]) -> serde_json::Result<Option<Incoming>> {
    let json = without_lone_surrogates(&keep_columns(body));
    let Value::Object(mut fields) = serde_json::from_str(&json)? else { return Ok(None) };
    let Some(Value::String(method)) = fields.remove("method") else { return Ok(None) };
    let params = fields.remove("params").unwrap_or_default();
    Ok(Some(match serde_json::from_value(fields.remove("id").unwrap_or_default())? {
        Some(id) => Incoming::Request { id, method, params },
        None => Incoming::Notification { method, params },
    }))
}

/// Reads standard input on a thread of its own, and raises `interrupter` at each message.
pub fn listen(interrupter: Interrupter) -> io::Result<Receiver<Incoming>> {
    let (sender, receiver) = channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_body(&mut input) {
            let message = match body.and_then(|body| parse(&body).map_err(|why| why.to_string())) {
                Ok(Some(message)) => message,
                Ok(None) => continue,
                Err(cause) => Incoming::Malformed(cause),
            };
            if sender.send(message).is_err() {
                break;
            }
            interrupter.raise();
        }
    })?;
    Ok(receiver)
}

pub fn respond(response: Response) -> io::Result<()> {
    Message::Response(response).write(&mut io::stdout().lock())
}

pub fn notify<N: gen_lsp_types::Notification>(params: N::Params) -> io::Result<()> {
    let notification = Notification::new(N::METHOD.to_string(), params);
    Message::Notification(notification).write(&mut io::stdout().lock())
}

/// Sends a request whose response does not matter.
pub fn request<R: gen_lsp_types::Request>(params: R::Params) -> io::Result<()> {
    static NEXT_ID: AtomicI32 = AtomicI32::new(1);
    let id = RequestId::from(format!("ffinav-{}", NEXT_ID.fetch_add(1, Ordering::Relaxed)));
    Message::Request(lsp_server::Request::new(id, R::METHOD.to_string(), params))
        .write(&mut io::stdout().lock())
}

/// Answers a message whose id cannot be known. `lsp-server` has no way to write `"id": null`.
pub fn reject(cause: String) -> io::Result<()> {
    #[derive(Serialize)]
    struct Rejection {
        jsonrpc: &'static str,
        id: Option<RequestId>,
        error: ResponseError,
    }
    let error = ResponseError { code: ErrorCode::ParseError as i32, message: cause, data: None };
    let body = serde_json::to_string(&Rejection { jsonrpc: "2.0", id: None, error })?;
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
