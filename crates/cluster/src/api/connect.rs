//! Finding a cluster and credentials, by kubectl's rules.

use std::path::PathBuf;
use std::time::Duration;

use kube::Config;
use kube::config::{InClusterError, KubeConfigOptions, Kubeconfig, KubeconfigError};
use podwright_document::{Printable, Quoted, one_of};

use super::Cluster;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Which cluster to use. By default: `KUBECONFIG`, then `~/.kube/config`, then the account of the pod.
#[derive(Clone, Debug, Default)]
pub struct ConnectOptions {
    /// The only kubeconfig file to read.
    pub kubeconfig: Option<PathBuf>,
    /// A context other than the current one.
    pub context: Option<String>,
    /// A namespace other than the context's.
    pub namespace: Option<String>,
}

/// Why there is no cluster to talk to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// There is no kubeconfig, and this is not a pod.
    #[error("no cluster is configured; name a kubeconfig with --kubeconfig or KUBECONFIG")]
    Unconfigured,
    /// The kubeconfig cannot be parsed. The parser's words are left out, since they may quote a credential.
    #[error("the kubeconfig is malformed; `kubectl config view` shows where")]
    Malformed,
    /// The context is not in the kubeconfig, or none is chosen.
    #[error("{}; {}", missing_context(.wanted.as_deref()), choose_among(.known))]
    Context {
        /// The context that was asked for.
        wanted: Option<String>,
        /// Those that there are.
        known: Vec<String>,
    },
    /// The kubeconfig, or a file that it names, cannot be used.
    #[error("{}; check --kubeconfig and KUBECONFIG", Printable(&.0.to_string()))]
    Kubeconfig(Box<KubeconfigError>),
    /// This is a pod, but its account's files cannot be read.
    #[error("cannot use this pod's account: {0}; set `automountServiceAccountToken`, or pass --kubeconfig")]
    InCluster(InClusterError),
    /// The credentials or the TLS settings cannot be used.
    #[error("cannot use the credentials: {}; check the kubeconfig's user", Printable(&.0.to_string()))]
    Credentials(Box<kube::Error>),
}

impl Cluster {
    /// Loads the configuration. Nothing is sent until the first request.
    pub async fn connect(options: &ConnectOptions) -> Result<Self, ConnectError> {
        let (mut config, context) = match read_kubeconfig(options)? {
            Some(kubeconfig) => {
                let context = choose_context(&kubeconfig, options)?;
                let choice = KubeConfigOptions { context: Some(context.clone()), ..Default::default() };
                (Config::from_custom_kubeconfig(kubeconfig, &choice).await?, Some(context))
            }
            None if options.context.is_none() && std::env::var_os("KUBERNETES_SERVICE_HOST").is_some() => {
                (Config::incluster().map_err(ConnectError::InCluster)?, None)
            }
            None => return Err(ConnectError::Unconfigured),
        };
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        // Only the caller knows whether a request is safe to repeat.
        config.default_retry = false;

        let url = &config.cluster_url;
        let host = url.authority().and_then(|authority| authority.as_str().rsplit('@').next());
        let server = format!("{}://{}", url.scheme_str().unwrap_or("https"), host.unwrap_or_default());
        let namespace = Some(options.namespace.clone().unwrap_or_else(|| config.default_namespace.clone()));
        let client = config.try_into().map_err(|error| ConnectError::Credentials(Box::new(error)))?;
        Ok(Self { client, server, context, namespace })
    }
}

/// A kubeconfig that is named but broken is an error: falling back could mean another cluster.
fn read_kubeconfig(options: &ConnectOptions) -> Result<Option<Kubeconfig>, KubeconfigError> {
    if let Some(path) = &options.kubeconfig {
        return Kubeconfig::read_from(path).map(Some);
    }
    let Some(list) = std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) else {
        let path = std::env::home_dir().map(|home| home.join(".kube/config"));
        return path.filter(|path| path.exists()).map(Kubeconfig::read_from).transpose();
    };
    let (present, absent): (Vec<_>, Vec<_>) = std::env::split_paths(&list).partition(|path| path.exists());
    let paths = if present.is_empty() { absent } else { present };
    paths
        .iter()
        .try_fold(Kubeconfig::default(), |all, path| all.merge(Kubeconfig::read_from(path)?))
        .map(Some)
}

fn choose_context(kubeconfig: &Kubeconfig, options: &ConnectOptions) -> Result<String, ConnectError> {
    let known: Vec<String> = kubeconfig.contexts.iter().map(|context| context.name.clone()).collect();
    let wanted = options.context.as_ref().or(kubeconfig.current_context.as_ref());
    match wanted.filter(|name| !name.is_empty()).cloned() {
        Some(name) if known.contains(&name) => Ok(name),
        wanted => Err(ConnectError::Context { wanted, known }),
    }
}

fn missing_context(wanted: Option<&str>) -> String {
    match wanted {
        Some(name) => format!("the kubeconfig has no context {}", Quoted(name)),
        None => "the kubeconfig has no current context".into(),
    }
}

fn choose_among(known: &[String]) -> String {
    if known.is_empty() {
        return "name another with --kubeconfig or KUBECONFIG".into();
    }
    format!("pass --context with {}", one_of(known.iter().map(String::as_str)))
}

impl From<KubeconfigError> for ConnectError {
    fn from(error: KubeconfigError) -> Self {
        match error {
            KubeconfigError::Parse(_) => Self::Malformed,
            other => Self::Kubeconfig(Box::new(other)),
        }
    }
}
