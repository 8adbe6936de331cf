//! Liveness and readiness probes.

use podwright_check::api::IntOrString;
use podwright_check::api::core_v1::{Container, ExecAction, HTTPGetAction, HTTPHeader, Probe};
use podwright_document::view::{Int, View};
use podwright_document::{Node, map};

use super::context::Context;
use super::ports::Target;
use super::rules;
use super::values::{caused_by, int, text, texts};

pub(super) fn convert<'a>(probe: Probe<'a>, container: Container<'a>, cx: &mut Context<'a>) -> Option<Node> {
    let probe = probe.present()?;
    // To Kubernetes, 0 means the default.
    let timing = |field: Int<'a>, default: i32| field.non_zero().and_then(int).unwrap_or(default.into());
    let converted = map! {
        "initialDelaySeconds" => timing(probe.initial_delay_seconds(), 0),
        "periodSeconds" => timing(probe.period_seconds(), 10),
        "timeoutSeconds" => timing(probe.timeout_seconds(), 1),
        "successThreshold" => timing(probe.success_threshold(), 1),
        "failureThreshold" => timing(probe.failure_threshold(), 3),
        "exec" => exec(probe.exec()),
        "tcpSocket" => probe.tcp_socket().present().map(|tcp| map! { "port" => port(tcp.port(), container, cx) }),
        "grpc" => probe.grpc().present().map(|grpc| map! { "port" => int(grpc.port()) }),
        "httpGet" => probe.http_get().present().map(|get| http_get(get, container, cx)),
    };
    Some(caused_by(probe, converted))
}

/// The handler that probes and hooks share.
pub(super) fn exec(action: ExecAction<'_>) -> Option<Node> {
    Some(map! { "command" => texts(action.present()?.command()) })
}

fn http_get<'a>(get: HTTPGetAction<'a>, container: Container<'a>, cx: &mut Context<'a>) -> Node {
    map! {
        "httpHeaders" => get.http_headers().iter().map(|each| header(each, cx)).collect::<Node>(),
        "path" => get.path().or("/"),
        "port" => port(get.port(), container, cx),
        "scheme" => get.scheme().or("HTTP"),
    }
}

fn header<'a>(header: HTTPHeader<'a>, cx: &mut Context<'a>) -> Node {
    if header.value().is_empty() {
        let message = format!("header {} has no value, which Control Plane needs", header.name());
        cx.error(rules::UNSUPPORTED, header.value(), message);
    }
    map! { "name" => text(header.name()), "value" => text(header.value()) }
}

fn port<'a>(port: IntOrString<'a>, container: Container<'a>, cx: &mut Context<'a>) -> Option<i64> {
    let number = Target::of(port)?.number_in([container]);
    if number.is_none() {
        cx.error(rules::REFERENCE, port, format!("container {} has no port named {port}", container.name()))
            .given(container.ports());
    }
    number
}
