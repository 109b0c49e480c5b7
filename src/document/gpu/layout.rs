//! The size and alignment of a type.

use super::declarations::Declaration;
use super::file::File;
use super::members::{ClassMember, may_be_packed, members};
use super::numbers::Numbers;
use super::program::FileDeclaration;
use super::scopes;
use super::specifiers::{Attribute, Base, ClassDefinition, Specifiers, take_attributes};
use super::types::{self, Type, TypeKind};
use std::ops::Range;

/// A type, and what the attributes of its declaration ask for.
struct AttributedType {
    plain: Type,
    attributes: Vec<Attribute>,
}

/// What holds for all of several types.
fn common(mut all: impl Iterator<Item = Option<Type>>) -> Option<Type> {
    let first = all.next()??;
    all.try_fold(first, |sofar, next| sofar.common(next?))
}

fn rounded_up(bytes: i64, alignment: i64) -> Option<i64> {
    bytes.checked_add(alignment - 1)?.checked_div(alignment)?.checked_mul(alignment)
}

/// Works out types, as a part of one evaluation.
pub struct Layout<'n, 'p, 'a> {
    numbers: &'n mut dyn Numbers<'p, 'a>,
}

impl<'n, 'p, 'a> Layout<'n, 'p, 'a> {
    pub fn with(numbers: &'n mut dyn Numbers<'p, 'a>) -> Self {
        Layout { numbers }
    }

    /// The type that fills `tokens`, as in a cast or a `sizeof`.
    pub fn type_of(&mut self, file: &'p File<'a>, tokens: Range<usize>) -> Option<Type> {
        let declared = self.specified(file, tokens, Vec::new())?;
        Some(declared.as_alias())
    }

    /// The type of a variable or, if that is an array, of its elements.
    pub fn element_type(&mut self, file: &'p File<'a>, variable: &Declaration) -> Option<Type> {
        Some(self.declared_element(file, variable)?.plain)
    }

    /// `attributes` are those that stand elsewhere in the declaration.
    fn specified(
        &mut self,
        file: &'p File<'a>,
        tokens: Range<usize>,
        mut attributes: Vec<Attribute>,
    ) -> Option<AttributedType> {
        self.numbers.step()?;
        if !file.is_same_in_every_build(tokens.clone()) {
            return None;
        }
        let specifiers = Specifiers::read(file, tokens)?;
        attributes.extend(specifiers.attributes);
        let element = if specifiers.is_pointer {
            Type::POINTER
        } else {
            let base = self.base_type(file, &specifiers.base)?;
            self.as_vector(file, base, &attributes)?
        };
        Some(AttributedType {
            plain: self.as_array(file, element, specifiers.extents)?,
            attributes,
        })
    }

    fn declared_element(
        &mut self,
        file: &'p File<'a>,
        declaration: &Declaration,
    ) -> Option<AttributedType> {
        let code = file.code();
        // Attributes may follow the name and the extents.
        let mut attributes = Vec::new();
        let mut end = take_attributes(code, declaration.name + 1, &mut attributes)?;
        if let Some(last) = declaration.extents(code).last() {
            end = take_attributes(code, last.end + 1, &mut attributes)?;
        }
        // Anything else is a bit-field's width, or a macro that no header shows.
        let is_whole = matches!(code.text(end), ";" | "," | "=" | "{" | "(");
        if !is_whole || !file.is_same_in_every_build(declaration.name..end) {
            return None;
        }

        // In `float* const p, q;`, the star is not `q`'s.
        let is_star = |at: &usize| matches!(code.text(*at), "*" | "&" | "&&");
        let mut shared = declaration.specifiers.clone();
        let last_angle = code.level(shared.clone()).filter(|&at| code.is(at, ">")).last();
        let tail = last_angle.unwrap_or(shared.start)..shared.end;
        shared.end = code.level(tail).find(is_star).unwrap_or(shared.end);
        match declaration.indirection(code) {
            None => self.specified(file, shared, attributes),
            Some("*") => {
                attributes.extend(Specifiers::read(file, shared.clone())?.attributes);
                let declared = AttributedType { plain: Type::POINTER, attributes };
                file.is_same_in_every_build(shared).then_some(declared)
            }
            Some(_) => None,
        }
    }

    fn declared(
        &mut self,
        file: &'p File<'a>,
        declaration: &Declaration,
    ) -> Option<AttributedType> {
        let element = self.declared_element(file, declaration)?;
        let plain = self.as_array(file, element.plain, declaration.extents(file.code()))?;
        Some(AttributedType { plain, ..element })
    }

    fn as_array(
        &mut self,
        file: &'p File<'a>,
        element: Type,
        extents: Vec<Range<usize>>,
    ) -> Option<Type> {
        extents
            .into_iter()
            .try_fold(element, |inner, extent| inner.array(self.numbers.number(file, extent)?))
    }

    /// The vector that attributes make of an element, or else the element.
    fn as_vector(
        &mut self,
        file: &'p File<'a>,
        element: Type,
        attributes: &[Attribute],
    ) -> Option<Type> {
        for attribute in attributes {
            let bytes = match attribute {
                // Three lanes take the room of four.
                Attribute::VectorLanes(lanes) => {
                    let lanes = self.numbers.number(file, lanes.clone())? as u64;
                    element.bytes.checked_mul(lanes.next_power_of_two() as i64)?
                }
                Attribute::VectorBytes(bytes) => self.numbers.number(file, bytes.clone())?,
                Attribute::Aligned(_) | Attribute::Packed => continue,
            };
            // A vector of `bool` is packed in bits.
            let is_number = matches!(element.sort, TypeKind::Integer | TypeKind::Real);
            let is_regular = is_number && (bytes as u64).is_power_of_two();
            return is_regular.then_some(Type::aligned(bytes, TypeKind::Other));
        }
        Some(element)
    }

    fn base_type(&mut self, file: &'p File<'a>, base: &Base) -> Option<Type> {
        let code = file.code();
        match base {
            Base::Keywords(words) => types::of_keywords(words),
            Base::Class(class) => self.class_type(file, class),
            Base::ClassName(last) => {
                let mut found = self.numbers.program().meant_at(file, *last)?;
                found.retain(|it| it.declaration.class_key(it.file.code()).is_some());
                self.found_type(found)
            }
            Base::Name { last, arguments } => match &arguments[..] {
                [] => self.named_type(file, *last),
                [element, length]
                    if code.path(*last).trim_start_matches("cuda::") == "std::array" =>
                {
                    let length =
                        self.numbers.number(file, length.clone()).filter(|length| *length > 0)?;
                    self.type_of(file, element.clone())?.array(length)
                }
                _ => None,
            },
        }
    }

    fn named_type(&mut self, file: &'p File<'a>, last: usize) -> Option<Type> {
        self.numbers.step()?;
        let name = scopes::name_at(file, last);
        if let Some(known) = types::reserved(&name.written) {
            return Some(known);
        }
        let found = self.numbers.program().meant_at(file, last)?;
        if found.is_empty() {
            return types::global(&name.written).or_else(|| types::of_library(&name));
        }
        let named = types::of_library(&name).or_else(|| self.found_type(found))?;
        // A project's `int4` may stand in for the toolchain's in builds that lack it, or be its own
        // thing. Then only what holds for both is certain.
        match types::global(name.name()) {
            Some(toolchains) => named.common(toolchains),
            None => Some(named),
        }
    }

    /// The type that all declarations of a name give it.
    fn found_type(&mut self, mut found: Vec<FileDeclaration<'p, 'a>>) -> Option<Type> {
        found.retain(|it| !it.declaration.is_forward(it.file.code()));
        common(found.iter().map(|it| self.defined_type(it.file, &it.declaration)))
    }

    /// The type that a declaration gives a name to. A template's parameter has none.
    fn defined_type(&mut self, file: &'p File<'a>, declaration: &Declaration) -> Option<Type> {
        let code = file.code();
        if declaration.is_import(code) {
            return self.named_type(file, declaration.name);
        }
        if let Some(key) = declaration.class_key(code) {
            let (Base::Class(class), _) = Base::after_class_key(code, key)? else { return None };
            return self.class_type(file, &class);
        }
        if declaration.has(code, "typedef") {
            return Some(self.declared(file, declaration)?.as_alias());
        }
        if !declaration.has(code, "using") {
            return None;
        }
        let mut attributes = Vec::new();
        let equals = take_attributes(code, declaration.name + 1, &mut attributes)?;
        Some(self.specified(file, equals + 1..declaration.end(code), attributes)?.as_alias())
    }

    fn class_type(&mut self, file: &'p File<'a>, class: &ClassDefinition) -> Option<Type> {
        self.numbers.step()?;
        let code = file.code();

        if !file.is_same_in_every_build(class.key..class.body)
            || !file.is_same_in_every_build(code.partner(class.body)..class.end)
        {
            return None;
        }
        if code.is(class.key, "enum") {
            return self.enum_type(file, class);
        }

        if may_be_packed(self.numbers.program(), file) {
            return None;
        }
        let members = members(file, class)?;
        let mut bytes = if members.is_empty() { 1 } else { 0 };
        let mut alignment = self.asked_alignment(file, &class.attributes)?;
        for member in &members {
            let member = match member {
                ClassMember::Field(field) => self.declared(file, field)?,
                ClassMember::Unnamed(inner) => {
                    AttributedType { plain: self.class_type(file, inner)?, attributes: Vec::new() }
                }
            };
            let own_alignment = self.member_alignment(file, class, &member)?;
            let is_union = code.is(class.key, "union");
            let offset = if is_union { 0 } else { rounded_up(bytes, own_alignment)? };
            bytes = bytes.max(offset.checked_add(member.plain.bytes)?);
            alignment = alignment.max(own_alignment);
        }
        let bytes = rounded_up(bytes, alignment)?;
        Some(Type { bytes, alignment: Some(alignment), sort: TypeKind::Compound })
    }

    fn member_alignment(
        &mut self,
        file: &'p File<'a>,
        class: &ClassDefinition,
        member: &AttributedType,
    ) -> Option<i64> {
        let asked = self.asked_alignment(file, &member.attributes)?;
        let mut attributes = class.attributes.iter().chain(&member.attributes);
        if !attributes.any(|attribute| matches!(attribute, Attribute::Packed)) {
            return Some(asked.max(member.plain.alignment?));
        }
        // Compilers do not pack a member that has a constructor.
        let may_resist =
            member.plain.sort == TypeKind::Compound && member.plain.alignment != Some(1);
        if may_resist { None } else { Some(asked) }
    }

    /// The greatest alignment that attributes ask for; 1 if none does.
    fn asked_alignment(&mut self, file: &'p File<'a>, attributes: &[Attribute]) -> Option<i64> {
        let mut greatest = 1;
        for attribute in attributes {
            if let Attribute::Aligned(tokens) = attribute {
                // As in `alignas(16)` or `alignas(double)`.
                let number = self.numbers.number(file, tokens.clone());
                let asked = number.or_else(|| self.type_of(file, tokens.clone())?.alignment)?;
                greatest = greatest.max(asked);
            }
        }
        Some(greatest)
    }

    fn enum_type(&mut self, file: &'p File<'a>, class: &ClassDefinition) -> Option<Type> {
        let code = file.code();
        if !class.attributes.is_empty() {
            return None;
        }
        if let Some(base) = &class.bases {
            return Some(Type { sort: TypeKind::Other, ..self.type_of(file, base.clone())? });
        }
        // A plain `enum` grows with its values, and one that is evaluated fits an `int`.
        if code.word(class.key + 1).is_none_or(|word| !matches!(word, "class" | "struct")) {
            for enumerator in code.arguments(class.body) {
                if code.is(enumerator.start + 1, "=") {
                    self.numbers.number(file, enumerator.start + 2..enumerator.end)?;
                }
            }
        }
        Some(Type::aligned(4, TypeKind::Other))
    }
}

impl AttributedType {
    /// An alias keeps its size if it asks for an alignment, but compilers differ in the result.
    fn as_alias(&self) -> Type {
        let is_about_alignment =
            |attribute: &Attribute| matches!(attribute, Attribute::Aligned(_) | Attribute::Packed);
        if self.attributes.iter().any(is_about_alignment) {
            return Type { alignment: None, ..self.plain };
        }
        self.plain
    }
}
