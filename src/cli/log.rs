//! `FFINAV_LOG`: how an answer came about, on standard error. Each phase is a span, whose end
//! has a line with the time that it took.

use super::status::complain;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

/// Starts the log, if it is asked for. Without it, each event costs one comparison.
pub fn start() {
    let Some(wanted) = std::env::var("FFINAV_LOG").ok().filter(|text| !text.is_empty()) else {
        return;
    };
    match wanted.parse::<Targets>() {
        Ok(targets) => {
            let lines = tracing_subscriber::fmt::layer()
                .with_writer(std::io::stderr)
                .with_span_events(FmtSpan::CLOSE);
            let log = tracing_subscriber::registry().with(lines.with_timer(uptime())).with(targets);
            // It fails only if a log has been started already.
            let _ = tracing::subscriber::set_global_default(log);
        }
        Err(error) => complain(&format!("ffinav: warning: FFINAV_LOG is ignored: {error}")),
    }
}
