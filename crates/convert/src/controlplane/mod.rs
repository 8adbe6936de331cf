//! Kubernetes objects, as Control Plane resources.
