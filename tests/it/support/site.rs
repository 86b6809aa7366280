//! A loopback site whose pages a test can change between runs.
//!
//! Any URL takes `?delay=MS` or `?delay=MIN-MAX`, `?status=N`, `?to=URL` (a redirect) and
//! `?hold` (the body is sent and the reply never ends). `/hang` never answers.

use axum::{
    body::{Body, Bytes},
    extract::{Request, State},
    http::{HeaderMap, Response},
};
use futures_util::{StreamExt, stream};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

type Handler = Arc<dyn Fn(&HeaderMap) -> Response<Body> + Send + Sync>;

#[derive(Default)]
struct Shared {
    routes: HashMap<String, Handler>,
    requests: Vec<(String, HeaderMap)>,
}

pub struct Site {
    /// Such as `http://127.0.0.1:4711`, with no last slash.
    pub url: String,
    shared: Arc<Mutex<Shared>>,
    runtime: Option<tokio::runtime::Runtime>,
}

impl Site {
    pub fn start() -> Self {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::new(Mutex::new(Shared::default()));
        let app = axum::Router::new().fallback(answer).with_state(shared.clone());
        runtime.spawn(async { axum::serve(listener, app).await });
        Self { url, shared, runtime: Some(runtime) }
    }

    /// Serves `body` at `path`, as HTML unless the extension says otherwise.
    pub fn put(&self, path: &str, body: impl Into<Vec<u8>>) -> &Self {
        let kind = match mime_guess::from_path(path).first_raw().unwrap_or("text/html") {
            "text/html" => "text/html; charset=utf-8",
            other => other,
        };
        let body = Bytes::from(body.into());
        self.handle(path, move |_| {
            Response::builder().header("content-type", kind).body(body.clone().into()).unwrap()
        })
    }

    pub fn handle(
        &self,
        path: &str,
        handler: impl Fn(&HeaderMap) -> Response<Body> + Send + Sync + 'static,
    ) -> &Self {
        self.shared.lock().unwrap().routes.insert(path.to_owned(), Arc::new(handler));
        self
    }

    /// The decoded path and the headers of each request so far.
    pub fn requests(&self) -> Vec<(String, HeaderMap)> {
        self.shared.lock().unwrap().requests.clone()
    }

    pub fn hits(&self, path: &str) -> usize {
        self.requests().iter().filter(|(asked, _)| asked == path).count()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_timeout(Duration::from_secs(1));
    }
}

async fn answer(State(shared): State<Arc<Mutex<Shared>>>, request: Request) -> Response<Body> {
    let (request, _) = request.into_parts();
    let path = percent_encoding::percent_decode_str(request.uri.path()).decode_utf8_lossy();
    let query: HashMap<_, _> =
        url::form_urlencoded::parse(request.uri.query().unwrap_or("").as_bytes()).collect();
    let handler = {
        let mut shared = shared.lock().unwrap();
        shared.requests.push((path.to_string(), request.headers.clone()));
        shared.routes.get(&*path).cloned()
    };
    if path == "/hang" {
        std::future::pending::<()>().await;
    }
    if let Some(delay) = query.get("delay") {
        let (least, most) = delay.split_once('-').unwrap_or((delay, delay));
        let wait = rand::random_range(least.parse::<u64>().unwrap()..=most.parse().unwrap());
        tokio::time::sleep(Duration::from_millis(wait)).await;
    }
    let mut response = match (query.get("to"), handler) {
        (Some(to), _) => {
            Response::builder().status(302).header("location", &**to).body(Body::empty())
        }
        (None, Some(handler)) => Ok(handler(&request.headers)),
        (None, None) => Response::builder().status(404).body("Not found".into()),
    }
    .unwrap();
    if let Some(status) = query.get("status") {
        *response.status_mut() = status.parse().unwrap();
    }
    if query.contains_key("hold") {
        return response
            .map(|body| Body::from_stream(body.into_data_stream().chain(stream::pending())));
    }
    response
}
