// Builds the elements that web/src/work/cost/tree.rs describes. Its texts become text nodes alone.

/** @typedef {string | [string, Record<string, string>, ...unknown[]]} Tree */

/**
 * @param {Tree} tree
 * @param {string | null} space the namespace of its parent
 * @returns {Node | string}
 */
function build(tree, space) {
  if (typeof tree === "string") return tree;
  const [tag, attributes, ...children] = tree;
  const element = document.createElementNS(tag === "svg" ? "http://www.w3.org/2000/svg" : space, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.map((child) => build(/** @type {Tree} */ (child), element.namespaceURI)));
  return element;
}

/**
 * @param {Element} host
 * @param {string} json a list of trees
 */
export function buildTrees(host, json) {
  host.replaceChildren(...JSON.parse(json).map((/** @type {Tree} */ tree) => build(tree, host.namespaceURI)));
}
