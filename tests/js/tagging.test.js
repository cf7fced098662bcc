import assert from "node:assert/strict";
import { test } from "node:test";
import { Desk } from "../../static/mashq/annotation/desk.js";
import { keyName, typedNumber } from "../../static/mashq/annotation/keys.js";
import { placeLabels } from "../../static/mashq/annotation/labels.js";
import { Locker } from "../../static/mashq/annotation/locker.js";
import * as tags from "../../static/mashq/annotation/tags.js";

const body = { kind: "body", parts: [0] };
const word = (id) => ({ id, version: 0, tags: [body], doubtful: [], cancelled: "", seconds: 0 });

const storage = () =>
  Object.create({
    getItem(key) {
      return this[key] ?? null;
    },
    setItem(key, value) {
      this[key] = value;
    },
    removeItem(key) {
      delete this[key];
    },
  });

test("keys are the same on Arabic, AZERTY and QWERTY layouts", () => {
  const presses = [
    ["لا", "KeyB", "B"],
    ["ة", "KeyM", "M"],
    ["m", "Semicolon", "M"],
    ["z", "KeyW", "Z"],
    ["H", "KeyH", "H"],
    ["é", "Digit2", "2"],
    ["٣", "Digit3", "3"],
    ["۷", "Numpad7", "7"],
    ["٤", "", "4"],
    ["ArrowLeft", "Numpad4", "ArrowLeft"],
    ["؟", "Slash", "?"],
    ["?", "KeyM", "?"],
    ["Enter", "NumpadEnter", "Enter"],
  ];
  for (const [key, code, name] of presses) assert.equal(keyName({ key, code }), name);
  assert.equal(keyName({ key: "ئ", code: "KeyZ", ctrlKey: true }), "U");
  assert.equal(keyName({ key: "r", code: "KeyR", ctrlKey: true }), "");
});

test("digits run on into a longer number only while there is one", () => {
  assert.equal(typedNumber(1, 2, 14), 12);
  assert.equal(typedNumber(1, 5, 14), 5);
  assert.equal(typedNumber(0, 0, 10), 10);
  assert.equal(typedNumber(0, 7, 4), 0);
});

test("a tag keeps only what its new kind allows", () => {
  const dots = tags.nextLook({ kind: "#1", parts: [2] });
  assert.deepEqual(dots, { kind: "#1", parts: [2], looks_like: 2 });
  assert.deepEqual(tags.withKind(dots, "#2", 0), { kind: "#2", parts: [2] });
  assert.deepEqual(tags.withKind(dots, "!", 0), { kind: "!", parts: [] });
  assert.deepEqual(tags.nextLook(tags.nextLook(dots)), { kind: "#1", parts: [2] });
  assert.deepEqual(tags.joined(tags.joined(body, 2), 2), body);
});

test("labels of two dots in one place do not cover each other", () => {
  const dot = { x: [0], y: [0] };
  const [one, two] = placeLabels([dot, dot], ["1 #1", "2 #1"], 10);
  assert.ok(Math.abs(one.y - two.y) >= 10 || Math.abs(one.x - two.x) >= 22);
});

test("a correction made offline follows its first save, even after a reload", async () => {
  const kept = storage();
  const offline = () => Promise.reject(new Error("offline"));
  const before = new Desk(offline, new Locker(kept, "me"), "queue", () => {});
  before.receive([word(1)]);
  const [first] = before.words;
  before.confirm([first]);
  first.edit(tags.toggleDropped);
  before.confirm([first]);
  await before.sync();
  assert.equal(before.trouble, "offline");

  const sent = [];
  const call = async (_, { words }) => {
    sent.push(words.map(({ version }) => version));
    return [{ version: sent.length }];
  };
  assert.equal(new Locker(kept, "somebody else").outbox.length, 0);
  await new Desk(call, new Locker(kept, "me"), "single", () => {}).sync();
  assert.deepEqual(sent, [[0], [1]]);
  assert.deepEqual(Object.keys(kept), []);
});

test("a word lost to another annotator goes, unless it is in hand", async () => {
  const call = async () => ({ words: [], held: [3], exhausted: true });
  const desk = new Desk(call, new Locker(storage(), "me"), "queue", () => {});
  desk.receive([word(1), word(2), word(3)]);
  await desk.sync(true);
  assert.deepEqual(
    desk.open.map(({ id }) => id),
    [1, 3],
  );
});
