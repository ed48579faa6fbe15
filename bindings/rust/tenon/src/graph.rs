//! Graphs of operators, read from a file or built by hand.

use std::ffi::c_char;
use std::path::Path;

use tenon_sys as sys;

use crate::error::check;
use crate::handle::Handle;
use crate::shape::raw_shape;
use crate::{Attributes, Context, DType, Port, Result, View, ffi};

type OperandName =
    unsafe extern "C" fn(*const sys::tenon_graph, usize, usize, *mut *const c_char) -> i32;

/// Values are known by name, and nodes can be added in any order;
/// [`Model::from_graph`](crate::Model::from_graph) checks the whole.
#[derive(Debug)]
pub struct Graph(pub(crate) Handle<sys::tenon_graph>);

// SAFETY: a C handle can move between threads.
unsafe impl Send for Graph {}
// SAFETY: `&self` reaches C only through a const pointer, which C makes thread-safe.
unsafe impl Sync for Graph {}

/// One use of an operator in a graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// As errors and profiles call it.
    pub name: String,
    /// The operator.
    pub op: String,
    /// The values that it reads; `""` for an absent one. Those that its subgraphs read from around
    /// it come last.
    pub inputs: Vec<String>,
    /// The values that it makes.
    pub outputs: Vec<String>,
}

impl Graph {
    /// An empty graph, whose models will use `context`.
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the call makes a graph.
        unsafe {
            Handle::create(sys::tenon_graph_release, |out| {
                sys::tenon_graph_create(context.raw(), out)
            })
        }
        .map(Self)
    }

    /// Reads an ONNX or TensorFlow Lite file. What Tenon does not support is
    /// [listed](Self::unsupported), not refused.
    pub fn load(context: &Context, path: impl AsRef<Path>) -> Result<Self> {
        let path = ffi::c_path(path.as_ref())?;
        // SAFETY: the path ends in NUL, and the call makes a graph.
        unsafe {
            Handle::create(sys::tenon_graph_release, |out| {
                sys::tenon_graph_load(context.raw(), path.as_ptr(), out)
            })
        }
        .map(Self)
    }

    /// Declares an input. A dimension of `None` is free, and a shape of `None` accepts any rank.
    pub fn add_input(
        &mut self,
        name: &str,
        dtype: DType,
        shape: Option<&[Option<usize>]>,
    ) -> Result<()> {
        let (graph, name) = (self.0.get_mut(), ffi::c_string(name)?);
        let (rank, dims) = raw_shape(shape.unwrap_or_default().iter().copied())?;
        let rank = shape.map_or(-1, |_| rank);
        // SAFETY: the name ends in NUL, and there are `rank` dimensions.
        check(unsafe {
            sys::tenon_graph_add_input(graph, name.as_ptr(), dtype as i32, rank, dims.as_ptr())
        })
    }

    /// Adds a copy of `value`.
    pub fn add_constant(&mut self, name: &str, value: View<'_>) -> Result<()> {
        let name = ffi::c_string(name)?;
        // SAFETY: the name ends in NUL, and the view is borrowed for the call.
        check(unsafe { sys::tenon_graph_add_constant(self.0.get_mut(), name.as_ptr(), &value.raw) })
    }

    /// Adds a node, named as its first output. An input named `""` is an absent optional one.
    pub fn add_node(
        &mut self,
        op: &str,
        attributes: impl Into<Attributes>,
        inputs: &[&str],
        outputs: &[&str],
    ) -> Result<()> {
        let op = ffi::c_string(op)?;
        let names = (ffi::c_strings(inputs)?, ffi::c_strings(outputs)?);
        let (inputs, outputs) = (ffi::pointers(&names.0), ffi::pointers(&names.1));
        attributes.into().with_raw(|attributes| {
            // SAFETY: each array comes with its length, and all outlive the call.
            check(unsafe {
                sys::tenon_graph_add_node(
                    self.0.get_mut(),
                    op.as_ptr(),
                    attributes.as_ptr(),
                    attributes.len(),
                    inputs.as_ptr(),
                    inputs.len(),
                    outputs.as_ptr(),
                    outputs.len(),
                )
            })
        })
    }

    /// Makes a value an output.
    pub fn add_output(&mut self, name: &str) -> Result<()> {
        let name = ffi::c_string(name)?;
        // SAFETY: the name ends in NUL.
        check(unsafe { sys::tenon_graph_add_output(self.0.get_mut(), name.as_ptr()) })
    }

    /// The declared inputs.
    pub fn inputs(&self) -> Result<Vec<Port>> {
        let count = self.describe()?.input_count;
        // SAFETY: the function is a graph's.
        unsafe { Port::read_all(self.0.get(), count, sys::tenon_graph_input) }
    }

    /// The declared outputs.
    pub fn outputs(&self) -> Result<Vec<Port>> {
        let count = self.describe()?.output_count;
        // SAFETY: the function is a graph's.
        unsafe { Port::read_all(self.0.get(), count, sys::tenon_graph_output) }
    }

    /// The initializers that the file also declares as inputs, for
    /// [`ModelBuilder::overridable_input`](crate::ModelBuilder::overridable_input).
    pub fn overridable_inputs(&self) -> Result<Vec<Port>> {
        let count = self.describe()?.overridable_count;
        // SAFETY: the function is a graph's.
        unsafe { Port::read_all(self.0.get(), count, sys::tenon_graph_overridable) }
    }

    /// Every node.
    pub fn nodes(&self) -> Result<Vec<Node>> {
        let read = |index| {
            let mut info = sized!(tenon_node_info);
            // SAFETY: the call checks the index.
            check(unsafe { sys::tenon_graph_node(self.0.get(), index, &mut info) })?;
            let inputs = self.operands(index, info.input_count, sys::tenon_graph_node_input)?;
            let outputs = self.operands(index, info.output_count, sys::tenon_graph_node_output)?;
            // SAFETY: the strings live until the graph changes, and it is borrowed.
            let (name, op) = unsafe { (ffi::copy_text(info.name), ffi::copy_text(info.op)) };
            Ok(Node { name, op, inputs, outputs })
        };
        (0..self.describe()?.node_count).map(read).collect()
    }

    /// Each thing that keeps the graph from running, such as an operator and the nodes that use it.
    pub fn unsupported(&self) -> Result<Vec<String>> {
        let read = |index| {
            let mut message = std::ptr::null();
            // SAFETY: the call checks the index.
            check(unsafe { sys::tenon_graph_unsupported(self.0.get(), index, &mut message) })?;
            // SAFETY: the string lives until the graph changes, and it is borrowed.
            Ok(unsafe { ffi::copy_text(message) })
        };
        (0..self.describe()?.unsupported_count).map(read).collect()
    }

    /// The size of all its constants.
    pub fn constant_bytes(&self) -> Result<usize> {
        Ok(self.describe()?.constant_bytes)
    }

    fn operands(&self, node: usize, count: usize, name_of: OperandName) -> Result<Vec<String>> {
        let read = |index| {
            let mut name = std::ptr::null();
            // SAFETY: the function is a graph's, and checks both indices.
            check(unsafe { name_of(self.0.get(), node, index, &mut name) })?;
            // SAFETY: the string lives until the graph changes, and it is borrowed.
            Ok(unsafe { ffi::copy_text(name) })
        };
        (0..count).map(read).collect()
    }

    fn describe(&self) -> Result<sys::tenon_graph_info> {
        let mut info = sized!(tenon_graph_info);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_graph_describe(self.0.get(), &mut info) })?;
        Ok(info)
    }
}
