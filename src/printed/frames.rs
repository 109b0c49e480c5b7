//! The lines of backtraces.

use regex::Regex;
use std::sync::LazyLock;

#[derive(Clone, Default, PartialEq)]
pub struct Frame {
    /// As it was printed; empty if it was not.
    pub function: String,
    pub place: Option<SourcePlace>,
}

/// A place on the machine that built or ran the code.
#[derive(Clone, PartialEq)]
pub struct SourcePlace {
    pub path: String,
    pub line: u32,
}

/// A regular expression that is written in the source.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Python's `File "a.py", line 3, in run`, which TVM prints for C++ too, and pytest's `a.py:3: in run`.
static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(?:File "([^"]+)", line |([^ :]+\.pyx?):)([0-9]+)(?:[,:]? in (.+))?$"#)
});

/// What a native frame starts with.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let marks = [
        // gdb, the sanitizers and PyTorch; lldb and PyTorch
        r"#[0-9]+ ",
        r"(?:\* )?frame #[0-9]+: ",
        // Rust and TVM; older TVM and MXNet
        r"[0-9]+: ",
        r"\[bt\] \([0-9]+\) ",
        // compute-sanitizer
        r"=+ +(?:at |(?:Host|Device) Frame:)",
        r"Exception raised from ",
        r"thread .* panicked ",
        // glibc's `libkiln.so(_Z4firei+0x1c) [0x7f]`
        r"[^ (]+\.so[.0-9]*\(",
    ];
    pattern(&format!("^(?:{}) *", marks.join("|")))
});

/// `at /src/fire.cc:41:5`
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:(?:^| )(?:at|in|from) )?"?((?:[A-Z]:)?[^ :"'(),`]+\.(?:c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hip|mm|inl|inc|rs|py|pyx))"?:([0-9]+)(?::[0-9]+)?:?"#,
    )
});

/// What stands around a function's name: addresses, offsets and libraries.
static AROUND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^0x[0-9a-f]+ (?:in |- )?(?:[^ `]+`)?|^[^ `]+`|^[^ (]+\.so[.0-9]*\(| ?\+ ?(?:0x[0-9a-f]+|[0-9]+$).*| from .*| ?\[0x.*| \((?:/|0x|most recent).*",
    )
});

impl SourcePlace {
    fn new(path: &str, line: &str) -> Option<SourcePlace> {
        Some(SourcePlace { path: path.replace('\\', "/"), line: line.parse().ok()? })
    }

    /// The first `path:line` in a text.
    pub fn within(text: &str) -> Option<SourcePlace> {
        let found = PLACE.captures(text)?;
        SourcePlace::new(&found[1], &found[2])
    }
}

impl Frame {
    pub(super) fn of_python(line: &str) -> Option<Frame> {
        let found = PYTHON.captures(line)?;
        let path = found.get(1).or(found.get(2))?.as_str();
        let function = found.get(4).map_or("", |it| it.as_str()).to_owned();
        Some(Frame { function, place: SourcePlace::new(path, &found[3]) })
    }

    pub(super) fn of_native(line: &str) -> Option<Frame> {
        let rest = &line[MARK.find(line)?.end()..];
        let function = AROUND.replace_all(PLACE.replace(rest, " ").trim(), "").trim().to_owned();
        Some(Frame { function, place: SourcePlace::within(rest) })
    }
}
