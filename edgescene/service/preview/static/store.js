// The service's latest state, and the actions that change it.

import { Refusal, request } from "./api.js";
import { $, sentence, setText } from "./dom.js";

export const store = { state: { status: "connecting" }, changes: 0 };
const listeners = [];

export const onState = listener => listeners.push(listener);

export function setState(state) {
  store.state = state;
  for (const listener of listeners) listener(state);
}

export const explained = error => error instanceof Refusal ? sentence(error.message) : "The service does not answer.";

export async function send(action, details) {
  const body = JSON.stringify({ action, ...details });
  const reply = await (await request("teach", {}, { method: "POST", body })).json();
  store.changes++;
  setState({ ...store.state, teaching: reply.teaching });
  return reply;
}

// The same, for a button: a failure is shown, and gives no reply.
export const act = (action, details) => send(action, details).catch(error => toast(explained(error), "problem"));

let timer;

// `kind` is "problem", "undoable" or nothing.
export function toast(text, kind = "") {
  setText("toast-text", text);
  Object.assign($("toast"), { className: kind, hidden: false });
  $("undo").hidden = kind !== "undoable";
  clearTimeout(timer);
  timer = setTimeout(hideToast, kind ? 10_000 : 4000);
}

export const hideToast = () => { $("toast").hidden = true; };
$("toast-text").onclick = hideToast;
export const offerUndo = () => store.state.teaching.undo && toast(store.state.teaching.undo, "undoable");
