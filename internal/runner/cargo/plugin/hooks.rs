//! Stands in for three functions of glibc, to pin hash seeds, move the clock and shake the interleaving of tests.
//! With another C library the settings do nothing, and dtplan does not ask for them.

use std::cell::Cell;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

const UNSET: i64 = -1;
static HASHING: AtomicI64 = AtomicI64::new(UNSET);
static CLOCK_SHIFT: AtomicI64 = AtomicI64::new(0);

thread_local! {
    /// A test thread's generator, and how many more pauses it may take.
    static SHAKING: Cell<(u64, u32)> = const { Cell::new((0, 0)) };
}

pub fn pin_hashing(value: Option<i64>) {
    HASHING.store(value.unwrap_or(UNSET), Relaxed);
}

/// Sets the wall clock, in nanoseconds since 1970.
pub fn set_clock(at: Option<i64>) {
    if let Some(at) = at {
        CLOCK_SHIFT.store(0, Relaxed);
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        CLOCK_SHIFT.store(at - now.as_nanos() as i64, Relaxed);
    }
}

/// Makes this thread pause now and then as it allocates, which nearly every use of shared state involves.
pub fn shake(seed: Option<i64>, test: &str) {
    if let Some(seed) = seed {
        let state = test.bytes().fold(mix(seed as u64), |state, byte| mix(state ^ u64::from(byte)));
        std::thread::sleep(std::time::Duration::from_micros(state % 1500));
        SHAKING.with(|shaking| shaking.set((state, 60)));
    }
}

/// One step of SplitMix64.
fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

#[cfg(all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod glibc {
    use super::*;
    use std::ffi::c_void;

    const GETRANDOM: i64 = if cfg!(target_arch = "x86_64") { 318 } else { 278 };
    const CLOCK_GETTIME: i64 = if cfg!(target_arch = "x86_64") { 228 } else { 113 };
    const GRND_INSECURE: u32 = 4;
    const SECOND: i64 = 1_000_000_000;

    extern "C" {
        fn syscall(number: i64, ...) -> i64;
        fn __libc_malloc(size: usize) -> *mut c_void;
        fn usleep(microseconds: u32) -> i32;
    }

    /// Only the keys of `HashMap` are asked for as insecure.
    #[no_mangle]
    unsafe extern "C" fn getrandom(buffer: *mut u8, size: usize, flags: u32) -> isize {
        let pinned = HASHING.load(Relaxed);
        if pinned == UNSET || flags != GRND_INSECURE {
            return syscall(GETRANDOM, buffer, size, flags) as isize;
        }
        (0..size).for_each(|i| *buffer.add(i) = mix(mix(pinned as u64) ^ i as u64) as u8);
        size as isize
    }

    #[no_mangle]
    unsafe extern "C" fn clock_gettime(clock: i32, time: *mut [i64; 2]) -> i32 {
        let status = syscall(CLOCK_GETTIME, clock, time) as i32;
        if status == 0 && clock == 0 {
            let shifted = (*time)[0] * SECOND + (*time)[1] + CLOCK_SHIFT.load(Relaxed);
            *time = [shifted / SECOND, shifted % SECOND];
        }
        status
    }

    #[no_mangle]
    unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
        SHAKING.with(|shaking| {
            let (state, left) = shaking.get();
            if left > 0 {
                let (state, pauses) = (mix(state), mix(state) % 3 == 0);
                shaking.set((state, left - u32::from(pauses)));
                if pauses {
                    usleep((state >> 32) as u32 % 1000);
                }
            }
        });
        __libc_malloc(size)
    }
}
