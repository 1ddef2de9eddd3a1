// A label's pictures, or the unsure ones: select many, and label, move or delete them.

import { address, request } from "./api.js";
import { chooseLabel } from "./chooser.js";
import { $, counted, element, setText } from "./dom.js";
import { act, offerUndo, onState, send, store } from "./store.js";
import { current, open } from "./views.js";

const selected = new Set();
let tiles = new Map(), shownPlace, shownVersion, lastTapped;

// The browser keeps each picture, so the address has all that changes it.
export function thumbnail([name, bytes], isWhole = false) {
  const { outline, teaching } = store.state;
  const version = [bytes, teaching.region ?? outline].join();
  return address("picture.jpg", { name, size: "small", version, whole: isWhole ? "" : null });
}

// The service and `record` put the date into a picture's path.
function takenAt(name) {
  const [, year, month, day, hour, minute] = name.match(/recording-(\d{4})(\d\d)(\d\d)[-/](\d\d)(\d\d)/) ?? [];
  return year ? new Date(year, month - 1, day, hour, minute) : null;
}

function tile(picture) {
  const [name] = picture, clock = takenAt(name)?.toLocaleTimeString([], { timeStyle: "short" });
  return element("button", { onclick: event => toggle(name, event.shiftKey), ariaLabel: clock ?? name },
    element("img", { loading: "lazy", src: thumbnail(picture, $("whole").checked), alt: "" }),
    clock && element("time", {}, clock));
}

function toggle(name, isRange) {
  const names = [...tiles.keys()], ends = [names.indexOf(name), names.indexOf(lastTapped)];
  const affected = isRange && ends[1] >= 0 ? names.slice(Math.min(...ends), Math.max(...ends) + 1) : [name];
  const method = selected.has(name) ? "delete" : "add";
  for (const each of affected) selected[method](each);
  lastTapped = name;
  showSelection();
}

function showSelection() {
  for (const name of selected) if (!tiles.has(name)) selected.delete(name);
  for (const [name, button] of tiles) button.ariaPressed = selected.has(name);
  $("selection").hidden = !selected.size;
  $("gallery-tools").hidden = !tiles.size;
  setText("selected", `${selected.size} selected`);
  setText("select-all", selected.size ? "Select none" : "Select all");
}

function showPictures(pictures) {
  const children = [];
  let lastDay;
  pictures.sort(([a], [b]) => takenAt(b) - takenAt(a));
  tiles = new Map(pictures.map(picture => [picture[0], tile(picture)]));
  for (const [name, button] of tiles) {
    const day = takenAt(name)?.toLocaleDateString([], { weekday: "long", day: "numeric", month: "long" }) ?? "Copied in";
    if (day !== lastDay) children.push(element("h3", {}, lastDay = day));
    children.push(button);
  }
  $("pictures").replaceChildren(...children);
  $("pictures").classList.toggle("whole", $("whole").checked);
  showSelection();
}

async function refresh({ name, teaching, outline }) {
  const { view, label = null } = current(), isOpen = teaching && ["review", "label"].includes(view);
  const place = JSON.stringify(isOpen && [name, label]);
  if (place !== shownPlace) showPictures([]);
  shownPlace = place;
  if (!isOpen) return shownVersion = null;

  const isReview = label === null;
  const count = isReview ? teaching.unsure : teaching.labels.find(each => each.name === label)?.count ?? 0;
  setText("gallery-title", isReview ? "Frames to review" : label);
  const why = teaching.model.origin === "builtin" ? "The camera saw these" : "The model was unsure of these";
  setText("gallery-hint", isReview
    ? count ? `${why}. Tap some, and label or discard them.` : "Nothing to review. Frames that the model is unsure of will appear here."
    : count ? `${counted(count, "picture")}. Tap any that do not belong.` : "It has no pictures left.");
  setText("delete", isReview ? "Discard" : "Delete");
  setText("move", isReview ? "Label…" : "Move…");
  $("gallery-back").hidden = isReview;
  $("rename").hidden = isReview || !count;
  $("whole-choice").hidden = !(outline || teaching.region);

  // New frames wait while some are selected, so that none moves under a finger.
  const version = JSON.stringify([place, store.changes, $("whole").checked]);
  if (version === shownVersion && (selected.size || count === tiles.size)) return;
  shownVersion = version;
  try {
    const pictures = await (await request("pictures", { label })).json();
    if (version === shownVersion) showPictures(pictures);
  } catch {
    shownVersion = null; // and it is tried again
  }
}

$("gallery-back").onclick = () => open("teach");
$("whole").onchange = () => refresh(store.state);
$("select-all").onclick = () => {
  if (selected.size) selected.clear();
  else for (const name of tiles.keys()) selected.add(name);
  showSelection();
};
$("delete").onclick = async () => await act("delete", { pictures: [...selected] }) && offerUndo();
$("move").onclick = () => chooseLabel({
  title: `${selected.size === 1 ? "This picture shows" : `These ${selected.size} pictures show`}…`,
  except: current().label,
  use: label => send("move", { pictures: [...selected], label }).then(offerUndo),
});
$("rename").onclick = () => chooseLabel({
  title: "Rename the label",
  typed: current().label,
  verb: "Rename",
  async use(to) {
    await send("rename", { label: current().label, to });
    open("teach", undefined, { replace: true });
    offerUndo();
  },
});

onState(state => {
  setText("unsure", `${state.teaching?.unsure || ""}`);
  refresh(state);
});
