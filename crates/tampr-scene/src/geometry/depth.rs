//! Depth images, as point clouds.

use std::io::Cursor;
use std::path::Path;

use tampr_robot::{InputError, MAX_POINTS, read_bytes};

use super::PointCloud;
use crate::fault::{Fault, check_numbers, check_sizes};

/// A pinhole camera that measures depth along its optical axis.
///
/// Its clouds are in the *optical frame*, as in ROS and OpenCV: x points right, y down, and z into the image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct DepthCamera {
    focal: [f64; 2],
    centre: [f64; 2],
    scale: Option<f64>,
    range: [f64; 2],
}

impl DepthCamera {
    /// A camera with these focal lengths and this principal point, in pixels. The first pixel's middle is at 0, 0.
    pub fn new(fx: f64, fy: f64, cx: f64, cy: f64) -> Self {
        Self { focal: [fx, fy], centre: [cx, cy], scale: None, range: [0.0, f64::INFINITY] }
    }

    /// Sets the metres in one unit of depth. Without this, files are in millimetres and numbers in memory are in metres.
    pub fn scale(self, metres: f64) -> Self {
        Self { scale: Some(metres), ..self }
    }

    /// Leaves out the pixels whose depth, in metres, is not between these two.
    pub fn range(self, nearest: f64, furthest: f64) -> Self {
        Self { range: [nearest, furthest], ..self }
    }

    /// The cloud of an image that is `width` pixels wide, given row by row from the top. A depth that is zero or not
    /// finite marks a gap.
    pub fn cloud<T: Copy + Into<f64>>(
        &self,
        depths: &[T],
        width: usize,
        radius: f64,
    ) -> Result<PointCloud, InputError> {
        self.validate()?;
        if width == 0 || !depths.len().is_multiple_of(width) {
            return Err(InputError::new(format!("{} depths do not make rows of {width} pixels", depths.len())));
        }
        let slopes = |axis: usize, count: usize| {
            Vec::from_iter((0..count).map(|pixel| (pixel as f64 - self.centre[axis]) / self.focal[axis]))
        };
        let (columns, rows) = (slopes(0, width.min(depths.len())), slopes(1, depths.len() / width));
        let (scale, [nearest, furthest]) = (self.scale.unwrap_or(1.0), self.range);
        let (seen, mut points) =
            (nearest.max(f64::MIN_POSITIVE)..=furthest.min(f64::MAX), Vec::with_capacity(depths.len()));
        for (row, y) in depths.chunks(width).zip(rows) {
            for (&depth, x) in row.iter().zip(&columns) {
                let z = depth.into() * scale;
                if seen.contains(&z) {
                    points.push([x * z, y * z, z]);
                }
            }
        }
        if points.is_empty() {
            return Err(InputError::new("no pixel of the depth image has a depth within the `range`"));
        }
        PointCloud::of_finite(points, radius)
    }

    /// The cloud of a PNG file with one channel of 16 bits.
    pub fn load(&self, file: impl AsRef<Path>, radius: f64) -> Result<PointCloud, InputError> {
        let camera = Self { scale: self.scale.or(Some(0.001)), ..*self };
        let bytes = read_bytes(file.as_ref()).map_err(|error| InputError::new(format!("cannot be read: {error}")));
        let cloud = bytes.and_then(|it| decode(&it)).and_then(|(depths, width)| camera.cloud(&depths, width, radius));
        cloud.map_err(|error| error.in_file(file.as_ref()))
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        for (key, value) in [("fx", self.focal[0]), ("fy", self.focal[1]), ("scale", self.scale.unwrap_or(1.0))] {
            check_sizes(key, &[value])
                .map_err(|_| Fault::new(format!("`{key}` must be a positive number")).under(key))?;
        }
        check_numbers("cx", &[self.centre[0]])?;
        check_numbers("cy", &[self.centre[1]])?;
        match self.range[0] < self.range[1] {
            true => Ok(()),
            false => Err(Fault::new("`range` must be [nearest, furthest]").under("range")),
        }
    }
}

/// The pixels of a PNG file, and how many a row has.
fn decode(bytes: &[u8]) -> Result<(Vec<u16>, usize), InputError> {
    let damaged = |error: png::DecodingError| InputError::new(format!("this is not a whole PNG file: {error}"));
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().map_err(damaged)?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    if reader.output_color_type() != (png::ColorType::Grayscale, png::BitDepth::Sixteen) {
        return Err(InputError::new("a depth image must have one channel of 16 bits, but this is a picture"));
    } else if width.saturating_mul(height) > MAX_POINTS {
        return Err(InputError::new(format!("{width} by {height} pixels is beyond the limit of {MAX_POINTS}")));
    }
    let mut pixels = vec![0; 2 * width * height];
    reader.next_frame(&mut pixels).map_err(damaged)?;
    Ok((pixels.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect(), width))
}
