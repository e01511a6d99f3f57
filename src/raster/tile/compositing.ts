/** The last step of blending: lays one cell's sorted fragments over each other, and over what is behind them. */
import { F32x4, type I32x4, type Mask, Vec3, Vec4, variable } from '../../kernel/index.js';
import { coverPage, encoded, overPage } from '../../shading/page.js';
import { unpackBytes, unpackSrgb } from '../../shading/srgb.js';
import type { Stage } from '../stage.js';
import { type DisplayTransform, FINAL_COLOR, fogged, toneMapped } from './write-samples.js';

/** One blended fragment for each sample. */
export interface Fragments {
  readonly color: Vec3;
  /** 0 where the sample has none. */
  readonly alpha: F32x4;
  /** As `FINAL_COLOR` describes. */
  readonly visibility: F32x4;
  /** As in `Shaded`, and zero unless the fragment is of glass. */
  readonly through: Vec3;
  readonly isGlass: Mask;
}

export interface Compositor {
  /** Fragments come farthest first. */
  add(fragments: Fragments): void;
  pixels(): I32x4;
}

export const extended = ({ x, y, z }: Vec3, w: F32x4 | number): Vec4 => new Vec4(x, y, z, w);

/**
 * Radiance and final colours cannot be added, because only the first is tone mapped. So each is summed apart,
 * weighted by how much of the sample it makes up, and they meet after tone mapping.
 */
export class Layers implements Compositor {
  protected readonly radiance = variable(new Vec4(0));
  protected readonly final = variable(new Vec4(0));
  /** The share of the page that blended glass shows. */
  private readonly through = variable(new Vec3(0));
  private readonly page: Vec4;

  /** `stored` is the samples' colour so far, and `opaque` what the scratch's `radiances` has for them. */
  constructor(
    private readonly displayTransform: DisplayTransform,
    protected readonly stage: Stage,
    stored: I32x4,
    opaque: Vec4,
  ) {
    const [isLit, isPage] = [opaque.w.ge(0), opaque.w.eq(FINAL_COLOR)];
    this.page = unpackBytes(stored);
    // A stored colour is already fogged, so all of it is visible.
    this.cover(opaque.xyz.where(isLit, unpackSrgb(stored).xyz), isPage.not().keep(F32x4.of(1)), opaque.w);
  }

  protected cover(color: Vec3, alpha: F32x4, visibility: F32x4): void {
    const isFinal = visibility.lt(0);
    const lit = visibility.max(0);
    const unlit = fogged(this.stage, this.displayTransform, color, F32x4.of(FINAL_COLOR).sub(visibility));
    const final = unlit.where(isFinal, fogged(this.stage, this.displayTransform, new Vec3(0), lit));
    // Bounded, so that an infinite radiance that is wholly covered leaves nothing.
    const radiance = color.map((channel) => channel.clamp(0, 1e30)).mul(lit);
    this.radiance.update((below) => below.mul(alpha.oneMinus()).add(extended(radiance, lit).mul(alpha)));
    this.final.update((below) => below.mul(alpha.oneMinus()).add(extended(final, 1).mul(alpha)));
  }

  add({ color, alpha, visibility, through }: Fragments): void {
    this.cover(color, alpha, visibility);
    if (this.displayTransform.glass) this.through.update((below) => below.mix(through.mul(visibility.max(0)), alpha));
  }

  pixels(): I32x4 {
    const { stage, displayTransform, page } = this;
    const [radiance, final] = [this.radiance.get(), this.final.get()];
    const [weight, coverage] = [radiance.w.max(1e-30), final.w.saturate()];
    const shown = (behind?: Vec3): Vec3 => {
      const lit = toneMapped(stage, displayTransform, radiance.xyz.div(weight), behind?.div(weight)).mul(radiance.w);
      return encoded(lit.add(final.xyz).div(final.w.max(1e-30)));
    };
    if (!displayTransform.glass) return coverPage(shown(), coverage, page);
    return overPage(shown().mul(coverage), shown(this.through.get()).mul(coverage).add(coverage.oneMinus()), page);
  }
}
