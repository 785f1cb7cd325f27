//! Which triangles meet at each edge.

/// The edges of a mesh's *faces*. A face is a triangle with three different corners that repeats no earlier one.
pub(super) struct Edges {
    /// Sorted by edge.
    uses: Vec<Use>,
    /// For each triangle that is a face, how many more copies of it are wound its way than the other way.
    pub(super) copies: Vec<i8>,
    pub(super) face_count: usize,
}

/// One face at one edge.
#[derive(Clone, Copy)]
pub(super) struct Use {
    /// The vertices, the lower index first.
    pub(super) ends: [u32; 2],
    /// The face's slot in the tree.
    pub(super) face: u32,
    /// 1 if the face runs along the edge from its first end to its second, and else -1.
    pub(super) direction: i8,
}

impl Edges {
    pub(super) fn new(triangles: &[[u32; 3]]) -> Self {
        let sorted = |mut corners: [u32; 3]| {
            corners.sort_unstable();
            corners
        };
        let mut distinct: Vec<([u32; 3], u32)> = triangles.iter().copied().map(sorted).zip(0..).collect();
        distinct.retain(|([a, b, c], _)| a != b && b != c);
        let distinct = sorted_by_vertex(distinct, |(corners, _)| corners[0], |item| *item);

        let rises = |slot: u32| sides(triangles[slot as usize]).iter().filter(|[from, to]| from < to).count();
        let (mut uses, mut copies) = (Vec::with_capacity(3 * distinct.len()), vec![0; triangles.len()]);
        for same in distinct.chunk_by(|a, b| a.0 == b.0) {
            let face = same[0].1;
            let surplus: i64 = same.iter().map(|&(_, copy)| if rises(copy) == rises(face) { 1 } else { -1 }).sum();
            copies[face as usize] = surplus.clamp(-127, 127) as i8;
            uses.extend(sides(triangles[face as usize]).map(|side| Use::new(side, face)));
        }
        Self { face_count: uses.len() / 3, uses: sorted_uses(uses), copies }
    }

    /// The uses of each edge.
    pub(super) fn runs(&self) -> impl Iterator<Item = &[Use]> + Clone {
        self.uses.chunk_by(|a, b| a.ends == b.ends)
    }

    /// The uses of each edge that is left with an odd face over, as at the rim of an opening.
    pub(super) fn rims(&self) -> impl Iterator<Item = &[Use]> + Clone {
        self.runs().filter(|uses| uses.len() % 2 == 1)
    }

    /// Cuts each rim into the chain of vertices that `chain` gives for it, from its first end to its second. Returns
    /// whether any was cut.
    pub(super) fn cut_rims(&mut self, chain: impl Fn(&[Use]) -> Vec<u32>) -> bool {
        let mut cut = Vec::with_capacity(self.uses.len());
        for uses in self.runs() {
            if uses.len() % 2 == 0 {
                cut.extend(uses);
                continue;
            }
            for link in chain(uses).windows(2) {
                let along = |it: &Use| if it.direction > 0 { [link[0], link[1]] } else { [link[1], link[0]] };
                cut.extend(uses.iter().map(|it| Use::new(along(it), it.face)));
            }
        }
        let is_cut = cut.len() > self.uses.len();
        if is_cut {
            self.uses = sorted_uses(cut);
        }
        is_cut
    }

    /// Leaves out the faces that fail a test.
    pub(super) fn only(&self, is_kept: impl Fn(u32) -> bool) -> Self {
        let uses = self.uses.iter().copied().filter(|it| is_kept(it.face)).collect();
        Self { uses, copies: self.copies.clone(), ..*self }
    }
}

impl Use {
    fn new([from, to]: [u32; 2], face: u32) -> Self {
        Self { ends: [from.min(to), from.max(to)], face, direction: if from < to { 1 } else { -1 } }
    }
}

fn sides([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn sorted_uses(uses: Vec<Use>) -> Vec<Use> {
    sorted_by_vertex(uses, |it| it.ends[0], |it| (it.ends[1], it.face))
}

/// Sorts by a vertex and then by a key. A counting sort on the vertex keeps the time linear.
fn sorted_by_vertex<T: Copy, K: Ord>(items: Vec<T>, vertex: impl Fn(&T) -> u32, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut starts = vec![0usize; items.iter().map(&vertex).max().map_or(0, |last| last as usize + 2)];
    items.iter().for_each(|item| starts[vertex(item) as usize + 1] += 1);
    (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    let mut sorted = items.clone();
    for item in items {
        let next = &mut starts[vertex(&item) as usize];
        sorted[*next] = item;
        *next += 1;
    }
    sorted.chunk_by_mut(|a, b| vertex(a) == vertex(b)).for_each(|run| run.sort_unstable_by_key(&key));
    sorted
}
