import type { Texture } from '../../scene/nodes/materials/texture.js';
import { isAbsoluteReference, isUrl, readEither, type SideFiles } from '../files/side-files.js';
import type { TextureSet } from '../texture-set.js';
import type { MapStatement, MtlEntry } from './mtl-file.js';

/** The keywords that can fill each slot, best first. */
const SLOTS = {
  diffuse: ['map_kd', 'map_ka'],
  specular: ['map_ks'],
  emissive: ['map_ke'],
  shininess: ['map_ns'],
  alpha: ['map_d', 'map_opacity', 'map_tr'],
  normal: ['norm', 'map_norm', 'map_normal', 'map_kn'],
  bump: ['map_bump', 'bump', 'disp', 'map_disp'],
  roughness: ['map_pr'],
  metallic: ['map_pm'],
};
export type Slot = keyof typeof SLOTS;

const COLOR_SLOTS: readonly Slot[] = ['diffuse', 'specular', 'emissive', 'normal'];
/** What `-imfchan` may pick: red, green, blue or matte. */
const CHANNEL_NAMES = ['r', 'g', 'b', 'm'];

/** The maps of one material. */
export class MtlMaps {
  constructor(
    private readonly entry: MtlEntry,
    private readonly textures: TextureSet,
  ) {}

  request(files: SideFiles): void {
    for (const slot of Object.keys(SLOTS) as Slot[]) {
      const map = this.statement(slot);
      if (!map) continue;
      const [path, { folder }] = [this.pathOf(map), this.entry];
      // What is left of a path on the author's disk may be beside the library too.
      const beside = folder + map.file.slice(map.file.search(/[^/\\]{0,255}$/));
      this.textures.request(path, () => readEither(files, path, folder && !isUrl(path) ? beside : path));
    }
  }

  /** The keywords of its maps that fill no slot. */
  get leftOut(): string[] {
    return [...this.entry.maps.keys()].filter((keyword) => !Object.values(SLOTS).flat().includes(keyword));
  }

  statement(slot: Slot): MapStatement | undefined {
    return SLOTS[slot].map((keyword) => this.entry.maps.get(keyword)).find(Boolean);
  }

  /** An option's numbers, with `usual` for those that are left out. */
  numbers(slot: Slot, option: string, ...usual: number[]): number[] {
    const words = this.statement(slot)?.options.get(option);
    return usual.map((fallback, at) => {
      const value = Number(words?.[at]?.replace(',', '.'));
      return Math.abs(value) < 1e30 ? value : fallback;
    });
  }

  has(slot: Slot): boolean {
    const map = this.statement(slot);
    return map !== undefined && this.textures.has(this.pathOf(map));
  }

  texture(slot: Slot): Texture | null {
    const map = this.statement(slot);
    if (!map) return null;
    const [[u, v], [across, up]] = [this.numbers(slot, 'o', 0, 0), this.numbers(slot, 's', 1, 1)];
    const texture = this.textures.get(this.pathOf(map), {
      // The options count V from the bottom of the image.
      offset: [u, 1 - up - v],
      scale: [across, up],
      repeat: map.options.get('clamp')?.[0] === 'on' ? 'clamp' : 'repeat',
    });
    if (texture) this.adjust(texture, slot, map);
    return texture;
  }

  /** Applies the options that change the image's values. */
  private adjust(texture: Texture, slot: Slot, map: MapStatement): void {
    const channel = COLOR_SLOTS.includes(slot) ? -1 : CHANNEL_NAMES.indexOf(map.options.get('imfchan')?.[0] ?? '');
    const [base, gain] = this.numbers(slot, 'mm', 0, 1);
    if (channel < 0 && base === 0 && gain === 1) return;
    this.textures.repaint(texture, `${channel} ${base} ${gain}`, (pixels, at) => {
      const picked = channel < 0 ? undefined : pixels[at + channel];
      for (let part = at; part < at + 3; part++) pixels[part] = base * 255 + gain * (picked ?? pixels[part]);
      if (channel >= 0) pixels[at + 3] = 255;
    });
  }

  /** Beside the library if it is there. The search by a path's last parts then finds it beside the model. */
  private pathOf({ file }: MapStatement): string {
    return isAbsoluteReference(file.replaceAll('\\', '/')) || isUrl(file) ? file : this.entry.folder + file;
  }
}
