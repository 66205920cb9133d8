use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use proptest::prelude::*;

use super::*;
use crate::tests::{assert_has, seeded};

fn saved(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn sizes(file: &[u8]) -> Vec<(u32, u32)> {
    images(file).unwrap().strips.iter().map(|strip| strip.size).collect()
}

fn refusal(file: &[u8]) -> String {
    images(file).err().unwrap().to_string()
}

#[test]
fn each_format_becomes_one_that_every_provider_takes() {
    use ImageFormat::*;
    for format in [Png, Jpeg, Gif, WebP, Tiff, Bmp] {
        let strips = images(&saved(RgbImage::new(30, 20), format)).unwrap().strips;

        assert_eq!((strips.len(), strips[0].media_type, strips[0].size), (1, "image/png", (30, 20)), "{format:?}");
    }
}

#[test]
fn a_wide_picture_is_shrunk_and_a_long_one_is_cut_into_strips() {
    assert_eq!(sizes(&saved(RgbImage::new(3136, 40), ImageFormat::Png)), [(1568, 20)]);
    assert_eq!(sizes(&saved(RgbImage::new(40, 2800), ImageFormat::Png)), [(40, 1470), (40, 1400)]);
}

#[test]
fn a_clear_ground_becomes_white() {
    let file = saved(RgbaImage::from_fn(2, 1, |x, _| Rgba([0, 0, 0, if x == 0 { 255 } else { 0 }])), ImageFormat::Png);

    let shown = image::load_from_memory(&images(&file).unwrap().strips[0].bytes).unwrap().to_rgb8();

    assert_eq!([shown[(0, 0)], shown[(1, 0)]], [Rgb([0; 3]), Rgb([255; 3])]);
}

#[test]
fn a_photo_is_turned_upright_and_loses_its_metadata() {
    let plain = saved(RgbImage::new(30, 20), ImageFormat::Jpeg);
    // One entry, which says that the camera was held on its side.
    let exif = b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";

    let strips = images(&[&plain[..2], exif, &plain[2..]].concat()).unwrap().strips;

    assert_eq!(strips[0].size, (20, 30));
    assert!(!strips[0].bytes.windows(4).any(|bytes| bytes.eq_ignore_ascii_case(b"exif")));
}

#[test]
fn a_tiff_says_that_it_has_more_pages() {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    for _ in 0..2 {
        encoder.write_image::<tiff::encoder::colortype::Gray8>(2, 2, &[0; 4]).unwrap();
    }

    assert_has(images(file.get_ref()).unwrap().note.unwrap(), "only its first page");
}

#[test]
fn a_damaged_huge_or_foreign_picture_is_refused_with_its_format_and_cause() {
    let png = saved(RgbImage::new(30, 20), ImageFormat::Png);
    let mut huge = saved(RgbImage::new(1, 1), ImageFormat::Bmp);
    huge[18..26].copy_from_slice(&[20_000_u32.to_le_bytes(), 20_000_u32.to_le_bytes()].concat());

    assert_has(refusal(&png[..50]), "the PNG picture is damaged");
    assert_has(refusal(&huge), "the BMP picture is too large (it has more than 120 million pixels");
    assert_has(refusal(b"\0\0\0\x18ftypheic"), "the HEIC picture cannot be decoded; ask for it as JPEG");
    assert_eq!(picture_format(b"BMW,Audi,Seat\n1,2,3\n"), None);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn strips_cover_every_row_and_none_beyond(width in 1..5_000_u32, height in 1..200_000_u32) {
        let mut covered = 0;
        for (top, rows) in fit::strips(width, height) {
            prop_assert!(top <= covered && rows > 0);
            covered = top + rows;
        }
        prop_assert_eq!(covered, height);
    }
}
