//! Runs the conformance suite. It takes the arguments of a test binary.

fn main() -> std::process::ExitCode {
    onchip_tests::conformance::main()
}
