//! Downloads by ID: `pdb:4hhb` from the RCSB, and `af:P69905` from the AlphaFold database.
//!
//! Nothing else in the program touches the network. A download gets its name in the cache only once it has been read
//! as a structure, so the cache never holds half a file or a proxy's error page.

mod alphafold;
mod transfer;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use alphafold::ModelName;
use etcetera::BaseStrategy;
use transfer::Expected;

use super::output::replace_file;
use crate::formats;
use crate::model::printable;
use crate::progress::{Progress, Stopped};

/// The largest structure, in bytes. Those of the archive stay under a tenth of it.
const MAX_STRUCTURE: u64 = 2 << 30;
/// Before a short PDB ID, it makes the extended ID of the same entry.
const EXTENDED_PREFIX: &str = "pdb_0000";

/// Gzip data ends with its own length and checksum.
const PDB_ENTRY: Expected = Expected {
    max_bytes: MAX_STRUCTURE,
    is_complete: |bytes| io::copy(&mut flate2::bufread::GzDecoder::new(bytes), &mut io::sink()).is_ok(),
};

/// Why an ID could not be turned into a file.
#[derive(Debug, thiserror::Error)]
#[error("{id}: {cause}")]
pub struct Error {
    id: String,
    cause: FetchFailure,
}

#[derive(Debug, thiserror::Error)]
enum FetchFailure {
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
    /// How long it is before a failed request is first repeated. Each further pause is twice as long.
    pub first_pause: Duration,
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
            first_pause: Duration::from_secs(1),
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

    fn pdb_entry(&self, id: &str, progress: &Progress) -> Result<PathBuf, FetchFailure> {
        let (code, length) = id.strip_prefix("pdb_").map_or((id, 4), |code| (code, 8));
        if code.len() != length || !code.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(FetchFailure::Malformed("PDB ID, such as 4hhb or pdb_00004hhb"));
        }
        let short = id.strip_prefix(EXTENDED_PREFIX).unwrap_or(id);
        let download = |id: &str| {
            self.download(&format!("{}/download/{id}.cif.gz", self.rcsb.trim_end_matches('/')), PDB_ENTRY, progress)
        };
        // The wwPDB names its files by the short ID until 21 July 2027, and by the extended one from then on.
        self.cached(&format!("{short}.cif.gz"), progress, || match download(short) {
            Err(FetchFailure::NotFound(_)) if !short.starts_with("pdb_") => {
                download(&format!("{EXTENDED_PREFIX}{short}"))
            }
            outcome => outcome,
        })
    }

    fn prediction(&self, id: &str, progress: &Progress) -> Result<PathBuf, FetchFailure> {
        let malformed = FetchFailure::Malformed("UniProt accession or AlphaFold model, such as P69905 or AF-P69905-F1");
        let name = ModelName::parse(id).ok_or(malformed)?;
        self.cached(&name.file_name(), progress, || self.download_model(&name, progress))
    }

    fn cached(
        &self,
        name: &str,
        progress: &Progress,
        download: impl FnOnce() -> Result<Vec<u8>, FetchFailure>,
    ) -> Result<PathBuf, FetchFailure> {
        let folder = self.cache.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let path = folder.join(name);
        if !path.is_file() {
            progress.check()?;
            fs::create_dir_all(folder)?;
            let bytes = download()?;
            formats::parse(name, &bytes).map_err(FetchFailure::Unreadable)?;
            replace_file(&path, |file| file.write_all(&bytes))?;
        }
        Ok(path)
    }
}

/// An entry's code with the archive before it, as in `pdb:4hhb`.
pub(super) fn id(code: &str) -> String {
    let archive = if code.to_ascii_lowercase().starts_with("af-") { "af" } else { "pdb" };
    if code.contains(':') { code.into() } else { format!("{archive}:{code}") }
}
