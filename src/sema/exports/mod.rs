//! What native code offers, and what stands behind it.
//!
//! A file's facts have symbolic owners. [`Exports`] resolves those across files, which makes keys of them.
//!
//! | files | from | to |
//! |---|---|---|
//! | `builds`, `owners`, `instances` | a fact | its keys |
//! | `facts`, `functions`, `jvm`, `modules`, `records`, `evaluated`, `definitions` | a key | its sites |
//! | `paths`, `generated`, `respelled`, `members` | a name as Python spells it | a key that is defined |
//! | `bindings`, `externals`, `binders` | a registration | its code, and back |
//! | `interfaces`, `prototypes`, `results` | a key | what it takes and what it gives |
//! | `table`, `gaps` | an owner | all its members, and why there may be more |

mod binders;
mod bindings;
mod builds;
mod definitions;
mod evaluated;
mod externals;
mod facts;
mod functions;
mod gaps;
mod generated;
mod helper_table;
mod instances;
mod interfaces;
mod jvm;
mod members;
mod metal;
mod modules;
mod owners;
mod paths;
mod prototypes;
mod python_kernels;
mod records;
mod respelled;
mod results;
mod table;

pub use bindings::{BoundCode, Target};
pub use evaluated::Evaluated;
pub use facts::{FileFact, Sides, Wanted};
pub use functions::variable_site;
pub use gaps::{GapPlace, OpenKeys, RunTimeKeys};
pub use interfaces::{Interface, passed_to};
pub use members::OwnerGap;
pub use paths::candidates;
pub use prototypes::Prototype;
pub use results::{Gives, Literal};
pub use table::ExportTable;

use super::cpp::Cpp;
use super::python::{Candidate, Evaluator, NativePath};
use super::torch::Operators;
use crate::catalog::{Catalog, Memo, Positions};
use crate::model::helpers::Helper;
use crate::model::{BuildTarget, FileId, Key, Needle, Qualified, Site, Slot};
use facts::Attributes;
use helper_table::{ComputedId, HelperTable};
use instances::Instances;
use metal::HostName;
use owners::Holder;
use results::Overload;
use rustc_hash::FxHashSet;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub struct Exports<'a> {
    pub(super) catalog: &'a dyn Catalog,
    pub(super) cpp: Rc<Cpp<'a>>,
    /// Of the first stage.
    pub(super) python: Rc<Evaluator<'a>>,
    pub(super) operators: Operators<'a>,
    /// All that Python defines, if that has been found beforehand.
    known: Option<&'a Evaluated>,
    found_here: OnceCell<Evaluated>,
    host_names: OnceCell<Rc<[HostName<'a>]>>,
    memos: Memos,
    pub(super) fact_names: Positions<'a>,
    /// Facts by the native class that they stand for.
    class_names: Positions<'a>,
    link_names: Positions<'a>,
    /// Native calls by their callees' names.
    call_names: Positions<'a>,
    /// Python's uses, for the files that have or name device code.
    use_names: Positions<'a>,
    constant_names: Positions<'a>,
    constant_values: Positions<'a>,
}

#[derive(Default)]
struct Memos {
    offered: Memo<String, bool>,
    named: Memo<String, Rc<[Site]>>,
    /// Those of them whose owners are not known.
    strays: Memo<String, Rc<[Key]>>,
    definitions: Memo<(Key, Sides), Rc<[Site]>>,
    holders: Memo<(FileId, Qualified, Slot), Rc<[Holder]>>,
    is_finding_by_type: Cell<bool>,
    /// What each computed fact defines, and those of them that are being evaluated.
    instances: Memo<ComputedId, Rc<Instances>>,
    open_instances: RefCell<FxHashSet<ComputedId>>,
    helper_tables: Memo<FileId, Rc<HelperTable>>,
    behind_helpers: Memo<(FileId, Helper), Rc<[ComputedId]>>,
    /// The facts of Python code, by the last word of their keys.
    evaluated: Memo<String, Rc<[FileFact]>>,
    /// What each Python script builds, and the targets that each source file is in.
    targets: Memo<FileId, Rc<[BuildTarget]>>,
    built_into: Memo<FileId, Rc<[BuildTarget]>>,
    scripts: Memo<Needle, Rc<builds::Scripts>>,
    /// The facts of a name in all extensions, or in one Cython module.
    attributes: Memo<(Option<FileId>, String), Rc<Attributes>>,
    spelled: Memo<NativePath, Vec<Candidate>>,
    overloads: Memo<(Key, Option<String>), Rc<[Overload]>>,
}

impl<'a> Exports<'a> {
    pub fn new(
        catalog: &'a dyn Catalog,
        cpp: Rc<Cpp<'a>>,
        python: Rc<Evaluator<'a>>,
        known: Option<&'a Evaluated>,
    ) -> Exports<'a> {
        Exports {
            catalog,
            cpp,
            python,
            operators: Operators::default(),
            known,
            found_here: OnceCell::new(),
            host_names: OnceCell::new(),
            memos: Memos::default(),
            fact_names: Positions::default(),
            class_names: Positions::default(),
            link_names: Positions::default(),
            call_names: Positions::default(),
            use_names: Positions::default(),
            constant_names: Positions::default(),
            constant_values: Positions::default(),
        }
    }
}
