//! Guessing what a port speaks.

/// What a container port speaks. Where hints disagree, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protocol {
    /// Any stream of bytes.
    Tcp,
    /// HTTP/1.1, with WebSockets.
    Http,
    /// HTTP/2.
    Http2,
    /// gRPC.
    Grpc,
}

impl Protocol {
    /// Every protocol.
    pub const ALL: [Self; 4] = [Self::Http, Self::Http2, Self::Grpc, Self::Tcp];

    /// The protocol's name in a resource.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tcp => "tcp",
            Self::Http => "http",
            Self::Http2 => "http2",
            Self::Grpc => "grpc",
        }
    }

    /// What a port's name, such as `http-metrics`, begins with.
    pub(super) fn from_name(name: &str) -> Option<Self> {
        match name.split(['-', '_', '.']).next()? {
            "tcp" => Some(Self::Tcp),
            "http" | "https" | "ws" | "wss" => Some(Self::Http),
            "http2" | "h2" | "h2c" => Some(Self::Http2),
            "grpc" | "grpcweb" => Some(Self::Grpc),
            _ => None,
        }
    }

    /// What an `appProtocol`, such as `kubernetes.io/h2c`, mentions.
    pub(super) fn from_app_protocol(text: &str) -> Option<Self> {
        let is_separator = |c: char| c.is_whitespace() || "/,|".contains(c);
        text.to_lowercase().split(is_separator).filter_map(Self::from_name).max()
    }

    /// What is usually served on a port.
    pub(super) fn from_number(number: i64) -> Option<Self> {
        match number {
            80 | 81 | 443 | 3000..=3002 | 8000 | 8008 | 8080 | 8081 | 8088 | 8443 | 9090 => Some(Self::Http),
            6565 | 50051..=50055 => Some(Self::Grpc),
            _ => None,
        }
    }
}
