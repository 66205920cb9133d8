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

#[cfg(test)]
mod tests {
    use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::is_public;

    #[test]
    fn only_public_addresses_are_public() {
        let closed = "0.0.0.0 10.1.2.3 100.64.0.0 100.127.255.255 127.9.9.9 169.254.0.1 172.16.0.0 172.31.255.255 192.0.0.8 \
                      192.168.1.1 198.19.0.1 203.0.113.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:0:10.0.0.1 fc00::1 \
                      fd12::1 fe80::1 fec0::1 ff02::1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2600::5efe:10.0.0.1";
        let open =
            "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2600::1";
        for (addresses, expected) in [(closed, false), (open, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn an_ipv4_address_is_judged_alike_in_every_wrapping(bits: u32) {
            let address = Ipv4Addr::from(bits);
            let wide = u128::from(bits);
            let verdict = is_public(address.into());
            prop_assert!(!verdict || !(address.is_private() || address.is_loopback() || address.is_link_local()));
            for wrapped in [0xffff << 32 | wide, 0x64_ff9b << 96 | wide, 0x2002 << 112 | wide << 80 | 1] {
                prop_assert_eq!(is_public(IpAddr::V6(Ipv6Addr::from(wrapped))), verdict);
            }
        }
    }
}
