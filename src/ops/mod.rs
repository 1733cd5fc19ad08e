//! The built-in operations.
