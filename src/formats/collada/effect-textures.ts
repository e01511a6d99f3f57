/** From a `<texture>` in an effect, through its sampler and surface, to an image. */
import type { Texture, TextureOptions, Wrap } from '../../scene/nodes/materials/texture.js';
import { readEither } from '../files/side-files.js';
import { decodeUri, type LoadContext, quoted } from '../load-context.js';
import { TextureSet } from '../texture-set.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';

const WRAPS = new Map<string | undefined, Wrap>([
  ['MIRROR', 'mirror'],
  ['MIRROR_ONCE', 'mirror'],
  ['CLAMP', 'clamp'],
  ['BORDER', 'clamp'],
]);

const parameters = new WeakMap<XmlElement, Map<string | undefined, XmlElement>>();

/** The `<newparam>` with this sid anywhere in an effect. */
export function parameterOf(effect: XmlElement, sid: string | undefined): XmlElement | undefined {
  const bySid =
    parameters.get(effect) ??
    new Map(
      effect
        .descendants()
        .filter(({ tag }) => tag === 'newparam')
        .map((param) => [param.attributes.sid, param]),
    );
  parameters.set(effect, bySid);
  return sid === undefined ? undefined : bySid.get(sid.trim());
}

function fromHex(text: string): Uint8Array {
  const digits = text.replace(/\s+/g, '');
  return new Uint8Array(digits.length >> 1).map((_, at) => Number.parseInt(digits.slice(at * 2, at * 2 + 2), 16));
}

/** The placement that Maya's profile gives, which 3ds Max writes too. */
function placementOf(texture: XmlElement): TextureOptions {
  const technique = texture
    .child('extra')
    ?.all('technique')
    .find(({ attributes }) => attributes.profile === 'MAYA');
  const [across, up] = ['repeatU', 'repeatV'].map((tag) => technique?.number(tag) || 1);
  const [u, v] = ['offsetU', 'offsetV'].map((tag) => technique?.number(tag) ?? 0);
  return Number.isFinite(up + v) ? { scale: [across, up], offset: [u, 1 - up - v] } : {};
}

export class EffectTextures {
  readonly set: TextureSet;
  private readonly names = new Map<XmlElement, string>();

  constructor(
    private readonly document: XmlDocument,
    private readonly context: LoadContext,
  ) {
    this.set = new TextureSet(context);
  }

  request(effect: XmlElement, texture: XmlElement): void {
    const { document, context } = this;
    const reference = texture.attributes.texture;
    const sampler = parameterOf(effect, reference)?.child('sampler2D');
    const surface = parameterOf(effect, sampler?.child('source')?.text ?? reference)?.child('surface', 'init_from');
    // Some exporters leave out the surface, or the sampler too, and name the image directly.
    const image = [
      sampler?.child('instance_image')?.attributes.url,
      surface?.text,
      sampler?.child('source')?.text,
      reference,
    ]
      .map((id) => document.find('image', id))
      .find(Boolean);
    const embedded = image?.child('data') ?? image?.child('init_from', 'hex');
    const uri = (image?.child('init_from', 'ref') ?? image?.child('init_from'))?.text.trim();
    if (image && embedded) {
      const name = `#${image.attributes.id}`;
      this.set.request(name, async () => fromHex(embedded.text));
      this.names.set(texture, name);
    } else if (uri) {
      const name = decodeUri(uri);
      // A name with a percent sign may never have been encoded.
      this.set.request(name, () => readEither(context.files, name, uri));
      this.names.set(texture, name);
    } else context.warn(texture.describe(`names ${quoted(reference ?? '')}, which leads to no image`));
  }

  get(effect: XmlElement, texture: XmlElement, uvSet: 0 | 1): Texture | null {
    const name = this.names.get(texture);
    if (name === undefined) return null;
    const sampler = parameterOf(effect, texture.attributes.texture)?.child('sampler2D');
    const setting = (tag: string): string | undefined => sampler?.child(tag)?.text.trim();
    return this.set.get(name, {
      uvSet,
      wrapU: WRAPS.get(setting('wrap_s')),
      wrapV: WRAPS.get(setting('wrap_t')),
      magFilter: setting('magfilter') === 'NEAREST' ? 'nearest' : 'linear',
      ...placementOf(texture),
    });
  }
}
