/** Showing one word, and what each key does to it. */

import { tagClass } from "../viewer.js";
import { fill, find, findAll, reveal, stamp } from "./dom.js";
import { typedNumber } from "./keys.js";
import { sign, TaggedInk } from "./tagged-ink.js";
import * as tags from "./tags.js";

/** @typedef {import("./word.js").Word} Word */

const ZOOMS = [1, 2.5, 6];
const NUMBER_PAUSE = 800; // Milliseconds within which a second digit goes on from the first.

const root = find("#editor");
const ink = new TaggedInk(find("ink-view", root));
const kindButtons = findAll("[data-kind]", root);

/** @type {Word | undefined} */
let shown;
let zoom = 0;
let typing = { of: "stroke", number: 0, until: 0 };

/** @param {Word} word */
export function show(word) {
  if (word !== shown) begin(word);
  const { current, unsettled, given } = word;
  const tag = word.tags[current];
  ink.view.zoom(ZOOMS[zoom], current);
  ink.show({ tags: word.tags, doubtful: unsettled, current });
  findAll("#strokes button").forEach((chip, index) => {
    showChip(chip, word, index, unsettled.includes(index));
  });
  findAll("#parts button").forEach((button, index) => {
    press(button, tag?.parts.includes(index));
  });
  for (const button of kindButtons) press(button, button.dataset.kind === tag?.kind);
  press(control("J"), tag && tag.parts.length > 1, tag?.parts.length && given.parts.length > 1);
  press(control("L"), tag?.looks_like, tag && tags.isDots(tag.kind));
  press(control("X"), tag?.dropped);
  press(control("Z"), zoom);
  control("U").toggleAttribute("disabled", !word.canUndo);
  fill(root, { stroke: current + 1, reason: word.cancelled });
  reveal(root, {
    misfit: !given.fits,
    cancelled: word.cancelled,
    done: word.state === "done" && !word.cancelled && !word.refused,
    unaccepted: word.refused,
    lost: word.lost && word.state === "open",
    skipped: word.state === "skipped",
  });
  showRemarks(word);
}

/** @param {Word} word */
function begin(word) {
  const { strokes, parts, text, direction, writer, trial, suggestion } = word.given;
  [shown, zoom, typing] = [word, 0, { of: "stroke", number: 0, until: 0 }];
  root.dataset.word = String(word.id);
  ink.view.draw(strokes);
  fill(root, { text, writer, trial });
  reveal(root, { unaided: !suggestion, untagged: false });
  for (const element of findAll("[data-slot=text], #parts, #strokes", root))
    element.dir = direction;
  find("#strokes").replaceChildren(...strokes.map((_, index) => chip("stroke", index)));
  find("#parts").replaceChildren(...parts.map((part, index) => chip("part", index, part)));
  findAll("#parts button").forEach((button, index) => {
    button.classList.add(tagClass({ kind: "body", parts: [index] }));
  });
}

/** @param {string} of @param {number} index */
function chip(of, index, part = "") {
  const button = stamp(of, { number: index + 1, part });
  button.dataset.key = `${of}:${index}`;
  return button;
}

/** @param {HTMLElement} chip @param {Word} word @param {number} index @param {boolean} doubtful */
function showChip(chip, word, index, doubtful) {
  const tag = word.tags[index];
  const name = kindButtons.find((button) => button.dataset.kind === tag?.kind)?.dataset.name;
  const part = tag?.parts.map((at) => word.given.parts[at]).join("\u2009");
  chip.className = `chip ${tagClass(tag)}${doubtful ? " doubtful" : ""}`;
  fill(chip, { sign: sign(tag), name: name ?? "", part: part ?? "" });
  reveal(chip, { doubtful });
  press(chip, index === word.current);
  if (index === word.current) chip.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {Word} word */
function showRemarks({ checked, tags }) {
  const list = find("#remarks");
  const items = checked.remarks.map(({ message, usual }) =>
    stamp(usual ? "habit" : "remark", { message }),
  );
  if (list.textContent !== items.map((item) => item.textContent).join("")) {
    list.replaceChildren(...items);
  }
  list.ariaBusy = String(checked.tags !== tags);
}

/** @param {string} key */
const control = (key) => find(`[data-key="${key}"]`, root);

/** @param {HTMLElement} button @param {unknown} pressed @param {unknown} enabled */
function press(button, pressed, enabled = true) {
  button.ariaPressed = String(Boolean(pressed));
  button.toggleAttribute("disabled", !enabled);
}

/** The key that a click on the ink stands for. @param {MouseEvent} event */
export const pick = (event) => `stroke:${ink.view.pick(event)}`;

/** Whether every stroke has a tag. If not, go to the first that has none. @param {Word} word */
export function ready(word) {
  const missing = word.tags.indexOf(null);
  if (missing >= 0) word.current = missing;
  reveal(root, { untagged: missing >= 0 });
  return missing < 0;
}

/** Do what a key asks of the word. False if it asks nothing. @param {Word} word @param {string} key */
export function obey(word, key) {
  if (/^\d$/.test(key)) return typeDigit(word, Number(key));
  const count = word.given.parts.length;
  const forwards = word.given.direction === "rtl" ? -1 : 1;
  const [name, index] = key.split(":");
  const kind = kindButtons.find((button) => button.dataset.key === key)?.dataset.kind;
  /** @type {Record<string, () => void>} */
  const actions = {
    ArrowRight: () => word.move(forwards),
    ArrowLeft: () => word.move(-forwards),
    Space: () => word.advance(),
    stroke: () => word.move(Number(index) - word.current),
    U: () => word.undo(),
    R: () => ink.view.replay(),
    Z: () => {
      zoom = (zoom + 1) % ZOOMS.length;
    },
    X: () => word.edit(tags.toggleDropped),
    L: () => word.edit(tags.nextLook),
    J: () => word.edit((tag) => tags.joined(tag, count)),
    ...(count && {
      P: () => {},
      part: () => word.edit((tag) => tags.withPart(tag, Number(index))),
      ArrowDown: () => word.edit((tag) => tags.moved(tag, 1, count)),
      ArrowUp: () => word.edit((tag) => tags.moved(tag, -1, count)),
    }),
  };
  if (!kind && !actions[name]) return false;
  typing = { of: "part", number: 0, until: key === "P" ? Infinity : 0 };
  if (kind && (count || kind === "!")) setKind(word, kind);
  else actions[name]?.();
  return true;
}

/** Tagging from nothing runs on by itself, at one key a stroke. @param {Word} word @param {string} kind */
function setKind(word, kind) {
  const fresh = !word.tags[word.current];
  const part = tags.likelyPart(word.tags, word.current, kind, word.given.parts.length);
  word.edit((tag) => tags.withKind(tag, kind, part));
  if (fresh && word.tags.includes(null)) word.advance();
  reveal(root, { untagged: false });
}

/** A digit names a stroke, or after P a part. @param {Word} word @param {number} digit */
function typeDigit(word, digit) {
  const now = performance.now();
  const { of, number: before } = now < typing.until ? typing : { of: "stroke", number: 0 };
  const most = of === "part" ? word.given.parts.length : word.tags.length;
  const number = typedNumber(before, digit, most);
  if (number) obey(word, `${of}:${number - 1}`);
  typing = { of, number, until: number && number * 10 <= most ? now + NUMBER_PAUSE : 0 };
  return true;
}
