use tenon::ErrorKind::{Invalid, LimitExceeded};
use tenon::{DType, ImageLayout, Result, Tensor, View};

use crate::assert_error;

#[test]
fn a_view_cannot_reach_outside_its_slice() {
    let data = [0f32; 6];
    assert_error(View::new(&data, [7]), Invalid, &["7", "6"]);
    assert_error(View::new(&data, [1 << 32, 1 << 32, 6]), Invalid, &["6"]);
    assert_error(View::new(&data, [6, 1, 1, 1, 1, 1, 1, 1, 1]), LimitExceeded, &["8", "9"]);
    assert_error(View::strided(&data, [2, 3], [4, 1], 0), Invalid, &["0 to 6"]);
    assert_error(View::strided(&data, [3], [-1], 1), Invalid, &["-1 to 1"]);
    assert_error(View::strided(&data, [], [], 6), Invalid, &["6 to 6"]);
    assert_error(View::strided(&data, [1 << 62; 8], [isize::MAX; 8], 0), Invalid, &["reaches"]);
    assert_error(View::strided(&data, [2, 3], [1], 0), Invalid, &["2 strides"]);
}

#[test]
fn strides_may_be_negative_zero_or_permuted() -> Result<()> {
    let data = [0u8, 1, 2, 3, 4, 5];
    let copy = |view| Tensor::from_view(view).map(|tensor| tensor.as_bytes().to_vec());
    assert_eq!(copy(View::strided(&data, [3], [-2], 5)?)?, [5, 3, 1]);
    assert_eq!(copy(View::strided(&data, [2, 2], [0, 1], 1)?)?, [1, 2, 1, 2]);
    let matrix = View::new(&data, [2, 3])?;
    assert_eq!(copy(matrix.permuted([1, 0])?)?, [0, 3, 1, 4, 2, 5]);
    assert_error(matrix.permuted([1, 0])?.as_slice::<u8>(), Invalid, &["dense"]);
    assert_error(matrix.permuted([1, 1]), Invalid, &["[1, 1]"]);
    Ok(())
}

#[test]
fn an_image_skips_its_row_padding() -> Result<()> {
    let layout = ImageLayout { width: 1, height: 2, channels: 2, row_bytes: 6 };
    let data = [1u16, 2, 99, 3, 4];
    let tensor = Tensor::from_view(View::image(&data, layout)?)?;
    assert_eq!(tensor.shape(), [1, 2, 1, 2]);
    assert_eq!(tensor.as_slice::<u16>()?, [1, 2, 3, 4]);
    for row_bytes in [2, 5] {
        assert_error(View::image(&data, ImageLayout { row_bytes, ..layout }), Invalid, &["row"]);
    }
    Ok(())
}

#[test]
fn elements_are_read_only_as_their_own_type() -> Result<()> {
    let mut tensor = Tensor::zeros(DType::I32, [2])?;
    tensor.as_mut_slice::<i32>()?[1] = 7;
    assert_eq!(tensor.as_slice::<i32>()?, [0, 7]);
    assert_error(tensor.as_slice::<f32>(), Invalid, &["f32", "i32"]);
    assert_error(tensor.as_mut_slice::<u32>(), Invalid, &["u32", "i32"]);
    assert_error(View::absent().as_slice::<u8>(), Invalid, &["nothing"]);
    assert_error(Tensor::from_bytes(DType::Bool, [2], &[1, 2]), Invalid, &["bool", "2"]);
    assert_error(Tensor::from_bytes(DType::F32, [2], &[0; 7]), Invalid, &["8", "7"]);
    assert!(Tensor::zeros(DType::F64, [0, 4])?.as_slice::<f64>()?.is_empty());
    Ok(())
}

#[test]
fn four_bit_elements_are_packed() -> Result<()> {
    let packed = Tensor::from_bytes(DType::I4, [3], &[0xf1, 0x07])?;
    let wide = tenon::ops::cast(&packed, DType::I32)?;
    assert_eq!(wide.as_slice::<i32>()?, [1, -1, 7]);
    assert_eq!(tenon::ops::cast(&wide, DType::I4)?.as_bytes(), [0xf1, 0x07]);
    assert_error(Tensor::from_bytes(DType::U4, [3], &[0; 3]), Invalid, &["2 bytes"]);
    let square = Tensor::zeros(DType::U4, [2, 2])?;
    assert_error(square.view().permuted([1, 0]), Invalid, &["dense"]);
    Ok(())
}

#[test]
fn dtypes_parse_as_they_print() {
    for &dtype in DType::ALL {
        assert_eq!(dtype.to_string().parse(), Ok(dtype));
    }
    assert_error("float".parse::<DType>(), Invalid, &["f32", "float"]);
}
