// The browser's side of the widget in `_widget.py`. It shows a picture, and tells the kernel what the pointer does.

// How long the pointer must rest before a draft is replaced by the finished picture, in milliseconds.
const REST_TIME = 200;
// The logarithm of the zoom for each pixel that the wheel scrolls, and the most for one event.
const ZOOM_PER_PIXEL = 0.0015;
const MAX_ZOOM = 0.5;
const PIXELS_PER_LINE = 40;

// Has one request under way at a time, so that input which is faster than the drawing is gathered and not queued.
class RequestQueue {
  constructor(model) {
    this.model = model;
    this.next = null;
    this.isWaiting = false;
    this.restTimer = null;
  }

  // Asks for a draft after a move of the camera, or at another frame.
  add({ move, frame }) {
    const moves = this.next?.moves ?? [];
    if (move) moves.push(move);
    this.next = { moves, frame: frame ?? this.next?.frame, isDraft: true };
    clearTimeout(this.restTimer);
    this.flush();
  }

  // Asks for the finished picture, unless more input comes soon.
  finishSoon() {
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => {
      this.next = { ...this.next, isDraft: false };
      this.flush();
    }, REST_TIME);
  }

  acknowledge() {
    this.isWaiting = false;
    this.flush();
  }

  flush() {
    if (this.isWaiting || !this.next) return;
    this.model.send(JSON.parse(JSON.stringify(this.next)));
    this.next = null;
    this.isWaiting = true;
  }
}

// Where an event is, from the middle of the picture and with its top edge at y = 1.
function pointOf(event, image) {
  const { left, top, width, height } = image.getBoundingClientRect();
  return [(2 * (event.clientX - left) - width) / height, (height - 2 * (event.clientY - top)) / height];
}

function followPointer(image, queue) {
  let drag = null;
  image.onpointerdown = (event) => {
    if (drag) return;
    image.setPointerCapture(event.pointerId);
    const pans = event.button !== 0 || event.ctrlKey || event.metaKey;
    drag = { pointer: event.pointerId, pans, point: pointOf(event, image), hasMoved: false };
    event.preventDefault();
  };
  image.onpointermove = (event) => {
    if (drag?.pointer !== event.pointerId) return;
    const from = drag.point;
    const to = pointOf(event, image);
    queue.add({ move: drag.pans ? { pan: [to[0] - from[0], to[1] - from[1]] } : { orbit: [from, to] } });
    drag.point = to;
    drag.hasMoved = true;
  };
  image.onlostpointercapture = () => {
    if (drag?.hasMoved) queue.finishSoon();
    drag = null;
  };
  image.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
    const zoom = Math.exp(Math.max(-MAX_ZOOM, Math.min(MAX_ZOOM, pixels * ZOOM_PER_PIXEL)));
    queue.add({ move: { zoom, cursor: pointOf(event, image) } });
    queue.finishSoon();
  };
  image.ondblclick = () => {
    queue.add({ move: { reset: true } });
    queue.finishSoon();
  };
  image.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
}

function render({ model, el }) {
  el.innerHTML = `
    <div class="lozenge">
      <img alt="Molecular view" draggable="false">
      <label>Frame <input type="range" min="0"><output></output></label>
      <div role="alert"></div>
    </div>`;
  const root = el.querySelector(".lozenge");
  const image = el.querySelector("img");
  const frameRow = el.querySelector("label");
  const slider = el.querySelector("input");
  const counter = el.querySelector("output");
  const alert = el.querySelector("[role=alert]");
  const queue = new RequestQueue(model);

  const showPicture = () => {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([model.get("picture")], { type: "image/png" }));
  };
  const showState = () => {
    root.style.width = `${model.get("size")[0]}px`;
    frameRow.hidden = model.get("_frames") < 2;
    slider.max = model.get("_frames") - 1;
    // While requests are under way, the slider is ahead of the picture.
    if (!queue.isWaiting) slider.value = model.get("_frame");
    counter.value = `${model.get("_frame")} / ${slider.max}`;
    alert.textContent = model.get("_error");
  };
  const acknowledge = () => {
    queue.acknowledge();
    showState();
  };

  followPointer(image, queue);
  slider.oninput = () => {
    queue.add({ frame: slider.valueAsNumber });
    queue.finishSoon();
  };
  // JupyterLab would take these keys for its cells.
  slider.onkeydown = (event) => event.key.startsWith("Arrow") && event.stopPropagation();
  const listeners = {
    "change:picture": showPicture,
    "change:size": showState,
    "change:_frame": showState,
    "change:_frames": showState,
    "change:_error": showState,
    "msg:custom": acknowledge,
  };
  Object.entries(listeners).forEach(([event, listener]) => model.on(event, listener));
  showPicture();
  showState();
  return () => {
    Object.entries(listeners).forEach(([event, listener]) => model.off(event, listener));
    URL.revokeObjectURL(image.src);
  };
}

export default { render };
