//! The methods of a tensor, which are operators: `add_` in `torch.zeros(3).add_(1)`.

use super::linker::Linker;
use crate::dialect::torch::TENSOR;
use crate::evaluate::{Candidate, Path};
use crate::model::{Key, Presence, Site};

fn returns_tensor(operator: &Site) -> bool {
    let signature = operator.definition().and_then(|own| own.signature.as_ref());
    // `Tensor(a!)` is one too, and `Tensor[]` is a list.
    signature.is_some_and(|own| {
        own.returns.of(&own.text).split('(').next() == Some(TENSOR) && !own.text.ends_with(']')
    })
}

impl Linker<'_> {
    fn operators_in(&self, group: &str, name: &str) -> Vec<Site> {
        let mut all = self.listed_operators(name);
        all.retain(|site| {
            site.definition().is_some_and(|own| own.groups.iter().any(|own| own == group))
        });
        all
    }

    /// The operator at the end of a path of calls that each give a tensor.
    pub(super) fn tensor_method(&self, path: &Path) -> Option<Candidate> {
        let mut steps = path.dotted.split("().");
        let head = steps.next().filter(|_| !self.tables().is_empty())?;
        let group_of = |dotted: &str| {
            let rule = self.catalog.rules().modules.iter().find(|rule| rule.matches(dotted))?;
            rule.group_in(Key::last_name(dotted))
        };
        // Nothing is called yet at `torch.Tensor()`.
        let mut called = None;
        if group_of(head).as_deref() != Some(TENSOR) {
            let (module, name) = head.rsplit_once('.')?;
            called = Some(self.operators_in(&group_of(module)?, name));
        }
        for name in steps {
            if called.is_some_and(|operators| !operators.iter().any(returns_tensor)) {
                return None;
            }
            called = Some(self.operators_in(TENSOR, name));
        }
        Some(Candidate::new(called?.first()?.key.clone(), Presence::Possible))
    }
}
