// Which view is open. Each is a step in the history, so that a phone's back button works.

import { $ } from "./dom.js";
import { setState, store } from "./store.js";

export const current = () => history.state ?? { view: "live" };

export function open(view, label, { replace = false } = {}) {
  const isSame = current().view === view && current().label === label;
  history[replace || isSame ? "replaceState" : "pushState"]({ view, label }, "");
  show();
  scrollTo(0, 0);
}

function show() {
  const { view } = current();
  document.body.dataset.view = view;
  for (const tab of $("tabs").children) tab.ariaCurrent = tab.dataset.view === (view === "label" ? "teach" : view);
  setState(store.state);
}

for (const tab of $("tabs").children) tab.onclick = () => open(tab.dataset.view);
addEventListener("popstate", show);
show();
