// The URL's fragment says what is on view: #tenant=NAME&item=ID.

/** @typedef {{tenant?: string, item?: string}} Route */

/** @returns {Route} */
export function route() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Route} to */
export function link(to) {
  return `#${new URLSearchParams(Object.entries(to).filter(([, value]) => value))}`;
}

/** @param {Route} to */
export function go(to) {
  location.hash = link(to);
}
