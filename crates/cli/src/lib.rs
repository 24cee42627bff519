//! The `dendrobin` command, as a library so that the Python package can carry it.
//!
//! Each command parses its options, calls one job and returns an `Answer`. Only `answer` prints.

mod answer;
mod commands;
mod options;

use std::ffi::OsString;
use std::num::NonZeroU16;
use std::ops::ControlFlow;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Parser;
use dendrobin::{Error, Result, Run};
use indicatif::{ProgressBar, ProgressStyle};

use answer::Answer;
use commands::Command;

/// Exact, fast binning of columns and hierarchical clustering of rows.
#[derive(Parser)]
#[command(
    name = "dendrobin",
    bin_name = "dendrobin",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  dendrobin bin loans.csv --target default --model bins.json
  dendrobin apply bins.json new.csv --encode woe --output scored.csv
  dendrobin cluster countries.csv --plot tree.svg"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Running", display_order = 900)]
    threads: Option<NonZeroU16>,
    /// Memory to use, such as 2G; larger files are streamed [default: 3/4 of what is free]
    #[arg(long, global = true, value_name = "SIZE", help_heading = "Running", display_order = 901)]
    memory: Option<ByteSize>,
    /// Print no notices and no progress
    #[arg(short, long, global = true, help_heading = "Running", display_order = 902)]
    quiet: bool,
}

/// Runs the command and returns its exit status: 0, 1 for bad data or 2 for bad usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(refusal) => {
            let _ = refusal.print();
            return if refusal.use_stderr() { 2 } else { 0 };
        }
    };
    match work(&arguments).and_then(|answer| answer.deliver(arguments.quiet)) {
        Ok(()) => 0,
        Err(error) => {
            answer::say("error", &error.to_string());
            if error.is_usage() { 2 } else { 1 }
        }
    }
}

/// The length of a [`progress_bar`].
pub const TICKS: u64 = 1000;

/// A bar on standard error, drawn only if that is a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {percent:>3}% {elapsed}");
    ProgressBar::new(TICKS).with_style(style.expect("the template is valid"))
}

fn work(arguments: &Arguments) -> Result<Answer> {
    let bar = if arguments.quiet { ProgressBar::hidden() } else { progress_bar() };
    let began = std::time::Instant::now();
    let progress = |share: f64| {
        if began.elapsed() > Duration::from_millis(500) {
            bar.set_position((share * TICKS as f64) as u64);
        }
        ControlFlow::Continue(())
    };
    let run = Run { memory: arguments.memory.map(|size| size.as_u64()), progress: &progress };
    let threads = arguments.threads.map_or(0, |threads| threads.get().into());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool =
        pool.map_err(|cause| Error::Usage(format!("cannot start that many threads: {cause}")))?;
    let answer = pool.install(|| arguments.command.run(&run));
    bar.finish_and_clear();
    answer
}
