// Starts the page: asks for the state several times a second, and for the token if that is wrong.

import { likelyTokens, request, session } from "./api.js";
import { $, element, percent, setChildren, setText } from "./dom.js";
import { hideToast, onState, setState, store } from "./store.js";
import { current, open } from "./views.js";
import "./live.js";
import "./labels.js";
import "./gallery.js";
import "./region.js";
import "./training.js";

const INTERVAL = 250; // milliseconds
const untried = likelyTokens();

async function poll() {
  const { watch, token } = session, { changes } = store;
  try {
    const state = await (await request("state")).json();
    if (!$("login").hidden) history.replaceState(history.state, "", location.pathname);
    if (token) localStorage.setItem("token", token);
    $("login").hidden = true;
    // An answer that was overtaken would show the past.
    if (watch === session.watch && changes === store.changes) setState(state);
  } catch (error) {
    if (error.status === 401) await nextToken();
    else if (error.status === 404 && session.watch) session.watch = null;
    else if (store.state.status !== "finished") setState({ ...store.state, status: "no answer", cause: null });
  }
}

async function nextToken() {
  if (untried.length) return session.token = untried.shift();
  setText("login-problem", session.token ? "The token is wrong" : "This page needs its token");
  setState({ status: "locked" });
  $("login").hidden = false;
  await new Promise(resolve => $("login").onsubmit = event => resolve(event.preventDefault()));
  session.token = $("token").value;
}

function choose(name) {
  session.watch = name;
  history.replaceState(history.state, "", `?${new URLSearchParams({ watch: name })}`);
  hideToast();
  setState({ status: "connecting", name, watches: store.state.watches });
  if (current().view === "label") open("teach");
}

function showWatches({ name, watches = [], status }) {
  const listed = watches.length > 1 ? watches : [];
  setChildren("watches", listed.map(each => each.name), names => names.map(each =>
    element("button", { onclick: () => choose(each) },
      element("span", {}, element("i"), element("bdi", {}, each)), element("span", { className: "quiet" }))));
  listed.forEach((each, at) => {
    const button = $("watches").children[at], isLost = status === "no answer";
    const isOnline = each.status === "online" && !isLost;
    button.ariaCurrent = each.name === name;
    button.dataset.status = isLost ? status : each.status;
    button.lastChild.textContent = isOnline ? `${each.scene} · ${percent(each.scene_confidence)}` : button.dataset.status;
  });
}

onState(state => {
  document.body.dataset.status = state.status;
  document.title = state.name ? `${state.name} · edgescene` : "edgescene";
  setText("status", state.status === "online" ? "live" : state.status);
  showWatches(state);
  if (["connecting", "locked"].includes(state.status)) return;
  document.body.classList.toggle("can-teach", Boolean(state.teaching));
  if (!state.teaching && current().view !== "live") open("live", undefined, { replace: true });
});

session.token = untried.shift();
while (true) {
  if (!document.hidden) await poll();
  await new Promise(resolve => setTimeout(resolve, INTERVAL));
}
