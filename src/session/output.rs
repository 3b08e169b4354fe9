//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use super::Error;
use crate::model::printable;

/// Writes a file that takes its name once it is whole. A failure leaves no partial file, and an older one as it was.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let attempt = || {
        // A link stays, and the file that it leads to is replaced.
        let path = path.canonicalize().unwrap_or(path.into());
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("something that is no file has that name"));
        }
        let mut file = BufWriter::new(AtomicWriteFile::open(path)?);
        write(&mut file)?;
        file.into_inner()?.commit()
    };
    attempt().map_err(|cause| Error::file(path, format!("cannot save it: {cause}")))
}

/// Lines of text with no other control characters, which a file's name or content could bring to a terminal.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| if line.contains(char::is_control) { printable(line.as_bytes()) } else { line.to_owned() };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// A path's extension in lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Saves RGBA pixels, top row first, as a PNG.
pub fn save_png(path: &Path, size: [u32; 2], pixels: &[u8]) -> Result<(), Error> {
    write_atomically(path, |file| {
        let mut writer = png_encoder(file, size).write_header()?;
        let mut stream = writer.stream_writer_with_size(1 << 16)?;
        stream.write_all(pixels)?;
        stream.finish()?;
        Ok(writer.finish()?)
    })
}

fn png_encoder<W: Write>(file: W, [width, height]: [u32; 2]) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder
}

type Pictures<'a> = &'a mut dyn ExactSizeIterator<Item = io::Result<Vec<u8>>>;

pub(super) fn write_apng(file: &mut dyn Write, size: [u32; 2], rate: u16, pictures: Pictures) -> io::Result<()> {
    let mut encoder = png_encoder(file, size);
    encoder.set_animated(pictures.len() as u32, 0)?;
    encoder.set_frame_delay(1, rate)?;
    let mut writer = encoder.write_header()?;
    for pixels in pictures {
        writer.write_image_data(&pixels?)?;
    }
    Ok(writer.finish()?)
}

pub(super) fn write_gif(file: &mut dyn Write, size: [u32; 2], rate: u16, pictures: Pictures) -> io::Result<()> {
    let [width, height] = size.map(|side| side as u16);
    let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    for pixels in pictures {
        let frame = gif::Frame::from_rgba_speed(width, height, &mut pixels?, 10);
        // Browsers take a delay of under two hundredths of a second for one of ten.
        let frame = gif::Frame { delay: (100 / rate.max(1)).max(2), dispose: gif::DisposalMethod::Background, ..frame };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}
