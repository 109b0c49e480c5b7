//! How output for a person looks.

use crate::source::printable;
use crate::workspace::paths;
use annotate_snippets::Renderer;
use anstyle::{AnsiColor, Style};

pub struct Look {
    /// The working directory.
    here: String,
    has_colour: bool,
}

impl Look {
    pub fn plain() -> Look {
        Look { here: paths::resolve(".").unwrap_or_default(), has_colour: false }
    }

    pub fn coloured() -> Look {
        Look { has_colour: true, ..Look::plain() }
    }

    /// As in `src/a.cc`; a path is relative if it lies in the working directory.
    pub fn path(&self, path: &str) -> String {
        printable(paths::below(&self.here, path).unwrap_or(path)).into_owned()
    }

    /// As in `src/a.cc:11:22`.
    pub fn place(&self, path: &str, line: u32, column: u32) -> String {
        format!("{}:{line}:{column}", self.path(path))
    }

    pub fn label_style(&self) -> Style {
        self.style(AnsiColor::Green)
    }

    pub fn place_style(&self) -> Style {
        self.style(AnsiColor::Magenta)
    }

    fn style(&self, colour: AnsiColor) -> Style {
        if self.has_colour { colour.on_default() } else { Style::new() }
    }

    pub fn excerpt_renderer(&self) -> Renderer {
        if self.has_colour { Renderer::styled() } else { Renderer::plain() }
    }
}
