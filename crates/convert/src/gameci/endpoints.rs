//! Pointing AWS endpoints on the caller's own machine at a host that a pod can reach.

use std::net::{Ipv4Addr, Ipv6Addr};

use podwright_document::Findings;

use super::Caller;
use super::inputs::Setting;
use crate::rules::IMPORT_VALUE;

pub(super) const VARIABLES: [&str; 8] = [
    "AWS_ENDPOINT",
    "AWS_S3_ENDPOINT",
    "AWS_CLOUD_FORMATION_ENDPOINT",
    "AWS_ECS_ENDPOINT",
    "AWS_KINESIS_ENDPOINT",
    "AWS_CLOUD_WATCH_LOGS_ENDPOINT",
    "INPUT_AWSS3ENDPOINT",
    "INPUT_AWSENDPOINT",
];

/// The host to point endpoints at, if rewriting is asked for.
pub(super) fn host<'a>(setting: Setting<'a>, caller: &'a Caller, findings: &mut Findings) -> Option<&'a str> {
    let host = setting.switched(caller.ambient("K8S_LOCALSTACK_HOST").unwrap_or("localstack-main"))?;
    if ipv6(host).is_none() && !is_host_name(host) {
        (findings.error(IMPORT_VALUE, setting, "expected a host name or an IP address"))
            .help("leave out the scheme and the port, and put an IPv6 address in brackets");
    }
    Some(host)
}

/// `url` with `host` for its own, if that is the loopback address. All else stays as it was typed.
pub(super) fn rewrite(url: &str, host: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let (user, address) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
    let port_start = address.rfind(':').filter(|_| !address.ends_with(']')).unwrap_or(address.len());
    let (old_host, port) = address.split_at(port_start);

    let is_web = ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
    let is_loopback = old_host.eq_ignore_ascii_case("localhost")
        || old_host.parse() == Ok(Ipv4Addr::LOCALHOST)
        || ipv6(old_host) == Some(Ipv6Addr::LOCALHOST);
    (is_web && is_loopback).then(|| format!("{scheme}://{user}{host}{port}{path}"))
}

fn ipv6(host: &str) -> Option<Ipv6Addr> {
    host.strip_prefix('[')?.strip_suffix(']')?.parse().ok()
}

/// Wider than DNS, since container networks have names with underscores.
fn is_host_name(host: &str) -> bool {
    host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}
