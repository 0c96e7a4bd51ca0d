//! A loopback web server that plays a script.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

/// Each path's raw replies in turn; the last is repeated. An empty reply is silence.
type Script = HashMap<String, Vec<Vec<u8>>>;

pub struct Server {
    pub url: String,
    state: Arc<Mutex<(Script, Vec<String>)>>,
}

pub fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let length = body.as_ref().len();
    let head =
        format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n");
    [head.as_bytes(), body.as_ref()].concat()
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = Arc::clone(&server.state);
        std::thread::spawn(move || {
            let mut kept_waiting = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
                let (script, requests) = &mut *state.lock().unwrap();
                requests.push(path.to_owned());
                let bytes = match script.get_mut(path) {
                    Some(replies) if replies.len() > 1 => replies.remove(0),
                    Some(replies) => replies[0].clone(),
                    None => reply(404, "", ""),
                };
                if bytes.is_empty() {
                    kept_waiting.push(stream);
                } else {
                    // The client may have hung up.
                    let _ = stream.write_all(&bytes);
                }
            }
        });
        server
    }

    pub fn play(&self, path: &str, replies: impl Into<Vec<Vec<u8>>>) {
        self.state.lock().unwrap().0.insert(path.to_owned(), replies.into());
    }

    pub fn requests(&self, path: &str) -> usize {
        self.state.lock().unwrap().1.iter().filter(|asked| *asked == path).count()
    }
}
