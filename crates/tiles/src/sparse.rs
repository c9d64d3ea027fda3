//! A huge, mostly empty grid whose clones share all that they have not changed.

use std::sync::Arc;

use glam::UVec2;

/// A page has `2^BITS` entries along a side.
const BITS: u32 = 4;
const ENTRIES: usize = 1 << (2 * BITS);

#[derive(Clone)]
pub(crate) struct Sparse<T> {
    root: Option<Arc<Page<T>>>,
    /// Takes a position to its entry in the root.
    shift: u32,
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a box would cost every look-up another cache miss")]
enum Page<T> {
    Values([Option<T>; ENTRIES]),
    Pages([Option<Arc<Page<T>>>; ENTRIES]),
}

#[inline]
fn entry(at: UVec2, shift: u32) -> usize {
    let within = (at >> shift) & ((1 << BITS) - 1);
    (within.y << BITS | within.x) as usize
}

impl<T: Clone> Sparse<T> {
    pub fn new(size: UVec2) -> Self {
        Self { root: None, shift: (size.max_element() - 1).max(1).ilog2() / BITS * BITS }
    }

    #[inline]
    pub fn get(&self, at: UVec2) -> Option<&T> {
        let (mut page, mut shift) = (self.root.as_deref()?, self.shift);
        if (at.x | at.y) >> (shift + BITS) != 0 {
            return None;
        }
        loop {
            match page {
                Page::Values(values) => return values[entry(at, 0)].as_ref(),
                Page::Pages(pages) => (page, shift) = (pages[entry(at, shift)].as_deref()?, shift - BITS),
            }
        }
    }

    /// Copies any shared page on the way to `at`, which must be within the grid.
    pub fn slot(&mut self, at: UVec2) -> &mut Option<T> {
        let (mut link, mut shift) = (&mut self.root, self.shift);
        loop {
            let blank =
                || if shift == 0 { Page::Values([const { None }; _]) } else { Page::Pages([const { None }; _]) };
            match Arc::make_mut(link.get_or_insert_with(|| Arc::new(blank()))) {
                Page::Values(values) => return &mut values[entry(at, 0)],
                Page::Pages(pages) => (link, shift) = (&mut pages[entry(at, shift)], shift - BITS),
            }
        }
    }

    /// Frees the pages that this leaves empty.
    pub fn take(&mut self, at: UVec2) -> Option<T> {
        self.get(at)?;
        Self::take_from(&mut self.root, at, self.shift)
    }

    fn take_from(link: &mut Option<Arc<Page<T>>>, at: UVec2, shift: u32) -> Option<T> {
        let (taken, is_empty) = match Arc::make_mut(link.as_mut()?) {
            Page::Values(values) => (values[entry(at, 0)].take(), values.iter().all(Option::is_none)),
            Page::Pages(pages) => {
                (Self::take_from(&mut pages[entry(at, shift)], at, shift - BITS), pages.iter().all(Option::is_none))
            }
        };
        link.take_if(|_| is_empty);
        taken
    }
}
