//! The occupied cells of an OctoMap, in either of its two encodings.

/// The root's side is two to this power of cells.
const DEPTH: u32 = 16;
/// A few bytes can say that a whole building is occupied.
const MAX_CELLS: usize = 2_000_000;

/// The middle of each occupied cell, in units of a cell's side.
pub(super) fn occupied(data: &[u8], is_binary: bool) -> Result<Vec<[f64; 3]>, String> {
    let mut reader = Reader { data, cells: Vec::new() };
    let root = Cube { corner: [-(1 << (DEPTH - 1)); 3], side: 1 << DEPTH };
    if is_binary { reader.binary(root) } else { reader.full(root) }?;
    Ok(reader.cells)
}

#[derive(Clone, Copy)]
struct Cube {
    corner: [i32; 3],
    side: i32,
}

struct Reader<'a> {
    data: &'a [u8],
    cells: Vec<[f64; 3]>,
}

impl Cube {
    fn child(self, index: usize) -> Result<Self, String> {
        let side = Some(self.side / 2).filter(|&side| side > 0).ok_or("its tree is too deep")?;
        Ok(Self { corner: [0, 1, 2].map(|axis| self.corner[axis] + side * (index >> axis & 1) as i32), side })
    }
}

impl Reader<'_> {
    /// A node is two bits for each child: 1 if it is free, 2 if it is occupied, and 3 if it is a node that follows.
    fn binary(&mut self, cube: Cube) -> Result<(), String> {
        let children = u16::from_le_bytes(self.take()?);
        (0..8).try_for_each(|index| match children >> (2 * index) & 3 {
            2 => self.fill(cube.child(index)?),
            3 => self.binary(cube.child(index)?),
            _ => Ok(()),
        })
    }

    /// A node is its log-odds of being occupied, and one bit for each child that follows.
    fn full(&mut self, cube: Cube) -> Result<(), String> {
        let (odds, [children]) = (f32::from_le_bytes(self.take()?), self.take()?);
        if children == 0 && odds >= 0.0 {
            self.fill(cube)?;
        }
        (0..8).filter(|index| children >> index & 1 == 1).try_for_each(|index| self.full(cube.child(index)?))
    }

    fn fill(&mut self, cube: Cube) -> Result<(), String> {
        if self.cells.len() as u64 + (cube.side as u64).pow(3) > MAX_CELLS as u64 {
            return Err(format!("it has over {MAX_CELLS} occupied cells"));
        } else if cube.side > 1 {
            return (0..8).try_for_each(|index| self.fill(cube.child(index)?));
        }
        self.cells.push(cube.corner.map(|corner| f64::from(corner) + 0.5));
        Ok(())
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], String> {
        let (bytes, rest) = self.data.split_first_chunk().ok_or("its data ends early")?;
        self.data = rest;
        Ok(*bytes)
    }
}
