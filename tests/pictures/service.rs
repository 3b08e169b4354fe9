//! The render service: any thread may ask it, and it gives what a renderer of one's own gives.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use glam::DVec3;
use lozenge::geometry::Camera;
use lozenge::progress::{Progress, Stopped};
use lozenge::render::{Error, RenderService, View};
use lozenge::shapes::{Figure, Style};

use crate::scenes::{SIZE, Scene, TestRenderer, covered, figure};

fn lattice(side: u32) -> Arc<Figure> {
    figure([Scene::lattice(side).layer(Style::Spacefill)])
}

fn view() -> View {
    let camera = Camera { eye: DVec3::new(20.0, 15.0, 30.0), target: DVec3::ZERO, up: DVec3::Y, orthographic: false };
    View::new(camera, SIZE)
}

fn export(service: &RenderService, figure: &Arc<Figure>) -> Vec<[u8; 4]> {
    service.export(figure, &view(), 1, &Progress::default()).unwrap().0.as_chunks().0.to_vec()
}

#[test]
fn threads_that_ask_two_services_at_once_each_get_their_own_picture() {
    let figures = [1, 2, 3, 4].map(lattice);
    let services = [RenderService::default(), RenderService::default()];
    services[0].prepare();
    thread::scope(|scope| {
        for (figure, service) in figures.iter().zip(services.iter().cycle().cloned()) {
            scope.spawn(move || {
                // The thread's own context stays current while the service draws.
                let mut own = TestRenderer::new();
                own.renderer.show(figure).unwrap();
                for _ in 0..3 {
                    let pixels = export(&service, figure);
                    assert!(covered(&pixels) > 50 && pixels == own.draw(&view()).0);
                }
            });
        }
    });
}

#[test]
fn an_idle_service_lets_go_of_the_figure_and_draws_again() {
    let service = RenderService::default();
    let figure = lattice(3);
    let first = export(&service, &figure);
    let released = (0..6000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        Arc::strong_count(&figure) == 1
    });
    assert!(released && export(&service, &figure) == first);
}

#[test]
fn a_cancel_leaves_the_service_as_it_was() {
    let service = RenderService::default();
    let figure = lattice(3);
    let first = export(&service, &figure);
    let cancelled = Progress::default();
    cancelled.cancel();
    assert_eq!(service.export(&figure, &view(), 1, &cancelled).err(), Some(Error::Stopped(Stopped::Cancelled)));
    assert!(export(&service, &figure) == first);
}

#[test]
fn an_export_that_waits_for_a_window_can_be_cancelled() {
    let service = RenderService::default();
    service.await_window();
    let progress = Progress::default();
    thread::scope(|scope| {
        let waiting = scope.spawn(|| service.export(&lattice(1), &view(), 1, &progress).err());
        // Another service draws several pictures meanwhile, so this one would have finished if it had begun.
        let other = RenderService::default();
        (1..5).for_each(|side| drop(export(&other, &lattice(side))));
        progress.cancel();
        assert_eq!(waiting.join().unwrap(), Some(Error::Stopped(Stopped::Cancelled)));
    });
}
