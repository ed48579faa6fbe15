//! The one kind of file in ONNX Runtime's own format that is read: a lone Identity node.
//! The `ort` crate clones a tensor by running such a model.

use std::ffi::{CStr, CString};
use std::ptr;

use tenon_sys as sys;

use crate::status::Result;
use crate::tenon::{Context, Owned, check};

/// A place in a FlatBuffer. Every read is checked.
#[derive(Clone, Copy)]
struct Place<'a>(&'a [u8], usize);

impl<'a> Place<'a> {
    fn plus(self, bytes: isize) -> Option<Self> {
        Some(Self(self.0, self.1.checked_add_signed(bytes)?))
    }

    fn read<const N: usize>(self) -> Option<[u8; N]> {
        self.0.get(self.1..)?.first_chunk().copied()
    }

    fn number(self) -> Option<isize> {
        Some(i32::from_le_bytes(self.read()?) as isize)
    }

    fn follow(self) -> Option<Self> {
        self.plus(self.number()?)
    }

    fn field(self, index: isize) -> Option<Self> {
        let (offsets, slot) = (self.plus(self.number()?.checked_neg()?)?, 4 + 2 * index);
        let short = |at| Some(u16::from_le_bytes(offsets.plus(at)?.read()?) as isize);
        self.plus(short(slot).filter(|&offset| offset != 0 && Some(slot) < short(0))?)
    }

    fn child(self, index: isize) -> Option<Self> {
        self.field(index)?.follow()
    }

    fn elements(self) -> Option<impl Iterator<Item = Self> + use<'a>> {
        Some((1..=self.number()?).map_while(move |n| self.plus(n.checked_mul(4)?)?.follow()))
    }

    fn only_element(self) -> Option<Self> {
        self.elements()?.next().filter(|_| self.number() == Some(1))
    }

    fn text(self) -> Option<&'a CStr> {
        CStr::from_bytes_until_nul(self.0.get(self.plus(4)?.1..)?).ok()
    }
}

pub struct Identity {
    input: CString,
    output: CString,
    dtype: sys::tenon_dtype,
}

impl Identity {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        // The fields' numbers in ort.fbs.
        let (session_model, model_graph, graph_values, graph_nodes) = (1, 7, 1, 2);
        let (graph_inputs, graph_outputs, node_op, node_inputs, node_outputs) = (5, 6, 5, 8, 9);
        let (value_name, value_type, type_tensor, tensor_dtype) = (0, 2, 2, 0);

        let session = Place(bytes, 0).follow().filter(|_| bytes.get(4..8) == Some(b"ORTM"))?;
        let graph = session.child(session_model)?.child(model_graph)?;
        let node = graph.child(graph_nodes)?.only_element()?;
        let name = |table: Place, list| Some(table.child(list)?.only_element()?.text()?.to_owned());
        let (input, output) = (name(graph, graph_inputs)?, name(graph, graph_outputs)?);
        let is_identity = node.child(node_op)?.text()? == c"Identity"
            && name(node, node_inputs)? == input
            && name(node, node_outputs)? == output;
        let is_input =
            |value: &Place| value.child(value_name).and_then(Place::text) == Some(&input);
        let value = graph.child(graph_values)?.elements()?.find(is_input)?;
        let dtype = value.child(value_type)?.child(type_tensor)?.field(tensor_dtype)?.number()?;
        is_identity.then_some(Self { input, output, dtype: dtype as sys::tenon_dtype })
    }

    /// # Safety
    /// What the options point to is live.
    pub unsafe fn load(
        &self,
        context: &Context,
        options: &sys::tenon_model_options,
    ) -> Result<Owned<sys::tenon_model>> {
        let (input, output, op) = (self.input.as_ptr(), self.output.as_ptr(), c"Identity".as_ptr());
        // SAFETY: the caller's promise, and the names end in NUL.
        unsafe {
            let create = |out| sys::tenon_graph_create(context.raw(), out);
            let owner = Owned::new(sys::tenon_graph_release, create)?;
            let graph = owner.raw();
            check(sys::tenon_graph_add_input(graph, input, self.dtype, -1, ptr::null()))?;
            check(sys::tenon_graph_add_node(graph, op, ptr::null(), 0, &input, 1, &output, 1))?;
            check(sys::tenon_graph_add_output(graph, output))?;
            Owned::new(sys::tenon_model_release, |out| {
                sys::tenon_model_from_graph(graph, options, out)
            })
        }
    }
}
