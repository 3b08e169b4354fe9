//! The names of the AlphaFold database.
//!
//! A model is `AF-ACCESSION-F1`, where the accession may name an isoform (`P04637-2`) and a very long protein has further
//! fragments; or it is `AF-` and a number. Its file's name holds a version too, as in `AF-P69905-F1-model_v6.cif`.

use serde_json::Value;

use super::transfer::Expected;
use super::{Archives, FetchFailure, MAX_STRUCTURE};
use crate::model::printable;
use crate::progress::Progress;

const NAME_PATTERN: &str = r"(?x)^ (?:AF-)?
    (?: (?<number>\d{16}) | (?<accession>[A-Z\d]{6,10}(?:-\d{1,3})?) (?:-F(?<fragment>\d{1,4}))? )
    (?: -(?:MODEL_)?V(?<version>\d{1,3}) (?:\.CIF|\.BCIF|\.PDB)? )? $";
/// How many of the models that a listing has in place of the one wanted are named.
const MAX_NAMED: usize = 5;

const LISTING: Expected =
    Expected { max_bytes: 16 << 20, is_complete: |bytes| serde_json::from_slice::<Value>(bytes).is_ok() };
/// The database ends each category of a file, the last included, with a line that holds only `#`.
const MODEL: Expected =
    Expected { max_bytes: MAX_STRUCTURE, is_complete: |bytes| bytes.trim_ascii_end().ends_with(b"\n#") };

/// A model, as it was asked for.
pub(super) struct ModelName {
    /// The accession, or the numbered model, that the service lists it under.
    qualifier: String,
    /// Its full name without a version.
    model: String,
    /// The newest is meant where there is none.
    version: Option<String>,
    /// Whether any model of just this sequence will do, as for a bare accession.
    is_any: bool,
}

impl ModelName {
    /// Reads an accession or a full name, in capitals.
    pub fn parse(id: &str) -> Option<Self> {
        let parts = regex_lite::Regex::new(NAME_PATTERN).ok()?.captures(id)?;
        let part = |name| parts.name(name).map(|part| part.as_str());
        let version = part("version").map(String::from);
        let Some(accession) = part("accession") else {
            let model = format!("AF-{}", part("number")?);
            return Some(Self { qualifier: model.clone(), model, version, is_any: false });
        };
        let model = format!("AF-{accession}-F{}", part("fragment").unwrap_or("1"));
        Some(Self { qualifier: accession.into(), model, version, is_any: part("fragment").is_none() })
    }

    /// The name of its file in the cache.
    pub fn file_name(&self) -> String {
        match &self.version {
            Some(version) => format!("{}-model_v{version}.cif", self.model),
            None if self.is_any => format!("AF-{}.cif", self.qualifier),
            None => format!("{}.cif", self.model),
        }
    }
}

/// An entry of the service's listing.
struct ListedModel<'a> {
    /// Only the path of its address is taken, so that all requests go to the one service that was configured.
    path: &'a str,
    model: &'a str,
    accession: Option<&'a str>,
    is_complex: bool,
}

impl<'a> ListedModel<'a> {
    fn read(entry: &'a Value) -> Option<Self> {
        let path = entry["cifUrl"].as_str()?.splitn(4, '/').nth(3)?;
        let model = path.rsplit('/').next()?.split("-model_v").next()?;
        Some(Self {
            path,
            model,
            accession: entry["uniprotAccession"].as_str(),
            is_complex: entry["isComplex"] == true,
        })
    }

    /// Whether it is a numbered model of one chain with the sequence of an accession.
    fn is_numbered_monomer_of(&self, accession: &str) -> bool {
        let is_numbered = ModelName::parse(self.model).is_some_and(|name| name.qualifier == self.model);
        is_numbered && !self.is_complex && self.accession == Some(accession)
    }
}

impl Archives {
    /// The mmCIF of a model. The address of the newest version has to be asked for.
    pub(super) fn download_model(&self, name: &ModelName, progress: &Progress) -> Result<Vec<u8>, FetchFailure> {
        let base = self.alphafold.trim_end_matches('/');
        if name.version.is_some() {
            let downloaded = self.download(&format!("{base}/files/{}", name.file_name()), MODEL, progress);
            return downloaded.map_err(|cause| match cause {
                FetchFailure::NotFound(url) => {
                    FetchFailure::NotFound(format!("{url}; af:{} is the newest version", name.model))
                }
                other => other,
            });
        }
        let url = format!("{base}/api/prediction/{}", name.qualifier);
        let entries: Vec<Value> = serde_json::from_slice(&self.download(&url, LISTING, progress)?)
            .map_err(|_| FetchFailure::transfer(&url, "the answer is no list of models"))?;
        // Isoforms are listed too, and some proteins have nothing else.
        let listed: Vec<_> = entries.iter().filter_map(ListedModel::read).collect();
        let numbered = || listed.iter().find(|listed| name.is_any && listed.is_numbered_monomer_of(&name.qualifier));
        match listed.iter().find(|listed| listed.model == name.model).or_else(numbered) {
            Some(found) => self.download(&format!("{base}/{}", printable(found.path.as_bytes())), MODEL, progress),
            None if listed.is_empty() => Err(FetchFailure::NotFound(url)),
            None => {
                let named = listed.iter().take(MAX_NAMED).map(|listed| format!("af:{:.40}", listed.model));
                let others = printable(named.collect::<Vec<_>>().join(", ").as_bytes());
                Err(FetchFailure::NotFound(format!("{url}, which lists only other models, such as {others}")))
            }
        }
    }
}
