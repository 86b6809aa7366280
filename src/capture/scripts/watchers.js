// What the page watches for. It decides whether to scroll.

const watching = {
  /** The window and the elements that have scroll listeners. @type {WeakSet<EventTarget>} */
  scrollers: new WeakSet(),
  /** Observed elements that have not yet come into view. @type {Set<Element>} */
  unseen: new Set(),
  /** While the tour is on, what has been revealed is never told that it has left the view. */
  keepsRevealed: false,
  /** Scrolling for a frame's picture is kept from the page. */
  isMuted: false,
};

/** @param {Element} element Whether it lies wholly below the first screen, and scrolls with the page. */
function isBelowFold(element) {
  const top = element.getBoundingClientRect().top + (tour.pane ?? pageScroller()).scrollTop;
  return top >= innerHeight && !lineage(element).some((each) => each !== tour.pane && !each.contains(tour.pane) && /fixed|sticky/.test(getComputedStyle(each).position));
}

function installWatchers() {
  native.listen.call(window, 'scroll', (event) => watching.isMuted && event.stopImmediatePropagation(), true);
  wrap(EventTarget.prototype, 'addEventListener', (proceed, args, target) => {
    if (args[0] === 'scroll') watching.scrollers.add(!target || target === document ? window : target);
    return proceed(...args);
  });

  wrap(scope, 'IntersectionObserver', (proceed, [callback, options]) => {
    /** @type {WeakSet<Element>} */
    const seen = new WeakSet();
    /** @type {IntersectionObserverCallback} */
    const filtered = (entries, observer) => {
      const kept = entries.filter(({ target, isIntersecting }) => {
        if (!isIntersecting) return !(watching.keepsRevealed && seen.has(target) && isBelowFold(target));
        seen.add(target);
        watching.unseen.delete(target);
        return true;
      });
      if (kept.length && !watching.isMuted) callback.call(observer, kept, observer);
    };
    return proceed(typeof callback === 'function' ? filtered : callback, options);
  });
  wrap(IntersectionObserver.prototype, 'observe', (proceed, [target]) => {
    proceed(target);
    watching.unseen.add(target);
  });
}
