fn main() -> std::process::ExitCode {
    lacuna::run()
}
