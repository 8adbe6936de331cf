//! Runs a job on a Kubernetes cluster and says why it did not.
//!
//! - [`Cluster`] finds a server and credentials by kubectl's rules.
//! - [`run`] creates objects, streams their logs, works out an exit status and cleans up.
//! - [`status`] says what state a pod is in and why, with or without a cluster.
//!
//! ```no_run
//! use podwright_check::Checker;
//! use podwright_cluster::run::{Overrides, Plan, RunOptions, Runner};
//! use podwright_cluster::{Cluster, ConnectOptions};
//! use podwright_document::parse_str;
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let documents = parse_str("job.yaml", &std::fs::read_to_string("job.yaml")?);
//! let objects = documents.into_iter().filter_map(|document| document.root).collect();
//! let mut findings = Vec::new();
//! let plan = Plan::new(objects, &Overrides::default(), Some(&Checker::default()), &mut findings);
//! let plan = plan.ok_or_else(|| format!("{findings:?}"))?;
//!
//! let cluster = Cluster::connect(&ConnectOptions::default()).await?;
//! let mut logs = Vec::new();
//! let runner = Runner::new(cluster, RunOptions::default(), &mut logs, |note| eprintln!("{note}"));
//! let outcome = runner.run(plan, std::future::pending()).await?;
//! println!("{outcome:?} after {} bytes of logs", logs.len());
//! # Ok(())
//! # }
//! ```

mod api;
mod lines;
mod logs;
mod pod;
pub mod run;
pub mod status;
#[cfg(test)]
mod testing;

pub use api::{Action, ApiError, Cluster, ConnectError, ConnectOptions, Failure, Resource};
