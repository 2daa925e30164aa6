//! `--compile`: a copy of this executable with a program appended.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use grivet::host::Bundle;

const THIS_EXECUTABLE: &str = "/proc/self/exe";

/// Bytes that occur nowhere else in the file, and then where the program starts in it, or zero. A copy is made with
/// the offset filled in, so that an ordinary start needs no system call to learn that it has no program.
static MARKER: [u64; 3] = [0x9D1C_6A47_E3B8_50F2, 0x2B7E_C491_08D6_F53A, 0];

fn marker() -> [u64; 3] {
    // SAFETY: the static is valid. The read is volatile since the file may hold other than what was compiled.
    unsafe { (&raw const MARKER).read_volatile() }
}

/// The program that this executable was made with, if any.
pub fn embedded() -> io::Result<Option<Bundle>> {
    let [.., offset] = marker();
    if offset == 0 {
        return Ok(None);
    }
    let (mut file, mut bytes) = (fs::File::open(THIS_EXECUTABLE)?, Vec::new());
    file.seek(SeekFrom::Start(offset))?;
    file.read_to_end(&mut bytes)?;
    Bundle::parse(&bytes).filter(|_| !bytes.is_empty()).map(Some).ok_or(io::ErrorKind::UnexpectedEof.into())
}

pub fn write(path: &Path, bundle: &[u8]) -> io::Result<()> {
    let mut image = fs::read(THIS_EXECUTABLE)?;
    let (len, marker) = (image.len() as u64, marker().map(u64::to_ne_bytes));
    let words = image.as_chunks_mut().0;
    let found = words.windows(marker.len()).position(|window| window == marker);
    words[found.ok_or(io::ErrorKind::InvalidData)? + marker.len() - 1] = len.to_ne_bytes();
    // A new file gets the executable's mode, and may replace one that is running.
    if path.is_file() {
        fs::remove_file(path)?;
    }
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o777).open(path)?;
    file.write_all(&image)?;
    file.write_all(bundle)
}
