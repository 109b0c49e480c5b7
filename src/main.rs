use ffinav::cli::{self, Status};
use std::io;
use std::process::ExitCode;

// Searching and parsing allocate much, from several threads, and this allocator takes a fifth off a
// query. Huge pages are off: they would double its memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = cli::parse();
    // A syntax tree can be as deep as a line is long, which would overflow the main thread's stack.
    let worker = std::thread::Builder::new()
        .stack_size(ffinav::index::STACK_BYTES)
        .spawn(|| cli::run(arguments));
    let status = match worker.map(|worker| worker.join()) {
        Ok(Ok(outcome)) => status_of(outcome),
        Ok(Err(_panic)) => fail("this is a bug; please report it with the message above"),
        Err(error) => fail(&format!("cannot start a thread: {error}")),
    };
    ExitCode::from(status as u8)
}

fn status_of(outcome: anyhow::Result<Status>) -> Status {
    match outcome {
        Ok(status) => status,
        Err(error) if is_broken_pipe(&error) => Status::Success,
        Err(error) => fail(&format!("{error:#}")),
    }
}

/// As in `ffinav list | head -1`.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn fail(message: &str) -> Status {
    cli::complain(&format!("ffinav: {message}"));
    Status::Error
}
