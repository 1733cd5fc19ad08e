//! Packs scalars as a shader lays out a variable, and unpacks them again.

use bytemuck::{Pod, Zeroable};
use onchip::{Binding, DType};

use crate::array::{Array, Element, reserve, with_type, zeros};
use crate::error::{Result, count, fail};
use crate::output::Scalar;

/// Four bytes of any type: the library lets it stand for whatever the shader declares.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Word([u8; 4]);

pub const WORD_BYTES: u64 = size_of::<Word>() as u64;

/// A binding as a run of equal elements after a head of other members. Either may be missing.
pub struct Layout<'a> {
    binding: &'a Binding,
    head: usize,
    per_element: usize,
}

impl<'a> Layout<'a> {
    pub fn of(binding: &'a Binding) -> Self {
        let before = |end: u64| binding.scalars().take_while(|&(offset, _)| offset < end).count();
        let (head, per_element) = match (binding.stride(), binding.array_len()) {
            (Some(_), _) => {
                let head = before(binding.bytes_for(0));
                (head, before(binding.bytes_for(1)) - head)
            }
            (None, Some(len)) => (0, before(binding.min_bytes() / len)),
            (None, None) => (before(binding.min_bytes()), 0),
        };
        Self { binding, head, per_element }
    }

    fn scalars(&self, elements: u64) -> u64 {
        self.head as u64 + elements * self.per_element as u64
    }

    /// The words that `len` elements take. The elements of a type that is no array are its scalars, or itself.
    pub fn words(&self, len: u64) -> Result<usize> {
        let binding = self.binding;
        match (binding.stride(), binding.array_len()) {
            (Some(_), _) if len > 0 => {}
            (Some(_), _) => fail!("it needs at least 1 element, but was given none"),
            (None, Some(fixed)) if len == fixed || len == self.scalars(fixed) => {}
            (None, Some(fixed)) => fail!("it has {fixed} elements, but was given {len}"),
            (None, None) if len == 1 || len == self.head as u64 => {}
            (None, None) => fail!("it is one value of {}, but was given {len}", count(self.head, "scalar")),
        }
        let words = binding.bytes_for(len).max(binding.min_bytes()) / WORD_BYTES;
        Ok(usize::try_from(words).unwrap_or(usize::MAX))
    }

    /// Whether the array is a plain list, or has no element that spans rows. A row of an N x 4 x 4 array
    /// may be a whole matrix.
    fn fits_rows<T>(&self, array: &Array<T>) -> bool {
        let ((rows, columns), shape) = (array.table(), &array.shape);
        let is_list = columns == 1 || self.head > 0 && rows == 1;
        is_list
            || self.per_element == 0
            || columns.is_multiple_of(self.per_element)
            || (1..shape.len()).any(|axis| shape[axis..].iter().product::<usize>() == self.per_element)
    }

    /// The number of elements that an array of scalars makes.
    fn len_of<T>(&self, array: &Array<T>) -> Result<u64> {
        let (Self { binding, head, per_element }, given) = (self, array.values.len());
        let found = count(given, "value");
        if !self.fits_rows(array) {
            let (_, columns) = array.table();
            fail!(
                "it has {per_element} scalars an element, but was given rows of {columns}; give whole elements in each row, or one column"
            );
        }
        if binding.stride().is_none() {
            let expected = self.scalars(binding.array_len().unwrap_or(0));
            if given as u64 != expected {
                fail!("it has {}, but was given {found}", count(expected as usize, "scalar"));
            }
            return Ok(binding.array_len().unwrap_or(1));
        }
        match given.checked_sub(*head).filter(|rest| rest.is_multiple_of(*per_element)) {
            Some(rest) => Ok((rest / per_element) as u64),
            None if *head == 0 => fail!("it has {per_element} scalars an element, but was given {found}"),
            None => fail!("it has {head} scalars and then {per_element} an element, but was given {found}"),
        }
    }

    pub fn pack<T: Element>(&self, array: &Array<T>) -> Result<Vec<Word>> {
        let mut words = zeros(self.words(self.len_of(array)?)?)?;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        for (index, ((offset, dtype), &value)) in self.binding.scalars().zip(&array.values).enumerate() {
            let place = &mut bytes[offset as usize..][..dtype.bytes() as usize];
            if dtype == T::DTYPE {
                place.copy_from_slice(bytemuck::bytes_of(&value));
                continue;
            }
            with_type!(dtype, Member => match Member::fit(value.into()) {
                Some(member) => place.copy_from_slice(bytemuck::bytes_of(&member)),
                None => fail!("value {} is {value:?}, which does not fit its member, of type {dtype}", index + 1),
            });
        }
        Ok(words)
    }

    /// The scalars, with a row for each element if the type is an array.
    pub fn unpack<T>(&self, words: &[Word], read: impl Fn(DType, &[u8]) -> T) -> Result<Array<T>> {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        let elements = match self.binding.stride() {
            Some(stride) => (bytes.len() as u64).saturating_sub(self.binding.bytes_for(0)) / stride,
            None => self.binding.array_len().unwrap_or(0),
        };
        let (len, mut values) = (self.scalars(elements) as usize, Vec::new());
        reserve(&mut values, len)?;
        let scalars = self.binding.scalars().take(len);
        values.extend(
            scalars.map(|(offset, dtype)| read(dtype, &bytes[offset as usize..][..dtype.bytes() as usize])),
        );
        let is_table = self.head == 0 && self.per_element > 1;
        Ok(Array::new(if is_table { vec![elements as usize, self.per_element] } else { vec![len] }, values))
    }
}

/// Reads a member of a struct whose members have several types.
pub fn read_scalar(dtype: DType, bytes: &[u8]) -> Scalar {
    fn widen<T: Element>(bytes: &[u8]) -> f64 {
        bytemuck::pod_read_unaligned::<T>(bytes).into()
    }
    Scalar(dtype, with_type!(dtype, T => widen::<T>(bytes)))
}
