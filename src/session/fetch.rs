//! Downloads by ID: `pdb:4hhb` from the RCSB, and `af:P69905` from the AlphaFold database.
//!
//! Nothing else in the program touches the network. A download gets its name in the cache only once it has been read
//! as a structure, so the cache never holds half a file or a proxy's error page.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;
use serde_json::Value;

use crate::formats::{self, Format};
use crate::model::printable;
use crate::progress::{Progress, Stopped};

/// The largest structure, in bytes. Those of the archive stay under a tenth of it.
const MAX_STRUCTURE: u64 = 2 << 30;
/// The largest answer about an accession.
const MAX_LISTING: u64 = 16 << 20;

/// Why an ID could not be turned into a file.
#[derive(Debug, thiserror::Error)]
#[error("{id}: {cause}")]
pub struct Error {
    id: String,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("this is no {0}")]
    Malformed(&'static str),
    #[error("there is no such entry at {0}")]
    NotFound(String),
    #[error("cannot download {url}: {reason}")]
    Transfer { url: String, reason: String },
    #[error("what was downloaded is no structure ({0})")]
    Unreadable(formats::Error),
    #[error("cannot write to the cache, which LOZENGE_CACHE can move: {0}")]
    Cache(#[from] io::Error),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// Where entries come from, and where they are kept.
#[derive(Debug, Clone)]
pub struct Archives {
    /// The base address of the RCSB's file service.
    pub rcsb: String,
    /// The base address of the AlphaFold database.
    pub alphafold: String,
    /// The folder of the cache.
    pub cache: Option<PathBuf>,
    /// How long a server may be silent.
    pub patience: Duration,
}

/// The cached file of an ID, downloaded if need be from the archives of the environment. Any other path is unchanged.
pub fn resolve(argument: &Path, progress: &Progress) -> Result<PathBuf, Error> {
    Archives::from_environment().resolve(argument, progress)
}

impl Archives {
    /// The public services and the user's cache, unless `LOZENGE_RCSB_URL`, `LOZENGE_ALPHAFOLD_URL` or
    /// `LOZENGE_CACHE` name others.
    pub fn from_environment() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let address =
            |name, default: &str| variable(name).map_or(default.to_owned(), |value| value.display().to_string());
        let user_cache = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("lozenge"));
        Self {
            rcsb: address("LOZENGE_RCSB_URL", "https://files.rcsb.org"),
            alphafold: address("LOZENGE_ALPHAFOLD_URL", "https://alphafold.ebi.ac.uk"),
            cache: variable("LOZENGE_CACHE").map(PathBuf::from).or_else(user_cache),
            patience: Duration::from_secs(30),
        }
    }

    /// The cached file of an ID, downloaded if need be. Any other path is unchanged, as is a file that has such a name.
    pub fn resolve(&self, argument: &Path, progress: &Progress) -> Result<PathBuf, Error> {
        let text = argument.to_str().filter(|_| !argument.exists()).unwrap_or_default();
        let fetched = match text.split_once(':').map(|(archive, id)| (archive.trim().to_ascii_lowercase(), id.trim())) {
            Some((archive, id)) if archive == "pdb" => self.pdb_entry(&id.to_ascii_lowercase(), progress),
            Some((archive, id)) if archive == "af" => self.prediction(&id.to_ascii_uppercase(), progress),
            _ => return Ok(argument.to_owned()),
        };
        fetched.map_err(|cause| Error { id: printable(text.as_bytes()), cause })
    }

    fn pdb_entry(&self, id: &str, progress: &Progress) -> Result<PathBuf, Cause> {
        let (code, length) = id.strip_prefix("pdb_").map_or((id, 4), |code| (code, 8));
        if code.len() != length || !code.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Cause::Malformed("PDB ID, such as 4hhb or pdb_00004hhb"));
        }
        // An entry that has a short ID is the same under its extended one.
        let name = format!("{}.cif.gz", id.strip_prefix("pdb_0000").unwrap_or(id));
        self.cached(&name, progress, || Ok(format!("{}/download/{name}", self.rcsb.trim_end_matches('/'))))
    }

    /// The address of a model holds its version, so it has to be asked for.
    fn prediction(&self, accession: &str, progress: &Progress) -> Result<PathBuf, Cause> {
        if !(6..=14).contains(&accession.len())
            || !accession.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        {
            return Err(Cause::Malformed("UniProt accession, such as P69905"));
        }
        self.cached(&format!("AF-{accession}.cif"), progress, || {
            let base = self.alphafold.trim_end_matches('/');
            let url = format!("{base}/api/prediction/{accession}");
            let mut listing = Vec::new();
            self.download(&url, MAX_LISTING, &mut listing, progress)?;
            let models: Vec<Value> =
                serde_json::from_slice(&listing).map_err(|_| transfer(&url, "the answer is no list of models"))?;
            // Isoforms are listed too.
            let model = models.iter().find(|model| model["uniprotAccession"] == accession).or(models.first());
            // Only the path is taken, so that all requests go to the one service that was configured.
            let path = model.and_then(|model| model["cifUrl"].as_str()?.splitn(4, '/').nth(3));
            path.map(|path| format!("{base}/{}", printable(path.as_bytes()))).ok_or(Cause::NotFound(url))
        })
    }

    fn cached(
        &self,
        name: &str,
        progress: &Progress,
        url: impl FnOnce() -> Result<String, Cause>,
    ) -> Result<PathBuf, Cause> {
        let folder = self.cache.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let path = folder.join(name);
        if !path.is_file() {
            progress.begin("Downloading")?;
            fs::create_dir_all(folder)?;
            let mut partial = tempfile::NamedTempFile::new_in(folder)?;
            self.download(&url()?, MAX_STRUCTURE, &mut partial, progress)?;
            let read = formats::open(&[partial.path().to_owned()], Some(Format::CIF), progress)
                .and_then(|source| source.read(0, progress));
            progress.check()?;
            read.map_err(Cause::Unreadable)?;
            partial.as_file().sync_all()?;
            partial.persist(&path).map_err(io::Error::from)?;
        }
        Ok(path)
    }

    fn download(&self, url: &str, limit: u64, into: &mut impl Write, progress: &Progress) -> Result<(), Cause> {
        let (mut body, length) = self.request(url)?;
        let mut buffer = vec![0; 1 << 16];
        let mut received = 0;
        while received.max(length.unwrap_or(0)) <= limit {
            match body.read(&mut buffer).map_err(|error| transfer(url, format_args!("it broke off ({error})")))? {
                0 => return Ok(()),
                count => {
                    into.write_all(&buffer[..count])?;
                    received += count as u64;
                }
            }
            progress.report(length.map_or(0.0, |length| received as f32 / length as f32))?;
        }
        Err(transfer(url, format_args!("it is larger than {} MB", limit >> 20)))
    }

    /// The body of the answer, and its length if the server tells.
    #[cfg(feature = "fetch")]
    fn request(&self, url: &str) -> Result<(impl Read, Option<u64>), Cause> {
        #[expect(deprecated, reason = "it lacks only post-quantum key exchange, and the other provider is huge")]
        let provider = rustls::crypto::ring::default_provider();
        let is_local = ["http://127.0.0.1:", "http://localhost:"].iter().any(|host| url.starts_with(host));
        let agent = ureq::Agent::config_builder()
            .tls_config(ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider.into()).build())
            .https_only(url.starts_with("https:"))
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .user_agent(concat!("lozenge/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(self.patience))
            .timeout_connect(Some(self.patience))
            .timeout_recv_response(Some(self.patience))
            .timeout_per_read(Some(self.patience))
            .build()
            .new_agent();
        match agent.get(url).call() {
            Ok(response) => {
                let length = response.body().content_length();
                Ok((response.into_body().into_reader(), length))
            }
            Err(ureq::Error::StatusCode(400 | 404 | 410)) => Err(Cause::NotFound(url.to_owned())),
            Err(ureq::Error::StatusCode(status)) => Err(transfer(url, format_args!("the server answered {status}"))),
            Err(ureq::Error::Timeout(_)) => Err(transfer(url, format_args!("no answer came in {:?}", self.patience))),
            Err(error) => Err(transfer(url, format_args!("{error}; is this computer offline?"))),
        }
    }

    #[cfg(not(feature = "fetch"))]
    fn request(&self, url: &str) -> Result<(io::Empty, Option<u64>), Cause> {
        Err(transfer(url, "this build lacks the feature `fetch`"))
    }
}

fn transfer(url: &str, reason: impl ToString) -> Cause {
    Cause::Transfer { url: url.to_owned(), reason: printable(reason.to_string().as_bytes()) }
}
