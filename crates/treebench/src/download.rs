//! Downloads that are checked, retried, and kept in a file.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tree_core::file::atomic;
use tree_core::{Error, ErrorKind, Result};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

const ATTEMPTS: usize = 4;
/// OpenML's code for an overloaded database.
const OVERLOADED: &str = "107";

/// How patient a download is.
#[derive(Clone, Debug)]
pub struct Downloader {
    /// How long a server may be silent. A whole download may take sixty times as long.
    pub timeout: Duration,
    /// The wait before each of the three retries.
    pub pause: Duration,
    /// The most bytes in a reply, once any compression is undone.
    pub most_bytes: u64,
}

impl Default for Downloader {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(30), pause: Duration::from_secs(1), most_bytes: 2 << 30 }
    }
}

enum Failure {
    Passing(String),
    Lasting(String),
}

impl Downloader {
    /// The content of `url`, as `check` accepts it. A copy at `path` that passes is used instead, and a download
    /// is only written there once it has passed. `check` says what is wrong with bytes that it refuses.
    pub fn fetch<T>(
        &self,
        url: &str,
        path: &Path,
        check: impl Fn(Vec<u8>) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let kept = std::fs::read(path).ok().and_then(|bytes| check(bytes).ok());
        kept.map_or_else(|| self.refresh(url, path, check), Ok)
    }

    /// Like [`fetch`](Self::fetch), but never content with the copy at `path`.
    pub(crate) fn refresh<T>(
        &self,
        url: &str,
        path: &Path,
        check: impl Fn(Vec<u8>) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let mut attempt = 1;
        loop {
            let checked =
                self.get(url).and_then(|bytes| Ok((check(bytes.clone()).map_err(Failure::Passing)?, bytes)));
            match checked {
                Ok((content, bytes)) => {
                    let folder = path.parent().unwrap_or(path);
                    std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder, cause))?;
                    return atomic::write(path, &bytes).map(|()| content);
                }
                Err(Failure::Passing(_)) if attempt < ATTEMPTS => std::thread::sleep(self.pause),
                Err(Failure::Passing(cause)) => {
                    return Err(failed(url, format!("{cause}; tried {ATTEMPTS} times")));
                }
                Err(Failure::Lasting(cause)) => return Err(failed(url, cause)),
            }
            attempt += 1;
        }
    }

    fn get(&self, url: &str) -> std::result::Result<Vec<u8>, Failure> {
        let mut config = ureq::config::Config::builder()
            .tls_config(tls())
            .http_status_as_error(false)
            .timeout_connect(Some(self.timeout))
            .timeout_per_read(Some(self.timeout))
            .timeout_global(Some(self.timeout * 60));
        // A proxy cannot reach a server on this machine.
        if url
            .parse::<ureq::http::Uri>()
            .is_ok_and(|url| matches!(url.host(), Some("localhost" | "127.0.0.1")))
        {
            config = config.proxy(None);
        }
        let reply = config
            .build()
            .new_agent()
            .get(url)
            .call()
            .map_err(|cause| Failure::Passing(cause.to_string()))?;
        let (status, mut bytes) = (reply.status(), Vec::new());
        let read = reply.into_body().into_reader().take(self.most_bytes + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| Failure::Passing(cause.to_string()))? as u64 > self.most_bytes {
            return Err(Failure::Lasting(format!(
                "the reply is past the limit of {} bytes",
                self.most_bytes
            )));
        }
        match (status.as_u16(), openml_error(&bytes)) {
            (_, Some((code, message))) => {
                let cause = format!("{} (OpenML error {})", message.escape_debug(), code.escape_debug());
                Err(if code == OVERLOADED { Failure::Passing(cause) } else { Failure::Lasting(cause) })
            }
            (200, _) => Ok(bytes),
            // Of the faults in a request, only a time-out and too many requests pass.
            (408 | 429 | 500.., _) => Err(Failure::Passing(format!("the server answers {status}"))),
            _ => Err(Failure::Lasting(format!("the server answers {status}"))),
        }
    }
}

/// Trusts the system's roots, or those that `SSL_CERT_FILE` or `SSL_CERT_DIR` names, as a company's proxy needs.
fn tls() -> TlsConfig {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, which public data does not need")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned());
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::from(roots))
        .build()
}

/// The code and the message, if `reply` is one of OpenML's errors. Some come as XML whatever was asked for.
fn openml_error(reply: &[u8]) -> Option<(String, String)> {
    let text = str::from_utf8(reply).ok().filter(|text| text.len() < 1 << 16)?;
    let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let part = |name: &str| {
        let in_xml = || text.split_once(&format!("<oml:{name}>"))?.1.split('<').next();
        let is_xml = text.trim_start().starts_with('<');
        Some(if is_xml { in_xml()? } else { json["error"][name].as_str()? }.trim().to_owned())
    };
    part("code").zip(part("message"))
}

fn failed(url: &str, cause: String) -> Error {
    Error::new(ErrorKind::Io, format!("cannot download {url}: {cause}"))
}

/// Checks that `digest` is the hexadecimal number `expected`, for [`Downloader::fetch`].
pub fn check_digest(algorithm: &str, digest: &[u8], expected: &str) -> std::result::Result<(), String> {
    let found: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let wrong = || format!("its {algorithm} checksum is {found}, and should be {expected}");
    found.eq_ignore_ascii_case(expected).then_some(()).ok_or_else(wrong)
}
