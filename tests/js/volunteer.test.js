import assert from "node:assert/strict";
import { test } from "node:test";
import { standing } from "../../static/mashq/volunteer/course.js";
import { lineFacts, names } from "../../static/mashq/volunteer/device.js";
import { Outbox } from "../../static/mashq/volunteer/outbox.js";
import { movesOf, plainInk, pointOf, toolOf } from "../../static/mashq/volunteer/points.js";
import { Session } from "../../static/mashq/volunteer/session.js";
import { looksIncomplete, Sheet } from "../../static/mashq/volunteer/sheet.js";
import { Store } from "../../static/mashq/volunteer/store.js";

const at = (x, t, event = {}) => pointOf({ timeStamp: t, ...event }, x, 0);
const contact = (tool, id = 1, alone = true) => ({ tool, id, alone });
const stroke = (...points) => ({ tool: "pen", points, approach: [] });
const close = (a, b) => assert.ok(Math.abs(a - b) < 1e-9, `${a} is not ${b}`);

function seeded(seed) {
  return () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
}

test("a move stands for its coalesced events or for itself, never both", () => {
  const [old, empty] = [{}, { getCoalescedEvents: () => [] }];
  assert.deepEqual([old, empty].map(movesOf), [[old], [empty]]);
  assert.deepEqual(movesOf({ getCoalescedEvents: () => ["a", "b"] }), ["a", "b"]);
});

test("a mouse with pressure or tilt is a pen", () => {
  const events = [{ pressure: 0.5 }, { pressure: 0 }, { pressure: 0.31 }, { tiltX: 20 }];
  const tools = events.map((event) => toolOf({ pointerType: "mouse", ...event }));
  assert.deepEqual(tools, ["mouse", "mouse", "pen", "pen"]);
});

test("tilts become altitude and azimuth where a browser gives only them", () => {
  close(at(0, 0, { tiltY: -30 }).altitude, Math.PI / 3);
  close(at(0, 0, { tiltY: -30 }).azimuth, 1.5 * Math.PI);
  close(at(0, 0, { tiltX: -45, tiltY: 45 }).altitude, Math.atan(Math.SQRT1_2));
  close(at(0, 0, { tiltX: -45, tiltY: 45 }).azimuth, 0.75 * Math.PI);
  assert.equal(at(0, 0, { tiltX: 30, altitudeAngle: 1.04 }).altitude, 1.04);
});

test("a channel that any stroke measured is kept for all, timed from first contact", () => {
  const { strokes } = plainInk([
    stroke(at(1, 100.1, { pressure: 0.5 })),
    stroke(at(2, 104.3, { pressure: 1.2 })),
  ]);
  assert.deepEqual(JSON.parse(JSON.stringify(strokes)), [
    { x: [1], y: [0], t: [0], pressure: [0.5] },
    { x: [2], y: [0], t: [4.2], pressure: [1.2] },
  ]);
});

test("a lift is a point only if it moved, and its pressure of 0 is not kept", () => {
  const sheet = new Sheet();
  for (const x of [0, 5]) {
    sheet.begin(contact("pen"), at(0, 0, { pressure: 0.3 }));
    sheet.end(at(x, 9));
  }
  assert.deepEqual(
    plainInk(sheet.strokes).strokes.map(({ pressure }) => pressure),
    [[0.3], [0.3, 0.3]],
  );
});

test("a new contact ends a stroke whose lift went missing", () => {
  for (const [tool, alone, t] of [
    ["pen", true, 10],
    ["touch", true, 10],
    ["touch", false, 2100],
  ]) {
    const sheet = new Sheet();
    sheet.begin(contact(tool), at(0, 0));
    sheet.extend([at(50, 5)]);
    assert.ok(sheet.begin(contact(tool, 2, alone), at(99, t)));
    assert.deepEqual(
      sheet.strokes.map(({ interrupted }) => !!interrupted),
      [true, false],
    );
  }
});

test("what a finger wrote well before the pen came is not taken for a palm", () => {
  const sheet = new Sheet();
  for (const t of [0, 4500]) {
    sheet.begin(contact("touch"), at(t, t));
    sheet.end(at(t, t));
  }
  sheet.begin(contact("pen"), at(7, 5000));
  assert.deepEqual(
    sheet.strokes.map(({ points }) => points[0].x),
    [0, 7],
  );
});

test("a sample is doubted when it has fewer strokes than parts, or is a speck", () => {
  const line = stroke(at(0, 0), at(90, 9));
  assert.ok(looksIncomplete([line, line], { text: "طاولة", parts: 3 }));
  assert.ok(!looksIncomplete([line], { text: "محمد", parts: 1 }));
  assert.ok(looksIncomplete([stroke(at(0, 0))], { text: "محمد", parts: 1 }));
  assert.ok(!looksIncomplete([stroke(at(0, 0))], { text: "٠", parts: 1 }));
});

test("the point rate allows for repeated times and for pauses", () => {
  const times = Array.from(
    { length: 241 },
    (_, i) => Math.floor(i / 4) * (1000 / 60) + (i > 100 ? 900 : 0),
  );
  assert.equal(lineFacts([stroke(...times.map((t) => at(t, t)))]).rate, 240);
  assert.equal(lineFacts([stroke(at(0, 0))]).rate, undefined);
});

test("an iPad is told from a Mac, and a browser from those that it imitates", () => {
  const mac = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Version/17.4 Safari/605.1.15";
  const galaxy = "Mozilla/5.0 (Linux; Android 14) SamsungBrowser/25.0 Chrome/121.0 Safari/537.36";
  const named = (userAgent, maxTouchPoints) => Object.values(names({ userAgent, maxTouchPoints }));
  assert.deepEqual(named(mac, 0), ["macOS", "Safari"]);
  assert.deepEqual(named(mac, 5), ["iPad", "Safari"]);
  assert.deepEqual(named(galaxy, 5), ["Android", "Samsung Internet"]);
});

const me = { owners: ["me"], address: "/mine" };
const entry = (key, owner = "me") => ({ key, owner, address: "/old", screen: key, written: 1 });
const keys = (entries) => entries.map(({ key }) => key);

/** An outbox whose pauses never end by themselves. */
function outboxOf(context, send, store = new Store(false)) {
  context.mock.method(globalThis, "setTimeout", () => 0);
  return new Outbox(store, me, send);
}

test("only the server's own answer confirms or refuses a sample", async (context) => {
  const replies = [{ status: 200 }, { status: 404 }, { status: 503 }, { status: 200, key: "b" }];
  const outbox = outboxOf(context, async () => replies.pop());
  await outbox.add(entry("a"), "ink");
  while (replies.length) await outbox.flush();
  assert.deepEqual(keys(outbox.waiting), ["a"]);
});

test("a sample that keeps failing holds up no other", async (context) => {
  const outbox = outboxOf(context, async (_, key) => ({
    status: key === "a" ? 500 : 200,
    key,
    now: 1,
  }));
  await outbox.add(entry("a"), "a");
  await outbox.add(entry("b"), "b");
  assert.deepEqual([keys(outbox.waiting), keys(outbox.confirmed)], [["a"], ["b"]]);
});

test("another writer's samples go to their own address, unseen, and leave nothing", async (context) => {
  const [store, addresses] = [new Store(false), []];
  const send = async (address, key) => addresses.push(address) && { status: 200, key, now: 1 };
  const outbox = outboxOf(context, send, store);
  await outbox.add(entry("a", "other"), "a");
  assert.equal((await store.list("")).size, 0);
  await outbox.add(entry("b"), "b");
  assert.deepEqual(addresses, ["/old", "/mine"]);
});

test("through any run of failures and reloads, a sample is confirmed only if it arrived", async (context) => {
  for (let seed = 1; seed <= 30; seed++) {
    const [random, store, server] = [seeded(seed * 7919), new Store(false), new Set()];
    const send = async (_, key) => {
      if (random() < 0.3) throw new Error("The network is down.");
      server.add(key);
      if (random() < 0.3) throw new Error("The reply is lost.");
      return { status: 200, key, now: 1 };
    };
    let outbox = outboxOf(context, send, store);
    for (let n = 1; n <= 12; n++) {
      await outbox.add(entry(`k${n}`), `k${n}`);
      if (random() < 0.3) outbox = new Outbox(store, me, send);
      await outbox.refresh();
      assert.equal(outbox.waiting.length + outbox.confirmed.length, n);
      assert.ok(outbox.confirmed.every(({ key }) => server.has(key)));
    }
    while (outbox.busy) await outbox.flush();
    assert.deepEqual([server.size, (await store.list("body/")).size], [12, 0]);
  }
});

const plan = {
  now: 1e6,
  sitting: 1,
  total: 6,
  done: 1,
  screens: [2, 3, 4, 5, 6].map((trial) => [7, trial, 0]),
  prompts: { 7: { text: "ثور", trials: 6, rest: 0 } },
};
const trials = (screens) => screens.map(({ trial }) => trial);

test("progress counts only what the server confirmed", () => {
  const confirmed = [{ screen: "7-2-0", confirmed: 1e6 + 5 }];
  const lists = { confirmed, waiting: [{ screen: "7-3-0" }], refused: [{ screen: "7-4-0" }] };
  const { done, ahead, missing } = standing(plan, lists, ["7-5-0"]);
  assert.deepEqual([done, trials(ahead), trials(missing)], [2, [6], [4, 5]]);
});

test("a sample that the site has since lost is asked for again", () => {
  const lists = { confirmed: [{ screen: "7-2-0", confirmed: 5 }], waiting: [], refused: [] };
  assert.equal(standing(plan, lists, []).ahead[0].trial, 2);
});

test("a rewrite is later than what it replaces, even if the clock is put back", async (context) => {
  const [store, sent] = [new Store(false), []];
  const outbox = {
    waiting: [],
    refused: [],
    confirmed: [],
    add: (_, body) => sent.push(JSON.parse(body)),
  };
  const session = new Session(plan, store, outbox, me);
  await session.open();
  session.submit(session.screen, {});
  context.mock.method(Date, "now", () => 0);
  session.note({ rewriting: true });
  session.submit(session.screen, {});
  assert.equal(sent[1].trial, sent[0].trial);
  assert.ok(sent[1].written > sent[0].written && sent[0].written >= plan.now);
  assert.notEqual(sent[1].key, sent[0].key);
});

test("an offline copy opened days later does not turn the clock back", async (context) => {
  const [store, day] = [new Store(false), 86_400_000];
  const clock = context.mock.method(Date, "now", () => 5 * day);
  await new Session(plan, store, {}, me).open();
  clock.mock.mockImplementation(() => 8 * day);
  const later = new Session({ ...plan, now: plan.now + 2000 }, store, {}, me);
  await later.open();
  assert.equal(Date.now() + later.notes.clock.skew, plan.now + 3 * day);
});
