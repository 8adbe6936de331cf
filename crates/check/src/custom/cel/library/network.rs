//! Addresses, ranges and URLs.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::conversions::converted;
use crate::custom::cel::Outcome;
use crate::custom::cel::value::Value::{self, Cidr, Ip, Text};
use crate::custom::limits::Budget;
use crate::kinds::addresses::{is_unambiguous, parse_cidr, parse_ip};
use crate::url::{Url, is_in, unescape};

functions! { budget;
    "isIP": "(string) bool", Scan { [Text(text)] => is_unambiguous(text) }
    "ip": "(string) IP", Scan { [Text(text)] => Ip(address(text)?) }
    "ip": "CIDR.() IP", Flat { [Cidr(address, _)] => Ip(*address) }
    "ip.isCanonical": "(string) bool", Split { [Text(text)] => address(text)?.to_string() == **text }
    "family": "IP.() int", Flat { [Ip(address)] => Value::Int(if address.is_ipv4() { 4 } else { 6 }) }
    "isUnspecified": "IP.() bool", Flat { [Ip(address)] => address.is_unspecified() }
    "isLoopback": "IP.() bool", Flat { [Ip(address)] => address.is_loopback() }
    "isLinkLocalUnicast": "IP.() bool", Flat { [Ip(address)] => is_link_local(*address) }
    "isLinkLocalMulticast": "IP.() bool", Flat {
        [Ip(IpAddr::V4(address))] => matches!(address.octets(), [224, 0, 0, _]),
        [Ip(IpAddr::V6(address))] => address.segments()[0] & 0xff0f == 0xff02,
    }
    "isGlobalUnicast": "IP.() bool", Flat {
        [Ip(address)] => {
            let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
            !(is_special || is_link_local(*address) || *address == Ipv4Addr::BROADCAST)
        },
    }

    "isCIDR": "(string) bool", Scan { [Text(text)] => range(text).is_ok() }
    "cidr": "(string) CIDR", Scan { [Text(text)] => range(text).map(|(address, bits)| Cidr(address, bits))? }
    "prefixLength": "CIDR.() int", Flat { [Cidr(_, bits)] => i64::from(*bits) }
    "masked": "CIDR.() CIDR", Flat { [Cidr(address, bits)] => Cidr(masked(*address, *bits), *bits) }
    "containsIP": "CIDR.(IP) bool", Flat { [Cidr(start, bits), Ip(other)] => covers(*start, *bits, *other) }
    "containsIP": "CIDR.(string) bool", Contains(4) {
        [Cidr(start, bits), Text(other)] => covers(*start, *bits, address(other)?),
    }
    "containsCIDR": "CIDR.(CIDR) bool", Flat {
        [Cidr(start, bits), Cidr(other, other_bits)] => other_bits >= bits && covers(*start, *bits, *other),
    }
    "containsCIDR": "CIDR.(string) bool", Contains(7) {
        [Cidr(start, bits), Text(other)] => {
            let (other, other_bits) = range(other)?;
            other_bits >= *bits && covers(*start, *bits, other)
        },
    }

    "isURL": "(string) bool", Flat { [Text(text)] => Url::parse_request(text).is_some() }
    "url": "(string) URL", Rewrite(1) {
        [Text(text)] => {
            converted("URL", Url::parse_request(text).and(Url::parse(text)))?;
            Value::Url((**text).into())
        },
    }
    "getScheme": "URL.() string", Flat { [Value::Url(url)] => parts(url, budget)?.scheme.to_ascii_lowercase() }
    "getHost": "URL.() string", Flat { [Value::Url(url)] => parts(url, budget)?.host.to_owned() }
    "getHostname": "URL.() string", Flat {
        [Value::Url(url)] => parts(url, budget)?.host_and_port().0.to_owned(),
    }
    "getPort": "URL.() string", Flat {
        [Value::Url(url)] => parts(url, budget)?.host_and_port().1.to_owned(),
    }
    "getEscapedPath": "URL.() string", Flat { [Value::Url(url)] => escaped(parts(url, budget)?.path) }
    "getQuery": "URL.() {string:[string]}", Flat { [Value::Url(url)] => query(parts(url, budget)?.query) }
}

fn address(text: &str) -> Outcome<IpAddr> {
    converted("IP", parse_ip(text).filter(|_| is_unambiguous(text)))
}

fn range(text: &str) -> Outcome<(IpAddr, u8)> {
    let is_strict =
        |(address, bits): (&str, &str)| is_unambiguous(address) && (bits == "0" || !bits.starts_with('0'));
    converted("CIDR", parse_cidr(text).filter(|_| text.split_once('/').is_some_and(is_strict)))
}

fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

fn masked(address: IpAddr, bits: u8) -> IpAddr {
    let mask = !u128::MAX.checked_shr(bits.into()).unwrap_or(0);
    match address {
        IpAddr::V4(address) => (address & Ipv4Addr::from_bits((mask >> 96) as u32)).into(),
        IpAddr::V6(address) => (address & Ipv6Addr::from_bits(mask)).into(),
    }
}

fn covers(start: IpAddr, bits: u8, address: IpAddr) -> bool {
    masked(start, bits) == masked(address, bits)
}

fn parts<'t>(url: &'t str, budget: &mut Budget) -> Outcome<Url<'t>> {
    budget.step(url.len() * 4)?;
    converted("URL", Url::parse(url))
}

/// The path as it was written if that is well escaped, and otherwise escaped afresh.
fn escaped(path: &str) -> String {
    if path.bytes().all(|byte| is_in(byte, "-_.~$&+,/:;=@!'()*[]%")) {
        return path.into();
    }
    let escape =
        |byte| if is_in(byte, "-_.~$&+,/:;=@") { char::from(byte).into() } else { format!("%{byte:02X}") };
    unescape(path).into_iter().flatten().map(escape).collect()
}

fn query<'a>(query: &str) -> Vec<(Value<'a>, Value<'a>)> {
    let decode = |text: &str| Some(String::from_utf8_lossy(&unescape(&text.replace('+', " "))?).into_owned());
    let mut values: BTreeMap<String, Vec<Value<'a>>> = BTreeMap::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        if let Some((key, value)) = decode(key).zip(decode(value)) {
            values.entry(key).or_default().push(value.into());
        }
    }
    values.into_iter().map(|(key, values)| (key.into(), values.into())).collect()
}
