//! The `onchip` program.

fn main() {}
