//! The binary data of a glTF file: its buffers, and the arrays that accessors describe in them. Errors are causes.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::schema::{Buffer, Document, item};
use crate::model::mesh::file::Sources;
use crate::number::{ByteOrder, Scalar};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A GLB file's JSON and its binary chunk, if it has one.
pub(super) fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize| {
        let data = word(at).and_then(|length| bytes.get(at + 8..)?.get(..length));
        data.ok_or("it is cut short: a chunk is longer than the rest of the file")
    };
    if word(4) == Some(1) {
        return Err("it is glTF 1; export it as glTF 2".to_owned());
    }
    let json = chunk(12)?;
    // Chunks start at multiples of four bytes, though some exporters leave out the padding.
    let starts = [20 + json.len(), 20 + json.len().next_multiple_of(4)];
    let binary = starts.into_iter().find(|&start| bytes.get(start + 4..start + 8) == Some(b"BIN\0"));
    let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
    Ok((&json[..json.len() - padding], binary.map(chunk).transpose()?))
}

pub(super) struct Buffers<'a> {
    document: &'a Document,
    /// A buffer that cannot be read is an error only if a surface needs it. It may hold just animations or images.
    contents: Vec<Result<Cow<'a, [u8]>, String>>,
}

impl<'a> Buffers<'a> {
    pub(super) fn load(document: &'a Document, chunk: Option<&'a [u8]>, sources: &mut Sources) -> Self {
        let load = |(index, buffer): (usize, &Buffer)| match (&buffer.uri, chunk) {
            (Some(uri), _) => read_uri(uri, sources).map(Cow::Owned),
            (None, Some(chunk)) if index == 0 => Ok(Cow::Borrowed(chunk)),
            (None, _) => Err(format!("buffer {index} has no data")),
        };
        Self { document, contents: document.buffers.iter().enumerate().map(load).collect() }
    }

    /// The array of an accessor whose items must have `N` numbers each.
    pub(super) fn array<const N: usize>(&self, index: usize) -> Result<Array<'_, N>, String> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let array = || {
            let shape = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
            if accessor.shape != shape {
                return Err(format!("its type must be `{shape}`, not `{:.40}`", accessor.shape));
            }
            let (count, kind) = (accessor.count, scalar(accessor.component_type)?);
            let dense =
                accessor.buffer_view.map(|view| self.items(view, accessor.byte_offset, kind, count)).transpose()?;
            let sparse = match &accessor.sparse {
                Some(sparse) => {
                    let (indices, values) = (&sparse.indices, &sparse.values);
                    let index_kind = scalar(indices.component_type.unwrap_or_default())?;
                    Some((
                        self.items(indices.buffer_view, indices.byte_offset, index_kind, sparse.count)?,
                        self.items(values.buffer_view, values.byte_offset, kind, sparse.count)?,
                    ))
                }
                None if dense.is_none() => return Err("it has no data; export the file without compression".to_owned()),
                None => None,
            };
            let greatest = match kind {
                Scalar::Signed(size) if accessor.normalized => Some(((1u64 << (8 * size - 1)) - 1) as f64),
                Scalar::Unsigned(size) if accessor.normalized => Some(((1u64 << (8 * size)) - 1) as f64),
                _ => None,
            };
            Ok(Array { count, dense, sparse, greatest })
        };
        array().map_err(|cause| format!("accessor {index}: {cause}"))
    }

    fn items<const N: usize>(
        &self,
        index: usize,
        offset: usize,
        scalar: Scalar,
        count: usize,
    ) -> Result<Items<'_, N>, String> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let buffer = item(&self.contents, view.buffer, "buffer")?.as_ref()?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        let bytes =
            bytes.ok_or_else(|| format!("buffer {} is cut short: it ends before view {index} does", view.buffer))?;
        let size = N * scalar.size();
        let stride = view.byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        if stride < size {
            return Err(format!("the stride of buffer view {index} is less than one item"));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or_else(|| format!("its {count} items do not fit in buffer view {index}"))?;
        Ok(Items { bytes, stride, scalar, count })
    }
}

fn read_uri(uri: &str, sources: &mut Sources) -> Result<Vec<u8>, String> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("its buffer's `data:` URI is not in base64")?;
        BASE64.decode(encoded).map_err(|error| format!("its buffer's base64 is damaged: {error}"))
    } else if uri.contains("://") {
        Err(format!("its buffer `{uri:.200}` must be a path, or be embedded"))
    } else {
        // Not every exporter escapes a `%` in a file's name.
        sources.read(&percent_decode_str(uri).decode_utf8_lossy()).or_else(|cause| sources.read(uri).map_err(|_| cause))
    }
}

fn scalar(component_type: u32) -> Result<Scalar, String> {
    Ok(match component_type {
        5120 => Scalar::Signed(1),
        5121 => Scalar::Unsigned(1),
        5122 => Scalar::Signed(2),
        5123 => Scalar::Unsigned(2),
        5125 => Scalar::Unsigned(4),
        5126 => Scalar::Float(4),
        _ => return Err(format!("{component_type} is not a component type")),
    })
}

/// The items of an accessor. They are decoded on demand, because many primitives may each use a few of them.
pub(super) struct Array<'a, const N: usize> {
    pub(super) count: usize,
    /// Without these, every item that is not replaced is zero.
    dense: Option<Items<'a, N>>,
    /// The indices of the items that are replaced, in rising order, and their replacements.
    sparse: Option<(Items<'a, 1>, Items<'a, N>)>,
    /// The integer that stands for 1.0, if the numbers are normalised.
    greatest: Option<f64>,
}

impl<const N: usize> Array<'_, N> {
    pub(super) fn get(&self, index: usize) -> Result<[f64; N], String> {
        if index >= self.count {
            return Err(format!("it names item {index} of an accessor that has {}, counted from 0", self.count));
        }
        let replacement = self.sparse.as_ref().and_then(|(indices, values)| Some(values.get(indices.find(index)?)));
        let numbers = replacement.or_else(|| Some(self.dense.as_ref()?.get(index))).unwrap_or([0.0; N]);
        Ok(self.greatest.map_or(numbers, |greatest| numbers.map(|number| (number / greatest).max(-1.0))))
    }
}

/// Evenly spaced items, all of which are known to lie within `bytes`.
struct Items<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    scalar: Scalar,
    count: usize,
}

impl<const N: usize> Items<'_, N> {
    fn get(&self, index: usize) -> [f64; N] {
        let bytes = &self.bytes[index * self.stride..];
        std::array::from_fn(|place| self.scalar.read(&bytes[place * self.scalar.size()..], ByteOrder::Little))
    }
}

impl Items<'_, 1> {
    /// Where a value is among items that rise, by binary search.
    fn find(&self, value: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.get(middle)[0] as usize).cmp(&value) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => return Some(middle),
            }
        }
        None
    }
}
