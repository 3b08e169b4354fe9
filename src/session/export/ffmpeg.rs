//! MP4 files, which the user's ffmpeg encodes from pixels in a pipe.
//!
//! It writes into a private folder under a name of ours, so no name of the user's can be taken for an option or a URL.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::thread;
use std::time::Duration;

use crate::progress::Progress;
use crate::session::output::Pictures;

const MISSING: &str = "an MP4 needs the program ffmpeg, and there is none on the PATH; install it, \
    or export a .gif, an .apng or numbered .png files";
/// How often a cancel is looked for.
const POLL: Duration = Duration::from_millis(20);
/// How many bytes of ffmpeg's complaints are told.
const MAX_COMPLAINT: u64 = 1000;

/// H.264 in 4:2:0, which plays everywhere, with its index at the start, so that it can be streamed. The matrix is stated,
/// since players guess it from the size. So is the number of threads, on which the encoder's bytes depend.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv \
    -c:v h264 -crf 18 -threads 4 -movflags +faststart -f mp4";

/// Encodes opaque RGBA pictures whose sides are even.
pub(super) fn write_mp4(
    file: &mut dyn Write,
    size: [u32; 2],
    rate: u16,
    pictures: Pictures,
    progress: &Progress,
) -> io::Result<()> {
    let folder = tempfile::Builder::new().prefix("lozenge-").tempdir()?;
    let movie = folder.path().join("movie.mp4");
    let log = folder.path().join("errors.txt");
    let mut encoder = Encoder::start(size, rate, &movie, File::create(&log)?)?;
    let pipe = encoder.0.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    // This thread stays free to kill an ffmpeg that no longer reads.
    let (fed, status) = thread::scope(|scope| {
        let feeder = thread::Builder::new().spawn_scoped(scope, || feed(pipe, pictures))?;
        let status = encoder.wait(progress);
        io::Result::Ok((feeder.join().unwrap_or(Err(io::ErrorKind::Other.into())), status?))
    })?;
    match fed {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause),
        Ok(()) if status.success() => io::copy(&mut File::open(movie)?, file).map(drop),
        _ => {
            let mut complaint = Vec::new();
            File::open(log)?.take(MAX_COMPLAINT).read_to_end(&mut complaint)?;
            let lines = String::from_utf8_lossy(&complaint).lines().collect::<Vec<_>>().join("; ");
            Err(io::Error::other(format!("ffmpeg failed ({status}) {lines}").trim_end()))
        }
    }
}

/// The pipe is closed at the end, which tells ffmpeg to finish.
fn feed(mut pipe: ChildStdin, pictures: Pictures) -> io::Result<()> {
    for pixels in pictures {
        pipe.write_all(&pixels?)?;
    }
    Ok(())
}

/// An ffmpeg that runs. Dropping it kills it.
struct Encoder(Child);

impl Encoder {
    fn start([width, height]: [u32; 2], rate: u16, movie: &Path, log: File) -> io::Result<Self> {
        let input =
            format!("-loglevel error -f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {rate} -i pipe:0");
        let mut output = OsString::from("file:");
        output.push(movie);
        let mut command = Command::new("ffmpeg");
        command.args(input.split(' ')).args(ENCODING.split(' ')).arg(output);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, /* CREATE_NO_WINDOW */ 0x0800_0000);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log).spawn();
        child.map(Self).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => io::Error::other(MISSING),
            _ => io::Error::other(format!("ffmpeg cannot be started: {cause}")),
        })
    }

    fn wait(mut self, progress: &Progress) -> io::Result<ExitStatus> {
        loop {
            progress.check().map_err(io::Error::other)?;
            match self.0.try_wait()? {
                Some(status) => return Ok(status),
                None => thread::sleep(POLL),
            }
        }
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}
