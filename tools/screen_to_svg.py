"""Turns a terminal's screen, with its colour escapes, from standard input into an SVG picture."""

import io
import sys

from rich.console import Console
from rich.text import Text

# Rich's own template fetches a font from the network.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font-family: Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: {char_height}px; }}
.{unique_id}-title {{ font: bold 18px sans-serif; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}<g class="{unique_id}-matrix">{matrix}</g></g>
</svg>
"""


def main() -> None:
    screen = Text.from_ansi(sys.stdin.read().rstrip("\n"))
    width = max(line.cell_len for line in screen.split())
    console = Console(record=True, width=width, file=io.StringIO(), color_system="truecolor")
    console.print(screen, no_wrap=True, end="\n\n")
    sys.stdout.write(console.export_svg(title="Neovim", code_format=TEMPLATE, unique_id="screen"))


if __name__ == "__main__":
    main()
