//! Answering requests.

use super::{Phase, Server, convert};
use crate::model::{Code, Failure, Role};
use crate::query::{Location, Op, Request};
use crate::workspace::{find_root, paths};
use lsp_server::ErrorCode;
use serde_json::{Value, json};

/// Workspace symbols in one answer; the editor asks again as the user types on.
const MOST_SYMBOLS: usize = 1000;

type Answer = Result<Value, (ErrorCode, String)>;

impl Server {
    pub(super) fn request(&mut self, method: &str, params: &Value) -> Answer {
        let answer = match (method, &self.phase) {
            ("initialize", Phase::Starting) => Ok(self.initialize(params)),
            (_, Phase::Starting) => {
                return Err((
                    ErrorCode::ServerNotInitialized,
                    "send `initialize` first".to_owned(),
                ));
            }
            (_, Phase::ShutDown) | ("initialize", _) => {
                return Err((ErrorCode::InvalidRequest, format!("{method} is not valid now")));
            }
            ("shutdown", _) => {
                (self.phase, self.diagnostics.is_enabled) = (Phase::ShutDown, false);
                Ok(Value::Null)
            }
            ("textDocument/definition", _) => self.navigate(Op::Definition, params),
            ("textDocument/references", _) => self.navigate(Op::References, params),
            ("textDocument/implementation", _) => self.navigate(Op::Implementation, params),
            ("textDocument/hover", _) => self.navigate(Op::Hover, params),
            ("textDocument/documentSymbol", _) => self.document_symbols(params),
            ("textDocument/completion", _) => self.completions(params),
            ("workspace/symbol", _) => {
                self.workspace_symbols(params["query"].as_str().unwrap_or(""))
            }
            _ => {
                return Err((ErrorCode::MethodNotFound, format!("ffinav does not serve {method}")));
            }
        };
        match answer {
            // An editor's idea of a file may be a moment ahead or behind.
            Err(failure)
                if matches!(
                    failure.code,
                    Code::BadPosition | Code::NoSuchFile | Code::BadRequest
                ) =>
            {
                Ok(Value::Null)
            }
            other => other.map_err(|failure| (ErrorCode::RequestFailed, failure.message)),
        }
    }

    /// Several folders are one workspace, with the file's own project first. A single folder is where
    /// the editor was started, which says less than the file's own place does.
    fn roots_for(&self, directory: &str) -> Vec<String> {
        if !self.roots.is_empty() || self.folders.len() < 2 {
            return self.roots.clone();
        }
        let found =
            [directory].into_iter().chain(self.folders.iter().map(String::as_str)).map(find_root);
        found
            .filter(|(root, is_too_wide)| !is_too_wide && std::path::Path::new(root).is_dir())
            .map(|(root, _)| root)
            .collect()
    }

    pub(super) fn about_file(&self, op: Op, path: String) -> Request {
        let (text, roots) = (self.documents.text(&path), self.roots_for(paths::parent(&path)));
        Request {
            op,
            file: Some(path),
            text,
            roots,
            buffers: self.documents.buffers(),
            unit: self.unit,
            is_between: true,
            ..Request::default()
        }
    }

    fn at_cursor(&self, op: Op, params: &Value) -> Result<Request, Failure> {
        let path = convert::path(&params["textDocument"]["uri"])
            .ok_or_else(|| Failure::new(Code::NoSuchFile, "the URI names no file"))?;
        let position = convert::position(&params["position"]);
        Ok(Request {
            line: position.map(|position| position.line),
            column: position.map(|position| position.column),
            ..self.about_file(op, path)
        })
    }

    fn location(&self, result: &Location) -> Value {
        json!({"uri": self.documents.uri(&result.path), "range": convert::range(result.range)})
    }

    fn navigate(&mut self, op: Op, params: &Value) -> Result<Value, Failure> {
        let response = self.engine.answer(&self.at_cursor(op, params)?)?;
        let Some(subject) = response.subject.filter(|subject| self.by_name || !subject.by_name)
        else {
            return Ok(Value::Null);
        };
        if let Some(hover) = response.hover {
            return Ok(
                json!({"contents": {"kind": "markdown", "value": hover.markdown}, "range": subject.range.map(convert::range)}),
            );
        }
        let wants_definitions = params["context"]["includeDeclaration"] != false;
        let is_wanted = |result: &&Location| {
            (self.by_name || !result.by_name)
                && (wants_definitions
                    || !matches!(result.role, Role::Definition | Role::Declaration))
        };
        let mut locations: Vec<Value> =
            response.results.iter().filter(is_wanted).map(|result| self.location(result)).collect();
        locations.dedup();
        Ok(if locations.is_empty() { Value::Null } else { locations.into() })
    }

    fn symbols<'r>(&self, results: impl Iterator<Item = &'r Location>) -> Value {
        results.map(|result| json!({"name": result.key, "kind": convert::kinds(result.kind).0, "location": self.location(result), "containerName": result.dialect})).collect()
    }

    fn document_symbols(&mut self, params: &Value) -> Result<Value, Failure> {
        let response = self.engine.answer(&self.at_cursor(Op::Symbols, params)?)?;
        Ok(self.symbols(response.results.iter()))
    }

    fn workspace_symbols(&mut self, query: &str) -> Result<Value, Failure> {
        let open =
            self.documents.paths().into_iter().next().map(|path| paths::parent(&path).to_owned());
        let Some(directory) =
            open.or(self.folders.first().cloned()).or(self.roots.first().cloned())
        else {
            return Ok(Value::Null);
        };
        let (roots, buffers) = (self.roots_for(&directory), self.documents.buffers());
        let response = self.engine.answer(&Request {
            op: Op::List,
            directory: Some(directory),
            roots,
            buffers,
            unit: self.unit,
            ..Request::default()
        })?;
        // The editor ranks them; any key that holds the letters in order may be meant.
        let query = query.to_lowercase();
        let holds_letters = |result: &&Location| {
            let mut key = result.key.chars().flat_map(char::to_lowercase);
            query.chars().all(|letter| key.any(|other| other == letter))
        };
        let mut found: Vec<&Location> = response.results.iter().filter(holds_letters).collect();
        found.sort_by_cached_key(|result| !result.key.to_lowercase().contains(&query));
        Ok(self.symbols(found.into_iter().take(MOST_SYMBOLS)))
    }

    fn completions(&mut self, params: &Value) -> Result<Value, Failure> {
        let completions = self.engine.complete(&self.at_cursor(Op::Definition, params)?)?;
        let item = |found: &crate::query::Completion| {
            let edit = json!({"range": convert::range(found.range), "newText": found.text});
            json!({"label": found.text, "kind": convert::kinds(found.kind).1, "detail": found.key, "textEdit": edit})
        };
        Ok(if completions.is_empty() {
            Value::Null
        } else {
            completions.iter().map(item).collect()
        })
    }
}
