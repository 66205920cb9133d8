// Keeps a page live, and never at the cost of what the reader has typed. It builds no HTML from text.

const POLL_MS = 3000;
const LEAST_PAUSE_MS = 250;
/** A page that is slow to make is fetched less often: after this many times as long as it took. */
const POLL_BACKOFF = 20;
const EVENT_BACKOFF = 3;

/** What the server sent for an element, before the reader or a script changed it. */
const served = new WeakMap();
const isLive = (element) => "live" in element.dataset;
const keyOf = (element, place) => element.dataset.key ?? `${place} ${element.tagName} ${element.getAttribute("class")}`;
/** A form keeps its first key, so that sending it again makes no second task. */
const contentOf = (element) => element.outerHTML.replace(/name="once" value="[^"]*"/g, "");

function remember(element) {
  if (isLive(element)) [...element.children].forEach(remember);
  else served.set(element, contentOf(element));
}

export const typedIn = (element) => [...element.querySelectorAll("textarea, input:not([type=hidden])")].filter((field) => field.value !== field.defaultValue);

const has = (element, selector) => element.matches(selector) || element.querySelector(selector) !== null;

/** Whether the reader has a menu open in it, or has typed something there that is not sent. */
const isInUse = (element) => !has(element, "[data-sent]") && (has(element, ".menu[open]") || typedIn(element).length > 0);

function patch(shown, fresh) {
  if (shown.dataset.frame) return;
  const known = new Map([...shown.children].map((child, place) => [keyOf(child, place), child]));
  const focused = document.activeElement;
  const wanted = [...fresh.children].map((child, place) => {
    const old = known.get(keyOf(child, place));
    if (old && isLive(old) && isLive(child)) {
      patch(old, child);
      return old;
    }
    if (old && (served.get(old) === contentOf(child) || isInUse(old))) return old;
    remember(child);
    const open = child.matches(".closed") && known.get(child.dataset.gate);
    if (open) takeOver(open, child);
    return child;
  });
  for (const child of [...shown.children].filter((child) => !wanted.includes(child))) {
    const refusal = !child.matches(".gate") && child.querySelector("[role=alert]");
    if (refusal) document.querySelector("[data-refusals]").replaceChildren(refusal);
    child.remove();
  }
  wanted.forEach((child, place) => shown.children[place] === child || shown.insertBefore(child, shown.children[place] ?? null));
  if (focused.isConnected && focused.closest("[data-kept]")) focused.focus({ preventScroll: true });
}

/** The card of a gate that has closed takes the place of its open one, and the text that was not sent. */
function takeOver(open, closed) {
  const { top, bottom, height } = open.getBoundingClientRect();
  // Or the next gate's buttons would slide under the pointer.
  if (open.parentElement.matches("main")) closed.style.minHeight = `${Math.min(height, innerHeight)}px`;
  if (top < 0 && bottom > innerHeight / 2) requestAnimationFrame(() => closed.scrollIntoView());
  if (open.querySelector("[data-sent]")) return;
  const kept = closed.querySelector("[data-kept]");
  for (const field of typedIn(open).filter((field) => field.matches("textarea"))) {
    field.ariaLabel ??= field.labels[0].firstChild.textContent;
    kept.append(field);
    kept.hidden = false;
  }
}

export const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

async function fetchPage(address) {
  const response = await fetch(address, { headers: { accept: "text/html" } });
  // The reader is signed out, or the task is gone. Loading the page anew would lose what is typed.
  const isOver = response.redirected || [403, 404].includes(response.status);
  if (isOver && typedIn(document.body).length === 0 && !document.querySelector("[data-frame]")) location.reload();
  if (!response.ok || response.redirected) throw new Error(response.statusText);
  return parse(response);
}

/** The page's own address, with the gates that it has on show. The server says what came of those that have closed. */
function addressToFetch() {
  const main = document.querySelector("main");
  if (main.dataset.frame) return main.dataset.frame;
  const address = new URL(location.href);
  // A task's page shows by itself what came of the reader's own decision.
  const gates = [...main.querySelectorAll("[data-gate]")].filter((gate) => gate.parentElement === main || !gate.querySelector("[data-sent]"));
  // Of a long list the server takes the first, so the open gates and the newest go there.
  gates.reverse().sort((a, b) => a.matches(".closed") - b.matches(".closed"));
  for (const gate of gates) address.searchParams.append("shown", gate.dataset.gate);
  return address.href;
}

/** After an element with the focus is replaced, the focus goes to its successor. */
function focusPath() {
  const path = [];
  for (let at = document.activeElement; at?.parentElement; at = at.parentElement) {
    path.unshift([...at.parentElement.children].indexOf(at));
  }
  return path;
}

/** When each button that acts at once last came into the place where it is. */
export const movedAt = new WeakMap();
const buttonPlaces = () => new Map([...document.querySelectorAll("[data-stay] button")].map((button) => [button, button.getBoundingClientRect().top]));

function show(page) {
  const [focused, path, places] = [document.activeElement, focusPath(), buttonPlaces()];
  const events = page.body.dataset.events;
  patch(document.body, page.body);
  for (const [button, top] of buttonPlaces()) {
    if (places.has(button) ? places.get(button) !== top : button.closest(".gate")) movedAt.set(button, performance.now());
  }
  // Never a button: a key that was meant for one gate must not decide the next.
  if (!focused.isConnected && focused.matches("a, summary")) {
    const successor = path.reduce((at, place) => at?.children[place], document.documentElement);
    if (successor?.matches("a, summary")) successor.focus({ preventScroll: true });
  }
  if (events) document.body.dataset.events = events;
  else delete document.body.dataset.events;
  document.querySelectorAll("details[data-load][open]").forEach(load);
  showDraft();
  listen();
}

let isRefreshing = false;
let isStale = false;
let poll = null;

export async function refresh() {
  isStale = true;
  if (isRefreshing || document.hidden) return;
  isRefreshing = true;
  clearTimeout(poll);
  let took = 0;
  while (isStale && !document.hidden) {
    isStale = false;
    const began = performance.now();
    const address = addressToFetch();
    const page = await fetchPage(address).catch(() => null);
    document.querySelector(".offline").hidden = page !== null;
    // An event may come before the reply to the reader's own decision, which must not pass for a colleague's.
    const isOutdated = document.querySelector(".gate [aria-busy]:not([data-sent])") !== null || address !== addressToFetch();
    if (page && !isOutdated) show(page);
    took = page ? performance.now() - began : 0;
    await new Promise((resume) => setTimeout(resume, page ? Math.max(LEAST_PAUSE_MS, EVENT_BACKOFF * took) : POLL_MS));
    isStale ||= !page || isOutdated;
  }
  isRefreshing = false;
  poll = setTimeout(refresh, Math.max(POLL_MS, POLL_BACKOFF * took));
}

let source = null;
let draft = { step: null, text: "" };

function showDraft() {
  const place = document.querySelector("[data-running]");
  if (!place) return;
  place.hidden = !JSON.parse(place.dataset.running).includes(draft.step);
  place.textContent = place.hidden ? "" : draft.text;
}

/** A hidden tab lets go of its connection, of which a browser has only a few for each server. */
function listen() {
  const address = !document.hidden && document.body.dataset.events;
  if (!address || source?.readyState === EventSource.CLOSED) {
    source?.close();
    source = null;
  }
  if (!address || source) return;
  source = new EventSource(address);
  source.onmessage = refresh;
  source.onerror = refresh;
  source.addEventListener("text", ({ data }) => {
    const { step, text, first } = JSON.parse(data);
    draft = { step, text: first ? text : draft.text + text };
    showDraft();
  });
}

/** Fetches the record of a line of the timeline that has been opened. */
async function load(line) {
  const place = line.querySelector(".opened");
  if (place.dataset.loaded) return;
  place.dataset.loaded = "yes";
  const record = (await fetchPage(line.dataset.load).catch(() => null))?.querySelector("[data-record]");
  if (record) place.replaceChildren(record);
  else delete place.dataset.loaded;
}

addEventListener("toggle", ({ target }) => target.matches("[data-load][open]") && load(target), true);

addEventListener("pageshow", (event) => event.persisted && location.reload());

if (isLive(document.body)) {
  remember(document.body);
  listen();
  poll = setTimeout(refresh, POLL_MS);
  document.addEventListener("visibilitychange", () => {
    listen();
    refresh();
  });
}
