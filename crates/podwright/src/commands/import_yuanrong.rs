//! `podwright import yuanrong`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{BoolishValueParser, Resettable};
use podwright::convert::yuanrong::{self, Platform};

use super::importing;
use crate::shell::input;
use crate::shell::output::OutputArgs;
use crate::shell::profile::{self, ParameterArgs};
use crate::shell::target::TargetArgs;

const EXAMPLES: &str = "\
Examples:
  podwright import yuanrong instance.json --template agent.yaml
  podwright import yuanrong instance.json --template agent.yaml --set 'secrets=[\"db-*\"]'
  podwright import yuanrong pool.json --template agent.yaml

Powers to grant with --set: host_paths, secrets, accounts, images (lists); system, privileged (true or false).";

/// Import an openYuanrong instance as a Pod, or a pool as a Deployment
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
// The default profile has parameters too.
#[command(mut_arg("set", |arg| arg.requires(Resettable::Reset)))]
#[command(mut_arg("values", |arg| arg.requires(Resettable::Reset)))]
pub(crate) struct Args {
    /// An instance record or a pool record, or `-` for standard input
    file: PathBuf,
    /// The platform's Deployment, whose pod template and namespace are used
    #[arg(long, value_name = "FILE")]
    template: PathBuf,
    /// More rules for instances. The built-in profile still refuses every power that is not granted, unless
    /// this one is named `yuanrong` too
    #[arg(short, long, value_name = "NAME|FILE", default_value = yuanrong::PROFILE)]
    profile: PathBuf,
    #[command(flatten)]
    parameters: ParameterArgs,
    /// Whether the data system is deployed, so that `runtime` is told its address
    #[arg(long, value_name = "BOOL", env = "YR_DATASYSTEM_DEPLOYED", default_value_t = true, action = clap::ArgAction::Set)]
    #[arg(value_parser = BoolishValueParser::new())]
    datasystem_deployed: bool,
    /// The Secret with etcd's client certificates, which system functions then mount
    #[arg(long, value_name = "NAME")]
    etcd_secret: Option<String>,
    /// The record of the pool that the instance names in `AFFINITY_POOL_ID`
    #[arg(long, value_name = "FILE")]
    pool: Option<PathBuf>,
    /// Make the pool's Nth cloned pod in place of its Deployment
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    clone: Option<u32>,
    /// Make the random parts of names repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    target: TargetArgs,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    input::stdin_at_most_once(
        &[&args.file, &args.template]
            .into_iter()
            .chain(&args.pool)
            .chain(&args.parameters.values)
            .collect::<Vec<_>>(),
    )?;
    let record = importing::read(&args.file)?;
    let profile = profile::load(&args.profile)?;
    let platform = Platform {
        profile: Some(&profile),
        parameters: args.parameters.read()?,
        has_datasystem: args.datasystem_deployed,
        etcd_secret: args.etcd_secret.as_deref(),
        pool: args.pool.as_deref().map(importing::read).transpose()?,
        clone: args.clone,
        seed: args.seed,
        ..Platform::new(importing::read(&args.template)?)
    };
    let imported = yuanrong::import(record, &platform, &args.target.checker());
    args.output.write_objects(imported.objects, &imported.findings)
}
