// The script of report.html: filtering, paging and the player. The page reads without it.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [FIRST, MORE] = [Number(one("main").dataset.shownAtFirst), 120];
const [select, search, dialog, video] = ["select", "input", "dialog", "video"].map(tag => one(tag));
const folded = text => text.normalize().toLowerCase();
const sections = all(".label").map(element => ({ element, cards: all(".card", element) }));

function page(section) {
  const visible = new Set(section.matches.slice(0, section.limit));
  for (const card of section.cards) card.toggleAttribute("hidden", !visible.has(card));
  const more = one(".more", section.element), left = section.matches.length - visible.size;
  more.hidden = !left;
  more.textContent = `${left.toLocaleString("en")} more`;
}

function filter() {
  const hasLabel = each => !select.value || each.dataset.label === select.value;
  const query = folded(search.value.trim());
  const hasName = each => !query || folded(each.dataset.file).includes(query);
  let count = 0;
  for (const section of sections) {
    section.matches = hasLabel(section.element) ? section.cards.filter(hasName) : [];
    section.limit = select.value ? MORE : FIRST;
    section.element.hidden = !section.matches.length;
    count += section.matches.length;
    page(section);
  }
  for (const row of all(".video [data-label]")) row.hidden = !hasLabel(row);
  for (const each of all(".video")) each.hidden = !hasName(each) || !one(".lane:not([hidden])", each);
  one("#videos")?.toggleAttribute("hidden", !one(".video:not([hidden])"));
  for (const tile of all(".labels a")) tile.ariaCurrent = tile.hash === `#label-${select.value}`;
  one("output").value = select.value || query ? `${count.toLocaleString("en")} found` : "";
}

// The label is kept in the address, so that Back and bookmarks work.
function follow() {
  select.value = location.hash.replace("#label-", "");
  select.value ||= "";
  filter();
  if (location.hash) one("main").scrollIntoView();
}

function play(link) {
  const [url] = link.href.split("#");
  const fail = failed => ([video.hidden, one("p", dialog).hidden] = [failed, !failed]);
  one("bdi", dialog).textContent = link.closest("[data-file]").dataset.file;
  fail(false);
  video.onerror = () => fail(true);
  video.onloadedmetadata = () => {
    if (!video.videoWidth) return fail(true);  // only its sound can be decoded
    video.currentTime = link.dataset.plays;
    video.play().catch(() => {});  // it was closed meanwhile, or waits for a tap
  };
  video.src = url;
  dialog.showModal();
}

addEventListener("click", event => {
  const link = event.target.closest("[data-plays]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    play(link);
  }
});
for (const section of sections) {
  one(".more", section.element).onclick = () => { section.limit += MORE; page(section); };
}
dialog.onclick = event => event.target.matches("dialog, button") && dialog.close();
dialog.onclose = () => { video.onloadedmetadata = null; video.pause(); };
select.onchange = () => { location.hash = select.value ? `label-${select.value}` : "all"; };
search.oninput = () => { filter(); if (one("main").offsetTop < scrollY) one("main").scrollIntoView(); };
one("form").onsubmit = event => event.preventDefault();
one("form").hidden = !sections.length;
addEventListener("error", event => event.target.matches?.("img") && event.target.remove(), true);
addEventListener("beforeprint", () => all(".card:not([hidden]) img").forEach(img => img.loading = "eager"));
addEventListener("hashchange", follow);
follow();
