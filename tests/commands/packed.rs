//! Sessions that carry their data, and archives that only pretend to be such.

use std::fs;
use std::io::{Read, Write};

use crate::Desk;
use crate::corrupt::corrupted;

#[test]
fn one_file_gives_the_same_picture_where_none_of_its_data_is() {
    let sender = Desk::new();
    let work =
        "load dump.*, dump; load system.gro, run, trajectory=run.xtc; frame 2; set look, plain; save all.lozengez";
    sender.render(&["protein.pdb", "density.mrc", "-c", work, "-o", "before.png"]);
    let receiver = Desk(tempfile::TempDir::new().unwrap());
    fs::copy(sender.path("all.lozengez"), receiver.path("all.lozengez")).unwrap();
    let before = sender.picture("before.png");
    drop(sender);
    receiver.render(&["all.lozengez", "-c", "save again.lozengez", "-o", "after.png"]);
    assert!(receiver.picture("after.png") == before);
    let output = receiver.lozenge(&["render", "all.lozengez", "-c", "save plain.lozenge"]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("its data is in the cache"));
    assert_eq!(fs::read_dir(receiver.path("cache/unpacked")).unwrap().count(), 1);

    fs::remove_dir_all(receiver.path("cache")).unwrap();
    receiver.render(&["again.lozengez", "-o", "again.png"]);
    assert!(receiver.picture("again.png") == before);
}

/// A file of a tar archive, whose header may give another size than it has.
fn entry(name: &str, kind: u8, size: usize, content: &[u8]) -> Vec<u8> {
    let mut header = tar::Header::new_old();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_size(size as u64);
    header.set_entry_type(tar::EntryType::new(kind));
    header.set_cksum();
    let mut bytes = [header.as_bytes(), content].concat();
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    bytes
}

#[test]
fn an_archive_reaches_nothing_outside_itself_and_is_of_limited_size() {
    let desk = Desk::new();
    desk.render(&["protein.pdb", "-c", "save good.lozengez"]);
    let good = fs::read(desk.path("good.lozengez")).unwrap();
    let mut archive = Vec::new();
    flate2::read::GzDecoder::new(&good[..]).read_to_end(&mut archive).unwrap();
    assert!(!String::from_utf8_lossy(&archive).contains(desk.0.path().to_str().unwrap()));
    let text = String::from_utf8(archive[512..].split(|&byte| byte == 0).next().unwrap().to_vec()).unwrap();
    let text = &text[..=text.rfind('}').unwrap()];

    let inside = "data/0/protein.pdb";
    let outside = desk.path("protein.pdb").to_str().unwrap().replace('\\', "/");
    let file = |name: &str, content: &str| entry(name, b'0', content.len(), content.as_bytes());
    let refuses = |bytes: &[u8], words: &str| {
        desk.write("bad.lozengez", bytes);
        let output = desk.lozenge(&["render", "bad.lozengez", "-c", "list"]);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains(words), "{words}: {error}");
    };
    for (named, data, words) in [
        (&*outside, Vec::new(), "outside itself"),
        ("data/0/../../../../stray.pdb", file("data/0/../../../../stray.pdb", "END"), "outside itself"),
        ("data/0/..", Vec::new(), "outside itself"),
        (inside, file("../../../stray.pdb", "END"), "does not use"),
        (inside, entry(inside, b'2', 0, b""), "no regular file"),
        (inside, entry(inside, b'L', 5 << 30, b""), "no regular file"),
        (inside, entry(inside, b'0', 5 << 30, b""), "4 GB"),
        (inside, entry(inside, b'0', 1 << 20, b"END"), "cut short"),
        (inside, Vec::new(), "lacks"),
    ] {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed
            .write_all(&[file("session.lozenge", &text.replace(inside, named)), data, vec![0; 1024]].concat())
            .unwrap();
        refuses(&packed.finish().unwrap(), words);
    }
    refuses(&good[..good.len() - 6], "cannot be unpacked");
    assert!(!desk.path("stray.pdb").exists());
    assert_eq!(fs::read_dir(desk.path("cache/unpacked")).unwrap().count(), 0);
}

#[test]
fn a_corrupt_archive_opens_or_gives_an_error() {
    let desk = Desk::new();
    desk.write("poses.sdf", crate::poses::sdf());
    desk.render(&["poses.sdf", "-c", "sort_poses; save good.lozengez"]);
    let good = fs::read(desk.path("good.lozengez")).unwrap();
    let mut archive = Vec::new();
    flate2::read::GzDecoder::new(&good[..]).read_to_end(&mut archive).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..60 {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(&corrupted(&archive, &mut random)).unwrap();
        desk.write(
            "bad.lozengez",
            if round % 4 == 0 { corrupted(&good, &mut random) } else { packed.finish().unwrap() },
        );
        let output = desk.lozenge(&["render", "bad.lozengez", "-c", "list"]);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)) && !error.contains("panicked"), "{round}: {error}");
    }
}
