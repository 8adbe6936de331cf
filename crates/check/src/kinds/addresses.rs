//! IP addresses, ranges and ports.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use podwright_document::view::{Text, View};

use crate::api::IntOrString;
use crate::context::Context;
use crate::names::Name;
use crate::{Gate, rules};

pub(crate) const PORTS: RangeInclusive<i64> = 1..=65535;
pub(crate) const PROTOCOLS: [&str; 3] = ["TCP", "UDP", "SCTP"];

/// Reads an address as the server does unless it is strict: leading zeros are decimal, and an
/// IPv4-mapped address is that IPv4 address.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    parse_as_written(text).map(|address| address.to_canonical())
}

/// Reads `ADDRESS/LENGTH` as leniently as [`parse_ip`].
pub(crate) fn parse_cidr(text: &str) -> Option<(IpAddr, u8)> {
    let (address, length) = text.split_once('/')?;
    let address = parse_as_written(address)?;
    Some((address, decimal(length).filter(|&length| length <= bits(address))?))
}

fn parse_as_written(text: &str) -> Option<IpAddr> {
    let dotted = |text: &str| {
        let octets: Vec<u8> = text.splitn(5, '.').map(decimal).collect::<Option<_>>()?;
        <[u8; 4]>::try_from(octets).ok().map(Ipv4Addr::from)
    };
    match text.rsplit_once(':') {
        None => dotted(text).map(IpAddr::V4),
        Some((head, tail)) if tail.contains('.') => format!("{head}:{}", dotted(tail)?).parse().ok(),
        Some(_) => text.parse::<Ipv6Addr>().ok().map(IpAddr::V6),
    }
}

fn decimal(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn bits(address: IpAddr) -> u8 {
    if address.is_ipv4() { 32 } else { 128 }
}

/// Whether every program reads this address the same way.
pub(crate) fn is_unambiguous(address: &str) -> bool {
    address.parse::<IpAddr>().is_ok_and(|parsed| parsed == parsed.to_canonical())
}

/// Whether the range has bits set beyond its prefix, as `10.0.0.1/8` has.
pub(crate) fn has_host_bits((address, length): (IpAddr, u8)) -> bool {
    let zeros = match address {
        IpAddr::V4(address) => address.to_bits().trailing_zeros(),
        IpAddr::V6(address) => address.to_bits().trailing_zeros(),
    };
    zeros < u32::from(bits(address) - length)
}

/// Checks an address that must be there.
pub(crate) fn ip(text: Text<'_>, cx: &mut Context<'_>) -> Option<IpAddr> {
    let address = parse_ip(cx.require(text)?.as_str());
    if address.is_none() {
        cx.error(rules::INVALID_FORMAT, text, format!("{text} is not an IP address"));
    } else if cx.enabled(Gate::StrictIPCIDRValidation) && !is_unambiguous(text.as_str()) {
        ambiguous(text, cx);
    }
    address
}

/// Like [`ip`], and the address must be one that other hosts can reach.
pub(crate) fn routable_ip(text: Text<'_>, cx: &mut Context<'_>) -> Option<IpAddr> {
    let address = ip(text, cx)?;
    let is_link_local = match address {
        IpAddr::V4(address) => address.is_link_local() || matches!(address.octets(), [224, 0, 0, _]),
        IpAddr::V6(address) => address.is_unicast_link_local() || address.segments()[0] & 0xff0f == 0xff02,
    };
    let sorts = [
        (address.is_unspecified(), "unspecified"),
        (address.is_loopback(), "loopback"),
        (is_link_local, "link-local"),
    ];
    if let Some((_, sort)) = sorts.into_iter().find(|&(is, _)| is) {
        cx.error(rules::UNSUPPORTED_VALUE, text, format!("{text} cannot be used here: it is {sort}"));
    }
    Some(address)
}

/// Checks a range that must be there. `range` is the part of `text` that holds it.
pub(crate) fn cidr(text: Text<'_>, range: &str, cx: &mut Context<'_>) -> Option<(IpAddr, u8)> {
    let Some(parsed) = parse_cidr(range) else {
        cx.error(rules::INVALID_FORMAT, text, format!("{text} is not an address range"))
            .help("write it like `10.0.0.0/8`");
        return None;
    };
    if cx.enabled(Gate::StrictIPCIDRValidation) {
        let (address, length) = range.split_once('/')?;
        if !is_unambiguous(address) || length != parsed.1.to_string() {
            ambiguous(text, cx);
        } else if has_host_bits(parsed) {
            cx.error(rules::INVALID_FORMAT, text, format!("{text} has bits set beyond its prefix"))
                .help("write the first address of the range");
        }
    }
    Some(parsed)
}

fn ambiguous(text: Text<'_>, cx: &mut Context<'_>) {
    cx.error(rules::INVALID_FORMAT, text, format!("programs disagree on what {text} means"))
        .help("write it without leading zeros or `::ffff:`");
}

/// Checks a port's number or name, which must be there.
pub(crate) fn port(port: IntOrString<'_>, cx: &mut Context<'_>) {
    match port.text().get() {
        Some(text) if text.parse::<u16>().is_ok() => {
            cx.error(
                rules::INVALID_NAME,
                port,
                format!("{port} is in quotes, so it is read as a port's name"),
            )
            .help("remove the quotes");
        }
        Some(_) => _ = cx.name(port.text(), Name::Port),
        None if port.is_set() => _ = cx.within(port.int(), PORTS),
        None => _ = cx.missing(port),
    }
}
