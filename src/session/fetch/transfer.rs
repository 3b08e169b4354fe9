//! HTTP requests: through the proxy and with the certificates of the environment, and repeated after a passing failure.

use std::io::Read;
use std::time::{Duration, Instant};

use super::{Archives, FetchFailure};
use crate::model::printable;
use crate::progress::Progress;
use crate::progress::memory::TryGrow;

/// How often a request is made before its failure is final.
const ATTEMPTS: u32 = 4;
const READ_BYTES: usize = 1 << 16;
/// How soon a pause notices that the download has been cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(20);

/// What a file is expected to be.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    pub max_bytes: u64,
    /// Whether its content shows that nothing is missing. It is asked where only the connection's end marks the body's.
    pub is_complete: fn(&[u8]) -> bool,
}

struct Response<Body> {
    body: Body,
    length: Option<u64>,
    /// Whether it has neither a length nor chunks, so that a lost connection looks like its end.
    is_close_delimited: bool,
}

/// Why one attempt has failed.
enum Failure {
    Final(FetchFailure),
    /// Another attempt may succeed, perhaps only after a time that the server has named.
    Transient {
        cause: FetchFailure,
        retry_after: Option<Duration>,
    },
}

impl<T: Into<FetchFailure>> From<T> for Failure {
    fn from(cause: T) -> Self {
        Self::Final(cause.into())
    }
}

impl FetchFailure {
    pub(super) fn transfer(url: &str, reason: impl ToString) -> Self {
        Self::Transfer { url: url.to_owned(), reason: printable(reason.to_string().as_bytes()) }
    }
}

fn broke_off(url: &str, detail: impl std::fmt::Display) -> Failure {
    Failure::Transient {
        cause: FetchFailure::transfer(url, format_args!("it broke off ({detail})")),
        retry_after: None,
    }
}

impl Archives {
    /// The whole body at an address. It is kept in memory, so that no way of ending the program leaves a partial file.
    pub(super) fn download(&self, url: &str, expected: Expected, progress: &Progress) -> Result<Vec<u8>, FetchFailure> {
        let mut attempts = 0;
        loop {
            progress.begin(if attempts == 0 { "Downloading" } else { "Downloading again" })?;
            let backoff = self.first_pause * 2_u32.pow(attempts);
            attempts += 1;
            match self.attempt(url, expected, progress) {
                Ok(bytes) => return Ok(bytes),
                Err(Failure::Transient { retry_after, .. }) if attempts < ATTEMPTS => {
                    let end = Instant::now() + retry_after.unwrap_or(backoff).min(self.patience);
                    while let Some(left) = end.checked_duration_since(Instant::now()) {
                        progress.check()?;
                        std::thread::sleep(left.min(CANCEL_POLL));
                    }
                }
                Err(Failure::Transient { cause, .. } | Failure::Final(cause)) => return Err(cause),
            }
        }
    }

    fn attempt(&self, url: &str, expected: Expected, progress: &Progress) -> Result<Vec<u8>, Failure> {
        let Response { mut body, length, is_close_delimited } = self.request(url)?;
        let mut buffer = vec![0; READ_BYTES];
        let mut bytes = Vec::new();
        while length.unwrap_or(0).max(bytes.len() as u64) <= expected.max_bytes {
            match body.read(&mut buffer).map_err(|error| broke_off(url, error))? {
                0 if is_close_delimited && !(expected.is_complete)(&bytes) => {
                    return Err(broke_off(url, "what came does not end as such a file does"));
                }
                0 => return Ok(bytes),
                count => bytes.try_extend_from_slice(&buffer[..count])?,
            }
            progress.report(length.map_or(0.0, |length| bytes.len() as f32 / length as f32))?;
        }
        Err(FetchFailure::transfer(url, format_args!("it is larger than {} MB", expected.max_bytes >> 20)).into())
    }

    #[cfg(feature = "fetch")]
    fn request(&self, url: &str) -> Result<Response<impl Read>, Failure> {
        let response = self.agent(url).get(url).call().map_err(|error| self.failure(url, &error))?;
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let refusal =
            || FetchFailure::transfer(url, format_args!("the server answered {}", response.status().as_u16()));
        match response.status().as_u16() {
            200 => {
                let length = response.body().content_length();
                let is_close_delimited = length.is_none() && header("transfer-encoding").is_none();
                Ok(Response { body: response.into_body().into_reader(), length, is_close_delimited })
            }
            400 | 404 | 410 => Err(FetchFailure::NotFound(url.to_owned()).into()),
            408 | 429 | 500 | 502..=504 => {
                let seconds = header("retry-after").and_then(|seconds| seconds.parse().ok());
                Err(Failure::Transient { cause: refusal(), retry_after: seconds.map(Duration::from_secs) })
            }
            _ => Err(refusal().into()),
        }
    }

    #[cfg(feature = "fetch")]
    fn agent(&self, url: &str) -> ureq::Agent {
        #[expect(deprecated, reason = "it lacks only post-quantum key exchange, and the other provider is huge")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = ureq::tls::TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider.into())
            .root_certs(ureq::tls::RootCerts::PlatformVerifier);
        let is_local = ["http://127.0.0.1:", "http://localhost:"].iter().any(|host| url.starts_with(host));
        ureq::Agent::config_builder()
            .tls_config(tls.build())
            .https_only(url.starts_with("https:"))
            .http_status_as_error(false)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .user_agent(concat!("lozenge/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(self.patience))
            .timeout_connect(Some(self.patience))
            .timeout_recv_response(Some(self.patience))
            .timeout_per_read(Some(self.patience))
            .build()
            .new_agent()
    }

    /// What it means that a request has had no answer.
    #[cfg(feature = "fetch")]
    fn failure(&self, url: &str, error: &ureq::Error) -> Failure {
        use std::io::ErrorKind::{ConnectionAborted, ConnectionReset, UnexpectedEof};

        let reason = match error {
            ureq::Error::Timeout(_) => format!("no answer came in {:?}", self.patience),
            ureq::Error::Io(cause) if matches!(cause.kind(), ConnectionAborted | ConnectionReset | UnexpectedEof) => {
                return broke_off(url, cause);
            }
            ureq::Error::Io(cause) if cause.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()) => {
                format!(
                    "{cause}; if a proxy signs it, add the proxy's certificate to the system's, or to SSL_CERT_FILE"
                )
            }
            ureq::Error::Rustls(cause) => format!("{cause}; install the system's certificates, or set SSL_CERT_FILE"),
            error => format!("{error}; is this computer offline, or its proxy down?"),
        };
        FetchFailure::transfer(url, reason).into()
    }

    #[cfg(not(feature = "fetch"))]
    fn request(&self, url: &str) -> Result<Response<std::io::Empty>, Failure> {
        Err(FetchFailure::transfer(url, "this build lacks the feature `fetch`").into())
    }
}
