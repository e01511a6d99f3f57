/** KTX2 textures, through Binomial's Basis Universal transcoder. Its makers publish no package, so the build bundles it. */
import { compiledOnce, emscriptenSettings } from '../../runtime/wasm-libraries.js';
import type { Bitmap } from '../size.js';

export const KTX2_SIGNATURE = [0xab, 0x4b, 0x54, 0x58, 0x20, 0x32, 0x30, 0xbb, 0x0d, 0x0a, 0x1a, 0x0a];
const RGBA32 = 13;

/** Only the full-size level is read: the smaller ones are made as for any other image. */
export async function decodeKtx2(bytes: Uint8Array): Promise<Bitmap> {
  const wasm = compiledOnce('./basis_transcoder.wasm');
  const { default: create } = await import('three/examples/jsm/libs/basis/basis_transcoder.js');
  const basis = await create(emscriptenSettings(await wasm));
  basis.initializeBasis();
  const file = new basis.KTX2File(bytes);
  if (!file.isValid() || !file.startTranscoding()) throw new Error('it is damaged, or not Basis Universal');
  const [width, height] = [file.getWidth(), file.getHeight()];
  const pixels = new Uint8Array(width * height * 4);
  if (!file.transcodeImage(pixels, 0, 0, 0, RGBA32, 0, -1, -1)) throw new Error('its data is damaged');
  return { width, height, pixels };
}
