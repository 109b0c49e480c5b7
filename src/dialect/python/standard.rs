//! Names that Python itself provides, which are never a project's native code.

#[rustfmt::skip]
pub fn is_builtin(name: &str) -> bool {
    matches!(name,
        "abs" | "all" | "any" | "ascii" | "bin" | "bool" | "breakpoint" | "bytearray" | "bytes"
        | "callable" | "chr" | "classmethod" | "compile" | "complex" | "delattr" | "dict" | "dir"
        | "divmod" | "enumerate" | "eval" | "exec" | "filter" | "float" | "format" | "frozenset"
        | "getattr" | "globals" | "hasattr" | "hash" | "help" | "hex" | "id" | "input" | "int"
        | "isinstance" | "issubclass" | "iter" | "len" | "list" | "locals" | "map" | "max"
        | "memoryview" | "min" | "next" | "object" | "oct" | "open" | "ord" | "pow" | "print"
        | "property" | "range" | "repr" | "reversed" | "round" | "set" | "setattr" | "slice"
        | "sorted" | "staticmethod" | "str" | "sum" | "super" | "tuple" | "type" | "vars" | "zip"
        | "exit" | "quit" | "Ellipsis" | "NotImplemented" | "Exception" | "BaseException"
        | "StopIteration" | "SystemExit" | "KeyboardInterrupt" | "GeneratorExit" | "Warning"
        | "UserWarning" | "DeprecationWarning" | "FutureWarning" | "RuntimeWarning"
        | "ArithmeticError" | "AssertionError" | "AttributeError" | "EOFError" | "FileExistsError"
        | "FileNotFoundError" | "IOError" | "ImportError" | "IndexError" | "KeyError"
        | "LookupError" | "MemoryError" | "ModuleNotFoundError" | "NameError"
        | "NotImplementedError" | "OSError" | "OverflowError" | "PermissionError" | "RuntimeError"
        | "SyntaxError" | "SystemError" | "TimeoutError" | "TypeError" | "ValueError"
        | "ZeroDivisionError" | "basestring" | "long" | "unicode" | "xrange" | "__name__"
        | "__file__" | "__doc__" | "__import__" | "__package__" | "__path__" | "__builtins__"
        | "__class__")
}

/// Whether a dotted name can only mean something of the standard library, as `os.getenv` does.
pub fn is_standard(dotted: &str) -> bool {
    dotted.contains('.') && is_standard_module(dotted)
}

/// What the reader makes of a call of something standard.
#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    /// It gives its argument of this number back, or something that serves as well.
    Forwards(usize),
    /// It gives a literal back as it is, and makes something plain of anything else.
    Converts,
    /// It gives a literal back as it is, and collects the items of anything else.
    Collects,
    /// It gives an item of its argument.
    Advances,
    /// It gives tuples with an item of each argument, after a count if it is `enumerate`.
    Zips { is_counted: bool },
    /// It joins its arguments into a path.
    JoinsPath,
    /// It gives the files that fit the pattern in its argument. The pattern serves for each.
    Globs,
    /// It gives the directories below its argument, each with the names in it, as `os.walk` does.
    Walks,
    /// It gives the names in a directory.
    Lists,
    /// The evaluator knows what it does.
    Evaluated,
    /// It may give anything.
    Opaque,
    /// It gives nothing native.
    Plain,
}

#[rustfmt::skip]
pub fn behaviour(dotted: &str) -> Behaviour {
    match dotted {
        "list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed" | "iter" | "itertools.islice" => Behaviour::Collects,
        "next" => Behaviour::Advances,
        "zip" => Behaviour::Zips { is_counted: false },
        "enumerate" => Behaviour::Zips { is_counted: true },
        "str" | "os.fspath"
        | "os.path.abspath" | "os.path.normpath" | "os.path.realpath" | "os.path.relpath" => {
            Behaviour::Converts
        }
        "os.path.join" | "pathlib.Path" => Behaviour::JoinsPath,
        "glob.glob" | "glob.iglob" => Behaviour::Globs,
        "os.walk" => Behaviour::Walks,
        "os.listdir" => Behaviour::Lists,
        "staticmethod" | "functools.cache" | "copy.copy" | "copy.deepcopy" | "importlib.reload"
        | "ctypes.util.find_library" => {
            Behaviour::Forwards(0)
        }
        "typing.cast" => Behaviour::Forwards(1),
        "getattr"
        | "hasattr"
        | "setattr"
        | "__import__"
        | "importlib.import_module"
        | "types.SimpleNamespace"
        | "functools.partial" => Behaviour::Evaluated,
        "min" | "max" | "sum" | "abs" | "eval" | "type" | "functools.reduce"
        | "ctypes.cast" | "pickle.load" | "pickle.loads" | "importlib.util.module_from_spec" | "typing.TypeVar" => Behaviour::Opaque,
        _ => Behaviour::Plain,
    }
}

/// Whether a method of a builtin container gives one of its items, which may be anything.
pub fn gives_item(method: &str) -> bool {
    matches!(method, "get" | "pop" | "popleft" | "setdefault")
}

/// Whether a module or builtin is more than plain, so that its name is worth keeping.
pub fn is_followed(name: &str) -> bool {
    matches!(name, "functools" | "importlib" | "ctypes" | "typing" | "copy" | "pickle" | "super")
        || matches!(name, "os" | "os.path" | "glob" | "pathlib" | "types" | "importlib.util")
        || matches!(name, "ctypes.util" | "itertools")
        || behaviour(name) != Behaviour::Plain
}

#[rustfmt::skip]
pub fn is_standard_module(dotted: &str) -> bool {
    matches!(dotted.split('.').next().unwrap_or(dotted),
        "__future__" | "abc" | "argparse" | "array" | "ast" | "asyncio" | "atexit" | "base64"
        | "bisect" | "builtins" | "cmath" | "codecs" | "collections" | "concurrent" | "contextlib"
        | "copy" | "csv" | "ctypes" | "dataclasses" | "datetime" | "decimal" | "difflib" | "dis"
        | "enum" | "errno" | "fnmatch" | "fractions" | "functools" | "gc" | "glob" | "gzip"
        | "hashlib" | "heapq" | "http" | "importlib" | "inspect" | "io" | "itertools" | "json"
        | "logging" | "math" | "multiprocessing" | "numbers" | "operator" | "os" | "pathlib"
        | "pickle" | "platform" | "pprint" | "queue" | "random" | "re" | "select" | "shlex"
        | "shutil" | "signal" | "socket" | "statistics" | "string" | "struct" | "subprocess" | "sys"
        | "sysconfig" | "tarfile" | "tempfile" | "textwrap" | "threading" | "time" | "timeit"
        | "traceback" | "types" | "typing" | "typing_extensions" | "unittest" | "urllib" | "uuid"
        | "warnings" | "weakref" | "xml" | "zipfile" | "zlib" | "zoneinfo")
}

/// Whether an attribute loads the library of its name, as `ctypes.cdll.kiln` does.
pub fn loads_library(object: &str, name: &str) -> bool {
    matches!(object, "ctypes.cdll" | "ctypes.pydll" | "ctypes.windll" | "ctypes.oledll")
        && name != "LoadLibrary"
}
