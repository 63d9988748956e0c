//! A named view of any type, as the tuples of numbers that VTK stores.

use crate::error::invalid;
use crate::pieces::{encode, reversing};
use crate::replace::Sink;
use crate::storable::{Kind, Number, Storable};
use einkorn::{Result, ViewRef};

/// Gives a sink whole tuples, in VTK's order.
type Encode<'a> = Box<dyn Fn(Sink) -> Result<()> + 'a>;

pub struct Field<'a> {
    pub name: String,
    /// Those of the view.
    pub extents: Vec<usize>,
    /// The dimensions that count places. Any other counts components.
    rank: usize,
    pub number: Number,
    /// The components that the view has, and those of the file, whose last are zeros.
    pub own_components: usize,
    pub components: usize,
    encode: Encode<'a>,
}

impl<'a> Field<'a> {
    pub fn of_view<T: Storable, const M: usize>(name: &str, view: &'a ViewRef<T, M>, rank: usize) -> Self {
        let (extents, number) = (view.extents().to_vec(), T::NUMBER.part());
        let own_components = extents.get(rank).unwrap_or(&1).saturating_mul(size_of::<T>() / number.bytes);
        let components = if own_components == 2 && T::NUMBER.kind != Kind::Complex { 3 } else { own_components };
        let encode: Encode = Box::new(move |sink| encode(&*view.permuted_axes(reversing(rank))?, sink));
        Self { name: name.to_owned(), extents, rank, number, own_components, components, encode }
    }

    /// The `len` integers from `first` on.
    pub fn counting(name: &str, first: i64, len: usize) -> Self {
        let encode: Encode = Box::new(move |sink| (first..).take(len).try_for_each(|count| sink(&count.to_le_bytes())));
        let number = Number { kind: Kind::Signed, bytes: 8 };
        Self { name: name.to_owned(), extents: vec![len], rank: 1, number, own_components: 1, components: 1, encode }
    }

    /// The extents of the places that it covers. Fails unless it is fit for a file.
    pub fn places(&self) -> Result<&[usize]> {
        let Self { name, extents, rank, .. } = self;
        // XML has no way to write these.
        if name.trim().is_empty()
            || name.contains(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'))
        {
            return Err(invalid(format_args!(
                "a field cannot have the name {name:?}, which is blank or has a control character"
            )));
        }
        if !(*rank..=rank + 1).contains(&extents.len()) || !(1..=i32::MAX as usize).contains(&self.components) {
            return Err(invalid(format_args!(
                "field `{name}` has the extents {extents:?}, and needs a rank of {rank}, or one more dimension for its components"
            )));
        }
        if self.number == (Number { kind: Kind::Float, bytes: 2 }) {
            return Err(invalid(format_args!(
                "field `{name}` holds `f16`, which VTK lacks; copy it to a view of `f32`"
            )));
        }
        Ok(&extents[..*rank])
    }

    pub fn bytes(&self) -> u64 {
        let factors = self.extents[..self.rank].iter().chain([&self.components]);
        factors.fold(self.number.bytes as u64, |bytes, &factor| bytes.saturating_mul(factor as u64))
    }

    pub fn write(&self, sink: Sink) -> Result<()> {
        if self.components == self.own_components {
            return (self.encode)(sink);
        }
        let [own, padded] = [self.own_components, self.components].map(|count| count * self.number.bytes);
        (self.encode)(&mut |bytes| {
            let mut tuples = vec![0; bytes.len() / own * padded];
            tuples
                .chunks_exact_mut(padded)
                .zip(bytes.chunks_exact(own))
                .for_each(|(to, from)| to[..own].copy_from_slice(from));
            sink(&tuples)
        })
    }
}
