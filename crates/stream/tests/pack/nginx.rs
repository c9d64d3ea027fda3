//! A real web server on loopback. Other crates' tests include this file by its path; it needs `tempfile`.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Serves the files in [`Nginx::root`] until it is dropped.
///
/// `/whole/NAME` serves the same files but ignores ranges, `/moved/NAME` redirects to them, and `/busy/NAME` is 503.
pub struct Nginx {
    folder: TempDir,
    port: u16,
    process: Option<Child>,
}

impl Nginx {
    /// Starts on a free port.
    pub fn start() -> Self {
        Self::start_in(tempfile::tempdir().unwrap())
    }

    /// The same for HTTPS, with a certificate that it has signed itself.
    pub fn start_with_tls() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out certificate.pem \
            -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        let made = Command::new("openssl").args(request.split(' ')).current_dir(&folder).output();
        assert!(made.expect("this test needs openssl; run scripts/setup").status.success());
        Self::start_in(folder)
    }

    fn start_in(folder: TempDir) -> Self {
        let mut server = Self { folder, port: 0, process: None };
        std::fs::create_dir(server.root()).unwrap();
        // Something else may take the port between finding it and using it.
        let started = (0..5).any(|_| {
            server.port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
            server.launch()
        });
        assert!(started, "nginx did not start: {}", server.read("error.log"));
        server
    }

    /// The folder that it serves.
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("root")
    }

    /// The file of its certificate, which exists if it serves HTTPS.
    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("certificate.pem")
    }

    /// The address of a file in that folder.
    pub fn url(&self, name: &str) -> String {
        let scheme = if self.certificate().exists() { "https" } else { "http" };
        format!("{scheme}://127.0.0.1:{}/{name}", self.port)
    }

    /// Kills it, which breaks every connection.
    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    /// Starts it again, at the same address.
    pub fn resume(&mut self) {
        assert!(self.launch(), "nginx did not start again: {}", self.read("error.log"));
    }

    /// The connection number, status and bytes sent for each request, once at least `count` have finished.
    pub fn requests(&self, count: usize) -> Vec<[u64; 3]> {
        wait_until(|| self.read("access.log").matches('\n').count() >= count);
        let fields = |line: &str| line.split(' ').map(|field| field.parse().unwrap()).collect::<Vec<_>>();
        self.read("access.log").lines().map(|line| fields(line).try_into().unwrap()).collect()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    fn launch(&mut self) -> bool {
        self.stop();
        let (folder, port) = (self.folder.path(), self.port);
        let tls = "ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem";
        let tls = if self.certificate().exists() { tls } else { "" };
        // With no master process it keeps the test's user, and leaves no workers behind.
        let config = format!(
            r#"daemon off; master_process off; pid nginx.pid; error_log error.log;
            events {{}}
            http {{
                log_format short '$connection $status $body_bytes_sent'; access_log access.log short;
                client_body_temp_path scratch; proxy_temp_path scratch; fastcgi_temp_path scratch;
                uwsgi_temp_path scratch; scgi_temp_path scratch;
                server {{
                    listen 127.0.0.1:{port} {tls}; root root;
                    location /whole/ {{ alias root/; max_ranges 0; }}
                    location /moved/ {{ rewrite ^/moved(.*)$ $1 redirect; }}
                    location /busy/ {{ return 503; }}
                }}
            }}"#
        );
        std::fs::write(folder.join("nginx.conf"), config).unwrap();
        let pid_file = folder.join("nginx.pid");
        let _ = std::fs::remove_file(&pid_file);
        // Debian puts it outside an ordinary user's PATH.
        let program = if Path::new("/usr/sbin/nginx").exists() { "/usr/sbin/nginx" } else { "nginx" };
        let mut command = Command::new(program);
        command.arg("-p").arg(folder).args(["-c", "nginx.conf", "-e", "error.log"]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = self.process.insert(command.spawn().expect("these tests need nginx; run scripts/setup"));
        // It writes the file once it is listening.
        wait_until(|| pid_file.exists() || process.try_wait().unwrap().is_some());
        pid_file.exists()
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.stop();
    }
}

fn wait_until(mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < Duration::from_secs(60), "nginx is not answering");
        std::thread::sleep(Duration::from_millis(5));
    }
}
