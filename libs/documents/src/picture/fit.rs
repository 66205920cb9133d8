//! Decodes a picture, and encodes it again at a size that a model takes.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GenericImageView, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage};

use super::{Image, Images};
use crate::Error;

/// Providers shrink a longer side to about this, so more pixels would only cost time.
const MAX_SIDE: u32 = 1568;
/// Twenty of these, in Base64, fit the smallest request that a provider allows, of 20 MB.
const MAX_BYTES: usize = 700_000;
/// Above what a phone's camera makes.
const MAX_PIXELS: u64 = 120_000_000;
/// A picture that is taller than this many times its width, such as a receipt, is cut into strips.
const MAX_TALLNESS: u32 = 2;
const MAX_STRIPS: u32 = 8;
const JPEG_QUALITIES: [u8; 4] = [90, 75, 50, 20];

pub fn images(bytes: &[u8]) -> Result<Images, Error> {
    let failed = |error: ImageError| match error {
        ImageError::Limits(_) => too_large(),
        ImageError::Unsupported(what) => {
            Error::fault(format!("is of a kind that cannot be read ({what}); ask for it as JPEG or PNG"))
        }
        other => Error::damaged(other),
    };
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS || decoder.total_bytes() > 4 * MAX_PIXELS {
        return Err(too_large());
    }
    let orientation = decoder.orientation().map_err(failed)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(failed)?;
    picture.apply_orientation(orientation);
    let (width, height) = picture.dimensions();
    let encoded = |(top, rows)| {
        if rows == height { encode(&picture) } else { encode(&picture.crop_imm(0, top, width, rows)) }
    };
    let strips = strips(width, height).map(encoded).collect::<Result<_, _>>().map_err(failed)?;
    let has_more = tiff::decoder::Decoder::new(Cursor::new(bytes)).is_ok_and(|it| it.more_images());
    let note = has_more.then_some("This is only its first page. To read the others, ask for it as PDF.");
    Ok(Images { strips, note })
}

fn too_large() -> Error {
    Error::too_large(format!("it has more than {} million pixels", MAX_PIXELS / 1_000_000))
}

/// The top and the height of each strip. Neighbours overlap, so that no line of text is only seen cut in two.
pub(super) fn strips(width: u32, height: u32) -> impl Iterator<Item = (u32, u32)> {
    let count = height.div_ceil(width.saturating_mul(MAX_TALLNESS).max(MAX_SIDE)).clamp(1, MAX_STRIPS);
    let step = height.div_ceil(count);
    (0..count).map(move |number| (number * step, (step + step / 20).min(height - number * step)))
}

/// PNG keeps small print sharp. A photo would be too large in it.
fn encode(picture: &DynamicImage) -> Result<Image, ImageError> {
    let is_large = picture.width().max(picture.height()) > MAX_SIDE;
    let pixels = if is_large { on_white(&picture.thumbnail(MAX_SIDE, MAX_SIDE)) } else { on_white(picture) };
    let mut image = Image { media_type: "image/png", size: pixels.dimensions(), bytes: Vec::new() };
    pixels.write_to(&mut Cursor::new(&mut image.bytes), ImageFormat::Png)?;
    for quality in JPEG_QUALITIES {
        if image.bytes.len() > MAX_BYTES {
            image.media_type = "image/jpeg";
            image.bytes.clear();
            JpegEncoder::new_with_quality(&mut image.bytes, quality).encode_image(&pixels)?;
        }
    }
    Ok(image)
}

/// Black text on a clear ground would otherwise be black on black.
fn on_white(picture: &DynamicImage) -> RgbImage {
    if !picture.color().has_alpha() {
        return picture.to_rgb8();
    }
    let clear = picture.to_rgba8();
    RgbImage::from_fn(clear.width(), clear.height(), |x, y| {
        let [red, green, blue, alpha] = clear.get_pixel(x, y).0;
        Rgb([red, green, blue].map(|colour| 255 - (u16::from(255 - colour) * u16::from(alpha) / 255) as u8))
    })
}
