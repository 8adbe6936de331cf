//! What the commands that talk to a cluster share. Nothing here is set up for any other command.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use podwright::cluster::{Cluster, ConnectError, ConnectOptions};

use super::output;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct ClusterArgs {
    /// The kubeconfig to use [default: $KUBECONFIG, ~/.kube/config, or this pod's account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context to use [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,

    /// The namespace [default: the context's]
    #[arg(short, long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) namespace: Option<String>,
}

impl ClusterArgs {
    pub(crate) async fn connect(&self) -> Result<Cluster, ConnectError> {
        let Self { kubeconfig, context, namespace } = self;
        let (kubeconfig, context, namespace) = (kubeconfig.clone(), context.clone(), namespace.clone());
        Cluster::connect(&ConnectOptions { kubeconfig, context, namespace }).await
    }
}

/// Runs `work` on this thread.
pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A write to a pipe that nobody reads, or a look-up of a name, may never return.
    runtime.shutdown_background();
    Ok(result)
}

/// Writes `warning: ...` to standard error.
pub(crate) fn print_warning(words: impl Display) {
    const STYLE: Style = AnsiColor::Yellow.on_default().bold();
    output::eprint_line(format_args!("{STYLE}warning{STYLE:#}: {words}"));
}
