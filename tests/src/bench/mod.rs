//! Times each workload beside its peers.
