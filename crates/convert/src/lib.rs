//! Converts between Kubernetes objects and other systems' formats.
