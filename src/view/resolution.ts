/** The shares of the full width and height that frames are drawn at. Each has about two thirds the pixels of the last. */
const SCALES = [1, 0.8, 0.64, 0.5, 0.4, 0.32, 0.25];
/** Thirty frames a second. */
const BUDGET_MILLISECONDS = 33;
/** A finer step must be expected to fit with this much to spare, or the choice would flicker. */
const HEADROOM = 0.85;

/** Chooses how coarse frames in motion are, from how long frames take. */
export class Resolution {
  /** For the next frame in motion. */
  scale = 1;
  /** What the last few frames would have taken at full size. */
  private costs: number[] = [];

  note(scale: number, milliseconds: number): void {
    this.costs = [...this.costs.slice(-2), milliseconds / (scale * scale)];
    // The least of them, because a frame that also prepared the scene or compiled a kernel says nothing of the next.
    const cost = Math.min(...this.costs);
    const fits = (step: number): boolean =>
      cost * step * step <= BUDGET_MILLISECONDS * (step > this.scale ? HEADROOM : 1);
    this.scale = SCALES.find(fits) ?? SCALES[SCALES.length - 1];
  }
}
