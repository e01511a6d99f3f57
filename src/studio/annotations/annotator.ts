/** Adds a job's labels, triad, dimensions and grid to each view. This folder is imported only when a job asks for them. */
import type { Model } from '../../formats/model.js';
import type { Viewpoint } from '../../frame/projection.js';
import type { Framebuffer } from '../../image/framebuffer.js';
import { cornersOf } from '../../math/bounds.js';
import { clamp } from '../../math/elementary.js';
import { transformPoint } from '../../math/matrix.js';
import type { Vector2, Vector3 } from '../../math/vector.js';
import { VIEWS } from '../cameras/views.js';
import type { JobSettings } from '../job-settings.js';
import { FileSpace } from '../measures/file-space.js';
import type { Annotation } from './annotate-option.js';
import { addDimensions } from './dimensions.js';
import { FileView } from './file-view.js';
import { type FloorGrid, floorGrid } from './floor-grid.js';
import { Marks, type Palette } from './marks.js';
import { addTriad } from './triad.js';

const ON_LIGHT: Palette = { ink: '#16191d', axes: ['#c62828', '#1b7a2f', '#1a56c4'] };
const ON_DARK: Palette = { ink: '#f2f4f6', axes: ['#ff8a80', '#7be08d', '#8ab8ff'] };
/** The room that each needs around the part, in ems. */
const BORDERS: Record<Annotation, number> = { labels: 3.2, axes: 4, dimensions: 3.2, grid: 3.2 };
/** Longer names are cut short. */
const LONGEST_NAME = 48;

function paletteFor({ background, skybox }: JobSettings): Palette {
  if (skybox || !background || (background[3] ?? 1) < 0.9) return { ...ON_LIGHT, halo: true };
  // The luminance at which black and white have the same contrast.
  return 0.2126 * background[0] + 0.7152 * background[1] + 0.0722 * background[2] < 0.18 ? ON_DARK : ON_LIGHT;
}

export class Annotator {
  /** The border that a fitted camera must leave, in percent. */
  readonly margin: number;
  private readonly em: number;
  private readonly border: number;
  private readonly wanted: readonly Annotation[];
  private readonly grid: FloorGrid | undefined;
  /** Set if two square-on views show all three sizes, so that the others need none. */
  private readonly hasOrthographicSizes: boolean;
  private readonly isStillSheet: boolean;

  constructor(
    private readonly model: Model,
    private readonly settings: JobSettings,
  ) {
    const { annotate = [], cell, views, ortho, turntable, margin = 0 } = settings;
    const side = Math.min(cell.width, cell.height);
    this.wanted = annotate;
    this.em = Math.round(Math.max(8 + side / 70, side / 45));
    this.border = this.em * Math.max(...annotate.map((name) => BORDERS[name]));
    this.margin = clamp((100 * this.border) / side, margin, 45);
    const directions = new Set(
      views.filter((name) => name !== 'iso').map((name) => VIEWS[name].map((angle) => Math.abs(angle) % 180).join()),
    );
    this.hasOrthographicSizes = Boolean(ortho) && !turntable && directions.size > 1;
    this.isStillSheet = views.length > 1 && !turntable && settings.animation === undefined;
    const bounds = annotate.includes('grid') && new FileSpace(model).bounds();
    this.grid = bounds ? floorGrid(bounds, model.placement.up) : undefined;
  }

  /** World points that must be in the picture beside the model, as it stands now. */
  framedPoints(): Vector3[] {
    const space = new FileSpace(this.model);
    const bounds = this.wanted.includes('dimensions') && !this.hasOrthographicSizes && space.bounds();
    const points = [...(bounds ? cornersOf(bounds) : []), ...(this.grid?.lines.flat() ?? [])];
    return points.map((point) => transformPoint(space.toWorld, point));
  }

  /** `index` is the view's place in a sheet, and `sections` names the planes that cut it. */
  annotate(
    frame: Framebuffer,
    mask: Uint8Array,
    viewpoint: Viewpoint,
    index: number,
    sections: readonly string[],
  ): void {
    const { em, wanted, grid } = this;
    const view = new FileView(new FileSpace(this.model), viewpoint);
    const [marks, bounds] = [new Marks(frame, em, paletteFor(this.settings), mask), view.space.bounds()];
    if (wanted.includes('axes')) addTriad(marks, view, this.border);
    const isMeasured = bounds && wanted.includes('dimensions') && (view.isSquareOn || !this.hasOrthographicSizes);
    if (isMeasured) addDimensions(marks, view, bounds);

    const notes = [
      ...(wanted.includes('labels') && sections.length > 0 ? [`Section ${sections.join(', ')}`] : []),
      ...(grid ? [`Grid ${view.space.format(grid.spacing)}`] : []),
    ];
    const floor = (grid?.lines ?? []).map((ends) => ends.flatMap((end) => view.project(end) ?? []));
    // In a still sheet, a label comes down to its view, so that it is not taken for that of the one above.
    const firstRow = Math.floor(mask.findIndex((value) => value > 0) / frame.width);
    const others = [...(isMeasured ? cornersOf(bounds) : []), ...(grid?.lines.flat() ?? [])];
    const top = Math.min(
      firstRow < 0 ? frame.height / 2 : firstRow,
      ...others.map((point) => view.project(point)?.[1] ?? 0),
    );
    const drop = this.isStillSheet ? Math.max(0, top - (notes.length > 0 ? 4 : 3.6) * em) : 0;
    const atTop = (ems: number): Vector2[] => [0.5, 0, 1].map((across) => [frame.width * across, drop + ems * em]);
    if (wanted.includes('labels'))
      marks.text(this.nameOf(index), atTop(notes.length > 0 ? 1 : 1.4), { size: 1.15 * em });
    if (notes.length > 0) marks.text(notes.join(' · '), atTop(2.25), { size: 0.9 * em });
    marks.paint(frame, floor);
  }

  private nameOf(index: number): string {
    const { views, camera, orbit, eye, poses } = this.settings;
    const name = views[index];
    if (name) return name === 'iso' ? 'Isometric' : name[0].toUpperCase() + name.slice(1);
    if (orbit) return `Orbit ${orbit[0]}°, ${orbit[1]}°`;
    if (eye) return `From ${eye.join(', ')}`;
    if (camera === undefined) return poses === undefined ? 'Three-quarter view' : 'Pose';
    const lens = this.model.camera(camera);
    const own = (lens.name || lens.parents[0].name || 'Camera').replace(/\s+/g, ' ');
    return own.length > LONGEST_NAME ? `${own.slice(0, LONGEST_NAME)}…` : own;
  }
}
