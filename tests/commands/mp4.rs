//! MP4 files, through the real ffmpeg and through scripts that stand for it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};
use std::time::Duration;

use lozenge::session::ViewInput;

use crate::{Desk, repository};

/// Some facts about a file's video, as ffprobe finds them by decoding it.
fn probe(desk: &Desk, name: &str) -> String {
    let facts = "stream=codec_name,width,height,pix_fmt,r_frame_rate,duration,nb_read_frames";
    let mut ffprobe = Command::new("ffprobe");
    ffprobe.args(["-v", "error", "-count_frames", "-show_entries", facts, "-of", "csv=p=0"]).arg(desk.path(name));
    String::from_utf8(ffprobe.output().expect("these tests need ffprobe").stdout).unwrap().trim().into()
}

/// Makes a turntable where the only programs are those in the folder `bin`, and temporary files go to `tmp`.
fn turntable_with(desk: &Desk, ffmpeg: Option<&str>) -> Output {
    ["bin", "tmp"].iter().for_each(|folder| fs::create_dir_all(desk.path(folder)).unwrap());
    if let Some(script) = ffmpeg {
        desk.write("bin/ffmpeg", format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(desk.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut program = Command::new(env!("CARGO_BIN_EXE_lozenge"));
    program.current_dir(desk.path("")).env("PATH", desk.path("bin")).env("TMPDIR", desk.path("tmp"));
    program.args([
        "render",
        "protein.pdb",
        "--size",
        "320x240",
        "--look",
        "plain",
        "--turntable",
        "3",
        "-o",
        "old.mp4",
    ]);
    program.output().unwrap()
}

#[test]
fn the_example_of_a_talk_gives_its_panels_and_twenty_seconds() {
    let desk = Desk::new();
    let script = fs::read_to_string(repository("examples/talk.txt")).unwrap();
    assert!(script.contains("1800") && script.contains("1280"));
    desk.write("talk.txt", script.replace("1800", "120").replace("1280", "64"));
    desk.render(&["protein.pdb", "--look", "plain", "--script", "talk.txt"]);
    assert_eq!(probe(&desk, "talk.mp4"), "h264,64,36,yuv420p,25/1,20.000000,500");
    let panels: Vec<_> = desk.names().into_iter().filter(|name| name.starts_with("panel_")).collect();
    assert!(panels.len() == 4 && panels.iter().all(|name| desk.picture(name).size == [120, 90]));
}

#[test]
fn any_name_and_size_give_a_video_with_the_pictures_colours() {
    let desk = Desk::new();
    for name in ["-y.mp4", "pipe:1.mp4", "a b;$(c) %d.MP4"] {
        desk.render(&["run.gro", "-c", &format!("bg_color #c84020; movie \"{name}\", 0:6, 101, 75, 30")]);
        assert_eq!(probe(&desk, name), "h264,102,76,yuv420p,30/1,0.233333,7", "{name}");
    }
    let mut ffmpeg = Command::new("ffmpeg");
    let decoded =
        ffmpeg.arg("-i").arg(desk.path("-y.mp4")).args(["-f", "rawvideo", "-pix_fmt", "rgb24", "-"]).output().unwrap();
    assert!(decoded.stdout.iter().zip([0xc8, 0x40, 0x20]).all(|(found, wanted)| found.abs_diff(wanted) <= 4));
    assert_eq!(decoded.stdout.len(), 7 * 102 * 76 * 3);
}

#[test]
fn an_ffmpeg_that_is_missing_or_fails_is_reported_and_harms_no_file() {
    let desk = Desk::new();
    desk.write("old.mp4", "old");
    for (ffmpeg, words) in [
        (None, "needs the program ffmpeg"),
        (Some("echo 'Unknown encoder' >&2; exit 3"), "ffmpeg failed (exit status: 3) Unknown encoder"),
        (Some("exit 0"), "ffmpeg failed"),
    ] {
        let output = turntable_with(&desk, ffmpeg);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains(words), "{error}");
        assert_eq!(fs::read(desk.path("old.mp4")).unwrap(), b"old");
        assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn cancelling_ends_ffmpeg_and_leaves_no_file() {
    // No other test has this size, and only the children of this process are looked at.
    let encoders = || {
        let tasks = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let parent = format!("PPid:\t{}\n", std::process::id());
        let has =
            |path: std::path::PathBuf, words: &str| fs::read_to_string(path).is_ok_and(|text| text.contains(words));
        tasks.filter(|task| has(task.join("status"), &parent) && has(task.join("cmdline"), "\u{0}94x62\0")).count()
    };
    let desk = Desk::new();
    let mut viewer = desk.open(&["protein.pdb"]);
    let before = desk.names();
    let line = format!("turntable {}, 36000, 94, 62", desk.path("long.mp4").display());
    viewer.app.run([lozenge::session::Command::Line(line)]);
    while encoders() == 0 {
        viewer.app.work(Duration::from_millis(10));
        assert!(viewer.app.exporting().is_some());
    }
    viewer.app.run([ViewInput::Cancel.into()]);
    assert!((0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        encoders() == 0
    }));
    drop(viewer);
    assert_eq!(desk.names(), before);
}
