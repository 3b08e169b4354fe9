//! Downloads by the program, whose whole environment the test sets: certificates, proxies, and being killed.
//!
//! Every address that it is given is a listener of the test's own on loopback. The certificates are made by `openssl`.

#![cfg(all(feature = "fetch", target_os = "linux"))]

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::fetch::{answer, entry, requested_path};
use crate::{Folder, gzip};

struct Site {
    folder: Folder,
    archive: TcpListener,
}

impl Site {
    fn new() -> Self {
        Self { folder: Folder::new(), archive: TcpListener::bind("127.0.0.1:0").unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.0.path().join(name)
    }

    /// Writes `NAME.pem`, which is signed by its own key, and gives a server that shows it.
    fn certify(&self, name: &str) -> Arc<ServerConfig> {
        let arguments = format!(
            "req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
             -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
        );
        let made = Command::new("openssl").current_dir(self.path("")).args(arguments.split(' ')).output();
        assert!(made.expect("these tests need openssl").status.success());
        let certificate = CertificateDer::from_pem_file(self.path(&format!("{name}.pem"))).unwrap();
        let key = PrivateKeyDer::from_pem_file(self.path(&format!("{name}.key"))).unwrap();
        #[expect(deprecated, reason = "it is the provider that the program is built with")]
        let builder = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        builder.with_single_cert(vec![certificate], key).unwrap().into()
    }

    /// A program that asks the mock for an entry, and trusts the certificates in one file.
    fn program(&self, scheme: &str, trusted: &str) -> Command {
        let address = format!("{scheme}://{}", self.archive.local_addr().unwrap());
        let mut program = Command::new(env!("CARGO_BIN_EXE_lozenge"));
        program.env_clear().env("LOZENGE_RCSB_URL", &address).env("LOZENGE_ALPHAFOLD_URL", &address);
        program.env("LOZENGE_CACHE", self.path("cache")).env("SSL_CERT_FILE", self.path(trusted));
        program.env("TMPDIR", self.path("cache")).args(["info", "pdb:4hhb"]);
        program
    }

    fn cached_files(&self) -> usize {
        self.path("cache").read_dir().unwrap().count()
    }
}

/// Serves the entry over TLS to the next client, once a proxy's `greeting` has been exchanged with it.
fn serve(listener: &TcpListener, server: Arc<ServerConfig>, greeting: impl FnOnce(&mut TcpStream) + Send + 'static) {
    let listener = listener.try_clone().unwrap();
    thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        greeting(&mut client);
        let mut client = StreamOwned::new(ServerConnection::new(server).unwrap(), client);
        if requested_path(&mut client).is_some() {
            client.write_all(&answer(200, &gzip(&entry()))).and_then(|()| client.flush()).unwrap();
        }
    });
}

fn read_bytes(client: &mut TcpStream, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    client.read_exact(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_certificate_is_trusted_only_if_the_environment_says_so() {
    let site = Site::new();
    let server = site.certify("firm");
    site.certify("stranger");

    serve(&site.archive, server.clone(), |_| ());
    let errors = String::from_utf8(site.program("https", "stranger.pem").output().unwrap().stderr).unwrap();
    assert!(errors.contains("certificate") && errors.contains("SSL_CERT_FILE") && site.cached_files() == 0, "{errors}");

    serve(&site.archive, server, |_| ());
    let output = site.program("https", "firm.pem").output().unwrap();
    assert!(output.status.success() && site.cached_files() == 1, "{output:?}");
}

#[test]
fn a_download_goes_through_a_socks_or_an_http_proxy() {
    for (variable, scheme) in [("all_proxy", "socks5"), ("ALL_PROXY", "socks5h"), ("https_proxy", "http")] {
        let site = Site::new();
        let target = site.archive.local_addr().unwrap();
        let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
        serve(&proxy, site.certify("firm"), move |client| {
            if scheme == "http" {
                assert_eq!(requested_path(&*client), Some(target.to_string()));
                return client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").unwrap();
            }
            // RFC 1928: the methods of authentication, of which none is chosen; then a request to connect.
            let methods = read_bytes(client, 2)[1];
            read_bytes(client, methods.into());
            client.write_all(&[5, 0]).unwrap();
            let is_named = read_bytes(client, 4)[3] == 3;
            let host_length = if is_named { read_bytes(client, 1)[0] } else { 4 };
            assert!(read_bytes(client, usize::from(host_length) + 2).ends_with(&target.port().to_be_bytes()));
            client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
        });
        // The archive itself never answers.
        let mut program = site.program("https", "firm.pem");
        let output = program.env(variable, format!("{scheme}://{}", proxy.local_addr().unwrap())).output().unwrap();
        assert!(output.status.success() && site.cached_files() == 1, "{scheme}: {output:?}");
    }
}

#[test]
fn a_program_that_is_killed_while_it_downloads_leaves_no_file() {
    let site = Site::new();
    let mut program = site.program("http", "none.pem").stderr(Stdio::null()).spawn().unwrap();
    let (mut client, _) = site.archive.accept().unwrap();
    requested_path(&client).unwrap();
    client.write_all(&answer(200, &gzip(&entry()))[..200]).unwrap();
    program.kill().unwrap();
    program.wait().unwrap();
    assert_eq!(site.cached_files(), 0);
}
