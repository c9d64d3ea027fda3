//! A web server on loopback that answers as a test tells it to.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// All its lines.
    pub head: String,
    /// How many came before it.
    pub number: usize,
    pub arrived: Instant,
}

impl Request {
    /// A 206 for the range of `file` that it asks for, with `size` for the size.
    pub fn part_of(&self, file: &[u8], size: impl std::fmt::Display) -> Vec<u8> {
        let range = self.head.lines().find_map(|line| line.strip_prefix("range: bytes=")).unwrap();
        let (first, last) = range.split_once('-').unwrap();
        let (first, last) = (first.parse::<usize>().unwrap(), last.parse::<usize>().unwrap().min(file.len() - 1));
        answer(206, &format!("Content-Range: bytes {first}-{last}/{size}\r\n"), &file[first..=last])
    }
}

pub fn answer(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status} Status\r\n{headers}Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

pub struct Scripted {
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Scripted {
    pub fn answering(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::start(move |request, mut connection| connection.write_all(&answer(request)))
    }

    pub fn start(reply: impl Fn(&Request, &TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let log = requests.clone();
        let port = listen(move |connection| {
            let mut lines = BufReader::new(&connection).lines().map_while(Result::ok);
            loop {
                let head = lines.by_ref().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let Some(path) = head.split(' ').nth(1).map(String::from) else { return Ok(()) };
                let mut log = log.lock().unwrap();
                let request = Request { path, head, number: log.len(), arrived: Instant::now() };
                log.push(request.clone());
                drop(log);
                reply(&request, &connection)?;
            }
        });
        Self { port, requests }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/world", self.port)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// Serves each connection to the port that it returns on a thread of its own.
pub fn listen(serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> u16 {
    let (listener, serve) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), Arc::new(serve));
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for (connection, serve) in listener.incoming().flatten().zip(std::iter::repeat(serve)) {
            std::thread::spawn(move || serve(connection));
        }
    });
    port
}
