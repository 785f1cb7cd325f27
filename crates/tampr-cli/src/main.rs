//! The `tampr` command.

fn main() -> std::process::ExitCode {
    tampr_cli::run(std::env::args_os()).into()
}
