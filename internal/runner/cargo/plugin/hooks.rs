//! Stands in for functions of glibc, to pin hash seeds, move the clock, shake the interleaving of tests and see writes.
//! With another C library the settings do nothing, and dtplan does not ask for them.

use std::cell::Cell;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

const UNSET: i64 = -1;
static HASHING: AtomicI64 = AtomicI64::new(UNSET);
static CLOCK_SHIFT: AtomicI64 = AtomicI64::new(0);

const PAUSES: u32 = 40;

/// Pauses at one in `rarity` of the points that it is shown, until none are `left`.
#[derive(Clone, Copy)]
struct Shaker {
    state: u64,
    rarity: u64,
    left: u32,
}

const STILL: Shaker = Shaker { state: 0, rarity: 1, left: 0 };

thread_local! {
    static AT_ALLOCATIONS: Cell<Shaker> = const { Cell::new(STILL) };
    static AT_CALLS: Cell<Shaker> = const { Cell::new(STILL) };
}

fn pause(cell: &Cell<Shaker>) {
    let shaker = cell.get();
    if shaker.left > 0 {
        let state = mix(shaker.state);
        let pauses = state % shaker.rarity == 0;
        // Whatever the sleep calls must not pause in turn.
        cell.set(STILL);
        if pauses {
            std::thread::sleep(Duration::from_micros((state >> 32) % 1000));
        }
        cell.set(Shaker { state, left: shaker.left - u32::from(pauses), ..shaker });
    }
}

/// The compiler is asked to call this on entering each function of a test crate.
#[no_mangle]
extern "C" fn __sanitizer_cov_trace_pc() {
    AT_CALLS.with(pause);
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

/// Makes this thread pause now and then, as it allocates and as it calls functions. Tests make anything from ten calls
/// to millions, so how rarely those pause differs from run to run.
pub fn shake(seed: Option<i64>, test: &str) {
    if let Some(seed) = seed {
        let state = draw(seed, test);
        std::thread::sleep(Duration::from_micros(state % 1500));
        AT_CALLS.with(|cell| cell.set(Shaker { state: !state, rarity: 4 << (mix(seed as u64) % 4 * 3), left: PAUSES }));
        AT_ALLOCATIONS.with(|cell| cell.set(Shaker { state, rarity: 3, left: PAUSES }));
    }
}

/// Returns a random number that is the same for one seed and test.
pub fn draw(seed: i64, test: &str) -> u64 {
    test.bytes().fold(mix(seed as u64), |state, byte| mix(state ^ u64::from(byte)))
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
    use crate::writes;
    use std::ffi::{c_char, c_void, CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    const GETRANDOM: i64 = if cfg!(target_arch = "x86_64") { 318 } else { 278 };
    const CLOCK_GETTIME: i64 = if cfg!(target_arch = "x86_64") { 228 } else { 113 };
    const CHDIR: i64 = if cfg!(target_arch = "x86_64") { 80 } else { 49 };
    const GRND_INSECURE: u32 = 4;
    const SECOND: i64 = 1_000_000_000;

    extern "C" {
        fn syscall(number: i64, ...) -> i64;
        fn __libc_malloc(size: usize) -> *mut c_void;
        fn dlsym(handle: isize, name: *const c_char) -> *mut c_void;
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
        AT_ALLOCATIONS.with(pause);
        __libc_malloc(size)
    }

    /// Returns glibc's own function of that name, which must end in a NUL.
    unsafe fn next<F: Copy>(name: &str) -> F {
        const RTLD_NEXT: isize = -1;
        std::mem::transmute_copy(&dlsym(RTLD_NEXT, name.as_ptr().cast()))
    }

    unsafe fn text<'a>(string: *const c_char) -> &'a OsStr {
        OsStr::from_bytes(CStr::from_ptr(string).to_bytes())
    }

    #[no_mangle]
    unsafe extern "C" fn setenv(name: *const c_char, value: *const c_char, overwrite: i32) -> i32 {
        let status = next::<unsafe extern "C" fn(*const c_char, *const c_char, i32) -> i32>("setenv\0")(name, value, overwrite);
        if status == 0 && overwrite != 0 {
            writes::note(Some(text(name)), Some(text(value)));
        }
        status
    }

    #[no_mangle]
    unsafe extern "C" fn unsetenv(name: *const c_char) -> i32 {
        let status = next::<unsafe extern "C" fn(*const c_char) -> i32>("unsetenv\0")(name);
        if status == 0 {
            writes::note(Some(text(name)), None);
        }
        status
    }

    #[no_mangle]
    unsafe extern "C" fn chdir(path: *const c_char) -> i32 {
        let status = syscall(CHDIR, path) as i32;
        if status == 0 && writes::followed() {
            writes::note(None, std::env::current_dir().ok().as_ref().map(|path| path.as_os_str()));
        }
        status
    }
}
