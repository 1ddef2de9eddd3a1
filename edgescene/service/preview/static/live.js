// The camera's picture, the scene, this frame's scores, and the events.

import { address, request, session } from "./api.js";
import { chooseLabel } from "./chooser.js";
import { $, element, percent, sentence, setChildren, setText } from "./dom.js";
import { act, offerUndo, onState, send, store } from "./store.js";

const LONG_LABEL = 13; // characters
const FEW_LABELS = 8;
const SLOW = 1000, QUICK = 150; // milliseconds for a picture
const CAUSES = {
  "starting": "Waiting for the first frame…",
  "finished": "The run has ended.",
  "offline": "No frames are coming.",
  "no answer": "The service does not answer. Trying again…",
};
let size = "medium", isFetching = false, shownWatch;

// Apart from the state, so that on a slow link the label is on time and only the picture is late.
async function fetchPictures() {
  const started = performance.now();
  isFetching = true;
  try {
    await showPicture("frame", { whole: "", size });
    const took = performance.now() - started;
    size = took > SLOW ? "small" : took < QUICK ? "medium" : size;
    $("stage").style.setProperty("--aspect", $("frame").naturalWidth / $("frame").naturalHeight);
    if ($("view").offsetParent) await showPicture("view");
  } catch {
    // The state says what is wrong.
  }
  isFetching = false;
}

async function showPicture(id, query) {
  const { watch } = session, image = $(id), old = image.src;
  const blob = await (await request(`${id}.jpg`, query)).blob();
  if (watch !== session.watch) return;
  image.src = URL.createObjectURL(blob);
  URL.revokeObjectURL(old);
  await image.decode();
}

function showScene(state) {
  const isOnline = state.status === "online", scene = isOnline ? state.scene : state.status;
  setText("scene", scene);
  Object.assign($("scene"), { title: scene, className: scene.length > LONG_LABEL ? "long" : "" });
  setText("confidence", isOnline ? percent(state.scene_confidence) : "");
  const roll = Math.abs(state.roll) >= 5 && `roll ${Math.round(state.roll)}°`;
  setText("facts", isOnline ? [state.scene_setting, `${state.fps} frames/s`, roll].filter(Boolean).join(" · ") : "");
  setText("cause", state.cause ? sentence(state.cause) : CAUSES[state.status] ?? "");
  $("outline").firstChild.setAttribute("points", state.outline?.join(" ") ?? "");
  $("correct").disabled = !isOnline;
}

function showScores({ top = [], label, scene }) {
  setChildren("top", top, () => top.map(each => {
    const row = element("li", {}, element("bdi", {}, each.label), element("span", {}, percent(each.confidence)));
    row.style.setProperty("--share", percent(each.confidence));
    return row;
  }));
  setText("smoothing", label === "unknown" ? "fits no label well enough" : label !== scene ? "counts if the lead lasts" : "");
}

function eventRow({ time, label, confidence, isHeld }) {
  const when = new Date(time), isToday = when.toDateString() === new Date().toDateString();
  const day = isToday ? "" : `${when.toLocaleDateString([], { day: "numeric", month: "short" })}, `;
  const details = [day + when.toLocaleTimeString(), label && percent(confidence)].filter(Boolean).join(" · ");
  return element("li", {},
    isHeld && element("img", { src: address("picture.jpg", { frame: time, size: "small" }), alt: "" }),
    element("span", { className: "words" },
      element("strong", { dir: "auto", className: label ? "" : "danger" }, label ?? "offline"),
      element("span", { className: "quiet" }, details)),
    isHeld && element("button", { className: "small", onclick: () => correct(time) }, "Fix…"));
}

// Without a frame's key, the service holds the live one.
async function correct(frame = "") {
  const guesses = frame ? [] : store.state.top.map(each => each.label);
  const reply = await act("hold", { frame });
  if (!reply) return;
  chooseLabel({
    title: "This is really…",
    picture: address("picture.jpg", { frame: reply.frame, whole: "" }),
    guesses: reply.known.length <= FEW_LABELS ? reply.known : guesses,
    known: reply.known,
    use: label => send("correct", { frame: reply.frame, label }).then(offerUndo),
  });
}

$("correct").onclick = () => correct();

onState(state => {
  if (state.name !== shownWatch) for (const id of ["frame", "view"]) $(id).removeAttribute("src");
  shownWatch = state.name;
  showScene(state);
  showScores(state);
  const events = (state.events ?? []).map(each => ({ ...each, isHeld: state.teaching?.held.includes(each.time) }));
  setChildren("events", events, () => events.map(eventRow));
  if (state.status === "online" && !isFetching && $("stage").offsetParent) fetchPictures();
});
