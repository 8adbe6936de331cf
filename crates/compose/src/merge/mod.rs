//! Merging of one tree into another, as Kubernetes does it.
