//! Reads the proxy settings of Windows and macOS. Other systems keep theirs in the environment.

use super::proxy::Settings;

#[cfg(target_os = "macos")]
pub fn read() -> Option<Settings> {
    use system_configuration::core_foundation::number::CFNumber;
    use system_configuration::core_foundation::string::CFString;
    use system_configuration::dynamic_store::SCDynamicStoreBuilder;

    let proxies = SCDynamicStoreBuilder::new("escarp").build()?.get_proxies()?;
    let value = |key: String| proxies.find(CFString::new(&key));
    let number = |key| value(key)?.downcast::<CFNumber>()?.to_i32();
    let is_on = |kind: &str| number(format!("{kind}Enable")) == Some(1);
    let address = |kind: &str, scheme: &str| {
        let host = value(format!("{kind}Proxy")).filter(|_| is_on(kind))?.downcast::<CFString>()?;
        let port = number(format!("{kind}Port")).map(|port| format!(":{port}")).unwrap_or_default();
        Some(format!("{scheme}://{host}{port}"))
    };
    Some(Settings {
        http: address("HTTP", "http"),
        https: address("HTTPS", "http"),
        all: address("SOCKS", "socks5h"),
        // Their list can be read only with `unsafe`.
        exceptions: Vec::new(),
        has_script: is_on("ProxyAutoConfig"),
    })
}

#[cfg(windows)]
pub fn read() -> Option<Settings> {
    let key =
        windows_registry::CURRENT_USER.open(r"Software\Microsoft\Windows\CurrentVersion\Internet Settings").ok()?;
    let text = |name| key.get_string(name).unwrap_or_default();
    let servers = if key.get_u32("ProxyEnable").is_ok_and(|on| on != 0) { text("ProxyServer") } else { String::new() };
    Some(Settings { has_script: !text("AutoConfigURL").is_empty(), ..of_windows(&servers, &text("ProxyOverride")) })
}

/// `servers` is one address for every scheme, or a list such as `http=a:80;socks=b:1080`.
#[cfg(any(windows, test))]
fn of_windows(servers: &str, exceptions: &str) -> Settings {
    let items = |list: &str| list.split([';', ' ']).filter(|it| !it.is_empty()).map(String::from).collect::<Vec<_>>();
    let servers = items(servers);
    let address = |prefix: &str| servers.iter().find_map(|server| server.strip_prefix(prefix)).map(String::from);
    // Windows itself speaks only version 4.
    let socks = address("socks=").map(|it| if it.contains("://") { it } else { format!("socks4://{it}") });
    Settings {
        http: address("http="),
        https: address("https="),
        all: servers.iter().find(|server| !server.contains('=')).cloned().or(socks),
        exceptions: items(exceptions),
        has_script: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_one_proxy_or_one_for_each_scheme() {
        let addresses = |servers| {
            let Settings { http, https, all, .. } = of_windows(servers, "");
            [http, https, all].map(Option::unwrap_or_default)
        };
        assert_eq!(addresses("a:80"), ["", "", "a:80"]);
        assert_eq!(addresses("ftp=f:1;https=b:2;http=a:1;socks=c:3"), ["a:1", "b:2", "socks4://c:3"]);
        let exceptions = vec!["*.lan".into(), "10.*".into()];
        assert_eq!(of_windows("", "*.lan; 10.*"), Settings { exceptions, ..Settings::default() });
    }
}
