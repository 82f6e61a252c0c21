// Calls the server, in Protobuf's JSON form. An int64 arrives as a string.

const KEY = "longtail.key";
const TIMEOUT_MS = 10_000;

/** The server wants a key, or another one. */
export class Denied extends Error {}

/** @param {string} key Sent with every later call from this tab. */
export function useKey(key) {
  sessionStorage.setItem(KEY, key);
}

export function hasKey() {
  return sessionStorage.getItem(KEY) !== null;
}

/**
 * @param {string} name Such as "get-stats".
 * @param {object} request
 * @returns {Promise<any>} Rejects with an error whose message can be shown.
 */
export async function call(name, request = {}) {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (hasKey()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(KEY)}`);
  const response = await fetch(`v1/${name}`, {
    method: "POST",
    headers,
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("the server does not answer");
  });
  // A proxy's error page is not JSON.
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const Failure = [401, 403].includes(response.status) ? Denied : Error;
  throw new Failure(answer?.error ?? `an unreadable answer, with status ${response.status}`);
}
