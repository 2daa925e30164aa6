//! Small functions that take the place of large ones in the release executable, so that the linker can leave out
//! what only those would reach: half a megabyte in all. If a C library has other names for them, they go unused.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;

/// There are no unwind tables. As this reports no frame, the code with which `std` names frames is optimized away.
#[unsafe(no_mangle)]
extern "C" fn _Unwind_Backtrace(_visit: *const c_void, _data: *mut c_void) -> c_int {
    const END_OF_STACK: c_int = 5;
    END_OF_STACK
}

/// Nothing calls `setlocale`, so libc's messages are never translated.
#[unsafe(no_mangle)]
extern "C" fn __dcgettext(_domain: *const c_char, message: *const c_char, _category: c_int) -> *const c_char {
    message
}

/// Defines functions that do nothing and give this result, whatever their arguments.
macro_rules! constant {
    ($type:ty = $result:expr; $($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> $type {
            $result
        }
    )*};
}

// Nothing loads a shared library or looks up a host's name. Only libc uses its `printf`: for the name of a time zone's
// file, the text of an unknown error, and its own assertions. None has a float or a wide character.
constant!(*mut c_void = null_mut(); dlsym __libc_dlopen_mode __libc_dlsym);
constant!(c_int = -1; __libc_dlclose __res_vinit __res_iclose __fxprintf __fxprintf_nocancel __vfxprintf);
constant!(isize = -1; __printf_fp __printf_fp_l __printf_fphex __wcrtomb __wcsrtombs);

/// `sscanf`, for the one caller that it has: `tzset` reads the numbers of a rule such as `EST5EDT,M3.2.0` with formats
/// of `%hu`, `%n` and plain characters. On x86-64, pointers are passed alike to variadic functions and to others.
///
/// # Safety
///
/// Both texts end in a null byte, and there is a place of the right type for each conversion.
#[unsafe(no_mangle)]
unsafe extern "C" fn __isoc99_sscanf(
    text: *const c_char,
    format: *const c_char,
    a: *mut c_void,
    b: *mut c_void,
    c: *mut c_void,
    d: *mut c_void,
    last: Pair,
) -> c_int {
    // SAFETY: the caller has promised so.
    let [text, mut format] = [text, format].map(|text| unsafe { CStr::from_ptr(text) }.to_bytes());
    let (mut places, mut used, mut count) = ([a, b, c, d, last.0, last.1].into_iter(), 0, 0);
    let mut place = || places.next().expect("tzset has at most six conversions");
    loop {
        let digits = text[used..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        format = match format {
            [b'%', b'h', b'u', rest @ ..] if digits > 0 => {
                let append = |number: u16, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
                // SAFETY: this conversion's place is an `unsigned short`.
                unsafe { place().cast::<u16>().write(text[used..][..digits].iter().fold(0, append)) };
                (used, count) = (used + digits, count + 1);
                rest
            }
            [b'%', b'n', rest @ ..] => {
                // SAFETY: this conversion's place is an `int`.
                unsafe { place().cast::<c_int>().write(used as c_int) };
                rest
            }
            [b'%', rest @ ..] if !rest.starts_with(b"hu") => panic!("sscanf has a caller other than tzset"),
            [byte, rest @ ..] if text.get(used) == Some(byte) => {
                used += 1;
                rest
            }
            _ => return count,
        }
    }
}

/// The seventh and eighth arguments, which lie on the stack.
#[repr(C)]
struct Pair(*mut c_void, *mut c_void);
