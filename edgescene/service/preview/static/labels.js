// The list of labels, and recording one.

import { chooseLabel } from "./chooser.js";
import { $, counted, element, percent, sentence, setChildren, setText } from "./dom.js";
import { thumbnail } from "./gallery.js";
import { act, hideToast, offerUndo, onState, send, toast } from "./store.js";
import { open } from "./views.js";

let wasRecording = false;

function labelRow({ name, count, source, recall }) {
  const note = count < 2 ? "needs two" : recall !== null && `${percent(recall)} right`;
  return element("li", {},
    element("button", { className: "open", onclick: () => open("label", name) },
      source ? element("img", { src: source, alt: "" }) : element("span", { className: "blank" }),
      element("span", { className: "words" },
        element("strong", { dir: "auto" }, name),
        element("span", { className: "quiet" }, [counted(count, "picture"), note].filter(Boolean).join(" · ")))),
    element("button", { className: "small", ariaLabel: `Record ${name}`, onclick: () => record(act, name) }, "Record"));
}

async function record(sender, label) {
  if (!await sender("record", { label })) return;
  hideToast();
  open("live");
}

function showRecording(recording) {
  const isRunning = Boolean(recording?.is_running);
  $("recording").hidden = !isRunning;
  if (isRunning) {
    setText("recording-label", `“${recording.label}”`);
    setText("recording-count", `${counted(recording.count, "picture")} · ${recording.seconds_left} s left`);
  }
  const hasEnded = wasRecording && !isRunning && recording;
  wasRecording = isRunning;
  if (!hasEnded) return;
  if (recording.error) toast(sentence(recording.error), "problem");
  else offerUndo();
  open("teach");
}

async function undo() {
  if (await act("undo")) toast("Undone");
}

$("new-label").onclick = () => chooseLabel({ title: "What does the camera see now?", typed: "", verb: "Record", use: label => record(send, label) });
$("stop").onclick = () => act("stop");
$("undo").onclick = $("undo-last").onclick = undo;

onState(({ teaching }) => {
  showRecording(teaching?.recording);
  const labels = (teaching?.labels ?? []).map(each => ({ ...each, source: each.cover && thumbnail(each.cover) }));
  setChildren("labels", labels, () => labels.map(labelRow));
  if (!teaching) return;
  $("no-labels").hidden = labels.length > 1;
  $("new-label").className = teaching.lack ? "primary" : "";
  setText("disk", `Pictures take ${teaching.megabytes[0]} of ${teaching.megabytes[1]} MB.`);
  setText("undo-last", `Undo: ${teaching.undo}`);
  $("undo-last").hidden = !teaching.undo;
});
