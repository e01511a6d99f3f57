/** What the viewer draws of one model in one look. It all goes through the code that `ninua render` draws with. */
import type { PassName } from '../../frame/data-passes.js';
import { unprojectPoint } from '../../frame/projection.js';
import { Framebuffer } from '../../image/framebuffer.js';
import type { Size } from '../../image/size.js';
import type { Vector3 } from '../../math/vector.js';
import type { Passes } from '../../raster/passes/data-passes.js';
import type { NodePath } from '../../scene/graph/node-path.js';
import { type DrawingHooks, drawersFor } from '../../studio/drawing.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { jobSettings } from '../../studio/job-settings.js';
import { passPicture } from '../../studio/pass-pictures.js';
import type { Studio } from '../../studio/studio.js';
import type { View } from '../view.js';
import type { Refine } from '../view-options.js';
import type { Look } from './look.js';
import { showError, showText } from './page.js';
import { markSelection, nearestCovered } from './selection.js';

type Drawer = (frame: Framebuffer) => Promise<Passes>;

/** In CSS pixels. */
const [OUTLINE_WIDTH, CLICK_REACH] = [2, 5];

export class Pictures {
  private selected: NodePath | undefined;
  private draft: Drawer;
  /** The best picture so far of a view at rest, without the selection, and what shows it with the selection. */
  private still: { frame: Framebuffer; present(): void } | undefined;

  constructor(
    private readonly view: View,
    private readonly studio: Studio,
    private readonly look: Look,
    selected: NodePath | undefined,
  ) {
    this.selected = selected;
    this.draft = this.draftDrawer();
    view.configure({ draw: (frame) => this.drawDraft(frame), refine: (frame, job) => this.refine(frame, job) });
  }

  select(selected: NodePath | undefined): void {
    this.selected = selected;
    this.draft = this.draftDrawer();
    if (this.still) this.still.present();
    else this.view.redraw();
  }

  /** At full resolution and without the selection. A trace is as far as it has come. */
  async finished({ width, height }: Size): Promise<Framebuffer> {
    if (this.look.trace && this.still) return this.still.frame;
    const frame = new Framebuffer(width, height);
    await this.drawer({ trace: undefined })(frame);
    return frame;
  }

  /** What shows at or near a place, in CSS pixels. Unlike a ray, this finds points and lines. */
  async shownAt(x: number, y: number, size: Size): Promise<{ path: NodePath; point: Vector3 } | undefined> {
    const [viewpoint, ratio] = [this.view.camera.viewpoint(size), this.ratioOf(size)];
    const { id, ids, depth } = await this.passes(size, ['id', 'depth']);
    const pixel = id && nearestCovered(id, size, x * ratio, y * ratio, CLICK_REACH * ratio);
    const path = pixel === undefined ? undefined : ids?.get(id?.[pixel] ?? 0)?.path;
    return path && { path, point: unprojectPoint(viewpoint, x * ratio, y * ratio, depth?.[pixel ?? 0] ?? 0) };
  }

  private drawer(changes: RenderModelOptions, hooks: DrawingHooks = {}, warnings: string[] = []): Drawer {
    const { view, look } = this;
    const settings = jobSettings({ ...look, ...changes });
    const { draw } = drawersFor(view.scene, this.studio, settings, hooks, warnings);
    return async (frame) => {
      const picture = await draw(view.camera, frame);
      if (look.pass && picture[look.pass])
        frame.pixels.set(passPicture(look.pass, picture, frame, settings.background).pixels);
      return picture;
    };
  }

  private draftDrawer(): Drawer {
    const pass = [...new Set([this.look.pass, this.selected && ('id' as const)])].filter((name) => name !== undefined);
    return this.drawer({ draft: true, trace: undefined, pass: pass.length > 0 ? pass : undefined });
  }

  private passes({ width, height }: Size, pass: PassName[]): Promise<Passes> {
    return this.drawer({ draft: true, trace: undefined, pass })(new Framebuffer(width, height));
  }

  private ratioOf({ width }: Size): number {
    return width / this.view.canvas.clientWidth;
  }

  private mark(frame: Framebuffer, passes: Passes): void {
    const thickness = Math.max(1, Math.round(OUTLINE_WIDTH * this.ratioOf(frame)));
    if (this.selected) markSelection(frame, passes, this.selected, thickness);
  }

  private async drawDraft(frame: Framebuffer): Promise<void> {
    this.mark(frame, await this.draft(frame));
  }

  private async refine(...[shown, { signal, show }]: Parameters<Refine>): Promise<void> {
    const [frame, { trace }, warnings] = [new Framebuffer(shown.width, shown.height), this.look, [] as string[]];
    let ids: Promise<Passes> | undefined;
    const compose = async (): Promise<void> => {
      if (this.selected) ids ??= this.passes(frame, ['id']);
      const passes = await ids;
      shown.pixels.set(frame.pixels);
      this.mark(shown, passes ?? {});
      show();
    };
    const report = (status: string): void => {
      if (signal.aborted) return;
      this.still = { frame, present: () => compose().catch(showError) };
      this.still.present();
      if (trace) showText('tracing', status);
    };
    signal.addEventListener('abort', () => {
      this.still = undefined;
      showText('tracing', '');
    });
    if (trace) showText('tracing', 'Path tracing…');
    const onProgress: DrawingHooks['onProgress'] = ({ done }) => report(`Path tracing: ${done} of ${trace} samples`);
    await this.drawer({}, { signal, onProgress, preview: true }, warnings)(frame);
    report([`Path traced with ${trace} samples`, ...warnings.slice(0, 1)].join('; '));
  }
}
