//! Downloads, from a mock of the archives on loopback.

#![cfg(feature = "fetch")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use lozenge::formats::Format;
use lozenge::progress::Progress;
use lozenge::session::fetch::Archives;

use crate::writers::Sample;
use crate::{Folder, gzip};

/// How often a request is made before its failure is final.
const ATTEMPTS: usize = 4;

struct Mock {
    archives: Archives,
    cache: Folder,
    /// Gives the paths that were asked for.
    server: JoinHandle<Vec<String>>,
}

/// Reads a request, and gives the path that it asks for.
pub fn requested_path(client: impl Read) -> Option<String> {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    Some(request.first()?.split(' ').nth(1)?.to_owned())
}

impl Mock {
    /// Gives each answer to one request. An empty answer is silence until the client leaves.
    ///
    /// Both archives are at its address, to which no proxy is ever used.
    fn new(answers: Vec<Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cache = Folder::new();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        let patience = Duration::from_millis(if answers.contains(&Vec::new()) { 100 } else { 30_000 });
        let serve = move |answer: Vec<u8>| {
            let (mut client, _) = listener.accept().unwrap();
            let path = requested_path(&client).unwrap();
            client.write_all(&answer).unwrap();
            if answer.is_empty() {
                _ = client.read(&mut [0]);
            }
            path
        };
        let archives = Archives {
            rcsb: address.clone(),
            alphafold: address,
            cache: Some(cache.0.path().into()),
            patience,
            first_pause: Duration::ZERO,
        };
        Self { archives, cache, server: thread::spawn(|| answers.into_iter().map(serve).collect()) }
    }

    fn resolve(&self, id: &str) -> Result<PathBuf, String> {
        self.archives.resolve(Path::new(id), &Progress::default()).map_err(|error| error.to_string())
    }

    fn cached_files(&self) -> usize {
        self.cache.0.path().read_dir().unwrap().count()
    }
}

pub fn answer(status: u16, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status} Mock\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
}

/// An answer that ends where the connection does.
fn answer_without_length(body: &[u8]) -> Vec<u8> {
    [b"HTTP/1.1 200 Mock\r\nConnection: close\r\n\r\n", body].concat()
}

pub fn entry() -> Vec<u8> {
    Sample::new(Format::CIF, 30, 1, &mut fastrand::Rng::with_seed(9)).write(Format::CIF)
}

/// The service's answer about some models, each with its accession.
fn listing(models: &[[&str; 2]]) -> Vec<u8> {
    let entry = |[model, accession]: &[&str; 2]| {
        let address = format!("https://files.invalid/files/{model}-model_v6.cif");
        serde_json::json!({"modelEntityId": model, "uniprotAccession": accession, "cifUrl": address})
    };
    answer(200, &serde_json::to_vec(&models.iter().map(entry).collect::<Vec<_>>()).unwrap())
}

#[test]
fn an_entry_is_downloaded_once() {
    let mock = Mock::new(vec![answer(200, &gzip(&entry()))]);
    let path = mock.resolve("PDB:4HHB").unwrap();
    assert_eq!(
        (std::fs::read(&path).unwrap(), mock.resolve("pdb:pdb_00004hhb"), mock.cached_files()),
        (gzip(&entry()), Ok(path), 1)
    );
    assert_eq!(mock.server.join().unwrap(), ["/download/4hhb.cif.gz"]);
}

#[test]
fn an_entry_is_found_under_its_short_or_its_extended_name() {
    for id in ["pdb:4hhb", "pdb:PDB_00004HHB"] {
        let mock = Mock::new(vec![answer(404, b""), answer(200, &gzip(&entry()))]);
        assert!(mock.resolve(id).unwrap().ends_with("4hhb.cif.gz"));
        assert_eq!(mock.server.join().unwrap(), ["/download/4hhb.cif.gz", "/download/pdb_00004hhb.cif.gz"]);
    }
    let mock = Mock::new(vec![answer(404, b"")]);
    assert!(mock.resolve("pdb:pdb_1000axyz").unwrap_err().contains("no such entry"));
    assert_eq!(mock.server.join().unwrap(), ["/download/pdb_1000axyz.cif.gz"]);
}

#[test]
fn a_prediction_is_the_model_that_was_named_and_comes_from_the_same_service() {
    let number = "AF-0000000066503175";
    let models =
        [["AF-P69905-2-F1", "P69905-2"], [number, "P69905"], ["AF-P69905-F2", "P69905"], ["AF-P69905-F1", "P69905"]];
    for (id, asked, model, cached) in [
        ("af:p69905", "P69905", "AF-P69905-F1", "AF-P69905.cif"),
        ("af:P69905-2", "P69905-2", "AF-P69905-2-F1", "AF-P69905-2.cif"),
        ("af:AF-P69905-F1", "P69905", "AF-P69905-F1", "AF-P69905-F1.cif"),
        ("af:AF-P69905-F2", "P69905", "AF-P69905-F2", "AF-P69905-F2.cif"),
        ("af:af-p69905-2-f1", "P69905-2", "AF-P69905-2-F1", "AF-P69905-2-F1.cif"),
        ("af:AF-0000000066503175", number, number, "AF-0000000066503175.cif"),
    ] {
        let mock = Mock::new(vec![listing(&models), answer(200, &entry())]);
        let path = mock.resolve(id).unwrap();
        assert!(path.ends_with(cached) && std::fs::read(&path).unwrap() == entry(), "{id}");
        let paths = [format!("/api/prediction/{asked}"), format!("/files/{model}-model_v6.cif")];
        assert_eq!(mock.server.join().unwrap(), paths);
    }
}

#[test]
fn a_name_with_a_version_gets_that_version_or_none() {
    let mock = Mock::new(vec![answer(404, b""), answer(200, &entry())]);
    assert!(mock.resolve("af:AF-P69905-F1-v3").unwrap_err().ends_with("af:AF-P69905-F1 is the newest version"));
    assert!(mock.resolve("af:AF-P69905-F1-model_v4.cif").unwrap().ends_with("AF-P69905-F1-model_v4.cif"));
    assert_eq!(mock.server.join().unwrap(), ["/files/AF-P69905-F1-model_v3.cif", "/files/AF-P69905-F1-model_v4.cif"]);
}

#[test]
fn an_isoform_never_stands_in_for_the_canonical_sequence() {
    for accession in ["Q8WZ42-6", "Q8WZ42"] {
        let mock = Mock::new(vec![listing(&[["AF-Q8WZ42-6-F1", accession], ["\u{1b}[2J", "Q8WZ42"]])]);
        let message = mock.resolve("af:Q8WZ42").unwrap_err();
        assert!(message.contains("such as af:AF-Q8WZ42-6-F1") && !message.contains(char::is_control), "{message}");
        assert_eq!(mock.cached_files(), 0);
    }
}

#[test]
fn a_passing_failure_is_tried_again() {
    let whole = answer(200, &gzip(&entry()));
    let busy = b"HTTP/1.1 429 Mock\r\nRetry-After: 0\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".to_vec();
    let mock = Mock::new(vec![answer(503, b""), busy, whole[..whole.len() - 50].to_vec(), whole]);
    assert_eq!(std::fs::read(mock.resolve("pdb:4hhb").unwrap()).unwrap(), gzip(&entry()));
}

#[test]
fn a_body_with_no_length_is_cached_only_if_it_is_whole() {
    let whole = entry();
    let line_ends = whole.iter().zip(1..).filter(|(byte, _)| **byte == b'\n').map(|(_, end)| end);
    for end in line_ends.filter(|&end| end > whole.len() * 3 / 4) {
        let is_whole = end == whole.len();
        let mock = Mock::new(vec![answer_without_length(&whole[..end]); if is_whole { 1 } else { ATTEMPTS }]);
        let outcome = mock.resolve("af:AF-P69905-F1-v6");
        assert_eq!(outcome.is_err_and(|message| message.contains("broke off")), !is_whole, "{end}");
        assert_eq!(mock.cached_files(), usize::from(is_whole));
    }
    assert!(Mock::new(vec![answer_without_length(&gzip(&whole))]).resolve("pdb:4hhb").is_ok());
}

#[test]
fn a_failed_download_says_why_and_leaves_nothing() {
    let packed = gzip(&entry());
    let whole = answer(200, &gzip(&entry()));
    let chunk_head = format!("HTTP/1.1 200 Mock\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n", packed.len());
    for (answer, requests, words) in [
        (answer(404, b""), 2, "no such entry"),
        (answer(403, b""), 1, "answered 403"),
        (answer(503, b""), ATTEMPTS, "answered 503"),
        (answer(200, b"<html>Please sign in</html>"), 1, "is no structure"),
        (answer(200, &packed[..packed.len() - 50]), 1, "breaks off"),
        (whole[..whole.len() - 50].to_vec(), ATTEMPTS, "broke off"),
        (answer_without_length(&packed[..packed.len() - 4]), ATTEMPTS, "broke off"),
        ([chunk_head.as_bytes(), &packed, b"\r\n"].concat(), ATTEMPTS, "broke off"),
        (b"HTTP/1.1 200 Mock\r\nContent-Length: 99999999999\r\n\r\n".to_vec(), 1, "larger than 2048 MB"),
        (Vec::new(), 1, "no answer came"),
    ] {
        let mock = Mock::new(vec![answer; requests]);
        let message = mock.resolve("pdb:1abc").unwrap_err();
        assert!(message.starts_with("pdb:1abc: ") && message.contains(words), "{message}");
        assert_eq!(mock.cached_files(), 0);
        assert_eq!(mock.server.join().unwrap().len(), requests);
    }
}

#[test]
fn a_server_that_is_gone_is_reported_as_being_offline() {
    let Mock { archives, server, cache: _cache } = Mock::new(Vec::new());
    server.join().unwrap();
    assert!(archives.resolve(Path::new("pdb:1abc"), &Progress::default()).unwrap_err().to_string().contains("offline"));
}

#[test]
fn paths_bad_ids_and_cancelled_jobs_ask_for_nothing() {
    let mock = Mock::new(Vec::new());
    for path in ["4hhb.pdb", "C:\\pdb:4hhb", "runs/af:P69905"] {
        assert_eq!(mock.resolve(path), Ok(path.into()));
    }
    for id in ["pdb:", "pdb:../x", "pdb:4hhb?x", "af:P69905/.."] {
        assert!(mock.resolve(id).unwrap_err().contains("this is no"));
    }
    let progress = Progress::default();
    progress.cancel();
    assert!(mock.archives.resolve(Path::new("pdb:4hhb"), &progress).unwrap_err().to_string().ends_with(": cancelled"));
}
