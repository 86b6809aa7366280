// Finding elements across shadow roots, and styling them in a way that can be undone.

/** @type {Set<ShadowRoot>} */
const shadowRoots = new Set();

/** How to take back each change made for the picture, for a tab that is used again. @type {(() => void)[]} */
const undo = [];

/** @returns {(Document | ShadowRoot)[]} */
function allRoots() {
  return [document, ...[...shadowRoots].filter((root) => root.host.isConnected)];
}

/** @param {string} selector @returns {HTMLElement[]} */
function findAll(selector) {
  return allRoots().flatMap((root) => [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector))]);
}

/** Every element, which also finds the shadow roots that the HTML declared. */
function* everyElement() {
  const roots = allRoots();
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      yield /** @type {HTMLElement} */ (element);
      if (!element.shadowRoot || shadowRoots.has(element.shadowRoot)) continue;
      shadowRoots.add(element.shadowRoot);
      roots.push(element.shadowRoot);
    }
  }
}

/** @param {Node} node @returns {HTMLElement | null} The element that lays it out. */
function parentOf(node) {
  const { assignedSlot, parentElement, parentNode } = /** @type {any} */ (node);
  return assignedSlot ?? parentElement ?? parentNode?.host ?? null;
}

/** @param {Element} element The element, then its ancestors. */
function lineage(element) {
  const line = [/** @type {HTMLElement} */ (element)];
  for (let parent = parentOf(element); parent; parent = parentOf(parent)) line.push(parent);
  return line;
}

/** @param {Element} element */
function isVisible(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** @param {HTMLElement} element @param {Record<string, string>} properties */
function forceStyle(element, properties) {
  const before = element.style.cssText;
  undo.push(() => (element.style.cssText = before));
  for (const [name, value] of Object.entries({ transition: 'none', ...properties })) {
    element.style.setProperty(name, value, 'important');
  }
}

/** Constructed, because a Content-Security-Policy would block a `style` element. @type {CSSStyleSheet[]} */
const ownSheets = [];

/** @param {string} css */
function addSheet(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  ownSheets.push(sheet);
  adoptSheets();
  return sheet;
}

/** Again and again, since new roots appear and pages replace the list. */
function adoptSheets() {
  if (!ownSheets.length) return;
  for (const root of allRoots()) {
    const missing = ownSheets.filter((sheet) => !root.adoptedStyleSheets.includes(sheet));
    if (missing.length) root.adoptedStyleSheets.push(...missing);
  }
}

/** @param {Config} config */
function installStyles(config) {
  wrap(Element.prototype, 'attachShadow', (proceed, args) => {
    const root = proceed(...args);
    shadowRoots.add(root);
    return root;
  });
  // From the start, so that scripts measure the page as it will be pictured.
  const hidden = config.hide.map((selector) => `${selector} { display: none !important }`);
  for (const css of [...config.css, ...hidden]) addSheet(css);
}
