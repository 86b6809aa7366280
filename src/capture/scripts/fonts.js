// Tells one machine's fonts from another's.

/** The widths of a sample in each generic family and in some common ones. */
function fontWidths() {
  const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));
  const families = ['serif', 'sans-serif', 'monospace', 'system-ui', 'Arial', 'Helvetica', 'Georgia', 'Roboto', '"Segoe UI"'];
  const widths = families.map((family) => {
    canvas.font = `100px ${family}`;
    return canvas.measureText('Quick glyphs 0123 Жук 日本語 😀').width;
  });
  return widths.join();
}
