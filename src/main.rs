fn main() -> std::process::ExitCode {
    stillframe::cli::main()
}
