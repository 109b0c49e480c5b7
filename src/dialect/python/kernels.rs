//! The kernels in Python's strings.

use super::reader::Reader;
use crate::dialect::jit;
use crate::model::python::{Body, Function, NodeId, Receiver};
use crate::source::Span;
use crate::source::spelling::KERNEL_MARK;

impl Reader<'_> {
    /// Records the kernels in the string literal at `literal`.
    pub fn note_kernels(&mut self, literal: Span) {
        if literal.width() as usize <= KERNEL_MARK.len() {
            return;
        }
        for kernel in jit::kernels_in(self.text, literal) {
            let function = Function {
                parameters: [].into(),
                returns: NodeId::NOTHING,
                receiver: Receiver::None,
                is_empty: false,
                is_generator: false,
                decorators: 0..0,
                calls: 0..0,
                doc: Span::default(),
            };
            self.push_callable(kernel, Body::Function(function));
        }
    }
}
