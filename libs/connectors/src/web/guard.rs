//! Which addresses `fetch_url` may reach.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::LazyLock;

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::Fault;

/// From IANA's special-purpose registries. IPv6 outside `2000::/3` needs no entry.
static SPECIAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let blocks = [
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",
        "127.0.0.0/8",
        // Azure's platform address, which only looks public.
        "168.63.129.16/32",
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",
        // Teredo is in here.
        "2001::/23",
        "2001:db8::/32",
        "3fff::/20",
    ];
    blocks.iter().map(|block| block.parse().expect("a constant")).collect()
});

/// Whether an address is on the public internet. One that carries an IPv4 address is judged by that.
pub fn is_public(address: IpAddr) -> bool {
    let carried = |high: u16, low: u16| is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    let is_ordinary = !SPECIAL.iter().any(|block| block.contains(&address));
    let IpAddr::V6(address) = address else { return is_ordinary };
    match address.segments() {
        // IPv4-mapped, NAT64 and 6to4.
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            carried(high, low)
        }
        // ISATAP.
        [0x2000..=0x3fff, _, _, _, 0 | 0x200, 0x5efe, high, low] => is_ordinary && carried(high, low),
        [first, ..] => is_ordinary && (0x2000..=0x3fff).contains(&first),
    }
}

pub fn refusal(host: &str) -> String {
    format!("{host} is not a public address, and `allow_hosts` in [web] does not list it")
}

/// The addresses of a name, if they are all public.
pub async fn public_addresses(name: &str) -> Result<Vec<SocketAddr>, String> {
    let found = tokio::net::lookup_host((name, 0)).await.map_err(|error| error.to_string())?;
    let found: Vec<SocketAddr> = found.collect();
    if found.iter().all(|address| is_public(address.ip())) { Ok(found) } else { Err(refusal(name)) }
}

/// The connection uses the very addresses that were checked, so a name cannot change its answer in between.
pub struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move { Ok(Box::new(public_addresses(name.as_str()).await?.into_iter()) as Addrs) })
    }
}

/// An entry of `allow_hosts`.
pub struct Allowed {
    host: Host,
    port: Option<u16>,
    is_for_subdomains: bool,
}

impl Allowed {
    pub fn parse(written: &str) -> Result<Self, Fault> {
        let rest = written.trim().trim_start_matches("*.");
        let with_port =
            rest.rsplit_once(':').and_then(|(host, port)| Some((Host::parse(host).ok()?, port.parse().ok()?)));
        let (host, port) =
            with_port.map_or_else(|| (Host::parse(rest).ok(), None), |(host, port)| (Some(host), Some(port)));
        let host = host.filter(|_| !rest.contains('*')).ok_or_else(|| {
            let hint = "write a host, such as \"wiki.internal\", \"*.internal\", \"10.0.0.5:8080\" or \"[::1]\"";
            Fault::new(format!("`allow_hosts` cannot hold {written:?}"), hint)
        })?;
        Ok(Self { host, port, is_for_subdomains: rest != written.trim() })
    }

    pub fn covers(&self, url: &Url) -> bool {
        let is_host = match (url.host(), self.is_for_subdomains) {
            (Some(Host::Domain(name)), true) => name.ends_with(&format!(".{}", self.host)),
            (Some(host), false) => host == self.host,
            _ => false,
        };
        is_host && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}
