/** Keeps a canvas laid out by the `width` and `height` that it came with, whatever is assigned to them later. */

let canvasCount = 0;

/**
 * The rule is in a style sheet of its own, where assigning `canvas.style` cannot remove it, and in a cascade layer, so
 * that the page's rules win. Returns a function that follows the canvas to another root, class, width or ratio.
 */
export function holdLayout(canvas: HTMLCanvasElement, until: AbortSignal): () => void {
  const { width, height } = canvas;
  let sheet: CSSStyleSheet;
  canvas.dataset.ninua = String(++canvasCount);
  // Containment on both axes would let Chromium shrink a flex item to nothing. `cover` keeps an old frame's shape.
  const rule = `@layer{[data-ninua="${canvasCount}"]{contain:inline-size!important;contain-intrinsic-size:${width}px ${height}px;object-fit:cover}}`;
  let [root, seen]: [Partial<DocumentOrShadowRoot>, string] = [{}, ''];

  const state = (): string => canvas.className + innerWidth + getComputedStyle(canvas).aspectRatio;

  function leaveRoot(): void {
    root.adoptedStyleSheets &&= root.adoptedStyleSheets.filter((other) => other !== sheet);
  }

  function follow(): void {
    if (root !== canvas.getRootNode()) {
      leaveRoot();
      [root, seen] = [canvas.getRootNode() as Document, ''];
      // A sheet serves only the document whose window made it.
      sheet = new (canvas.ownerDocument.defaultView ?? window).CSSStyleSheet();
      sheet.replaceSync(rule);
    }
    if (root.adoptedStyleSheets?.includes(sheet) === false) root.adoptedStyleSheets.push(sheet);
    if (state() === seen) return;
    // This layer is the last, so it has to give way by hand to a ratio in one of the page's, such as Tailwind's.
    const { style } = (sheet.cssRules[0] as CSSLayerBlockRule).cssRules[0] as CSSStyleRule;
    style.aspectRatio = '';
    for (const priority of ['', 'important'])
      if (getComputedStyle(canvas).aspectRatio.startsWith('auto'))
        style.setProperty('aspect-ratio', `${width}/${height}`, priority);
    seen = state();
  }

  until.addEventListener('abort', () => {
    const box = (): string => `${canvas.clientWidth} ${canvas.clientHeight}`;
    follow();
    const held = box();
    leaveRoot();
    delete canvas.dataset.ninua;
    if (canvas.width * canvas.height === 0 || (canvas.clientWidth > 0 && box() === held)) return;
    // Its pixels would now decide its size, so it gets back those that it had, with the last picture scaled to them.
    const last = new OffscreenCanvas(canvas.width, canvas.height);
    last.getContext('2d')?.drawImage(canvas, 0, 0);
    Object.assign(canvas, { width, height });
    canvas.getContext('2d')?.drawImage(last, 0, 0, width, height);
  });
  follow();
  return follow;
}
