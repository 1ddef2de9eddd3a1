// Building the page. Text only ever goes in as text.

export const $ = id => document.getElementById(id);
export const percent = share => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = text => text.trim().replace(/^[a-z](?=[a-z]* )/, first => first.toUpperCase()).replace(/\.?$/, ".");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// These two leave alone what is unchanged, so that a tap, the focus or a selection survives.
export function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

const shown = new Map();

export function setChildren(id, data, build) {
  const key = JSON.stringify(data);
  if (shown.get(id) === key) return;
  shown.set(id, key);
  $(id).replaceChildren(...build(data));
}
