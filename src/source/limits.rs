//! What ffinav refuses to read, and how far it follows a name. `docs/limits.md` states the same numbers.

/// Bytes in a source file.
pub const FILE_BYTES: usize = 16 << 20;
/// Bytes in an `.mlir` file: compiler dumps are far larger than anything that people write.
pub const MLIR_FILE_BYTES: usize = 512 << 20;
/// Bytes in `.ffinav.toml` or an ignore file.
pub const CONFIG_BYTES: usize = 1 << 20;
/// Bytes in one JSON request or LSP message.
pub const REQUEST_BYTES: usize = 256 << 20;
/// Bytes in a key.
pub const KEY_BYTES: usize = 1024;
/// Files and directories visited under all roots.
pub const WALK_ENTRIES: usize = 2_000_000;
/// Brackets open at once.
pub const NESTING: usize = 200;
/// Tokens in one logical line of Python, with the items of a list counted apart.
pub const PYTHON_LINE_TOKENS: usize = 100_000;
/// Tokens that macros may produce in one file.
pub const MACRO_TOKENS: usize = 2_000_000;
/// Steps that filling in one template may take, with each item or 16 bytes of a value as one.
pub const TEMPLATE_STEPS: usize = 2_000_000;
/// Steps that evaluating all TableGen files may take. MLIR's own take about 100,000.
pub const RECORD_STEPS: usize = 10_000_000;
/// Commands and arguments that running one CMake project may take.
pub const BUILD_STEPS: usize = 2_000_000;
/// Macro calls open at once.
pub const MACRO_DEPTH: usize = 200;
/// Definitions of one macro, in different `#if` branches, that are each expanded.
pub const MACRO_VARIANTS: usize = 8;
/// Steps along a chain of imports, aliases, base classes or handed-on modules.
pub const LINK_DEPTH: usize = 64;
/// Values that one Python expression may have. The native ones are kept.
pub const ALTERNATIVES: usize = 64;
/// Steps that evaluating one Python name may take. Ordinary ones take a few dozen.
pub const EVALUATION_STEPS: usize = 20_000;
/// Python calls inside each other that are each evaluated with their own arguments. Each level
/// multiplies the work, so a deeper one gives what its function gives for any arguments.
pub const NESTED_CALLS: usize = 4;
/// Calls of a Python function that give its parameters their values: in its own file, and in others.
pub const CALLERS_IN_FILE: usize = 64;
pub const CALLERS_ELSEWHERE: usize = 16;
/// Other files in which those are looked for, the nearest first.
pub const CALLER_FILES: usize = 8;
/// Python functions that wrap one registration, and the calls that are followed through them.
pub const WRAPPERS: usize = 24;
pub const WRAPPED_CALLS: usize = 4096;
/// C++ functions that hand a name on to each other, until one binds it.
pub const HELPERS: usize = 8;
/// Items of a list or a dictionary in Python, and of a list in CMake.
pub const LIST_ITEMS: usize = 4096;
/// Aliases that one C++ type or name, or one key, is followed through.
pub const ALIASES: usize = 8;
/// Names that one owner may lack before `check` doubts its own reading, and only warns.
pub const MISSING_NAMES: usize = 12;
/// C++ functions whose calls one trace follows.
pub const TRACE_FUNCTIONS: usize = 2000;
/// The same in Python, and the uses there on the way up.
pub const TRACE_PYTHON_FUNCTIONS: usize = 5000;
/// The native nodes that take a search each: keys, and all on the way up.
pub const TRACE_SEARCHES: usize = 200;

/// Bytes in one line that a tool has printed, or in one demangled name.
pub const PRINTED_LINE_BYTES: usize = 1 << 20;
/// Names in a profile, and frames and names in a log.
pub const PRINTED_ITEMS: usize = 10_000;
/// Messages in a log.
pub const PRINTED_MESSAGES: usize = 200;
/// Bytes in a diff.
pub const DIFF_BYTES: usize = 64 << 20;

/// A limit that the value of a Python name may have met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Steps,
    NestedCalls,
    Callers,
    Alternatives,
    Wrappers,
    ListItems,
    Aliases,
}

impl Limit {
    pub const ALL: [Limit; 7] = [
        Limit::Steps,
        Limit::NestedCalls,
        Limit::Callers,
        Limit::Alternatives,
        Limit::Wrappers,
        Limit::ListItems,
        Limit::Aliases,
    ];

    /// The reason given for a file with a name that has met it.
    pub fn reason(self, name: &str) -> String {
        let limit = match self {
            Limit::Steps => format!("{EVALUATION_STEPS} steps"),
            Limit::NestedCalls => format!("{NESTED_CALLS} nested calls"),
            Limit::Callers => format!(
                "{CALLERS_IN_FILE} callers in a function's file, and {CALLERS_ELSEWHERE} in {CALLER_FILES} others"
            ),
            Limit::Alternatives => format!("{ALTERNATIVES} values"),
            Limit::Wrappers => format!("{WRAPPERS} wrappers with {WRAPPED_CALLS} calls"),
            Limit::ListItems => format!("{LIST_ITEMS} items in a list"),
            Limit::Aliases => format!("{ALIASES} aliases"),
        };
        format!("has a `{name}` that was followed only to the limit of {limit}")
    }
}

/// The reason given for a file that opens more than [`NESTING`] brackets.
pub fn too_deep() -> String {
    format!("nests brackets beyond the limit of {NESTING}")
}

/// The reason given for a file with a key of more than [`KEY_BYTES`].
pub fn too_long_key() -> String {
    format!("has a key beyond the limit of {KEY_BYTES} bytes")
}

/// The reason given for a file with a name that is more than [`LINK_DEPTH`] from its meaning.
pub fn too_far() -> String {
    format!("has a chain of imports, aliases or classes beyond the limit of {LINK_DEPTH} steps")
}

/// The reason given for the top file of a CMake project that was not run to its end.
pub fn too_large_build() -> String {
    format!(
        "starts a build beyond the limit of {BUILD_STEPS} steps, or of {LIST_ITEMS} items in a list"
    )
}

/// The reason given for a file with a helper that is reached in too many steps or ways.
pub fn too_many_helpers() -> String {
    format!("has a binding helper beyond the limit of {HELPERS} steps or {LIST_ITEMS} calls")
}

/// The reason given for input of more than `limit` bytes.
pub fn too_large(limit: usize) -> String {
    format!("is larger than the limit of {} MiB", limit >> 20)
}
