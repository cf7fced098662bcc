/** Calls to the tagging API. */

/** @typedef {"offline" | "signed-out" | "refused"} Trouble */
/** @typedef {(call: "take" | "save" | "check", body: unknown) => Promise<any>} Call */

const PATIENCE = 15_000;

/**
 * A function that resolves to the answer, or rejects with an error whose message is a `Trouble`.
 * @param {string} root @param {string} user @returns {Call}
 */
export const connect = (root, user) => async (call, body) => {
  const response = await fetch(`${root}api/${call}/${call === "take" ? location.search : ""}`, {
    method: "POST",
    body: JSON.stringify(body),
    headers: {
      "Content-Type": "application/json",
      "Mashq-User": user,
      // Read each time: signing in again changes it.
      "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "",
    },
    keepalive: call === "take",
    signal: AbortSignal.timeout(PATIENCE),
  }).catch(() => null);
  const answer = response?.ok && (await response.json().catch(() => null));
  if (answer) return answer;
  if (response?.status === 401 || response?.status === 403) throw new Error("signed-out");
  throw new Error(response?.status === 400 || response?.status === 404 ? "refused" : "offline");
};
