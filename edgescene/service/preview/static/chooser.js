// The sheet that asks for a label: one tap for a known one, or a field for a new one.

import { $, element, setText } from "./dom.js";
import { explained, store } from "./store.js";

// `use` gets the label. If it fails, the sheet stays open and says why.
export function chooseLabel({ title, use, picture, guesses = [], known = [], except, typed, verb = "Save" }) {
  const taught = typed === undefined ? store.state.teaching.labels.map(each => each.name) : [];
  const offered = [...new Set([...taught, ...guesses])].filter(label => label !== except);
  let isBusy = false;

  async function submit(label) {
    if (isBusy) return;
    isBusy = true;
    try {
      await use(label);
      $("chooser").close();
    } catch (error) {
      setText("chooser-problem", explained(error));
    }
    isBusy = false;
  }

  setText("chooser-title", title);
  setText("chooser-submit", verb);
  setText("chooser-problem", "");
  $("chooser-picture").hidden = !picture;
  $("chooser-picture").removeAttribute("src");
  if (picture) $("chooser-picture").src = picture;
  $("choices").replaceChildren(...offered.map(label =>
    element("button", { dir: "auto", className: taught.includes(label) ? "" : "guess", onclick: () => submit(label) }, label)));
  $("known").replaceChildren(...known.map(value => element("option", { value })));
  Object.assign($("typed"), { value: typed ?? "", placeholder: offered.length ? "Another label" : "Label" });
  $("chooser-form").onsubmit = event => {
    event.preventDefault();
    submit($("typed").value);
  };
  $("chooser").showModal();
  if (!offered.length) $("typed").focus(); // otherwise a phone's keyboard would cover the choices
}

$("chooser-close").onclick = () => $("chooser").close();
$("chooser").onpointerdown = event => {
  if (event.target === $("chooser")) $("chooser").close(); // that is its backdrop
};
