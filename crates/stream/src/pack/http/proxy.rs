//! Chooses the proxy that the environment or the system names. One that cannot be used is an error, never passed over.

use std::net::IpAddr;

use ureq::http::Uri;
use ureq::{Proxy, ProxyBuilder, ProxyProtocol};

use crate::PackFault;

/// Each is a URL, or the `host:port` of an HTTP proxy.
#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    pub http: Option<String>,
    pub https: Option<String>,
    pub all: Option<String>,
    /// Hosts to reach directly. They may begin or end with `*`.
    pub exceptions: Vec<String>,
    /// Whether a script chooses the proxy.
    pub has_script: bool,
}

/// The proxy for `url`, and for wherever that redirects to.
pub fn for_url(url: &Uri) -> Result<Option<Proxy>, PackFault> {
    let settings = Settings::of_environment();
    #[cfg(any(target_os = "macos", windows))]
    let settings = match super::system_proxy::read().filter(|_| settings.address_for(url).is_none()) {
        Some(system) => Settings { exceptions: [settings.exceptions, system.exceptions].concat(), ..system },
        None => settings,
    };
    settings.proxy_for(url)
}

impl Settings {
    fn of_environment() -> Self {
        let variable = |name: &str| {
            let values = [name.into(), name.to_uppercase()].into_iter().filter_map(std::env::var_os);
            values.map(|value| value.to_string_lossy().trim().to_owned()).find(|value| !value.is_empty())
        };
        let hosts = variable("no_proxy").unwrap_or_default();
        // As for curl, a domain takes in all that are under it.
        let exceptions = hosts.split([',', ' ']).filter(|host| !host.is_empty());
        Self {
            http: variable("http_proxy"),
            https: variable("https_proxy"),
            all: variable("all_proxy"),
            exceptions: exceptions.flat_map(|host| [host.into(), format!(".{host}")]).collect(),
            has_script: false,
        }
    }

    /// The other scheme's will do, since a redirect may change the scheme.
    fn address_for(&self, url: &Uri) -> Option<&str> {
        let (own, other) =
            if url.scheme_str() == Some("https") { (&self.https, &self.http) } else { (&self.http, &self.https) };
        [own, &self.all, other].into_iter().find_map(Option::as_deref)
    }

    fn proxy_for(&self, url: &Uri) -> Result<Option<Proxy>, PackFault> {
        let why = match self.address_for(url).map(|address| self.parse(address, url)) {
            None if !self.has_script => return Ok(None),
            Some(Ok(proxy)) => return Ok(Some(proxy)),
            None => "a script chooses the system's proxy; set HTTPS_PROXY, or NO_PROXY=* for none",
            Some(Err(_)) => "the proxy that is set is not an http, https, socks4 or socks5 address",
        };
        let is_excepted = self.with_exceptions(ProxyProtocol::Http, url).build().is_ok_and(|it| it.is_no_proxy(url));
        if is_excepted { Ok(None) } else { Err(PackFault::Proxy(why)) }
    }

    /// ureq takes an address only from its parser, and exceptions only from its builder.
    fn parse(&self, address: &str, url: &Uri) -> Result<Proxy, ureq::Error> {
        let parsed = Proxy::new(address)?;
        let proxy = self.with_exceptions(parsed.protocol(), url).host(parsed.host()).port(parsed.port());
        match parsed.username() {
            Some(name) => proxy.username(name).password(parsed.password().unwrap_or_default()).build(),
            None => proxy.build(),
        }
    }

    /// Loopback is always among them.
    fn with_exceptions(&self, protocol: ProxyProtocol, url: &Uri) -> ProxyBuilder {
        let is_loopback = |host: &&str| host.trim_matches(['[', ']']).parse().is_ok_and(|it: IpAddr| it.is_loopback());
        let local = ["localhost", "127.0.0.1", "::1"].into_iter().chain(url.host().filter(is_loopback));
        local.chain(self.exceptions.iter().map(String::as_str)).fold(Proxy::builder(protocol), ProxyBuilder::no_proxy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_an_error_except_for_hosts_that_need_no_proxy() {
        let settings = Settings { has_script: true, exceptions: vec!["*.lan".into()], ..Settings::default() };
        let proxy = |url| settings.proxy_for(&Uri::from_static(url));
        assert!(matches!(proxy("https://example.com/a"), Err(PackFault::Proxy(why)) if why.contains("HTTPS_PROXY")));
        assert!(matches!(["http://nas.lan/a", "http://[::1]/a"].map(proxy), [Ok(None), Ok(None)]));
    }
}
