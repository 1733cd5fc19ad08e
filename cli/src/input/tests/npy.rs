use onchip::DType;

use super::{assert_refused, columns, open, read};
use crate::input::Options;

pub fn with_header(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32 + 1).to_le_bytes();
    [
        b"\x93NUMPY",
        &[version, 0][..],
        &length[..if version == 1 { 2 } else { 4 }],
        header.as_bytes(),
        b"\n",
        data,
    ]
    .concat()
}

fn header(descr: &str, fortran: &str, shape: &str) -> String {
    format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': ({shape}), }}")
}

pub fn file(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    with_header(1, &header(descr, "False", shape), data)
}

#[test]
fn every_type_in_either_byte_order() {
    let cases: [(&str, &[u8], DType, f64); 13] = [
        ("f8", &(-2.5f64).to_le_bytes(), DType::F64, -2.5),
        ("f4", &0.1f32.to_le_bytes(), DType::F32, 0.1f32.into()),
        ("f2", &[0x00, 0xc1], DType::F32, -2.5),
        ("i1", &[0xfd], DType::I32, -3.0),
        ("i2", &(-300i16).to_le_bytes(), DType::I32, -300.0),
        ("i4", &i32::MIN.to_le_bytes(), DType::I32, i32::MIN.into()),
        ("i8", &(-7i64).to_le_bytes(), DType::I32, -7.0),
        ("i8", &3_000_000_000i64.to_le_bytes(), DType::U32, 3e9),
        ("u1", &[0xfd], DType::U32, 253.0),
        ("u2", &40_000u16.to_le_bytes(), DType::U32, 4e4),
        ("u4", &u32::MAX.to_le_bytes(), DType::U32, u32::MAX.into()),
        ("u8", &9u64.to_le_bytes(), DType::U32, 9.0),
        ("b1", &[1], DType::U32, 1.0),
    ];
    for (code, little, dtype, value) in cases {
        let big: Vec<_> = little.iter().rev().copied().collect();
        for (version, order, data) in [(1, '<', little), (2, '>', &big), (3, '<', little)] {
            let bytes = with_header(version, &header(&format!("{order}{code}"), "False", "1,"), data);
            let input = open(&bytes, version != 3, Options::default()).unwrap();
            assert_eq!(input.dtype(), dtype, "{order}{code}");
            assert_eq!(input.read::<f64>(&mut Vec::new()).unwrap().values, [value], "{order}{code}");
        }
    }
}

#[test]
fn fortran_order_and_shapes() {
    let data: Vec<u8> = (0..12).collect();
    let array =
        read::<u32>(with_header(1, &header("|u1", "True", "2, 3, 1, 2"), &data), Options::default()).unwrap();
    assert_eq!((array.shape, array.values), (vec![2, 3, 1, 2], vec![0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]));
    assert_eq!(
        read::<u32>(file("|u1", "4, 3", &data), columns("3,1")).unwrap().values,
        [2, 0, 5, 3, 8, 6, 11, 9]
    );
    assert_eq!(read::<u32>(file("|u1", "", &[7]), Options::default()).unwrap().values, [7]);
    assert_eq!(read::<f32>(file("<f4", "3, 0", &[]), Options::default()).unwrap().table(), (3, 0));
}

#[test]
fn data_longer_than_one_chunk() {
    let values: Vec<u32> = (0..150_000).collect();
    let bytes = file("<u4", "150000,", bytemuck::cast_slice(&values));
    assert_eq!(read::<u32>(&bytes, Options::default()).unwrap().values, values);
    assert_eq!(read::<i32>(&bytes, Options::default()).unwrap().values[149_999], 149_999);
}

#[test]
fn damaged_files_are_refused() {
    let nested = format!("{{'descr': '<f4', 'shape': {}1{}}}", "(".repeat(60), ")".repeat(60));
    for (bytes, cause) in [
        (file("<f8", "1000000000000,", &[0; 8]), "claims 8000000000000 bytes of data"),
        (file("<f8", "1,", &[0; 16]), "but the file holds 16"),
        (file("<f8", "4294967296, 4294967296", &[]), "which no file can hold"),
        (file("<f8", "-1,", &[]), "which no file can hold"),
        (file("<f8", "1000000000000, 0", &[]), "past the limit"),
        (file("<c16", "1,", &[0; 16]), "'<c16' is not supported"),
        (file("|O", "1,", &[0; 8]), "'|O' is not supported"),
        (
            file("<i8", "1,", &(1i64 << 40).to_le_bytes()),
            "element 0 is 1099511627776.0, which does not fit i32",
        ),
        (with_header(1, "{'descr': [('a', '<f4')], 'shape': (1,)}", &[]), "arrays of records"),
        (with_header(1, "{'descr': '<f4', 'shape': (1,)}", &[]), "missing key"),
        (with_header(1, &nested, &[]), "the header is damaged"),
        (with_header(4, "", &[]), "version 4.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "a header of 4294967295 bytes is past the limit"),
        (b"\x93NUMPY\x01\x00\x40\x00{'de".to_vec(), "ends within its header"),
        (b"PK\x03\x04".to_vec(), "zip archive"),
    ] {
        assert_refused::<i32>(bytes, Options::default(), cause);
    }
}

#[test]
fn a_pipe_is_not_trusted_for_its_length() {
    for (descr, shape, cause) in [
        ("<f8", "1000000000000,", "the data ends"),
        ("<i8", "1000000000000,", "the data ends"),
        ("<f8", "1,", "more data"),
    ] {
        let input = open(&file(descr, shape, &[0; 16]), false, Options::default()).unwrap();
        let message = input.read::<f64>(&mut Vec::new()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
