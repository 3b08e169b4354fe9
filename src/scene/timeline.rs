//! What a movie shows at each moment, and how a view flies, turns and rocks.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use super::{CameraMotion, Document, Error, FrameEvaluator, MapView, ViewState};

/// About how long one swing to and fro takes, in seconds.
const ROCK_PERIOD: f64 = 4.0;
/// How long a turn takes to reach its speed and to lose it again, in seconds; and the same for a rock.
const TURN_RAMP: f64 = 1.0;
const ROCK_RAMP: f64 = 0.5;
/// The longest ramp, as a share of its step. A flight is all ramps.
const MAX_RAMP: f64 = 0.5;
/// A slab that has opened so many times its camera's distance is none.
const OPEN_SLAB: f64 = 1000.0;
/// A mesh that follows the view is made anew about every so many angstroms of a flight, and at most so often in one
/// flight and in a whole movie.
const WAYPOINT_SPACING: f64 = 1.0;
const MAX_FLIGHT_WAYPOINTS: usize = 64;
const MAX_MOVIE_WAYPOINTS: usize = 256;

/// The way that has been covered after a `share` of the time, from 0 to 1, if the speed rises smoothly during the first
/// `ramp` of it and falls during the last.
fn eased(share: f64, ramp: f64) -> f64 {
    if share > 0.5 {
        return 1.0 - eased(1.0 - share, ramp);
    }
    let way = if share < ramp { (share - ramp / PI * (PI * share / ramp).sin()) / 2.0 } else { share - ramp / 2.0 };
    way / (1.0 - ramp)
}

impl ViewState {
    /// The view after a `share` of the time of a flight to another, from 0 to 1. The slab moves with the camera. All
    /// else is that of the other view.
    pub fn flown(&self, to: &Self, share: f64) -> Self {
        if share >= 1.0 {
            return *to;
        }
        let way = eased(share, MAX_RAMP);
        let camera = self.camera().flown(to.camera(), way);
        // A slab that only one end has closes in from infinity.
        let opened = |[front, back]: [f64; 2], nearness: f64| {
            let opening = 1.0 / nearness - 1.0;
            (opening < OPEN_SLAB).then(|| [front - opening * camera.distance(), back + opening * camera.distance()])
        };
        let slab = match (self.slab, to.slab) {
            (Some(first), Some(last)) => Some([0, 1].map(|face| first[face] + way * (last[face] - first[face]))),
            (Some(first), None) => opened(first, 1.0 - way),
            (None, Some(last)) => opened(last, way),
            (None, None) => None,
        };
        Self { pose: camera.into(), slab, ..*to }
    }

    /// The view once the scene has turned about the vertical, by an angle in radians.
    pub fn turned(&self, angle: f64) -> Self {
        Self { pose: self.camera().turned(angle).into(), ..*self }
    }

    /// The view after rocking for some seconds, so many degrees from side to side.
    pub fn rocked(&self, degrees: f32, seconds: f64) -> Self {
        self.turned(f64::from(degrees).to_radians() / 2.0 * (TAU * seconds / ROCK_PERIOD).sin())
    }
}

/// What a movie shows at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MovieFrame {
    /// An index in [`Timeline::documents`].
    pub document: usize,
    /// The same, but for where a mesh that follows the view has got to.
    pub recalled: usize,
    /// How that is looked at.
    pub view: ViewState,
}

/// A step of a movie in its place.
struct Segment {
    motion: CameraMotion,
    /// In seconds.
    start: f64,
    length: f64,
    first: MovieFrame,
    last: MovieFrame,
    /// The documents of a flight at even times, from the first to the last. Their number is even, so that the scenes
    /// change halfway.
    waypoints: Vec<usize>,
}

/// A document's movie, with its scenes recalled.
pub struct Timeline {
    /// All that it shows.
    pub documents: Vec<Document>,
    /// At least one, and none that takes no time.
    segments: Vec<Segment>,
}

impl Timeline {
    /// That of a document whose movie takes some time.
    pub fn new(evaluator: FrameEvaluator) -> Result<Self, Error> {
        let own = evaluator.document;
        let mut timeline = Self { documents: Vec::new(), segments: Vec::new() };
        // Each stored scene that has been met, or none for the document itself.
        let mut indices = HashMap::new();
        let mut visit = |scene: Option<usize>| {
            let documents = &mut timeline.documents;
            let document = *indices.entry(scene).or_insert(documents.len());
            if document == documents.len() {
                let recalled = scene.map(|index| evaluator.in_scene(&own.scenes[index])).transpose()?;
                documents.push(recalled.as_ref().unwrap_or(own).pictured());
            }
            Ok::<_, Error>(MovieFrame { document, recalled: document, view: documents[document].view })
        };
        let mut reached = None;
        let mut start = 0.0;
        for step in &own.movie {
            let length = f64::from(step.seconds);
            let destination = match &step.motion {
                CameraMotion::Fly(name) => Some(visit(Some(own.stored_scene_index(name)?))?),
                _ => None,
            };
            let first = destination.filter(|_| length == 0.0).or(reached).map_or_else(|| visit(None), Ok)?;
            let last = match step.motion {
                CameraMotion::Turn(degrees) => {
                    MovieFrame { view: first.view.turned(f64::from(degrees).to_radians()), ..first }
                }
                _ => destination.unwrap_or(first),
            };
            timeline.segments.extend((length > 0.0).then(|| Segment {
                motion: step.motion.clone(),
                start,
                length,
                first,
                last,
                waypoints: Vec::new(),
            }));
            reached = Some(last);
            start += length;
        }
        if timeline.segments.is_empty() {
            return Err(
                "the movie has no length; add steps with movie.add_roll, movie.add_scene or movie.add_rock".into()
            );
        }
        timeline.add_waypoints();
        Ok(timeline)
    }

    fn add_waypoints(&mut self) {
        let flights = self.segments.iter_mut().filter(|segment| matches!(segment.motion, CameraMotion::Fly(_)));
        let flights: Vec<_> = flights.collect();
        let most = (MAX_MOVIE_WAYPOINTS / flights.len().max(1)).min(MAX_FLIGHT_WAYPOINTS);
        for segment in flights {
            let Segment { first, last, .. } = *segment;
            let distance = first.view.pose.target.distance(last.view.pose.target);
            let steps = ((distance / WAYPOINT_SPACING) as usize).min(most) | 1;
            for step in 0..=steps {
                let share = step as f64 / steps as f64;
                let shown = if share < 0.5 { first.document } else { last.document };
                let scene = &self.documents[shown];
                if (1..steps).contains(&step) && scene.maps.iter().any(MapView::follows_view) {
                    let view = ViewState { pose: first.view.flown(&last.view, share).pose, ..scene.view };
                    let moved = Document { view, ..scene.clone() };
                    segment.waypoints.push(self.documents.len());
                    self.documents.push(moved);
                } else {
                    segment.waypoints.push(shown);
                }
            }
        }
    }

    /// Its length in seconds.
    pub fn seconds(&self) -> f64 {
        self.segments.last().map_or(0.0, |last| last.start + last.length)
    }

    /// What it shows so many seconds after its start.
    pub fn at(&self, time: f64) -> MovieFrame {
        let index = self.segments.partition_point(|segment| segment.start <= time).saturating_sub(1);
        let Segment { ref motion, start, length, first, last, ref waypoints } = self.segments[index];
        let share = ((time - start) / length).clamp(0.0, 1.0);
        // A step that is the whole movie keeps its speed, so that the movie can loop.
        let way =
            |ramp: f64| if self.segments.len() == 1 { share } else { eased(share, (ramp / length).min(MAX_RAMP)) };
        match *motion {
            CameraMotion::Fly(_) => {
                let shown = if share < 0.5 { first } else { last };
                let ViewState { pose, slab, .. } = first.view.flown(&last.view, share);
                let document = waypoints[(share * (waypoints.len() - 1) as f64).round() as usize];
                MovieFrame { document, view: ViewState { pose, slab, ..shown.view }, ..shown }
            }
            CameraMotion::Turn(degrees) => {
                MovieFrame { view: first.view.turned(f64::from(degrees).to_radians() * way(TURN_RAMP)), ..first }
            }
            CameraMotion::Rock(degrees) => {
                let swings = (length / ROCK_PERIOD).round().max(1.0);
                MovieFrame { view: first.view.rocked(degrees, swings * ROCK_PERIOD * way(ROCK_RAMP)), ..first }
            }
            CameraMotion::Hold => first,
        }
    }
}
