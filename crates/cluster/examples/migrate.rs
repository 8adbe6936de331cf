//! Runs a command once in the image and environment of a Deployment, as a task of a larger program.
//!
//! `cargo run --example migrate -- DEPLOYMENT COMMAND...`

#![allow(clippy::print_stderr)]

use std::error::Error;

use podwright_cluster::run::{Overrides, Plan, RunOptions, Runner};
use podwright_cluster::{Cluster, ConnectOptions, Resource};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let name = args.next().ok_or("name a Deployment and a command")?;
    let overrides = Overrides { command: args.collect(), ..Overrides::default() };

    let cluster = Cluster::connect(&ConnectOptions::default()).await?;
    let deployment = cluster.get(Resource::DEPLOYMENT, &name).await?;
    let mut findings = Vec::new();
    let plan = Plan::new(vec![deployment], &overrides, None, &mut findings);
    let plan = plan.ok_or_else(|| format!("{findings:?}"))?;

    let runner = Runner::new(cluster, RunOptions::default(), tokio::io::stdout(), |note| eprintln!("{note}"));
    let outcome = tokio::spawn(runner.run(plan, async { drop(tokio::signal::ctrl_c().await) })).await??;
    eprintln!("{outcome:?}");
    Ok(())
}
