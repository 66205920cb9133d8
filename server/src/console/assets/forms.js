// Sends forms without losing what was typed, and takes no click that was meant for something else.

import { movedAt, parse, refresh, typedIn } from "./live.js";

const TIME_TO_LOOK_MS = 1000;
/** How far the pointer may slip between the two clicks of a double click. */
const SLIP_PX = 12;

const words = document.documentElement.dataset;

function complain(form, ...content) {
  form.querySelector("[role=alert]")?.remove();
  const notice = document.createElement("p");
  notice.className = "notice bad";
  notice.setAttribute("role", "alert");
  notice.append(...content);
  // The page may have been renewed while the form was on its way.
  (form.isConnected ? form : document.querySelector("[data-refusals]")).append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

async function send(form, submitter) {
  const fields = new FormData(form, submitter);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  form.setAttribute("aria-busy", "true");
  document.querySelector("[data-refusals]")?.replaceChildren();
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers: { accept: "text/html" } });
    if (response.redirected) {
      form.dataset.sent = "";
      if (!("stay" in form.dataset)) return location.assign(response.url);
      // Loading the page anew would move it under the pointer, and lose what is typed elsewhere on it.
      form.querySelector("[role=alert]")?.remove();
      carryTime(new URL(response.url));
      // On a task's page what comes next is at the top, and must not come up under the pointer.
      if (form.closest(".pane > .gate")) scrollTo(0, 0);
      refresh();
      if (form.closest(".gate")) return;
    } else if (response.ok) {
      // The answer is a further step, such as the review of an edit.
      document.querySelector("main").replaceWith((await parse(response)).querySelector("main"));
      numberLines();
      (document.querySelector("#review") ?? document.querySelector("main")).focus();
    } else {
      complain(form, ...(await parse(response)).querySelector("[data-problem]").childNodes);
    }
  } catch {
    complain(form, words.noAnswer);
  }
  form.removeAttribute("aria-busy");
}

/** The server fills the time that came with an edit into the gate that follows, if the address has it. */
function carryTime({ searchParams }) {
  const address = new URL(location.href);
  searchParams.getAll("timed").forEach((timed) => address.searchParams.append("timed", timed));
  history.replaceState(null, "", address);
}

/** A copy of each line lies under the text area, so that the numbers follow wrapped lines. */
function numberLines() {
  for (const field of document.querySelectorAll(".numbered > textarea")) {
    const copy = field.parentElement.appendChild(document.createElement("span"));
    copy.ariaHidden = "true";
    const line = (text) => Object.assign(document.createElement("span"), { textContent: text || " " });
    const fill = () => copy.replaceChildren(...field.value.split("\n").map(line));
    field.addEventListener("input", fill);
    fill();
  }
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(except)) menu.open = false;
}

/** Whether this is the second half of a double click, also if the first has led to another page. */
function repeatsLastClick({ clientX, clientY }) {
  const [x, y, at] = JSON.parse(sessionStorage.lastClick ?? "[0, 0, 0]");
  return Date.now() - at < TIME_TO_LOOK_MS && Math.hypot(clientX - x, clientY - y) < SLIP_PX;
}

addEventListener("submit", (event) => {
  if (event.target.method !== "post" || "native" in event.target.dataset) return;
  event.preventDefault();
  if (!event.target.hasAttribute("aria-busy")) send(event.target, event.submitter);
});

addEventListener("click", (event) => {
  closeMenus(event.target);
  const button = event.target.closest("form[method=post] button");
  // A click by the keyboard has no `detail`.
  if (!button || event.detail === 0) return;
  if (repeatsLastClick(event)) return event.preventDefault();
  if (performance.now() - (movedAt.get(button) ?? -Infinity) < TIME_TO_LOOK_MS) {
    event.preventDefault();
    return complain(button.form, words.moved);
  }
  sessionStorage.lastClick = JSON.stringify([event.clientX, event.clientY, Date.now()]);
});

addEventListener("beforeunload", (event) => {
  const holdsWork = (form) => form.querySelector("#review") || typedIn(form).some((field) => field.matches("textarea"));
  if ([...document.querySelectorAll("main form:not([data-sent])")].some(holdsWork)) event.preventDefault();
});

// An edit that the browser has brought back must not hide in its fold.
addEventListener("pageshow", () => setTimeout(() => document.querySelectorAll("details.edit").forEach((fold) => (fold.open ||= typedIn(fold).length > 0))));

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  document.querySelector(".menu[open] > summary")?.focus();
  closeMenus(null);
});

numberLines();
