// Keeps each element that has an id and data-live up to date, by fetching the page again while it is in view.
// An unchanged page costs a 304. Elements are patched in place, so focus, scrolling and typing survive;
// give ids to items that come and go, so that one is never patched into another. A checkbox with data-pins,
// once ticked, keeps its value, and keeps its item on the page, marked data-gone, if that has left the list.
(() => {
  "use strict";

  const once = document.body.dataset.once;
  if (!once || !document.querySelector("[data-live]")) return;

  const every = 3000, slowest = 30000, patience = 15000;
  const steadying = 1000; // A button that a refresh has just moved takes no tap for this long.
  const steadied = "[data-live] :is(.need, .queue) button";
  const movedAt = new WeakMap();
  const readers = new Set(["open", "aria-busy"]); // Attributes that the reader controls.
  let tag = "", failures = 0, timer, busy = false, typed = false;

  // A choice is known by its value, or the reader's pick would pass to whichever took its place.
  const keyOf = (node) => node.id || (node.matches?.("option, .tick") && (node.control ?? node).value) || "";
  const alike = (a, b) => a.nodeName === b.nodeName && keyOf(a) === keyOf(b);

  const pin = "[data-pins]:checked";
  const pinned = (node) => node.querySelector?.(pin);

  function drop(node) {
    if (!pinned(node)) return node.remove();
    const items = node.matches("li") ? [node] : node.querySelectorAll("li");
    items.forEach((item) => (pinned(item) ? item.toggleAttribute("data-gone", true) : item.remove()));
  }

  function patch(old, fresh) {
    if (old.isEqualNode(fresh) || old.matches?.(pin)) return;
    if (old.name?.startsWith?.("shown.")) return; // It says what the reader's edit began from.
    if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
    for (const name of old.getAttributeNames()) {
      if (!readers.has(name) && !fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (!readers.has(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    const picked = old.matches("select") && old.value;
    const keys = new Set([...fresh.children].map(keyOf));
    const left = [...old.children].filter((child) => keyOf(child) && !keys.has(keyOf(child)));
    left.forEach(drop);
    old.normalize(); // Or the next element would be moved past the spare text, which closes a phone's keyboard.
    let at = old.firstChild;
    for (const child of [...fresh.childNodes]) {
      while (left.includes(at)) at = at.nextSibling;
      let match = at;
      while (match && !alike(match, child)) match = keyOf(child) && match.nextSibling;
      if (match && match === at) at = at.nextSibling;
      else old.insertBefore(match || child, at);
      if (match) patch(match, child);
    }
    while (at) {
      const gone = at;
      at = at.nextSibling;
      drop(gone);
    }
    if (picked !== false && old.value !== picked) old.value = picked; // If it has gone, nothing is picked.
  }

  async function fetchPage() {
    const headers = { Accept: "text/html", "Nightbook-Live": once, ...(tag && { "If-None-Match": tag }) };
    const reply = await fetch(location.href, { headers, redirect: "manual", signal: AbortSignal.timeout(patience) });
    if (reply.status === 304) return;
    // Signed out, or the page has gone. A half-filled form stays, since sending it keeps what was typed.
    if (reply.type === "opaqueredirect" && !typed || reply.status === 404) return location.reload();
    if (!reply.ok) throw new Error(reply.statusText);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const focused = document.activeElement;
    const tops = new Map([...document.querySelectorAll(steadied)].map((button) => [button, button.getBoundingClientRect().top]));
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (fresh) patch(part, fresh);
    }
    for (const button of document.querySelectorAll(steadied)) {
      if (tops.get(button) !== button.getBoundingClientRect().top) movedAt.set(button, performance.now());
    }
    if (focused !== document.activeElement && focused.id) document.getElementById(focused.id)?.focus({ preventScroll: true });
    document.title = page.title;
    tag = reply.headers.get("ETag");
    document.dispatchEvent(new Event("live"));
  }

  async function refresh() {
    clearTimeout(timer);
    if (busy || document.hidden) return;
    busy = true;
    await fetchPage().then(() => (failures = 0), () => failures++);
    busy = false;
    document.getElementById("offline").hidden = failures < 2;
    timer = setTimeout(refresh, Math.min(every * 2 ** failures, slowest));
  }

  timer = setTimeout(refresh, every);
  document.addEventListener("visibilitychange", refresh);
  document.addEventListener("input", ({ target }) => (typed ||= target.form?.method === "post"));
  document.addEventListener("click", (event) => {
    if (performance.now() - movedAt.get(event.target.closest("button")) < steadying) event.preventDefault();
  }, true);
  addEventListener("online", refresh);
})();
