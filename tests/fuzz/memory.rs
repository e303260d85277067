//! An allocator that knows the most that each thread has held, and can search what it frees.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// What is held now, and the most so far.
    static HELD: Cell<[isize; 2]> = const { Cell::new([0; 2]) };
    /// A word to look for, unless it is 0, and the freed blocks that had it.
    static SOUGHT: Cell<(u64, usize)> = const { Cell::new((0, 0)) };
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

fn note(change: isize) {
    let [now, most] = HELD.get();
    HELD.set([now + change, most.max(now + change)]);
}

// SAFETY: every call goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        note(-(layout.size() as isize));
        let (sought, found) = SOUGHT.get();
        if sought != 0 && layout.align() >= 8 {
            // SAFETY: the words are aligned and within the block, and the compiler assumes nothing of a volatile read.
            let word = |i| unsafe { pointer.cast::<u64>().add(i).read_volatile() };
            let copies = (0..layout.size() / 8).filter(|&i| word(i) == sought).count();
            SOUGHT.set((sought, found + usize::from(copies >= 32)));
        }
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs `work`, and also returns the most bytes that it held at once.
pub fn peak_of<T>(work: impl FnOnce() -> T) -> (T, usize) {
    HELD.set([0; 2]);
    (work(), HELD.get()[1] as usize)
}

/// Runs `work`, and counts the blocks that this thread frees with 32 copies of `word` in them. A few can
/// come from the stack, in the padding of any structure.
pub fn freed_with(word: u64, work: impl FnOnce()) -> usize {
    SOUGHT.set((word, 0));
    work();
    SOUGHT.take().1
}
