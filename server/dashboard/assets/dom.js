// Builds the page. Strings only ever become text nodes, so data cannot become markup.

/** @typedef {Node | string} Child */

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/**
 * @param {string} name A tag and its classes, such as "span.tag.good".
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

/**
 * Replaces an element's children unless they are the same, so that a poll with no news keeps what
 * the reader has selected or opened, and gives a screen reader nothing to repeat.
 * @param {string} id
 * @param {...Child} children
 */
export function fill(id, ...children) {
  const target = byId(id);
  const draft = target.cloneNode(false);
  draft.append(...children);
  if (!draft.isEqualNode(target)) target.replaceChildren(...draft.childNodes);
}

/**
 * @param {string} id Of a select element.
 * @param {string[]} names
 * @param {string} chosen
 */
export function offer(id, names, chosen) {
  fill(id, ...names.map((name) => new Option(name)));
  if (byId(id).value !== chosen) byId(id).value = chosen;
}

/**
 * @param {string} id Of a form, which is then never sent.
 * @param {() => void} action
 */
export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (/** @type {Event} */ event) => {
    event.preventDefault();
    action();
  });
}
