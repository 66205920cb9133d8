//! Little-endian fields of a record. What lies beyond its end reads as zero, since writers cut off optional fields.

pub trait Fields {
    fn bytes_at<const N: usize>(&self, at: usize) -> [u8; N];

    /// The rest of the record.
    fn rest_at(&self, at: usize) -> &[u8];

    fn u8_at(&self, at: usize) -> u8 {
        u8::from_le_bytes(self.bytes_at(at))
    }

    fn u16_at(&self, at: usize) -> u16 {
        u16::from_le_bytes(self.bytes_at(at))
    }

    fn u32_at(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.bytes_at(at))
    }

    /// Up to `count` units of UTF-16.
    fn units_at(&self, at: usize, count: usize) -> Vec<u16> {
        self.rest_at(at).as_chunks().0.iter().take(count).map(|unit| u16::from_le_bytes(*unit)).collect()
    }
}

impl Fields for [u8] {
    fn bytes_at<const N: usize>(&self, at: usize) -> [u8; N] {
        self.rest_at(at).first_chunk().copied().unwrap_or([0; N])
    }

    fn rest_at(&self, at: usize) -> &[u8] {
        self.get(at..).unwrap_or_default()
    }
}
