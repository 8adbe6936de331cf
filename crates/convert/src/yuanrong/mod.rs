//! openYuanrong instances and pools, as Kubernetes objects.
