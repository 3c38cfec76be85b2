//! HTTP on the loopback interface, for those who know the token.
//!
//! A request to `/TOKEN/ask` is a line of JSON, followed by any dropped files. So is the answer, followed by any content.

use std::io::{BufRead, BufReader, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Method, Response};

use super::session::{Answer, Request, Session};
use super::upload::{Files, read_upload};
use crate::cli::output::Failure;
use crate::{Progress, Stage};

const PAGE: &str = include_str!("../../../viewer/dist/studio.html");
/// Room for a stroke of some 50,000 points.
const MOST_REQUEST_BYTES: u64 = 4 << 20;
const HEADERS: [(&str, &str); 4] = [
    ("Cache-Control", "no-store"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src blob: data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
];

type Reply = Response<std::io::Cursor<Vec<u8>>>;
type Job = (Request, Files, Sender<Answer>);

pub struct Server {
    http: tiny_http::Server,
    door: Arc<Door>,
}

/// What each request's thread knows.
struct Door {
    port: u16,
    token: String,
    /// Leads to the page once. Other users can read the arguments of the program that opens the browser.
    ticket: String,
    is_ticket_used: AtomicBool,
    stage: Mutex<Option<Stage>>,
}

impl Server {
    /// Port 0 is any free one.
    pub fn listen(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Failure::new(
                format!("cannot listen on port {port}: {error}"),
                "give another with --port, or leave that out",
            )
        })?;
        // Connections inherit this. Without it, the end of each answer waits 40 ms for the browser's acknowledgement.
        #[cfg(unix)]
        std::net::TcpStream::from(std::os::fd::OwnedFd::from(listener.try_clone()?)).set_nodelay(true)?;
        let port = listener.local_addr()?.port();
        let (is_ticket_used, stage) = Default::default();
        let door = Arc::new(Door { port, token: secret()?, ticket: secret()?, is_ticket_used, stage });
        Ok(Self { http: tiny_http::Server::from_listener(listener, None).map_err(|error| anyhow!(error))?, door })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.door.port, self.door.token)
    }

    /// An address that works once.
    pub fn ticket(&self) -> String {
        format!("http://127.0.0.1:{}/{}", self.door.port, self.door.ticket)
    }

    pub fn progress(&self) -> Progress {
        let door = self.door.clone();
        Progress::new(move |stage| door.set_stage(Some(stage)))
    }

    /// The work is done on the calling thread, which belongs to the thread pool, one request after the other.
    pub fn serve(self, mut session: Session) {
        let ((jobs, queue), door) = (channel::<Job>(), self.door.clone());
        std::thread::spawn(move || {
            for mut request in self.http.incoming_requests() {
                let (door, jobs) = (self.door.clone(), jobs.clone());
                // If the page has gone or no thread is left, there is nobody to tell.
                let _ = std::thread::Builder::new().spawn(move || {
                    let reply = door.reply(&mut request, &jobs);
                    request.respond(HEADERS.iter().fold(reply, |reply, (name, value)| with_header(reply, name, value)))
                });
            }
        });
        for (request, files, answers) in queue {
            // A bug in one step must not cost the user all the work before it.
            let answer = catch_unwind(AssertUnwindSafe(|| session.answer(request, files))).unwrap_or_else(|_| {
                Answer::refusal(&Failure::new(
                    "autorig has a bug here",
                    "please report it, with what the terminal says",
                ))
            });
            door.set_stage(None);
            let _ = answers.send(answer);
        }
    }
}

fn secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot get random numbers for the token: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Hashes compare in constant time, so the time of a refusal tells nothing.
fn is_secret(given: &str, secret: &str) -> bool {
    blake3::hash(given.as_bytes()) == blake3::hash(secret.as_bytes())
}

impl Door {
    fn set_stage(&self, stage: Option<Stage>) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = stage;
    }

    /// Another site could reach this port under a name of its own, or send requests from its own page.
    fn is_from_own_page(&self, request: &tiny_http::Request) -> bool {
        let values = |name: &'static str| -> Vec<&str> {
            request.headers().iter().filter(|own| own.field.equiv(name)).map(|own| own.value.as_str()).collect()
        };
        let [host] = values("Host")[..] else { return false };
        // A browser leaves HTTP's own port out.
        let name = host.strip_suffix(&format!(":{}", self.port)).or((self.port == 80).then_some(host));
        matches!(name, Some("127.0.0.1" | "localhost"))
            && values("Origin").iter().all(|origin| origin.strip_prefix("http://") == Some(host))
    }

    fn reply(&self, request: &mut tiny_http::Request, jobs: &Sender<Job>) -> Reply {
        if !self.is_from_own_page(request) {
            return text(403, "The studio answers only its own page.");
        }
        let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/').to_owned();
        let (key, route) = path.split_once('/').map_or((path.as_str(), None), |(key, route)| (key, Some(route)));
        let has_ticket = is_secret(key, &self.ticket) && !self.is_ticket_used.swap(true, Ordering::Relaxed);
        if !has_ticket && !is_secret(key, &self.token) {
            return text(403, "Open the address that `autorig studio` has printed in the terminal.");
        }
        match (request.method(), route.filter(|_| !has_ticket)) {
            (Method::Get, None) => with_header(text(303, ""), "Location", &format!("/{}/", self.token)),
            (Method::Get, Some("")) => {
                with_header(Response::from_data(PAGE), "Content-Type", "text/html; charset=utf-8")
            }
            (Method::Get, Some("progress")) => {
                let stage = *self.stage.lock().unwrap_or_else(PoisonError::into_inner);
                text(200, &stage.map(|stage| format!("{stage:?}")).unwrap_or_default())
            }
            (Method::Post, Some("ask")) => {
                let answer =
                    ask(request.as_reader(), jobs).unwrap_or_else(|error| Answer::refusal(&Failure::of(&error)));
                let body = [format!("{}\n", answer.summary).into_bytes(), answer.content].concat();
                let reply = Response::from_data(body).with_chunked_threshold(usize::MAX);
                with_header(reply, "Content-Type", "application/octet-stream")
            }
            _ => text(404, "The studio has no such page."),
        }
    }
}

fn ask(body: impl Read, jobs: &Sender<Job>) -> Result<Answer> {
    let (mut body, mut line) = (BufReader::new(body), Vec::new());
    body.by_ref().take(MOST_REQUEST_BYTES).read_until(b'\n', &mut line)?;
    let request: Request = serde_json::from_slice(&line)
        .map_err(|error| Failure::new(format!("the request is broken or too long: {error}"), "reload the page"))?;
    let files = if request.has_files() { read_upload(body)? } else { Files::new() };
    let (answers, answer) = channel();
    jobs.send((request, files, answers)).map_err(|_| anyhow!("the studio is closing"))?;
    Ok(answer.recv()?)
}

fn text(code: u16, message: &str) -> Reply {
    Response::from_string(message).with_status_code(code)
}

fn with_header(reply: Reply, name: &str, value: &str) -> Reply {
    reply.with_header(Header::from_bytes(name, value).expect("no header holds a user's text"))
}
