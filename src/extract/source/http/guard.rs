//! The SSRF guard: tells public addresses from private ones. Each name is resolved once and pinned, which
//! prevents DNS rebinding.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Mutex;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::base::sync::Locked;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Network {
    Public,
    Private,
    Loopback,
}

/// The resolver of the HTTP client, which connects only to addresses that were classified here.
#[derive(Default)]
pub struct Guard {
    /// Empty for a name that did not resolve: only a proxy can reach that one.
    pinned: Mutex<HashMap<String, Vec<IpAddr>>>,
}

impl Guard {
    pub fn network(&self, url: &Url) -> Network {
        match url.host() {
            Some(Host::Ipv4(address)) => network(address.into()),
            Some(Host::Ipv6(address)) => network(address.into()),
            Some(Host::Domain(name)) => {
                self.pin(name, look_up).first().map_or(Network::Public, |&address| network(address))
            }
            None => Network::Private,
        }
    }

    fn pin(&self, name: &str, look_up: impl FnOnce(&str) -> Vec<IpAddr>) -> Vec<IpAddr> {
        if let Some(addresses) = self.pinned.locked().get(name) {
            return addresses.clone();
        }
        let mut addresses = look_up(name);
        // A name with any public address is public, and its other addresses are never used.
        let widest = addresses.iter().map(|&address| network(address)).min();
        addresses.retain(|&address| Some(network(address)) == widest);
        self.pinned.locked().entry(name.to_owned()).or_insert(addresses).clone()
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let addresses = self.pin(name.as_str(), look_up);
        Box::pin(async move {
            if addresses.is_empty() {
                return Err(format!("the name {} does not resolve", name.as_str()).into());
            }
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}

/// Tries three times, because the result is pinned for the whole run.
fn look_up(name: &str) -> Vec<IpAddr> {
    let addresses = (0..3).find_map(|_| (name, 0).to_socket_addrs().ok());
    addresses.into_iter().flatten().map(|address| address.ip()).collect()
}

/// Classifies by IANA's registries of special-purpose addresses.
fn network(address: IpAddr) -> Network {
    match address.to_canonical() {
        address if address.is_loopback() => Network::Loopback,
        IpAddr::V4(address) if is_public_v4(address) => Network::Public,
        IpAddr::V6(address) if is_public_v6(address) => Network::Public,
        _ => Network::Private,
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_reserved = matches!(
        address.octets(),
        [0 | 127 | 224..=255, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    !(is_reserved || address.is_private() || address.is_link_local() || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // NAT64 and 6to4 carry an IPv4 address.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => carried(high, low),
        [0x2001, 0..0x200 | 0xdb8, ..] => false,
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_private_address_is_private() {
        let hosts = "10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 0x7f.1 2130706433 017700000001 224.0.0.1 [::1] [::] \
            [fe80::1] [fd00::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:7f00:1::] [2001::1]";
        for host in hosts.split(' ') {
            let url = Url::parse(&format!("http://{host}/")).unwrap();
            assert_ne!(Guard::default().network(&url), Network::Public, "{host}");
        }
        for address in ["93.184.215.14", "172.32.0.1", "2606:2800::1", "64:ff9b::5db8:d70e"] {
            assert_eq!(network(address.parse().unwrap()), Network::Public, "{address}");
        }
    }

    #[test]
    fn a_name_keeps_its_first_public_answer() {
        let (guard, public, private) =
            (Guard::default(), "93.184.215.14".parse().unwrap(), "10.0.0.1".parse().unwrap());
        assert_eq!(guard.pin("shop.test", |_| vec![private, public]), [public]);
        assert_eq!(guard.pin("shop.test", |_| vec![private]), [public]);
    }
}
