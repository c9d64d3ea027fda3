//! Reads a server's answer to a range request, as RFC 9110 has it.

use std::io::{self, Read};
use std::time::{Duration, Instant, SystemTime};

use escarp_files::{Part, read_up_to};
use httpdate::parse_http_date;
use ureq::Body;
use ureq::http::{HeaderMap, Response};

use crate::PackFault;
use crate::pack::content_range::ContentRange;

/// A server that sends less than this in a timeout is given up on.
const LEAST_BYTES: usize = 4 << 10;

/// The body of a 206, which must be the `length` bytes from `offset` on, or as many of them as there are.
pub fn part(response: &mut Response<Body>, offset: u64, length: usize, timeout: Duration) -> Result<Part, PackFault> {
    let range = header(response.headers(), "Content-Range").and_then(ContentRange::parse);
    let range = range.filter(|it| it.first == offset).ok_or(PackFault::RangesIgnored)?;
    let bytes = body(response, length, timeout)?;
    match bytes.len() == range.length_for(length) {
        true => Ok(Part { bytes, size: range.size }),
        false => Err(PackFault::Network("the answer has the wrong length".into())),
    }
}

/// The body of a 200, which is the whole file. That will do if it is no longer than the `length` that was asked for.
pub fn whole(response: &mut Response<Body>, length: usize, timeout: Duration) -> Result<Vec<u8>, PackFault> {
    // Dropping the response closes the connection, with the body unread.
    if response.body().content_length().is_some_and(|size| size > length as u64) {
        return Err(PackFault::RangesIgnored);
    }
    Some(body(response, length, timeout)?).filter(|file| file.len() <= length).ok_or(PackFault::RangesIgnored)
}

/// How long the server asks to be left alone for, unless that is no time at all.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let asked = header(headers, "Retry-After")?;
    let until_date = || {
        // The server's clock may not agree with this one.
        let now = header(headers, "Date").and_then(|date| parse_http_date(date).ok()).unwrap_or_else(SystemTime::now);
        parse_http_date(asked).ok()?.duration_since(now).ok()
    };
    asked.parse().ok().map(Duration::from_secs).or_else(until_date).filter(|wait| !wait.is_zero())
}

pub fn fault(error: ureq::Error) -> PackFault {
    use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Rustls, Timeout, Tls, TooManyRedirects};
    PackFault::Network(match error {
        Timeout(_) => "it timed out".into(),
        Io(error) => error.to_string(),
        ConnectProxyFailed(_) | ConnectionFailed | HostNotFound | Rustls(_) | Tls(_) | TooManyRedirects => {
            error.to_string()
        }
        // The client's other messages may quote the URL.
        _ => "the answer, or the place it redirects to, is not valid".into(),
    })
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Asking for a byte too many finds the body's end, which returns the connection to the pool.
fn body(response: &mut Response<Body>, length: usize, timeout: Duration) -> Result<Vec<u8>, PackFault> {
    let reader = KeepingPace { body: response.body_mut().as_reader(), timeout, since: Instant::now(), bytes: 0 };
    read_up_to(reader, length + 1).map_err(|error| fault(error.into()))
}

/// Fails if the body only drips, which a limit on silence never catches.
struct KeepingPace<R> {
    body: R,
    timeout: Duration,
    since: Instant,
    bytes: usize,
}

impl<R: Read> Read for KeepingPace<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.body.read(buffer)?;
        self.bytes += count;
        if self.bytes >= LEAST_BYTES {
            (self.since, self.bytes) = (Instant::now(), 0);
        } else if count > 0 && self.since.elapsed() > self.timeout {
            return Err(io::Error::other("the answer came too slowly"));
        }
        Ok(count)
    }
}
