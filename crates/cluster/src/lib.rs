//! Runs a job on a Kubernetes cluster and says why it did not.
