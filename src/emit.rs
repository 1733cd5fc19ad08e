//! The source that is generated for a kernel and a plan.
