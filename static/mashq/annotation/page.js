/** The tagging page: it listens, tells the desk, and shows what the desk holds. */

import { Desk } from "./desk.js";
import { fill, find, pageData, reveal, stamp } from "./dom.js";
import * as editor from "./editor.js";
import { keyName } from "./keys.js";
import { Locker } from "./locker.js";
import { connect } from "./server.js";
import * as sheet from "./sheet.js";

const BOUNCE = 250; // A second Enter this soon must not confirm a whole sheet.
const TICK = 3000;
const RENEW_EVERY = 60_000;
const AWAY_AFTER = 5 * 60_000; // Leases are then left to run out.

const root = find("#desk");
const { api = "", user = "", study, mode, back } = root.dataset;
const call = connect(api, user);
const locker = new Locker(localStorage, `${study}:${user}`);
const desk = new Desk(call, locker, /** @type {Desk["mode"]} */ (mode), render);
const help = /** @type {HTMLDialogElement} */ (find("#help"));
const cancelling = /** @type {HTMLDialogElement} */ (find("#cancel"));
let lastActive = performance.now();
let lastRenewed = lastActive;
let lastEnter = -BOUNCE;

/** The words on the screen that a confirmation would cover. */
const inView = () => (desk.word ? [desk.word] : desk.sheet.filter(({ state }) => state === "open"));

function render() {
  const { word, trouble, finished } = desk;
  const [waiting, busy] = [locker.outbox.length, inView().length];
  const draft = desk.words.some(({ edited }) => edited);
  const settled = !trouble && !waiting;
  if (mode === "single" && word?.state === "done" && settled && !desk.problems.length) {
    return location.assign(back ?? "");
  }
  reveal(root, {
    editor: word,
    sheet: !word && busy,
    loading: !busy && !desk.exhausted && !trouble,
    empty: !busy && desk.exhausted,
    unskip: desk.skipped.length,
    saved: settled && !draft,
    draft: settled && draft,
    saving: !trouble && waiting,
    waiting: trouble && waiting,
    offline: trouble === "offline",
    "signed-out": trouble === "signed-out",
    refused: trouble === "refused",
    sorting: desk.sorting,
    pace: finished.words,
  });
  const pace = (finished.seconds / (finished.words || 1)).toFixed(1);
  fill(root, { waiting, finished: finished.words, pace });
  for (const button of root.querySelectorAll("[data-key=Backspace]")) {
    button.toggleAttribute("disabled", !desk.previous);
  }
  showProblems();
  if (word) editor.show(word);
  else if (busy) sheet.show(desk.sheet);
}

function showProblems() {
  const list = find("#problems");
  const notices = desk.problems.slice(list.childElementCount).map(({ save, problem }) => {
    const notice = stamp("problem", { text: save.text, problem });
    notice.querySelector("a")?.setAttribute("href", `${api}words/${save.id}/`);
    find("button", notice).onclick = () => notice.toggleAttribute("hidden");
    return notice;
  });
  list.append(...notices);
}

/** Share the time since the last action among the words in view. */
function clock() {
  const [now, words] = [performance.now(), inView()];
  for (const word of words) word.seconds += (now - lastActive) / 1000 / words.length;
  lastActive = now;
}

/** Ask the server how the tags compare with the spelling. @param {import("./word.js").Word} word */
async function check(word) {
  const { tags } = word;
  const remarks = await call("check", { text: word.given.text, tags }).catch(() => []);
  if (word.tags !== tags) return;
  word.checked = { tags, remarks };
  render();
}

/** Do what a key, or the button for it, asks. False if it asks nothing. @param {string} key */
function obey(key) {
  clock();
  const { word } = desk;
  const [name, index] = key.split(":");
  const bounced = performance.now() - lastEnter < BOUNCE;
  if (key === "Enter") lastEnter = performance.now();
  const goBack = () => {
    desk.word = desk.previous ?? word;
  };
  /** @type {Record<string, () => unknown>} */
  const actions = {
    Enter: () => (word ? editor.ready(word) : !bounced) && desk.confirm(inView()),
    N: () => desk.skip(),
    PageDown: () => desk.skip(),
    Backspace: goBack,
    PageUp: goBack,
    Escape: () => mode !== "single" && desk.resume(),
    C: () => word && cancelling.showModal(),
    "?": () => help.showModal(),
    unskip: () => desk.unskip(),
    open: () => {
      desk.word = desk.sheet[Number(index)];
      /** @type {HTMLElement} */ (document.activeElement).blur();
    },
  };
  if (actions[name]) actions[name]();
  else if (!(word ? editor.obey(word, key) : inView().length && sheet.obey(key))) return false;
  if (word) locker.keepDraft(word);
  if (word && word.tags !== word.checked.tags) check(word);
  proceed();
  return true;
}

function proceed() {
  render();
  desk.sync();
}

document.addEventListener("keydown", (event) => {
  const key = keyName(event);
  const target = /** @type {HTMLElement} */ (event.target);
  // A control keeps the focus for a moment after it is hidden.
  const onControl = target.matches("a, button") && !target.closest("dialog, [hidden]");
  if (cancelling.open) {
    const reason = target.matches("input")
      ? null
      : cancelling.querySelector(`[data-number="${key}"]`);
    if (reason instanceof HTMLElement) reason.click();
  } else if (help.open) {
    if (key === "?") help.close();
  } else if (onControl && ["Enter", "Space"].includes(key)) {
    // A control that was reached by keyboard keeps its own keys.
  } else if (event.repeat && key === "Enter") {
    // A key held down must not confirm words that nobody has seen.
  } else if (obey(key)) event.preventDefault();
});

// Clicked buttons take no focus, so Enter goes on confirming.
root.addEventListener("mousedown", (event) => {
  if (/** @type {Element} */ (event.target).closest("button")) event.preventDefault();
});

root.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const key = target.closest("[data-key]")?.getAttribute("data-key");
  if (key) obey(key);
  else if (target.closest("#editor ink-view")) obey(editor.pick(event));
});

cancelling.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const reason = String(new FormData(form, event.submitter).get("reason") ?? "").trim();
  form.reset();
  clock();
  if (reason) desk.confirm(inView(), reason);
  proceed();
});

setInterval(() => {
  const now = performance.now();
  const idle = !inView().length;
  if (idle) lastActive = document.hidden ? lastActive : now;
  const due = now - lastRenewed > (idle ? 2 * TICK : RENEW_EVERY) && now - lastActive < AWAY_AFTER;
  if (due) lastRenewed = now;
  desk.sync(due);
}, TICK);

addEventListener("online", () => desk.sync());
addEventListener("pagehide", () => desk.leave());
addEventListener("beforeunload", (event) => {
  if (locker.outbox.length && !locker.durable) event.preventDefault();
});

if (mode === "single") desk.receive([pageData("word")]);
proceed();
