//! PyTorch's tensors, where its source is in the workspace.

use super::evaluator::Evaluator;
use super::native::NativeRef;
use super::value::{Alternative, Value};
use super::{calls, members};
use crate::dialect::torch::{TENSOR, gives_tensor, makes_tensor};
use crate::model::{FileId, Key};
use crate::sema::Stage;
use crate::sema::torch::PACKAGE;

/// The module that defines the class.
const HOME: &str = "torch._tensor";

impl Evaluator<'_> {
    /// A tensor, for code in some file.
    pub fn tensor(&self, from: FileId) -> Value {
        let class_in = |module| {
            self.attribute(&members::import_value(self.modules.import(from, 0, module)), TENSOR)
        };
        let mut class = class_in(HOME);
        if class.definitions().next().is_none() {
            class = class_in(PACKAGE);
        }
        class.map(|it| calls::instance_of(self, it))
    }

    /// What a tensor has under a name.
    pub fn tensor_attribute(&self, from: FileId, name: &str) -> Value {
        self.attribute(&self.tensor(from), name)
    }
}

/// A tensor, if some references are what PyTorch binds by hand, and that gives one. No schema says so.
pub fn given_by_hand(ev: &Evaluator, refs: &[NativeRef]) -> Option<Value> {
    let gives_one = |native: &NativeRef| {
        let dotted: &str = match native {
            NativeRef::Path(path) => &path.dotted,
            _ => return false,
        };
        let (owner, name) = (Key::owner_name(dotted), native.name());
        let is_of_tensor = dotted.starts_with(PACKAGE)
            && Key::last_name(owner).contains(TENSOR)
            && native.is_member();
        (is_of_tensor && gives_tensor(name)) || (owner == PACKAGE && makes_tensor(name))
    };
    refs.iter().find(|it| gives_one(it))?;
    let table = *ev.exports_at(Stage::Types)?.operator_tables().first()?;
    Some(ev.tensor(table).filter(|it| *it != Alternative::Unknown).or_unknown())
}
