//! The sizes that structures and sources give, against what the allocator has handed out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use lozenge::formats::{self, Format};
use lozenge::progress::Progress;

use crate::writers::{Sample, standalone_formats};
use crate::{Folder, gzip};

thread_local! {
    /// The bytes that this thread has allocated, less those that it has freed.
    static ALLOCATED: Cell<isize> = const { Cell::new(0) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[expect(unsafe_code, reason = "an allocator has no safe interface")]
// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        ALLOCATED.set(ALLOCATED.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The bytes that dropping a value frees.
fn freed<T>(value: T) -> usize {
    let before = ALLOCATED.get();
    drop(value);
    (before - ALLOCATED.get()) as usize
}

fn sample(format: Format, molecules: usize, frames: usize) -> Vec<u8> {
    Sample::new(format, molecules, frames, &mut fastrand::Rng::with_seed(1)).write(format)
}

#[test]
fn a_structure_and_its_clone_hold_the_bytes_that_they_say() {
    /// The few control bytes of each hash table are not counted.
    const TOLERANCE: usize = 128;
    for format in standalone_formats() {
        let structure = crate::parse(&format!("a.{}", format.extensions()[0]), sample(format, 5000, 1));
        let clone = structure.try_clone().unwrap();
        assert!(clone == structure, "{format}");
        for structure in [structure, clone] {
            let said = structure.bytes();
            let held = freed(structure);
            assert!(said.abs_diff(held) <= TOLERANCE, "{format}: {said} is not {held}");
        }
    }
}

#[test]
fn a_source_holds_about_the_bytes_that_it_says() {
    let folder = Folder::new();
    let progress = Progress::default();
    let topology = folder.write("a.psf", sample(Format::PSF, 3000, 1));
    let cases = [
        (vec![folder.write("small.sdf.gz", gzip(&sample(Format::SDF, 5, 3)))], 4 << 10),
        (vec![folder.write("long.gro.gz", gzip(&sample(Format::GRO, 3000, 3)))], 1 << 20),
        (vec![folder.write("models.cif", sample(Format::CIF, 3000, 3))], 4 << 20),
        (vec![topology, folder.write("a.dcd", sample(Format::DCD, 3000, 3))], 1 << 20),
    ];
    for (paths, most) in cases {
        let source = formats::open(&paths, None, &progress).unwrap();
        source.read(1, &progress).unwrap();
        let said = source.bytes();
        let held = freed(Box::new(source));
        assert!(said.abs_diff(held) <= 500 + held / 20 && held <= most, "{paths:?}: {said} is not {held}");
    }
}
