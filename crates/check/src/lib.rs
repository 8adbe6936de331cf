//! The Kubernetes API server's verdict on a manifest, offline.
