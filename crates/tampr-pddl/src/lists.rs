//! Many short lists in one allocation.

use std::ops::Index;

#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    /// Where each list starts, and where the last one ends.
    bounds: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T> Lists<T> {
    pub(crate) fn with_capacity(lists: usize, items: usize) -> Self {
        let mut bounds = Vec::with_capacity(lists + 1);
        bounds.push(0);
        Self { bounds, items: Vec::with_capacity(items) }
    }

    /// Appends a list, and gives its index.
    pub(crate) fn push(&mut self, items: impl IntoIterator<Item = T>) -> usize {
        self.items.extend(items);
        self.bounds.push(self.items.len() as u32);
        self.len() - 1
    }

    pub(crate) fn clear(&mut self) {
        self.bounds.truncate(1);
        self.items.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0] as usize..bounds[1] as usize])
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.bounds[..]) + size_of_val(&self.items[..])
    }
}

impl<T: Copy + Default> Lists<T> {
    /// `count` lists, from pairs of a list's index and an item for it. The pairs are gone through twice.
    pub(crate) fn grouped<I: Iterator<Item = (usize, T)>>(count: usize, pairs: impl Fn() -> I) -> Self {
        let mut bounds = vec![0; count + 2];
        pairs().for_each(|(list, _)| bounds[list + 2] += 1);
        (2..bounds.len()).for_each(|list| bounds[list] += bounds[list - 1]);
        let mut items = vec![T::default(); bounds[count + 1] as usize];
        pairs().for_each(|(list, item)| {
            items[bounds[list + 1] as usize] = item;
            bounds[list + 1] += 1;
        });
        bounds.pop();
        Self { bounds, items }
    }
}

impl Lists<u32> {
    /// For each number below `count`, the lists that hold it.
    pub(crate) fn inverted(&self, count: usize) -> Self {
        Self::grouped(count, || {
            self.iter().zip(0..).flat_map(|(items, list)| items.iter().map(move |&item| (item as usize, list)))
        })
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        let bounds = &self.bounds[list..list + 2];
        &self.items[bounds[0] as usize..bounds[1] as usize]
    }
}
