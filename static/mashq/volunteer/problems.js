/** The dialog about samples that the server refused. */

import { answerTo, byId } from "./dom.js";
import { outbox } from "./visit.js";

async function downloadCopy() {
  const bodies = await Promise.all(outbox.refused.map((entry) => outbox.bodyOf(entry)));
  const lines = outbox.refused.map(
    ({ text }, i) => `${JSON.stringify({ text, ...JSON.parse(bodies[i] ?? "{}") })}\n`,
  );
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: "mashq-unsaved.jsonl" }).click();
}

export async function showProblems() {
  const items = outbox.refused.map(({ text, refused }) => {
    const item = document.createElement("li");
    item.append(
      Object.assign(document.createElement("bdi"), { textContent: text }),
      `: ${refused}`,
    );
    return item;
  });
  byId("refusals").replaceChildren(...items);
  const answer = await answerTo("problems");
  if (answer === "retry") await outbox.retry();
  if (answer === "copy") await downloadCopy();
  if (answer === "discard") await outbox.discardRefused();
}
