//! Checks, composes, converts and runs Kubernetes workloads.
