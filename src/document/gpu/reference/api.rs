//! The functions of the HIP and CUDA runtimes.

use crate::document::hover::Hover;
use crate::document::markdown::{code, codes, fence, list};
use crate::model::Kind;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Api {
    /// What a parameter of this name means, unless its function says otherwise.
    parameters: FxHashMap<String, String>,
    topics: FxHashMap<String, ApiTopic>,
    function: Vec<ApiFunction>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ApiTopic {
    amd: String,
    hip_docs: String,
    cuda_docs: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ApiFunction {
    /// The signature in HIP.
    hip: String,
    /// The signature of its twin in CUDA, if it has one.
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

static API: LazyLock<Api> = LazyLock::new(|| {
    toml::from_str(include_str!("api.toml")).expect("the reference is well formed")
});

/// One library of the toolchains.
struct ApiLibrary {
    /// What the names of its functions start with.
    prefix: &'static str,
    /// What they return if all went well.
    success: &'static str,
}

const LIBRARIES: [ApiLibrary; 5] = [
    ApiLibrary { prefix: "hip", success: "hipSuccess" },
    ApiLibrary { prefix: "hiprtc", success: "HIPRTC_SUCCESS" },
    ApiLibrary { prefix: "cuda", success: "cudaSuccess" },
    ApiLibrary { prefix: "cu", success: "CUDA_SUCCESS" },
    ApiLibrary { prefix: "nvrtc", success: "NVRTC_SUCCESS" },
];

/// Which of a function's twins is asked about.
#[derive(Clone, Copy, PartialEq)]
enum Toolchain {
    Hip,
    Cuda,
}

pub fn describe(name: &str) -> Option<Hover> {
    // Most names are in no library, and then the table is not parsed.
    let library = ApiLibrary::of(name)?;
    let function = API.function.iter().find(|function| function.is_named(name))?;
    Some(function.hover(name, library))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    API.function.iter().flat_map(ApiFunction::names)
}

/// The last identifier before any default value or parameter list: `size` in `size_t size = 0`.
fn declared_name(declaration: &str) -> &str {
    let head = declaration.split(['(', '=']).next().unwrap_or("").trim_end();
    head.rsplit([' ', '*', '&']).next().unwrap_or(head)
}

fn parameter_names(signature: &str) -> Vec<&str> {
    let inside = signature.split_once('(').map_or("", |(_, rest)| rest.trim_end_matches(')'));
    let names = inside.split(',').map(|parameter| match parameter.split_once("(*") {
        // As in `void (*kernel)(int)`.
        Some((_, pointer)) => pointer.split(')').next().unwrap_or(pointer),
        None => declared_name(parameter),
    });
    names.filter(|name| !matches!(*name, "" | "void")).collect()
}

/// The name of a HIP function's twin in CUDA.
fn cuda_twin(hip_name: &str) -> Option<&'static str> {
    let function = API.function.iter().find(|function| declared_name(&function.hip) == hip_name)?;
    function.cuda.as_deref().map(declared_name)
}

impl ApiLibrary {
    /// A capital follows the prefix, so `cudaMalloc` is not in `cu`, and `cursor` is in none.
    fn of(name: &str) -> Option<&'static ApiLibrary> {
        LIBRARIES.iter().find(|library| {
            name.strip_prefix(library.prefix)
                .is_some_and(|rest| rest.starts_with(char::is_uppercase))
        })
    }
}

impl ApiFunction {
    fn names(&self) -> impl Iterator<Item = &str> {
        [&self.hip].into_iter().chain(&self.cuda).map(|signature| declared_name(signature))
    }

    fn is_named(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    fn hover(&self, name: &str, library: &ApiLibrary) -> Hover {
        let (toolchain, signature) = match &self.cuda {
            Some(cuda) if declared_name(cuda) == name => (Toolchain::Cuda, cuda),
            _ => (Toolchain::Hip, &self.hip),
        };
        let twin = self.names().find(|other| *other != name);
        let mut hover = Hover::new(Kind::Api)
            .text("name", Some(name))
            .text("signature", Some(signature))
            .text("twin", twin)
            .say(fence("cpp", signature))
            .say(&self.does)
            .say(list(self.parameter_items(signature)));
        if toolchain == Toolchain::Cuda {
            hover = hover.say("In HIP's spelling:");
        }
        hover.say(fence("cpp", &self.example)).say(list(self.notes(toolchain, library, twin)))
    }

    /// Each parameter of one of the function's signatures, with its meaning.
    fn parameter_items(&self, signature: &str) -> Vec<String> {
        // The twins mostly take the same things in the same order, under names of their own.
        // Where they do not, the function says what each name means.
        let hip_names = parameter_names(&self.hip);
        let mut items = Vec::new();
        for (number, name) in parameter_names(signature).into_iter().enumerate() {
            let hip_name = hip_names.get(number).copied().unwrap_or(name);
            let meaning = self
                .parameters
                .get(name)
                .or_else(|| self.parameters.get(hip_name))
                .or_else(|| API.parameters.get(hip_name))
                .or_else(|| API.parameters.get(name));
            items.push(format!("{}: {}", code(name), meaning.map_or("", String::as_str)));
        }
        items
    }

    fn notes(&self, toolchain: Toolchain, library: &ApiLibrary, twin: Option<&str>) -> Vec<String> {
        let topic = &API.topics[&self.topic];
        let returns = match &self.returns {
            Some(returns) => returns.clone(),
            None => format!(
                "`{}`, or an error code, which may stem from earlier asynchronous work.",
                library.success
            ),
        };
        let (other_toolchain, documentation) = match toolchain {
            Toolchain::Hip => ("CUDA", &topic.hip_docs),
            Toolchain::Cuda => ("HIP", &topic.cuda_docs),
        };
        let related = self.related.iter().map(|hip_name| match toolchain {
            Toolchain::Hip => hip_name.as_str(),
            Toolchain::Cuda => cuda_twin(hip_name).unwrap_or(hip_name),
        });
        vec![
            format!("Returns {returns}"),
            format!("On AMD: {}", self.amd.as_ref().unwrap_or(&topic.amd)),
            format!("{other_toolchain} twin: {}", twin.map_or("none".to_owned(), code)),
            format!("Related: {}", codes(related)),
            format!("[Vendor's documentation]({documentation})"),
        ]
    }
}
