// Observers and scroll listeners hear of a change only when a frame is rendered. Most timers change
// nothing for them, and waiting for a frame after each would be most of a story's time.

const rendering = {
  /** Whether an element is in view depends on too much to tell without a frame. */
  observesViews: false,
  hasScrolled: false,
  /** Elements whose size is observed. @type {Set<Element>} */
  measured: new Set(),
  /** Their boxes in the last frame that we asked for, or null if the DOM has changed since. @type {string | null} */
  boxes: null,
  /** @type {MutationObserver | null} */
  changes: null,
};

function measuredBoxes() {
  return native.stringify([...rendering.measured].map((element) => element.getBoundingClientRect()));
}

function wouldFrameBeNews() {
  if (rendering.observesViews || rendering.hasScrolled) return true;
  return rendering.measured.size > 0 && (rendering.boxes === null || rendering.boxes !== measuredBoxes());
}

function rememberFrame() {
  rendering.hasScrolled = false;
  if (!rendering.measured.size || rendering.observesViews) return;
  rendering.boxes = measuredBoxes();
  rendering.changes ??= new native.MutationObserver(forgetFrame);
  for (const root of allRoots()) rendering.changes?.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

function forgetFrame() {
  rendering.boxes = null;
  rendering.changes?.disconnect();
}

function installRendering() {
  wrap(IntersectionObserver.prototype, 'observe', (proceed, args) => ((rendering.observesViews = true), proceed(...args)));
  wrap(ResizeObserver.prototype, 'observe', (proceed, args) => {
    proceed(...args);
    rendering.measured.add(args[0]);
    forgetFrame();
  });

  /** @type {Parameters<typeof wrap>[2]} */
  const scrolling = (proceed, args) => ((rendering.hasScrolled = true), proceed(...args));
  for (const owner of [scope, Element.prototype]) {
    for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView', 'scrollIntoViewIfNeeded']) wrap(owner, name, scrolling);
  }
  for (const name of ['scrollTop', 'scrollLeft']) wrapAccessor(Element.prototype, name, 'set', scrolling);
}
