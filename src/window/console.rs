//! Keeps a console window from appearing on Windows when the program is started from the desktop.
//!
//! It is a console program, because shells neither wait for a GUI program nor learn its exit status. From Windows 11
//! 24H2 on, `assets/lozenge.manifest` keeps the system from making a console for it. Older versions make one, which
//! is closed here.

#![expect(unsafe_code, reason = "the console has no safe interface")]

use std::io::{self, IsTerminal};
use std::os::windows::io::AsRawHandle;
use std::ptr;

use windows_sys::Win32::System::Console::{
    FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};

use super::Error;

/// Closes the console unless another process, such as a shell, uses it too. Redirected output stays as it is.
pub fn close_if_own() {
    let mut processes = [0; 2];
    // SAFETY: the list has room for as many ids as it is said to.
    if unsafe { GetConsoleProcessList(processes.as_mut_ptr(), processes.len() as u32) } != 1 {
        return;
    }
    let streams = [
        (STD_INPUT_HANDLE, io::stdin().is_terminal()),
        (STD_OUTPUT_HANDLE, io::stdout().is_terminal()),
        (STD_ERROR_HANDLE, io::stderr().is_terminal()),
    ];
    // SAFETY: a null handle means that there is no such stream, and the standard library then discards what is written.
    unsafe {
        // The console's handles are about to be closed, and a file that is opened later could get one's number.
        for (stream, _) in streams.into_iter().filter(|&(_, is_console)| is_console) {
            SetStdHandle(stream, ptr::null_mut());
        }
        FreeConsole();
    }
}

/// Shows why the window failed in a message box, if there is no standard error to print it to.
pub fn show_if_unseen(error: &Error) {
    if io::stderr().as_raw_handle().is_null() {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Lozenge");
        dialog.set_description(error.to_string()).show();
    }
}
