//! Strings in a delta encoding begin with their count, for which the `parquet` crate allocates unchecked.

use parquet::basic::Encoding;
use parquet::column::page::Page;

use super::thrift::Thrift;

/// Writers use four or eight to a block.
const MAX_MINIBLOCKS: u64 = 1 << 10;

/// `None` if the page states more strings than it has values. `level_kinds` is how many of the two kinds of level its
/// column has.
pub fn check_counts(page: &Page, level_kinds: usize) -> Option<()> {
    let lists_of_lengths = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return Some(()),
    };
    let mut bytes = &page.buffer()[..];
    if let Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } = page {
        bytes = bytes.get(*def_levels_byte_len as usize + *rep_levels_byte_len as usize..)?;
    } else {
        for _ in 0..level_kinds {
            let (length, rest) = bytes.split_first_chunk()?;
            bytes = rest.get(u32::from_le_bytes(*length) as usize..)?;
        }
    }
    let mut values = Thrift(bytes);
    (0..lists_of_lengths)
        .try_for_each(|_| if values.0.is_empty() { Some(()) } else { skip(&mut values, page.num_values()) })
}

/// Passes over a list of at most `most` integers: a header with the first, then blocks of bit-packed differences.
fn skip(list: &mut Thrift, most: u32) -> Option<()> {
    let block_size = list.unsigned()?;
    let miniblocks = list.unsigned()?;
    let count = list.unsigned().filter(|count| *count <= most.into())?;
    let miniblock_size = block_size.checked_div(miniblocks).filter(|size| *size > 0 && miniblocks <= MAX_MINIBLOCKS)?;
    list.unsigned()?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        list.unsigned()?;
        for width in list.0.split_off(..miniblocks as usize)? {
            if left > 0 {
                let bytes = miniblock_size.checked_mul((*width).into())? / 8;
                list.0 = list.0.get(usize::try_from(bytes).ok()?..).unwrap_or_default();
                left = left.saturating_sub(miniblock_size);
            }
        }
    }
    Some(())
}
