//! Hints to the hardware for tables that outgrow the cache. Neither can change a result.

/// An empty vector with room for `count` items, on huge pages if it is big and the system has them.
/// Random look-ups then spend far less time translating addresses.
pub(crate) fn reserve<T>(count: usize) -> Vec<T> {
    let items = Vec::<T>::with_capacity(count);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = items.as_ptr().addr().next_multiple_of(HUGE_PAGE);
        let length = (items.as_ptr().addr() + count * size_of::<T>()).saturating_sub(start);
        if length >= HUGE_PAGE {
            // SAFETY: the range lies inside the allocation, and this advice leaves its contents alone.
            // If it is refused, the pages just stay small.
            unsafe { libc::madvise(start as *mut _, length - length % HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }
    items
}

/// Starts to load an item that will be needed soon. The second-level cache can wait for more such
/// loads at once than the first, so they go no further than that.
#[inline(always)]
pub(crate) fn prefetch<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing that the program can see, whatever the address, and every
    // x86-64 CPU has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(item.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
