use tenon::ErrorKind::{Invalid, Unsupported};
use tenon::{Context, DType, DlPack, Result, Tensor, View, ViewMut};

use crate::assert_error;

const COUNTING: [i32; 6] = [0, 1, 2, 3, 4, 5];

fn values(view: View) -> Result<Vec<i32>> {
    Ok(Tensor::from_view(view)?.as_slice()?.to_vec())
}

#[test]
fn views_are_sliced_and_reshaped_in_place() -> Result<()> {
    let view = View::new(&COUNTING, [2, 3])?;
    assert_eq!(values(view.sliced(1, 1..3)?)?, [1, 2, 4, 5]);
    assert_eq!(values(view.stepped(1, -2)?.stepped(0, -1)?)?, [5, 3, 2, 0]);
    assert_eq!(values(view.stepped(0, isize::MIN)?)?, [3, 4, 5]);
    assert_eq!(values(view.stepped(1, isize::MAX)?)?, [0, 3]);
    assert_eq!(view.sliced(0, 2..2)?.stepped(0, -1)?.shape(), [0, 3]);
    assert!(std::ptr::eq(view.sliced(0, 1..2)?.reshaped([3])?.as_slice()?, &COUNTING[3..]));
    assert_error(view.sliced(1, 2..4), Invalid, &["no range from 2 to 4"]);
    assert_error(view.sliced(2, 0..1), Invalid, &["no axis 2"]);
    assert_error(view.stepped(0, 0), Invalid, &["step is 0"]);
    assert_error(view.reshaped([4]), Invalid, &["6 elements"]);
    assert_error(view.permuted([1, 0])?.reshaped([6]), Unsupported, &["needs a copy"]);

    let packed = Tensor::from_bytes(DType::U4, [4], &[0x21, 0x43])?;
    assert_eq!(packed.view().sliced(0, 2..4)?.as_bytes()?, [0x43]);
    assert_error(packed.view().sliced(0, 1..3), Unsupported, &["must start a byte"]);
    Ok(())
}

#[test]
fn parts_of_a_view_are_filled_copied_and_joined() -> Result<()> {
    let (mut data, source) = ([0; 6], View::new(&COUNTING, [2, 3])?);
    let mut whole = ViewMut::new(&mut data, [2, 3])?;
    whole.reborrow().sliced(1, 1..2)?.fill(9)?;
    whole.reborrow().stepped(1, -2)?.copy_from(source.sliced(1, 1..3)?)?;
    assert_error(whole.fill(9f32), Invalid, &["one element of i32"]);
    assert_error(whole.copy_from(source.permuted([1, 0])?), Invalid, &["one dtype and shape"]);
    assert_eq!(data, [2, 9, 1, 5, 9, 4]);

    let joined = Tensor::concat(&[source.sliced(1, 2..3)?, source], 1)?;
    assert_eq!(joined.as_slice::<i32>()?, [2, 0, 1, 2, 5, 3, 4, 5]);
    assert_error(Tensor::concat(&[source.sliced(1, 2..3)?, source], 0), Invalid, &["Concat"]);
    assert_error(Tensor::concat(&[], 0), Invalid, &["Concat"]);
    Ok(())
}

#[test]
fn dlpack_carries_a_tensor_without_a_copy_and_frees_it() -> Result<()> {
    let context = Context::builder().build()?;
    let tensor = context.copy(View::new(&COUNTING, [2, 3])?)?;
    let address = tensor.as_bytes().as_ptr();
    let raw = DlPack::try_from(tensor).unwrap().into_raw();
    // SAFETY: it has just been given up.
    let managed = unsafe { DlPack::from_raw(raw) };
    assert_eq!(managed.view()?.as_bytes()?.as_ptr(), address);
    assert_eq!(values(managed.view()?.sliced(0, 1..2)?)?, [3, 4, 5]);
    drop(managed);
    assert_eq!(context.memory_use()?.bytes, 0);

    let (error, kept) = DlPack::try_from(Tensor::from_bytes(DType::U4, [2], &[0x21])?).unwrap_err();
    assert_eq!((error.kind(), kept.as_bytes()), (Unsupported, &[0x21][..]));
    Ok(())
}
