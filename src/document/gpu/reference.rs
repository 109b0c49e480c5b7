//! What the HIP and CUDA toolchains provide, from `api.toml` and `builtins.toml`.

use crate::document::Hover;
use crate::document::markdown::{code, codes, fence, list};
use crate::model::{Kind, Strings};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Api {
    /// What a parameter of this name means, unless its function says otherwise.
    parameters: FxHashMap<String, String>,
    topics: FxHashMap<String, Topic>,
    function: Vec<Function>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Topic {
    amd: String,
    hip_docs: String,
    cuda_docs: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Function {
    /// The signatures.
    hip: String,
    cuda: Option<String>,
    topic: String,
    does: String,
    #[serde(default)]
    parameters: FxHashMap<String, String>,
    returns: Option<String>,
    amd: Option<String>,
    example: String,
    related: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Builtins {
    builtin: Vec<Builtin>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Builtin {
    names: Strings,
    means: String,
    vendors: String,
    example: String,
    advice: String,
}

static API: LazyLock<Api> = LazyLock::new(|| {
    toml::from_str(include_str!("api.toml")).expect("the reference is well formed")
});
static BUILTINS: LazyLock<Builtins> = LazyLock::new(|| {
    toml::from_str(include_str!("builtins.toml")).expect("the reference is well formed")
});

/// The last identifier before any default value or parameter list.
fn declared_name(declaration: &str) -> &str {
    let head = declaration.split(['(', '=']).next().unwrap_or("").trim_end();
    head.rsplit([' ', '*', '&']).next().unwrap_or(head)
}

fn parameter_names(signature: &str) -> Vec<&str> {
    let inside = signature.split_once('(').map_or("", |(_, rest)| rest.trim_end_matches(')'));
    inside.split(',').map(declared_name).filter(|name| !matches!(*name, "" | "void")).collect()
}

impl Function {
    fn names(&self) -> impl Iterator<Item = &str> {
        [&self.hip].into_iter().chain(&self.cuda).map(|signature| declared_name(signature))
    }

    fn hover(&self, name: &str) -> Hover {
        let cuda = self.cuda.as_ref().filter(|signature| declared_name(signature) == name);
        let (signature, topic, hip_names) =
            (cuda.unwrap_or(&self.hip), &API.topics[&self.topic], parameter_names(&self.hip));
        // The twins take the same things in the same order, under names of their own.
        let parameters =
            parameter_names(signature).into_iter().enumerate().map(|(number, parameter)| {
                let meaning =
                    [Some(parameter), hip_names.get(number).copied()].into_iter().flatten();
                let meaning = meaning
                    .clone()
                    .find_map(|key| self.parameters.get(key))
                    .or_else(|| meaning.rev().find_map(|key| API.parameters.get(key)));
                format!("{}: {}", code(parameter), meaning.map_or("", String::as_str))
            });
        let in_own_api = |hip_name: &String| {
            let twin = API
                .function
                .iter()
                .find(|other| declared_name(&other.hip) == hip_name)
                .and_then(|other| other.names().nth(1));
            twin.filter(|_| cuda.is_some()).unwrap_or(hip_name).to_owned()
        };
        let results = [
            ("hiprtc", "HIPRTC_SUCCESS"),
            ("hip", "hipSuccess"),
            ("nvrtc", "NVRTC_SUCCESS"),
            ("cuda", "cudaSuccess"),
        ];
        let success = results
            .iter()
            .find(|(start, _)| name.starts_with(start))
            .map_or("CUDA_SUCCESS", |(_, success)| success);
        let twin = self.names().find(|other| *other != name);
        let notes = [
            format!(
                "Returns {}",
                self.returns.clone().unwrap_or_else(|| format!(
                    "`{success}`, or an error code, which may stem from earlier asynchronous work."
                ))
            ),
            format!("On AMD: {}", self.amd.as_ref().unwrap_or(&topic.amd)),
            format!(
                "{} twin: {}",
                if cuda.is_some() { "HIP" } else { "CUDA" },
                twin.map_or("none".to_owned(), code)
            ),
            format!("Related: {}", codes(self.related.iter().map(in_own_api))),
            format!(
                "[Vendor's documentation]({})",
                if cuda.is_some() { &topic.cuda_docs } else { &topic.hip_docs }
            ),
        ];
        Hover::new(Kind::Api)
            .text("name", Some(name))
            .text("signature", Some(signature))
            .text("twin", twin)
            .say(fence("cpp", signature))
            .say(&self.does)
            .say(list(parameters))
            .say(if cuda.is_some() { "In HIP's spelling:" } else { "" })
            .say(fence("cpp", &self.example))
            .say(list(notes))
    }
}

/// The description of a runtime function, qualifier, intrinsic or built-in variable.
pub fn describe(name: &str) -> Option<(Kind, Hover)> {
    // Most names fail these tests, and then no table is parsed.
    let is_api = ["hip", "hiprtc", "cuda", "cu", "nvrtc"].iter().any(|start| {
        name.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    });
    if let Some(function) = is_api
        .then(|| API.function.iter().find(|function| function.names().any(|known| known == name)))
        .flatten()
    {
        return Some((Kind::Api, function.hover(name)));
    }
    let may_be_builtin =
        ["__", "atomic", "unsafeAtomic", "hip", "HIP_", "thread", "block", "grid", "warp"]
            .iter()
            .any(|start| name.starts_with(start));
    let builtin = may_be_builtin.then(|| {
        BUILTINS.builtin.iter().find(|builtin| builtin.names.iter().any(|known| known == name))
    })??;
    let hover = Hover::new(Kind::Builtin)
        .text("name", Some(name))
        .say(format!("{}: {}", code(name), builtin.means))
        .say(fence("cpp", &builtin.example));
    Some((
        Kind::Builtin,
        hover.say(list([
            format!("AMD and NVIDIA: {}", builtin.vendors),
            format!("Performance: {}", builtin.advice),
        ])),
    ))
}

/// Every name that has a description.
pub fn names() -> Vec<&'static str> {
    API.function
        .iter()
        .flat_map(Function::names)
        .chain(BUILTINS.builtin.iter().flat_map(|builtin| builtin.names.iter().map(String::as_str)))
        .collect()
}
