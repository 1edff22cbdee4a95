//! A setting of the memory allocator, which only a whole program may change.

/// Makes glibc return every large block to the system when it is freed.
///
/// By default glibc keeps freed blocks of up to 32 MB, each for the thread that used it. On a net of a million
/// neurons that adds a tenth to the peak of memory, and more with each thread.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "no safe interface reaches glibc's settings")]
pub(super) fn return_large_blocks() {
    const LARGE_BYTES: libc::c_int = 4 << 20;
    // SAFETY: these settings change only where later blocks are placed. If one is refused, the default stays.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES);
        // A fixed threshold also fixes this one, whose default would shrink and regrow the heap at every batch.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE_BYTES);
    }
}

/// Other allocators are left as they are.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn return_large_blocks() {}
