/** From a `<texture>` in an effect, through its sampler and surface, to an image. */
import type { Texture, TextureOptions, Wrap } from '../../scene/nodes/materials/texture.js';
import { readEither } from '../files/side-files.js';
import { decodeUri, type LoadContext, quoted } from '../load-context.js';
import { TextureSet } from '../texture-set.js';
import { uvPlacement } from '../uv-placement.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';
import type { Parameters } from './parameters.js';

const WRAPS = new Map<string | undefined, Wrap>([
  ['MIRROR', 'mirror'],
  ['MIRROR_ONCE', 'mirror'],
  ['CLAMP', 'clamp'],
  ['BORDER', 'clamp'],
]);

function fromHex(text: string): Uint8Array {
  const digits = text.replace(/\s+/g, '');
  return new Uint8Array(digits.length >> 1).map((_, at) => Number.parseInt(digits.slice(at * 2, at * 2 + 2), 16));
}

const mayaSettings = (texture: XmlElement): XmlElement | undefined =>
  texture
    .child('extra')
    ?.all('technique')
    .find(({ attributes }) => attributes.profile === 'MAYA');

export const isOn = ({ text }: XmlElement): boolean => /^(?:1|true)$/i.test(text.trim());

/** The placement that Maya's profile gives, which 3ds Max writes too. */
function placementOf(texture: XmlElement): TextureOptions {
  const technique = mayaSettings(texture);
  const [across, up] = ['repeatU', 'repeatV'].map((tag) => technique?.number(tag) || 1);
  const [u, v] = ['offsetU', 'offsetV'].map((tag) => technique?.number(tag) ?? 0);
  return {
    ...(Number.isFinite(up + v) && uvPlacement([across, up], 0, [u, v])),
    ...(technique?.all('mirrorU').some(isOn) && { wrapU: 'mirror' }),
    ...(technique?.all('mirrorV').some(isOn) && { wrapV: 'mirror' }),
  };
}

export class EffectTextures {
  readonly set: TextureSet;

  constructor(
    private readonly document: XmlDocument,
    private readonly context: LoadContext,
  ) {
    this.set = new TextureSet(context);
  }

  /** Asks for a texture's image. Returns what makes the texture once that is loaded. */
  request(parameters: Parameters, texture: XmlElement): ((uvSet: 0 | 1) => Texture | null) | undefined {
    const { document, context } = this;
    const reference = texture.attributes.texture;
    const sampler = parameters.value(reference, /^sampler2D$/);
    const surface = parameters.value(sampler?.child('source')?.text ?? reference, /^surface$/)?.child('init_from');
    // Some exporters leave out the surface, or the sampler too, and name the image directly.
    const image = [
      parameters.value(reference, /^sampler_image$/)?.attributes.url,
      sampler?.child('instance_image')?.attributes.url,
      surface?.text,
      sampler?.child('source')?.text,
      reference,
    ]
      .map((id) => document.find('image', id))
      .find(Boolean);
    const embedded = image?.child('data') ?? image?.child('init_from', 'hex');
    const uri = (image?.child('init_from', 'ref') ?? image?.child('init_from'))?.text.trim() ?? '';
    if (!embedded && !uri) {
      context.warn(texture.describe(`names ${quoted(reference ?? '')}, which leads to no image`));
      return undefined;
    }
    const name = embedded ? `#${image?.attributes.id}` : decodeUri(uri);
    // A name with a percent sign may never have been encoded.
    this.set.request(name, async () => (embedded ? fromHex(embedded.text) : readEither(context.files, name, uri)));
    for (const tag of ['rotateUV', 'rotateFrame', 'translateFrameU', 'translateFrameV'])
      if (mayaSettings(texture)?.number(tag)) context.warn(texture.describe(`has a ${tag}, which is left out`));

    const states = parameters.value(reference, /^sampler_states$/);
    const setting = (tag: string): string | undefined => (states?.child(tag) ?? sampler?.child(tag))?.text.trim();
    return (uvSet) =>
      this.set.get(name, {
        uvSet,
        wrapU: WRAPS.get(setting('wrap_s')),
        wrapV: WRAPS.get(setting('wrap_t')),
        magFilter: setting('magfilter') === 'NEAREST' ? 'nearest' : 'linear',
        ...placementOf(texture),
      });
  }
}
