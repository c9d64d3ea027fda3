//! Reads a glTF file's buffers as numbers: of any type, interleaved or sparse.

use std::borrow::Cow;
use std::cell::Cell;

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::document::Document;
use super::files::{Folder, LARGEST_FILE};
use super::{broken, find};
use crate::error::at_most;
use crate::{Flaw, Model};

/// In one accessor. It is under 2²⁴, so a float holds any index exactly.
const LONGEST: usize = 3 * Model::MOST_VERTICES;
/// In all. A small file can name one large accessor any number of times.
const MOST_NUMBERS: usize = 1 << 30;

/// What an accessor's integers stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Integers {
    /// Fractions of their greatest value if it says `normalized`, and otherwise themselves.
    AsDeclared,
    /// Fractions, whatever it says.
    Fractions,
}

pub(super) struct Accessors<'a> {
    document: &'a Document,
    buffers: Vec<Cow<'a, [u8]>>,
    numbers_read: Cell<usize>,
}

/// Where an accessor's elements are, and in what form.
struct Elements {
    view: Index<View>,
    offset: u64,
    count: u64,
    kind: ComponentType,
    is_normalised: bool,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, mut binary_chunk: Option<Cow<'a, [u8]>>, folder: &Folder) -> Result<Self, Flaw> {
        let (mut buffers, mut held) = (Vec::new(), 0);
        for buffer in &document.buffers {
            let bytes = match &buffer.uri {
                Some(uri) => folder.fetch(uri)?.into(),
                None => binary_chunk.take().ok_or_else(|| broken("its binary chunk is missing"))?,
            };
            held += bytes.len();
            at_most(held, LARGEST_FILE, "bytes of buffers")?;
            buffers.push(bytes);
        }
        Ok(Self { document, buffers, numbers_read: Cell::new(0) })
    }

    pub fn get(&self, index: Index<Accessor>) -> Result<&'a Accessor, Flaw> {
        find(&self.document.accessors, index, "accessor")
    }

    /// How many numbers each of its elements has.
    pub fn width(&self, index: Index<Accessor>) -> Result<usize, Flaw> {
        Ok(if let Valid(shape) = self.get(index)?.type_ { shape.multiplicity() } else { 0 })
    }

    /// Only a quantised mesh may have texture coordinates that are whole numbers.
    pub fn uv_integers(&self) -> Integers {
        if self.document.uses("KHR_mesh_quantization") { Integers::AsDeclared } else { Integers::Fractions }
    }

    pub fn bytes(&self, index: Index<View>) -> Result<&[u8], Flaw> {
        let view = find(&self.document.buffer_views, index, "buffer view")?;
        find(&self.document.buffers, view.buffer, "buffer")?;
        let onward = self.buffers[view.buffer.value()].get(size(view.byte_offset.map_or(0, |offset| offset.0))..);
        let bytes = onward.and_then(|bytes| bytes.get(..size(view.byte_length.0)));
        bytes.ok_or_else(|| broken(format_args!("buffer view {index} runs past the end of its buffer")))
    }

    /// Elements of `N` numbers each.
    pub fn read<const N: usize>(&self, index: Index<Accessor>, integers: Integers) -> Result<Vec<[f32; N]>, Flaw> {
        let accessor = self.get(index)?;
        let (Valid(GenericComponentType(kind)), true) = (accessor.component_type, self.width(index)? == N) else {
            return Err(broken(format_args!("accessor {index} has the wrong type")));
        };
        let count = size(accessor.count.0);
        at_most(count, LONGEST, "elements in one accessor")?;
        self.numbers_read.update(|so_far| so_far + count * N);
        at_most(self.numbers_read.get(), MOST_NUMBERS, "numbers in its meshes")?;

        let is_normalised = accessor.normalized || integers == Integers::Fractions;
        let decode = |view, offset, count| self.decode(Elements { view, offset, count, kind, is_normalised });
        let mut values = match accessor.buffer_view {
            Some(view) => decode(view, accessor.byte_offset.map_or(0, |offset| offset.0), accessor.count.0)?,
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse @ Sparse { values: changes, .. }) = &accessor.sparse {
            let misfit = || broken(format_args!("the sparse part of accessor {index} does not fit it"));
            let places = self.places(sparse, count)?.ok_or_else(misfit)?;
            for ([place], change) in
                places.into_iter().zip(decode(changes.buffer_view, changes.byte_offset.0, sparse.count.0)?)
            {
                *values.get_mut(place as usize).ok_or_else(misfit)? = change;
            }
        }
        Ok(values)
    }

    /// Which of so many elements a sparse accessor changes.
    fn places(&self, Sparse { count, indices, .. }: &Sparse, most: usize) -> Result<Option<Vec<[f32; 1]>>, Flaw> {
        let (Valid(IndexComponentType(kind)), true) = (indices.component_type, size(count.0) <= most) else {
            return Ok(None);
        };
        let (view, offset) = (indices.buffer_view, indices.byte_offset.0);
        self.decode(Elements { view, offset, count: count.0, kind, is_normalised: false }).map(Some)
    }

    fn decode<const N: usize>(&self, elements: Elements) -> Result<Vec<[f32; N]>, Flaw> {
        let Elements { view, offset, count, kind, is_normalised } = elements;
        let (bytes, length) = (self.bytes(view)?, N * kind.size());
        let declared = self.document.buffer_views[view.value()].byte_stride.map(|stride| stride.0);
        // glTF 1 wrote 0 for elements with no gaps, and converters carry that over.
        let stride = declared.filter(|&stride| stride > 0).unwrap_or(length);
        if stride < length {
            return Err(broken(format_args!("buffer view {view} has too short a stride")));
        }
        let span = size(count).checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(length));
        let bytes = bytes.get(size(offset)..).and_then(|bytes| bytes.get(..span));
        let elements = bytes.ok_or_else(|| broken("a mesh's data runs past the end of its buffer"))?.chunks(stride);
        let whole = |value: f32, greatest: f32| if is_normalised { (value / greatest).max(-1.0) } else { value };
        Ok(match kind {
            ComponentType::I8 => numbers(elements, |it| whole(i8::from_le_bytes(it).into(), i8::MAX.into())),
            ComponentType::U8 => numbers(elements, |it| whole(u8::from_le_bytes(it).into(), u8::MAX.into())),
            ComponentType::I16 => numbers(elements, |it| whole(i16::from_le_bytes(it).into(), i16::MAX.into())),
            ComponentType::U16 => numbers(elements, |it| whole(u16::from_le_bytes(it).into(), u16::MAX.into())),
            ComponentType::U32 => numbers(elements, |it| u32::from_le_bytes(it) as f32),
            ComponentType::F32 => numbers(elements, f32::from_le_bytes),
        })
    }
}

/// The first `N` of each element, each `SIZE` bytes long.
fn numbers<const N: usize, const SIZE: usize>(
    elements: std::slice::Chunks<u8>,
    number: impl Fn([u8; SIZE]) -> f32,
) -> Vec<[f32; N]> {
    elements.map(|element| std::array::from_fn(|index| number(element.as_chunks().0[index]))).collect()
}

fn size(written: u64) -> usize {
    written.try_into().unwrap_or(usize::MAX)
}
