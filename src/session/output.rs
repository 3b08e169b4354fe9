//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::Error;
use crate::model::printable;

/// Writes a file that takes its name once it is whole. A failure leaves no partial file, and an older one as it was.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    replace_file(path, write).map_err(|cause| Error::file(path, format!("cannot save it: {cause}")))
}

/// The same with the system's own error. A link stays, and the file that it leads to is replaced.
pub(super) fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let path = real_path(path)?;
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("something that is no file has that name"));
    }
    let mut file = BufWriter::new(AtomicWriteFile::open(path)?);
    write(&mut file)?;
    file.into_inner()?.commit()
}

/// The true place of the folder that a file is in. A link to the file itself stays a link.
pub(super) fn folder_of(path: &Path) -> io::Result<PathBuf> {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).canonicalize()
}

/// The true place of a file, after all links. Only its folder has to exist.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            let folder = folder_of(path)?;
            match path.read_link() {
                Ok(target) => real_path(&folder.join(target)),
                Err(_) => Ok(folder.join(path.file_name().ok_or(cause)?)),
            }
        }
        outcome => outcome,
    }
}

/// Lines of text with no other control characters, which a file's name or content could bring to a terminal.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| if line.contains(char::is_control) { printable(line.as_bytes()) } else { line.to_owned() };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// A text as a field of CSV. An apostrophe keeps a spreadsheet from taking it for a formula.
pub(super) fn csv_text(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let text = format!("{guard}{text}");
    if text.contains([',', ';', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// A path's extension in lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Saves RGBA pixels, top row first, as a PNG.
pub fn save_png(path: &Path, size: [u32; 2], pixels: &[u8]) -> Result<(), Error> {
    save_png_with_dpi(path, size, None, pixels)
}

/// The same, and perhaps says in the file how many of its pixels make an inch.
pub(super) fn save_png_with_dpi(path: &Path, size: [u32; 2], dpi: Option<f32>, pixels: &[u8]) -> Result<(), Error> {
    write_atomically(path, |file| write_png(file, size, dpi, pixels))
}

/// Writes such a PNG anywhere.
pub fn write_png(file: &mut dyn Write, size: [u32; 2], dpi: Option<f32>, pixels: &[u8]) -> io::Result<()> {
    const METRES_PER_INCH: f32 = 0.0254;
    let mut encoder = png_encoder(file, size);
    let per_metre = dpi.map(|dpi| (dpi / METRES_PER_INCH).round() as u32);
    encoder.set_pixel_dims(per_metre.map(|count| png::PixelDimensions {
        xppu: count,
        yppu: count,
        unit: png::Unit::Meter,
    }));
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    stream.write_all(pixels)?;
    stream.finish()?;
    Ok(writer.finish()?)
}

fn png_encoder<W: Write>(file: W, [width, height]: [u32; 2]) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder
}

pub(super) type Pictures<'a> = &'a mut (dyn ExactSizeIterator<Item = io::Result<Vec<u8>>> + Send);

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

/// When a GIF shows its pictures. Its times are whole hundredths of a second, so they are rounded from the start, and
/// not one by one.
pub(super) struct GifTiming {
    pictures: usize,
    /// How many of them are kept.
    pub shown: usize,
    hundredths: usize,
}

impl GifTiming {
    /// Browsers take a shorter delay for a tenth of a second.
    const MIN_DELAY: usize = 2;

    pub fn new(pictures: usize, rate: u16) -> Self {
        let hundredths = rounded_quotient(100 * pictures, rate.max(1).into()).max(Self::MIN_DELAY);
        Self { pictures, shown: pictures.min(hundredths / Self::MIN_DELAY), hundredths }
    }

    /// How long a picture stays, unless it is left out.
    fn delay(&self, picture: usize) -> Option<u16> {
        let shown_before = |picture: usize| (picture * self.shown).div_ceil(self.pictures);
        let start = |picture| rounded_quotient(shown_before(picture) * self.hundredths, self.shown);
        Some((start(picture + 1) - start(picture)) as u16).filter(|&delay| delay > 0)
    }
}

fn rounded_quotient(dividend: usize, divisor: usize) -> usize {
    (dividend + divisor / 2) / divisor
}

pub(super) fn write_gif(file: &mut dyn Write, size: [u32; 2], rate: u16, pictures: Pictures) -> io::Result<()> {
    let [width, height] = size.map(|side| side as u16);
    let timing = GifTiming::new(pictures.len(), rate);
    let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    for (number, pixels) in pictures.enumerate() {
        let mut pixels = pixels?;
        let Some(delay) = timing.delay(number) else { continue };
        let frame = gif::Frame::from_rgba_speed(width, height, &mut pixels, 10);
        let frame = gif::Frame { delay, dispose: gif::DisposalMethod::Background, ..frame };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}
