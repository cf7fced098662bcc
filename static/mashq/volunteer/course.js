/** Where a writer stands: the server's plan, less what this device has done since. No DOM here. */

/** @typedef {{html: string, text: string, trials: number, rest: number, pointer: string, parts: number}} Prompt */
/**
 * @typedef {object} Plan
 * @property {number} now The server's clock when it made the plan.
 * @property {number} sitting
 * @property {number} total
 * @property {number} done
 * @property {[number, number, number][]} screens A prompt, a trial, and the sample to replace or 0.
 * @property {Record<number, Prompt>} prompts
 * @property {string} code
 * @property {{date: string, due: boolean} | null} next
 */
/** @typedef {Prompt & {id: string, prompt: number, trial: number, again: boolean}} Screen */
/** @typedef {Pick<import("./outbox.js").Outbox, "waiting" | "refused" | "confirmed">} Lists */

// A plan knows of every sample confirmed before it, give or take the clocks of several servers.
// If it still asks for an older one, the site has lost it, say to a restored backup.
const CLOCK_SLACK = 60_000;

/** @param {Plan} plan @returns {Screen[]} */
export function screensOf({ screens, prompts }) {
  return screens.map(([prompt, trial, replaces]) => ({
    ...prompts[prompt],
    id: `${prompt}-${trial}-${replaces}`,
    prompt,
    trial,
    again: replaces > 0,
  }));
}

/** @param {Plan} plan @param {Lists} outbox @param {string[]} skipped */
export function standing(plan, { waiting, refused, confirmed }, skipped) {
  const ids = (/** @type {{screen: string}[]} */ entries) => new Set(entries.map((e) => e.screen));
  const saved = ids(confirmed.filter((entry) => (entry.confirmed ?? 0) > plan.now - CLOCK_SLACK));
  const [sent, passed] = [ids(waiting), new Set([...skipped, ...ids(refused)])];
  const unsaved = screensOf(plan).filter(({ id }) => !saved.has(id));
  const unwritten = unsaved.filter(({ id }) => !sent.has(id));
  return {
    /** Counts only what the server has confirmed. */
    done: plan.done + plan.screens.length - unsaved.length,
    ahead: unwritten.filter(({ id }) => !passed.has(id)),
    missing: unwritten.filter(({ id }) => passed.has(id)),
  };
}
