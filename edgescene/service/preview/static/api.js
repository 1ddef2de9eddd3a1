// Requests to the service, which carry the token and the chosen watch.

const PATIENCE = 20_000; // milliseconds

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const session = { token: "", watch: new URLSearchParams(location.search).get("watch") };

export function address(path, query = {}) {
  const given = Object.entries({ watch: session.watch, ...query, token: session.token || null });
  return `${path}?${new URLSearchParams(given.filter(([, value]) => value !== null))}`;
}

export async function request(path, query, options) {
  const reply = await fetch(address(path, query), { signal: AbortSignal.timeout(PATIENCE), ...options });
  if (!reply.ok) throw new Refusal(reply.status, await reply.text());
  return reply;
}

// People paste a token into the address as it is, so any &, # or % may be part of it.
export function likelyTokens() {
  const typed = location.href.match(/[?&]token=(.*)/)?.[1];
  if (typed === undefined) return [localStorage.getItem("token") ?? ""];
  const escapedByTheBrowser = /(%(20|22|27|3C|3E|60|[89A-F][0-9A-F]))+/g;
  const decoded = typed.replace(escapedByTheBrowser, escapes => new URLSearchParams(`t=${escapes}`).get("t"));
  return [...new Set([new URLSearchParams(location.search).get("token") ?? "", typed, decoded])];
}
