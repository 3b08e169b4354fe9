//! Downloads, from a mock of the archives on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use lozenge::app::fetch::Archives;
use lozenge::formats::Format;
use lozenge::progress::Progress;

use crate::writers::Sample;
use crate::{Folder, gzip};

struct Mock {
    archives: Archives,
    cache: Folder,
    /// Gives the paths that were asked for.
    server: JoinHandle<Vec<String>>,
}

impl Mock {
    /// Gives each answer to one request. An empty answer is silence until the client leaves.
    fn new(answers: Vec<Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cache = Folder::new();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        let patience = Duration::from_millis(if answers.contains(&Vec::new()) { 100 } else { 30_000 });
        let serve = move |answer: Vec<u8>| {
            let (mut client, _) = listener.accept().unwrap();
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            client.write_all(&answer).unwrap();
            if answer.is_empty() {
                _ = client.read(&mut [0]);
            }
            request[0].split(' ').nth(1).unwrap().to_owned()
        };
        let archives =
            Archives { rcsb: address.clone(), alphafold: address, cache: Some(cache.0.path().into()), patience };
        Self { archives, cache, server: thread::spawn(|| answers.into_iter().map(serve).collect()) }
    }

    fn resolve(&self, id: &str) -> Result<PathBuf, String> {
        self.archives.resolve(Path::new(id), &Progress::default()).map_err(|error| error.to_string())
    }

    fn cached_files(&self) -> usize {
        self.cache.0.path().read_dir().unwrap().count()
    }
}

fn answer(status: u16, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status} Mock\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
}

fn entry() -> Vec<u8> {
    Sample::new(Format::CIF, 30, 1, &mut fastrand::Rng::with_seed(9)).write(Format::CIF)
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
fn a_prediction_is_looked_up_and_fetched_from_the_same_service() {
    let listing = br#"[{"uniprotAccession": "P69905-2", "cifUrl": "https://files.invalid/files/isoform.cif"},
        {"uniprotAccession": "P69905", "cifUrl": "https://files.invalid/files/AF-P69905-F1-model_v6.cif"}]"#;
    let mock = Mock::new(vec![answer(200, listing), answer(200, &entry())]);
    assert_eq!(std::fs::read(mock.resolve("af:p69905").unwrap()).unwrap(), entry());
    assert_eq!(mock.server.join().unwrap(), ["/api/prediction/P69905", "/files/AF-P69905-F1-model_v6.cif"]);
}

#[test]
fn a_failed_download_says_why_and_leaves_nothing() {
    let packed = gzip(&entry());
    let whole = answer(200, &gzip(&entry()));
    for (answer, words) in [
        (answer(404, b""), "no such entry"),
        (answer(503, b""), "answered 503"),
        (answer(200, b"<html>Please sign in</html>"), "is no structure"),
        (whole[..whole.len() - 50].to_vec(), "broke off"),
        ([b"HTTP/1.1 200 Mock\r\nConnection: close\r\n\r\n", &packed[..packed.len() - 50]].concat(), "breaks off"),
        (b"HTTP/1.1 200 Mock\r\nContent-Length: 99999999999\r\n\r\n".to_vec(), "larger than 2048 MB"),
        (Vec::new(), "no answer came"),
    ] {
        let mock = Mock::new(vec![answer]);
        let message = mock.resolve("pdb:1abc").unwrap_err();
        assert!(message.starts_with("pdb:1abc: ") && message.contains(words), "{message}");
        assert_eq!(mock.cached_files(), 0);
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
