//! The `dendrobin` command.

fn main() -> std::process::ExitCode {
    dendrobin_cli::run(std::env::args_os()).into()
}
