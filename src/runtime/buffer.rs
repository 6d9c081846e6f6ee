//! Input-sized buffers. An ordinary failed allocation would abort the interpreter; these return an error.

use bytemuck::Zeroable;
use sysinfo::System;

use crate::{Error, Result};

/// Asking the system costs about 100 microseconds, so smaller requests are left to the allocator.
const CHECKED_BYTES: usize = 64 << 20;

fn gigabytes(bytes: f64) -> String {
    format!("{:.2} GB", bytes / 1e9)
}

fn refusal<T>(len: usize) -> Error {
    Error::OutOfMemory(format!("cannot allocate {}", gigabytes(len as f64 * size_of::<T>() as f64)))
}

/// Fails if `len` values exceed the memory available. Overcommit would grant them, and kill us later.
pub fn require<T>(len: usize) -> Result<()> {
    let bytes = len.checked_mul(size_of::<T>()).ok_or_else(|| refusal::<T>(len))?;
    if bytes < CHECKED_BYTES {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    // A container's page cache counts as used, though it gives way, so only its resident set is taken off.
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // macOS compresses pages and adds swap as it goes, so its count of available memory is no limit.
    let unused = if cfg!(target_os = "macos") { system.total_memory() } else { system.available_memory() };
    let available = unused.min(container) + system.free_swap();
    if system.total_memory() > 0 && bytes as u64 > available {
        let (needed, available) = (gigabytes(bytes as f64), gigabytes(available as f64));
        return Err(Error::OutOfMemory(format!("this needs {needed} of memory, and {available} is available")));
    }
    Ok(())
}

pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    require::<T>(len)?;
    let values = bytemuck::allocation::try_zeroed_vec(len).map_err(|()| refusal::<T>(len))?;
    prefer_huge_pages(&values);
    Ok(values)
}

pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    require::<T>(capacity)?;
    let mut values = Vec::new();
    values.try_reserve_exact(capacity).map_err(|_| refusal::<T>(capacity))?;
    prefer_huge_pages(&values);
    Ok(values)
}

pub fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    let mut values = with_capacity(len)?;
    values.resize(len, value);
    Ok(values)
}

pub fn copy<T: Copy>(values: &[T]) -> Result<Vec<T>> {
    collect(values.iter().copied())
}

/// Collects an iterator that knows an upper bound on its length.
pub fn collect<T>(items: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let mut values = with_capacity(items.size_hint().1.expect("a bounded iterator"))?;
    values.extend(items);
    Ok(values)
}

/// Makes room for `additional` more values, with amortised growth.
#[inline(always)]
pub fn reserve<T>(values: &mut Vec<T>, additional: usize) -> Result<()> {
    #[cold]
    fn reallocate<T>(values: &mut Vec<T>, additional: usize) -> Result<()> {
        require::<T>(additional.max(values.len()))?;
        values.try_reserve(additional).map_err(|_| refusal::<T>(values.len().saturating_add(additional)))
    }
    if additional > values.capacity() - values.len() { reallocate(values, additional) } else { Ok(()) }
}

#[inline(always)]
pub fn push<T>(values: &mut Vec<T>, value: T) -> Result<()> {
    reserve(values, 1)?;
    values.push(value);
    Ok(())
}

/// Lengthens `values` with zeros to at least `len`.
#[inline(always)]
pub fn grow<T: Zeroable + Clone>(values: &mut Vec<T>, len: usize) -> Result<()> {
    #[cold]
    fn lengthen<T: Zeroable + Clone>(values: &mut Vec<T>, len: usize) -> Result<()> {
        let len = len + len / 8;
        reserve(values, len - values.len())?;
        values.resize(len, T::zeroed());
        Ok(())
    }
    if values.len() < len { lengthen(values, len) } else { Ok(()) }
}

/// Gives the system back what many small buffers held. The GNU allocator would keep it, unused by large ones.
#[allow(unsafe_code)]
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Huge pages make first touches and random access much cheaper; NumPy asks for them in the same way.
#[allow(unsafe_code, clippy::ptr_arg)]
fn prefer_huge_pages<T>(values: &Vec<T>) {
    let bytes = values.capacity() * size_of::<T>();
    if bytes >= 4 << 20 {
        #[cfg(target_os = "linux")]
        {
            const ALIGNMENT: usize = 1 << 16; // a multiple of every page size
            let start = values.as_ptr().cast::<u8>().cast_mut();
            let skipped = start.align_offset(ALIGNMENT);
            // SAFETY: the range lies within the allocation, and this advice never changes its contents.
            unsafe { libc::madvise(start.add(skipped).cast(), bytes - skipped, libc::MADV_HUGEPAGE) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn absurd_requests_fail_cleanly() {
        assert!(matches!(zeroed::<u64>(1 << 50), Err(Error::OutOfMemory(_))));
        assert!(matches!(with_capacity::<u64>(usize::MAX), Err(Error::OutOfMemory(_))));
        assert!(matches!(reserve(&mut vec![0_u8], 1 << 60), Err(Error::OutOfMemory(_))));
    }
}
