//! Why a place is left to a person. Each completes "skipped FILE:LINE:".

pub const BY_NAME: &str = "it matches by name only";
pub const COMPOSED: &str = "its name is composed";
pub const SHARED: &str = "its text names another key too";
pub const NAMES_CODE: &str = "its text is also the name of the code that it binds";
pub const IN_VARIABLE: &str = "its name comes from a variable that was not found";
pub const ALIAS: &str = "it is an alias, which keeps the old name";
pub const MENTION: &str = "it has the function's name, and may mean a namesake";
pub const RIVAL: &str = "it means something else too, which keeps the old name";
pub const BY_CALLERS: &str = "it is the key only for the callers that were found";
pub const UNKNOWN: &str = "it is not known what it is asked of";
pub const OVERRIDE: &str = "it overrides the key, or is overridden by it";
pub const KEYWORD: &str = "it is a keyword, which may name the field";
pub const MODULE_PATH: &str = "it is in the path of an import";
pub const IN_STRING: &str = "it is in a string";
pub const IN_MACRO: &str = "a macro may make a string of it";
pub const UNREAD: &str = "it is in text that is not read as code";
