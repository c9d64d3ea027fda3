//! One call of a browser's `fetch`, in a page or a worker.

use std::time::Duration;

use js_sys::{Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache, RequestInit,
    RequestMode, Response,
};

/// How long a server may be silent. It includes any wait for one of the browser's few connections.
const TIMEOUT: Duration = Duration::from_secs(30);

#[wasm_bindgen]
extern "C" {
    fn fetch(url: &str, init: &RequestInit) -> Promise;
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: f64) -> f64;
    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(timer: f64);
}

pub async fn sleep(pause: Duration) {
    _ = JsFuture::from(Promise::new(&mut |wake, _| _ = set_timeout(&wake, pause.as_millis() as f64))).await;
}

/// A request that came to nothing. Browsers keep the cause from scripts.
pub enum Failure {
    TimedOut,
    Other,
}

/// An answer whose headers have come. Dropping it abandons the rest.
pub struct Answer {
    response: Response,
    controller: AbortController,
}

impl Answer {
    pub async fn to_range(url: &str, offset: u64, length: usize) -> Result<Self, Failure> {
        let (init, headers) = (RequestInit::new(), Headers::new().map_err(|_| Failure::Other)?);
        let range = format!("bytes={offset}-{}", offset.saturating_add(length.max(1) as u64 - 1));
        headers.set("Range", &range).map_err(|_| Failure::Other)?;
        init.set_headers(&headers);
        Self::to(url, &init).await
    }

    pub async fn to_head(url: &str, mode: RequestMode) -> Result<Self, Failure> {
        let init = RequestInit::new();
        init.set_method("HEAD");
        init.set_mode(mode);
        Self::to(url, &init).await
    }

    async fn to(url: &str, init: &RequestInit) -> Result<Self, Failure> {
        let controller = AbortController::new().map_err(|_| Failure::Other)?;
        init.set_signal(Some(&controller.signal()));
        // A cache makes the ranges of one file queue for it, and may mix those of an old pack with a new one's.
        init.set_cache(RequestCache::NoStore);
        let response = in_time(fetch(url, init), &controller).await?.unchecked_into();
        Ok(Self { response, controller })
    }

    pub fn status(&self) -> u16 {
        self.response.status()
    }

    /// From another origin, only those that its server exposes can be seen.
    pub fn header(&self, name: &str) -> Option<String> {
        self.response.headers().get(name).ok()?
    }

    pub fn is_cross_origin(&self) -> bool {
        self.response.type_() != web_sys::ResponseType::Basic
    }

    pub fn is_compressed(&self) -> bool {
        self.header("Content-Encoding").is_some_and(|coding| !coding.eq_ignore_ascii_case("identity"))
    }

    /// `None` if there are more than `most` bytes.
    pub async fn body(&self, most: usize) -> Result<Option<Vec<u8>>, Failure> {
        let Some(stream) = self.response.body() else { return Ok(Some(Vec::new())) };
        let (reader, mut bytes) = (stream.get_reader().unchecked_into::<ReadableStreamDefaultReader>(), Vec::new());
        while bytes.len() <= most {
            let chunk: ReadableStreamReadResult = in_time(reader.read(), &self.controller).await?.unchecked_into();
            if chunk.get_done() == Some(true) {
                return Ok(Some(bytes));
            }
            bytes.append(&mut chunk.get_value().unchecked_into::<Uint8Array>().to_vec());
        }
        Ok(None)
    }
}

impl Drop for Answer {
    fn drop(&mut self) {
        self.controller.abort();
    }
}

async fn in_time(promise: Promise, controller: &AbortController) -> Result<JsValue, Failure> {
    let aborted = controller.clone();
    let abort = Closure::<dyn Fn()>::new(move || aborted.abort());
    let timer = set_timeout(abort.as_ref().unchecked_ref(), TIMEOUT.as_millis() as f64);
    let outcome = JsFuture::from(promise).await;
    clear_timeout(timer);
    outcome.map_err(|_| if controller.signal().aborted() { Failure::TimedOut } else { Failure::Other })
}
