//! Typed indices, and the tables and spans that they index.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

/// An index into one kind of table.
pub trait Id: Copy {
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
        pub struct $name(pub u32);

        impl Id for $name {
            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> $name {
                $name(index as u32)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    )*};
}

ids! {
    BlockId "b",
    EdgeId "e",
    /// It changes whenever a pass adds or drops instructions.
    InstId "i",
    /// A constant in memory.
    PoolId "pool",
    /// A place in the frame for values that are out of their registers.
    SpillSlot "spill",
}

impl BlockId {
    /// It has no parameters and no predecessors.
    pub const ENTRY: BlockId = BlockId(0);
}

/// Ids that follow each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Span<K> {
    pub start: K,
    pub end: K,
}

impl<K: Id + From<usize>> Span<K> {
    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Span { start: range.start.into(), end: range.end.into() }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start.index()..self.end.index()
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone + use<K> {
        self.range().map(K::from)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.range().len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn last(self) -> K {
        (self.end.index() - 1).into()
    }
}

/// A vector that only ids of type `K` index.
#[derive(Clone, Debug)]
pub struct IdVec<K, V>(Vec<V>, PhantomData<K>);

impl<K, V> Default for IdVec<K, V> {
    fn default() -> Self {
        IdVec(Vec::new(), PhantomData)
    }
}

impl<K, V: Clone> IdVec<K, V> {
    pub fn filled(count: usize, value: V) -> Self {
        IdVec(vec![value; count], PhantomData)
    }

    /// Fills it anew, and keeps its memory.
    pub fn reset(&mut self, count: usize, value: V) {
        self.0.clear();
        self.0.resize(count, value);
    }
}

impl<K: Id + From<usize>, V> IdVec<K, V> {
    #[inline]
    pub fn add(&mut self, value: V) -> K {
        self.0.push(value);
        (self.0.len() - 1).into()
    }

    #[inline]
    pub fn ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone + use<K, V> {
        (0..self.0.len()).map(K::from)
    }
}

impl<K, V> FromIterator<V> for IdVec<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        IdVec(values.into_iter().collect(), PhantomData)
    }
}

impl<K, V> Deref for IdVec<K, V> {
    type Target = Vec<V>;

    #[inline]
    fn deref(&self) -> &Vec<V> {
        &self.0
    }
}

impl<K, V> DerefMut for IdVec<K, V> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<V> {
        &mut self.0
    }
}

impl<K: Id, V> Index<K> for IdVec<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: K) -> &V {
        &self.0[id.index()]
    }
}

impl<K: Id, V> IndexMut<K> for IdVec<K, V> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut V {
        &mut self.0[id.index()]
    }
}

impl<K: Id, V> Index<Span<K>> for IdVec<K, V> {
    type Output = [V];

    #[inline]
    fn index(&self, span: Span<K>) -> &[V] {
        &self.0[span.start.index()..span.end.index()]
    }
}

impl<K: Id, V> IndexMut<Span<K>> for IdVec<K, V> {
    #[inline]
    fn index_mut(&mut self, span: Span<K>) -> &mut [V] {
        &mut self.0[span.start.index()..span.end.index()]
    }
}

/// Items in numbered groups, in one flat list.
#[derive(Default)]
pub(crate) struct Groups<T> {
    items: Vec<T>,
    /// For each group and one more, where it starts.
    starts: Vec<u32>,
}

impl<T: Clone> Groups<T> {
    /// A counting sort: the items of a group keep their order.
    pub fn new<S>(sources: &[S], groups: usize, split: impl Fn(&S) -> (usize, T)) -> Groups<T> {
        let mut starts = vec![0; groups + 2];
        let Some(first) = sources.first() else { return Groups { items: Vec::new(), starts } };
        sources.iter().for_each(|source| starts[split(source).0 + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![split(first).1; sources.len()];
        for (group, item) in sources.iter().map(split) {
            let next = &mut starts[group + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Groups { items, starts }
    }

    pub fn all(&self) -> &[T] {
        &self.items
    }

    #[inline]
    pub fn of(&self, group: usize) -> &[T] {
        self.of_all(group..group + 1)
    }

    #[inline]
    pub fn of_all(&self, groups: Range<usize>) -> &[T] {
        &self.items[self.starts[groups.start] as usize..self.starts[groups.end] as usize]
    }

    /// Lets `shorten` rewrite each group of two or more, and say how many of its items to keep.
    pub fn shorten_each(&mut self, shorten: impl Fn(&mut [T]) -> usize)
    where
        T: Copy,
    {
        let (mut start, mut kept) = (0, 0);
        for bound in &mut self.starts[1..] {
            let group = &mut self.items[start..*bound as usize];
            let length = if group.len() > 1 { shorten(group) } else { group.len() };
            for index in 0..if kept < start { length } else { 0 } {
                self.items[kept + index] = self.items[start + index];
            }
            (start, kept) = (*bound as usize, kept + length);
            *bound = kept as u32;
        }
        self.items.truncate(kept);
    }
}

/// A range of a flat list, for slicing it.
#[inline]
pub(crate) fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
