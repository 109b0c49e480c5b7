//! The least that a query has to do, and nothing else: `floor WORD PLAN`.
//!
//! Each line of the plan is a step and a path, as in `search src/blur.cc`. `floors.py` writes it, with a knowledge of the
//! answer that no query has. All steps run at once on all cores, and nothing is kept or evaluated.

use logos::Logos;
use memchr::memmem::Finder;
use rayon::prelude::*;
use ruff_python_ast::PySourceType;
use std::fs::File;
use std::io::{self, Read};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Logos)]
#[logos(skip r"\s+")]
enum CppToken {
    #[regex(r"[A-Za-z0-9_]+")]
    Word,
    #[regex(r"[!-/:-@\[-^`{-~]")]
    Punctuation,
}

/// How many statements, events or tokens a file has. C++ is only cut into tokens.
fn parse(path: &str, text: &str) -> usize {
    match path.rsplit('.').next() {
        Some("py" | "pyi") => {
            ruff_python_parser::parse_unchecked_source(text, PySourceType::Python)
                .syntax()
                .body
                .len()
        }
        Some("yaml") => saphyr_parser::Parser::new_from_str(text).take_while(Result::is_ok).count(),
        _ => CppToken::lexer(text).count(),
    }
}

/// Takes one step, and gives a count that depends on all of its work.
fn take(step: &str, path: &str, word: &Finder, buffer: &mut Vec<u8>) -> io::Result<usize> {
    match step {
        "list" => Ok(std::fs::read_dir(path)?.count()),
        "stat" => Ok(std::fs::metadata(path)?.len() as usize),
        "search" | "parse" => {
            buffer.clear();
            // Through `take`, the file is not asked for its size.
            File::open(path)?.take(u64::MAX).read_to_end(buffer)?;
            if step == "search" {
                Ok(word.find_iter(buffer).count())
            } else {
                Ok(str::from_utf8(buffer).map_or(0, |text| parse(path, text)))
            }
        }
        _ => Err(io::Error::other(format!("`{step}` is no step"))),
    }
}

fn main() -> io::Result<()> {
    let [_, word, plan] = &Vec::from_iter(std::env::args())[..] else {
        return Err(io::Error::other("usage: floor WORD PLAN"));
    };
    let word = Finder::new(word);
    let plan = std::fs::read_to_string(plan)?;
    let steps: Vec<(&str, &str)> = plan.lines().filter_map(|line| line.split_once(' ')).collect();
    let start = || Vec::with_capacity(1 << 20);
    let counts = steps
        .par_iter()
        .with_max_len(64)
        .map_init(start, |buffer, (step, path)| take(step, path, &word, buffer));
    println!("{}", counts.sum::<io::Result<usize>>()?);
    Ok(())
}
