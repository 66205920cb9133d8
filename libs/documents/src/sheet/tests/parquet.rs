use std::sync::Arc;

use parquet::basic::{Compression, Encoding};
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type, Int96, Int96Type,
};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;

use super::{load, refusal};
use crate::tests::{assert_has, seeded};
use crate::text;

type Group<'a> = SerializedRowGroupWriter<'a, Vec<u8>>;

fn file(fields: &str, compression: Compression, groups: usize, fill: impl Fn(&mut Group)) -> Vec<u8> {
    let schema = Arc::new(parse_message_type(&format!("message m {{ {fields} }}")).unwrap());
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
    for _ in 0..groups {
        let mut group = writer.next_row_group().unwrap();
        fill(&mut group);
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

/// `levels` are those of definition, then those of repetition, as far as the column has any.
fn column<T: DataType>(group: &mut Group, values: &[T::T], levels: &[&[i16]]) {
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<T>().write_batch(values, levels.first().copied(), levels.get(1).copied()).unwrap();
    column.close().unwrap();
}

fn sales(compression: Compression) -> Vec<u8> {
    file("required binary shop (STRING); optional int32 sales;", compression, 2, |group| {
        column::<ByteArrayType>(group, &["Quay".into(), "a|b".into()], &[]);
        column::<Int32Type>(group, &[10], &[&[1, 0]]);
    })
}

#[test]
fn every_row_group_is_read_in_every_compression() {
    for compression in [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::ZSTD(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::LZ4,
        Compression::LZ4_RAW,
    ] {
        let file = sales(compression);
        assert_eq!(load("a.parquet", &file).unwrap(), format!("shop|sales{}", "\n'Quay'|10\n'a|b'|null".repeat(2)));
        assert!(
            text("part-0", &file)
                .unwrap()
                .starts_with("| shop | sales |\n| --- | --- |\n| Quay | 10 |\n| a\\|b |  |\n")
        );
    }
}

#[test]
fn numbers_keep_their_digits() {
    let fields =
        "required int32 a (DECIMAL(5,2)); required fixed_len_byte_array(16) b (DECIMAL(38,4)); required int64 id;
                  required int64 d (INTEGER(64,false)); required float e; required boolean f;";
    let file = file(fields, Compression::UNCOMPRESSED, 1, |group| {
        column::<Int32Type>(group, &[-5], &[]);
        column::<FixedLenByteArrayType>(group, &[123_456_789_012_345_678_901_i128.to_be_bytes().to_vec().into()], &[]);
        column::<Int64Type>(group, &[i64::MIN], &[]);
        column::<Int64Type>(group, &[-1], &[]);
        column::<FloatType>(group, &[0.1], &[]);
        column::<BoolType>(group, &[true], &[]);
    });
    let row = "| -0.05 | 12345678901234567.8901 | -9223372036854775808 | 18446744073709551615 | 0.1 | true |";
    assert_has(text("a.parquet", &file).unwrap(), row);
    let table = load("a.parquet", &file).unwrap();
    assert_has(&table, "|'-9223372036854775808'|'18446744073709551615'|0.1|1\n");
    assert_has(table, "[b: is rounded to about 16 digits");
}

#[test]
fn times_of_every_unit_are_in_iso_form() {
    let fields = "required int32 a (DATE); required int64 b (TIMESTAMP(MILLIS,true)); required int64 c (TIMESTAMP(MICROS,false));
                  required int64 d (TIMESTAMP(NANOS,false)); required int96 e; required int64 f (TIME(NANOS,false));";
    let file = file(fields, Compression::UNCOMPRESSED, 1, |group| {
        column::<Int32Type>(group, &[19_753], &[]);
        column::<Int64Type>(group, &[1_500], &[]);
        column::<Int64Type>(group, &[-1], &[]);
        column::<Int64Type>(group, &[1], &[]);
        column::<Int96Type>(group, &[Int96::from(vec![7, 0, 2_440_589])], &[]);
        column::<Int64Type>(group, &[3_600_000_000_000], &[]);
    });
    let row = "| 2024-01-31 | 1970-01-01 00:00:01.5Z | 1969-12-31 23:59:59.999999 | 1970-01-01 00:00:00.000000001 \
               | 1970-01-02 00:00:00.000000007 | 01:00:00 |";
    assert_has(text("a.parquet", &file).unwrap(), row);
}

#[test]
fn bytes_are_read_by_their_type() {
    let fields = "required fixed_len_byte_array(16) a (UUID); required fixed_len_byte_array(2) b (FLOAT16);
                  required binary c; required binary d;";
    let file = file(fields, Compression::UNCOMPRESSED, 1, |group| {
        column::<FixedLenByteArrayType>(group, &[vec![0xAB; 16].into()], &[]);
        column::<FixedLenByteArrayType>(group, &[vec![0x00, 0xBE].into()], &[]);
        column::<ByteArrayType>(group, &["Tea".into()], &[]);
        column::<ByteArrayType>(group, &[vec![0, 255].into()], &[]);
    });
    let row = "| abababab-abab-abab-abab-abababababab | -1.5 | Tea | [2 bytes: 00ff] |";
    assert_has(text("a.parquet", &file).unwrap(), row);
}

#[test]
fn a_duration_from_pandas_has_its_unit_named() {
    let schema = Arc::new(parse_message_type("message m { required int64 wait; }").unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let stated = r#"{"columns": [{"field_name": "wait", "numpy_type": "timedelta64[ns]"}]}"#;
    writer.append_key_value_metadata(KeyValue::new("pandas".into(), String::from(stated)));
    assert_has(load("a.parquet", writer.into_inner().unwrap()).unwrap(), "[wait: is a length of time in ns.]");
}

#[test]
fn a_struct_is_columns_and_a_list_or_map_is_json() {
    let fields = "optional group a { optional int32 b; }
                  optional group c (LIST) { repeated group list { optional int32 element; } }
                  required group d (MAP) { repeated group key_value { required int32 key; required binary value (STRING); } }
                  required group e (LIST) { repeated group array { required int32 f; } }";
    let file = file(fields, Compression::UNCOMPRESSED, 1, |group| {
        column::<Int32Type>(group, &[1], &[&[2, 1, 0]]);
        column::<Int32Type>(group, &[2], &[&[3, 2, 1, 0], &[0, 1, 0, 0]]);
        column::<Int32Type>(group, &[3, 4], &[&[1, 1, 0, 0], &[0, 1, 0, 0]]);
        column::<ByteArrayType>(group, &["x".into(), "y".into()], &[&[1, 1, 0, 0], &[0, 1, 0, 0]]);
        column::<Int32Type>(group, &[5], &[&[0, 0, 1], &[0, 0, 0]]);
    });
    let expected = [
        r#"a_b|c|d|e"#,
        r#"1|'[2,null]'|'{"3":"x","4":"y"}'|'[]'"#,
        "null|'[]'|'{}'|'[]'",
        r#"null|null|'{}'|'[{"f":5}]'"#,
    ];
    assert_eq!(load("a.parquet", file).unwrap(), expected.join("\n"));
}

#[test]
fn a_file_that_is_cut_encrypted_or_lies_about_its_sizes_is_refused() {
    let whole = sales(Compression::SNAPPY);
    let footer = whole.len() - 8 - u32::from_le_bytes(whole[whole.len() - 8..][..4].try_into().unwrap()) as usize;
    let ending_in = |tail: &[u8]| [&whole[..whole.len() - tail.len()], tail].concat();
    assert_has(refusal("a.parquet", &whole[..50]), "the Parquet file is damaged (it breaks off");
    assert_has(refusal("a.parquet", "shop,sales"), "the Parquet file is damaged (it does not begin");
    assert_has(refusal("a.parquet", ending_in(b"PARE")), "the Parquet file is encrypted");
    assert_has(refusal("a.parquet", ending_in(b"\xFF\xFF\xFF\x7FPAR1")), "footer is longer than the file");
    assert_has(refusal("a.parquet", [&whole[..10], &whole[footer..]].concat()), "a column lies outside");
    let mut large_page = whole.clone();
    large_page.splice(7..8, *b"\xFE\xFF\xFF\xFF\x0F");
    assert_has(refusal("a.parquet", large_page), "a page is larger than its column");
    let packed = file("required binary a;", Compression::GZIP(Default::default()), 1, |group| {
        column::<ByteArrayType>(group, &[vec![0; 50].into()], &[]);
    });
    assert_has(refusal("a.parquet", [&packed[..7], &[2], &packed[8..]].concat()), "a page is larger than it states");
    let deep = format!("{}required int32 a;{}", "required group g {".repeat(70), "}".repeat(70));
    assert_has(refusal("a.parquet", file(&deep, Compression::UNCOMPRESSED, 0, |_| {})), "nested more than 64 deep");
}

#[test]
fn strings_in_a_delta_encoding_are_read_unless_their_count_is_a_lie() {
    for encoding in [Encoding::DELTA_BYTE_ARRAY, Encoding::DELTA_LENGTH_BYTE_ARRAY] {
        let schema = Arc::new(parse_message_type("message m { optional binary a; }").unwrap());
        let properties = WriterProperties::builder().set_dictionary_enabled(false).set_encoding(encoding).build();
        let mut writer = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
        let mut group = writer.next_row_group().unwrap();
        column::<ByteArrayType>(&mut group, &["Tea".into(), "Teapot".into()], &[&[1, 0, 1]]);
        group.close().unwrap();
        let mut bytes = writer.into_inner().unwrap();
        assert_eq!(load("a.parquet", &bytes).unwrap(), "a\n'Tea'\nnull\n'Teapot'");
        // Blocks of 128 in 4 parts, and 2 values.
        let header = bytes.windows(4).rposition(|bytes| bytes == [0x80, 1, 4, 2]).unwrap();
        bytes[header + 3] = 100;
        assert_has(refusal("a.parquet", bytes), "too many values");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_changed_byte_gives_all_rows_or_an_error_about_parquet(at: usize, flip in 1_u8..) {
        let mut bytes = sales(Compression::SNAPPY);
        let at = at % bytes.len();
        bytes[at] ^= flip;
        match text("a.parquet", &bytes) {
            Ok(text) => prop_assert_eq!(text.lines().count(), 6),
            Err(error) => prop_assert!(error.to_string().contains("Parquet"), "{error}"),
        }
    }
}
