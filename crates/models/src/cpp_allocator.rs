//! C++'s `operator new` and `operator delete`, which meshoptimizer calls and no library supplies on wasm.
#![expect(unsafe_code, reason = "nothing that uses meshoptimizer links without these")]

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

/// Before each block, holding its size. It is also the alignment that C++ promises.
const HEADER: usize = 16;

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size.saturating_add(HEADER), HEADER).expect("the block fits in memory")
}

#[unsafe(export_name = "_Znwm")]
extern "C" fn new(size: usize) -> *mut u8 {
    // SAFETY: the layout is never empty, and its first `HEADER` bytes are aligned for a `usize`.
    unsafe {
        let start = alloc(layout(size));
        if start.is_null() {
            handle_alloc_error(layout(size));
        }
        start.cast::<usize>().write(size);
        start.add(HEADER)
    }
}

/// # Safety
/// `block` is null, or came from [`new`] and has not been freed.
#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn delete(block: *mut u8) {
    if !block.is_null() {
        // SAFETY: `new` wrote the size there.
        unsafe {
            let start = block.sub(HEADER);
            dealloc(start, layout(start.cast::<usize>().read()));
        }
    }
}
