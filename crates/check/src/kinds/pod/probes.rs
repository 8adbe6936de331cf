//! Probes and lifecycle hooks.

use podwright_document::view::{Field, View};

use super::Pod;
use crate::api::core_v1::{Container, ExecAction, GRPCAction, HTTPGetAction, Probe, SleepAction};
use crate::context::Context;
use crate::kinds::addresses::{self, PORTS};
use crate::{Gate, rules};

const PROBE_ACTIONS: [&str; 4] = ["exec", "httpGet", "tcpSocket", "grpc"];
const HOOK_ACTIONS: [&str; 4] = ["exec", "httpGet", "tcpSocket", "sleep"];
const LINUX_SIGNALS: &str = "ABRT ALRM BUS CHLD CLD CONT FPE HUP ILL INT IO IOT KILL PIPE POLL PROF PWR QUIT \
    SEGV STKFLT STOP SYS TERM TRAP TSTP TTIN TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ RTMIN RTMAX";

pub(super) fn check(pod: Pod<'_>, container: Container<'_>, cx: &mut Context<'_>) {
    for deciding in
        [container.liveness_probe(), container.startup_probe()].into_iter().filter_map(Probe::present)
    {
        probe(pod, deciding, cx);
        cx.at_least(deciding.termination_grace_period_seconds(), 1);
        let threshold = deciding.success_threshold();
        if threshold.or(1) > 1 {
            cx.error(
                rules::OUT_OF_RANGE,
                threshold,
                format!("`successThreshold` must be 1 in a `{}`", deciding.key()),
            );
        }
    }
    if let Some(readiness) = container.readiness_probe().present() {
        probe(pod, readiness, cx);
        cx.forbid(readiness.termination_grace_period_seconds(), "in a `readinessProbe`, which stops nothing");
    }
    let Some(lifecycle) = container.lifecycle().present() else { return };
    for hook in [lifecycle.post_start(), lifecycle.pre_stop()].into_iter().filter_map(View::present) {
        action(pod, hook.field(), HOOK_ACTIONS, cx);
    }
    if let Some(signal) = cx.gated(Gate::ContainerStopSignals, lifecycle.stop_signal()) {
        match pod.spec.os().name().as_str() {
            "" => _ = cx.forbid(signal, "unless the pod sets `os.name`"),
            "windows" => _ = cx.choice(signal, &["SIGKILL", "SIGTERM"]),
            _ if is_linux_signal(signal.as_str()) => {}
            _ => _ = cx.error(rules::UNSUPPORTED_VALUE, signal, format!("{signal} is not a signal's name")),
        }
    }
}

fn is_linux_signal(name: &str) -> bool {
    let Some(name) = name.strip_prefix("SIG") else { return false };
    LINUX_SIGNALS.split(' ').any(|known| known == name)
        || (1..=15).any(|offset| name == format!("RTMIN+{offset}"))
        || (1..=14).any(|offset| name == format!("RTMAX-{offset}"))
}

fn probe(pod: Pod<'_>, probe: Probe<'_>, cx: &mut Context<'_>) {
    action(pod, probe.field(), PROBE_ACTIONS, cx);
    for number in [
        probe.initial_delay_seconds(),
        probe.timeout_seconds(),
        probe.period_seconds(),
        probe.success_threshold(),
        probe.failure_threshold(),
    ] {
        cx.at_least(number, 0);
    }
}

fn action<'a>(pod: Pod<'_>, handler: Field<'a>, keys: [&'a str; 4], cx: &mut Context<'_>) {
    let Some(action) = cx.exactly_one(handler, &keys.map(|key| handler.child(key))) else { return };
    match action.key() {
        "exec" => {
            let command = ExecAction::new(action).command();
            if command.is_empty() {
                cx.missing(command);
            }
        }
        "httpGet" => http(View::new(action), cx),
        "tcpSocket" => addresses::port(action.get("port"), cx),
        "grpc" => {
            let grpc = GRPCAction::new(action);
            cx.required_within(grpc.port(), PORTS);
            if let Some(mode) = cx.gated(Gate::GRPCContainerProbeTLS, grpc.mode()) {
                cx.choice(mode, &["Plaintext", "TLS"]);
            }
        }
        _ => sleep(pod, View::new(action), cx),
    }
}

fn http(get: HTTPGetAction<'_>, cx: &mut Context<'_>) {
    addresses::port(get.port(), cx);
    cx.optional_choice(get.scheme(), &["HTTP", "HTTPS"]);
    for header in get.http_headers().iter() {
        if let Some(name) = cx.require(header.name())
            && !name.as_str().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        {
            cx.error(rules::INVALID_NAME, name, format!("{name} is not a header's name"))
                .help("use letters, digits and `-`");
        }
    }
    if let Some(protocol) = cx.gated(Gate::H2CContainerProbe, get.protocol())
        && cx.choice(protocol, &["HTTP1", "HTTP2"])
        && protocol == "HTTP2"
        && get.scheme() == "HTTPS"
    {
        cx.error(rules::CONFLICT, protocol, "HTTP2 probes are sent without TLS").see(get.scheme(), "TLS");
    }
}

fn sleep(pod: Pod<'_>, sleep: SleepAction<'_>, cx: &mut Context<'_>) {
    let (seconds, grace) = (sleep.seconds(), pod.spec.termination_grace_period_seconds());
    // The server turns a Pod's negative grace period into one second.
    let longest = Some(grace.or(30)).filter(|&grace| grace >= 0 || pod.is_template).unwrap_or(1);
    if seconds.or(0) > longest {
        let message = format!("the sleep is longer than the pod's grace period of {longest} s");
        cx.error(rules::OUT_OF_RANGE, seconds, message)
            .see(grace, "the grace period")
            .help("raise `terminationGracePeriodSeconds`");
    } else if cx.enabled(Gate::PodLifecycleSleepActionAllowZero) {
        cx.at_least(seconds, 0);
    } else {
        cx.required_within(seconds, 1..=i64::MAX);
    }
}
