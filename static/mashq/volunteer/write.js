/** The pad's page: it listens to the writer, and shows whatever comes next. */

import "./page.js";
import * as desk from "./desk.js";
import { deviceFacts, lineFacts } from "./device.js";
import { answerTo, byId, say, setText, showText } from "./dom.js";
import { keepOfflineCopy } from "./offline.js";
import { Pad } from "./pad.js";
import { showProblems } from "./problems.js";
import { Session } from "./session.js";
import { looksIncomplete } from "./sheet.js";
import { ask, opened, outbox, store, visit } from "./visit.js";

/** @typedef {import("./course.js").Screen} Screen */

const DOUBLE_TAP = 500;
/** @type {{plan: import("./course.js").Plan, pointers: string[], leftHanded: boolean}} */
const setup = JSON.parse(byId("setup").textContent ?? "");
const session = new Session(setup.plan, store, outbox, visit);
const pad = new Pad(/** @type {HTMLCanvasElement} */ (byId("pad")));
const draftKey = `draft/${visit.owners[0]}/`;

/** @type {Screen | undefined} The screen on show. It stays for as long as it has ink. */
let screen;
/** @type {"instructions" | "dots" | "line"} */
let warmUpStep = document.getElementById("instructions") ? "instructions" : "dots";
let threeDots = false;
let advanced = -DOUBLE_TAP;
let leaving = false;
let fetching = false;
let restTimer = 0;

function render() {
  if (leaving) return;
  const { done, missing } = session.standing;
  const [waiting, refused] = [outbox.waiting.length, outbox.refused.length];
  desk.showProgress({ done, total: session.plan.total, waiting, refused });
  byId("fragile").hidden = !(waiting && store.fragile);
  if (pad.empty && screen?.id !== session.screen?.id) pad.reset();
  if (pad.empty) screen = session.screen;
  byId("rewrite-final").hidden = !session.notes.last;
  if (screen) renderDesk(screen);
  else if (!waiting && (done === session.plan.done || visit.way === "preview")) {
    desk.showFinish(session.plan, missing.length);
  } else {
    desk.showView("sending");
    if (!waiting) refreshPlan(); // Only the server can say that nothing is left.
  }
}

/** @param {Screen} screen */
function renderDesk(screen) {
  const { warmedUp, rest, notes } = session;
  if (!warmedUp && warmUpStep === "instructions") return desk.showView("instructions");
  byId("desk").classList.toggle("left-handed", notes.leftHanded ?? setup.leftHanded);
  desk.showView("desk");
  desk.showTask(warmedUp ? screen : warmUpStep);
  if (!warmedUp) setText(byId("count"), say("warm-up"));
  setText(byId("hint"), warmedUp ? desk.hintFor(screen, !!notes.rewriting) : say("practice"));
  const tools = touchIsPalm() ? ["pen"] : setup.pointers;
  showText(byId("placeholder"), pad.empty && !rest && desk.invitation(screen, tools));
  byId("use-finger").hidden = !(touchIsPalm() && setup.pointers.includes("touch"));
  byId("rest").hidden = !rest;
  setText(byId("seconds"), String(rest));
  clearTimeout(restTimer);
  if (rest) {
    restTimer = setTimeout(render, 200);
    dispatchEvent(new Event("resting"));
  }
  desk.enable({
    undo: pad.sheet.canUndo,
    clear: !pad.empty,
    skip: pad.empty,
    "use-finger": pad.empty,
    rewrite: pad.empty && warmedUp && !!notes.last && !notes.rewriting,
    next: !rest,
  });
}

/** Once someone has used a pen, a touch is their palm, unless the prompt asks for a finger. */
function touchIsPalm() {
  const penOnPad = pad.sheet.strokes.some(({ tool }) => tool === "pen");
  return penOnPad || (!!session.notes.usesPen && screen?.pointer !== "touch");
}

pad.admits = (tool) => {
  if (session.rest || (tool === "touch" && touchIsPalm())) return false;
  const allowed = setup.pointers.includes(tool);
  desk.toast(allowed ? "" : say(`not-${tool}`));
  if (allowed && tool === "pen" && !session.notes.usesPen) session.note({ usesPen: true });
  return allowed;
};

pad.onchange = () => {
  if (session.warmedUp && pad.sheet.writing === null && !leaving) {
    store.change({ [draftKey]: pad.empty ? undefined : { screen, ...pad.draft() } });
  }
  render();
};

async function next() {
  if (!screen || session.rest) return;
  if (pad.empty && performance.now() - advanced < DOUBLE_TAP) return;
  const asked = screen;
  const { strokes } = pad.sheet;
  if (!session.warmedUp && warmUpStep === "dots") {
    if (strokes.length >= 3 || (await answerTo("ask-dots"))) warmUp();
    else turnPage();
  } else if (pad.empty) {
    if ((await answerTo("ask-empty")) && screen.id === asked.id) skip();
  } else if (!session.warmedUp) warmUp();
  else if (!looksIncomplete(strokes, screen) || (await answerTo("ask-short"))) {
    session.submit(screen, pad.sample());
    turnPage();
  }
}

function skip() {
  if (!session.warmedUp) return warmUp();
  if (screen) session.skip(screen);
  turnPage();
}

/** Take what is on the pad as the warm-up's present step. */
function warmUp() {
  const { strokes } = pad.sheet;
  if (warmUpStep === "dots") {
    threeDots = strokes.length >= 3;
    warmUpStep = "line";
  } else {
    const line = pad.empty ? undefined : lineFacts(strokes);
    const facts = { ...deviceFacts(), dots: threeDots, ...line };
    session.beginSitting(facts);
    if (line?.rate) desk.toast(say(line.pressure ? "ready-pressure" : "ready", line));
  }
  turnPage();
}

function turnPage() {
  advanced = performance.now();
  pad.reset();
  render();
}

async function refreshPlan() {
  if (fetching || visit.way === "preview") return;
  fetching = true;
  const reply = await ask(`${visit.home}plan/?sitting=${session.plan.sitting}`).catch(() => null);
  if (reply?.screens && reply.owner === visit.owners[0]) session.follow(reply);
  else if ((reply?.screens || [404, 409, 410].includes(reply?.status)) && pad.empty && !leaving) {
    return location.replace(visit.home); // The study, the consent text or the link has changed.
  }
  render();
  await new Promise((resolve) => setTimeout(resolve, 1500));
  fetching = false;
  render();
}

/** @param {Partial<import("./session.js").Notes>} changes */
function change(changes) {
  session.note(changes);
  render();
}

async function writeMissing() {
  await outbox.retry();
  change({ skipped: [] });
}

const rewriteLast = () => change({ rewriting: true, restUntil: 0 });
const actions = {
  next,
  skip,
  undo: () => pad.undo(),
  clear: () => pad.clear(),
  rewrite: rewriteLast,
  "rewrite-final": rewriteLast,
  "write-missing": writeMissing,
  "use-finger": () => change({ usesPen: false }),
  "left-handed": () => change({ leftHanded: !byId("desk").classList.contains("left-handed") }),
  "open-menu": () => {
    Object.assign(byId("left-handed"), { checked: byId("desk").classList.contains("left-handed") });
    answerTo("menu");
  },
  begin: () => {
    warmUpStep = "dots";
    render();
  },
};

/** @param {KeyboardEvent} event */
function shortcut(event) {
  if (byId("desk").hidden || document.querySelector("dialog[open]") || event.repeat) return;
  const control = event.ctrlKey || event.metaKey;
  const z = event.code === "KeyZ" || event.key === "z"; // An Arabic layout has only the place.
  if (event.key === "Backspace" || (control && z)) pad.undo();
  else if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) next();
  else return;
  event.preventDefault();
}

function listen() {
  for (const [id, action] of Object.entries(actions)) {
    document.getElementById(id)?.addEventListener("click", (event) => {
      const palm = pad.sheet.writing !== null && pad.sheet.last.tool === "pen";
      if (!palm || /** @type {PointerEvent} */ (event).pointerType === "pen") action();
    });
  }
  for (const button of document.querySelectorAll("[data-problems]")) {
    button.addEventListener("click", showProblems);
  }
  addEventListener("keydown", shortcut);
  // Enter means Next, so a button that was clicked before must not keep the focus.
  byId("tools").addEventListener("mousedown", (event) => event.preventDefault());
  byId("pad").addEventListener("pointerdown", () => byId("prompt").focus());
  byId("desk").addEventListener("contextmenu", (event) => event.preventDefault());
  // Another device may have written meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || refreshPlan());
  addEventListener("resize", render);
  addEventListener("leaving", () => {
    leaving = true;
  });
  outbox.onchange = render;
}

async function start() {
  await Promise.all([opened, session.open()]);
  const draft = await store.get(draftKey);
  listen();
  render();
  const stillAsked = [session.screen, ...session.standing.ahead].find(
    (it) => it && it.id === draft?.screen.id,
  );
  if (stillAsked && session.warmedUp) {
    screen = stillAsked;
    pad.reset(draft);
    render();
  }
  keepOfflineCopy();
}

if ("showModal" in byId("menu")) start(); // Otherwise the page asks for a newer browser.
