// Dragging a region on the picture. A box is left, top, right and bottom, from 0 to 1.

import { $, percent, setText } from "./dom.js";
import { act, hideToast, onState, store } from "./store.js";
import { current, open } from "./views.js";

const SMALLEST = 0.02, KEY_STEP = 0.01;
const stage = $("stage");
let box = null, drag = null;

const clamped = (value, least = 0, most = 1) => Math.min(Math.max(value, least), most);
const ordered = ([a, b, c, d]) => [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];
const isUsable = () => box && Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST;
const sidesOf = target => target.dataset.sides?.split(" ").map(Number);

function setBox(value) {
  box = value && ordered(value);
  $("box").hidden = !box;
  $("region-save").disabled = !isUsable();
  if (box) $("box").style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map(share => `${100 * share}%`).join(" ");
}

function setDrawing(isDrawing, start = null) {
  $("drawing").hidden = !isDrawing;
  stage.classList.toggle("drawing", isDrawing);
  setBox(start);
}

// Moves some of a box's sides, or without `sides` all of it, within the picture.
function shifted(start, sides, [x, y]) {
  const steps = sides ? [x, y] : [clamped(x, -start[0], 1 - start[2]), clamped(y, -start[1], 1 - start[3])];
  return start.map((value, side) => !sides || sides.includes(side) ? clamped(value + steps[side % 2]) : value);
}

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = stage.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

stage.onpointerdown = event => {
  if ($("drawing").hidden) return;
  const from = pointOf(event), isNew = !event.target.closest("#box");
  drag = { from, before: box, start: isNew ? [...from, ...from] : box, sides: isNew ? [2, 3] : sidesOf(event.target) };
  stage.setPointerCapture(event.pointerId);
};
stage.onpointermove = event => {
  if (drag) setBox(shifted(drag.start, drag.sides, pointOf(event).map((value, axis) => value - drag.from[axis])));
};
stage.onlostpointercapture = event => {
  if (event.target !== stage) return;
  if (drag && !isUsable()) setBox(drag.before);
  drag = null;
};
stage.onkeydown = event => {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  setBox(shifted(box, sidesOf(event.target), step.map(each => each * KEY_STEP)));
};

async function save(region) {
  const reply = await act("region", { region });
  if (!reply) return;
  open("teach");
  if (reply.teaching.model.origin === "taught" && !reply.teaching.lack) act("train");
}

$("region-draw").onclick = () => {
  const { outline, teaching } = store.state;
  open("live");
  hideToast();
  setDrawing(true, teaching.region ?? (outline && [...outline[0], ...outline[2]].map(each => clamped(each))));
};
$("region-cancel").onclick = () => open("teach");
$("region-save").onclick = () => save(box.map(each => Number(each.toFixed(3))));
$("region-clear").onclick = () => save(null);

onState(({ teaching, outline }) => {
  if (!teaching || current().view !== "live") setDrawing(false);
  if (!teaching) return;
  const { region, is_region_fixed: isFixed } = teaching;
  const share = region && percent(Math.max((region[2] - region[0]) * (region[3] - region[1]), 0.01));
  setText("region", isFixed ? "The settings file gives the region."
    : region ? `Training looks only at the box that you drew, ${share} of the picture.`
    : outline ? "The model looks at the box on the live picture. If that is the wrong spot, draw your own."
    : "For a fixed camera, training finds the spot where your labels differ. Or draw it yourself.");
  setText("region-draw", region ? "Change" : "Draw a region");
  $("region-draw").hidden = isFixed;
  $("region-clear").hidden = isFixed || !region;
});
