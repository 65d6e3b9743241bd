// What every page shares: calling the API, taking the next document, and lighting up the source.

export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export function notify(message) {
  const notice = document.getElementById("notice");
  notice.textContent = message;
  notice.hidden = !message;
}

class Refusal extends Error {}

export async function api(method, path, body) {
  const headers = {
    "Content-Type": "application/json",
    "X-CSRF-Token": document.querySelector("meta[name=csrf]").content,
  };
  const response = await fetch(`/api${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Refusal("The server does not answer. Your work is still on this page: try again.");
  });
  const data = await response.json().catch(() => ({}));
  if (!response.ok) {
    throw Object.assign(new Refusal(data.detail ?? `The server answered ${response.status}.`), data);
  }
  return data;
}

// Skipped documents are passed over until the reviewer is next at the queue.
export const skipped = {
  get: () => JSON.parse(sessionStorage.getItem("skipped") ?? "[]"),
  set: (ids) => sessionStorage.setItem("skipped", JSON.stringify(ids.slice(-200))),
};

export async function claim(decisionId) {
  const query = new URLSearchParams(location.search);
  const reason = query.get("reason") || null;
  const claimed = await api("POST", "/claims", {
    decision_id: decisionId,
    stratum: query.get("stratum") || null,
    reason: reason === "audit" ? null : reason,
    audits_only: reason === "audit",
    skip: skipped.get(),
  });
  query.delete("after");
  return { id: claimed.decision_id, query: query.size ? `?${query}` : "" };
}

// Light a value's marks, or failing that its whole field's, and scroll each pane to the first of them.
export function light(...keys) {
  for (const mark of all(".lit, .near")) mark.classList.remove("lit", "near");
  for (const pane of all(".pane.text, .pane.images")) {
    const find = (kind, key) => all(`[data-${kind}~="${key}"]`, pane);
    const key = keys.find((each) => each && find("value", each).length + find("quote", each).length);
    if (!key) continue;
    const [values, quotes] = [find("value", key), find("quote", key)];
    for (const mark of values) mark.classList.add("lit");
    for (const mark of quotes) mark.classList.add("near");
    const [place, view] = [(values[0] ?? quotes[0]).getBoundingClientRect(), pane.getBoundingClientRect()];
    if (place.top < view.top + 40 || place.bottom > view.bottom - 40) {
      pane.scrollTop += place.top - view.top - view.height / 3;
    }
  }
}

async function logIn(token) {
  await api("POST", "/session", { token });
  const next = new URL(new URLSearchParams(location.search).get("next") ?? "/queue", location.origin);
  location.replace(next.origin === location.origin && next.protocol === location.protocol ? next : "/queue");
}

const actions = {
  async start(button) {
    skipped.set([]);
    const { id, query } = await claim(button.dataset.id);
    if (id) location.assign(`/review/${id}${query}`);
    else notify("Nothing here is free for you: others hold it, or you have seen an audit's values.");
  },
  reveal: (button) => api("POST", "/reveals", { id: button.dataset.id }).then(() => location.reload()),
  lift: () => api("POST", "/lifts").then(() => location.reload()),
  logOut: () => api("DELETE", "/session").then(() => location.assign("/login")),
};

addEventListener("unhandledrejection", (event) => {
  notify(event.reason.message);
  if (event.reason instanceof Refusal) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (button) actions[button.dataset.action](button);
});

document.getElementById("explain")?.addEventListener("focusin", (event) => light(event.target.dataset.key));

const login = document.getElementById("login");
if (login) {
  login.addEventListener("submit", (event) => {
    event.preventDefault();
    logIn(document.getElementById("token").value);
  });
  // A login link carries its token after the "#", which browsers never send to a server or a proxy.
  const followLink = () => {
    const token = location.hash.slice(1);
    history.replaceState(null, "", location.pathname + location.search);
    if (token) logIn(token);
  };
  addEventListener("hashchange", followLink);
  followLink();
}
