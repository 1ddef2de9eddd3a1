// The running model and its accuracy, training, and going back.

import { $, counted, element, percent, sentence, setChildren, setText } from "./dom.js";
import { act, hideToast, onState, toast } from "./store.js";

// Roughly where each of export's stages starts and ends, in the whole of a training.
const STAGES = { "Reading pictures": [0.15, 0.7], "Fitting": [0.7, 0.8], "Cross-validating": [0.8, 1] };
const ORIGINS = { builtin: "The built-in model", settings: "The model from the settings", taught: "Your model" };
let wasRunning = false;

function showProgress(training) {
  const isRunning = Boolean(training?.is_running);
  $("training").hidden = !isRunning;
  if (isRunning) {
    const [from, to] = STAGES[training.stage] ?? [0.05, 0.05];
    setText("training-stage", `Training: ${training.stage.toLowerCase()}…`);
    $("progress").value = from + (to - from) * training.share;
  } else if (wasRunning && training?.error) {
    toast("Training failed, and the model is unchanged. Teach says why.", "problem");
  } else if (wasRunning && training?.has_succeeded) {
    const canUndo = !$("toast").hidden && !$("undo").hidden;
    toast(training.remark ? sentence(training.remark) : "The new model is running", canUndo ? "undoable" : "");
  }
  wasRunning = isRunning;
}

function showModel({ model, region, is_region_fixed: isFixed }, outline) {
  const accuracy = model.origin !== "builtin" && model.accuracy;
  setChildren("accuracy", [accuracy, model.origin, model.labels], () => accuracy
    ? [element("strong", {}, `${Math.floor(100 * accuracy.top1 + 1e-6)}%`), ` right on ${counted(accuracy.pictures, "held-out picture")}`]
    : [`${ORIGINS[model.origin]} is running, with ${counted(model.labels, "label")}.`]);
  // A correction passes the region on, so export no longer knows that it was found.
  const wasFound = accuracy && model.origin === "taught" && outline && !region && !isFixed;
  const caveat = wasFound && !accuracy.method.includes("region") ? "; the region was chosen on these pictures" : "";
  setText("method", accuracy ? sentence(accuracy.method + caveat) : "");
}

function showNotes({ model, training, labels, lack }, isUntrained) {
  const notes = training.warnings.map(text => [sentence(text), ""]);
  if (training.error) notes.unshift([`Training failed: ${training.error}.`, "problem"]);
  else if (lack && labels.length) notes.unshift([`To train, ${lack}.`, ""]);
  else if (isUntrained && model.origin === "settings") notes.unshift(["Training replaces it with a model of the labels above.", ""]);
  else if (isUntrained) notes.unshift(["There are changes that the model has not learnt yet.", ""]);
  setChildren("notes", notes, () => notes.map(([text, className]) => element("li", { className }, text)));
}

$("train").onclick = () => {
  hideToast(); // or its Undo would seem to be about the training
  act("train");
};
$("cancel").onclick = () => act("cancel");
$("back").onclick = async () => await act("back") && toast("The model before is running");
$("builtin").onclick = event => {
  event.preventDefault(); // the service's answer sets it
  act("builtin", { keep: event.target.checked });
};

onState(({ teaching, outline }) => {
  showProgress(teaching?.training);
  if (!teaching) return;
  const { model, training, lack } = teaching, isUntrained = !(lack || model.is_current || training.is_running);
  showModel(teaching, outline);
  showNotes(teaching, isUntrained);
  $("untrained").hidden = !isUntrained;
  $("builtin-choice").hidden = teaching.keeps_builtin === null || !teaching.labels.length;
  $("builtin").checked = teaching.keeps_builtin;
  $("train").disabled = Boolean(lack) || training.is_running;
  $("back").hidden = !model.can_go_back;
});
