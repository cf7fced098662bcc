/** Shows the state of things around the pad. It decides nothing. */

import { byId, say, setText, showText } from "./dom.js";

/** @typedef {import("./course.js").Screen} Screen */

const LARGEST_PROMPT = 104;
const TOAST_TIME = 4000;
const LIGATED = /ل[اأإآٱ]|\p{M}/u;
/** @type {Screen | string | undefined} */
let shown;
let toastTimer = 0;

/** Show one of the desk, the instructions, the wait and the finish. @param {string} name */
export function showView(name) {
  for (const view of document.querySelectorAll("[data-view]")) {
    const appearing = view.id === name && view.hasAttribute("hidden");
    view.toggleAttribute("hidden", view.id !== name);
    if (appearing) view.querySelector("h1")?.focus({ preventScroll: true });
  }
}

/** Show a screen's prompt, or a task of the warm-up. @param {Screen | string} task */
export function showTask(task) {
  const idOf = (/** @type {typeof shown} */ it) => (typeof it === "object" ? it.id : it);
  if (idOf(task) === idOf(shown)) return;
  shown = task;
  const heading = byId("prompt");
  if (typeof task === "string") heading.textContent = say(task);
  else heading.innerHTML = task.html; // Escaped by the server.
  // Amiri stacks letters, as in محمد, by the same feature that makes لا and places vowel signs.
  heading.classList.toggle("unstacked", typeof task === "object" && !LIGATED.test(task.text));
  byId("desk").dataset.screen = idOf(task);
  fitPrompt();
  if (!matchMedia("(prefers-reduced-motion)").matches)
    heading.animate({ translate: ["0 -10px", "0 0"] }, { duration: 250, easing: "ease-out" });
}

/** The prompt is as large as its box allows, and the box never changes. */
function fitPrompt() {
  const heading = byId("prompt");
  const text = heading.firstElementChild;
  if (!(text instanceof HTMLElement) || !heading.clientHeight) return;
  let size = Math.min(LARGEST_PROMPT, heading.clientHeight / 1.35);
  do {
    text.style.fontSize = `${size}px`;
    size *= 0.92;
  } while (
    size > 11 &&
    (text.offsetHeight > heading.clientHeight + 1 || text.scrollWidth > text.clientWidth)
  );
}
new ResizeObserver(fitPrompt).observe(byId("prompt"));
document.fonts.addEventListener("loadingdone", fitPrompt);

/** The line under the prompt. @param {Screen} screen @param {boolean} rewriting */
export function hintFor({ again, trial, trials }, rewriting) {
  if (rewriting) return say("rewriting");
  if (again) return say("asked-again");
  return trials > 1 ? say("trial", { trial: ((trial - 1) % trials) + 1, trials }) : "";
}

/** What the empty pad says. @param {Screen | undefined} screen @param {string[]} allowed */
export function invitation(screen, allowed) {
  const tool = allowed.length === 1 ? allowed[0] : allowed.find((name) => name === screen?.pointer);
  const cramped =
    (screen?.text.length ?? 0) > 8 &&
    matchMedia("(max-width: 30rem) and (orientation: portrait)").matches;
  return say(tool ? `write-${tool}` : "write") + (cramped ? `\n${say("turn")}` : "");
}

/** @param {string} text */
export function toast(text) {
  setText(byId("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_TIME);
}

/** @param {{done: number, total: number, waiting: number, refused: number}} counts */
export function showProgress({ done, total, waiting, refused }) {
  Object.assign(byId("progress"), { max: total || 1, value: done });
  for (const id of ["count", "summary"]) setText(byId(id), say("summary", { done, total }));
  const unsent = waiting ? say("waiting", { count: waiting }) : "";
  setText(byId("still-waiting"), unsent);
  setText(byId("saved"), unsent || (done && !refused ? `✓ ${say("saved")}` : ""));
  byId("saved").classList.toggle("waiting", waiting > 0);
  for (const button of document.querySelectorAll("[data-problems]")) {
    showText(button, refused > 0 && say("refused", { count: refused }));
  }
}

/** @param {import("./course.js").Plan} plan @param {number} missing */
export function showFinish({ code, next, sitting }, missing) {
  showView("finish");
  setText(byId("code"), code);
  byId("completion").hidden = !code;
  showText(byId("write-missing"), missing > 0 && say("missing", { count: missing }));
  showText(byId("come-back"), next?.due === false && say("come-back", next));
  Object.assign(byId("next-sitting"), { hidden: !next?.due, href: `?sitting=${sitting + 1}` });
}

/** @param {Record<string, boolean>} enabled By the buttons' ids. */
export function enable(enabled) {
  for (const [id, on] of Object.entries(enabled)) byId(id).toggleAttribute("disabled", !on);
}
