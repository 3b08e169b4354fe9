//! Turns macOS's Quit (Cmd+Q, the menu, the Dock) into a request to close the window, which asks about unsaved work.
//!
//! Each of them sends `terminate:`, and AppKit then exits unless the application's delegate objects. winit's delegate
//! has no method for that, so it is given one.

#![expect(unsafe_code, reason = "winit has no interface for this")]

use std::sync::OnceLock;

use objc2::rc::Retained;
use objc2::runtime::{AnyObject, Imp, Sel};
use objc2::{class, msg_send, sel};
use winit::event_loop::{EventLoop, EventLoopProxy};

use super::UserEvent;

/// `NSTerminateCancel`.
const CANCEL: usize = 0;

static EVENT_LOOP: OnceLock<EventLoopProxy<UserEvent>> = OnceLock::new();

type ShouldTerminate = extern "C-unwind" fn(*mut AnyObject, Sel, *mut AnyObject) -> usize;

extern "C-unwind" fn should_terminate(_delegate: *mut AnyObject, _: Sel, _application: *mut AnyObject) -> usize {
    if let Some(event_loop) = EVENT_LOOP.get() {
        event_loop.send_event(UserEvent::QuitRequested).ok();
    }
    CANCEL
}

/// From now on, Quit sends [`UserEvent::QuitRequested`] and does nothing else.
pub fn intercept(event_loop: &EventLoop<UserEvent>) {
    EVENT_LOOP.get_or_init(|| event_loop.create_proxy());
    // SAFETY: an event loop lives on the main thread, and has given the application its delegate. The types that are
    // declared are the function's: it returns an `NSUInteger`, and takes its receiver, its selector and an object.
    unsafe {
        let application: Retained<AnyObject> = msg_send![class!(NSApplication), sharedApplication];
        let delegate: Retained<AnyObject> = msg_send![&application, delegate];
        objc2::ffi::class_addMethod(
            std::ptr::from_ref(delegate.class()).cast_mut(),
            sel!(applicationShouldTerminate:),
            std::mem::transmute::<ShouldTerminate, Imp>(should_terminate),
            c"Q@:@".as_ptr(),
        );
    }
}
