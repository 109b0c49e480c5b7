use clap::Parser;
use ffinav::cli::{self, Arguments, Status};
use std::io;
use std::process::ExitCode;

// Searching and parsing allocate much, from several threads, and this allocator takes a fifth off a
// query. Huge pages are off: they would double its memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // A syntax tree can be as deep as a line is long, which the main thread's stack would not survive.
    let worker = std::thread::Builder::new()
        .stack_size(ffinav::index::STACK_BYTES)
        .spawn(|| cli::run(arguments));
    let status = match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(status))) => status,
        Ok(Ok(Err(error)))
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            Status::Success
        }
        Ok(Ok(Err(error))) => fail(&format!("{error:#}")),
        Ok(Err(_)) => fail("this is a bug; please report it with the message above"),
        Err(error) => fail(&format!("cannot start a thread: {error}")),
    };
    ExitCode::from(status as u8)
}

fn fail(message: &str) -> Status {
    cli::complain(&format!("ffinav: {message}"));
    Status::Error
}
