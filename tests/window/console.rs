//! The console's log and its claim to the keyboard.

use crate::crystal;
use crate::desktop::Desktop;
use crate::window::Window;

fn with_console(desktop: &Desktop) -> Window<'_> {
    let mut window = Window::open(desktop.write("gas.xyz", crystal(3).repeat(9)), &["gas.xyz"]);
    window.input("key ctrl+k");
    window.control("Command");
    window
}

/// Waits until the window rests with a line of the log wholly above the line for typing.
#[track_caller]
fn until_visible(window: &mut Window, words: &str) {
    let bottom = window.control("Command").rect[1];
    window.until(words, |window| {
        let mut lines = window.controls.iter().filter(|line| line.name.contains(words) && !line.name.starts_with('>'));
        window.settled && lines.any(|line| line.rect[1] + line.rect[3] <= bottom)
    });
}

#[test]
fn the_last_line_of_a_slow_command_is_in_view() {
    let desktop = Desktop::new();
    let mut window = with_console(&desktop);
    window.enter("help set; turntable spin.gif, 30, 100");
    until_visible(&mut window, "saved spin.gif");

    // An error is scrolled to, even from far up.
    let [left, top, ..] = window.control("Command").rect;
    window.input(&format!("mousemove {} {} click --repeat 6 --delay 5 4", left + 50, top - 50));
    window.until("older lines", |window| window.settled && !window.says("saved spin.gif"));
    window.enter("turntable spin.gif, 30, 100; png nowhere/a.png");
    until_visible(&mut window, "cannot save it");
}

#[test]
fn a_command_that_is_typed_after_a_click_elsewhere_fires_no_shortcut() {
    let desktop = Desktop::new();
    let mut window = with_console(&desktop);
    let loops = window.control("Loop").on;
    let [left, top, ..] = window.viewport;
    let click_outside = format!("mousemove {} {} click 1", left + 20, top + 20);
    for words in ["list;", " frame 4; count_atoms index 0-6"] {
        window.input(&click_outside);
        desktop.xdotool(&["type", "--delay", "2", "--", words]);
    }
    window.input(&format!("{click_outside} key Return"));
    window.until_it_says("> list; frame 4; count_atoms index 0-6");
    window.until_it_says("7 atoms");
    assert!(!window.control("Play").on && window.control("Loop").on == loops);

    window.input(&format!("{click_outside} key space"));
    window.until("playing", |window| window.find("Play").is_some_and(|play| play.on));
}
