/** Blends one tile's projected Gaussians (their footprints) front to back, four pixels at a time. */
import {
  block,
  choose,
  exp2,
  F32x4,
  forRange,
  type I32,
  I32x4,
  LANES,
  Mask,
  type Pointer,
  Vec3,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { coverPage, encoded } from '../../shading/page.js';
import { unpackBytes } from '../../shading/srgb.js';
import { Entry, Footprint, Quad, SplatFrame, TILE_PIXELS, TILE_SHIFT, Workspace } from './records.js';
import { listOf, PARAMETERS, rangeOf } from './tile-lists.js';

export interface Layer {
  /** The splats behind the limits, in place of those in front. */
  readonly behind?: boolean;
  /**
   * A colour that is blended in this space, and laid over the output's pixels. Or the address of the footprint at
   * which half of a pixel is covered, or 0 if there is none.
   */
  readonly output: 'srgb' | 'linear' | 'median';
}

type QuadView = ViewOf<typeof Quad>;

/** Whatever is behind this little transmittance changes no byte. */
const OPAQUE = 1 / 1024;
/** Looking whether a whole tile is opaque costs as much as a few splats. */
const SPLATS_BETWEEN_LOOKS = 128;

const colorOf = ({ color }: QuadView): Vec3 => Vec3.from([0, 1, 2].map((channel) => color.at(channel).get()));

class Tile {
  private readonly left: I32;
  private readonly top: I32;
  private readonly right: I32;
  private readonly bottom: I32;
  private readonly quads: I32;

  constructor(
    private readonly frame: ViewOf<typeof SplatFrame>,
    private readonly layer: Layer,
    tile: I32,
    thread: I32,
  ) {
    const row = tile.divUnsigned(frame.tilesAcross.get());
    this.left = tile.sub(row.mul(frame.tilesAcross.get())).shl(TILE_SHIFT);
    this.top = row.add(frame.firstRow.get()).shl(TILE_SHIFT);
    this.right = this.left.add(TILE_PIXELS).min(frame.size.at(0).get().toI32());
    this.bottom = this.top.add(TILE_PIXELS).min(frame.size.at(1).get().toI32());
    this.quads = Workspace.at(frame.workspaces.get(), thread).quads.place.address;
  }

  private quadAt(x: I32, y: I32): QuadView {
    return Quad.at(this.quads, y.sub(this.top).shl(TILE_SHIFT).add(x.sub(this.left)).shr(2));
  }

  private forEachQuad(body: (quad: QuadView, x: I32, y: I32) => void): void {
    forRange(this.top, this.bottom, 1, (y) => forRange(this.left, this.right, 4, (x) => body(this.quadAt(x, y), x, y)));
  }

  private isOpen(transmittance: F32x4): Mask {
    return transmittance.gt(this.layer.output === 'median' ? 0.5 : OPAQUE);
  }

  clear(): void {
    const { limits, limitStride, farDepth } = this.frame;
    this.forEachQuad((quad, x, y) => {
      for (const channel of [0, 1, 2]) quad.color.at(channel).set(F32x4.of(0));
      quad.transmittance.set(F32x4.of(1));
      const limit = (): F32x4 =>
        limits
          .target()
          .plus(y.mul(limitStride.get()).add(x.shl(2)))
          .load(F32x4);
      quad.limit.set(choose(limits.get(), limit, () => farDepth.splat()));
    });
  }

  /** Whether more splats could still change a pixel. */
  isUnfinished(): I32 {
    const open = variable(Mask.of(false));
    this.forEachQuad((quad) => {
      const isOpen = this.isOpen(quad.transmittance.get());
      const matters = this.layer.behind ? isOpen.and(quad.limit.get().gt(this.frame.farDepth.splat())) : isOpen;
      open.update((any) => any.or(matters));
    });
    return open.get().any();
  }

  blend(address: I32): void {
    const splat = Footprint.at(address);
    const [[left, right], [top, bottom]] = [splat.columns, splat.rows].map((side) => rangeOf(side.get()));
    const [first, end] = [left.max(this.left).and(-4), right.min(this.right)];
    const [across, halvings, depth] = [splat.across.splat(), splat.halvings.splat(), splat.depth.splat()];
    const [peak, color, step] = [splat.alpha.splat(), splat.color.vec3(), across.mul(4)];
    const firstOffsets = I32x4.of(first)
      .toFloat()
      .add(F32x4.of([0.5, 1.5, 2.5, 3.5]))
      .sub(splat.x.splat());
    forRange(top.max(this.top), bottom.min(this.bottom), 1, (y) => {
      const dy = I32x4.of(y).toFloat().add(0.5).sub(splat.y.splat());
      const ofRow = dy.mul(splat.down.splat()).square();
      const along = variable(firstOffsets.sub(dy.mul(splat.shear.splat())).mul(across));
      const rowStart = this.quadAt(first, y).place.address;
      forRange(0, end.sub(first).add(3).shr(2).mul(Quad.size), Quad.size, (offset, next) => {
        const quad = Quad.at(rowStart.add(offset));
        const [falloff, transmittance] = [along.get().square().add(ofRow), quad.transmittance.get()];
        along.update((old) => old.add(step));
        const isInLayer = this.layer.behind ? depth.lt(quad.limit.get()) : depth.ge(quad.limit.get());
        const counts = falloff.lt(halvings).and(this.isOpen(transmittance)).and(isInLayer);
        next(counts.any().not());
        const weight = counts.keep(exp2(counts.keep(falloff).neg()).mul(peak).mul(transmittance));
        const remaining = transmittance.sub(weight);
        quad.transmittance.set(remaining);
        if (this.layer.output === 'median') {
          const found = quad.color.at(0);
          found.set(counts.andNot(this.isOpen(remaining)).select(I32x4.of(address).as(F32x4), found.get()));
        } else
          colorOf(quad)
            .add(color.mul(weight))
            .parts.forEach((sum, channel) => {
              quad.color.at(channel).set(sum);
            });
      });
    });
  }

  write(): void {
    const { output, outputStride, sawSubject, size } = this.frame;
    this.forEachQuad((quad, x, y) => {
      const place: Pointer = output.target().plus(y.mul(outputStride.get()).add(x.shl(2)));
      if (this.layer.output === 'median') return place.store(quad.color.at(0).get());
      const coverage = quad.transmittance.get().oneMinus();
      const isInside = I32x4.of(x).add(I32x4.of(LANES)).toFloat().lt(size.at(0).splat());
      const shows = coverage.gt(0.5 / 255).and(isInside);
      when(shows.any(), () => {
        const [page, straight] = [place.load(I32x4), colorOf(quad).div(coverage.max(1e-6))];
        // Clipped before it is laid over the page, so that a transparent picture looks the same on that page.
        const color = this.layer.output === 'linear' ? encoded(straight) : straight.saturate();
        place.store(shows.select(coverPage(color, coverage, unpackBytes(page)), page));
        sawSubject.set(1);
      });
    });
  }
}

/** A tile without splats is left as it is. */
export function compositeKernel(layer: Layer): Slot {
  return kernel('compositeSplats', layer, PARAMETERS, ({ item, thread, address }) => {
    const frame = SplatFrame.at(address);
    const [first, end] = listOf(frame, item);
    when(first.lt(end), () => {
      const tile = new Tile(frame, layer, item, thread);
      tile.clear();
      block((leave) =>
        forRange(first, end, SPLATS_BETWEEN_LOOKS, (start) => {
          leave(tile.isUnfinished().not());
          forRange(start, start.add(SPLATS_BETWEEN_LOOKS).min(end), 1, (index) =>
            tile.blend(Entry.at(frame.entries.get(), index).footprint.get()),
          );
        }),
      );
      tile.write();
    });
  });
}
