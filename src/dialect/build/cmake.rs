//! The commands of a CMake file that may bear on a target's name or sources.

use crate::model::{BuildCommand, Facts};
use crate::syntax::cmake::commands;

#[rustfmt::skip]
fn is_idle(command: &str) -> bool {
    matches!(command,
        "message" | "install" | "option" | "else" | "elseif" | "add_test" | "add_dependencies"
        | "add_executable" | "include_directories" | "target_include_directories"
        | "target_link_libraries" | "target_compile_options" | "set_source_files_properties"
        | "add_custom_command" | "add_custom_target" | "execute_process" | "mark_as_advanced")
        || command.starts_with("find_") || command.starts_with("check_")
}

pub fn read(text: &str) -> Facts {
    let owned = commands(text).into_iter().map(|command| BuildCommand {
        name: command.name.to_ascii_lowercase(),
        arguments: command.arguments.into_iter().map(str::to_owned).collect(),
    });
    Facts { commands: owned.filter(|it| !is_idle(&it.name)).collect(), ..Facts::default() }
}
